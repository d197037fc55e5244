"""Tracing: running an equation once on placeholders, to record its operations as a Program."""

import functools
import itertools
import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gdcheck.errors import InputError
from gdcheck.maths.dual import is_container
from gdcheck.maths.symbolic import Symbolic
from gdcheck.solvers import program as ops
from gdcheck.solvers.program import Layout, Program

_ROWS = {ops.SINE: 2, ops.SOFTMAX: 2}
_common_shape = functools.lru_cache(1024)(np.broadcast_shapes)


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
            shape = _common_shape(self.shape, other.shape)
            return tape.zero.rearranged(lambda a: np.broadcast_to(a, shape)) if shape else tape.zero
        kind = ops.LINEAR if self.constant or other.constant else ops.PRODUCT
        return tape.record(kind, [tape.zero, *((self, other) if self.constant else (other, self))])

    def dot_along_first_axis(self, other: "Term") -> "Term":
        a, b = (self, other) if self.constant else (other, self)
        shape = _common_shape(a.shape, b.shape)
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
        return self.rearranged(lambda _: np.array(known, np.int32).reshape(self.shape))

    def sin(self) -> "Term":
        return self.tape.record(ops.SINE, [self])

    def cos(self) -> "Term":
        return self.sin().next_row()

    def softmax(self) -> "Term":
        if self.ndim != 1:
            raise InputError(f"softmax takes a vector, not an array of shape {self.shape}")
        shares = self.tape.record(ops.SOFTMAX, [self])
        return self.tape.with_logarithm(shares, shares.next_row())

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


