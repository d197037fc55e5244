"""A placeholder for an array of numbers. Arithmetic on it records instructions on its tape."""

import functools
import operator
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from gdcheck.errors import InputError
from gdcheck.maths.symbolic import Symbolic
from gdcheck.solvers import program as ops

common_shape = functools.lru_cache(1024)(np.broadcast_shapes)


class Recorder(Protocol):
    """What a term needs of its Tape."""

    zero: "Term"
    one: "Term"
    zero_row: "Term"
    time: "Term"
    row: int
    logarithms: dict[int, int]
    logarithm_needs: dict[int, int]
    distances: set[int]
    unwritten: set[int]
    reported_derivatives: int

    def term(self, value: object) -> "Term": ...
    def entries_of(self, array: np.ndarray) -> "Term": ...
    def record(self, kind: int, operands: list["Term"], constant: bool = True) -> "Term": ...
    def record_entries(self, kind: int, entries: np.ndarray, constant: bool, needs: int) -> "Term": ...
    def matrix_product(self, panels: Callable[[], np.ndarray], rows: int, vector: "Term") -> "Term": ...
    def zeros_where(self, condition: np.ndarray, term: "Term") -> "Term": ...
    def with_logarithm(self, value: "Term", logarithm: "Term") -> "Term": ...


class Pole(NamedTuple):
    """regular + weight * base / t, with a constant weight: the form that friction r/t takes."""

    regular: "Term"
    weight: "Term"
    base: "Term"  # each entry is 0, 1 or varying

    def times(self, factor: "Term") -> "Pole | None":
        if factor.constant:
            return Pole(self.regular * factor, self.weight * factor, self.base)
        if factor.pole or not self.base.constant:
            return None
        weight, base = factor.scaled or (factor.tape.one, factor)
        return Pole(self.regular * factor, self.weight * self.base * weight, base)

    def plus(self, other: "Pole", sign: int) -> "Pole | None":
        addresses = np.maximum(self.base.addresses, other.base.addresses)
        base = Term(self.base.tape, addresses, self.base.constant and other.base.constant)
        if not (self.has_base(base) and other.has_base(base)):
            return None
        return Pole(self.regular.plus(other.regular, sign), self.weight.plus(other.weight, sign), base)

    def has_base(self, base: "Term") -> bool:
        return bool(np.all((self.base.addresses == base.addresses) | (self.base.addresses == ops.ZERO)))


