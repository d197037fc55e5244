"""The orbits that a claim really solves, which may have other dynamics, payoffs or starts than its case."""

import contextlib
from typing import Any

import numpy as np

from gdcheck.claims.claim import Claim
from gdcheck.claims.evaluation import Remembering, statements
from gdcheck.counterexamples.failure import finite_or_null
from gdcheck.maths import approximately
from gdcheck.maths.trees import map_arrays, take
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_to_json
from gdcheck.orbits.solver import Solver

_MOST_SHOWN = 4


def solved_cases(claim: Claim, case: Case) -> list[Case]:
    """In the order of the claim's calls; of a batch, the first case."""
    solver = Remembering(Solver())
    with contextlib.suppress(ArithmeticError):
        statements(claim, solver.lift(map_arrays(np.copy, case)), solver)
    return [take(solved.replace(facts={}), [0]) for solved in solver.cases]


def differences(solved: list[Case], case: Case) -> list[dict[str, Any]]:
    """For each distinct orbit, the stored fields in which it is not the case."""
    own, found = _stored(Solver().lift(case)), []
    for other in map(_stored, solved):
        if (changed := {name: value for name, value in other.items() if value != own[name]}) not in found:
            found.append(changed)
    return found[:_MOST_SHOWN]


def _stored(case: Case) -> dict[str, Any]:
    stored = case_to_json(map_arrays(lambda array: np.nan_to_num(approximately(array)), case.replace(facts={})))
    return stored | {"x0": [[float(f"{share:.15g}") for share in x] for x in stored["x0"]]}


def drawn(solved: Case) -> dict[str, Any]:
    """An orbit on a grid that is fine enough to draw."""
    times = np.linspace(0, np.nan_to_num(solved.times).max(), 161)
    times = (np.unique(times.round()) if solved.discrete else times)[:, None]
    shares = Solver()(solved.replace(times=times)).x
    return {"times": times[:, 0].tolist(), "shares": [finite_or_null(x[..., 0].T.round(7)) for x in shares]}
