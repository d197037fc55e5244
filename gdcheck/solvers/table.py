"""A large constant array, such as the payoffs of a large game, that is kept out of the solver's memory."""

import functools
import math
from collections.abc import Callable

import numpy as np

from gdcheck.solvers.program import PANEL
from gdcheck.solvers.term import Recorder, Term, common_shape

LARGE = 1_200  # entries
_HUGE_PAGE = 2**18  # numbers


class Table(Term):
    """NumPy rearranges it while the equation is traced, and its product with a vector is one MATRIX instruction.

    Any other use gives its entries addresses, as an ordinary input's.
    """

    def __init__(self, tape: Recorder, cases: list[np.ndarray], less: list[np.ndarray] | None = None) -> None:
        """`less` is subtracted only when the result is stored, which saves a copy."""
        self.tape, self.shape, self.constant, self.needs = tape, cases[0].shape, True, 0
        self._cases, self._less = cases, less

    @property
    def cases(self) -> list[np.ndarray]:
        return [*map(np.subtract, self._cases, self._less)] if self._less else self._cases

    @functools.cached_property
    def addresses(self) -> np.ndarray:  # type: ignore[override]
        return self.tape.entries_of(np.stack(self.cases, axis=-1)[..., None, :]).addresses

    def rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> Term:
        less = self._less and [np.asarray(move(case)) for case in self._less]
        return Table(self.tape, [np.asarray(move(case)) for case in self._cases], less)

    def max_along_first_axis(self) -> Term:
        return Table(self.tape, [np.asarray(case.max(axis=0)) for case in self.cases])

    def plus(self, other: Term, sign: int) -> Term:
        if not (isinstance(other, Table) and len(other._cases) == len(self._cases)):
            return super().plus(other, sign)
        shape = common_shape(self.shape, other.shape)
        less = [_spread(case if sign < 0 else -case, shape) for case in other.cases]
        return Table(self.tape, [_spread(case, shape) for case in self.cases], less)

    def contracted_with(self, vector: Term) -> Term | None:
        if isinstance(vector, Table) or not (self.ndim > 1 and vector.size == len(self) == vector.shape[0]):
            return None
        return self.tape.matrix_product(self._panels, math.prod(self.shape[1:]), vector.ravel()).reshape(self.shape[1:])

    def _panels(self) -> np.ndarray:
        """An input that holds each case's matrix, in the form that matrices.py reads."""
        columns, rows = len(self), math.prod(self.shape[1:])
        whole, panels = rows // PANEL, -(-rows // PANEL)
        aligned = _aligned(len(self._cases) * panels * columns * PANEL).reshape(-1, panels, columns, PANEL)
        aligned[:, whole:] = 0
        matrices = np.empty((1, len(self._cases)), object)

        def parts(case: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """The whole panels, and the rest."""
            matrix = _spread(case, self.shape).reshape(columns, rows)
            return matrix[:, : whole * PANEL].reshape(columns, whole, PANEL).swapaxes(0, 1), matrix[:, whole * PANEL :]

        for b, case in enumerate(self._cases):
            matrices[0, b], places = aligned[b], (aligned[b, :whole], aligned[b, whole:, :, : rows % PANEL])
            for place, part, less in zip(places, parts(case), parts(self._less[b] if self._less else np.zeros(()))):
                np.subtract(part, less, out=place)
        return matrices


def _aligned(size: int) -> np.ndarray:
    """NumPy asks for huge pages from 4 MB on. Touching small ones would take six times as long as filling them."""
    unit = _HUGE_PAGE if size > _HUGE_PAGE // 4 else 16
    store = np.empty((-(-size // unit) + 1) * unit)
    return store[-store.ctypes.data // 8 % unit :][:size]


def _spread(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return array if array.shape == shape else np.broadcast_to(array, shape)
