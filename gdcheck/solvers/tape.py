"""Tracing: running an equation once on placeholders, to record its operations as a Program."""

import functools
import itertools
import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.maths.dual import is_container
from gdcheck.solvers import program as ops
from gdcheck.solvers.program import Layout, Program
from gdcheck.solvers.records import body_of, kind_of, record_of, scheduled
from gdcheck.solvers.table import LARGE, Table
from gdcheck.solvers.term import Pole, Term, common_shape

_ROWS = {
    ops.SINE: 3,
    ops.EXP: 2,
    ops.LOG: 2,
    ops.SOFTMAX: 3,
    ops.LOGISTIC: 4,
    ops.SWITCH: 2,
    ops.FRICTION: 2,
    ops.CENTRE: 2,
}
_CLOCK = 1  # the bit of `needs` that stands for the time


class Tape:
    """Records a system y^(n) = f(t, y), or a map. Arrays that the equations mention become further inputs."""

    def __init__(self, degree: int, order: int, *, batched: bool, discrete: bool = False, tables: bool = False) -> None:
        self.tables = tables  # whether large arrays may be kept as Tables, which only float64 can run
        self.discrete, degree = discrete, 1 if discrete else degree
        self.degree, self.order, self.row = degree, order, degree + 1
        self.batched = batched  # whether such arrays end in the axes (time, case)
        self.scratch = degree + order + 2
        self.size = 2 * self.scratch
        self.inputs: list[np.ndarray] = []
        self.input_addresses: list[np.ndarray] = []
        self.logarithms: dict[int, int] = {}  # address: that of its logarithm
        self.logarithm_needs: dict[int, int] = {}
        self.distances: set[int] = set()  # variables that end the orbit when they reach 0
        self.unwritten: set[int] = set()  # rows that stay zero
        self.zero, self.one = Term(self, ops.ZERO, True), Term(self, ops.ONE, True)
        self.zero.is_zero = True
        self._literals: dict[float, Term] = {0: self.zero, 1: self.one}
        self._instructions: list[tuple[bytes, bool, int]] = [(b"", False, 0)]  # the first stands for the time
        self._recorded: dict[tuple[int, bool, tuple[int, ...], bytes], Term] = {}
        self._orders: dict[int, int] = {}
        self._forces: list[tuple[int, np.ndarray]] = []  # order, entries
        self._variables: list[bytes] = []
        self._field_needs = 0
        self._relative = self.has_tables = False
        self._matrices: list[tuple[int, np.ndarray, Callable[[], np.ndarray]]] = []  # bit of `needs`, address, value
        self.reported_derivatives = 1
        self.zero_row, self._has_zeros = Term(self, self._allocate((), self.row, 1), False), False
        self.time = Term(self, self._variable_rows((), 1), False, _CLOCK)

    def variable(self, *initial: Any, ends_at_zero: bool = False, absolute: bool = False) -> Term:
        """An unknown of order n, from its first n derivatives at time 0.

        It keeps its digits however small it gets. If only its `absolute` error matters, steps are longer and cheaper.
        """
        starts = [self.term(value) for value in initial]
        n = len(starts)
        variable = Term(self, self._variable_rows(starts[0].shape, n), False)
        self._orders[int(variable.addresses.flat[0])] = n
        kind = ops.DISTANCE if ends_at_zero else ops.SCORE if absolute else ops.VARIABLE
        self._variables.append(record_of(kind, _entries([variable, *starts])))
        self.distances.update(variable.addresses.flat if ends_at_zero else ())
        self._relative |= kind == ops.VARIABLE
        self._field_needs |= _needs(starts)
        return variable

    def scores(self, *initial: Any) -> Term:
        """A vector of unknowns that matter only up to a common term. Of two, the first is kept at zero.

        With more, a score that falls far behind the others would take the digits of their differences with it.
        """
        starts = [self.term(value) for value in initial]
        if starts[0].shape != (2,):
            return self.variable(*starts, absolute=True)
        unwritten = self._variable_rows((), len(starts))
        self.unwritten.add(int(unwritten))
        difference = self.variable(*(start[1] - start[0] for start in starts), absolute=True)
        return Term(self, [unwritten, difference.addresses], False)

    def drive(self, variable: Term, highest_derivative: Any) -> None:
        """For a map, give the next value."""
        force = self.term(highest_derivative).varying()
        if force.shape not in (variable.shape, ()):
            raise InputError(f"an equation gives shape {force.shape} for a variable of shape {variable.shape}")
        pole = force.pole if force.pole and force.pole.has_base(variable) and not self.discrete else None
        is_pair = int(variable.addresses.flat[0]) in self.unwritten
        if pole and is_pair and np.ptp(pole.weight.addresses):
            pole = None
        force = (pole.regular.varying() if pole else force).distributed()
        if is_pair:
            variable, force = variable[1], self._difference(force.broadcast_to((2,)))
        if pole:
            weight = pole.weight.ravel()[0] if is_pair else pole.weight
            force = self.record(ops.FRICTION, [force, variable, self.time, weight])
        # A force that is a sum goes straight into the variable's row, and is not stored.
        entries, needs = force.sum_of or (_entries([self.zero, self.zero, self.one, force]), force.needs)
        entries, given = np.empty((len(entries), *variable.shape), np.int32), entries
        entries.T[...], entries[0] = given.T, variable.addresses
        self._forces.append((self._orders.pop(int(variable.addresses.flat[0])), entries))
        self._field_needs |= needs

    def _difference(self, pair: Term) -> Term:
        """pair[1] - pair[0]; as one sum if both are sums over the same operands."""
        if pair.sum_of is None or np.diff(pair.sum_of[0][3::2]).any():
            return pair[1] - pair[0]
        both, needs = pair.sum_of
        entries, factors = both[:, 0].copy(), Term(self, both[[1, *range(2, len(both), 2)]], True, needs)
        gaps = factors[:, 1] - factors[:, 0]
        entries[0], entries[1], entries[2::2] = ops.ZERO, gaps.addresses[0], gaps.addresses[1:]
        return self.record_entries(ops.LINEAR, entries, False, gaps.needs)

    def input(self, array: np.ndarray) -> Term:
        """A constant that differs from case to case: an array that ends in the axes (1, case)."""
        if self.tables and array.ndim > 3 and math.prod(array.shape[:-2]) >= LARGE:
            self.has_tables = True
            return Table(self, list(np.moveaxis(array[..., 0, :].astype(float, copy=False), -1, 0)))
        return self.entries_of(array)

    def matrix_product(self, panels: Callable[[], np.ndarray], rows: int, vector: Term) -> Term:
        place = self._allocate((), 1)
        self._matrices.append((len(self._instructions), place, panels))
        results = self._allocate((-(-rows // ops.PANEL) * ops.PANEL,), self.row, 1)[:rows]
        free = self._allocate((), 2 * len(vector) + 2 * ops.PANEL)
        entries = np.concatenate([np.array([results[0], place, rows, free], np.int32), vector.addresses])
        self._instructions.append((record_of(ops.MATRIX, entries), vector.constant, vector.needs))
        return Term(self, results, vector.constant, vector.needs | 1 << len(self._instructions) - 1)

    def entries_of(self, array: np.ndarray) -> Term:
        addresses = self._allocate(array.shape[:-2], 1)
        self.inputs.append(array)
        self.input_addresses.append(addresses.ravel())
        return Term(self, addresses, True)

    def term(self, value: Any) -> Term:
        if isinstance(value, Term):
            return value
        if isinstance(value, (int, float, np.integer)):
            if value not in self._literals:
                self._literals[float(value)] = Term(self, self._allocate((), 1), True)
            return self._literals[float(value)]
        if is_container(value):
            return self._stack([self.term(entry) for entry in value])
        array = np.asarray(value)
        if array.dtype.kind not in "biufO" or value is None:
            raise InputError(f"an equation must give numbers, not {value!r}")
        return self.input(array if self.batched and array.shape[-2:-1] == (1,) else array[..., None, None])

    def _stack(self, entries: list[Term]) -> Term:
        constant = all(entry.constant for entry in entries)
        rows = entries if constant else [entry.varying() for entry in entries]
        stacked = Term(self, _entries(rows), constant, _needs(rows))
        if any(entry.pole for entry in entries):
            poles = [[part.broadcast_to(stacked.shape[1:]) for part in entry.as_pole()] for entry in entries]
            regular, weight, base = map(list, zip(*poles))
            bases = Term(self, _entries(base), all(part.constant for part in base))
            stacked.pole = Pole(self._stack(regular), self._stack(weight), bases)
        return stacked

    def record(self, kind: int, operands: list[Term], constant: bool = True) -> Term:
        needs = 0
        for operand in operands:
            constant, needs = constant and operand.constant, needs | operand.needs
        return self.record_entries(kind, _entries([self.zero, *operands]), constant, needs)

    def record_entries(self, kind: int, entries: np.ndarray, constant: bool, needs: int) -> Term:
        """entries[0] is zero, and is filled in with the result's addresses."""
        key = (kind, constant, entries.shape, entries.tobytes())
        if (term := self._recorded.get(key)) is None:
            rows = _ROWS.get(kind, 1)
            slots, first = (1, 0) if constant and (rows == 1 or kind in (ops.EXP, ops.LOG)) else (rows * self.row, 1)
            entries[0] = result = self._allocate(entries.shape[1:], slots, first)
            computed = entries
            if self._has_zeros and not constant:
                computed, result = self._without_zeros(kind, entries)
            term = self._recorded[key] = Term(self, result, constant, needs | 1 << len(self._instructions))
            term.sum_of = (entries, needs) if kind == ops.LINEAR else None
            self._instructions.append((record_of(kind, computed) if computed.size else b"", constant, needs))
        return term

    def zeros_where(self, condition: np.ndarray, term: Term) -> Term:
        self._has_zeros = True
        return Term(self, np.where(condition, self.zero_row.addresses, term.addresses), False, term.needs)

    def _without_zeros(self, kind: int, entries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The entries that have to be computed, and where all results are. The diagonal of u[:, None] - u is 0."""
        table, zero = entries.reshape(len(entries), -1), self.zero_row.addresses
        if kind in (ops.LINEAR, ops.PRODUCT):
            pairs = table[2:].reshape(-1, 2, table.shape[1])
            vanish = (pairs == zero).any(axis=1)
            is_zero = vanish.all(axis=0) & (table[1] == ops.ZERO)
            order = np.argsort(vanish, axis=0, kind="stable")[: len(vanish) - vanish.sum(axis=0).min()]
            table = np.vstack([table[:2], *np.take_along_axis(pairs, order[:, None], axis=0)])
        else:
            operands = table[1 if kind == ops.SWITCH else 2 :]
            is_zero = (operands == zero).all(axis=0) & (kind in (ops.SWITCH, ops.SELECT, ops.LARGER))
        return table[:, ~is_zero], np.where(is_zero, zero, table[0]).reshape(entries.shape[1:])

    def with_logarithm(self, value: Term, logarithm: Term) -> Term:
        addresses = value.addresses.ravel().tolist()
        self.logarithms.update(zip(addresses, logarithm.addresses.ravel().tolist()))
        self.logarithm_needs.update(dict.fromkeys(addresses, logarithm.needs))
        return Term(self, value.addresses, value.constant, value.needs)

    def finish(self, outputs: Sequence[Any]) -> Program:
        terms = [self.term(output).varying() for output in outputs]

        def stream(wanted: int, constant: bool) -> list[tuple[int, int, bytes]]:
            return [
                (1 << i, needs, record)
                for i, (record, is_constant, needs) in enumerate(self._instructions)
                if wanted >> i & 1 and is_constant == constant and record
            ]

        field, report = self._field_needs, _needs(terms)
        if (field | report) & _CLOCK:
            self._variables.append(record_of(ops.SCORE, _entries([self.time, self.zero])))
            tick = [self.one, self.time] if self.discrete else []
            self._forces.append((1, _entries([self.time, self.one, *tick])))
        ordinary = len(self.inputs)
        for bit, place, panels in self._matrices:
            if (field | report) >> bit & 1:
                self.inputs.append(panels())
                self.input_addresses.append(place.ravel())
        instructions = stream(field | report, True), stream(field, False), stream(report, False)
        streams = [[record for _, _, record in each] for each in instructions]
        streams += [[record_of(*force) for force in sorted(self._forces, key=operator.itemgetter(0))], self._variables]
        streams.append([record for record in streams[1] if kind_of(record) in ops.GUARDED])
        kinks = b"".join(body_of(record) for record in streams[1] if kind_of(record) == ops.SWITCH)
        if not kinks:  # which are settled in the order of their records
            streams[1] = scheduled(instructions[1])
        streams.append([kinks, bytes(4)])  # walking a stream reads two words past its END
        parts = [np.frombuffer(b"".join([*stream, struct.pack("i", ops.END)]), np.int32) for stream in streams]
        positions = itertools.accumulate(map(len, parts[:-1]), initial=0)
        traits = self.discrete, len(kinks) // 8, self._relative or field & _CLOCK, self.reported_derivatives
        return Program(
            np.concatenate(parts),
            Layout._make([*positions, self.degree, self.order, self.scratch, self.size, *map(int, traits)]),
            {value: int(term.addresses) for value, term in self._literals.items()},
            np.concatenate([*self.input_addresses, np.empty(0, np.int32)]),
            np.concatenate([term.addresses.ravel() for term in terms], dtype=np.int32),
            [term.shape for term in terms],
            range(ordinary, len(self.inputs)),
        )

    def close(self) -> list[np.ndarray]:
        """Returns the inputs. The tape lets go of its terms, which point back at it and would wait for a collection."""
        inputs = self.inputs
        vars(self).clear()
        return inputs

    def _variable_rows(self, shape: tuple[int, ...], order: int) -> np.ndarray:
        return self._allocate(shape, 2 * order + self.degree, order)

    def _allocate(self, shape: tuple[int, ...], slots: int, first: int = 0) -> np.ndarray:
        start, self.size = self.size + first, self.size + math.prod(shape) * slots
        limits.require_at_most("numbers in the series of these equations", self.size, limits.SOLVER_NUMBERS)
        addresses = np.arange(start, self.size + first, slots, dtype=np.int32)
        return addresses if len(shape) == 1 else addresses.reshape(shape)


def _entries(operands: list[Term]) -> np.ndarray:
    entries = np.empty((len(operands), *common_shape(*[operand.shape for operand in operands])), np.int32)
    for i, operand in enumerate(operands):
        entries[i] = operand.addresses
    return entries


def _needs(terms: list[Term]) -> int:
    return functools.reduce(operator.or_, [term.needs for term in terms], 0)
