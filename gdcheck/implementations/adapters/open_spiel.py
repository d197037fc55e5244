"""OpenSpiel's replicator vector fields."""

import numpy as np
from open_spiel.python.egt import dynamics


def many_populations(payoffs: np.ndarray, x: list[np.ndarray]) -> list[np.ndarray]:
    field = dynamics.MultiPopulationDynamics(payoffs, dynamics.replicator)
    return np.split(field(np.concatenate(x)), np.cumsum(payoffs.shape[1:-1], dtype=int))


def one_population(matrix: np.ndarray, x: np.ndarray) -> np.ndarray:
    return dynamics.SinglePopulationDynamics(np.array([matrix, matrix.T]), dynamics.replicator)(x)
