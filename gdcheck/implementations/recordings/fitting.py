"""Finding what a recording does not show from what it does."""

from collections.abc import Callable
from math import factorial

import numpy as np

from gdcheck.implementations.recordings.flow import Flow
from gdcheck.implementations.recordings.uncertainty import States


def states_through(flow: Flow, times: np.ndarray, slips: np.ndarray, x: np.ndarray, noise: np.ndarray) -> States | None:
    """The states at times[0] whose orbits pass through the shares x, (actions, as many times as the order)."""
    t, leaders, layers = times - times[0], flow.leaders(x[:, 0]), np.arange(flow.order)[:, None]
    free = np.tile(leaders != np.arange(len(leaders)), (flow.order, 1))  # scores count from each player's leader
    z, error = np.log(x / x[leaders]), noise / x
    error = error + error[leaders] + 2 * np.abs(np.gradient(z, t, axis=1)) * slips

    def laid_out(unknowns: np.ndarray) -> np.ndarray:
        states = np.zeros((*free.shape, unknowns.shape[1]))
        states[free] = unknowns
        return states

    def misfit(unknowns: np.ndarray) -> np.ndarray:
        found = flow(laid_out(unknowns), t[:, None])[0][0]
        return (found - found[leaders] - z[..., None]).swapaxes(0, 1)[free]

    scale = np.array([[factorial(r) / t[-1] ** r] * len(leaders) for r in range(flow.order)])
    fit = gauss_newton(misfit, (z[:, 0] * (layers == 0))[free], scale[free])
    if fit is None or not np.abs(misfit(fit[0][:, None])).max(initial=0) < 1e-6:
        return None
    axes = laid_out(fit[1] * error.T[free]).reshape(free.size, fit[0].size)
    return States(times[0], 0, laid_out(fit[0][:, None])[..., 0], axes)


def gauss_newton(
    misfit: Callable[[np.ndarray], np.ndarray], guess: np.ndarray, scale: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """The unknowns of least misfit, and how they respond to it. `misfit` takes a batch, along its last axis."""
    offsets = np.c_[0 * guess, np.diag(1e-6 * scale)]
    for _ in range(12):
        if not np.isfinite(values := misfit(guess[:, None] + offsets)).all():
            break
        inverse = np.linalg.pinv((values[:, 1:] - values[:, :1]) / 1e-6)
        step = inverse @ values[:, 0]
        guess = guess - scale * step
        if np.abs(step).max(initial=0) < 1e-7:
            return guess, scale[:, None] * inverse
    return None
