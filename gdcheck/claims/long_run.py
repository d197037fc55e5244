"""Limits: the same claim, handed longer times, until it is clear whether they are approached."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gdcheck.claims.bound import Bound, Limit, Statement
from gdcheck.claims.claim import Claim
from gdcheck.claims.crossings import unseen_crossings, with_crossings
from gdcheck.claims.entries import excess
from gdcheck.claims.evaluation import Evaluation, evaluate, of_own_cases, paths, restated
from gdcheck.claims.judge import Inquiry
from gdcheck.claims.trends import (
    APPROACHED,
    SILENT,
    UNCLEAR,
    Trend,
    is_brewing,
    is_turning,
    rarest_share,
    trend,
)
from gdcheck.errors import InputError
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.program import ESCAPED, MAP_STEPS


class Effort(NamedTuple):
    steps: int  # of the solver, for each orbit
    window: int  # output times in each of the three windows
    cases: int  # of a batch, at most
    deepest: float = np.inf  # the run ends when a log share falls below minus this


EFFORTS = (Effort(256, 16, 10**9), Effort(1_536, 128, 96), Effort(8_192, 512, 16))
# Among larger scores, float64 loses the difference between two actions.
LAST_EFFORT = Effort(65_536, 2_048, 1, deepest=2.0**42)
# Time is measured from an orbit's first move. Much later than this, payoffs that tie only to rounding tell apart.
LONGEST = 2.0**36
# A doubt needs a run this many times longer than the rarest profile could take to matter.
PATIENCE = 100
FIRST_LOOK = 2.0**12  # times the case's own horizon
EARLY_ROWS, AUDITED = 16, 4
_SCOUTING = np.concatenate([[0], np.exp2(np.arange(-56, 1))])[:, None]


class Scouting(NamedTuple):
    first_move: np.ndarray  # when a case has made half of it
    horizon: np.ndarray  # the last time at which its limits can be looked at
    escapes: np.ndarray


@dataclass
class LongRun:
    """Arrays are (B,)."""

    case: Case  # with the long times
    verdicts: np.ndarray  # the worst of all limits
    patience: np.ndarray  # the length of the run, against the time that the rarest profile could take to matter
    first_move: np.ndarray
    trends: list[Trend]  # of each limit
    inquiry: Inquiry
    hides_crossings: np.ndarray | bool = False  # between its first times


def as_bounds(claim: Claim) -> Claim:
    """Each limit becomes the bound that is to hold in the end. Infinity is brought to 0, like 1/value."""

    def restate(statement: Statement) -> Iterator[Bound]:
        if isinstance(statement, Limit):
            bound = statement.bound
            sign = (bound.right == np.inf) * 1 - (bound.right == -np.inf) * 1
            if statement.kind == "tends_to" and np.any(sign):
                distance = np.where(sign, np.exp(-np.arcsinh(sign * bound.left)), bound.left)
                bound = dataclasses.replace(bound, left=distance, right=np.where(sign, 0, bound.right))
            yield bound

    return restated(claim, restate)


def follow(claim: Claim, case: Case, solver: Solver, is_wary: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """Each case's verdict, and the time reached. Those that look most doubtful are followed furthest.

    Unless it `is_wary`, slow cases are left unclear sooner.
    """
    verdicts, horizons, promise = np.full(case.count, UNCLEAR), np.zeros(case.count), np.zeros(case.count)
    hides_crossings = np.zeros(case.count, bool)
    for effort in EFFORTS:
        # What was falling fast may yet stop just short, or break between the times, so a few go on as well.
        is_audited = np.zeros(case.count, bool)
        for group in (verdicts == APPROACHED, (verdicts == APPROACHED) & hides_crossings) * (effort is EFFORTS[-1]):
            is_audited |= group & (np.cumsum(group) <= AUDITED)
        is_worth_it = is_wary or effort is EFFORTS[0] or (effort is EFFORTS[1] and np.mean(verdicts == UNCLEAR) > 1 / 2)
        rank = np.select([verdicts > UNCLEAR, is_audited & is_wary, (verdicts == UNCLEAR) & is_worth_it], [0, 1, 2], 3)
        chosen = np.lexsort((-promise, rank))[: min(effort.cases, np.sum(rank < 3))]
        verdicts[verdicts > UNCLEAR] = UNCLEAR
        if len(chosen):
            run = long_run(claim, take(case, chosen), solver, effort)
            verdicts[chosen], horizons[chosen], promise[chosen] = run.verdicts, run.case.times[-1], run.patience
            hides_crossings[chosen] = run.hides_crossings
    return np.where((verdicts > UNCLEAR) & (promise < PATIENCE / 4), UNCLEAR, verdicts), horizons


@np.errstate(all="ignore")
def long_run(claim: Claim, case: Case, solver: Solver, effort: Effort) -> LongRun:
    """As far as the steps last. Looks on a coarse grid tell how far that is."""
    asked, bounds = evaluate(claim, case.replace(times=np.zeros((2, 1))), solver), as_bounds(claim)
    steps = effort.steps // MAP_STEPS + 1 if asked.discrete else effort.steps
    scout, solver = (Solver(Float64(solver.accuracy, budget)) for budget in (steps, 2 * steps))
    whole = np.ceil if asked.discrete else np.asarray

    def scouted(cases: Case, last: np.ndarray) -> Scouting:
        grid = whole(_SCOUTING * last)
        return _scouting(evaluate(bounds, cases.replace(times=grid), scout), grid, effort.deepest)

    last = np.where(case.times[-1] > 0, case.times[-1], 1) * np.full(case.count, FIRST_LOOK)
    first_move, horizon, escapes = scouted(case, last)
    if len(further := np.flatnonzero((horizon >= last) & (last < LONGEST * first_move))):
        first_move[further], horizon[further], escapes[further] = scouted(
            take(case, further), LONGEST * first_move[further]
        )
    case_as_given, case = case, case.replace(times=whole(_times(first_move, horizon, effort.window)))
    kinds = [limit.kind for limit in asked.limits]
    run = classified(kinds, bounds, case, solver, effort.window, first_move)
    rows = unseen_crossings(run.inquiry.first, case.times, effort.window) * (
        (run.verdicts <= UNCLEAR) | ("repeatedly" in kinds)
    )
    if effort is LAST_EFFORT and rows.any():  # later, a nudge would move a crossing by more than it lasts
        return long_run(claim, case_as_given, solver, effort._replace(deepest=2.0**20))
    if effort.cases <= EFFORTS[-1].cases and rows.any() and not asked.discrete:
        case = with_crossings(bounds, case, solver, rows)
        run = classified(kinds, bounds, case, solver, effort.window, first_move)
    run.hides_crossings = rows.any(axis=0)
    run.verdicts[escapes] = SILENT  # nothing becomes of an orbit that ends
    return run


def classified(
    kinds: Sequence[str], bounds: Claim, case: Case, solver: Solver, window: int, first_move: np.ndarray
) -> LongRun:
    """The case's times end in three windows, each of so many rows."""
    inquiry, count = Inquiry(bounds, case, solver), case.count
    trends = [trend(kind, entries, window) for kind, entries in zip(kinds, inquiry.entries, strict=True)]
    verdicts = np.max([np.full(count, APPROACHED), *(np.broadcast_to(each.verdicts, count) for each in trends)], axis=0)
    is_silent = np.all([np.broadcast_to(each.verdicts, count) == SILENT for each in trends], axis=0)
    verdicts[(verdicts == SILENT) & ~is_silent] = APPROACHED
    length, rarest = case.times[-1] / first_move, np.ones(count)
    too_early, order = length < 64, max(solved.order for solved in [case, *inquiry.first.cases])
    for orbit in inquiry.first.orbits:
        for log_x in (np.asarray(own, float) for own in orbit.log_x if own.shape[-2:] == (len(case.times), count)):
            too_early |= is_brewing(log_x, window) | is_turning(log_x, case.times, window, order)
            rarest *= rarest_share(log_x, window)
    verdicts[too_early & ~is_silent] = UNCLEAR
    verdicts[inquiry.first.unmet(count) & ~inquiry.first.unfinished(count)] = SILENT
    return LongRun(case, verdicts, length ** max(order - 1, 1) * rarest, first_move, trends, inquiry)


