"""Newton's method from many points at once, in the least-squares form that needs no square Jacobian."""

from collections.abc import Callable

import numpy as np

STEPS, NUDGE, SOLVED, FLAT = 40, 1e-6, 1e-12, 1e-5


@np.errstate(all="ignore")
def roots(
    residual: Callable[[np.ndarray], np.ndarray], points: np.ndarray, longest: float = np.inf
) -> tuple[np.ndarray, np.ndarray]:
    """The roots that these columns lead to, and the rank of the Jacobian at each. No step is above `longest`."""
    n, found, ranks = len(points), [points[:, :0]], [np.zeros(0)]
    for _ in range(STEPS):
        nudged = points[:, :, None] + NUDGE * np.c_[np.zeros(n), np.eye(n)][:, None]
        values = residual(nudged.reshape(n, -1)).reshape(-1, len(points.T), n + 1).transpose(1, 0, 2)
        alive = np.isfinite(values).all(axis=(1, 2))
        points, errors = points[:, alive], values[alive, :, :1]
        slopes, done = (values[alive, :, 1:] - errors) / NUDGE, np.abs(errors).max(axis=(1, 2)) < SOLVED
        found.append(points[:, done])
        ranks.append((np.linalg.svd(slopes[done], compute_uv=False) > FLAT).sum(axis=1))
        step = (np.linalg.pinv(slopes, rcond=FLAT) @ errors)[..., 0].T
        length = np.abs(step).max(axis=0)
        if not (going := ~done & (length > SOLVED / 10)).any():
            break
        points = (points - step * np.minimum(1, longest / length))[:, going]
    return np.hstack(found), np.concatenate(ranks)
