"""The right answer to a problem, its pace, and other forms of the same problem."""

from collections.abc import Sequence

import numpy as np

from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.orbits.case import Case, Resumed
from gdcheck.orbits.field import first_move
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.arithmetic import Float64

STEPS = 20_000
OURS = Solver(Float64(1e-14, STEPS))
_SCOUT = Solver(Float64(1e-14, 24))  # it gives up soon after the first turn


@np.errstate(all="ignore")
def right_answers(case: Case, takes_times: bool = True, solver: Solver = OURS) -> np.ndarray:
    """(all players' actions, times, cases): the shares, NaN after an escape. Or else the field, or a map's one step."""
    if takes_times:
        return np.concatenate(solver(case, shares_only=True).x)
    return np.concatenate(first_move(case.replace(resumed=Resumed(case.times[:1])) if case.times[0].any() else case))


def right_answer(case: Case, takes_times: bool = True) -> np.ndarray:
    return right_answers(case, takes_times)[..., 0]


def remembers(dynamics: Dynamics, told_the_time: bool) -> bool:
    """Whether a map's second step depends on more than the shares."""
    game = OnePopulation(np.array([[1, 3, 2], [2, 1, 4], [4, 2, 1.0]])[..., None, None])
    case = Case(game, (np.array([0.5, 0.3, 0.2])[:, None, None],), np.array([[1.0], [2]]), dynamics)
    first, second = right_answer(case).T
    again = at_times(case.replace(x0=(first[:, None, None],)), [told_the_time])
    return not np.allclose(right_answer(again, False)[:, 0], second, rtol=1e-9, equal_nan=True)


def distance(observed: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Entry by entry. Infinite where only one of them has ended."""
    with np.errstate(invalid="ignore"):
        both_ended = np.isnan(right) & np.isnan(observed).any(axis=0)
        return np.where(both_ended, 0, np.nan_to_num(np.abs(observed - right), nan=np.inf, posinf=np.inf))


def largest_distance(observed: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Over the actions. Orbits that have not ended, as most have not, need no more than a difference."""
    gaps = np.abs(observed - right).max(axis=0)
    return gaps if np.isfinite(gaps).all() else distance(observed, right).max(axis=0)


def by_player(case: Case, array: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(np.split(array, np.cumsum(case.sizes)[:-1]))


def normalised(case: Case, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(own / own.sum(axis=0) for own in by_player(case, weights))


@np.errstate(all="ignore")
def pace(case: Case, longest: float) -> float:
    """How fast play moves near this start, under any dynamics: about a payoff difference, for the replicator's.

    It is read off the time in which an eighth of some population changes its action.
    """
    x, rng = np.concatenate(case.x0), np.random.default_rng(0)
    others = np.concatenate(normalised(case, rng.exponential(size=(len(x), 1, 8)) ** 2))
    starts = x + others * np.r_[0, [3] * 7]
    times = longest * 2 ** np.arange(-48, 0.1, 0.25)
    times = np.unique(np.ceil(times)) if case.discrete else times
    probes = case.replace(x0=normalised(case, starts), times=times[:, None], resumed=None)
    moved = [np.abs(now - first).sum(axis=0) for now, first in zip(_SCOUT(probes, shares_only=True).x, probes.x0)]
    turned = ~(np.max(moved, axis=(0, 2)) < 1 / 4)
    return case.order / 2 / float(times[turned.argmax() if turned.any() else -1])


def tables(case: Case) -> np.ndarray:
    """The payoffs as (populations, m_1, ..., m_N, 1, B)."""
    return case.payoffs.matrix[None] if isinstance(case.payoffs, OnePopulation) else case.payoffs


def with_tables(case: Case, payoffs: np.ndarray) -> Case:
    return case.replace(payoffs=OnePopulation(payoffs[0]) if isinstance(case.payoffs, OnePopulation) else payoffs)


def lifted(case: Case) -> Case:
    """With each player's least payoff at 0, or at 1 if they must be positive."""
    u = tables(case)
    return with_tables(
        case, u - u.min(axis=tuple(range(1, u.ndim)), keepdims=True) + case.rules[0].needs_positive_payoffs
    )


def slowed(case: Case, factor: float) -> Case | None:
    """The same orbit, run through more slowly; None if smaller payoffs do not slow these dynamics evenly."""
    powers = factor ** np.arange(1.0, case.order)[:, None, None, None]
    slow = with_tables(case, tables(case) / factor**case.order).replace(
        times=case.times * factor,
        derivatives=case.derivatives and tuple(jet / powers for jet in case.derivatives),
        velocity=case.velocity and tuple(v / factor for v in case.velocity),
        **{name: value / factor for name, value in case.dynamics.parameters.items() if name == "friction"},
    )
    return slow if np.allclose(right_answer(slow), right_answer(case), rtol=1e-9, atol=1e-13) else None


def at_times(case: Case, times: Sequence[float | np.ndarray] | np.ndarray) -> Case:
    return case.replace(times=np.array(times, float)[:, None])