def _scouting(scouted: Evaluation, grid: np.ndarray, deepest: float) -> Scouting:
    known, moved = np.ones(grid.shape, bool), np.zeros(grid.shape)
    for bound in scouted.bounds:
        rows = np.atleast_2d(np.isfinite(excess(bound)) | ~np.asarray(bound.where, bool))
        if rows.shape[-2] < len(grid) - 2:
            raise InputError(
                "a limit is about a quantity at each of case.times, which gdcheck lengthens; keep them all"
            )
        known[-rows.shape[-2] :] &= rows.reshape(-1, *rows.shape[-2:]).all(axis=0)
    for path in (path for answer in scouted.answers for path in paths(answer) if path.shape[-2:] == grid.shape):
        known &= ((path >= -deepest) | (path == path[..., :1, :])).reshape(-1, *grid.shape).all(axis=0)
        moved = np.fmax(moved, np.fmax.reduce(np.abs(path - path[..., :1, :]).reshape(-1, *grid.shape)))
    horizon = np.maximum(np.where(known, grid, 0).max(axis=0), grid[1])
    most = np.minimum(moved.max(axis=0), 1)
    first_move = np.where((moved >= most / 2) & (grid > 0), grid, np.inf).min(axis=0)
    first_move = np.where(most > 0, first_move, grid[-1] / 2.0**24)  # what never moves is given two looks
    escapes = np.zeros(len(horizon), bool)
    for orbit in scouted.orbits:
        escapes |= of_own_cases(orbit.status == ESCAPED, len(horizon))
    return Scouting(first_move, np.minimum(horizon, LONGEST * first_move), escapes & (horizon < LONGEST * first_move))


def _times(first_move: np.ndarray, horizon: np.ndarray, window: int) -> np.ndarray:
    """The windows make up the later half of the run, in logarithmic time. Each is at least two doublings long."""
    late = horizon / np.maximum(np.sqrt(horizon / first_move), 64)
    early = np.geomspace(np.minimum(first_move / 16, late / 2), late, EARLY_ROWS)[:-1]
    return np.concatenate([np.zeros((1, len(late))), early, np.geomspace(late, horizon, 3 * window)])
