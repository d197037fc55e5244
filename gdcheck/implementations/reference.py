"""Both families of dynamics in plain SciPy, written from the papers. Shares no code with gdcheck's own solver."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import DOP853

TOLERANCE = 1e-12


class _Face:
    """The game restricted to the actions in use, since a zero share stays zero. Vectors list all players in a row."""

    def __init__(self, payoffs: ArrayLike, x0: list) -> None:
        self.used = [np.asarray(x, float) > 0 for x in x0]
        self.tensors = [np.moveaxis(u[np.ix_(*self.used)], k, 0).copy() for k, u in enumerate(np.array(payoffs, float))]
        sizes = [len(u) for u in self.tensors]
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        self.first = np.cumsum(sizes) - sizes
        self.parts = [slice(first, first + size) for first, size in zip(self.first, sizes)]

    def join(self, per_player: list) -> np.ndarray:
        return np.concatenate([np.asarray(v, float)[..., used] for v, used in zip(per_player, self.used)], axis=-1)

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        """One array per player, with the unused actions put back. A NaN row stays NaN throughout."""
        return [rows[:, part] @ np.eye(len(used))[used] for part, used in zip(self.parts, self.used)]

    def total(self, v: np.ndarray) -> np.ndarray:
        """For each action, the sum of v over its player's actions."""
        return np.add.reduceat(v, self.first, axis=-1).take(self.owner, axis=-1)

    def softmax(self, scores: np.ndarray) -> np.ndarray:
        weights = np.exp(scores - np.maximum.reduceat(scores, self.first, axis=-1).take(self.owner, axis=-1))
        return weights / self.total(weights)

    def payoffs(self, x: np.ndarray) -> np.ndarray:
        vectors = []
        for k, u in enumerate(self.tensors):
            for other in reversed(self.parts[:k] + self.parts[k + 1 :]):
                u = u @ x[other]
            vectors.append(u)
        return np.concatenate(vectors)


def _step(solver: DOP853, times: np.ndarray, states: np.ndarray) -> None:
    """Take one step, and fill in the states at the times that it passes."""
    with np.errstate(all="ignore"):  # a trial step that overflows is rejected
        failure = solver.step()
    if failure:
        raise ArithmeticError(f"DOP853 stopped at t = {solver.t}: {failure}")
    start, stop = times.searchsorted((solver.t_old, solver.t), side="right")
    if start < stop:
        states[start:stop] = solver.dense_output()(times[start:stop]).T


def higher_order(
    payoffs: ArrayLike,
    x0: list,
    times: ArrayLike,
    *,
    order: int = 1,
    rates: ArrayLike = 1.0,
    derivatives: list | None = None,
) -> list[np.ndarray]:
    """x_k = softmax(s_k), where the order-th derivative of the scores s_k = rates[k] * y_k is rates[k] * u_k(x)."""
    face, times = _Face(payoffs, x0), np.asarray(times, float)
    rate = np.broadcast_to(np.asarray(rates, float), len(x0))[face.owner]
    size = len(rate)
    jet = np.zeros((order, size))
    jet[0] = np.log(face.join(x0))
    if derivatives is not None and order > 1:
        jet[1:] = rate * face.join(derivatives)

    def field(_: float, state: np.ndarray) -> np.ndarray:
        x = face.softmax(state[:size])
        u = face.payoffs(x)
        return np.concatenate([state[size:], rate * (u - face.total(x * u))])  # less the mean, to keep s small

    degree = np.arange(1.0, order + 1)[:, None]
    factorial = np.cumprod(degree, axis=0)

    def safe_step(scores: np.ndarray, slopes: np.ndarray) -> float:
        """Error control cannot see a tiny share, which could rise and fall within one step. Stop before it shows."""
        if np.ptp(scores) <= 15:
            return np.inf
        leader = np.lexsort((-scores, face.owner))[face.first][face.owner]
        gap = scores[leader] - scores
        closing = ((slopes - slopes[:, leader]) / factorial)[:, gap > 15]  # Taylor coefficients
        pace = (order * closing.clip(0) / (gap[gap > 15] - 10)) ** (1 / degree)
        return 1 / pace.max(initial=1e-300)

    states = np.tile(jet.ravel(), (len(times), 1))
    solver = DOP853(field, 0, jet.ravel(), times[-1], rtol=TOLERANCE, atol=TOLERANCE)
    while solver.t < times[-1]:
        solver.max_step = safe_step(solver.y[:size], solver.f.reshape(order, size))
        _step(solver, times, states)
    return face.split(face.softmax(states[:, :size]))


def inertial(
    payoffs: ArrayLike,
    x0: list,
    times: ArrayLike,
    *,
    power: float = 2.0,
    friction: ArrayLike = 0.0,
    velocity: list | None = None,
) -> list[np.ndarray]:
    """The inertial dynamics of the kernel theta'' = x^-power, in Euclidean coordinates (ID-E). NaN after an escape.

    With q = 1 - power/2 these are xi = x^q / q (log x if q = 0). The state is xi - xi(0) and w = xi'.
    """
    face, times = _Face(payoffs, x0), np.asarray(times, float)
    eta = np.broadcast_to(np.asarray(friction, float), len(x0))[face.owner]
    start, size, q = face.join(x0), len(eta), 1 - power / 2
    start /= face.total(start)
    log_start, slope = np.log(start), q * start**-q

    def log_shares(moved: np.ndarray) -> np.ndarray:
        if q == 0:
            return log_start + moved
        growth = slope * moved  # (x / x0)^q - 1, reflected at x = 0 so that a step can cross the boundary
        return log_start + np.log1p(np.maximum(growth, -2 - growth)) / q

    def escaped(moved: np.ndarray) -> np.ndarray:
        return (q > 0) & (slope * moved <= -1).any(axis=-1)

    def field(_: float, state: np.ndarray) -> np.ndarray:
        x, w = np.exp(log_shares(state[:size])), state[size:]
        u, weight = face.payoffs(x / face.total(x)), x**power
        mean = face.total(weight * u + power / 2 * x ** (power - 1) * w**2) / face.total(weight)
        return np.concatenate([w, x ** (power / 2) * (u - mean) - eta * w])

    w0 = np.zeros(size) if velocity is None else face.join(velocity) * start ** (-power / 2)
    solver = DOP853(field, 0, np.concatenate([np.zeros(size), w0]), times[-1], rtol=TOLERANCE, atol=TOLERANCE)
    states = np.where(times[:, None] == 0, solver.y, np.nan)
    while solver.t < times[-1] and not escaped(solver.y[:size]):
        _step(solver, times, states)
    states[escaped(states[:, :size])] = np.nan
    return face.split(face.softmax(log_shares(states[:, :size])))
