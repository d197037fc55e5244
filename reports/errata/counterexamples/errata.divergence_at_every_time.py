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

CLAIM = 'errata.divergence_at_every_time'
STATEMENT = (
    'Why a hypothesis is needed. KL(q | x(t)) >= c t^(n-1) cannot hold at every time for a mixed q. The '
    'proof says that t is large. The witness crosses q, where the divergence is 0, whatever c is.'
)
BOUND = "share of player 1's first action"
ERROR = mp.mpf("2.6e-9")  # a smaller violation may be due to the integrator, or to rounded inputs and constants

mp.dps = 50


def numbers(values):
    return np.frompyfunc(mp.convert, 1, 1)(np.array(values, object))


def on_simplex(shares):
    """They are stored rounded."""
    return numbers(shares) / mp.fsum(shares)


# ---- The case. Players and actions count from 0, and payoffs[k, a_0, a_1, ...] is player k's payoff.

payoffs = numbers([[[1, 1], [1, 0]], [[1, 0], [1, 0]]])
x0 = [on_simplex([0.25, 0.75]), on_simplex([0.5, 0.5])]
times = numbers([0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4])
rates = numbers(1)
p = numbers([1, 0])
q = numbers([0.5, 0.5])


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


# ---- The claim says that left <= right at time 4.0.

gap_0 = (p[0] - q[0]) * payoffs[0, 0, 0] + (p[1] - q[1]) * payoffs[0, 1, 0]
gap_1 = (p[0] - q[0]) * payoffs[0, 0, 1] + (p[1] - q[1]) * payoffs[0, 1, 1]

def shares(s, **_):
    choice = softmax(s)
    return choice


def field(s_1, u, **_):
    part = (u[0] + u[1]) / 2
    return [s_1, [(u[0] - part) * rates, (u[1] - part) * rates]]


def quantities(s, s_1, **_):
    return [[s, s_1]]

player = Player(
    start=dict(zip(['s', 's_1'], [[mp.log(x0[0][0]), mp.log(x0[0][1])], [0, 0]])),
    shares=shares,
    field=field,
    quantities=(['scores'], quantities),
)
player2 = Player(
    start=dict(zip(['s', 's_1'], [[mp.log(x0[1][0]), mp.log(x0[1][1])], [0, 0]])),
    shares=shares,
    field=field,
    quantities=(['scores'], quantities),
)
orbit = follow(
    payoff=game(payoffs),
    until=times[8],
    players=[player, player2],
)
state = orbit.at(times[8])
left = state.x[0][0]
right = q[0]
conditions = [  # the hypotheses, and the comparisons that lead to this bound
    min(gap_0, gap_1) >= 0,
    max(gap_0, gap_1) > 0,
    x0[0][0] > 0,
    x0[0][1] > 0,
    x0[0][0] < q[0],
]

room = right - left
fails = room < -ERROR
sys.stdout.reconfigure(errors="backslashreplace")
print(f"{CLAIM}: {STATEMENT}\n{BOUND}: left <= right is claimed")
print(f"  left  = {mp.nstr(mp.mpf(left), 12)}\n  right = {mp.nstr(mp.mpf(right), 12)}")
if mp.isnan(left) or mp.isnan(right):
    print("A side could not be computed.")
    sys.exit(2)
if not all(conditions):
    print("The conditions are not met, so this is no counterexample.")
    sys.exit(0)
print(f"The claim fails, by {mp.nstr(mp.mpf(-room), 3)}." if fails else "The failure does not show.")
sys.exit(1 if fails else 0)
