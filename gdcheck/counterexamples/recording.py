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
from gdcheck.counterexamples import inputs
from gdcheck.counterexamples.graph import Graph
from gdcheck.counterexamples.recording_solver import RecordingSolver
from gdcheck.counterexamples.scalars import NOTEBOOK, Guard, Notebook, Scalar, apply
from gdcheck.errors import InputError
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.precise import Digits


@dataclass
class RecordedClaim:
    graph: Graph
    structure: dict[str, Any]
    guards: list[Guard]
    hypotheses: set[Guard] = field(default_factory=set)  # the guards that were met on the way to an `assume`
    bounds: list[Bound] = field(default_factory=list)  # their sides and scale are arrays of nodes, all of one shape
    conditional: set[int] = field(default_factory=set)  # the bounds that have a `where`
    names: dict[int, tuple[str, tuple[int, ...]]] = field(default_factory=dict)  # node: the claim's variable and index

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
    notebook = Notebook(Graph(inputs.arrays(case), solver))
    recording = RecordedClaim(notebook.graph, inputs.structure(case), notebook.guards)
    token = NOTEBOOK.set(notebook)
    try:
        with np.errstate(all="ignore"), _noting_names(claim, recording):
            said, seen = claim.check(_symbolic(case, solver), RecordingSolver()), 0
            for part in each_statement(said):
                if isinstance(part, Bound):
                    if part.where is not True:
                        recording.conditional.add(len(recording.bounds))
                    recording.bounds.append(_in_nodes(part, notebook))
                elif isinstance(part, Assumption):
                    np.asarray(part.condition, bool)  # a number's truth is a comparison too
                    recording.hypotheses.update(notebook.guards[seen:])
                seen = len(notebook.guards) if isinstance(said, Iterator) else 0
    finally:
        NOTEBOOK.reset(token)
    return recording


def record_failure(claim: Claim, case: Case, failure: dict[str, Any], digits: int) -> RecordedClaim:
    """Checked against the two sides that the claim gave on ordinary numbers."""
    recording = record(claim, case, Solver(Digits(digits)))
    bound = recording.bounds[failure["bound"]]
    for side, name in ((bound.left, "left"), (bound.right, "right")):
        value = float(recording.graph.values[side[*failure["entry"], failure["row"], 0]].item())
        if not math.isclose(value, float(failure[name]), rel_tol=1e-13, abs_tol=1e-13):
            raise InputError(f"its {name} side came out as {value:g} this time, and as {float(failure[name]):g} before")
    return recording


def _symbolic(case: Case, solver: Solver) -> Case:
    copy = solver.lift(case)
    for name, array in inputs.arrays(copy).items():
        for index in np.ndindex(array.shape):
            array[index] = apply("case", [], name, *index[:-1])
    return copy


def _in_nodes(bound: Bound, notebook: Notebook) -> Bound:
    sides = [np.frompyfunc(notebook.node, 1, 1)(side) for side in (bound.left, bound.right, bound.scale)]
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
