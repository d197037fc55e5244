"""Evaluating a claim on a batch: a margin and an outcome for each case."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.claims.bound import Assumption, Bound
from gdcheck.claims.claim import Claim
from gdcheck.errors import InputError
from gdcheck.orbits.case import Case
from gdcheck.orbits.trajectory import Trajectory
from gdcheck.solvers.program import ESCAPED

HELD, FAILED, UNDECIDED, UNMET, SKIPPED = range(5)


@dataclass
class Witnessed:
    """A solver that remembers what it was asked."""

    solver: Any
    first_solved: Case | None = None
    statuses: list[np.ndarray] = field(default_factory=list)

    def __call__(self, case: Case, *arguments: Any, **options: Any) -> Trajectory:
        orbit = self.solver(case, *arguments, **options)
        self.first_solved = self.first_solved or case
        self.statuses.append(orbit.status)
        return orbit

    def __getattr__(self, name: str) -> Any:
        return getattr(self.solver, name)


@dataclass
class Evaluation:
    """What a claim said about a batch, in the solver's own numbers."""

    bounds: list[Bound]
    assumptions: list[Assumption]
    first_solved: Case | None
    statuses: list[np.ndarray]  # of each call to the solver


@dataclass
class Judgement:
    outcomes: np.ndarray  # (B,)
    margins: np.ndarray  # (B,): the least over all bounds and times; NaN unless the case held or failed
    evaluation: Evaluation


def evaluate(claim: Claim, case: Case, solver: Any) -> Evaluation:
    witnessed = Witnessed(solver)
    with np.errstate(all="ignore"):  # NaN is an outcome, not an accident
        said = claim.check(solver.lift(case), witnessed)
        parts = list(said) if isinstance(said, Iterable) and not isinstance(said, np.ndarray) else [said]
    if not all(isinstance(part, Bound | Assumption) for part in parts):
        raise InputError(f"{claim.id}: must return or yield at_most(...), at_least(...), equal(...) or assume(...)")
    bounds = [part for part in parts if isinstance(part, Bound)]
    assumptions = [part for part in parts if isinstance(part, Assumption)]
    return Evaluation(bounds, assumptions, witnessed.first_solved, witnessed.statuses)


def asserted_margins(bound: Bound) -> np.ndarray:
    """As floats, (..., times, cases): infinite where the bound is not asserted, and NaN where it is not known."""
    with np.errstate(all="ignore"):
        margins = np.atleast_2d(np.asarray(bound.margin(), float))
        if (
            np.isnan(margins).any() and bound.relation != "="
        ):  # one side may be infinite, and the comparison still clear
            left, right = np.asarray(bound.left, float), np.asarray(bound.right, float)
            room = right - left if bound.relation == "<=" else left - right
            margins = np.where(np.isinf(room), np.sign(room), margins)
    return margins if bound.where is True else np.where(np.asarray(bound.where, bool), margins, np.inf)


def judge(claim: Claim, case: Case, solver: Any, strictness: float = 1) -> Judgement:
    """A case fails if a margin is below -tolerance * strictness."""
    evaluation, count = evaluate(claim, case, solver), case.count

    def by_case(array: Any) -> np.ndarray:
        array = np.atleast_1d(array)
        if array.shape[-1] not in (1, count):
            raise InputError(f"{claim.id}: an array of shape {array.shape} does not end in the axes (time, case)")
        return array.reshape(-1, array.shape[-1])

    least, at_start = np.full(count, np.inf), np.full(count, np.inf)
    failed, unknown, unmet = (np.zeros(count, bool) for _ in range(3))
    for bound in evaluation.bounds:
        margins = asserted_margins(bound)
        if not margins.size:
            continue
        lowest = np.fmin.reduce(by_case(margins))
        failed |= lowest < -bound.tolerance * strictness
        unknown |= np.isnan(by_case(margins).min(axis=0))
        at_start = np.fmin(at_start, lowest)
        # Most bounds are equalities at time 0, which says nothing of how tight they are.
        starts_at_zero = margins.shape[-2] == len(case.times) > 1
        least = np.fmin(least, np.fmin.reduce(by_case(margins[..., 1:, :])) if starts_at_zero else lowest)
    for status in evaluation.statuses:
        gave_up = status > ESCAPED
        unknown |= gave_up.reshape(-1, count).any(axis=0) if len(gave_up) % count == 0 else gave_up.any()
    for assumption in evaluation.assumptions:
        unmet |= ~by_case(np.asarray(assumption.condition, bool)).all(axis=0)

    least = np.where(failed | (least == np.inf), at_start, least)
    outcomes = np.select([failed & ~unmet, unknown, unmet | (least == np.inf)], [FAILED, UNDECIDED, UNMET], HELD)
    return Judgement(outcomes, np.where(outcomes <= FAILED, least, np.nan), evaluation)
