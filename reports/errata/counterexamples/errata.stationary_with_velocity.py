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

CLAIM = 'errata.stationary_with_velocity'
STATEMENT = (
    'Why a hypothesis is needed. An inertial orbit that starts at a restricted equilibrium with a '
    "velocity leaves it. A start at rest is plainly meant, as in the proof of the paper's Theorem 5.1 I."
)
BOUND = "player 1's shares"
ERROR = mp.mpf("1.0e-9")  # a smaller violation may be due to the integrator, or to rounded inputs and constants

mp.dps = 50


def numbers(values):
    return np.frompyfunc(mp.convert, 1, 1)(np.array(values, object))


def on_simplex(shares):
    """They are stored rounded."""
    return numbers(shares) / mp.fsum(shares)


def tangent(velocity, largest_share):
    return numbers(velocity) - np.eye(len(velocity))[largest_share] * mp.fsum(velocity)


# ---- The case. Players and actions count from 0, and payoffs[k, a_0, a_1, ...] is player k's payoff.

payoffs = numbers([[[1, 0], [0, 1]], [[1, 0], [0, 1]]])
x0 = [on_simplex([0.5, 0.5]), on_simplex([0.5, 0.5])]
times = numbers([0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1])
kernel_p = numbers(2)
friction = numbers(0)
velocity = [tangent([-0.25, 0.25], 0), tangent([0, 0], 0)]


# ---- The equations.


def pack(arrays):
    return np.concatenate([np.ravel(numbers(array)) for array in arrays])


def unpack(flat, like):
    parts = np.split(numbers(flat), np.cumsum([np.size(array) for array in like])[:-1])
    return [part.reshape(np.shape(array))[()] for part, array in zip(parts, like)]


def integrate(field, start, until, read, shares=()):
    """Solves state' = field(t, state), for a list of arrays, some of which may be `shares`. `.at(t)` is read(t, state)."""

    def slope(t, flat):
        try:
            values = pack(field(mp.mpf(t or 1e-300), unpack(flat, start)))  # friction may be r/t
        except (ArithmeticError, TypeError):  # past the boundary, where a trial step may go
            return [mp.nan] * len(flat)
        return [value if mp.im(value) == 0 else mp.nan for value in values]

    least = [np.where((numbers(y) > 0) & (i in shares), 1e-300, 1e-14) for i, y in enumerate(start)]  # tiny shares count
    options = {"rtol": 1e-13, "atol": pack(least).astype(float), "max_step": float(until) / 50 or 1, "dense_output": True}
    with np.errstate(all="ignore"):  # a trial step that overflows is rejected
        run = solve_ivp(slope, (0, float(until)), pack(start).astype(float), "DOP853", **options)
    escape_time = mp.inf if run.success else mp.mpf(run.t[-1])  # steps shrink to nothing at the boundary

    def at(t):
        return read(t, unpack(run.sol(float(t)) if t < escape_time else run.y[:, 0] * np.nan, start))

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


def softmax(scores):
    top = max(scores)
    return on_simplex([mp.exp(score - top) for score in scores])


Player = SimpleNamespace  # a starting state, by name, and functions of the state; with no `shares`, those are its first


def follow(payoff, until, players, integrands=None):
    """The state of each player moves by its `field`, or its `step`, under the payoffs u = payoff(everybody's shares)."""
    is_map = hasattr(players[0], "step")

    def read(t, state):
        arrays = iter(state)
        own = [{name: next(arrays) for name in player.start} for player in players]
        x = [numbers(p.shares(**y)) if p.shares else [*y.values()][0] for p, y in zip(players, own)]
        u = payoff(x=[z if p.shares else on_simplex(z) for p, z in zip(players, x)])
        now = {"t": t, "x": x, "log_x": [[mp.log(max(share, 0)) for share in z] for z in x], "u": u}
        for k, (player, y) in enumerate(zip(players, own)):
            for name, value in zip(player.quantities[0], player.quantities[1](**y)):
                now.setdefault(name, [None] * len(players))[k] = value
        summed = numbers(integrands(**now) if integrands else [])
        return SimpleNamespace(**now, states=own, integrands=summed, integrals=state[-1])

    def move(t, state):
        now, moves = read(t, state), []
        for player, u, y in zip(players, now.u, now.states):
            moves += (player.step if is_map else player.field)(t=t, u=u, **y)
        return [*moves, now.integrands + now.integrals * int(is_map)]

    start = [numbers(array) for player in players for array in player.start.values()]
    firsts = np.cumsum([0, *(len(player.start) for player in players)])
    shares = [first for first, player in zip(firsts, players) if not player.shares]
    start.append(0 * read(mp.mpf(1), start).integrands)
    return integrate(move, start, until, read, shares)


# ---- The claim says that left = right at time 1.0.

