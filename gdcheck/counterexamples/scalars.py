"""Numbers that write down what is done with them."""

import math
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple, NoReturn

import numpy as np

from gdcheck.counterexamples.graph import Graph
from gdcheck.counterexamples.operations import ARITHMETIC, COMPARISONS
from gdcheck.errors import InputError
from gdcheck.maths.elementary import PRIMITIVE, add_derived_functions
from gdcheck.maths.pointwise import Pointwise
from gdcheck.maths.symbolic import Symbolic


class Guard(NamedTuple):
    """A comparison that the claim made. The graph stands for the claim only in cases where it comes out the same."""

    left: int
    relation: str
    right: int
    outcome: bool


@dataclass
class Recorder:
    graph: Graph
    guards: list[Guard] = field(default_factory=list)

    def node(self, value: Any) -> int:
        """Of a number, of None, or of nested sequences of those."""
        if isinstance(value, Scalar):
            return value.node
        if isinstance(value, Pointwise):
            return self.node(value.array[..., 0, 0])
        if isinstance(value, np.ndarray | np.generic):
            return self.node(value.tolist())
        if isinstance(value, list | tuple):
            return self.graph.add("list", [self.node(entry) for entry in value])
        if value is None:
            return self.graph.add("none")
        if isinstance(value, Fraction):
            return self.graph.add("/", [self.node(value.numerator), self.node(value.denominator)])
        if not isinstance(value, int | float):
            raise InputError(f"it computes with a {type(value).__name__} of its own")
        if not math.isfinite(value):
            return self.graph.add("number", (), str(value))
        return self.graph.add("number", (), int(value) if value % 1 == 0 and abs(value) < 2**53 else value)

    def literal(self, index: int) -> Any:
        op, _, data = self.graph.nodes[index]
        return data[0] if op == "number" and not isinstance(data[0], str) else None

    def negated(self, index: int) -> int:
        op, operands, _ = self.graph.nodes[index]
        if (number := self.literal(index)) is not None:
            return self.node(-number)
        if op == "negative":
            return operands[0]
        return self.graph.add("negative", [index])

    def larger(self, a: int, b: int) -> int:
        """max(-a, -b) is kept as -min(a, b), since that is how maths.minimum and maths.smallest ask for it."""
        if a == b:
            return a
        if {self.graph.nodes[a].op, self.graph.nodes[b].op} - {"number"} == {"negative"}:
            return self.negated(self.graph.add("min", [self.negated(a), self.negated(b)]))
        return self.graph.add("max", [a, b])

    def combined(self, op: str, a: int, b: int) -> int:
        """a op b, without the zeros and ones that claims add in order to broadcast."""
        p, q = self.literal(a), self.literal(b)
        if op != "**" and p is not None and q is not None and (q or op != "/"):
            exact = ARITHMETIC[op](Fraction(p), Fraction(q))
            if abs(exact) < 2**53 and exact == float(exact):
                return self.node(float(exact))
        if q == (0 if op in "+-" else 1):
            return a
        if (op, p) in (("+", 0), ("*", 1)):
            return b
        if op == "*" and 0 in (p, q) and self._is_finite(a) and self._is_finite(b):
            return self.node(0)
        if (op, p) == ("-", 0) or (op == "*" and -1 in (p, q)):
            return self.negated(a if op == "*" and q == -1 else b)
        return self.graph.add("power", [a], q) if op == "**" and q is not None else self.graph.add(op, [a, b])

    def _is_finite(self, index: int) -> bool:
        return self.graph.is_open(index) or bool(abs(self.graph.values[index].item()) < math.inf)


RECORDER: ContextVar[Recorder] = ContextVar("recorder")


class Scalar:
    """An entry of an object array. It has the methods that NumPy and gdcheck.maths look for."""

    __slots__ = ("node",)
    node: int

    def __init__(self, number: Any) -> None:
        self.node = RECORDER.get().node(number)

    @classmethod
    def at(cls, node: int) -> "Scalar":
        scalar = object.__new__(cls)
        scalar.node = node
        return scalar

    def __neg__(self) -> "Scalar":
        return Scalar.at(RECORDER.get().negated(self.node))

    def __pos__(self) -> "Scalar":
        return self

    conjugate = __pos__

    def __abs__(self) -> "Scalar":
        return apply("abs", [self])

    def larger(self, other: Any) -> "Scalar":
        return Scalar.at(RECORDER.get().larger(self.node, Scalar(other).node))

    def lower_gamma(self, a: Any) -> "Scalar":
        return apply("lower_gamma", [a, self])

    def hyp1f1(self, a: int, b: int) -> "Scalar":
        return apply("hyp1f1", [self], a, b)

    def det(self, rows: list[list[Any]]) -> "Scalar":
        return apply("determinant", [rows])

    def __bool__(self) -> bool:
        return self != 0

    def approximately(self) -> float:
        return float(RECORDER.get().graph.values[self.node].item())

    def __int__(self) -> int:
        whole = int(RECORDER.get().graph.values[self.node].item())
        return whole if self == whole else self.__float__()

    def __float__(self) -> NoReturn:
        raise InputError("it turns a value into a float, after which the computation cannot be followed")


def apply(op: str, operands: list[Any], *data: Any) -> Scalar:
    recorder = RECORDER.get()
    return Scalar.at(recorder.graph.add(op, [recorder.node(operand) for operand in operands], *data))


def _arithmetic(op: str, reflected: bool) -> Callable[[Scalar, Any], Scalar]:
    def method(self: Scalar, other: Any) -> Scalar:
        if isinstance(other, np.ndarray | Symbolic):
            return NotImplemented
        recorder = RECORDER.get()
        operands = [self.node, recorder.node(other)]
        return Scalar.at(recorder.combined(op, *(operands[::-1] if reflected else operands)))

    return method


def _comparison(relation: str) -> Callable[[Scalar, Any], bool]:
    def method(self: Scalar, other: Any) -> bool:
        if not isinstance(other, Scalar | Real | np.bool_):
            return NotImplemented
        recorder = RECORDER.get()
        left, right = self.node, recorder.node(other)
        outcome = bool(COMPARISONS[relation](recorder.graph.values[left], recorder.graph.values[right]))
        if left != right and None in (recorder.literal(left), recorder.literal(right)):
            recorder.guards.append(Guard(left, relation, right, outcome))
        return outcome

    return method


for _op, _function in ARITHMETIC.items():
    setattr(Scalar, f"__{_function.__name__}__", _arithmetic(_op, False))
    setattr(Scalar, f"__r{_function.__name__}__", _arithmetic(_op, True))
for _op, _function in COMPARISONS.items():
    setattr(Scalar, f"__{_function.__name__}__", _comparison(_op))
for _op in (*PRIMITIVE, "gamma"):
    setattr(Scalar, _op, lambda *operands, op=_op: apply(op, list(operands)))
add_derived_functions(Scalar)