class Term(Symbolic):
    """An array of addresses in the solver's memory. `needs` has a bit set for each instruction that it depends on."""

    sum_of: tuple[np.ndarray, int] | None = None  # the entries and needs of the LINEAR instruction that it is
    scaled: "tuple[Term, Term] | None" = None  # the constant and the varying term whose product it is
    square_of: "Term | None" = None
    pole: Pole | None = None
    is_zero = False  # by construction, as the slope of a constant is

    def __init__(self, tape: Recorder, addresses: Any, constant: bool, needs: int = 0) -> None:
        self.tape, self.addresses, self.constant, self.needs = tape, np.asarray(addresses), constant, needs
        self.shape = self.addresses.shape

    def coerce(self, other: Any) -> "Term":
        return self.tape.term(other)

    def rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> "Term":
        moved = Term(self.tape, move(self.addresses), self.constant, self.needs)
        moved.is_zero = self.is_zero
        if self.pole:
            moved.pole = Pole(*(part.broadcast_to(self.shape).rearranged(move) for part in self.pole))
        return moved

    def broadcast_to(self, shape: tuple[int, ...]) -> "Term":
        return self if shape == self.shape else self.rearranged(lambda a: np.broadcast_to(a, shape))

    def as_pole(self) -> Pole:
        return self.pole or Pole(self, self.tape.zero, self.tape.zero)

    def varying(self) -> "Term":
        if self is self.tape.zero:
            return self.tape.zero_row
        return self.tape.record(ops.LINEAR, [self], constant=False) if self.constant else self

    def plus(self, other: "Term", sign: int) -> "Term":
        if other.is_zero:
            return self.broadcast_to(common_shape(self.shape, other.shape))
        if self.is_zero and sign > 0:
            return other.broadcast_to(common_shape(self.shape, other.shape))
        total = self._plus(other, sign)
        if self.pole or other.pole:
            total.pole = self.as_pole().plus(other.as_pole(), sign)
        return total

    def _plus(self, other: "Term", sign: int) -> "Term":
        tape = self.tape
        if self.constant:
            return tape.record(ops.LINEAR, [self, tape.term(sign), other])
        if other.constant:
            return tape.record(ops.LINEAR, [other if sign > 0 else -other, tape.one, self])
        a, b = self, other
        if sign < 0 and (same := a.addresses == b.addresses).any():  # on balls, a - a would not be exactly 0
            a, b = tape.zeros_where(same, a), tape.zeros_where(same, b)
        return tape.record(ops.LINEAR, [tape.zero, tape.one, a, tape.term(sign), b])

    def times(self, other: "Term") -> "Term":
        tape = self.tape
        if other is tape.one or self is tape.one:
            return other if self is tape.one else self
        if other.is_zero or self.is_zero:  # keeps derivatives of users' functions short
            return tape.zero.broadcast_to(common_shape(self.shape, other.shape))
        a, b = (self, other) if self.constant else (other, self)
        product = tape.record(ops.LINEAR if a.constant else ops.PRODUCT, [tape.zero, a, b])
        if a is b:
            product.square_of = a
        elif a.constant and not b.constant:
            product.scaled = (a, b)
        if pole := a.pole or b.pole:
            product.pole = pole.times(b if a.pole else a)
        return product

    def distributed(self) -> "Term":
        """A constant times a sum, as one sum."""
        if self.scaled is None or self.scaled[1].shape != self.shape:
            return self
        factor, total = self.scaled[0], self.scaled[1].distributed()
        if total.sum_of is None:
            return self
        entries, needs = total.sum_of[0].copy(), total.sum_of[1]
        weights = [1, *range(2, len(entries), 2)]
        scaled = factor * Term(self.tape, entries[weights], True, needs)
        entries[0], entries[weights] = ops.ZERO, scaled.addresses
        return self.tape.record_entries(ops.LINEAR, entries, False, needs | scaled.needs)

    def dot_along_first_axis(self, other: "Term") -> "Term":
        if self.is_zero or other.is_zero:
            return self.tape.zero.broadcast_to(common_shape(self.shape, other.shape)[1:])
        a, b = (self, other) if self.constant else (other, self)
        if (product := a.contracted_with(b)) is not None or (product := b.contracted_with(a)) is not None:
            return product
        shape = common_shape(a.shape, b.shape)
        entries = np.full((2 + 2 * shape[0], *shape[1:]), ops.ZERO, np.int32)
        entries[2::2], entries[3::2] = a.addresses, b.addresses
        return self.tape.record_entries(
            ops.LINEAR if a.constant else ops.PRODUCT, entries, b.constant, a.needs | b.needs
        )

    def contracted_with(self, vector: "Term") -> "Term | None":
        """The same sum, if this kind of term has a better way to it."""
        return None

    def over(self, other: "Term") -> "Term":
        if other.constant and not self.constant:
            return self * (1 / other)
        tape = self.tape
        quotient = tape.record(ops.QUOTIENT, [self if other.constant else self.varying(), other])
        rate, clock = other.scaled or (tape.one, other)
        if clock.needs == tape.time.needs and np.all(clock.addresses == tape.time.addresses):
            if self.constant and not self.addresses.any():  # no friction, also at t = 0
                return self.broadcast_to(quotient.shape)
            quotient.pole = Pole(tape.zero, tape.one / rate, tape.one).times(self)
        return quotient

    def sqrt(self) -> "Term":
        return super().sqrt() if self.square_of is None else abs(self.square_of)

    def heaviside(self) -> "Term":
        return self.tape.record(ops.SWITCH, [self])

    def select(self, chosen: "Term", otherwise: "Term", kind: int = ops.SELECT) -> "Term":
        operands = [self, chosen, otherwise]
        constant = all(operand.constant for operand in operands)
        return self.tape.record(kind, operands if constant else [operand.varying() for operand in operands])

    def maximum(self, other: "Term") -> "Term":
        if self.constant and other.constant:
            return self.tape.record(ops.MAXIMUM, [self, other])
        return (self > other).select(self, other, ops.LARGER)

    def exp(self) -> "Term":
        return self.tape.with_logarithm(self.tape.record(ops.EXP, [self]), self)

    def log(self) -> "Term":
        # The logarithm of a share is known even where the share underflows.
        logarithms, addresses = self.tape.logarithms, self.addresses.ravel().tolist()
        if not all(map(logarithms.__contains__, addresses)):
            is_distance = self.tape.distances.issuperset((self.scaled or (self, self))[1].addresses.flat)
            return self.tape.record(ops.LOG, [self] * (1 + is_distance))
        known = np.array([*map(logarithms.__getitem__, addresses)], np.int32).reshape(self.shape)
        needs = functools.reduce(operator.or_, {*map(self.tape.logarithm_needs.__getitem__, addresses)})
        return Term(self.tape, known, self.constant, needs)

    def sin(self) -> "Term":
        return self.tape.record(ops.SINE, [self])

    def cos(self) -> "Term":
        return self.sin().next_row()

    def softmax(self) -> "Term":
        if self.ndim != 1:
            raise InputError(f"softmax takes a vector, not an array of shape {self.shape}")
        shares = self.tape.record(ops.SOFTMAX, [self.distributed() if len(self) > 2 else self])
        logarithms = self.tape.record(ops.LOG_SHARE, [shares])
        if self.shape == (2,) and not self.constant:
            gap = self[1] if int(self.addresses[0]) in self.tape.unwritten else self[1] - self[0]
            second = self.tape.record(ops.LOGISTIC, [gap])
            shares = self.tape.term([second.next_row(), second])
        return self.tape.with_logarithm(shares, logarithms)

    def nearest_shares(self) -> "Term":
        """With a kink where an action enters or leaves play, and none where two change ranks."""
        return self.tape.record(ops.EXCESS, [self]).maximum(self.tape.zero)

    def centred(self, weights: "Term") -> "Term":
        """The heaviest entry is subtracted, which costs no convolution."""
        if self.constant or weights.constant:
            return super().centred(weights)
        return self.tape.record(ops.CENTRE, [self, weights])

    def next_row(self) -> "Term":
        return self.rearranged(lambda a: a + self.tape.row)

    def max_along_first_axis(self) -> "Term":
        if not self.constant:
            return super().max_along_first_axis()
        entries = np.concatenate([0 * self.addresses[:1], self.addresses], dtype=np.int32)
        return self.tape.record_entries(ops.MAXIMUM, entries, True, self.needs)

    def reported_derivative(self, r: int) -> "Term":
        """Of a variable, for use in outputs only."""
        self.tape.reported_derivatives = max(self.tape.reported_derivatives, r + 1)
        return self.rearranged(lambda a: a - r)
