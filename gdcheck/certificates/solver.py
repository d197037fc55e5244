"""The solver that a claim is handed with indeterminates. It knows rates, and no orbit."""

import functools
import itertools
from typing import Any, NoReturn

import numpy as np

from gdcheck.certificates.indeterminates import as_numbers, indeterminates
from gdcheck.certificates.numbers import BRANCH, Number
from gdcheck.certificates.ring import NotAlgebraic
from gdcheck.maths import Array
from gdcheck.maths.trees import Tree, map_arrays
from gdcheck.orbits import rates, regimes
from gdcheck.orbits.case import Case

SOLVES_AN_ORBIT = "it solves an orbit, and only what is said of `solve.rate` and of the case can be certified"


def _lift(array: np.ndarray) -> np.ndarray:
    return indeterminates(as_numbers(np.asarray(array)))


class AlgebraicSolver:
    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise NotAlgebraic(SOLVES_AN_ORBIT)

    ode = __call__

    @property
    def accuracy(self) -> NoReturn:
        raise NotAlgebraic("it reads `solve.accuracy`")

    def lift(self, tree: Tree) -> Tree:
        return map_arrays(_lift, tree)

    def rate(self, case: Case, f: rates.Observable, n: int = 1) -> Array:
        branch = BRANCH.get()
        branch.reads_supports = True
        groups = regimes.split(case) if isinstance(case, Case) else None
        branch.reads_supports, was_in_solver, branch.in_solver = False, branch.in_solver, True
        found = rates.rate(case, f, n, _lift, groups, branch.caveats)
        branch.in_solver = was_in_solver
        branch.differences = functools.cache(functools.partial(_differences, case, groups))
        compact = np.frompyfunc(lambda entry: branch.compact(Number(entry)), 1, 1)
        return indeterminates([*map(compact, found)] if isinstance(found, list) else compact(found))


def _differences(case: Case, groups: rates.Groups | None) -> dict[str, Number]:
    """Between the payoffs of two actions, and their initial motions. A variance is a sum of their squares."""
    vectors = {("u", k): u for k, u in enumerate(rates.rate(case, lambda state: state.u, 0, _lift, groups))}
    for k, own in enumerate(case.derivatives or ()):
        vectors |= {(f"y^{{({r})}}", k): y for r, y in enumerate(() if own is None else own, 1)}
    vectors |= {(r"\dot x", k): v for k, v in enumerate(case.velocity or ()) if v is not None}
    found: dict[str, Number] = {}
    for (letter, k), vector in vectors.items():
        entries = {f"{letter}_{{{k + 1},{a + 1}}}": Number(entry) for a, entry in enumerate(vector[:, 0, 0])}
        found |= entries | {f"{a} - {b}": entries[a] - entries[b] for a, b in itertools.combinations(entries, 2)}
    return found
