"""Spending more digits, which are dear, on the few cases of a batch that float64 cannot decide."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from gdcheck.claims.advice import with_advice
from gdcheck.claims.between import look_between
from gdcheck.claims.checked_batch import CheckedBatch, Sharpest, Violation
from gdcheck.claims.claim import Claim
from gdcheck.claims.confirm import STEPS, affordable_steps, confirm, step_cost
from gdcheck.claims.constants import Constants
from gdcheck.claims.evaluation import in_any_entry
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import BLIND, FAILED, FAINT, HELD, SUSPECT, UNDECIDED, UNMET, UNSEEN, Judgement
from gdcheck.claims.reruns import Rounded
from gdcheck.claims.shrink import Shrinker
from gdcheck.errors import cause_of
from gdcheck.games.game import Game
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver

GROSS = 1e-5  # a breach, both outright and against its sides, that rounding rarely explains
RESERVE = 4  # close calls for gross failures, after rounding errors have used up the others
SMALL = 400  # times x actions x order
QUICK = 1 / 50  # of the affordable steps
FEWEST_STEPS = 16  # of a quick look

Failing = Callable[[Judgement], np.ndarray]


@dataclass
class CloseCalls:
    claim: Claim
    game: Game | None
    solver: Solver
    allowance: float  # in cases; a quick one counts for less
    spot_checks: int  # for each kind of faint case
    turn: int = 0  # the shard's index
    spot_checked: Counter[int] = field(default_factory=Counter)
    passed_over: Counter[int] = field(default_factory=Counter)
    constant: float = -np.inf  # the sharpest so far
    trouble: str | None = None  # why the last case could not be settled

    def settle(self, batch: CheckedBatch, screening: Judgement) -> None:
        """The cases that are still UNDECIDED: gross failures, other failures, and the rest; the cheapest first."""
        if not np.any(batch.outcomes == UNDECIDED):
            return
        failed, is_gross, costs = batch.unsettled, _are_gross(screening), _costs(batch, screening)
        order = np.lexsort((costs, ~failed, ~is_gross))
        for b in order[batch.outcomes[order] == UNDECIDED].tolist():
            if batch.violation or self.allowance <= (-RESERVE if is_gross[b] else 0):
                return
            if costs[b] >= 1 and not failed[b]:  # it would run out of steps again
                continue
            self.allowance -= min(max(costs[b] / QUICK, 1 / 8), 1)
            clearly = max(screening.margins[b] / 10, -0.01)  # a witness that only just fails convinces nobody
            fails = partial(_fails_by, clearly) if failed[b] else None
            self._look_at(batch, b, fails, shrink_first=bool(costs[b] > (QUICK if is_gross[b] else 1)), cost=costs[b])

    def spot_check(self, batch: CheckedBatch, screening: Judgement) -> None:
        """In float64, 0 <= 0 passes for exp(-800) <= exp(-1600)."""
        if not self.spot_checks:
            return
        if not batch.choices.numbers:
            self._check_written_out(batch, screening)
            return
        is_large = len(batch.case.times) * sum(batch.case.sizes) * batch.case.order > SMALL
        # In a large game even the fewest steps are not quick, so a check that costs n times more has every n-th turn.
        dearness = max(round(step_cost(batch.case) * FEWEST_STEPS / (STEPS * QUICK)), 1)
        if self.turn % dearness:
            return
        for kind in (SUSPECT, BLIND, FAINT):
            cases = np.flatnonzero(np.isin(batch.outcomes, (HELD, UNSEEN, UNMET)) & (screening.faint == kind))
            if batch.violation or not len(cases) or self.spot_checked[kind] >= self.spot_checks:
                continue
            if is_large and self.passed_over[kind] < 8:  # a smaller batch may yet come
                self.passed_over[kind] += 1
                continue
            b = int(cases[np.argmin(_costs(batch, screening)[cases])])
            self.spot_checked[kind] += dearness
            if (confirmation := self._quickly(batch.one(b))) and confirmation.outcomes[0] == FAILED:
                smaller = self._shrunk(batch, b, partial(_is_as_faint, kind))
                _take_in(batch, b, smaller or Violation(batch.one(b), confirmation))

    def _check_written_out(self, batch: CheckedBatch, screening: Judgement) -> None:
        """There are few such cases, so each gets more digits, whatever float64 says."""
        is_due = screening.entries and screening.outcomes[0] in (HELD, UNMET) and _costs(batch, screening)[0] < 1 / 4
        if batch.violation or not is_due or self.spot_checked[0] >= 4 * self.spot_checks:
            return
        self.spot_checked[0] += 1
        confirmation = self._confirmed(batch.one(0))
        if not confirmation or confirmation.evaluation.unfinished(1)[0]:
            self.trouble = None
        elif confirmation.outcomes[0] == FAILED:
            _take_in(batch, 0, Violation(batch.one(0), confirmation))
        elif confirmation.outcomes[0] == UNDECIDED or not screening.evaluation.limits:
            batch.outcomes[0], batch.margins[0] = confirmation.outcomes[0], confirmation.margins[0]

    def sharpen(self, batch: CheckedBatch, found: Constants) -> None:
        """A record of the constant is checked with more digits, if that is quick."""
        values = np.where(batch.outcomes == HELD, found.values, -np.inf)
        b = int(np.argmax(values))
        if not values[b] - 1e-4 * abs(values[b]) > self.constant:
            return
        case, value, row = batch.one(b), values[b], found.rows[b]
        if (confirmation := self._quickly(case)) and confirmation.constants and confirmation.outcomes[0] != UNDECIDED:
            value, row = confirmation.constants.values[0], confirmation.constants.rows[0]
        if value > self.constant:
            asked = batch.screening.evaluation.times if batch.screening else []
            is_timed = bool(asked) and all(np.array_equal(times, batch.case.times) for times in asked)
            self.constant = value
            batch.sharpest = Sharpest(float(value), case, float(case.times[row, 0]) if is_timed else None)

    def _look_at(self, batch: CheckedBatch, b: int, fails: Failing | None, shrink_first: bool, cost: float) -> None:
        """A slight failure is usually rounding error, which is not worth shrinking. A gross one may be a huge game."""
        violation = self._shrunk(batch, b, fails) if shrink_first else None
        if not violation and cost < 1 and (confirmation := self._confirmed(batch.one(b))):
            batch.outcomes[b], batch.margins[b] = confirmation.outcomes[0], confirmation.margins[0]
            for label in batch.bound_margins.keys() & confirmation.bound_margins.keys():
                batch.bound_margins[label][b] = confirmation.bound_margins[label][0]
            batch.close_calls += int(confirmation.outcomes[0] not in (FAILED, UNDECIDED))
            if confirmation.outcomes[0] == FAILED:
                smaller = None if shrink_first else self._shrunk(batch, b, fails)
                violation = smaller or Violation(batch.one(b), confirmation)
        if violation:
            _take_in(batch, b, violation)
        elif cost >= 1:
            self.trouble = self.trouble or "the orbit is too long to follow with more digits"

    def _shrunk(self, batch: CheckedBatch, b: int, fails: Failing | None) -> Violation | None:
        at_outputs = partial(judge, self.claim, solver=self.solver)

        def judged(case: Case) -> tuple[Judgement, dict[int, Case]]:
            judgement, most = at_outputs(case), case.count * (b in batch.retimed)
            return judgement, look_between(at_outputs, case, judgement, most)

        if not (fails and batch.choices.numbers):
            return None
        small = Shrinker(self.claim, lambda case: fails(judged(case)[0]), self.game).shrink(batch.choices.of_case(b))
        small = judged(small)[1].get(0, small)
        confirmation = self._confirmed(small)
        return Violation(small, confirmation) if confirmation and confirmation.outcomes[0] == FAILED else None

    def _quickly(self, case: Case) -> Judgement | None:
        """A look that nothing hangs on, and so it leaves no trouble."""
        trouble = self.trouble
        confirmation, self.trouble = (
            self._confirmed(case, max(round(affordable_steps(case) * QUICK), FEWEST_STEPS)),
            trouble,
        )
        return confirmation

    def _confirmed(self, case: Case, steps: int | None = None) -> Judgement | None:
        try:
            confirmation = confirm(self.claim, case, steps=steps)
        except (ArithmeticError, AttributeError, TypeError, ValueError) as error:
            raised = with_advice(f"with more digits the claim raised {cause_of(error)}")
            self.trouble = str(error) if isinstance(error, Rounded) else raised
            if isinstance(error, Rounded) or not isinstance(error, ArithmeticError):  # other cases would fare no better
                self.allowance, self.spot_checks = min(self.allowance, 0) - 1, 0
            return None
        if confirmation.outcomes[0] == UNDECIDED and confirmation.troubles:
            self.trouble = confirmation.troubles[0]
        return confirmation


def _costs(batch: CheckedBatch, screening: Judgement) -> np.ndarray:
    """Each case's steps, as a part of those that more digits can afford."""
    count = len(batch.outcomes)
    taken = [np.asarray(orbit.steps) for orbit in screening.evaluation.orbits]
    steps = np.max([np.zeros(count), *(own for own in taken if own.shape == (count,))], axis=0)
    is_spent = screening.evaluation.unfinished(count) & (steps > 64)
    return np.where(is_spent, 1, steps / affordable_steps(batch.case))


def _are_gross(screening: Judgement) -> np.ndarray:
    is_gross = np.zeros(len(screening.outcomes), bool)
    for entries in screening.entries if np.any(screening.outcomes == FAILED) else ():
        is_gross |= in_any_entry(entries.broken & (entries.room < -GROSS), len(is_gross))
    return is_gross & (screening.margins < -GROSS)


def _take_in(batch: CheckedBatch, b: int, violation: Violation) -> None:
    batch.outcomes[b], batch.margins[b], batch.violation = FAILED, violation.confirmation.margins[0], violation


def _fails_by(margin: float, judgement: Judgement) -> np.ndarray:
    return (judgement.outcomes == FAILED) & (judgement.margins <= margin)


def _is_as_faint(kind: int, judgement: Judgement) -> np.ndarray:
    return (judgement.faint >= kind) | (judgement.outcomes == FAILED)
