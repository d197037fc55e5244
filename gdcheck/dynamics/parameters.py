"""Parameters that are one number for everybody, or one per player."""

from collections.abc import Callable, Sized
from numbers import Integral
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError

PER_PLAYER = {"per player": True}  # the metadata of such a field, if its type is not float


def of_player(name: str, value: Any, k: int, players: int) -> Any:
    """An array's axes (time, case) may be there or not."""
    if not (isinstance(value, tuple | list) or getattr(value, "ndim", 0) in (1, 3)):
        return value
    require_one_per_player(name, value, players)
    return value[k]


def listed(values: Any) -> str:
    return ", ".join(f"{float(value):.4g}" for value in np.ravel(values))


def require_one_per_player(name: str, values: Sized, players: int) -> None:
    if players and len(values) != players:
        raise InputError(f"{name}: expected one entry for each of {players} players, not {len(values)}")


def require(name: str, value: Any, allowed: Callable[[np.ndarray], np.ndarray], rule: str) -> None:
    if isinstance(value, tuple | list):
        for entry in value:
            require(name, entry, allowed, rule)
        return
    if isinstance(value, np.ndarray) and value.dtype == object:  # lifted from numbers that were checked
        if hasattr(value, "restrict_to"):  # or indeterminates, for which the range is a hypothesis
            value.restrict_to(allowed)
        return
    try:
        numbers = np.asarray(value + 0, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name}: expected a number, not {value!r}") from None
    good = np.isfinite(numbers) & allowed(numbers)
    if not good.all():
        raise InputError(f"{name}: must be {rule}, not {numbers[~good].flat[0]:g}")


def require_positive(name: str, value: Any) -> None:
    require(name, value, lambda number: number > 0, "positive and finite")


def require_not_negative(name: str, value: Any) -> None:
    require(name, value, lambda number: number >= 0, "finite and not negative")


def whole_order(order: object) -> int:
    if isinstance(order, bool) or not isinstance(order, Integral) or int(order) < 1:
        raise InputError(f"order: must be a whole number from 1 up, not {order!r}")
    limits.require_at_most("order", int(order), limits.ORDER)
    return int(order)
