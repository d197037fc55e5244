"""The six named claims as one would write them without gdcheck: Hypothesis draws a case, and SciPy solves it.

Horizons and output times follow gdcheck's distribution. All else is cheaper: games have 2 or 3 players and 2 to 4
actions, orders end at 4, and an orbit is dropped after as many of SciPy's steps as gdcheck allows of its longer ones.
"""

import contextlib
import itertools
from collections.abc import Callable
from math import comb, factorial
from typing import Any

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import special
from scipy.integrate import solve_ivp

from gdcheck.claims.effort import STEPS
from gdcheck.generators.draw import RandomDraw
from gdcheck.generators.times import draw_times

Draw = Callable[[Any], Any]
_RNG = np.random.default_rng(0)  # for the times, which Hypothesis would draw mostly short


class TooLong(Exception):
    pass


def numbers(draw: Draw, shape: Any, low: float = -1, high: float = 1) -> Any:
    return low + (high - low) / 1024 * draw(arrays(int, shape, elements=st.integers(0, 1024), fill=st.nothing()))


def game(draw: Draw) -> tuple[np.ndarray, list[np.ndarray]]:
    sizes = draw(st.lists(st.integers(2, 4), min_size=2, max_size=3))
    return numbers(draw, (len(sizes), *sizes)), [special.softmax(numbers(draw, m, -2, 2)) for m in sizes]


def contract(tensor: np.ndarray, x: list[np.ndarray], k: int) -> np.ndarray:
    tensor = np.moveaxis(tensor, k, 0)
    for other in reversed(x[:k] + x[k + 1 :]):
        tensor = tensor @ other
    return tensor


def payoff_range(payoffs: np.ndarray, k: int) -> float:
    return np.ptp(payoffs[k], axis=k).max()


def integrate(field: Callable[..., Any], start: np.ndarray, times: np.ndarray) -> np.ndarray:
    calls = itertools.count()

    def rationed(t: float, y: np.ndarray) -> np.ndarray:
        if next(calls) > 12 * STEPS:  # DOP853 has 12 stages
            raise TooLong
        return field(t, y)

    return solve_ivp(rationed, (0, times[-1]), start, "DOP853", times, rtol=1e-12, atol=1e-12).y


def same_times(payoffs: np.ndarray, order: int = 1, inertia: int = 1) -> np.ndarray:
    pace = (max(payoff_range(payoffs, k) for k in range(len(payoffs))) or 1) ** (1 / order / inertia)
    return draw_times(RandomDraw(_RNG, 1), np.full((1, 1), pace), order)[:, 0]


def scores(payoffs: np.ndarray, jet: np.ndarray, times: np.ndarray) -> np.ndarray:
    """jet is (order, all actions), and the result (order, all actions, times)."""
    cuts, total = np.cumsum(payoffs.shape[1:-1]), jet.shape[1]

    def field(_: float, y: np.ndarray) -> np.ndarray:
        x = [np.exp(s - s.max()) for s in np.split(y[:total], cuts)]
        x = [weights / weights.sum() for weights in x]
        return np.concatenate([y[total:], *(contract(payoffs[k], x, k) for k in range(len(x)))])

    return integrate(field, jet.ravel(), times).reshape(*jet.shape, -1)


def from_rest(
    draw: Draw, payoffs: np.ndarray, x0: list[np.ndarray], lowest_order: int = 1
) -> tuple[int, np.ndarray, np.ndarray]:
    n = draw(st.integers(lowest_order, 4))
    start = np.log(np.concatenate(x0))
    return n, np.vstack([start, np.zeros((n - 1, len(start)))]), same_times(payoffs, n)


def strict(draw: Draw) -> None:
    payoffs, x0 = game(draw)
    gap = numbers(draw, payoffs.shape[2:], 0.1, 1)
    payoffs[0, 1] = payoffs[0, 0] - gap
    n, jet, t = from_rest(draw, payoffs, x0)
    s = scores(payoffs, jet, t)[0]
    assert np.all(s[0] - s[1] >= jet[0, 0] - jet[0, 1] + gap.min() * t**n / factorial(n) - 1e-8)


