"""A counterexample, computed from its inputs. Needs mpmath, SciPy and NumPy.

Exit status: 1 if the failure shows, 0 if it does not, 2 if this script cannot run.
"""

import os
import sys
from types import SimpleNamespace

sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(2))

import numpy as np
from mpmath import mp
from scipy.integrate import solve_ivp

CLAIM = 'errata.slowing_without_potential'
STATEMENT = (
    'With friction, the velocity of an orbit that exists for all time tends to 0, in any game. A missing '
    'hypothesis, if the proposition is read apart from its slide: there is a potential. The finite run '
    'only illustrates the failed limit: in matching pennies the players keep switching, more rarely but '
    'no more slowly.'
)
BOUND = "length of the velocity x'"
TOLERANCE = 1e-09  # relative; a smaller violation does not count

mp.dps = 50
exp, log = np.frompyfunc(mp.exp, 1, 1), np.frompyfunc(mp.log, 1, 1)


def numbers(values):
    return np.frompyfunc(mp.convert, 1, 1)(np.array(values, object))


# ---- The case. Players and actions count from 0, and payoffs[k, a_0, a_1, ...] is player k's payoff.

payoffs = numbers([[[4, 0], [0, 4]], [[0, 4], [4, 0]]])
x0 = [numbers([0.5, 0.5]), numbers([0.5, 0.5])]
times = numbers([0, 0.625, 1.25, 1.875, 2.5, 3.125, 3.75, 4.375, 5])
kernel_p = numbers(2)
friction = numbers(1)
velocity = [numbers([0.0625, -0.0625]), numbers([0, 0])]


# ---- The equations.


def integrate(field, start, until, read):
    """Solves state' = field(t, state), for a list of vectors. `.at(t)` is read(t, state)."""
    cuts = np.cumsum([len(vector) for vector in start])[:-1]

    def slope(t, flat):
        return list(np.concatenate(field(mp.mpf(t), np.split(numbers(flat), cuts))))

    options = {"rtol": 1e-13, "atol": 1e-14, "max_step": float(until) / 50 or 1, "dense_output": True}
    with np.errstate(all="ignore"):  # a trial step that overflows is rejected
        run = solve_ivp(slope, (0, float(until)), np.concatenate(start).astype(float), "DOP853", **options)
    escape_time = mp.inf if run.success else mp.mpf(run.t[-1])  # steps shrink to nothing at the boundary

    def at(t):
        return read(t, np.split(numbers(run.sol(float(t)) if t < escape_time else run.y[:, 0] * np.nan), cuts))

    return SimpleNamespace(at=at, escape_time=escape_time, end=mp.mpf(run.t[-1]))


def game(payoffs):
    tables = [np.moveaxis(table, k, 0) for k, table in enumerate(numbers(payoffs))]

    def u(x):
        """u[k][a]: what action a pays player k against the shares x of the others."""
        vectors = []
        for k, table in enumerate(tables):
            for other in reversed(x[:k] + x[k + 1 :]):
                table = table @ other
            vectors.append(table)
        return vectors

    return u


def shares(x0, growth):
    weights = x0 * exp(growth)
    return weights / weights.sum()


def power_kernel(p):
    """The metric g = theta'' = x^-p, and its derivative."""
    return lambda x: x**-p, lambda x: -p * x ** (-p - 1)


def inertial(payoff, x0, until, kernels, friction, velocity=None, integrands=None):
    """Laraki and Mertikopoulos, Inertial Game Dynamics, (IGD), with g = theta''(x_ka) and v = x_ka':

        g v' + g' v^2 / 2 = u_ka(x) - mu_k - friction_k g v,    where mu_k keeps the shares' sum at 1.

    The state is log(x_k / x_k(0)) and w_k = sqrt(g) v for each player in turn, and then the integrals.
    The left side is then sqrt(g) w'.
    """
    players = range(len(x0))

    def mobility(k, x):
        """1/sqrt(g). A zero share stays zero."""
        return numbers([1 / mp.sqrt(kernels[k][0](x=share)) if share else 0 for share in x])

    def over(a, b):
        return numbers([p / q if q else 0 for p, q in zip(a, b)])

    def read(t, state):
        x, w = [shares(x0[k], state[2 * k]) for k in players], [state[2 * k + 1] for k in players]
        u, v = [numbers(own) for own in payoff(x=x)], [w[k] * mobility(k, x[k]) for k in players]
        return SimpleNamespace(t=t, x=x, log_x=[log(own) for own in x], u=u, v=v, w=w, integrals=state[-1])

    def integrated(now):
        return integrands(t=now.t, x=now.x, u=now.u, v=now.v, w=now.w) if integrands else []

    def field(t, state):
        now, slopes = read(t, state), []
        for k, (x, u, v, w) in enumerate(zip(now.x, now.u, now.v, now.w)):
            m, dg = mobility(k, x), numbers([kernels[k][1](x=share) if share else 0 for share in x])
            mu = (m**2 * (u - dg * v**2 / 2)).sum() / (m**2).sum()
            slopes += [over(v, x), m * (u - mu) - w * friction[k]]
        return [*slopes, integrated(now)]

    start = []
    for k, x in enumerate(map(numbers, x0)):
        start += [x * 0, over(numbers(velocity[k]), mobility(k, x)) if velocity else x * 0]
    return integrate(field, [*start, np.zeros(len(integrated(read(0, start))))], until, read)


# ---- The claim says that left <= right at time 5.0.

part = power_kernel(kernel_p)
orbit = inertial(
    payoff=game(payoffs),
    x0=x0,
    until=times[8],
    kernels=[part, part],
    friction=[friction, friction],
    velocity=velocity,
)
state = orbit.at(times[8])
part2 = velocity[0][0] ** 2 + velocity[0][1] ** 2 + velocity[1][0] ** 2
first = mp.sqrt(part2 + velocity[1][1] ** 2)
part3 = (state.w[0][0] * mp.exp(-kernel_p * state.log_x[0][0] / -2)) ** 2
part4 = (state.w[0][1] * mp.exp(-kernel_p * state.log_x[0][1] / -2)) ** 2
part5 = (state.w[1][0] * mp.exp(-kernel_p * state.log_x[1][0] / -2)) ** 2
part6 = (state.w[1][1] * mp.exp(-kernel_p * state.log_x[1][1] / -2)) ** 2
left = mp.sqrt(part3 + part4 + part5 + part6)
right = first / 2
conditions = [  # the hypotheses, and the comparisons that lead to this bound
    friction > 0,
]

room = right - left
fails = room == -mp.inf or room < -TOLERANCE * (1 + max(abs(left), abs(right)))
sys.stdout.reconfigure(errors="backslashreplace")
print(f"{CLAIM}: {STATEMENT}\n{BOUND}: left <= right is claimed")
print(f"  left  = {mp.nstr(mp.mpf(left), 12)}\n  right = {mp.nstr(mp.mpf(right), 12)}")
if not all(conditions):
    print("The conditions are not met, so this is no counterexample.")
    sys.exit(0)
print(f"The claim fails, by {mp.nstr(mp.mpf(-room), 3)}." if fails else "The failure does not show.")
sys.exit(1 if fails else 0)
