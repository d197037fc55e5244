"""The right answer to a problem, and how far from it a right program may be.

A right program is taken to make errors all along the orbit: relative ones in the scores, absolute ones in the shares,
and those of RK4. Our solver restarts from copies of the true state with such errors put in, and the allowance is the
sum of what they grow to. So it follows each case's conditioning. Arrays here are (all players' actions, times).
"""

from dataclasses import dataclass
from math import factorial

import numpy as np

from gdcheck.dynamics.payoffs import payoff_vector
from gdcheck.generators.starts import coarse, strongest_pull
from gdcheck.implementations.problems import tensors
from gdcheck.maths import Array, dot
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.orbits.trajectory import Trajectory
from gdcheck.solvers.arithmetic import Float64

TOLERANCE = 1e-6
RK4_STEP = 0.01  # at that tolerance
GAIN = 8  # the error made while a score moves by 1, in tolerances
OUTPUT_GAIN = 30  # the error of interpolating between steps, in tolerances
ROUNDING = 1e-14  # of a share that is computed as 1 less the others
INTERVALS, COPIES = 96, 2
OURS = Solver(Float64(1e-14, 20_000))


@dataclass
class Expected:
    case: Case  # the problem, ended while its answer still means something
    values: np.ndarray  # NaN after an escape
    allowance: np.ndarray


def stacked(vectors: list[Array]) -> np.ndarray:
    return np.concatenate(vectors)[..., 0]


def right_answer(case: Case, field: bool = False) -> np.ndarray:
    if not field:
        return stacked(OURS(case, shares_only=True).x)
    response = case.dynamics.response or (lambda u, _: u)
    gains = [response(payoff_vector(case.payoffs, k, case.x0), x) for k, x in enumerate(case.x0)]
    return stacked([rate * x * (u - dot(x, u)) for rate, x, u in zip(case.rates, case.x0, gains)])


def expect_field(case: Case, tolerance: float) -> Expected:
    size = np.abs(tensors(case)).max() * np.max(case.rates)
    return Expected(case, right_answer(case, field=True), size * (tolerance * stacked([*case.x0]) + ROUNDING) + 1e-300)


def expect_orbit(case: Case, tolerance: float, keep_times: bool = False) -> Expected | None:
    """An ill-conditioned problem is shortened: its grid shrinks, or with `keep_times` loses its last rows."""
    with np.errstate(all="ignore"):
        if "clock" in case.facts and (clocked := _by_the_clock(case, tolerance)):
            return clocked
        for _ in range(5):
            times = case.times[:, 0]
            kept = _before_clear_escape(case)
            allowance, horizon = _allowance(case.replace(times=case.times[:kept]), tolerance)
            if horizon >= times[kept - 1]:
                return Expected(case, right_answer(case), np.pad(allowance, [(0, 0), (0, len(times) - kept)], "edge"))
            times = (
                times[times <= horizon] if keep_times else times / times[-1] * coarse(0.9 * horizon or times[-1] / 64)
            )
            if not times[-1]:
                break
            case = case.replace(times=times[:, None])
    return None


def _by_the_clock(case: Case, tolerance: float) -> Expected | None:
    """Asks only that a dominated share has died out as Theorem 4.1 says, which no error in the phase can change."""
    (action, copy), table, t = case.clock, tensors(case)[0], case.times[:, 0]
    decay = float(np.min(case.rates[0] * (table[action] - table[copy])))
    if case.order > 1 or decay * t[-1] < 4:
        return None
    right, odds = right_answer(case), (case.x0[0][copy] / case.x0[0][action]).item()
    remembered = OUTPUT_GAIN + GAIN * strongest_pull(case.payoffs, case.rates).item() / decay  # of absolute errors
    allowance = np.ones(right.shape)
    allowance[copy] = np.minimum(2 * odds * np.exp(-decay * t) + remembered * tolerance, 1)
    return Expected(case, right, allowance)


def _before_clear_escape(case: Case) -> int:
    """How many rows come before an escape that is far from every output time, and no near miss. Or else all rows."""
    times = case.times[:, 0]
    if not case.is_inertial or np.all(case.kernels[0].well_posed):
        return len(times)
    rng = np.random.default_rng(0)
    nearby = tuple(x * (1 + 0.01 * rng.uniform(-1, 1, (len(x), 1, 8))) for x in case.x0)
    escapes = OURS(case.replace(x0=nearby), shares_only=True).escape_time
    before, after = times < 0.7 * escapes.min(), times > 1.25 * escapes.max()
    return int(before.sum()) if np.all(before | after) and before[1] else len(times)


