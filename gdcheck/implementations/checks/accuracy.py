"""The model of error: how far from the true orbit a program with the right equations may be.

Such a program makes small errors all along the way. Our solver takes the true orbit up again with errors of that size
put in, and the allowance is the sum of what they grow to. So it follows each orbit's conditioning, under any dynamics.
Arrays here hold all players' actions on their first axis.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gdcheck.implementations.checks.truth import (
    OURS,
    STEPS,
    by_player,
    largest_distance,
    normalised,
    right_answers,
    tables,
    with_tables,
)
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case, Resumed
from gdcheck.orbits.solver import Solver
from gdcheck.orbits.trajectory import Trajectory
from gdcheck.solvers.arithmetic import Float64

TOLERANCE, LOOSEST = 1e-6, 1e-2
GROSS = 10  # allowances: more than a solver's errors vary from one problem to another
PART = 1e-3  # of the motion, by which right equations may seem to be off
OUTPUT = 3.75  # the error of interpolating between steps, in units
LEGS, COPIES = 24, 2  # errors are put in at the start of each leg, in so many random directions
SAMPLES = 32  # of the doubt about a start, that suffice for an allowance
ALL = slice(None)


class Tolerance(NamedTuple):
    """What a program's solver was asked for."""

    relative: float
    absolute: float


def unit(tolerance: float) -> float:
    """The error made while a score moves by 1. A loose solver's steps are kept short by stability, not by tolerance."""
    return min(8 * tolerance, tolerance**0.5 / 10) + 1e-13


def fitting_tolerance(needed_unit: float) -> float | None:
    """The least round tolerance that allows errors of this size."""
    steps = (float(f"{digit}e{power}") for power in range(-12, -1) for digit in (1, 3))
    return next((step for step in steps if unit(step) >= needed_unit and step <= LOOSEST), None)


def output_error(x: np.ndarray, tolerance: Tolerance) -> np.ndarray:
    return OUTPUT * np.maximum(unit(tolerance.absolute), unit(tolerance.relative) * np.abs(x))


class Doubt(NamedTuple):
    """What is not known of a start: each share's error, and (state, copies) samples of the error in the state."""

    shares: np.ndarray
    states: np.ndarray


@dataclass
class Copies:
    """Orbits with errors, each of which leaves the true one at its own time."""

    starts: Case
    begin: np.ndarray
    weights: np.ndarray  # scaled by these, their deviations add up in squares
    solver: Solver

    def follow(self, times: np.ndarray, chosen: np.ndarray | None = None) -> Trajectory:
        case = self.starts.replace(times=np.maximum(times[:, None] - self.begin, 0))
        return self.solver(case if chosen is None else take(case, chosen))


