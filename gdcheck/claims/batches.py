"""From a float64 judgement to a verdict: failures are shrunk, and close calls are settled at 50 digits."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.claims.bound import CONFIRMATION
from gdcheck.claims.claim import Claim
from gdcheck.claims.judge import FAILED, SKIPPED, UNDECIDED, Judgement, judge
from gdcheck.claims.misuse import with_advice
from gdcheck.claims.shrink import Shrinker
from gdcheck.games.game import Game
from gdcheck.generators.draw import Choices, Draw
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.precise import Digits

DIGITS = 50
GROSS = -1e-4  # a margin that rounding error rarely explains


@dataclass
class Violation:
    case: Case  # one case, shrunk
    confirmation: Judgement


@dataclass
class CheckedBatch:
    """A batch. FAILED now means confirmed, and at most one case has that outcome."""

    case: Case
    choices: Choices
    outcomes: np.ndarray
    margins: np.ndarray
    close_calls: int = 0  # cases that float64 left open and 50 digits cleared
    unconfirmed: int = 0  # float64 failures that were not settled
    violation: Violation | None = None


@dataclass
class BatchChecker:
    claim: Claim
    game: Game | None = None
    solver: Any = field(default_factory=Solver)
    precise: Any = field(default_factory=lambda: Solver(Digits(DIGITS)))
    close_calls: int = 16  # how many more may be settled; the rest are inconclusive
    trouble: str | None = None  # why the last one could not be

    def check(self, draw: Draw) -> CheckedBatch:
        case = self.claim.generate(draw)
        judgement = judge(self.claim, case, self.solver)
        batch = CheckedBatch(case, draw.choices, judgement.outcomes, judgement.margins)
        failed = judgement.outcomes == FAILED
        open_cases = np.flatnonzero(failed | (judgement.outcomes == UNDECIDED))
        suspects = {int(b): judgement.margins[b] for b in open_cases[np.argsort(judgement.margins[open_cases])]}
        batch.outcomes[open_cases], batch.margins[open_cases] = UNDECIDED, np.nan
        for b, margin in suspects.items():
            # A gross failure is looked at even after rounding errors have used the allowance up.
            if batch.violation or self.close_calls <= (-4 if margin < GROSS else 0):
                break
            self.close_calls -= 1
            choices = draw.choices.of_case(b) if failed[b] and draw.choices.numbers else None
            settled, confirmation = self._settle(take(case, [b]), margin, choices)
            if confirmation is None:
                continue
            batch.outcomes[b], batch.margins[b] = confirmation.outcomes[0], confirmation.margins[0]
            batch.close_calls += confirmation.outcomes[0] not in (FAILED, UNDECIDED)
            batch.violation = Violation(settled, confirmation) if confirmation.outcomes[0] == FAILED else None
        if batch.violation:  # one is enough
            batch.outcomes[failed & (batch.outcomes == UNDECIDED)] = SKIPPED
        batch.unconfirmed = int(np.sum(failed & (batch.outcomes == UNDECIDED)))
        return batch

    def confirm(self, case: Case) -> Judgement:
        return judge(self.claim, case, self.precise, CONFIRMATION)

    def _settle(self, case: Case, margin: float, choices: Choices | None) -> tuple[Case, Judgement | None]:
        """The shrunk case if its failure is confirmed, and else the case as it was drawn."""
        # A slight failure is usually rounding error, which is not worth shrinking; a gross one may be a huge game.
        as_drawn = None if choices and margin < GROSS else self._try_to_confirm(case)
        if choices and (margin < GROSS or _fails(as_drawn)):
            small = self._shrunk(choices, margin)
            if _fails(confirmation := self._try_to_confirm(small)):
                return small, confirmation
        return case, as_drawn or self._try_to_confirm(case)

    def _try_to_confirm(self, case: Case) -> Judgement | None:
        try:
            return self.confirm(case)
        except (ArithmeticError, AttributeError, TypeError, ValueError) as error:
            self.trouble = with_advice(f"at {DIGITS} digits the claim raised {type(error).__name__}: {error}")
            if not isinstance(
                error, ArithmeticError
            ):  # the claim's code is at fault, so other cases would fare no better
                self.close_calls = min(self.close_calls, 0) - 1
            return None

    def _shrunk(self, choices: Choices, margin: float) -> Case:
        clearly = max(margin / 10, -0.01)  # a witness that only just fails convinces nobody

        def fails(case: Case) -> np.ndarray:
            judgement = judge(self.claim, case, self.solver)
            return (judgement.outcomes == FAILED) & (judgement.margins <= clearly)

        return Shrinker(self.claim, fails, self.game).shrink(choices)


def _fails(confirmation: Judgement | None) -> bool:
    return confirmation is not None and confirmation.outcomes[0] == FAILED
