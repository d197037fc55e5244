"""What is known while a claim runs on indeterminates, for the cases in which some polynomials have given signs."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np

from gdcheck.certificates.facts import Facts
from gdcheck.certificates.functions import Functions
from gdcheck.certificates.numbers import BRANCH, Number
from gdcheck.certificates.ring import Polynomial, Ring
from gdcheck.certificates.search import Search
from gdcheck.certificates.signs import Signs
from gdcheck.certificates.written_signs import WrittenSigns


class Branch(Signs):
    def __init__(self, ring: Ring) -> None:
        super().__init__(Search(Facts(ring), lambda variables: self.functions.axioms(variables), self._squares))
        self.written = WrittenSigns(self)
        self.functions: Functions = Functions(self, self.written)
        self.differences: Callable[[], dict[str, Number]] = dict  # that are worth squaring, by their LaTeX
        self.is_defining = self.in_solver = False  # the case is being made; a rate is being taken
        self.caveats: set[str] = set()  # why what is said of the start does not hold all along an orbit

    @contextlib.contextmanager
    def entered(self) -> Iterator["Branch"]:
        """All arithmetic on Numbers happens inside one."""
        token = BRANCH.set(self)
        try:
            with np.errstate(all="ignore"):
                yield self
        finally:
            BRANCH.reset(token)

    def _squares(self) -> list[Polynomial]:
        differences = [number.top for number in self.differences().values() if not number.trouble]
        return differences + self.functions.root_differences()
