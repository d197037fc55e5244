"""Numbers that write down what is done with them."""

import math
import operator
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple, NoReturn

import numpy as np

from gdcheck.counterexamples.graph import COMPARISONS, Graph
from gdcheck.errors import InputError
from gdcheck.maths.dual import is_container
from gdcheck.maths.elementary import PRIMITIVE, add_derived_functions
from gdcheck.maths.symbolic import Symbolic

_EXACT = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Guard(NamedTuple):
    """A comparison that the claim made. The graph stands for the claim only in cases where it comes out the same."""

    left: int
    relation: str
    right: int
    outcome: bool


@dataclass
class Notebook:
    graph: Graph
    guards: list[Guard] = field(default_factory=list)

    def node(self, value: Any) -> int:
        """Of a number, of None, or of nested sequences of those."""
        if isinstance(value, Scalar):
            return value.node
        if isinstance(value, Formula | np.ndarray | np.generic):
            return self.node((value.entries if isinstance(value, Formula) else value).tolist())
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
        if op in _EXACT and p is not None and q is not None and (q or op != "/"):
            exact = _EXACT[op](Fraction(p), Fraction(q))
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


NOTEBOOK: ContextVar[Notebook] = ContextVar("notebook")


class Scalar:
    """An entry of an object array. It has the methods that NumPy and gdcheck.maths look for."""

    __slots__ = ("node",)
    node: int

    def __init__(self, number: Any) -> None:
        self.node = NOTEBOOK.get().node(number)

    @classmethod
    def at(cls, node: int) -> "Scalar":
        scalar = object.__new__(cls)
        scalar.node = node
        return scalar

    def __neg__(self) -> "Scalar":
        return Scalar.at(NOTEBOOK.get().negated(self.node))

    def __pos__(self) -> "Scalar":
        return self

    conjugate = __pos__

    def __abs__(self) -> "Scalar":
        return apply("abs", [self])

    def larger(self, other: Any) -> "Scalar":
        return Scalar.at(NOTEBOOK.get().larger(self.node, Scalar(other).node))

    def lower_gamma(self, a: Any) -> "Scalar":
        return apply("lower_gamma", [a, self])

    def hyp1f1(self, a: int, b: int) -> "Scalar":
        return apply("hyp1f1", [self], a, b)

    def det(self, rows: list[list[Any]]) -> "Scalar":
        return apply("determinant", [rows])

    def __bool__(self) -> bool:
        return self != 0

    def approximately(self) -> float:
        return float(NOTEBOOK.get().graph.values[self.node].item())

    def __int__(self) -> int:
        whole = int(NOTEBOOK.get().graph.values[self.node].item())
        return whole if self == whole else self.__float__()

    def __float__(self) -> NoReturn:
        raise InputError("it turns a value into a float, after which the computation cannot be followed")


def apply(op: str, operands: list[Any], *data: Any) -> Scalar:
    notebook = NOTEBOOK.get()
    return Scalar.at(notebook.graph.add(op, [notebook.node(operand) for operand in operands], *data))


def _arithmetic(op: str, reflected: bool) -> Callable[[Scalar, Any], Scalar]:
    def method(self: Scalar, other: Any) -> Scalar:
        if isinstance(other, np.ndarray | Symbolic):
            return NotImplemented
        notebook = NOTEBOOK.get()
        operands = [self.node, notebook.node(other)]
        return Scalar.at(notebook.combined(op, *(operands[::-1] if reflected else operands)))

    return method


def _comparison(relation: str) -> Callable[[Scalar, Any], bool]:
    def method(self: Scalar, other: Any) -> bool:
        if not isinstance(other, Scalar | Real | np.bool_):
            return NotImplemented
        notebook = NOTEBOOK.get()
        left, right = self.node, notebook.node(other)
        outcome = bool(COMPARISONS[relation](notebook.graph.values[left], notebook.graph.values[right]))
        if left != right and None in (notebook.literal(left), notebook.literal(right)):
            notebook.guards.append(Guard(left, relation, right, outcome))
        return outcome

    return method


