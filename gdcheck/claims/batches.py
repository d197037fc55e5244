"""From float64 outcomes to verdicts: failures are shrunk and confirmed, and close calls get more digits."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from gdcheck.claims.between import look_between
from gdcheck.claims.catalogue import PACKAGE
from gdcheck.claims.claim import Claim
from gdcheck.claims.confirm import STEPS, confirm
from gdcheck.claims.constants import Constants
from gdcheck.claims.judge import (
    BLIND,
    FAILED,
    FAINT,
    HELD,
    SKIPPED,
    SUSPECT,
    UNDECIDED,
    UNMET,
    UNSEEN,
    Judgement,
    judge,
)
from gdcheck.claims.long_run import Doubt, follow, shrunk_doubt
from gdcheck.claims.misuse import with_advice
from gdcheck.claims.reruns import Rounded
from gdcheck.claims.shrink import Shrinker
from gdcheck.claims.trends import APPROACHED, SILENT, UNCLEAR
from gdcheck.games.game import Game
from gdcheck.generators.draw import Choices, Draw
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver

GROSS = -1e-4  # a margin that rounding error rarely explains
SPOT_CHECK_STEPS = 64
REFINED = 16  # cases of a batch that are looked at between their outputs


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


@dataclass
class BatchChecker:
    claim: Claim
    game: Game | None = None
    solver: Any = field(default_factory=Solver)
    close_calls: int = 16  # how many more may be settled; the rest are inconclusive
    spot_checks: int = 3  # how many cases that held, but with sides too faint to see, get more digits; of each kind
    spot_checked: Counter[int] = field(default_factory=Counter)
    doubts: int = 4  # how many more cases may be followed to the last effort
    constant: float = -np.inf  # the sharpest so far
    sees_some: bool = False  # then a case that is too faint to see is set aside, and others are drawn in its place
    trouble: str | None = None  # why a case could not be settled

    def __post_init__(self) -> None:
        if self.claim.kind == "theorem" and str(self.claim.function.__module__).startswith(f"{PACKAGE}."):
            self.spot_checks = 0  # the project's tests do that once, for all runs

    def check(self, draw: Draw) -> CheckedBatch:
        return self.settle(self.screen(self.claim.generate(draw), draw.choices))

    def screen(self, case: Case, choices: Choices, solver: Any = None) -> CheckedBatch:
        """All the work in float64. A case that is written out is about that very orbit, however chaotic."""
        judgement = judge(self.claim, case, solver or self.solver, trust_orbits=bool(choices.numbers))
        retimed = {}
        if choices.open_times is not None and np.array_equal(choices.open_times, case.times):
            retimed = look_between(self.claim, case, judgement, solver or self.solver, REFINED)
        doubtful = self._follow_limits(case, judgement) if judgement.evaluation.limits else []
        self.sees_some |= bool(np.any(judgement.outcomes == HELD))
        is_open, is_replaced = judgement.outcomes == FAILED, judgement.unseen & self.sees_some
        outcomes = np.select([is_open, is_replaced], [UNDECIDED, UNSEEN], judgement.outcomes)
        margins = np.where(outcomes == HELD, judgement.margins, np.nan)
        return CheckedBatch(case, choices, outcomes, margins, screening=judgement, retimed=retimed, doubtful=doubtful)

    def _follow_limits(self, case: Case, judgement: Judgement) -> list[int]:
        """Changes the outcomes in place. A case whose limits are unclear is too slow to judge."""
        evaluation, outcomes = judgement.evaluation, judgement.outcomes
        is_open = np.isin(outcomes, (FAILED, UNDECIDED)) & bool(evaluation.bounds)
        chosen = np.flatnonzero(~is_open & ~evaluation.unmet(case.count))
        if not len(chosen):
            return []
        verdicts, horizons = follow(self.claim, take(case, chosen), self.solver)
        outcomes[chosen] = np.select(
            [verdicts == APPROACHED, verdicts > SILENT, outcomes[chosen] == HELD], [HELD, UNSEEN, HELD], UNMET
        )
        judgement.margins[chosen] = np.fmin(judgement.margins[chosen], 1)
        evaluation.times.append(np.zeros((1, case.count)))  # for the account of how far the cases reached
        evaluation.times[-1][0, chosen] = horizons
        return chosen[verdicts > UNCLEAR].tolist()

    def settle(self, batch: CheckedBatch) -> CheckedBatch:
        """Spends digits on the cases that are still UNDECIDED, the likeliest failures first."""
        assert batch.screening
        failed, margins = batch.unsettled, batch.screening.margins
        # Of gross failures the cheapest comes first.
        order = np.lexsort((_steps(batch.screening, len(margins)), np.where(margins < GROSS, -np.inf, margins)))
        for b in order[batch.outcomes[order] == UNDECIDED].tolist():
            # A gross failure is looked at even after rounding errors have used the allowance up.
            if batch.violation or self.close_calls <= (-4 if margins[b] < GROSS else 0):
                break
            self.close_calls -= 1
            choices = batch.choices.of_case(b) if failed[b] and batch.choices.numbers else None
            settled, confirmation = self._settle(batch.one(b), margins[b], choices, b in batch.retimed)
            if confirmation:
                batch.close_calls += int(confirmation.outcomes[0] not in (FAILED, UNDECIDED))
                _take_in(batch, b, settled, confirmation)
        if not batch.violation:
            self._spot_check(batch, batch.screening)
        self._settle_doubts(batch)
        if batch.screening.constants and not batch.violation:
            self._settle_constant(batch, batch.screening.constants)
        if batch.violation:  # one is enough
            batch.outcomes[batch.unsettled] = SKIPPED
        elif np.any(batch.outcomes == UNDECIDED):
            # What stopped float64 is the cause. With more digits, such a case may merely run out of steps.
            first = [] if batch.unconfirmed else batch.screening.evaluation.why_unknown()
            self.trouble = next(filter(None, [*first, self.trouble, *batch.screening.troubles]), None)
        return batch

    def _settle_doubts(self, batch: CheckedBatch) -> None:
        for b in batch.doubtful[:2]:
            if batch.violation or self.doubts <= 0:
                return
            self.doubts -= 1
            case, found = shrunk_doubt(self.claim, batch.one(b), batch.choices.of_case(b), self.game, self.solver)
            if isinstance(found, Doubt):
                with np.errstate(all="ignore"):
                    batch.violation = Violation(case, found.run.inquiry.judgement(), found)
                batch.outcomes[b], batch.margins[b] = FAILED, np.fmin(batch.violation.confirmation.margins[0], 0)
            elif found == APPROACHED:
                batch.outcomes[b], batch.margins[b] = HELD, 1

    def _settle_constant(self, batch: CheckedBatch, found: Constants) -> None:
        """A new record is checked with more digits, if its orbit is short enough."""
        values = np.where(batch.outcomes == HELD, found.values, -np.inf)
        b = int(np.argmax(values))
        if not values[b] - 1e-4 * abs(values[b]) > self.constant:
            return
        case, trouble = batch.one(b), self.trouble
        confirmation, self.trouble = self._try_to_confirm(case, SPOT_CHECK_STEPS), trouble
        value, row = values[b], found.rows[b]
        if confirmation and confirmation.constants and not confirmation.evaluation.unfinished(1)[0]:
            value, row = confirmation.constants.values[0], confirmation.constants.rows[0]
            value = value if confirmation.outcomes[0] == HELD else -np.inf
        if value > self.constant:
            runs_over_time = all(len(times) == len(case.times) >= -row for times in batch.screening.evaluation.times)  # type: ignore[union-attr]
            time = float(case.times[row, 0]) if runs_over_time and batch.screening.evaluation.times else None  # type: ignore[union-attr]
            self.constant, batch.sharpest = value, Sharpest(float(value), case, time)

    def _spot_check(self, batch: CheckedBatch, screening: Judgement) -> None:
        """In float64, 0 <= 0 passes for exp(-800) <= exp(-1600). Each kind of faint case has its own allowance."""
        for kind in (SUSPECT, BLIND, FAINT):
            cases = np.flatnonzero(np.isin(batch.outcomes, (HELD, UNSEEN)) & (screening.faint == kind))
            if not len(cases) or self.spot_checked[kind] >= self.spot_checks:
                continue
            self.spot_checked[kind] += 1
            b, trouble = int(cases[np.argmin(_steps(screening, batch.case.count)[cases])]), self.trouble
            case = take(batch.case, [b])
            confirmation, self.trouble = self._try_to_confirm(case, SPOT_CHECK_STEPS), trouble
            if confirmation and _fails(confirmation):
                if batch.choices.numbers:
                    small = self._shrunk(batch.choices.of_case(b), partial(_is_as_faint, kind))
                    if (smaller := self._try_to_confirm(small)) and _fails(smaller):
                        case, confirmation = small, smaller
                _take_in(batch, b, case, confirmation)
                return

    def _settle(
        self, case: Case, margin: float, choices: Choices | None, retimed: bool
    ) -> tuple[Case, Judgement | None]:
        """The shrunk case if its failure is confirmed, and else the case as it was drawn."""
        # A slight failure is usually rounding error, which is not worth shrinking; a gross one may be a huge game.
        as_drawn = None if choices and margin < GROSS else self._try_to_confirm(case)
        if choices and (margin < GROSS or _fails(as_drawn)):
            clearly = max(margin / 10, -0.01)  # a witness that only just fails convinces nobody
            small = self._shrunk(choices, lambda j: (j.outcomes == FAILED) & (j.margins <= clearly), retimed)
            if _fails(confirmation := self._try_to_confirm(small)):
                return small, confirmation
        return case, as_drawn or self._try_to_confirm(case)

    def _try_to_confirm(self, case: Case, steps: int = STEPS) -> Judgement | None:
        try:
            confirmation = confirm(self.claim, case, steps=steps)
        except Rounded as error:
            self.trouble, self.close_calls, self.spot_checks = str(error), -4, 0
            return None
        except (ArithmeticError, AttributeError, TypeError, ValueError) as error:
            self.trouble = with_advice(f"with more digits the claim raised {type(error).__name__}: {error}")
            if not isinstance(error, ArithmeticError):  # the claim's code is at fault, in other cases too
                self.close_calls, self.spot_checks = min(self.close_calls, 0) - 1, 0
            return None
        if confirmation.outcomes[0] == UNDECIDED and confirmation.troubles:
            self.trouble = confirmation.troubles[0]
        return confirmation

    def _shrunk(self, choices: Choices, fails: Callable[[Judgement], np.ndarray], retimed: bool = False) -> Case:
        def judged(case: Case) -> tuple[Judgement, dict[int, Case]]:
            judgement = judge(self.claim, case, self.solver)
            return judgement, look_between(self.claim, case, judgement, self.solver, case.count) if retimed else {}

        small = Shrinker(self.claim, lambda case: fails(judged(case)[0]), self.game).shrink(choices)
        return judged(small)[1].get(0, small) if retimed else small


def _steps(judgement: Judgement, count: int) -> np.ndarray:
    """What each case cost the solver."""
    own = [np.asarray(getattr(orbit, "steps", 0)) for orbit in judgement.evaluation.orbits]
    return sum((steps for steps in own if steps.shape == (count,)), np.zeros(count))


def _take_in(batch: CheckedBatch, b: int, case: Case, confirmation: Judgement) -> None:
    batch.outcomes[b], batch.margins[b] = confirmation.outcomes[0], confirmation.margins[0]
    batch.violation = Violation(case, confirmation) if _fails(confirmation) else None


def _is_as_faint(kind: int, judgement: Judgement) -> np.ndarray:
    return (judgement.faint >= kind) | (judgement.outcomes == FAILED)


def _fails(confirmation: Judgement | None) -> bool:
    return confirmation is not None and confirmation.outcomes[0] == FAILED
