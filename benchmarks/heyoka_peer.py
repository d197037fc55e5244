"""The same equations for heyoka, written to suit it: relative scores, payoffs as parameters, no compact mode."""

from collections.abc import Callable
from typing import Any

import heyoka as hy
import numpy as np

BATCH_SIZES = (4, 8, 16)


def _gains(table: np.ndarray, x: list[list[Any]], k: int) -> list[Any]:
    """Each action's payoff less that of action 0. table is indexed [own action - 1][opponents' actions]."""
    for shares in reversed([shares for player, shares in enumerate(x) if player != k]):
        products = table * np.array(shares, object)
        table = np.array([hy.sum(list(terms)) for terms in products.reshape(-1, len(shares))]).reshape(table.shape[:-1])
    return list(table)


def _parameters(payoffs: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """Symbolic tables, and their values with one column per case."""
    tables: list[np.ndarray] = []
    values: list[np.ndarray] = []
    for k in range(payoffs.shape[1]):
        own = np.moveaxis(payoffs[:, k], k + 1, 1)
        gains, first = own[:, 1:] - own[:, :1], sum(map(len, values))
        tables.append(np.array([hy.par[first + i] for i in range(gains[0].size)]).reshape(gains.shape[1:]))
        values.append(gains.reshape(len(gains), -1).T)
    return tables, np.concatenate(values)


def _higher_order(tables: list[np.ndarray], sizes: tuple[int, ...], order: int) -> list[tuple[Any, Any]]:
    z = [[[hy.expression(f"z{k}_{r}_{a}") for a in range(m - 1)] for r in range(order)] for k, m in enumerate(sizes)]
    x = []
    for jet in z:
        weights = [hy.exp(score) for score in jet[0]]
        total = 1.0 + hy.sum(weights)
        x.append([1.0 / total, *(weight / total for weight in weights)])
    return [
        pair
        for k, jet in enumerate(z)
        for variables, slopes in zip(jet, [*jet[1:], _gains(tables[k], x, k)])
        for pair in zip(variables, slopes)
    ]


def _inertial(tables: list[np.ndarray], sizes: tuple[int, ...], p: float, eta: float) -> list[tuple[Any, Any]]:
    logs, ws = ([[hy.expression(f"{name}{k}_{a}") for a in range(m)] for k, m in enumerate(sizes)] for name in "lw")
    x, system = [[hy.exp(log) for log in own] for own in logs], []
    for k, (own, w) in enumerate(zip(logs, ws)):
        u = [hy.expression(0.0), *_gains(tables[k], x, k)]
        r, pace, bend = ([hy.exp(c * log) for log in own] for c in (p / 2, p / 2 - 1, p - 1))
        pull = hy.sum([r[a] ** 2 * u[a] + p / 2 * bend[a] * w[a] ** 2 for a in range(len(w))])
        reaction = pull / hy.sum([value**2 for value in r])
        system += [(log, pace[a] * w[a]) for a, log in enumerate(own)]
        system += [(w[a], r[a] * (u[a] - reaction) - eta * w[a]) for a in range(len(w))]
    return system


def compiled(
    payoffs: np.ndarray,
    x0: list[np.ndarray],
    horizon: float,
    order: int,
    inertial: tuple[float, float] | None,
    width: int,
) -> Callable[[], np.ndarray]:
    """A function that solves the whole batch from rest, and returns the first player's final shares."""
    sizes = payoffs.shape[2:]
    tables, _ = _parameters(payoffs[:1])
    system = _inertial(tables, sizes, *inertial) if inertial else _higher_order(tables, sizes, order)
    integrator = hy.taylor_adaptive_batch(system, np.zeros((len(system), width)), tol=1e-12, fast_math=True)

    def solve() -> np.ndarray:
        parameters, logs = _parameters(payoffs)[1], [np.log(x.T) for x in x0]
        positions = logs if inertial else [log[1:] - log[0] for log in logs]
        states = np.concatenate([rows for position in positions for rows in (position, *[0 * position] * (order - 1))])
        state, pars = integrator.state, integrator.pars
        for start in range(0, states.shape[1], width):
            integrator.set_time(0.0)
            state[:], pars[:] = states[:, start : start + width], parameters[:, start : start + width]
            integrator.propagate_until(horizon)
            states[:, start : start + width] = state
        scores = states[: sizes[0]] if inertial else np.vstack([0 * states[:1], states[: sizes[0] - 1]])
        weights = np.exp(scores - scores.max(axis=0))
        return (weights / weights.sum(axis=0)).T

    return solve