class Tape:
    """Records a system y^(n) = f(y). Arrays that the equations mention become further inputs."""

    def __init__(self, degree: int, order: int, *, batched: bool) -> None:
        self.degree, self.order, self.row = degree, order, degree + 1
        self.batched = batched  # whether such arrays end in the axes (time, case)
        self.scratch = degree + order + 2
        self.size = 2 * self.scratch
        self.inputs: list[np.ndarray] = []
        self.input_addresses: list[np.ndarray] = []
        self.logarithms: dict[int, int] = {}
        self.zero, self.one = Term(self, ops.ZERO, True), Term(self, ops.ONE, True)
        self._literals: dict[float, Term] = {0: self.zero, 1: self.one}
        self._instructions: list[tuple[bytes, bool]] = []
        self._recorded: dict[tuple[int, bool, tuple[int, ...], bytes], Term] = {}
        self._orders: dict[int, int] = {}
        self._forces: list[bytes] = []
        self._variables: list[bytes] = []
        self._field_needs = 0
        self.reported_derivatives = 1

    def variable(self, *initial: Any, ends_at_zero: bool = False) -> Term:
        """An unknown of order n, from its first n derivatives at time 0."""
        starts = [self.term(value) for value in initial]
        n = len(starts)
        variable = Term(self, self._allocate(starts[0].shape, 2 * n + self.degree, n), False)
        self._orders[int(variable.addresses.flat[0])] = n
        self._variables.append(_record(ops.DISTANCE if ends_at_zero else ops.VARIABLE, _entries([variable, *starts])))
        self._field_needs |= _needs(starts)
        return variable

    def drive(self, variable: Term, highest_derivative: Any) -> None:
        force = self.term(highest_derivative).varying()
        if force.shape not in (variable.shape, ()):
            raise InputError(f"an equation gives shape {force.shape} for a variable of shape {variable.shape}")
        # A force that is a sum goes straight into the variable's row, and is not stored.
        entries, needs = force.sum_of or (_entries([self.zero, self.zero, self.one, force]), force.needs)
        entries = np.broadcast_to(entries.T, (*variable.shape[::-1], len(entries))).T.copy()
        entries[0] = variable.addresses
        self._forces.append(_record(self._orders.pop(int(variable.addresses.flat[0])), entries))
        self._field_needs |= needs

    def input(self, array: np.ndarray) -> Term:
        """A constant that differs from case to case: an array that ends in the axes (1, case)."""
        addresses = self._allocate(array.shape[:-2], 1)
        self.inputs.append(array)
        self.input_addresses.append(addresses.ravel())
        return Term(self, addresses, True)

    def term(self, value: Any) -> Term:
        if isinstance(value, Term):
            return value
        if isinstance(value, int | float | np.integer):
            if value not in self._literals:
                self._literals[float(value)] = Term(self, self._allocate((), 1), True)
            return self._literals[float(value)]
        if is_container(value):
            entries = [self.term(entry) for entry in value]
            constant = all(entry.constant for entry in entries)
            entries = entries if constant else [entry.varying() for entry in entries]
            return Term(self, _entries(entries), constant, _needs(entries))
        array = np.asarray(value)
        if array.dtype.kind not in "biufO" or value is None:
            raise InputError(f"an equation must give numbers, not {value!r}")
        return self.input(array if self.batched and array.shape[-2:-1] == (1,) else array[..., None, None])

    def record(self, kind: int, operands: list[Term], constant: bool = True) -> Term:
        needs = 0
        for operand in operands:
            constant, needs = constant and operand.constant, needs | operand.needs
        return self.record_entries(kind, _entries([self.zero, *operands]), constant, needs)

    def record_entries(self, kind: int, entries: np.ndarray, constant: bool, needs: int) -> Term:
        """entries[0] is zero, and is filled in with the result's addresses."""
        key = (kind, constant, entries.shape, entries.tobytes())
        if key not in self._recorded:
            rows = _ROWS.get(kind, 1)
            slots, first = (1, 0) if constant and rows == 1 else (rows * self.row, 1)
            entries[0] = result = self._allocate(entries.shape[1:], slots, first)
            self._recorded[key] = Term(self, result, constant, needs | 1 << len(self._instructions))
            self._recorded[key].sum_of = (entries, needs) if kind == ops.LINEAR else None
            self._instructions.append((_record(kind, entries), constant))
        return self._recorded[key]

    def with_logarithm(self, value: Term, logarithm: Term) -> Term:
        self.logarithms.update(zip(value.addresses.ravel().tolist(), logarithm.addresses.ravel().tolist()))
        return Term(self, value.addresses, value.constant, value.needs)

    def finish(self, outputs: Sequence[Any]) -> Program:
        terms = [self.term(output).varying() for output in outputs]

        def stream(needs: int, constant: bool) -> list[bytes]:
            return [
                record for i, (record, kind) in enumerate(self._instructions) if needs >> i & 1 and kind == constant
            ]

        field, report = self._field_needs, _needs(terms)
        streams = [stream(field | report, True), stream(field, False), stream(report, False)]
        streams += [self._forces, self._variables]
        parts = [np.frombuffer(b"".join([*stream, struct.pack("i", ops.END)]), np.int32) for stream in streams]
        setup, field, report, forces, variables = itertools.accumulate(map(len, parts[:-1]), initial=0)
        return Program(
            np.concatenate(parts),
            Layout(setup, field, report, forces, variables, self.degree, self.order, self.scratch, self.size),
            {value: int(term.addresses) for value, term in self._literals.items()},
            np.concatenate([*self.input_addresses, np.empty(0, np.int32)]),
            np.concatenate([term.addresses.ravel() for term in terms], dtype=np.int32),
            [term.shape for term in terms],
            self.reported_derivatives,
        )

    def _allocate(self, shape: tuple[int, ...], slots: int, first: int = 0) -> np.ndarray:
        start, self.size = self.size + first, self.size + math.prod(shape) * slots
        return np.arange(start, self.size + first, slots, dtype=np.int32).reshape(shape)


def _entries(operands: list[Term]) -> np.ndarray:
    shapes = {operand.shape for operand in operands} - {()}
    entries = np.empty((len(operands), *_common_shape(*shapes)), np.int32)
    for i, operand in enumerate(operands):
        entries[i] = operand.addresses
    return entries


def _needs(terms: list[Term]) -> int:
    needs = 0
    for term in terms:
        needs |= term.needs
    return needs


def _record(kind: int, entries: np.ndarray) -> bytes:
    table = entries.reshape(len(entries), -1).T
    return struct.pack("3i", kind, *table.shape) + table.tobytes()
