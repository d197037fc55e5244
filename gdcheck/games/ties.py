"""When two payoffs count as equal. A file's 1/3 or 0.1 is stored rounded, so its ties hold only to rounding."""

import numpy as np

ROUNDING = float(np.finfo(np.float64).eps)


def rounding(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """How far rounding may have moved u - v: one or two units in the last place of each."""
    return ROUNDING * np.abs(u) + ROUNDING * np.abs(v)


def beats(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Where u is above v by more than rounding explains."""
    with np.errstate(over="ignore"):
        return u - v > rounding(u, v)
