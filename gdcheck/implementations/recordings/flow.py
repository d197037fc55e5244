"""The dynamics as a map on whole states, so that an orbit can be taken up again anywhere.

A state is (order, all players' actions): the logarithms of the shares, then their scores' derivatives or, in inertial
dynamics, the embedded velocity w.
"""

from itertools import accumulate

import numpy as np

from gdcheck.dynamics.kernels import EMBEDDING
from gdcheck.implementations.allowance import OURS
from gdcheck.orbits.case import Case
from gdcheck.studies.setup import pace

# A start is given in shares, which underflow. A deeper one is raised to this, and lowered again afterwards.
DEEP, FELT = -600, -50


class Flow:
    def __init__(self, case: Case) -> None:
        self.case, self.order = case, case.order
        self.owner = np.repeat(case.players, case.sizes)
        self.blocks = [slice(end - m, end) for m, end in zip(case.sizes, accumulate(case.sizes))]
        self.pace = pace(case)
        self.payoff_level = np.abs(np.asarray(case.payoffs)).max() * (1 if case.is_inertial else np.max(case.rates))
        self.can_escape = case.is_inertial and not np.all(case.kernels[0].well_posed)

    def split(self, array: np.ndarray, axis: int = 0) -> list[np.ndarray]:
        return [array[:, block] if axis else array[block] for block in self.blocks]

    def normalised(self, log_x: np.ndarray) -> np.ndarray:
        return np.concatenate([part - np.logaddexp.reduce(part) for part in self.split(log_x)])

    def leaders(self, x: np.ndarray) -> np.ndarray:
        """For each action, the place of its player's most used one."""
        return np.array([block.start + x[block].argmax() for block in self.blocks])[self.owner]

    def state_at(self, x: np.ndarray) -> np.ndarray:
        """The state with these shares, and the case's initial motion."""
        case = self.case.replace(x0=tuple(self.split(x[:, None, None])))
        jets = [[case.log_x0[k], case.w0[k]] if case.is_inertial else case.jet(k) for k in case.players]
        return np.concatenate(jets, axis=1)[..., 0, 0]

    def __call__(self, states: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From (order, actions, copies) to (order, actions, times, copies), and when each copy escapes."""
        case, true = self.case, self.normalised(states[0])[:, None]
        log_x, raised = np.maximum(true, DEEP), np.maximum(DEEP - true, 0)
        case = case.replace(x0=tuple(self.split(np.exp(log_x))), times=times)
        if case.is_inertial:
            velocity = states[1][:, None] * np.exp(-case.kernels[0].log_metric(log_x) / 2)
            case = case.replace(velocity=tuple(self.split(velocity)))
        elif self.order > 1:
            jets = self.split(states[1:, :, None], axis=1)
            case = case.replace(derivatives=tuple(jet / rate for jet, rate in zip(jets, case.rates)))
        orbit = OURS(case)
        log_x = np.concatenate(orbit.log_x)
        motion = np.concatenate(orbit.w)[None] if case.is_inertial else np.concatenate(orbit.scores, axis=1)[1:]
        in_scores = not case.is_inertial or np.all(case.kernels[0].chart() == EMBEDDING)
        spoiled = ((raised > 0) & ((log_x > FELT) | (not in_scores))).any(axis=0)
        log_x = np.where(np.logical_or.accumulate(spoiled), np.nan, log_x - raised)
        return np.concatenate([log_x[None], motion]), orbit.escape_time[0]
