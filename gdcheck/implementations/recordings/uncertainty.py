"""Where a right program may be: a set of states, and the errors by which its solver widens that set."""

from dataclasses import dataclass

import numpy as np

from gdcheck.implementations.allowance import GAIN, OUTPUT_GAIN, TOLERANCE
from gdcheck.implementations.recordings.flow import Flow

SAFETY = 3  # errors are added in squares, and the set reaches this many times as far
RAW = 30  # the most that large scores are taken to multiply a solver's relative error


@dataclass(frozen=True)
class Tolerance:
    """What the recording program's solver was asked for."""

    relative: float = TOLERANCE
    absolute: float = TOLERANCE

    @property
    def drift(self) -> float:
        """The error in a score while it moves by 1."""
        return GAIN / SAFETY * self.relative + 1e-12

    @property
    def floor(self) -> float:
        """The error in one printed share, however small the share is."""
        return OUTPUT_GAIN * self.absolute + 1e-13


@dataclass
class States:
    """centre + axes @ c, for |c| <= SAFETY, at a time that is known to within `slip`."""

    time: float
    slip: float
    centre: np.ndarray  # (order, actions)
    axes: np.ndarray  # (order * actions, any number)


def with_solver_errors(
    states: States, flow: Flow, tolerance: Tolerance, duration: float, unseen: float
) -> tuple[np.ndarray, np.ndarray]:
    """The centre and the axes, with the errors of the coming leg put in at its start.

    unseen: the most that the actions which are left out of the flow may hold.
    """
    centre, axes = states.centre.copy(), states.axes
    log_x, absolute = flow.normalised(centre[0]), GAIN / SAFETY * tolerance.absolute + 1e-15
    x, work = np.exp(log_x), np.sqrt(min(duration * flow.pace, 100))
    if flow.order == 1:  # a program that works in shares may hold anything for one that is below its tolerance
        raised = np.maximum(x, absolute)
        centre[0], axes = np.log(raised), axes * (x / raised)[:, None]
        log_x, in_shares = centre[0], np.log1p(absolute / raised)
    else:  # at higher orders such a program is beyond saving there, and only one that works in scores is right
        in_shares = absolute * x / (x**2 + (100 * absolute) ** 2)
    # A program that sums raw payoffs controls its error relative to that sum.
    raw = min(flow.payoff_level * (abs(states.time) + duration) / flow.pace ** (flow.order - 1), RAW)
    unit = flow.pace ** np.arange(flow.order)[:, None] + 0 * centre
    if flow.case.is_inertial:
        raw, unit[1] = 0, flow.pace * np.exp(log_x + flow.case.kernels[0].log_metric(log_x[:, None])[:, 0] / 2)
    errors = unit * (tolerance.drift * (1 + raw) + in_shares) + tolerance.drift * np.abs([log_x, *centre[1:]])
    errors[-1] += unit[-1] * unseen
    errors *= np.maximum(work, flow.order == 1 and x < absolute)
    return centre, np.transpose(np.linalg.qr(np.c_[axes, np.diag(errors.ravel())].T, mode="r"))
