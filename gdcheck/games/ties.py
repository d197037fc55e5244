"""When two payoffs count as equal. A file's 1/3 or 0.1 is stored rounded, so its ties hold only to rounding."""

from fractions import Fraction

import numpy as np

ROUNDING = float(np.finfo(np.float64).eps)


def rounding(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """How far rounding may have moved u - v: one or two units in the last place of each."""
    return ROUNDING * np.abs(u) + ROUNDING * np.abs(v)


def as_fractions(payoffs: np.ndarray) -> np.ndarray:
    """Each as the simple fraction or short decimal that it is to within rounding, so that ties survive."""

    def fraction(u: float) -> Fraction:
        plain = (Fraction(u).limit_denominator(10_000), Fraction(f"{u:.14g}"), Fraction(u))
        return next(near for near in plain if abs(near - Fraction(u)) <= 2 * ROUNDING * abs(u))

    return np.frompyfunc(fraction, 1, 1)(payoffs)


def beats(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Where u is above v by more than rounding explains."""
    with np.errstate(over="ignore"):
        return u - v > rounding(u, v)
