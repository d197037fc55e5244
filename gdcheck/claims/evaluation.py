"""Running a claim on a batch, and keeping what it said and what the solver told it."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from gdcheck.claims.bound import Assumption, Bound, Limit, Ratio, Statement
from gdcheck.claims.claim import Claim
from gdcheck.errors import InputError
from gdcheck.maths import Array
from gdcheck.maths.trees import map_arrays
from gdcheck.orbits.case import Case
from gdcheck.orbits.trajectory import Trajectory
from gdcheck.solvers.program import CAUSES, ESCAPED

Kind = TypeVar("Kind", bound=Statement)
Answer = Trajectory | list[Array]  # of `solve(case)` or of `solve.ode(...)`
Change = Callable[[str, np.ndarray], Array]


def map_solved(change: Change, node: Any, name: str = "") -> Any:
    """A copy of an answer, in which each array that was solved for is `change(its field's name, array)`."""
    if isinstance(node, np.ndarray):
        return change(name, node)
    if isinstance(node, list | tuple):
        return type(node)([map_solved(change, child, name) for child in node])
    if isinstance(node, Trajectory):
        solved = {name: map_solved(change, getattr(node, name), name) for name in ("log_x", "escape_time", "integrals")}
        return dataclasses.replace(node, quantities=_WhenRead(change, node.quantities), **solved)
    return node


class _WhenRead(Mapping[str, list[Any]]):
    """An orbit's scores are most of its numbers, and most claims never read them."""

    def __init__(self, change: Change, quantities: Mapping[str, list[Any]]) -> None:
        self._change, self._quantities, self._changed = change, quantities, dict[str, list[Any]]()

    def __getitem__(self, name: str) -> list[Any]:
        if name not in self._changed:
            self._changed[name] = map_solved(self._change, self._quantities[name], "quantities")
        return self._changed[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._quantities)

    def __len__(self) -> int:
        return len(self._quantities)


@dataclass
class Remembering:
    """A solver that remembers its answers. The claim gets copies, which it may change in place."""

    solver: Any
    answers: list[Answer] = field(default_factory=list)
    times: list[Array] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)

    def __call__(self, case: Case, *arguments: Any, **options: Any) -> Trajectory:
        self.cases.append(case)
        return self._kept(self.solver(case, *arguments, **options), case.times)

    def ode(self, field: Any, start: Any, times: Array, **options: Any) -> list[Array]:
        return self._kept(self.solver.ode(field, start, times, **options), times)

    def _kept(self, answer: Answer, times: Array) -> Any:
        self.answers.append(answer)
        self.times.append(times)
        return map_solved(lambda _, array: array.copy(), answer)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.solver, name)


@dataclass
class Evaluation:
    """What a claim said about a batch, in the solver's own numbers."""

    bounds: list[Bound]
    assumptions: list[Assumption]
    limits: list[Limit]
    ratios: list[Ratio]
    answers: list[Answer] = field(default_factory=list)  # to each call of the solver
    times: list[Array] = field(default_factory=list)  # that each call asked for
    cases: list[Case] = field(default_factory=list)  # that were solved, which a claim may have changed

    @property
    def discrete(self) -> bool:
        """Whether times must be whole."""
        return any(case.discrete for case in self.cases)

    @property
    def orbits(self) -> list[Trajectory]:
        return [answer for answer in self.answers if isinstance(answer, Trajectory)]

    def unmet(self, count: int) -> np.ndarray:
        """The cases that break a hypothesis."""
        broken = np.zeros(count, bool)
        for assumption in self.assumptions:
            broken |= in_any_entry(~np.asarray(assumption.condition, bool), count)
        return broken

    def unfinished(self, count: int) -> np.ndarray:
        """The cases in which the solver gave up on an orbit."""
        stopped = np.zeros(count, bool)
        for orbit in self.orbits:
            stopped |= of_own_cases(orbit.status > ESCAPED, count)
        return stopped

    def why_unknown(self) -> list[str]:
        """Why the solver gave up, or else which bound has a side that is not a number."""
        statuses = [each for answer in self.answers if (each := getattr(answer, "status", None)) is not None]
        stops = sorted({status for each in statuses for status in each.tolist() if status > ESCAPED})
        if stops:
            return [f"the solver gave up on an orbit: {CAUSES[status]}" for status in stops]
        escaped = any(ESCAPED in each for each in statuses)
        advice = "an orbit has escaped, so use where=orbit.exists" if escaped else "as with log(-1) or 0/0"
        return [
            f"a side of {bound.label or f'bound {index}'} is not a number: {advice}"
            for index, bound in enumerate(self.bounds, 1)
            if np.any(((bound.left != bound.left) | (bound.right != bound.right)) & np.asarray(bound.where, bool))
        ]


def paths(answer: Answer) -> list[Array]:
    """The arrays that say where a solution is: the log shares, or else all."""
    return answer.log_x if isinstance(answer, Trajectory) else answer


def in_any_entry(mask: Array, count: int) -> Array:
    """For each case."""
    mask = np.array(mask, ndmin=1, copy=None)
    if mask.shape[-1] not in (1, count):
        raise InputError(f"an array of shape {mask.shape} does not end in the axes (time, case)")
    if not np.count_nonzero(mask):  # as is usual, and far quicker to find
        return np.zeros(mask.shape[-1], bool)
    return np.logical_or.reduce(mask, tuple(range(mask.ndim - 1)), bool)


def of_own_cases(mask: Array, count: int) -> Array:
    """A claim may solve several copies of its batch at once. This folds their axis of cases back to the batch's."""
    if mask.shape[-1] % count:
        return np.asarray(mask.any(axis=-1, keepdims=True))
    return np.asarray(mask.reshape(*mask.shape[:-1], -1, count).any(axis=-2))


def evaluate(claim: Claim, case: Case, solver: Any) -> Evaluation:
    remembering = Remembering(solver)
    said = statements(claim, solver.lift(map_arrays(np.copy, case)), remembering)
    return dataclasses.replace(said, answers=remembering.answers, times=remembering.times, cases=remembering.cases)


def statements(claim: Claim, case: Case, solver: Any) -> Evaluation:
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):  # NaN is an outcome, not an accident
        parts = list(each_statement(claim.check(case, solver)))

    def of(kind: type[Kind]) -> list[Kind]:
        return [part for part in parts if isinstance(part, kind)]

    return Evaluation(of(Bound), of(Assumption), of(Limit), of(Ratio))


def restated(claim: Claim, restate: Callable[[Statement], Iterable[Bound]]) -> Claim:
    """The claim with the same hypotheses, and these bounds in place of each other statement."""

    @functools.wraps(claim.check)
    def check(case: Case, solver: Any) -> Iterator[Statement]:
        for part in each_statement(claim.check(case, solver)):
            yield from [part] if isinstance(part, Assumption) else restate(part)

    return dataclasses.replace(claim, check=check)


def each_statement(said: object) -> Iterator[Statement]:
    """Whatever is yielded or returned, at any depth. Python itself would drop a `return` that follows a `yield`."""
    if isinstance(said, Statement):
        yield said
        return
    if not isinstance(said, Iterable) or isinstance(said, np.ndarray | str | dict):
        raise InputError("a claim must return or yield at_most(...), at_least(...), equal(...) or assume(...)")
    parts = iter(said)
    while True:
        try:
            part = next(parts)
        except StopIteration as end:
            yield from () if end.value is None else each_statement(end.value)
            return
        yield from each_statement(part)
