"""What one arithmetic says of each case of a batch."""

from dataclasses import dataclass, field

import numpy as np

from gdcheck.claims.constants import Constants
from gdcheck.claims.entries import Entries
from gdcheck.claims.evaluation import Evaluation

HELD, FAILED, UNDECIDED, UNMET, SKIPPED, UNSEEN = range(6)  # the last two are for `BatchChecker` to give
# Why a case that held is worth more digits: both sides of an entry are lost in their error; an entry is about something
# too small to see; an entry is shaky, or seemed broken until its error was estimated with more care.
FAINT, BLIND, SUSPECT = 1, 2, 3


@dataclass
class Judgement:
    """The arrays are (B,)."""

    outcomes: np.ndarray
    margins: np.ndarray  # the least over all bounds and times after 0; NaN unless the case held or failed
    bound_margins: dict[str, np.ndarray]  # the same for each label; infinite where it says nothing
    faint: np.ndarray  # 0, FAINT, BLIND or SUSPECT
    unseen: np.ndarray  # undecided only because every entry is blind
    by_time: list[np.ndarray]  # of each bound, its least margin at each (time, case)
    constants: Constants | None  # if the claim asks for one
    evaluation: Evaluation
    entries: list[Entries]  # of each bound. In float64, without what solving a case again has shown.
    digits: int | None = None
    imprecise: bool = False  # more digits may change an outcome
    rounds_to_floats: bool = False
    troubles: list[str] = field(default_factory=list)  # why cases are undecided

    def take_in(self, cases: np.ndarray, closer: "Judgement") -> None:
        """A closer look at some of the cases."""
        for name in ("outcomes", "margins", "faint", "unseen"):
            getattr(self, name)[cases] = getattr(closer, name)
        for label in self.bound_margins.keys() & closer.bound_margins.keys():
            self.bound_margins[label][cases] = closer.bound_margins[label]
        self.troubles += closer.troubles
