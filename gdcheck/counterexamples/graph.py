"""An expression graph, and the only operations that one can hold. RecordedClaim and replaying both evaluate it here.

A number is an array of shape (1, 1), as in a Case, so one graph runs at any precision and on interval balls.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import mpmath
import numpy as np

from gdcheck import limits, maths
from gdcheck.counterexamples import release_0_1, systems
from gdcheck.errors import InputError
from gdcheck.maths.elementary import PRIMITIVE
from gdcheck.maths.symbolic import Symbolic

MOST_NODES = 300_000
_CIRCULAR = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
SOLVES, _PARTS = systems.SOLVES | release_0_1.SOLVES, systems.PARTS | release_0_1.PARTS
# Each takes the values of the operands, and then the node's data.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "power": operator.pow,  # the exponent is data, so a whole one suits a negative base
    "negative": operator.neg,
    "abs": abs,
    "max": maths.maximum,
    "min": maths.minimum,
    **{name: getattr(np, name) for name in PRIMITIVE},
    "gamma": maths.gamma,
    "lower_gamma": maths.lower_gamma,
    "hyp1f1": lambda z, _, b: maths.exprel(z, b - 1) * math.factorial(min(b, 100) - 1),
    "determinant": lambda rows: maths.determinant(np.array(rows)),
    "heaviside": lambda a: a.heaviside() if isinstance(a, Symbolic) else 0 * a + int(a > 0),
    "select": maths.where,
    "softmax": lambda scores: maths.softmax(maths.stack(scores)),
    "entry": operator.getitem,
    "list": lambda *entries: list(entries),
    "none": lambda: None,
    **_PARTS,
}
_TO_NUMBER = {"determinant", "output", "entry"}
_COMPOUND = {"list", "none", "function", "softmax", *_TO_NUMBER, *_PARTS, *SOLVES}
_COSTLY = {"**", "exp", "expm1", "gamma", "lower_gamma", "hyp1f1", *_CIRCULAR}
_OPEN = object()  # the value of a node in the body of a function


class Node(NamedTuple):
    op: str
    operands: tuple[int, ...]  # earlier nodes
    data: tuple[Any, ...]


class Graph:
    """Nodes are evaluated as they are added, and equal ones are shared."""

    def __init__(self, arrays: dict[str, np.ndarray], solver: Any) -> None:
        self.arrays, self.solver = arrays, solver
        self.nodes: list[Node] = []
        self.values: list[Any] = []
        self._known: dict[Node, int] = {}
        self._entries: dict[int, int] = {}  # of each list, at all depths

    def add(self, op: str, operands: Iterable[int] = (), *data: Any) -> int:
        node = Node(op, tuple(operands), data)
        if node not in self._known:
            self._require_modest(node)
            self.values.append(self._evaluate(node))
            self._known[node] = len(self.nodes)
            self.nodes.append(node)
        return self._known[node]

    def is_open(self, index: int) -> bool:
        return self.values[index] is _OPEN

    def needed(self, roots: Iterable[int], through: Callable[[int], bool] = lambda _: True) -> list[int]:
        """The roots and all that they depend on, in order."""
        found, waiting = set(), list(roots)
        while waiting:
            if (index := waiting.pop()) not in found and through(index):
                found.add(index)
                waiting += self.nodes[index].operands
        return sorted(found)

    def _require_modest(self, node: Node) -> None:
        """A few nodes could otherwise ask for a list of 2^100 entries, or for exp(exp(exp(20)))."""
        if node.op == "list":
            self._entries[len(self.nodes)] = sum(self._entries.get(index, 1) for index in node.operands) + 1
        limits.require_at_most("operations", max(len(self.nodes), self._entries.get(len(self.nodes), 0)), MOST_NODES)
        if node.op not in _COMPOUND and any(self.nodes[i].op in _COMPOUND - _TO_NUMBER for i in node.operands):
            raise InputError(f"{node.op} is applied to something that is not a number")
        for value in (self.values[index] for index in node.operands if node.op in _COSTLY):
            if hasattr(number := np.ravel(value)[0], "_mpf_") and 10_000 < mpmath.mag(number) < math.inf:
                raise OverflowError(f"{node.op} of a number with thousands of digits")

    def _evaluate(self, node: Node) -> Any:
        op, operands, data = node
        if op == "number":  # infinities are stored as text
            [number] = data
            is_long = isinstance(number, int) and abs(number) > 2**53
            return self.solver.lift(np.array([[number]], object if is_long else float))
        if op == "accuracy":
            return self.solver.lift(np.array([[self.solver.accuracy]]))
        if op == "case":
            return self.arrays[data[0]][data[1:]].reshape(1, 1)
        if op == "function":
            return functools.partial(self._call, *operands)
        if op != "argument" and op not in _OPERATIONS and op not in SOLVES:
            raise InputError(f"there is no operation named {op!r}")
        if op == "argument" or any(map(self.is_open, operands)):
            return _OPEN
        values = [self.values[index] for index in operands]
        return SOLVES[op](self.solver, *values, *data) if op in SOLVES else _apply(node, values)

    def _call(self, body: int, **arguments: Any) -> Any:
        values: dict[int, Any] = {}
        for index in self.needed([body], self.is_open):
            op, operands, data = node = self.nodes[index]
            if op == "argument":
                values[index] = functools.reduce(operator.getitem, data[1:], arguments[data[0]])
            else:
                values[index] = _apply(node, [values.get(i, self.values[i]) for i in operands])
        return values.get(body, self.values[body])


def _apply(node: Node, values: list[Any]) -> Any:
    return _OPERATIONS[node.op](*values, *node.data)
