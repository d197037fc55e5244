"""A claim made from a recorded graph. Nothing in the graph is code: its nodes name operations from a fixed table."""

from typing import Any

import numpy as np

from gdcheck.claims.bound import Bound, Bounds
from gdcheck.claims.claim import Claim
from gdcheck.claims.reruns import is_rerun
from gdcheck.counterexamples import case_parts
from gdcheck.counterexamples.graph import Graph
from gdcheck.counterexamples.operations import COMPARISONS
from gdcheck.errors import InputError, Undecided
from gdcheck.orbits.case import Case

_ADVICE = "give the claim itself with --claims FILE.py"


def stored_claim(described: dict[str, Any], expression: dict[str, Any], case: Case) -> Claim:
    """It raises Undecided on a case that the graph does not stand for."""

    def check(case: Case, solve: Any) -> Bounds:
        structure, expected = case_parts.structure(case), expression["structure"]
        for name in structure | expected:
            if structure.get(name) != expected.get(name):
                raise Undecided(f"the claim was recorded for a case with another {name}; {_ADVICE}")
        graph = Graph(case_parts.arrays(case), solve)
        places: dict[int, int] = {}
        for op, operands, *data in expression["nodes"]:
            if not all(isinstance(entry, int | float | str) for entry in data):
                raise InputError(f"node {len(places)} holds something other than numbers and names")
            places[len(places)] = graph.add(op, [places[index] for index in operands], *data)
        values = {index: graph.values[place] for index, place in places.items()}
        for left, relation, right, outcome in () if is_rerun(solve) else expression["guards"]:
            if bool(COMPARISONS[relation](values[left], values[right])) != outcome:
                raise Undecided(f"this case breaks a hypothesis, or takes another branch, of the claim; {_ADVICE}")
        for bound in expression["bounds"]:
            yield _bound(bound, values, solve)

    text = [str(described.get(name, "")) for name in ("id", "kind", "statement", "source")]
    return Claim(text[0], text[1], text[2], text[3], lambda _: case, check)


def _bound(stored: dict[str, Any], values: dict[int, Any], solve: Any) -> Bound:
    where, error = np.array(stored["where"], bool), stored["error"]
    if stored["relation"] not in ("<=", ">=", "=") or not (error is None or error >= 0):
        raise InputError("a bound has a relation or a tolerance that no claim can have")
    left, right, scale = sides = [solve.lift(np.zeros(where.shape)) for _ in range(3)]
    for side, name in zip(sides, ("left", "right", "scale")):
        for place, index in zip(np.argwhere(where), stored[name], strict=True):
            side[*place] = values[index].item()
    return Bound(left, stored["relation"], right, str(stored["label"]), where, scale, error)
