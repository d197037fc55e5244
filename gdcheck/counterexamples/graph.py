"""An expression graph. Recording a claim and replaying it both evaluate it here.

A number is an array of shape (1, 1), as in a Case, so one graph runs at any precision and on interval balls.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import mpmath
import numpy as np

from gdcheck import limits
from gdcheck.counterexamples.operations import OPERATIONS, SOLVES
from gdcheck.errors import InputError
from gdcheck.maths.elementary import CIRCULAR

MOST_NODES = 300_000
_ON_NUMBERS = {op for op, operation in OPERATIONS.items() if operation.takes_numbers}
_NO_NUMBERS = {"function"} | {op for op, operation in OPERATIONS.items() if not operation.gives_number}
_COSTLY = {"**", "exp", "expm1", "gamma", "lower_gamma", "hyp1f1", *CIRCULAR}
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

    def read_of_solutions(self, roots: Iterable[int]) -> list[tuple[Any, ...]]:
        """The outputs that these nodes depend on: a name and, unless it has one value, its indices and the time's."""
        nodes = [self.nodes[index] for index in self.needed(roots, lambda index: self.nodes[index].op not in SOLVES)]
        return [node.data for node in nodes if node.op == "output"]

    def _require_modest(self, node: Node) -> None:
        """A few nodes could otherwise ask for a list of 2^100 entries, or for exp(exp(exp(20)))."""
        if node.op == "list":
            self._entries[len(self.nodes)] = sum(self._entries.get(index, 1) for index in node.operands) + 1
        limits.require_at_most("operations", max(len(self.nodes), self._entries.get(len(self.nodes), 0)), MOST_NODES)
        if node.op in _ON_NUMBERS and any(self.nodes[i].op in _NO_NUMBERS for i in node.operands):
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
        if op != "argument" and op not in OPERATIONS:
            raise InputError(f"there is no operation named {op!r}")
        if op == "argument" or any(map(self.is_open, operands)):
            return _OPEN
        values = [self.values[index] for index in operands]
        return _apply(node, [self.solver, *values] if op in SOLVES else values)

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
    return OPERATIONS[node.op].evaluate(*values, *node.data)