for _op, _name in {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "**": "pow"}.items():
    setattr(Scalar, f"__{_name}__", _arithmetic(_op, False))
    setattr(Scalar, f"__r{_name}__", _arithmetic(_op, True))
for _op, _compare in COMPARISONS.items():
    setattr(Scalar, f"__{_compare.__name__}__", _comparison(_op))
for _op in (*PRIMITIVE, "gamma"):
    setattr(Scalar, _op, lambda *operands, op=_op: apply(op, list(operands)))
add_derived_functions(Scalar)


class Formula(Symbolic):
    """What a response, potential, metric, integrand or field is traced on, for case `lane` of a batch."""

    def __init__(self, entries: Any, lane: int, batches: list[int]) -> None:
        self.entries = np.asarray(np.frompyfunc(Scalar, 1, 1)(entries), object)
        self.shape, self.lane = self.entries.shape, lane
        self.batches = batches  # collects the number of cases of each array that is met

    def argument(self, path: tuple[Any, ...], shape: tuple[int, ...]) -> "Formula":
        entries = [apply("argument", [], *path, *index) for index in np.ndindex(shape)]
        return self.rearranged(lambda _: np.array(entries, object).reshape(shape))

    def coerce(self, other: Any) -> "Formula":
        if isinstance(other, Formula):
            return other
        if is_container(other):
            array = np.stack(np.broadcast_arrays(*(self.coerce(entry).entries for entry in other)))
        elif (array := np.asarray(other)).shape[-2:-1] == (1,):
            self.batches.append(array.shape[-1])
            array = in_lane(array, self.lane)
        return self.rearranged(lambda _: array)

    def rearranged(self, move: Callable[[np.ndarray], Any]) -> "Formula":
        return Formula(move(self.entries), self.lane, self.batches)

    def dot_along_first_axis(self, other: "Formula") -> "Formula":
        return self.rearranged(lambda a: (a * other.entries).sum(axis=0))

    def plus(self, other: "Formula", sign: int) -> "Formula":
        return self.rearranged(lambda a: a + other.entries if sign > 0 else a - other.entries)

    def times(self, other: "Formula") -> "Formula":
        return self.rearranged(lambda a: a * other.entries)

    def over(self, other: "Formula") -> "Formula":
        return self.rearranged(lambda a: a / other.entries)

    def maximum(self, other: Any) -> "Formula":
        return self.rearranged(lambda a: np.frompyfunc(Scalar.larger, 2, 1)(a, self.coerce(other).entries))

    def heaviside(self) -> "Formula":
        return self.rearranged(np.frompyfunc(lambda entry: apply("heaviside", [entry]), 1, 1))

    def select(self, chosen: "Formula", otherwise: "Formula") -> "Formula":
        choose = np.frompyfunc(lambda *operands: apply("select", [*operands]), 3, 1)
        return self.rearranged(lambda a: choose(a, chosen.entries, otherwise.entries))

    def softmax(self) -> "Formula":
        shares = apply("softmax", [self])
        return self.rearranged(lambda a: np.array([apply("entry", [shares], i) for i in range(len(a))], object))

    def __pow__(self, exponent: Any) -> Any:
        if isinstance(exponent, Symbolic):
            return super().__pow__(exponent)
        return self.rearranged(lambda a: a ** self.coerce(exponent).entries)


for _op in ("exp", "log", "sin", "cos", "sqrt", "tanh"):
    setattr(Formula, _op, lambda self, op=_op: self.rearranged(getattr(np, op)))


def in_lane(value: Any, lane: int) -> Any:
    """One case of an array that ends in the axes (1, case), without those axes."""
    return value[..., 0, lane % value.shape[-1]] if np.ndim(value) >= 2 else value
