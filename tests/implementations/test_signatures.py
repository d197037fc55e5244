"""The signatures that people write are read, and give the orbit that their code computes."""

import numpy as np
import pytest
from scipy.integrate import odeint

from gdcheck.implementations import reference
from tests.implementations.in_process import opened, runner_of


def slope(A, x):
    return x * (A @ x - x @ A @ x)


def both(z, t, A, B):
    x, y = z[: len(A)], z[len(A) :]
    return np.r_[x * (A @ y - x @ A @ y), y * (x @ B - x @ B @ y)]


def midpoint(A, x, dt):
    return x + dt * slope(A, x + dt / 2 * slope(A, x))


def bimatrix(A, B, x0, y0, t):
    return np.split(odeint(both, np.r_[x0, y0], t, (A, B)), [len(A)], axis=1)


def joined(payoffs, state, times):
    return odeint(both, state.clip(0), times, tuple(payoffs))


def without_start(matrix, x0, mu=0, n_steps=100, dt=0.002):
    return [x0 := midpoint(matrix, x0, dt) for _ in range(n_steps)]


def preallocated(A, x0, steps, dt):
    rows = np.tile(x0, (steps, 1))
    for i in range(1, steps):
        rows[i] = midpoint(A, rows[i - 1], dt)
    return rows


def last_state(A, x0, steps, dt):
    return without_start(A, x0, 0, steps, dt)[-1]


def with_its_times(A, x0, T=10, dt=0.01):
    t = np.arange(0, T, dt)
    return t, preallocated(A, x0, len(t), dt)


def times_first(A, x0, t):
    return t, odeint(lambda x, _: slope(A, x), x0, t)


def forever(A, x, dt):
    while True:
        yield x
        x[:] = midpoint(A, x, dt)


def in_pairs(A, B, x, y, steps, dt):
    return list(zip(*bimatrix(A, B, x, y, dt * np.arange(steps + 1))))


class Returns:
    def __init__(self, A, x0, dt=0.01):
        self.A, self.x, self.dt = A, x0, dt

    def step(self):
        self.x[:] = midpoint(self.A, self.x, self.dt)
        return self.x


class Keeps:
    def __init__(self, payoff_matrix, initial_state):
        self.payoff_matrix, self.initial_state, self.shares = payoff_matrix, initial_state, initial_state

    def step(self, dt):
        self.shares = midpoint(self.payoff_matrix, self.shares, dt)


def first_share(A, p, t):
    return odeint(lambda p, _: slope(A, np.r_[p, 1 - p])[0], float(p), t)


def unpacks(A, x):
    (a, b), (c, d) = A
    v = x[0] * (1 - x[0]) * ((a - c) * x[0] + (b - d) * (1 - x[0]))
    return np.array([v, -v])


ORBITS = [bimatrix, joined, without_start, preallocated, last_state, with_its_times, forever, in_pairs, midpoint]


@pytest.mark.parametrize("function", [*ORBITS, times_first, Returns, Keeps, first_share, both, unpacks])
def test_it_is_called_as_it_was_meant(function):
    target, times = opened(function), [0, 0.25, 0.5]
    assert target.actions == (2 if function in (first_share, unpacks) else None)
    payoffs, x0 = np.array([[[1, -2], [0, 3]], [[2, 0], [-1, 1.0]]]), [[0.3, 0.7], [0.6, 0.4]]
    if target.one_population:
        payoffs, x0 = [payoffs[0], payoffs[0].T], x0[:1] * 2
    outcome = runner_of(function)(target)(payoffs, x0, times)
    right = reference.higher_order(payoffs, x0, times)
    if function in (both, unpacks):
        right = np.split(both(np.ravel(x0), 0, *payoffs), 2)
    assert outcome.status == "ok" and np.array(outcome.values) == pytest.approx(np.array(right), abs=1e-4)
