"""Catching a claim whose result in one case depends on the other cases of its batch.

One that reduces over the axis of cases would hold in every batch that has one good case.
"""

import contextlib
import sys
import traceback
from contextvars import ContextVar
from typing import Any

import numpy as np

from gdcheck.claims.axes import require_time_axis
from gdcheck.claims.claim import Claim
from gdcheck.claims.entries import Entries, distance
from gdcheck.claims.evaluation import Answer, map_solved, statements
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import UNDECIDED, Judgement
from gdcheck.claims.noise import unwrapped
from gdcheck.errors import InputError
from gdcheck.maths.trees import map_arrays, take
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.arithmetic import Float64

_SOLVER = Solver(Float64(steps=512))  # a longer orbit shows no more
_MOST_ODD = 6  # cases of a batch that are judged alone
_ON_BEHALF = ("numpy", "scipy", "gdcheck.maths", "gdcheck.formulas", __name__)  # of whoever calls these modules


def require_separate(claim: Claim, case: Case) -> None:
    """On a sample of a small batch."""
    together = judge(claim, case, _SOLVER)
    require_time_axis(claim, case, together.evaluation.answers)
    _require_same_alone(claim, case, together, {*np.argsort(together.margins)[[0, -1]].tolist(), 0, case.count // 2})


def reduces_over_cases(claim: Claim, case: Case) -> bool:
    """Which may be harmless, as in `if np.all(kernel.well_posed)`, or show only in one case in thousands."""
    return case.count > 1 and bool(_odd_cases(claim, take(case, slice(7))))


def require_odd_cases_separate(claim: Claim, case: Case) -> None:
    if odd := [*dict.fromkeys(b for cases in _odd_cases(claim, case) for b in cases)]:
        _require_same_alone(claim, case, judge(claim, case, _SOLVER), {*odd[:_MOST_ODD]})


def _require_same_alone(claim: Claim, case: Case, together: Judgement, chosen: set[int]) -> None:
    for b in chosen:
        alone = judge(claim, take(case, [b]), _SOLVER)
        decided = UNDECIDED not in (alone.outcomes[0], together.outcomes[b])
        is_alike = np.isclose(alone.margins[0], together.margins[b], 1e-3, 1e-6, equal_nan=True)
        if decided and not (is_alike or _differs_only_by_rounding(alone, together, b)):
            raise InputError(
                f"{claim.id}: a case gets another result alone than in a batch. Arrays end in the axes (time, case), "
                "also those that an integrand or a field has captured, so give np.max, .sum(), .all() and the like "
                "an axis other than the last"
            )


def _differs_only_by_rounding(alone: Judgement, together: Judgement, b: int) -> bool:
    """A margin jumps where a side is exactly 0."""

    def agree(own: Entries, other: Entries) -> bool:
        room, error, asserted = (take(array, [b]) for array in (other.room, other.error, other.asserted))
        is_same = np.array_equal(own.asserted, asserted)
        return is_same and not np.any(asserted & (distance(own.room, room, np.inf) > own.error + error))

    is_same = alone.outcomes[0] == together.outcomes[b] and len(alone.entries) == len(together.entries) > 0
    return is_same and all(map(agree, alone.entries, together.entries))


def _odd_cases(claim: Claim, case: Case) -> list[list[int]]:
    """For each reduction over the cases: those that would give the least and the most alone, unless all agree."""
    _WATCH.set((case.count, found := list[list[int]]()))
    with contextlib.suppress(Exception), np.errstate(all="ignore"):  # the probe's own limits are not the claim's fault
        statements(claim, map_arrays(lambda array: _probe(array.copy()), case), _ProbingSolver())
    return found


_WATCH: ContextVar[tuple[int, list[list[int]]]] = ContextVar("watch")


class _ProbingSolver:
    def __call__(self, *arguments: Any, **options: Any) -> Answer:
        return map_solved(lambda _, array: _probe(array), _SOLVER(*arguments, **options))

    def ode(self, *arguments: Any, **options: Any) -> Answer:
        return _probe(_SOLVER.ode(*arguments, **options))

    def __getattr__(self, name: str) -> Any:
        return getattr(_SOLVER, name)


class _Probe(np.ndarray):
    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        (inputs, options), (count, found) = unwrapped((inputs, options), _Probe), _WATCH.get()
        if method == "reduce" and _is_over_cases(inputs[0], options.get("axis", 0), count) and _is_asked_by_user():
            own = ufunc.reduce(inputs[0].reshape(-1, count))
            found.append([int(own.argmin()), int(own.argmax())] if (own != own[0]).any() else [])
        return _probe(getattr(ufunc, method)(*inputs, **options))

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return _probe(super().__array_function__(function, types, arguments, options))


def _is_over_cases(array: Any, axis: Any, count: int) -> bool:
    is_last = axis is None or any(each in (-1, np.ndim(array) - 1) for each in np.ravel(axis))
    return is_last and np.ndim(array) > 0 and array.size > 0 and array.shape[-1] % count == 0


def _is_asked_by_user() -> bool:
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
    return not next(name for name in modules if not name.startswith(_ON_BEHALF)).startswith("gdcheck.")


def _probe(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_probe, value))
    return value.view(_Probe) if isinstance(value, np.ndarray) else value
