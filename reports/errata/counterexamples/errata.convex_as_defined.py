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

CLAIM = 'errata.convex_as_defined'
STATEMENT = (
    'As printed, w = -exp(-2u) is convex-monotonic, so it eliminates a pure strategy that a mixed one '
    'dominates. A fault: the definitions of convex and concave are swapped. The witness breaks the '
    'inequality that the proof rests on, and only illustrates the limit, in which the dominated action '
    'takes over.'
)
BOUND = 'log-odds of p over q'
TOLERANCE = 1e-09  # relative; a smaller violation does not count

mp.dps = 50
exp, log = np.frompyfunc(mp.exp, 1, 1), np.frompyfunc(mp.log, 1, 1)


def numbers(values):
    return np.frompyfunc(mp.convert, 1, 1)(np.array(values, object))


# ---- The case. Players and actions count from 0, and payoffs[k, a_0, a_1, ...] is player k's payoff.

payoffs = numbers([[[[4, 4], [0, 0]], [[0, 0], [4, 4]], [[1, 1], [1, 1]]], [[[1, 0], [0, 1]], [[1, 0], [0, 1]], [[1, 0], [0, 1]]], [[[0, 1], [1, 0]], [[0, 1], [1, 0]], [[0, 1], [1, 0]]]])
x0 = [numbers([0.25, 0.25, 0.5]), numbers([0.984375, 0.015625]), numbers([0.5, 0.5])]
times = numbers([0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1])
rates = numbers(4)
p = numbers([0.5, 0.5, 0])
q = numbers([0, 0, 1])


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


def higher_order(order, payoff, x0, until, rates, derivatives=None, responses=None, integrands=None):
    """Laraki and Mertikopoulos, Higher Order Game Dynamics, (LD_n), or (GLD_n) if there are responses w_k:

        y_k^(n) = u_k(x), or w_k(u_k(x), x_k);    x_ka is proportional to x_ka(0) exp(rate_k y_ka).

    The state is y_k, y_k', ..., y_k^(n-1) for each player in turn, and then the integrals.
    """
    players, n = range(len(x0)), order

    def read(t, state):
        x = [shares(x0[k], state[n * k] * rates[k]) for k in players]
        log_x, u = [log(own) for own in x], [numbers(own) for own in payoff(x=x)]
        scores = [[log_x[k], *(y * rates[k] for y in state[n * k + 1 : n * k + n])] for k in players]
        return SimpleNamespace(t=t, x=x, log_x=log_x, u=u, scores=scores, integrals=state[-1])

    def integrated(now):
        return integrands(t=now.t, x=now.x, u=now.u, scores=[s[0] for s in now.scores]) if integrands else []

    def field(t, state):
        now, slopes = read(t, state), []
        for k in players:
            force = numbers(responses[k](u=now.u[k], x=now.x[k])) if responses else now.u[k]
            slopes += [*state[n * k + 1 : n * k + n], force - force.mean()]  # a common term changes no share
        return [*slopes, integrated(now)]

    rest = [np.zeros((n - 1, len(x))) for x in x0]
    start = [numbers(y) for k in players for y in (np.zeros(len(x0[k])), *(derivatives or rest)[k])]
    return integrate(field, [*start, np.zeros(len(integrated(read(0, start))))], until, read)


# ---- The claim says that left >= right at time 1.0.

d_0 = p[0] - q[0]
d_1 = p[1] - q[1]
d_2 = p[2] - q[2]
part = d_0 * payoffs[0, 0, 0, 0] + d_1 * payoffs[0, 1, 0, 0] + d_2 * payoffs[0, 2, 0, 0]
part2 = d_0 * payoffs[0, 0, 0, 1] + d_1 * payoffs[0, 1, 0, 1] + d_2 * payoffs[0, 2, 0, 1]
part3 = d_0 * payoffs[0, 0, 1, 0] + d_1 * payoffs[0, 1, 1, 0] + d_2 * payoffs[0, 2, 1, 0]
part4 = d_0 * payoffs[0, 0, 1, 1] + d_1 * payoffs[0, 1, 1, 1] + d_2 * payoffs[0, 2, 1, 1]

def response(u, **_):
    part5 = -mp.exp(u[0] * -2)
    part6 = -mp.exp(u[1] * -2)
    return [part5, part6, -mp.exp(u[2] * -2)]


def response2(u, **_):
    part7 = -mp.exp(u[0] * -2)
    part8 = -mp.exp(u[1] * -2)
    return [part7, part8]

orbit = higher_order(
    order=1,
    payoff=game(payoffs),
    x0=x0,
    until=times[8],
    rates=[rates, rates, rates],
    responses=[response, response2, response2],
)
state = orbit.at(times[8])
part9 = d_0 * state.log_x[0][0] + d_1 * state.log_x[0][1] + d_2 * state.log_x[0][2]
part10 = d_0 * mp.log(x0[0][0]) + d_1 * mp.log(x0[0][1]) + d_2 * mp.log(x0[0][2])
left = part9
right = part10
conditions = [  # the hypotheses, and the comparisons that lead to this bound
    min(min(min(part, part2), part3), part4) > 0,
]

room = left - right
fails = room == -mp.inf or room < -TOLERANCE * (1 + max(abs(left), abs(right)))
sys.stdout.reconfigure(errors="backslashreplace")
print(f"{CLAIM}: {STATEMENT}\n{BOUND}: left >= right is claimed")
print(f"  left  = {mp.nstr(mp.mpf(left), 12)}\n  right = {mp.nstr(mp.mpf(right), 12)}")
if not all(conditions):
    print("The conditions are not met, so this is no counterexample.")
    sys.exit(0)
print(f"The claim fails, by {mp.nstr(mp.mpf(-room), 3)}." if fails else "The failure does not show.")
sys.exit(1 if fails else 0)