def _allowance(case: Case, tolerance: float) -> tuple[np.ndarray, float]:
    """At the case's times, and the time up to which it is small enough to tell right from wrong."""
    times, start = case.times[:, 0], stacked([*case.x0])
    grid = np.linspace(0, times[-1], INTERVALS + 1)
    floor = min(tolerance / 10, 1e-7)
    tiny = (start > 0) & (start < floor)
    visible = case.replace(x0=tuple(np.where(x < floor, 0, x) for x in case.x0), times=grid[:, None])
    orbit = OURS(visible)
    log_x = stacked(orbit.log_x)[start[:, 0] >= floor]

    pull = float(strongest_pull(case.payoffs, None if case.is_inertial else case.rates)[0, 0])
    least_pace = max(pull ** (1 / case.order), np.max(case.frictions) if case.is_inertial else 0)
    pace = np.maximum(np.ptp(np.diff(log_x), axis=0) / grid[1], least_pace)
    reach = np.append(0, np.cumsum(pace * grid[1]))
    step = min(RK4_STEP * (tolerance / TOLERANCE) ** 0.25, np.diff(times).max())
    lost = ~(np.append(0, pace) * step < 1)  # RK4 is unstable, or the orbit has ended
    if case.order > 1:  # written in shares, the equations divide by them
        lost |= log_x.min(axis=0) < np.log(100 * floor)
    if tiny.any():  # error control does not see them, so they are right only while they move little
        lost |= _largest_move(case, pull, grid) > 0.5
    if not start.all():
        lost |= _largest_move(case, pull, grid) > np.log(TOLERANCE / ROUNDING)
    if lost.any():
        return start, grid[max(lost.argmax() - 1, 0)]

    stride = next((s for s in (8, 4, 2) if reach[-1] * s <= INTERVALS), 1)
    work = np.diff(reach[::stride]) + stride / INTERVALS
    unit = min(GAIN * tolerance, tolerance**0.5 / 10)  # or a loose promise would leave nothing to check
    truncation = (step * pace.reshape(-1, stride).max(axis=1)) ** 4 / 8
    every = np.union1d(grid[::stride], times)
    x = right_answer(visible.replace(times=every[:, None]))
    grown = _grown_errors(visible, orbit, stride, unit * work, truncation * work, pace[::stride], every, x)
    size = 1 + _raw_score(case, 0, every) * (x * (1 - x)).max(axis=0)
    total = np.maximum.accumulate(grown + unit * OUTPUT_GAIN / GAIN * size)
    if not total[-1] <= (most := max(0.03, 20 * unit)):
        return start, every[max(int(np.argmin(total <= most)) - 1, 0)]

    allowance = np.where(times > 0, total[every.searchsorted(times)], unit) + 0 * start
    unseen = ROUNDING * np.exp(_largest_move(case, pull, times)) + (0.75 * right_answer(case) if tiny.any() else 0)
    return np.where(start < floor, unseen, allowance), times[-1]


def _largest_move(case: Case, pull: float, t: np.ndarray) -> np.ndarray:
    """About the most that the logarithm of a negligible share can have moved by time t."""
    if case.is_inertial:
        speeds = [np.abs(np.nan_to_num(v / x)).max() for v, x in zip(case.velocity or (), case.x0)]
        return pull * t**2 / 2 + max(speeds, default=0) * t
    jet = [*(max(np.ptp(case.jet(k)[r]) for k in case.players) for r in range(1, case.order)), pull]
    return sum((term * t**r / factorial(r) for r, term in enumerate(jet, 1)), 0 * t)


def _raw_score(case: Case, r: int, t: np.ndarray) -> np.ndarray:
    """The size of the scores' r-th derivative in a program that does not subtract the mean payoff."""
    if case.is_inertial:
        return 0 * t
    return np.abs(tensors(case)).max() * np.max(case.rates) * t ** (case.order - r) / factorial(case.order - r)


def _grown_errors(
    case: Case,
    orbit: Trajectory,
    stride: int,
    error: np.ndarray,
    truncation: np.ndarray,
    pace: np.ndarray,
    times: np.ndarray,
    right: np.ndarray,
) -> np.ndarray:
    """The summed effect on the shares, at `times`, of an error put in at every `stride`-th time of the orbit."""
    rng, rows = np.random.default_rng(0), np.tile(np.arange(0, INTERVALS, stride), COPIES)
    error, truncation, pace = (np.tile(a, COPIES) for a in (error, truncation, pace))
    begin, end = case.times[rows, 0], case.times[rows + stride, 0]

    def at_restarts(array: Array) -> Array:
        return array[..., None, rows, 0]

    def noise(like: Array) -> Array:
        return rng.choice([-1, 1], like.shape) * rng.uniform(0.5, 1, like.shape)

    x0, motion = [], []
    for k in case.players:
        x = at_restarts(orbit.x[k])
        used, depth = x > 0, -np.log(np.where(x > 0, x, 1))
        relative = error * (1 + depth + _raw_score(case, 0, end)) + truncation
        moved = np.abs(x * np.exp(np.minimum(relative, 5) * noise(x)) + error * noise(x)) * (case.x0[k] > 0)
        x0.append(moved / moved.sum(axis=0))
        in_logs = relative + error / np.where(used, x, 1)
        if case.is_inertial:
            v = at_restarts(orbit.w[k]) * x ** (case.kernels[k].p / 2)
            motion.append(v + x * in_logs * np.maximum(pace, 1) * noise(x))
        elif case.order > 1:
            jet = at_restarts(orbit.scores[k])
            sizes = [in_logs * np.maximum(pace**r, 1) + error * _raw_score(case, r, end) for r in range(case.order)]
            motion.append((jet + np.array(sizes) * noise(jet))[1:] / case.rates[k])
    moving = {"velocity" if case.is_inertial else "derivatives": tuple(motion) or None}
    copies = case.replace(x0=tuple(x0), times=np.maximum(times[:, None] - begin, 0), **moving)
    gaps = np.abs(np.concatenate(OURS(copies, shares_only=True).x) - right[..., None]).max(axis=0)
    return np.where(times[:, None] > begin, gaps, 0).reshape(len(times), COPIES, -1).max(axis=1).sum(axis=1)
