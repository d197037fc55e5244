"""What a field, response, potential, metric or integrand is handed while a claim is recorded."""

from typing import Any, Self

import numpy as np

from gdcheck.counterexamples.scalars import Scalar, apply
from gdcheck.maths.pointwise import Pointwise
from gdcheck.maths.symbolic import Symbolic
from gdcheck.maths.trees import has_case_axes, take


class RecordedArray(Pointwise):
    """Scalars, for case `lane` of a batch. An equation's state has no value yet, so its kinks become nodes too."""

    def __init__(self, array: np.ndarray, lane: int, batches: list[int]) -> None:
        super().__init__(np.frompyfunc(Scalar, 1, 1)(array))
        self.lane, self.batches = lane, batches  # `batches` collects the number of cases of each array that is met

    def like(self, array: np.ndarray) -> Self:
        return type(self)(array, self.lane, self.batches)

    def argument(self, path: tuple[Any, ...], shape: tuple[int, ...]) -> Self:
        entries = [apply("argument", [], *path, *index) for index in np.ndindex(shape)]
        return self.like(np.array(entries, object).reshape(*shape, 1, 1))

    def coerce(self, other: Any) -> Any:
        if has_case_axes(other):
            self.batches.append(other.shape[-1])
            other = take(other, [self.lane % other.shape[-1]])
        return super().coerce(other)

    def one(self) -> Scalar:
        return Scalar(1)

    def heaviside(self) -> Self:
        return self._applied("heaviside")

    def select(self, chosen: Pointwise, otherwise: Pointwise) -> Self:
        return self._applied("select", chosen, otherwise)

    def _applied(self, op: str, *others: Pointwise) -> Self:
        each = np.frompyfunc(lambda *operands: apply(op, [*operands]), 1 + len(others), 1)
        return self.like(each(self.array, *(other.array for other in others)))

    def softmax(self) -> Self:
        shares = apply("softmax", [self])
        return self.coerce([apply("entry", [shares], i) for i in range(len(self))])

    def __pow__(self, exponent: Any) -> Any:
        if isinstance(exponent, Symbolic):
            return super().__pow__(exponent)
        return self.like(self.array ** self.coerce(exponent).array)