part = x0[0][0] + x0[0][1]
part2 = x0[1][0] + x0[1][1]
part3 = x0[0][0] / part + x0[0][1] / part
part4 = mp.log(x0[0][0] / part / part3)
part5 = mp.log(x0[0][1] / part / part3)
part6 = -kernel_p * part4 / 2
part7 = -kernel_p * part5 / 2
part8 = mp.exp(-part6) * mp.exp(-part6) + mp.exp(-part7) * mp.exp(-part7)
part9 = (velocity[0][0] + velocity[0][1]) / part8
part10 = velocity[0][0] / (x0[0][0] / part) * mp.exp(part4 + part6) - mp.exp(-part6) * part9
part11 = velocity[0][1] / (x0[0][1] / part) * mp.exp(part5 + part7) - mp.exp(-part7) * part9
part12 = x0[1][0] / part2 + x0[1][1] / part2
part13 = mp.log(x0[1][0] / part2 / part12)
part14 = mp.log(x0[1][1] / part2 / part12)
part15 = -kernel_p * part13 / 2
part16 = -kernel_p * part14 / 2
part17 = velocity[1][0] / (x0[1][0] / part2) * mp.exp(part13 + part15)
part18 = velocity[1][1] / (x0[1][1] / part2) * mp.exp(part14 + part16)
part19 = mp.exp(-part15) * mp.exp(-part15) + mp.exp(-part16) * mp.exp(-part16)
part20 = (velocity[1][0] + velocity[1][1]) / part19

def shares(c, **_):
    choice = softmax(c)
    return choice


def field(c, u, w, **_):
    choice = softmax(c)
    part21 = (u[0] + u[1]) / 2
    part22 = choice[0] ** 2 * (u[0] - part21) + choice[1] ** 2 * (u[1] - part21)
    part23 = choice[0] ** 2 + choice[1] ** 2
    part24 = u[0] - part21 - part22 / part23
    part25 = u[1] - part21 - part22 / part23
    part26 = choice[0] ** 2 * part24 + choice[1] ** 2 * part25 + (choice[0] * w[0] ** 2 + choice[1] * w[1] ** 2)
    part27 = [choice[0] * (part24 - part26 / part23) - friction * w[0], choice[1] * (part25 - part26 / part23) - friction * w[1]]
    return [w, part27]


def quantities(w, **_):
    return [w]

part21 = [[mp.log(x0[0][0] / part), mp.log(x0[0][1] / part)], [part10, part11]]
player = Player(
    start=dict(zip(['c', 'w'], part21)),
    shares=shares,
    field=field,
    quantities=(['w'], quantities),
)
part22 = [part17 - mp.exp(-part15) * part20, part18 - mp.exp(-part16) * part20]
part23 = [[mp.log(x0[1][0] / part2), mp.log(x0[1][1] / part2)], part22]
player2 = Player(
    start=dict(zip(['c', 'w'], part23)),
    shares=shares,
    field=field,
    quantities=(['w'], quantities),
)
orbit = follow(
    payoff=game(payoffs),
    until=times[8],
    players=[player, player2],
)
state = orbit.at(times[8])
part24 = x0[1][0] * payoffs[0, 0, 0] + x0[1][1] * payoffs[0, 0, 1]
part25 = x0[1][0] * payoffs[0, 1, 0] + x0[1][1] * payoffs[0, 1, 1]
part26 = x0[0][0] * payoffs[1, 0, 0] + x0[0][1] * payoffs[1, 1, 0]
part27 = x0[0][0] * payoffs[1, 0, 1] + x0[0][1] * payoffs[1, 1, 1]
left = state.x[0][0]
right = x0[0][0]
conditions = [  # the hypotheses, and the comparisons that lead to this bound
    x0[0][0] != 0,
    x0[0][1] != 0,
    x0[1][0] != 0,
    x0[1][1] != 0,
    kernel_p == 2,
    kernel_p >= 2,
    max(part24, part25) - min(part24, part25) == 0,
    max(part26, part27) - min(part26, part27) == 0,
]

room = -abs(left - right)
fails = room < -ERROR
sys.stdout.reconfigure(errors="backslashreplace")
print(f"{CLAIM}: {STATEMENT}\n{BOUND}: left = right is claimed")
print(f"  left  = {mp.nstr(mp.mpf(left), 12)}\n  right = {mp.nstr(mp.mpf(right), 12)}")
if mp.isnan(left) or mp.isnan(right):
    print("A side could not be computed.")
    sys.exit(2)
if not all(conditions):
    print("The conditions are not met, so this is no counterexample.")
    sys.exit(0)
print(f"The claim fails, by {mp.nstr(mp.mpf(-room), 3)}." if fails else "The failure does not show.")
sys.exit(1 if fails else 0)
