"""A third batch, written after the rules of `test` and `check` were fixed. SOLVES names the dynamics where needed.

LOOSE ones have the right equations, and errors above 1e-6. FRAGILE ones have them too, and break down somewhere.
"""

import numpy as np
from scipy.integrate import odeint, solve_ivp
from scipy.special import softmax


def selection(x, u):
    return x * (u - x @ u / x.sum())


def pairwise(x, u, gain=lambda d: np.maximum(d, 0)):
    rates = gain(np.subtract.outer(u, u))
    return rates @ x - x * rates.sum(axis=0)


def excess(x, u, mean=lambda x, u: x @ u / x.sum()):
    above = np.maximum(u - mean(x, u), 0)
    return above - x * above.sum()


def noisy(x, u, noise=0.3):
    return softmax(u / noise) - x


def ivp(method="RK45", **options):
    return lambda f, z, t: solve_ivp(lambda _, z: f(z), t[[0, -1]], z, method, t, **options).y.T


def lsoda(f, z, t):
    return odeint(lambda z, _: f(z), z, t, mxstep=10**5)


def heun(f, z, dt):
    return z + dt / 2 * (f(z) + f(z + dt * f(z)))


def three_eighths(f, z, dt):
    a = f(z)
    b = f(z + dt * a / 3)
    c = f(z + dt * (b - a / 3))
    return z + dt / 8 * (a + 3 * b + 3 * c + f(z + dt * (a - b + c)))


def one(law=selection, solve=lsoda):
    return lambda A, x0, times: solve(lambda x: law(x, A @ x), x0, times)


def two(law=selection, solve=lsoda, second=lambda B, x, y: x @ B, pace=1):
    def simulate(A, B, x0, y0, t):
        def f(z):
            x, y = z[: len(A)], z[len(A) :]
            return np.r_[law(x, A @ y), pace * law(y, second(B, x, y))]

        return solve(f, np.r_[x0, y0], t)

    return simulate


def counted(step, law=selection, default=0.01):
    def simulate(A, x0, n_steps=1000, dt=default):
        history = [x0]
        for _ in range(n_steps):
            history.append(step(lambda x: law(x, A @ x), history[-1], dt))
        return np.array(history)

    return simulate


def generations(fitness=lambda u: u):
    def simulate(A, x0, generations):
        return [x0, *(x0 := x0 * fitness(A @ x0) / (x0 @ fitness(A @ x0)) for _ in range(generations))]

    return simulate


class Hedge:
    def __init__(self, payoff_matrix, x0, dt=0.005):
        self.payoff_matrix, self.x, self.dt = payoff_matrix, x0, dt

    def step(self):
        u = self.payoff_matrix @ self.x
        weights = self.x * np.exp(self.dt * (u - u[self.x > 0].max()).clip(max=0))
        self.x = weights / weights.sum()


def one_by_one(f, z, dt):
    """Each share is updated with those before it already changed."""
    z = z.copy()
    for a in range(len(z)):
        z[a] = max(z[a] + dt * f(z)[a], 0)
    return z / z.sum()


TIGHT = {"rtol": 1e-8, "atol": 1e-10}
RIGHT = {
    "odeint_one": one(),
    "odeint_two": two(),
    "radau": one(solve=ivp("Radau", rtol=1e-7, atol=1e-9)),
    "rk23_tight": two(solve=ivp("RK23", **TIGHT)),
    "three_eighths_rule": counted(three_eighths, default=0.02),
    "smith_two": two(pairwise, ivp(**TIGHT)),
    "bnn_one": one(excess, ivp("LSODA", **TIGHT)),
    "logit_two": two(noisy),
    "discrete": generations(),
}
LOOSE = {
    "rk45_two": two(solve=ivp()),
    "dop853_default": one(solve=ivp("DOP853")),
    "heun_coarse": counted(heun, default=0.05),
    "hedge": Hedge,
    "gauss_seidel": counted(one_by_one, default=0.02),
    "smith_default": one(pairwise, ivp()),
    "logit_euler": counted(lambda f, z, dt: z + dt * f(z), noisy),
}
FRAGILE = {
    "textbook_lsoda": one(lambda x, u: x * (u - x @ u)),
    "naive_logit": one(lambda x, u: np.exp(u / 0.3) / np.exp(u / 0.3).sum() - x),
}
WRONG = {
    "second_player_slower": two(pace=0.97),
    "loose_and_two_percent_fast": one(lambda x, u: 1.02 * selection(x, u), ivp()),
    "stepped_and_halved": counted(heun, lambda x, u: selection(x, u) / 2),
    "squared_shares": one(lambda x, u: selection(x, u * x)),
    "fermi": one(lambda x, u: x * (np.tanh(np.subtract.outer(u, u) / 2) @ x) * 2),
    "crowding": one(lambda x, u: selection(x, u - 0.05 * x)),
    "immigration": two(lambda x, u: selection(x, u) + 1e-4 * (1 / len(x) - x)),
    "stale_opponent": two(second=lambda B, x, y: (0.95 * x + 0.05 / len(x)) @ B),
    "clipped_steps": counted(lambda f, z, dt: (z := three_eighths(f, z, dt).clip(1e-3)) / z.sum(), default=0.02),
    "forgets_dt": counted(lambda f, z, dt: heun(f, z, 0.01), default=0.02),
    "smith_squared": one(lambda x, u: pairwise(x, u, lambda d: np.maximum(d, 0) ** 2)),
    "smith_scaled": two(lambda x, u: pairwise(x, u) / len(x)),
    "bnn_plain_mean": one(lambda x, u: excess(x, u, lambda x, u: u.mean())),
    "logit_inverse_noise": one(lambda x, u: noisy(x, u, 1 / 0.3)),
    "discrete_with_background": generations(lambda u: u + 1),
    "discrete_exponential": generations(lambda u: np.exp(u - u.max()) + 1e-300),
}
_DYNAMICS = {"smith": "smith", "bnn": "bnn", "logit": "logit:noise=0.3", "discrete": "discrete-replicator"}
SOLVES = {name: _DYNAMICS[word] for name in RIGHT | LOOSE | FRAGILE | WRONG for word in _DYNAMICS if word in name}
globals().update(RIGHT | LOOSE | FRAGILE | WRONG)
