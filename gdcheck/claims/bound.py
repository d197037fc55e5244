"""What a claim asserts: inequalities between arrays that end in the axes (time, case)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcheck.maths import Array, maximum

# A float64 margin below -TOLERANCE is a failure. It is a thousand times the solver's error in one step.
TOLERANCE = 1e-9
# A failure is real if a precise margin is below -tolerance * CONFIRMATION. Not 0, because the inputs are float64
# numbers, and may meet a hypothesis such as "the shares sum to 1" only to rounding.
CONFIRMATION = 1e-3


@dataclass(frozen=True, eq=False)
class Bound:
    """left <= right, or left >= right, or left = right.

    label: names it in reports.
    where: the times and cases at which it is asserted.
    scale: the size of terms that cancel within a side, since their rounding error does not.
    error: the tolerance, if a side comes from finite differences or quadrature. Such a bound is never proved false.
    """

    left: Array
    relation: str
    right: Array
    label: str = ""
    where: Any = True
    scale: Array = 0
    error: float | None = None

    @property
    def tolerance(self) -> float:
        return self.error or TOLERANCE

    def margin(self) -> Array:
        """The room to spare, relative to 1 + the larger side + scale. Negative where the bound is broken."""
        room = self.left - self.right if self.relation == ">=" else self.right - self.left
        size = 1 + self.scale + maximum(np.abs(self.left), np.abs(self.right))
        return (-np.abs(room) if self.relation == "=" else room) / size


@dataclass(frozen=True, eq=False)
class Assumption:
    condition: Any


Bounds = Iterator[Bound | Assumption]


def at_most(left: Array, right: Array, label: str = "", **options: Any) -> Bound:
    return Bound(left, "<=", right, label, **options)


def at_least(left: Array, right: Array, label: str = "", **options: Any) -> Bound:
    return Bound(left, ">=", right, label, **options)


def equal(left: Array, right: Array, label: str = "", **options: Any) -> Bound:
    return Bound(left, "=", right, label, **options)


def assume(condition: Any) -> Assumption:
    """A hypothesis, which must hold in every entry. A case that breaks it is set aside, and is not counted as checked.

    Generators plant hypotheses. Stating them again keeps an edited file from passing as a counterexample.
    """
    return Assumption(condition)
