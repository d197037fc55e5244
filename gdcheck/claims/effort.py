"""What a search spends on a case: long and large ones come in smaller batches, and no orbit may stall a run."""

import numpy as np

from gdcheck.claims.batches import BatchChecker, CheckedBatch
from gdcheck.claims.confirm import payoff_entries
from gdcheck.claims.judgement import SKIPPED, UNDECIDED
from gdcheck.generators.draw import OPEN_HORIZON, Choices, Draw, ReplayDraw
from gdcheck.generators.times import OUTPUTS, per_doubling
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.program import OUT_OF_STEPS

STEPS = 4096  # of an orbit whose horizon was drawn: some hundreds of oscillations
_CUTS = (3, 4, 8)  # how often such a horizon is halved at each further attempt, if it was not steps that ran out
_USUAL_ENTRIES = 100  # of a case's payoffs
_MOST_VALUES = 2**21  # in the payoffs and orbits of a batch
_LANES = 16  # fewer cases than this cost the solver no less


def _cost(case: Case) -> float:
    """Of checking one case like these, in usual ones. Cases with many times are mostly long too."""
    return max(len(case.times) / (OUTPUTS + 1), 1) * max(payoff_entries(case) * case.order / _USUAL_ENTRIES, 1)


def fitting(case: Case, count: int) -> int:
    """As many of `count` cases like these as there is memory for."""
    values = payoff_entries(case) + len(case.times) * sum(case.sizes) * case.order
    return min(count, max(_MOST_VALUES // values, 1))


def affordable(case: Case, count: int) -> int:
    """How many cases like these to check at once, in place of `count` usual ones."""
    return fitting(case, min(count, max(round(count / _cost(case)), _LANES)))


def steps_taken(batch: CheckedBatch) -> int:
    orbits = batch.screening.evaluation.orbits if batch.screening else []
    return sum(int(orbit.steps.sum()) for orbit in orbits if orbit.steps is not None)


def open_horizons(choices: Choices) -> list[str]:
    return [name for name in choices.numbers if name.startswith(OPEN_HORIZON)]


def check_within_budget(checker: BatchChecker, draw: Draw, between: bool = True) -> list[CheckedBatch]:
    """The batch as drawn, and then those of its cases that had to be shortened, which are SKIPPED where they were long.

    Where float64 cannot follow a case to a horizon that nobody asked for, the case is generated again with a shorter
    one. So a claim always sees whole orbits, and what is stored or counted is the case that was really checked.

    between: whether to look between the outputs too, where that is allowed.
    """
    case = checker.claim.generate(draw)
    if not between:
        draw.choices = draw.choices._replace(open_times=None)
    if not open_horizons(draw.choices):
        return [checker.settle(checker.screen(case, draw.choices))]
    steps = min(max(STEPS * 4 * _USUAL_ENTRIES // payoff_entries(case), STEPS // 16), STEPS)
    solver = Solver(Float64(steps=steps))
    batches = [checker.screen(case, draw.choices, solver)]
    for halvings in _CUTS:
        last = batches[-1]
        if not len(cut := np.flatnonzero((last.outcomes == UNDECIDED) & ~last.unsettled)):
            break
        again = ReplayDraw(_shortened(last, cut, halvings), len(cut), draw.game)
        shorter = checker.claim.generate(again)
        if last is batches[0] and np.all(shorter.times[-1] >= np.broadcast_to(case.times[-1], draw.count)[cut]):
            return [checker.settle(checker.screen(case, draw.choices))]  # the generator set times of its own
        last.outcomes[cut] = SKIPPED
        batches.append(checker.screen(shorter, again.choices._replace(open_times=None), solver))
    for i, batch in enumerate(batches):
        if checker.settle(batch).violation:
            return batches[: i + 1]
    return batches


def _shortened(batch: CheckedBatch, cases: np.ndarray, halvings: int) -> Choices:
    """An orbit that ran out of steps is given a third of the time that it reached."""
    assert batch.screening
    count, choices = len(batch.outcomes), batch.choices.of_cases(cases)
    too_long = np.zeros(count)
    for orbit in (orbit for orbit in batch.screening.evaluation.orbits if orbit.status.shape == (count,)):
        spent = (orbit.status == OUT_OF_STEPS) & (orbit.end > 0)
        too_long = np.maximum(too_long, spent * orbit.times[-1] / np.where(spent, orbit.end, 1))
    cuts = np.log2(np.where(too_long > 0, 3 * too_long, 2**halvings))[cases] * per_doubling(batch.case.order)
    lowered = {
        name: (n := choices.numbers[name])._replace(values=np.maximum(n.values - np.ceil(cuts).astype(int), n.low))
        for name in open_horizons(choices)
    }
    return choices._replace(numbers=choices.numbers | lowered)
