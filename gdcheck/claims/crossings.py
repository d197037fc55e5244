"""On a heteroclinic cycle, play passes from vertex to vertex in moments that no grid of times meets by chance."""

import numpy as np

from gdcheck.claims.claim import Claim
from gdcheck.claims.evaluation import Evaluation, evaluate
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver

PARTS, ROUNDS = 32, 9


def _leaders(evaluation: Evaluation, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """At each (time, case): a number for the profile that is played most, and whether all others are negligible."""
    profile, is_pure = np.zeros(shape, int), np.ones(shape, bool)
    for log_x in (own for orbit in evaluation.orbits[:1] for own in orbit.log_x if own.shape[-2:] == shape):
        profile, is_pure = profile * len(log_x) + log_x.argmax(axis=0), is_pure & (log_x.max(axis=0) > -1e-3)
    return profile, is_pure


def unseen_crossings(evaluation: Evaluation, times: np.ndarray, window: int) -> np.ndarray:
    """(3, B): in each window, the first row that is at another vertex than the row before; 0 if there is none."""
    profile, is_pure = _leaders(evaluation, times.shape)
    jumps = ((profile[1:] != profile[:-1]) & is_pure[1:] & is_pure[:-1])[-3 * window :].reshape(3, window, -1)
    firsts = len(times) - window * np.arange(3, 0, -1)[:, None]
    return np.where(jumps.any(axis=1), firsts + jumps.argmax(axis=1), 0)


def with_crossings(claim: Claim, case: Case, solver: Solver, rows: np.ndarray) -> Case:
    """The case with the time of each of those rows moved back to the moment of its crossing."""
    times, cases = case.times.copy(), np.arange(rows.shape[1])
    before, after = times[np.maximum(rows - 1, 0), cases], times[rows, cases]
    for _ in range(ROUNDS):
        tried = np.linspace(before, after, PARTS + 1, axis=1)
        flat = np.concatenate([tried.reshape(-1, len(cases)), times[-1:]])  # the same horizon gives the same steps
        order = flat.argsort(axis=0, kind="stable")
        found = evaluate(claim, case.replace(times=np.take_along_axis(flat, order, axis=0)), solver)
        profile = np.take_along_axis(_leaders(found, flat.shape)[0], order.argsort(axis=0), axis=0)
        profile = profile[:-1].reshape(tried.shape)
        first = np.maximum((profile != profile[:, :1]).argmax(axis=1), 1)[:, None]
        before, after = (np.take_along_axis(tried, first + step, axis=1)[:, 0] for step in (-1, 0))
    times[rows, cases] = after
    return case.replace(times=times)
