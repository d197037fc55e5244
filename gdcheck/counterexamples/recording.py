"""Running a claim once on recording numbers, to keep what it computes as data."""

import contextlib
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from gdcheck.claims.bound import Assumption, Bound
from gdcheck.claims.claim import Claim
from gdcheck.claims.evaluation import each_statement
from gdcheck.counterexamples import case_parts
from gdcheck.counterexamples.graph import Graph
from gdcheck.counterexamples.recording_solver import RecordingSolver
from gdcheck.counterexamples.scalars import RECORDER, Guard, Recorder, Scalar, apply
from gdcheck.errors import InputError
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.float_orbits import FloatOrbits
from gdcheck.solvers.precise import Digits
from gdcheck.solvers.program import FINISHED


@dataclass
class RecordedClaim:
    graph: Graph
    structure: dict[str, Any]
    guards: list[Guard]
    hypotheses: set[Guard] = field(default_factory=set)  # the guards that were met on the way to an `assume`
    bounds: list[Bound] = field(default_factory=list)  # their sides and scale are arrays of nodes, all of one shape
    conditional: set[int] = field(default_factory=set)  # the bounds that have a `where`
    names: dict[int, tuple[str, tuple[int, ...]]] = field(default_factory=dict)  # node: the claim's variable and index

    def sides(self, failure: dict[str, Any]) -> list[int]:
        """The nodes of a stored failure's left and right."""
        bound = self.bounds[failure["bound"]]
        return [side[*failure["entry"], failure["row"], 0] for side in (bound.left, bound.right)]

    def branches_on_orbits(self) -> bool:
        """Whether a comparison reads more of a solution than that it lasts to its end."""
        graph, compared = self.graph, [node for guard in self.guards for node in (guard.left, guard.right)]
        solutions = [value for node, value in zip(graph.nodes, graph.values) if node.op == "orbit"]
        return (
            any(len(path) > 1 for path in graph.read_of_solutions(compared))
            or any(graph.nodes[index].op == "accuracy" for index in graph.needed(compared))
            or any(orbit.status[0] != FINISHED for orbit in solutions)
        )

    def to_json(self) -> dict[str, Any]:
        sides = [
            [side[bound.where].tolist() for side in (bound.left, bound.right, bound.scale)] for bound in self.bounds
        ]
        roots = [node for three in sides for side in three for node in side]
        kept = self.graph.needed([*roots, *(node for guard in self.guards for node in (guard.left, guard.right))])
        new = {old: index for index, old in enumerate(kept)}
        nodes = [self.graph.nodes[old] for old in kept]
        return {
            "structure": self.structure,
            "nodes": [[op, [new[old] for old in operands], *data] for op, operands, data in nodes],
            "guards": [[new[a], relation, new[b], outcome] for a, relation, b, outcome in dict.fromkeys(self.guards)],
            "bounds": [
                {"label": str(bound.label), "relation": bound.relation, "error": bound.error}
                | {"where": bound.where.astype(int).tolist()}
                | {name: [new[old] for old in side] for name, side in zip(("left", "right", "scale"), three)}
                for bound, three in zip(self.bounds, sides)
            ],
        }


def record(claim: Claim, case: Case, solver: Solver) -> RecordedClaim:
    """Of one case. Comparisons, and so branches, follow the values that `solver` gives."""
    case = solver.lift(case)
    recorder = Recorder(Graph(case_parts.arrays(case), solver))
    recording = RecordedClaim(recorder.graph, case_parts.structure(case), recorder.guards)
    token = RECORDER.set(recorder)
    try:
        with np.errstate(all="ignore"), _noting_names(claim, recording):
            said, seen = claim.check(_symbolic(case, solver), RecordingSolver()), 0
            for part in each_statement(said):
                if isinstance(part, Bound):
                    if part.where is not True:
                        recording.conditional.add(len(recording.bounds))
                    recording.bounds.append(_in_nodes(part, recorder))
                elif isinstance(part, Assumption):
                    np.asarray(part.condition, bool)  # a number's truth is a comparison too
                    recording.hypotheses.update(recorder.guards[seen:])
                seen = len(recorder.guards) if isinstance(said, Iterator) else 0
    finally:
        RECORDER.reset(token)
    return recording


@dataclass(frozen=True)
class _QuickOrbits(FloatOrbits):
    digits: int = 50  # of all else

    def lift(self, array: np.ndarray) -> np.ndarray:
        return Digits(self.digits).lift(array)


def record_failure(claim: Claim, case: Case, failure: dict[str, Any], digits: int) -> RecordedClaim:
    """Checked against the two sides that the claim gave on ordinary numbers.

    An orbit's digits matter only if they choose a branch, and otherwise float64 is a hundred times quicker.
    """
    with contextlib.suppress(Exception):
        recording = record(claim, case, Solver(_QuickOrbits(digits=digits)))
        if not recording.branches_on_orbits():
            return _checked(recording, failure)
    return _checked(record(claim, case, Solver(Digits(digits))), failure)


def _checked(recording: RecordedClaim, failure: dict[str, Any]) -> RecordedClaim:
    for name, node in zip(("left", "right"), recording.sides(failure)):
        value = float(recording.graph.values[node].item())
        if math.isclose(value, float(failure[name]), rel_tol=1e-9, abs_tol=1e-13):
            continue
        if any(path[0] == "scores" for path in recording.graph.read_of_solutions([node])):
            raise InputError(
                "it depends on the term that is common to all of a player's scores, which is arbitrary; "
                "state it about their differences"
            )
        raise InputError(f"its {name} side came out as {value:g} this time, and as {float(failure[name]):g} before")
    return recording


def _symbolic(case: Case, solver: Solver) -> Case:
    copy = solver.lift(case)
    for name, array in case_parts.arrays(copy).items():
        for index in np.ndindex(array.shape):
            array[index] = apply("case", [], name, *index[:-1])
    return copy


def _in_nodes(bound: Bound, recorder: Recorder) -> Bound:
    sides = [np.frompyfunc(recorder.node, 1, 1)(side) for side in (bound.left, bound.right, bound.scale)]
    left, right, scale, where = np.broadcast_arrays(*map(np.atleast_2d, sides), np.asarray(bound.where, bool))
    return Bound(left, bound.relation, right, bound.label, where, scale, bound.error)


@contextlib.contextmanager
def _noting_names(claim: Claim, recording: RecordedClaim) -> Iterator[None]:
    """So that the script can call things what the claim's author did."""
    file = claim.file

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event == "return" and frame.f_code.co_filename == file and not frame.f_code.co_name.startswith("<"):
            for name, value in frame.f_locals.items():
                if isinstance(value, np.ndarray) and value.dtype == object:
                    for index, entry in np.ndenumerate(value):
                        if isinstance(entry, Scalar):
                            place = tuple(i for i, length in zip(index, value.shape) if length > 1)
                            recording.names.setdefault(entry.node, (name, place))

    if sys.getprofile():  # a running profiler is left in place
        yield
        return
    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(None)
