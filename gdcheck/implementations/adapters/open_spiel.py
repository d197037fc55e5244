"""OpenSpiel's vector fields."""

from collections.abc import Callable
from functools import partial

import numpy as np
from open_spiel.python.egt import dynamics

Rule = Callable[..., np.ndarray]


def many(rule: Rule, payoffs: np.ndarray, x: list[np.ndarray], **parameters: float) -> list[np.ndarray]:
    field = dynamics.MultiPopulationDynamics(payoffs, partial(rule, **parameters))
    return np.split(field(np.concatenate(x)), np.cumsum(payoffs.shape[1:-1], dtype=int))


def one(rule: Rule, matrix: np.ndarray, x: np.ndarray, **parameters: float) -> np.ndarray:
    return dynamics.SinglePopulationDynamics(np.array([matrix, matrix.T]), partial(rule, **parameters))(x)


RULES = dynamics.replicator, dynamics.boltzmannq, dynamics.qpg
many_replicator, many_boltzmann_q, many_qpg = (partial(many, rule) for rule in RULES)
one_replicator, one_boltzmann_q, one_qpg = (partial(one, rule) for rule in RULES)
