"""All that a recorded claim can do: each operation, how it is evaluated, and how a script writes it.

A stored file names only these, and so holds no code.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gdcheck import maths
from gdcheck.counterexamples import release_0_1, solve_nodes
from gdcheck.dynamics.payoffs import OnePopulation, PopulationGame
from gdcheck.maths.elementary import PRIMITIVE
from gdcheck.maths.symbolic import Symbolic

ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}
COMPARISONS: dict[str, Callable[..., Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
SOLVES = solve_nodes.SOLVES | release_0_1.SOLVES  # each takes the solver first


class Operation(NamedTuple):
    evaluate: Callable[..., Any]  # of the values of the operands, and then the node's data
    script: str = ""  # a template for the same, over mpmath; script_source.py lays out those that have none
    takes_numbers: bool = True
    gives_number: bool = True


def _part(evaluate: Callable[..., Any], script: str = "") -> Operation:
    return Operation(evaluate, script, takes_numbers=False, gives_number=False)


OPERATIONS = {
    **{sign: Operation(function) for sign, function in ARITHMETIC.items()},
    **{name: Operation(getattr(np, name), f"mp.{theirs}({{all}})") for name, theirs in PRIMITIVE.items()},
    "power": Operation(operator.pow),  # the exponent is data, so a whole one suits a negative base
    "negative": Operation(operator.neg),
    "abs": Operation(abs, "abs({0})"),
    "max": Operation(maths.maximum, "max({all})"),
    "min": Operation(maths.minimum, "min({all})"),
    "cbrt": Operation(np.cbrt, "(mp.sign({0}) * mp.cbrt(abs({0})))"),
    "gamma": Operation(maths.gamma, "mp.gamma({0})"),
    "lower_gamma": Operation(maths.lower_gamma, "mp.gammainc({0}, 0, {1})"),
    "hyp1f1": Operation(
        lambda z, _, b: maths.exprel(z, b - 1) * math.factorial(min(b, 100) - 1), "mp.hyp1f1({1}, {2}, {0})"
    ),
    "heaviside": Operation(lambda a: a.heaviside() if isinstance(a, Symbolic) else 0 * a + int(a > 0), "int({0} > 0)"),
    "select": Operation(maths.where, "({1} if {0} else {2})"),
    "determinant": Operation(lambda rows: maths.determinant(np.array(rows)), "mp.det({0})", takes_numbers=False),
    "entry": Operation(operator.getitem, "{0}[{1}]", takes_numbers=False),
    "output": Operation(solve_nodes.output, takes_numbers=False),
    "softmax": _part(lambda scores: maths.softmax(maths.stack(scores)), "softmax({0})"),
    "list": _part(lambda *entries: list(entries)),
    "none": _part(lambda: None, "None"),
    "game": _part(lambda payoffs: np.array(payoffs), "game({0})"),
    "one_population": _part(lambda matrix: OnePopulation(np.array(matrix)), "one_population({0})"),
    "gradient": _part(lambda vectors: PopulationGame(lambda *x: vectors(x=x)), "{0}"),  # or any other payoff vectors
    "player": _part(solve_nodes.player),
    **{name: _part(function) for name, function in (release_0_1.PARTS | SOLVES).items()},
}
