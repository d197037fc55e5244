"""Orbits as another program would compute and print them: SciPy, and the equations written out plainly."""

import numpy as np
from scipy.integrate import solve_ivp
from scipy.special import softmax

from gdcheck.games.game import Game

# Sato, Akiyama and Farmer's rock-paper-scissors with unequal ties, whose replicator orbits can be chaotic.
_CYCLE = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
CHAOTIC = Game(np.array([_CYCLE + np.eye(3) / 2, (_CYCLE - np.eye(3) / 2).T]))
CHAOTIC_START = [[0.5, 0.01, 0.49], [0.5, 0.25, 0.25]]


def payoffs(game, x):
    players = range(len(x))
    others = [[part for j in players if j != k for part in (x[j], [j])] for k in players]
    return [np.einsum(game.payoffs[k], list(players), *others[k], [k]) for k in players]


def _solved(field, start, times, options):
    options = {"rtol": 1e-10, "atol": 1e-12, "method": "DOP853"} | options
    return solve_ivp(field, (0, times[-1]), start, t_eval=times, **options).y


def in_scores(game, x0, times, order=1, rate=1, **options):
    cuts, size = np.cumsum(game.shape)[:-1], sum(game.shape)

    def shares(y):
        return [softmax(rate * part, axis=0) for part in np.split(y[:size], cuts)]

    start = np.r_[np.log(np.concatenate(x0)) / rate, np.zeros(size * (order - 1))]
    y = _solved(lambda _, y: np.concatenate([y[size:], *payoffs(game, shares(y))]), start, times, options)
    return np.vstack(shares(y)).T


def in_shares(game, x0, times, **options):
    def field(_, y):
        x = np.split(y, np.cumsum(game.shape)[:-1])
        return np.concatenate([own * (u - own @ u / own.sum()) for own, u in zip(x, payoffs(game, x))])

    return _solved(field, np.concatenate(x0), times, options).T


def inertial(game, x0, times, power=2, friction=0, **options):
    cuts, size = np.cumsum(game.shape)[:-1], sum(game.shape)

    def field(_, y):
        x, pulls = np.split(y[:size], cuts), []
        for own, v, u in zip(x, np.split(y[size:], cuts), payoffs(game, x)):
            weights = np.abs(own) ** power
            force = weights * u + power / 2 * v**2 / own
            pulls.append(force - weights * force.sum() / weights.sum() - friction * v)
        return np.concatenate([y[size:], *pulls])

    return _solved(field, np.r_[np.concatenate(x0), np.zeros(size)], times, options)[:size].T


def saved(path, times, shares, form="%.6g", time_form="%.10g"):
    np.savetxt(path, np.c_[times[: len(shares)], shares], [time_form] + [form] * shares.shape[1], ",", header="orbit")
    return path