def rate(draw: Draw) -> None:
    payoffs, x0 = game(draw)
    gap = numbers(draw, payoffs.shape[2:], 0, 1)
    gap.flat[:2] = 0, 0.5
    payoffs[0, 1] = payoffs[0, 0] - gap
    n, jet, t = from_rest(draw, payoffs, x0, 2)
    s = scores(payoffs, jet, t)[0]
    z = np.maximum(sum(payoff_range(payoffs, k) for k in range(1, len(x0))) * t**n / factorial(n), 1e-100)
    a = np.arange(1, n + 1)[:, None] / n
    fraction = np.array([comb(n - 1, j) * (-1) ** j for j in range(n)]) @ (
        special.gammainc(a, z) * special.gamma(a) / z**a
    )
    least = contract(gap[None], x0, 0) * fraction * t**n / factorial(n)
    assert np.all(s[0] - s[1] >= jet[0, 0] - jet[0, 1] + least - 1e-8)


def strict_basin(draw: Draw) -> None:
    payoffs, x0 = game(draw)
    payoffs.reshape(len(x0), -1)[:, 0] = 2
    x0 = [0.05 * x + 0.95 * np.eye(len(x))[0] for x in x0]
    n, jet, t = from_rest(draw, payoffs, x0)
    for s in np.split(scores(payoffs, jet, t)[0], np.cumsum(payoffs.shape[1:-1])):
        z = s[1:] - s[0]
        assert np.all(z <= z[:, :1] - (1 - 3 * (1 - 0.95 ** (len(x0) - 1))) * t**n / factorial(n) + 1e-8)


def volume(draw: Draw) -> None:
    payoffs, x0 = game(draw)
    _, jet, _ = from_rest(draw, payoffs, x0)
    sizes, step = payoffs.shape[1:], 1e-4
    first = np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)
    free = np.broadcast_to(first != np.arange(len(first)), jet.shape)
    columns = []
    for nudge in np.eye(jet.size)[free.ravel()].reshape(-1, *jet.shape) * step:
        change = (scores(payoffs, jet + nudge, np.ones(1)) - scores(payoffs, jet - nudge, np.ones(1)))[..., 0]
        columns.append((change - change[:, first])[free] / (2 * step))
    assert abs(np.linalg.det(columns) - 1) < 1e-6


def inertial(draw: Draw) -> tuple[np.ndarray, float, float, np.ndarray, list[np.ndarray]]:
    """Per player, the rows log x, w, work and dissipation."""
    payoffs, x0 = game(draw)
    p, eta, t = numbers(draw, (), 2, 3), numbers(draw, (), 0, 2), same_times(payoffs, inertia=2)
    cuts = np.cumsum([2 * len(x) + 2 for x in x0])[:-1]

    def field(_: float, y: np.ndarray) -> np.ndarray:
        states, slopes = [own[:-2].reshape(2, -1) for own in np.split(y, cuts)], []
        x = [np.exp(log) for log, _ in states]
        for k, (log, w) in enumerate(states):
            u, r, pace = contract(payoffs[k], x, k), np.exp(p / 2 * log), np.exp((p / 2 - 1) * log)
            reaction = (r**2 @ u + p / 2 * (r * pace) @ w**2) / (r @ r)
            slopes += [pace * w, r * (u - reaction) - eta * w, [u @ (r * w), eta * w @ w]]
        return np.concatenate(slopes)

    start = np.concatenate([np.pad(np.log(x), (0, len(x) + 2)) for x in x0])
    return payoffs, p, eta, t, np.split(integrate(field, start, t), cuts)


def balance(draw: Draw) -> None:
    for own in inertial(draw)[-1]:
        w = own[len(own) // 2 - 1 : -2]
        assert np.allclose((w**2).sum(axis=0) / 2 + own[-1], own[-2], atol=1e-8)


def no_escape(draw: Draw) -> None:
    payoffs, p, eta, t, states = inertial(draw)
    for k, own in enumerate(states):
        log = own[: len(own) // 2 - 1]
        xi = log * special.exprel((1 - p / 2) * log)
        limit = payoff_range(payoffs, k) / 2 * t**2 / 2 * special.hyp1f1(1, 3, -eta * t)
        assert np.all(np.linalg.norm(xi - xi[:, :1], axis=0) <= limit + 1e-8)


TESTS = {
    "extinction.strict": strict,
    "weak_dominance.rate": rate,
    "folk.strict_basin": strict_basin,
    "volume.scores": volume,
    "energy.balance": balance,
    "embedding.no_escape": no_escape,
}


def check(claim: str, examples: int) -> None:
    @settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(st.data())
    def test(data: st.DataObject) -> None:
        # On long orbits its fixed tolerances raise false alarms, which are no matter for the timing.
        with contextlib.suppress(TooLong, AssertionError), np.errstate(all="ignore"):
            TESTS[claim](data.draw)

    test()
