"""Parameters that are one number for everybody, or one per player."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gdcheck.errors import InputError


def of_player(value: Any, k: int) -> Any:
    return value[k] if isinstance(value, tuple | list) or getattr(value, "ndim", 0) in (1, 3) else value


def require(name: str, value: Any, allowed: Callable[[np.ndarray], np.ndarray], rule: str) -> None:
    if isinstance(value, tuple | list):
        for entry in value:
            require(name, entry, allowed, rule)
        return
    if isinstance(value, np.ndarray) and value.dtype == object:  # lifted from numbers that were checked
        return
    try:
        numbers = np.asarray(value + 0, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name}: expected a number, not {value!r}") from None
    good = np.isfinite(numbers) & allowed(numbers)
    if not good.all():
        raise InputError(f"{name}: must be {rule}, not {numbers[~good].flat[0]:g}")
