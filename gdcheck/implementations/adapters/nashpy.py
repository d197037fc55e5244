"""Nashpy's deterministic dynamics."""

import nashpy
import numpy as np
from nashpy.learning import regret_minimization


def two_players(payoffs: np.ndarray, x0: list[np.ndarray], times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return nashpy.Game(*payoffs).asymmetric_replicator_dynamics(x0=x0[0], y0=x0[1], timepoints=times)


def one_population(matrix: np.ndarray, x0: np.ndarray, times: np.ndarray) -> np.ndarray:
    return nashpy.Game(matrix).replicator_dynamics(y0=x0, timepoints=times)


def with_mutation(matrix: np.ndarray, x0: np.ndarray, times: np.ndarray, mutation: float) -> np.ndarray:
    uniform = (1 - mutation) * np.eye(len(x0)) + mutation / len(x0)
    return nashpy.Game(matrix).replicator_dynamics(y0=x0, timepoints=times, mutation_matrix=uniform)


def fictitious_play(payoffs: np.ndarray, x: list[np.ndarray]) -> list[np.ndarray]:
    _, counts = nashpy.Game(*payoffs).fictitious_play(1, play_counts=x)
    return [own / own.sum() for own in counts]


def regret_step(payoffs: np.ndarray, x: list[np.ndarray], rate: float) -> list[np.ndarray]:
    """The update inside `regret_minimization`, which itself takes no start and returns only the likeliest actions."""
    regrets = map(regret_minimization.compute_regrets, (payoffs[0] @ x[1], x[0] @ payoffs[1]), x)
    return [regret_minimization.update_strategy(own, regret, rate) for own, regret in zip(x, regrets)]
