"""The replicator fields of EGTtools. In groups of three, each member plays the matrix game against both others."""

import egttools
import numpy as np
from egttools.numerical import numerical_ as compiled

GROUP = 3


def in_groups(matrix: np.ndarray) -> np.ndarray:
    """Each action's mean payoff against the other members, for each make-up of a group."""
    m = len(matrix)
    counts = np.array([egttools.sample_simplex(i, GROUP, m) for i in range(egttools.calculate_nb_states(GROUP, m))])
    return (matrix @ counts.T - np.diag(matrix)[:, None]) / (GROUP - 1)


def pairs(matrix: np.ndarray, x: np.ndarray) -> np.ndarray:
    return egttools.analytical.replicator_equation(x, matrix)


def groups(matrix: np.ndarray, x: np.ndarray) -> np.ndarray:
    if len(x) > 5:
        raise NotImplementedError("it is slow with more than 5 actions")
    return egttools.analytical.replicator_equation_n_player(x, in_groups(matrix), GROUP)


def compiled_pairs(matrix: np.ndarray, x: np.ndarray) -> np.ndarray:
    return compiled.replicator_equation(x, matrix)


def compiled_groups(matrix: np.ndarray, x: np.ndarray) -> np.ndarray:
    return compiled.replicator_equation_n_player(x, in_groups(matrix), GROUP)


def compiled_grid(matrix: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.ravel(compiled.vectorized_replicator_equation_n_player(*x[:, None, None], in_groups(matrix), GROUP))
