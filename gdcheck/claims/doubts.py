"""The last word on one case that seems not to approach a limit."""

from dataclasses import dataclass

import numpy as np

from gdcheck.claims.bound import Limit
from gdcheck.claims.claim import Claim
from gdcheck.claims.entries import Entries
from gdcheck.claims.evaluation import Evaluation, evaluate
from gdcheck.claims.judge import lost_from
from gdcheck.claims.long_run import EARLY_ROWS, EFFORTS, LAST_EFFORT, PATIENCE, LongRun, long_run
from gdcheck.claims.shrink import Shrinker
from gdcheck.claims.trends import CYCLES, SILENT, STALLS, UNCLEAR, Trend, trend
from gdcheck.games.game import Game
from gdcheck.generators.draw import Choices
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.precise import Digits


@dataclass
class Doubt:
    """A limit that one case does not approach."""

    run: LongRun
    index: int  # among the claim's limits
    limits: list[Limit]  # as the claim states them, at the run's times

    @property
    def limit(self) -> Limit:
        return self.limits[self.index]

    @property
    def kind(self) -> str:
        return self.limit.kind

    @property
    def is_infinite(self) -> bool:
        return bool(np.isinf(self.limit.bound.right).any())

    @property
    def trend(self) -> Trend:
        return self.run.trends[self.index]

    @property
    def entries(self) -> Entries:
        return self.run.inquiry.entries[self.index]


def shrunk_doubt(
    claim: Claim, case: Case, choices: Choices, game: Game | None, solver: Solver
) -> tuple[Case, Doubt | int]:
    """Of one case that looks doubtful: the smallest case that is, or else the case itself with its verdict."""
    found = doubt(claim, case, solver)
    if not (isinstance(found, Doubt) and choices.numbers):
        return case, found
    verdict = found.trend.verdicts[0]
    effort = next((e for e in EFFORTS if long_run(claim, case, solver, e).verdicts[0] == verdict), EFFORTS[-1])

    def is_doubtful(cases: Case) -> np.ndarray:
        run = long_run(claim, cases, solver, effort)
        return (run.verdicts == verdict) & (run.patience * LAST_EFFORT.steps >= 4 * PATIENCE * effort.steps)

    small = Shrinker(claim, is_doubtful, game, fresh=32, budget=2**22 // effort.steps, restarts=0).shrink(choices)
    smaller = doubt(claim, small, solver)
    return (small, smaller) if isinstance(smaller, Doubt) else (case, found)


def doubt(claim: Claim, case: Case, solver: Solver) -> Doubt | int:
    """The last word on one case: a doubt that survives every change of accuracy and rounding, or else a verdict."""
    run = long_run(claim, case, solver, LAST_EFFORT)
    if run.verdicts[0] <= UNCLEAR or run.patience[0] < PATIENCE:
        return min(int(run.verdicts[0]), UNCLEAR)
    index = int(np.argmax([each.verdicts[0] for each in run.trends]))
    found = Doubt(run, index, evaluate(claim, run.case, run.inquiry.reruns.solver).limits)
    with np.errstate(all="ignore"):
        return found if _is_robust(found) else UNCLEAR


def _is_robust(found: Doubt) -> bool:
    run, level = found.run, found.trend.level[0]
    reruns, has_moved = run.inquiry.reruns, run.case.times[:, 0] >= run.first_move[0]

    def is_like(entries: Entries) -> bool:
        other = trend(found.kind, entries, LAST_EFFORT.window)
        return bool(other.verdicts[0] > SILENT and level / 2 <= other.level[0] <= 2 * level)

    def is_lost(first: Evaluation, other: Evaluation, is_due: np.ndarray) -> bool:
        return any(len(lost) == len(is_due) and lost[is_due].any() for lost in lost_from(first, other, 1))

    # A cycle may be chaotic, but it must not have been set off by rounding, as from an unstable rest point.
    is_due = has_moved.cumsum() <= 1 if found.trend.verdicts[0] != STALLS else has_moved | ~has_moved
    # But a chaotic orbit may come back at any time, however long it has stayed away.
    may_return = found.kind == "repeatedly" and found.trend.verdicts[0] == CYCLES
    run.inquiry.add_noise(seed=2, floor=1)
    for pattern in (1, -1):
        rerun, is_finer = reruns.solved_again(pattern), pattern > 0
        if not rerun or is_lost(reruns.first, rerun, is_due | (may_return and is_finer)):
            return False
        if not is_like(Entries.of(rerun.bounds[found.index], True, 0)):
            return False
    try:  # nudges keep an exact tie, and float64 may break it
        rows = np.unique([*range(EARLY_ROWS), *range(EARLY_ROWS, len(is_due), LAST_EFFORT.window // 4)])
        sparse = run.case.replace(times=run.case.times[rows])
        precise = evaluate(reruns.claim, sparse, Solver(Digits(25, 10 if reruns.first.discrete else 100)))
    except (ArithmeticError, AttributeError, TypeError, ValueError):  # the claim needs floats
        return is_like(found.entries)
    return is_like(found.entries) and not is_lost(evaluate(reruns.claim, sparse, reruns.solver), precise, rows >= 0)
