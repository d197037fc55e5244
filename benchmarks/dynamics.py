"""The built-in dynamics beside heyoka, a numba loop and SciPy, on 3x3 games."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from scipy.integrate import solve_ivp

import gdcheck
from benchmarks.orbits import BATCH_SIZES, error, race, race_heading
from benchmarks.timing import cpu_seconds, heading, row

ACTIONS, HORIZON, MAP_STEPS, SAMPLE = 3, 10.0, 500, 10
Field = Callable[[Any, Any], Any]  # of one player's payoffs and shares


def _games(count: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """Payoffs are positive, as some dynamics need."""
    rng = np.random.default_rng(0)
    return rng.uniform(1, 3, (count, 2, ACTIONS, ACTIONS)), list(rng.dirichlet(np.ones(ACTIONS), (2, count)))


def _ours(payoffs: np.ndarray, x0: list[np.ndarray], name: str, until: float = HORIZON, **options: Any) -> np.ndarray:
    return gdcheck.solve(payoffs, x0, [0, until], name, **options).shares[0][..., -1, :]


def _softmax(y: np.ndarray) -> np.ndarray:
    weights = np.exp(y - y.max())
    return weights / weights.sum()


def _bnn(u: np.ndarray, x: np.ndarray) -> np.ndarray:
    excess = np.maximum(u - x @ u, 0)
    return excess - x * excess.sum()


def _smith(u: np.ndarray, x: np.ndarray) -> np.ndarray:
    gain = np.maximum(u[:, None] - u, 0)
    return gain @ x - x * gain.sum(axis=0)


def _projection(u: np.ndarray, x: np.ndarray) -> np.ndarray:
    moving = x > 0
    for a in np.argsort(-u):
        moving[a] |= u[a] > u[moving].mean()
    return moving * (u - u[moving].mean())


FIELDS: dict[str, Field] = {
    "replicator": lambda u, x: x * (u - x @ u),
    "logit:noise=0.1": lambda u, x: _softmax(u / 0.1) - x,
    "bnn": _bnn,
    "smith": _smith,
    "maynard-smith": lambda u, x: x * (u / (x @ u) - 1),
    "imitative-logit": lambda u, x: x * np.exp(u) / (x @ np.exp(u)) - x,
    "replicator-mutator": lambda u, x: 0.99 * x * u + (0.01 / ACTIONS - x) * (x @ u),
    "boltzmann-q": lambda u, x: x * (u - x @ u) - x * (np.log(x) - x @ np.log(x)),
    "regularised:kernel=log-barrier": lambda u, x: x * x * (u - (x * x) @ u / (x @ x)),
    "projection": _projection,
    "best-response": lambda u, x: (u == u.max()) - x,
}


def _scipy(field: Field, until: float, payoffs: np.ndarray, x0: list[np.ndarray]) -> list[np.ndarray]:
    def both(_: float, y: np.ndarray, game: np.ndarray) -> np.ndarray:
        first, second = y[:ACTIONS], y[ACTIONS:]
        return np.concatenate([field(game[0] @ second, first), field(first @ game[1], second)])

    starts = np.concatenate(x0, axis=1)[:SAMPLE]
    solved = (
        solve_ivp(both, (0, until), y, "DOP853", args=(g,), rtol=1e-12, atol=1e-12) for y, g in zip(starts, payoffs)
    )
    return [solution.y[:ACTIONS, -1] for solution in solved]


def beside_scipy() -> None:
    count = 2_000
    heading(f"Microseconds per orbit, in a batch of {count:,}", "dynamics", "SciPy DOP853", "error", "gdcheck", "ratio")
    payoffs, x0 = _games(count)
    for name, field in FIELDS.items():
        until = 3 if name == "best-response" else HORIZON  # it switches ever faster as it closes in on an equilibrium
        ours, exact = cpu_seconds(partial(_ours, payoffs, x0, name, until))
        theirs, found = cpu_seconds(partial(_scipy, field, until, payoffs, x0), 2)
        theirs, ours = theirs / SAMPLE * 1e6, ours / count * 1e6
        row(f"`{name}`", f"{theirs:,.0f}", error(found, exact), f"{ours:.1f}", f"{theirs / ours:,.0f}")


@numba.njit(fastmath=True)
def _map_by_hand(payoffs: np.ndarray, starts: np.ndarray, multiplicative: bool) -> np.ndarray:
    """In the shares themselves, which is fastest, though it loses those that underflow."""
    x, u = starts.copy(), np.empty((2, ACTIONS))
    for b in range(len(payoffs)):
        for _ in range(MAP_STEPS):
            for a in range(ACTIONS):
                u[0, a] = u[1, a] = 0
                for other in range(ACTIONS):
                    u[0, a] += payoffs[b, 0, a, other] * x[1, b, other]
                    u[1, a] += payoffs[b, 1, other, a] * x[0, b, other]
            for k in range(2):
                total = 0.0
                for a in range(ACTIONS):
                    x[k, b, a] *= np.exp(0.1 * u[k, a]) if multiplicative else u[k, a]
                    total += x[k, b, a]
                for a in range(ACTIONS):
                    x[k, b, a] /= total
    return x[0]


def beside_compiled_peers() -> None:
    from benchmarks import heyoka_peer

    count = 2_000
    race_heading(count, "peer")
    payoffs, x0 = _games(count)
    for name in heyoka_peer.FIELDS:
        peers = [heyoka_peer.first_order(name, payoffs, x0, HORIZON, width) for width in BATCH_SIZES]
        race(f"`{name}`, beside heyoka", partial(_ours, payoffs, x0, name), peers, count)
    for name in ("multiplicative-weights", "discrete-replicator"):
        loop = partial(_map_by_hand, payoffs, np.array(x0), name == "multiplicative-weights")
        race(f"`{name}`, beside numba", partial(_ours, payoffs, x0, name, MAP_STEPS), [loop], count)
