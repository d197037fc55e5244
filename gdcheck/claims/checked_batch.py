"""What is known of a batch once it has been checked."""

from dataclasses import dataclass, field

import numpy as np

from gdcheck.claims.doubts import Doubt
from gdcheck.claims.judgement import FAILED, HELD, UNDECIDED, Judgement
from gdcheck.generators.draw import Choices
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case


@dataclass
class Violation:
    case: Case  # one case, shrunk
    confirmation: Judgement
    doubt: Doubt | None = None  # if it is a limit that is not approached, which refutes nothing


@dataclass
class Sharpest:
    """The case that needs the largest constant."""

    constant: float
    case: Case
    time: float | None


@dataclass
class CheckedBatch:
    """A batch. FAILED now means confirmed, and at most one case has that outcome."""

    case: Case
    choices: Choices
    outcomes: np.ndarray
    margins: np.ndarray
    close_calls: int = 0  # cases that float64 left open and more digits cleared
    violation: Violation | None = None
    screening: Judgement | None = None  # what float64 said
    retimed: dict[int, Case] = field(default_factory=dict)  # the cases that fail between their outputs, with more times
    doubtful: list[int] = field(default_factory=list)  # the cases that seem not to approach a limit
    sharpest: Sharpest | None = None  # if it beats those of earlier batches

    def one(self, b: int) -> Case:
        return self.retimed.get(b) or take(self.case, [b])

    @property
    def has_slope(self) -> bool:
        """Whether climbing can gain anything. A limit has no margin."""
        return not self.screening or bool(self.screening.entries or self.screening.constants)

    @property
    def objective(self) -> np.ndarray:
        """What a search should lower: the margins, or minus the constant that the claim asks for."""
        found = self.screening and self.screening.constants
        return np.where(self.outcomes == HELD, -found.values, self.margins) if found else self.margins

    @property
    def unsettled(self) -> np.ndarray:
        """The cases that failed in float64, and are neither confirmed nor cleared."""
        return (self.outcomes == UNDECIDED) & (self.screening is not None and self.screening.outcomes == FAILED)

    @property
    def unconfirmed(self) -> int:
        return int(self.unsettled.sum())

    @property
    def bound_margins(self) -> dict[str, np.ndarray]:
        """For each label, the least margin of each case after time 0. It is infinite where nothing was asserted."""
        return self.screening.bound_margins if self.screening else {}
