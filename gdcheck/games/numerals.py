"""Payoffs as files spell them, rounded to float64 or exact."""

import math
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np

from gdcheck.errors import InputError
from gdcheck.games.reading import excerpt


def payoff(text: str) -> float:
    """A decimal or a fraction such as -1/3, rounded once."""
    top, slash, bottom = text.replace("\N{MINUS SIGN}", "-").partition("/")
    try:
        value = int(top) / int(bottom) if slash else float(top)
    except (ValueError, ArithmeticError):
        value = math.nan
    if not math.isfinite(value) or "_" in text:
        raise InputError(f"the payoff {excerpt(text)} is not a finite float64 number")
    return value


def rounded_payoffs(words: list[str]) -> np.ndarray:
    with suppress(ValueError):  # plain decimals, which are five times as quick
        if np.isfinite(values := np.fromiter(map(float, words), float)).all() and "_" not in "".join(words):
            return values
    return np.fromiter(map(payoff, words), float)


def exact_payoff(text: str) -> Fraction:
    """What `payoff` rounds. A number too small for float64 is 0 here too."""
    top, _, bottom = text.replace("\N{MINUS SIGN}", "-").partition("/")
    return Fraction(Decimal(top)) / int(bottom or 1) if payoff(text) else Fraction(0)
