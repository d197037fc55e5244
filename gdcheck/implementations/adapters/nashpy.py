"""Nashpy's replicator dynamics."""

import nashpy
import numpy as np


def two_players(payoffs: np.ndarray, x0: list[np.ndarray], times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return nashpy.Game(*payoffs).asymmetric_replicator_dynamics(x0=x0[0], y0=x0[1], timepoints=times)


def one_population(matrix: np.ndarray, x0: np.ndarray, times: np.ndarray) -> np.ndarray:
    return nashpy.Game(matrix).replicator_dynamics(y0=x0, timepoints=times)
