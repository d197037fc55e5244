"""Recognising Euler's method in a recording. Over a short time, its error looks much like a wrong rate."""

import numpy as np

from gdcheck.implementations.checks.follower import Follower
from gdcheck.implementations.checks.truth import normalised, right_answers

SUBSTEPS = 16


def euler_step(followed: Follower) -> float | None:
    """The step whose errors explain those from row to row, if they do so better than a scaled time."""
    times, case = followed.times, followed.case
    if followed.layers > 1 or case.discrete or len(times) < 3:
        return None
    lag = int(np.clip(times.searchsorted(times[0] + 0.25 / followed.pace), 1, len(times) // 2))  # against rounding
    rows = np.unique(np.linspace(0, len(times) - lag - 1, 48).astype(int))
    # Where zero shares stay zero, each face that the rows touched would be solved apart.
    least = 1e-300 * followed.used[:, None, None] * all(rule.keeps_faces(2) for rule in case.rules)
    gaps, x = times[rows + lag] - times[rows], np.maximum(followed.x[:, None, rows], least)
    case = case.replace(x0=normalised(case, x), times=np.outer([1, 1.001], gaps))
    true, later = right_answers(case).swapaxes(0, 1)
    for _ in range(SUBSTEPS):
        field = right_answers(case.replace(x0=normalised(case, x), times=0 * gaps[None]), False)
        x = np.maximum(x + gaps / SUBSTEPS * field, least)
    errors = (followed.x[:, rows + lag] - true).ravel()
    shapes = np.array([((x[:, 0] - true) * SUBSTEPS / gaps).ravel(), (later - true).ravel()])
    sizes = shapes @ errors / np.sum(shapes**2, axis=1)
    left, left_by_time = np.linalg.norm(errors - sizes[:, None] * shapes, axis=1)
    is_euler = 0 < sizes[0] < 1.5 * np.diff(times).max() and left < min(left_by_time, np.linalg.norm(errors) / 3)
    return float(sizes[0]) if is_euler else None
