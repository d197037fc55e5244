"""A placeholder for an array of numbers. Arithmetic on it records instructions on its tape."""

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from gdcheck.errors import InputError
from gdcheck.maths.symbolic import Symbolic
from gdcheck.solvers import program as ops

if TYPE_CHECKING:
    from gdcheck.solvers.tape import Tape

common_shape = functools.lru_cache(1024)(np.broadcast_shapes)


class Term(Symbolic):
    """An array of addresses in the solver's memory. `needs` has a bit set for each instruction that it depends on."""

    def __init__(self, tape: "Tape", addresses: Any, constant: bool, needs: int = 0) -> None:
        self.tape, self.addresses, self.constant, self.needs = tape, np.asarray(addresses), constant, needs
        self.shape = self.addresses.shape
        self.sum_of: tuple[np.ndarray, int] | None = None  # the entries and needs of the LINEAR instruction that it is

    def coerce(self, other: Any) -> "Term":
        return self.tape.term(other)

    def rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> "Term":
        return Term(self.tape, move(self.addresses), self.constant, self.needs)

    def varying(self) -> "Term":
        return self.tape.record(ops.LINEAR, [self], constant=False) if self.constant else self

    def plus(self, other: "Term", sign: int) -> "Term":
        tape = self.tape
        if other is tape.zero:
            return self
        if self.constant:
            return tape.record(ops.LINEAR, [self, tape.term(sign), other])
        if other.constant:
            return tape.record(ops.LINEAR, [other if sign > 0 else -other, tape.one, self])
        return tape.record(ops.LINEAR, [tape.zero, tape.one, self, tape.term(sign), other])

    def times(self, other: "Term") -> "Term":
        tape = self.tape
        if other is tape.one or self is tape.one:
            return other if self is tape.one else self
        if other is tape.zero or self is tape.zero:  # keeps derivatives of users' functions short
            shape = common_shape(self.shape, other.shape)
            return tape.zero.rearranged(lambda a: np.broadcast_to(a, shape)) if shape else tape.zero
        kind = ops.LINEAR if self.constant or other.constant else ops.PRODUCT
        return tape.record(kind, [tape.zero, *((self, other) if self.constant else (other, self))])

    def dot_along_first_axis(self, other: "Term") -> "Term":
        a, b = (self, other) if self.constant else (other, self)
        shape = common_shape(a.shape, b.shape)
        entries = np.full((2 + 2 * shape[0], *shape[1:]), ops.ZERO, np.int32)
        entries[2::2], entries[3::2] = a.addresses, b.addresses
        return self.tape.record_entries(
            ops.LINEAR if a.constant else ops.PRODUCT, entries, b.constant, a.needs | b.needs
        )

    def over(self, other: "Term") -> "Term":
        if other.constant and not self.constant:
            return self * (1 / other)
        return self.tape.record(ops.QUOTIENT, [self if other.constant else self.varying(), other])

    def exp(self) -> "Term":
        return self.tape.with_logarithm(self.tape.record(ops.EXP, [self]), self)

    def log(self) -> "Term":
        # The logarithm of a share is known even where the share underflows.
        known = [self.tape.logarithms.get(address) for address in self.addresses.ravel().tolist()]
        if None in known:
            return self.tape.record(ops.LOG, [self])
        addresses, needs = zip(*known)
        return Term(
            self.tape,
            np.array(addresses, np.int32).reshape(self.shape),
            self.constant,
            functools.reduce(operator.or_, needs),
        )

    def sin(self) -> "Term":
        return self.tape.record(ops.SINE, [self])

    def cos(self) -> "Term":
        return self.sin().next_row()

    def softmax(self) -> "Term":
        if self.ndim != 1:
            raise InputError(f"softmax takes a vector, not an array of shape {self.shape}")
        shares = self.tape.record(ops.SOFTMAX, [self])
        logarithms = shares.next_row()
        if self.shape == (2,) and not self.constant:
            gap = self[1] if int(self.addresses[0]) in self.tape.unwritten else self[1] - self[0]
            second = self.tape.record(ops.LOGISTIC, [gap])
            shares = self.tape.term([second.next_row(), second])
        return self.tape.with_logarithm(shares, logarithms)

    def next_row(self) -> "Term":
        return self.rearranged(lambda a: a + self.tape.row)

    def max(self, axis: int) -> "Term":
        if not self.constant:
            self._not_smooth()
        operands = np.moveaxis(self.addresses, axis, 0)
        entries = np.concatenate([0 * operands[:1], operands], dtype=np.int32)
        return self.tape.record_entries(ops.MAXIMUM, entries, True, self.needs)

    def reported_derivative(self, r: int) -> "Term":
        """Of a variable, for use in outputs only."""
        self.tape.reported_derivatives = max(self.tape.reported_derivatives, r + 1)
        return self.rearranged(lambda a: a - r)
