"""The same equations for heyoka, written to suit it: relative scores, payoffs as parameters, no compact mode."""

import itertools
from collections.abc import Callable
from typing import Any

import heyoka as hy
import numpy as np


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


def _logit(u: np.ndarray, x: np.ndarray, _: Callable[[Any], Any]) -> np.ndarray:
    weights = np.array([1.0, *(hy.exp(10.0 * gain) for gain in u[1:])])
    return weights / weights.sum() - x


def _bnn(u: np.ndarray, x: np.ndarray, branch: Callable[[Any], Any]) -> np.ndarray:
    excess = np.array([branch(gap) * gap for gap in u - x @ u])
    return excess - x * excess.sum()


def _smith(u: np.ndarray, x: np.ndarray, branch: Callable[[Any], Any]) -> np.ndarray:
    slopes = 0.0 * x
    for a, b in itertools.combinations(range(len(x)), 2):  # one event serves both directions
        towards_a = branch(u[a] - u[b])
        flow = (u[a] - u[b]) * (towards_a * x[b] + (1.0 - towards_a) * x[a])
        slopes[a], slopes[b] = slopes[a] + flow, slopes[b] - flow
    return slopes


FIELDS = {
    "logit:noise=0.1": _logit,
    "maynard-smith": lambda u, x, _: x * (u / (x @ u) - 1.0),
    "bnn": _bnn,
    "smith": _smith,
}


def first_order(name: str, payoffs: np.ndarray, x0: list[np.ndarray], horizon: float, width: int) -> Callable[[], Any]:
    """As `compiled`, in the shares of two players. Each kink is an event, whose callback sets a branch."""
    m, relative = payoffs.shape[-1], name != "maynard-smith"
    own = np.stack([payoffs[:, 0], payoffs[:, 1].swapaxes(1, 2)], axis=1)
    values = (own[:, :, 1:] - own[:, :, :1] if relative else own).reshape(len(payoffs), -1).T
    tables = np.array([hy.par[i] for i in range(len(values))]).reshape(2, -1, m)
    x, kinks = np.array([[hy.expression(f"x{k}_{a}") for a in range(m)] for k in range(2)]), list[Any]()

    def branch(operand: Any) -> Any:
        kinks.append(operand)
        return hy.par[len(values) + len(kinks) - 1]

    def switch(slot: int) -> Callable[[Any, int, int], bool]:
        def callback(integrator: Any, direction: int, lane: int) -> bool:
            integrator.pars[slot, lane] = direction > 0
            return True

        return callback

    u = [np.array([hy.expression(0.0)] * relative + list(tables[k] @ x[1 - k])) for k in range(2)]
    system = [pair for k in range(2) for pair in zip(x[k], FIELDS[name](u[k], x[k], branch))]
    events = [hy.t_event_batch(kink, callback=switch(len(values) + i)) for i, kink in enumerate(kinks)]
    integrator = hy.taylor_adaptive_batch(system, np.zeros((2 * m, width)), tol=1e-12, fast_math=True, t_events=events)
    operands: Any = kinks and hy.cfunc(kinks, list(x.flat))

    def solve() -> np.ndarray:
        states, parameters = np.ascontiguousarray(np.concatenate(x0, axis=1).T), np.ascontiguousarray(values)
        if kinks:
            parameters = np.vstack([parameters, operands(states, pars=parameters) > 0])
        for start in range(0, states.shape[1], width):
            cases = slice(start, start + width)
            integrator.set_time(0.0)
            integrator.state[:], integrator.pars[:] = states[:, cases], parameters[:, cases]
            if kinks:
                integrator.reset_cooldowns()
            integrator.propagate_until(horizon)
            states[:, cases] = integrator.state
        return states[:m].T

    return solve