@dataclass
class Spread:
    """A case's orbit at its times, which begin at 0, and how far errors take others from it."""

    times: np.ndarray
    x: np.ndarray  # (actions, times)
    states: np.ndarray
    allowance: np.ndarray  # (times,): infinite where nothing can be said
    copies: Copies
    doubts: int  # so many of the copies, the first, differ in their start alone

    def deviations(self, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of every copy, weighted: in the shares at these of the times, and in the state at the last of them."""
        found, weights = self.copies.follow(self.times[at]), self.copies.weights
        weights = weights * (self.times[at, None] > self.copies.begin)
        in_state = np.concatenate([own[:, -1] for own in found.state]) - self.states[:, at[-1:]]
        return (np.concatenate(found.x) - self.x[:, at, None]) * weights, in_state * weights[-1]


def grid_for(case: Case, rows: np.ndarray) -> np.ndarray:
    """Times at which to follow the errors: these, and enough between them."""
    even = np.linspace(0, rows[-1], 4 * LEGS + 1)
    return np.union1d(even.round() if case.discrete else even, rows)


@np.errstate(all="ignore")
def spread(
    case: Case,
    tolerance: Tolerance,
    pace: float,
    doubt: Doubt | None = None,
    least: float = 0,
    asked: np.ndarray | slice = ALL,
) -> Spread:
    """`least`: once a share of a dynamics with memory is below this, nothing is said.

    Between the `asked` times, the allowance may be that of a little later.
    """
    rng, times = np.random.default_rng(0), case.times[:, 0]
    resumed = case.resumed or Resumed(np.zeros((1, 1)))
    orbit = OURS(case.replace(resumed=resumed))
    x, states = np.concatenate(orbit.x)[..., 0], [own[..., 0] for own in orbit.state]
    used = np.concatenate(case.x0)[:, 0] > 0
    in_play = [
        int(np.sum(own > 0)) if rule.keeps_faces(len(own)) else len(own) for own, rule in zip(case.x0, case.rules)
    ]
    has_memory = sum(map(len, states)) > sum(in_play)

    # Work is time at the game's pace, or faster where the shares that a solver can see move faster.
    relative, absolute = unit(tolerance.relative), unit(tolerance.absolute)
    moved = np.nan_to_num(np.abs(np.diff(np.log(x + max(absolute, 1e-6)))).max(axis=0))
    work = np.append(0, np.cumsum(np.maximum(pace * np.diff(times), moved)))
    edges = np.unique(times.searchsorted(np.linspace(0, times[-1], LEGS + 1)))
    legs = edges[:-1][np.isfinite(x[0, edges[:-1]])]
    doubts = 0 if doubt is None else doubt.states.shape[1]
    rows = np.r_[np.zeros(doubts, int), np.tile(legs, COPIES)]
    size = (np.diff(work[edges]) + 1 / len(edges))[edges.searchsorted(rows)]

    def noise(like: np.ndarray) -> np.ndarray:
        return rng.choice([-1, 1], like.shape) * rng.uniform(0.5, 1, like.shape)

    # A program that adds up raw payoffs controls its error relative to that sum.
    level = max(abs(table.mean()) / (np.ptp(table) or np.inf) for table in tables(case))
    raw = level * case.rules[0].keeps_faces(2) * np.minimum((pace * (resumed.time.item() + times)) ** case.order, 8)
    at = np.maximum(x[:, rows], 1e-300 * used)
    # In shares, dynamics with memory divide by them: only a program that works in scores gets past a small one.
    in_shares = absolute * (at**2 / (at**2 + (10 * absolute) ** 2) if has_memory else at > 0) * size
    in_scores = relative * (1 + raw[rows] - np.log(at + (at == 0))) * size
    x0 = at * np.exp(np.minimum(in_scores, 5) * noise(at)) + in_shares * noise(at)
    roughness = np.nan_to_num(in_shares / at).max(axis=0) + relative * (1 + raw[rows]) * size
    starts = []
    for state, m in zip(states, in_play):
        layer, own = np.arange(len(state))[:, None] // m, state[:, rows]
        starts.append(own + (layer > 0) * (roughness * pace**layer + relative * size * np.abs(own)) * noise(own))
    start = np.concatenate(starts)
    if doubt:
        x0[:, :doubts] += doubt.shares[:, None] * used * noise(at[:, :doubts])
        start[:, :doubts] += doubt.states
    begin = times[rows]
    taken_up = Resumed(resumed.time + begin, start[:, None], by_player(case, at[:, None]))
    x0 = normalised(case, np.maximum(np.abs(x0), 1e-300 * used)[:, None])
    weights = np.where(np.arange(len(rows)) < doubts, max(doubts, 1) ** -0.5, 1)
    solver = Solver(Float64(float(np.clip(relative / 1e5, 1e-14, 1e-10)), STEPS))  # its own errors are far smaller
    copies = Copies(case.replace(x0=x0, derivatives=None, velocity=None, resumed=taken_up), begin, weights, solver)

    samples = min(doubts, SAMPLES)
    # Outputs cost more than steps, and little happens within a leg that is shorter than a step.
    every = np.arange(len(times))
    seen = np.union1d(edges, every[asked]) if orbit.steps is not None and orbit.steps[0] <= LEGS else every
    found = copies.follow(times[seen], chosen := np.r_[:samples, doubts : len(rows)])
    gaps = largest_distance(np.concatenate(found.x), x[:, seen, None])
    gaps = np.where(times[seen, None] > begin[chosen], gaps, 0)[seen.searchsorted(every)]
    grown = gaps[:, samples:].reshape(len(times), COPIES, -1).max(axis=1).sum(axis=1)
    grown += 4 * np.sqrt(np.sum(gaps[:, :samples] ** 2, axis=1) / max(samples, 1))
    allowance = grown + output_error(x.max(axis=0), tolerance) * (1 + raw / 4)
    lost = ~np.isfinite(allowance) | (x.min(axis=0) < -1e-9) | (has_memory & (np.where(used, x, 1).min(axis=0) < least))
    allowance = np.maximum.accumulate(np.where(lost, np.inf, allowance))

    # If every copy reaches the boundary at about the same time, the orbit must have ended after it.
    escape, escapes = orbit.escape_time.item(), begin[chosen] + found.escape_time[0]
    if np.isfinite([escape, *escapes]).all() and allowance[times.searchsorted(0.7 * escape) - 1] < 0.1:
        allowance[times.searchsorted(escape) :] = np.inf
        allowance[times.searchsorted(escape + 2 * np.abs(escapes - escape).sum()) + 1 :] = 0
    return Spread(times, x, np.concatenate(states), allowance, copies, doubts)


def expect_orbit(case: Case, tolerance: float, pace: float) -> tuple[Case, np.ndarray] | None:
    """The case and its allowance. A problem is shortened to where an answer can still be told from a wrong one."""
    widest, least = max(0.03, 20 * unit(tolerance)), min(10 * tolerance, 1e-3)
    for _ in range(6):
        times = case.times[:, 0]
        grid = grid_for(case, times[-1:])
        found = spread(case.replace(times=grid[:, None]), Tolerance(tolerance, tolerance), pace, least=least)
        lost = grid[found.allowance > widest]
        allowance = found.allowance[grid.searchsorted(times)]
        if not len(lost):
            return case, allowance
        kept = (allowance <= widest) & ((times < 0.9 * lost[0]) | (times > 1.25 * lost[-1]))
        if kept[-1]:  # an escape, whose time a program may be a little off about
            return case.replace(times=times[kept, None]), allowance[kept]
        times = times / 2 ** np.ceil(np.log2(times[-1] / max(0.9 * lost[0], times[-1] / 64)))
        if case.discrete:
            times = np.arange(min(len(times), int(times[-1]) + 1), dtype=float)
        if len(times) < 2:
            break
        case = case.replace(times=times[:, None])
    return None


def rounding_noise(case: Case, takes_times: bool) -> np.ndarray:
    """What single precision in its inputs does to an answer that needs no solver. It is large where a field jumps."""
    rng, payoffs = np.random.default_rng(0), tables(case)
    size = 2e-7 * np.abs(payoffs).max() + 1e-30
    nudged = with_tables(case, payoffs + size * rng.uniform(-1, 1, (*payoffs.shape[:-1], 16)))
    x = np.concatenate(case.x0)
    nudged = nudged.replace(x0=normalised(case, x * (1 + 2e-7 * rng.uniform(-1, 1, (len(x), 1, 16)))))
    return 4 * np.ptp(right_answers(nudged, takes_times), axis=-1)
