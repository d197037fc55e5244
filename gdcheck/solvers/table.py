"""A large constant array, such as the payoffs of a large game, that is kept out of the solver's memory."""

import functools
import math
from collections.abc import Callable

import numpy as np

from gdcheck.solvers.program import PANEL
from gdcheck.solvers.term import Recorder, Term

LARGE = 1_200  # entries


class Table(Term):
    """NumPy rearranges it while the equation is traced, and its product with a vector is one MATRIX instruction.

    Any other use gives its entries addresses, as an ordinary input's.
    """

    def __init__(self, tape: Recorder, cases: list[np.ndarray]) -> None:
        self.tape, self.cases, self.shape, self.constant, self.needs = tape, cases, cases[0].shape, True, 0

    @functools.cached_property
    def addresses(self) -> np.ndarray:  # type: ignore[override]
        return self.tape.entries_of(np.stack(self.cases, axis=-1)[..., None, :]).addresses

    def rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> Term:
        return Table(self.tape, [np.asarray(move(case)) for case in self.cases])

    def max_along_first_axis(self) -> Term:
        return self.rearranged(lambda a: a.max(axis=0))

    def plus(self, other: Term, sign: int) -> Term:
        if not (isinstance(other, Table) and len(other.cases) == len(self.cases)):
            return super().plus(other, sign)
        return Table(self.tape, [*map(np.add if sign > 0 else np.subtract, self.cases, other.cases)])

    def contracted_with(self, vector: Term) -> Term | None:
        if isinstance(vector, Table) or not (self.ndim > 1 and vector.size == len(self) == vector.shape[0]):
            return None
        return self.tape.matrix_product(self._panels, math.prod(self.shape[1:]), vector.ravel()).reshape(self.shape[1:])

    def _panels(self) -> np.ndarray:
        """An input that holds each case's matrix, in the form that matrices.py reads."""
        columns, rows = len(self), math.prod(self.shape[1:])
        whole, panels = rows // PANEL, -(-rows // PANEL)
        store = np.empty(len(self.cases) * panels * columns * PANEL + 16)
        aligned = store[-store.ctypes.data // 8 % 16 :][: len(store) - 16].reshape(-1, panels, columns, PANEL)
        aligned[:, whole:] = 0
        matrices = np.empty((1, len(self.cases)), object)
        for b, case in enumerate(self.cases):
            matrix, matrices[0, b] = case.reshape(columns, rows), aligned[b]
            aligned[b, :whole] = matrix[:, : whole * PANEL].reshape(columns, whole, PANEL).swapaxes(0, 1)
            aligned[b, whole:, :, : rows % PANEL] = matrix[:, whole * PANEL :]
        return matrices
