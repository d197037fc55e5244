"""The parts of a case by name, such as `x0.1` or `facts.p`: what the leaves of a graph refer to."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gdcheck.maths.trees import attributes
from gdcheck.orbits.case import Case


def _parts(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    value = value if (parts := attributes(value)) is None else parts
    if isinstance(value, dict | tuple | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _parts(child, f"{name}.{key}" if name else str(key))
    elif value is not None and not callable(value):
        yield name, value


def arrays(case: Case) -> dict[str, np.ndarray]:
    """Of a lifted case, in which floats have become arrays."""
    return {name: value for name, value in _parts(case, "") if isinstance(value, np.ndarray)}


def structure(case: Case) -> dict[str, Any]:
    """All of a lifted case that a graph does not read but is made for: shapes, the order, facts such as a player."""
    return {name: list(value.shape) if isinstance(value, np.ndarray) else value for name, value in _parts(case, "")}
