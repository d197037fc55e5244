"""The LLVM instructions for each primitive on WIDTH float64 values, one per orbit.

A comparison gives 1.0 or 0.0 in each lane. No operation mixes lanes, and LLVM may not reorder or fuse any: an orbit's
bits depend neither on its neighbours nor on how the code around an operation was compiled.
"""

import contextlib
import functools
import operator
from collections.abc import Callable, Iterator, Sequence

from llvmlite import ir

from gdcheck.solvers import primitives
from gdcheck.solvers.native import floats
from gdcheck.solvers.native.calling import HALF_WIDTH, WIDTH

INDEX = ir.IntType(64)
vector_of = functools.partial(ir.VectorType, ir.DoubleType())
Emitter = Callable[..., ir.Value]  # of a builder and the operands


@functools.lru_cache(1024)
def _constant(width: int, digits: str) -> ir.Constant:
    return vector_of(width)(float.fromhex(digits))


def constant(like: ir.Value, number: float) -> ir.Constant:
    return _constant(like.type.count, float(number).hex())


@functools.cache
def _lanes(start: int, stop: int) -> ir.Constant:
    return ir.VectorType(ir.IntType(32), stop - start)([*range(start, stop)])


def load(builder: ir.IRBuilder, pointers: Sequence[ir.Value]) -> ir.Value:
    halves = [builder.load(pointer) for pointer in pointers]
    return builder.shuffle_vector(*halves, _lanes(0, WIDTH)) if len(halves) > 1 else halves[0]


def store(builder: ir.IRBuilder, value: ir.Value, pointers: Sequence[ir.Value]) -> None:
    for i, pointer in enumerate(pointers):
        lanes = _lanes(i * HALF_WIDTH, (i + 1) * HALF_WIDTH)
        builder.store(builder.shuffle_vector(value, value, lanes) if len(pointers) > 1 else value, pointer)


def _mask(builder: ir.IRBuilder, condition: ir.Value) -> ir.Value:
    return builder.select(condition, constant(condition, 1), constant(condition, 0))


def _comparison(symbol: str) -> Emitter:
    return lambda builder, a, b: _mask(builder, builder.fcmp_ordered(symbol, a, b))


def _intrinsic(name: str, builder: ir.IRBuilder, *operands: ir.Value) -> ir.Value:
    vector, module = operands[0].type, builder.module
    name = f"llvm.{name}.v{vector.count}f64"
    function = module.globals.get(name) or ir.Function(module, ir.FunctionType(vector, [vector] * len(operands)), name)
    return builder.call(function, operands)


def _is_set(builder: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    if isinstance(mask, ir.SelectInstr) and mask.lhs is constant(mask, 1) and mask.rhs is constant(mask, 0):
        return mask.cond
    return builder.fcmp_ordered("!=", mask, constant(mask, 0))


def set_lanes(builder: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    """A bit for each."""
    return builder.zext(builder.bitcast(_is_set(builder, mask), ir.IntType(mask.type.count)), INDEX)


def any_set(builder: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    return builder.icmp_unsigned("!=", set_lanes(builder, mask), INDEX(0))


def spread(builder: ir.IRBuilder, number: ir.Value, vector: ir.VectorType) -> ir.Value:
    first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


@contextlib.contextmanager
def loop(builder: ir.IRBuilder, count: ir.Value, *initial: ir.Value) -> Iterator[list[ir.Value]]:
    """The body runs `count` times. It is given its number and the carried values, and replaces those in the list."""
    before, body, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.cbranch(builder.icmp_signed(">", count, INDEX(0)), body, after)
    builder.position_at_end(body)
    starts = [INDEX(0), *initial]
    carried = [builder.phi(start.type) for start in starts]
    values: list[ir.Value] = [*carried]
    yield values
    values[0], last = builder.add(carried[0], INDEX(1)), builder.block
    builder.cbranch(builder.icmp_signed("!=", values[0], count), body, after)
    builder.position_at_end(after)
    for i, start in enumerate(starts):
        final, values[i] = values[i], builder.phi(start.type)
        for phi in carried[i], values[i]:
            phi.add_incoming(start, before)
            phi.add_incoming(final, last)


def convolve(
    builder: ir.IRBuilder, up: Sequence[ir.Value], down: Sequence[ir.Value], rounds: ir.Value, terms: int
) -> list[ir.Value]:
    """As in primitives.py, from pointers into each part of the memory. Each term of a round has its own two sums."""
    zero, fma = _constant(up[0].type.pointee.count * len(up), "0"), functools.partial(_intrinsic, "fmuladd", builder)

    def moved(pointers: Sequence[ir.Value], slots: int) -> list[ir.Value]:
        return [builder.gep(pointer, [INDEX(slots)]) for pointer in pointers]

    with loop(builder, rounds, *[zero] * (2 * terms + 1), *up, *down) as values:
        sums, (previous, *pointers) = values[1 : 2 * terms + 1], values[2 * terms + 1 :]
        rising, falling = pointers[: len(up)], pointers[len(up) :]
        for j in range(terms):
            a, b = load(builder, rising), load(builder, falling)
            sums[j], sums[terms + j], previous = fma(a, b, sums[j]), fma(a, previous, sums[terms + j]), b
            rising, falling = moved(rising, 1), moved(falling, -1)
        values[1:] = *sums, previous, *rising, *falling
    return [functools.reduce(builder.fadd, values[first : first + terms]) for first in (1, 1 + terms)]


def _select(builder: ir.IRBuilder, mask: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(_is_set(builder, mask), a, b)


def _flush(builder: ir.IRBuilder, a: ir.Value, limit: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("<", _intrinsic("fabs", builder, a), limit), constant(a, 0), a)


def _power_of_two(builder: ir.IRBuilder, n: ir.Value) -> ir.Value:
    integers = ir.VectorType(ir.IntType(64), n.type.count)
    biased = builder.bitcast(builder.fadd(n, constant(n, 2.0**52 + 1023)), integers)
    return builder.bitcast(builder.shl(biased, integers(52)), n.type)


def _binary_log(builder: ir.IRBuilder, a: ir.Value) -> ir.Value:
    integers = ir.VectorType(ir.IntType(64), a.type.count)
    leading_bits = builder.lshr(builder.bitcast(a, integers), integers(32))
    as_float = builder.bitcast(builder.or_(leading_bits, builder.bitcast(constant(a, 2.0**32), integers)), a.type)
    return builder.fsub(as_float, constant(a, 2.0**32 + 1023))


_FUNCTIONS = {abs: "fabs"} | {f: f.__name__ for f in (floats.floor, primitives.sin, primitives.cos, primitives.sqrt)}
# By the number of operands.
EMITTERS: dict[int, dict[Callable[..., object], Emitter]] = {
    1: {
        **{function: functools.partial(_intrinsic, name) for function, name in _FUNCTIONS.items()},
        primitives.heaviside: lambda builder, a: _comparison(">")(builder, a, constant(a, 0)),
        primitives.is_nan: lambda builder, a: _mask(builder, builder.fcmp_unordered("uno", a, a)),
        floats.power_of_two: _power_of_two,
        floats.binary_log: _binary_log,
    },
    2: {
        **dict.fromkeys([operator.add, operator.iadd], ir.IRBuilder.fadd),
        **dict.fromkeys([operator.sub, operator.isub], ir.IRBuilder.fsub),
        **dict.fromkeys([operator.mul, operator.imul], ir.IRBuilder.fmul),
        **dict.fromkeys([operator.truediv, operator.itruediv], ir.IRBuilder.fdiv),
        operator.lt: _comparison("<"),
        operator.le: _comparison("<="),
        operator.gt: _comparison(">"),
        operator.eq: _comparison("=="),
        primitives.maximum: lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b),
        primitives.flush: _flush,
    },
    3: {
        primitives.where: _select,
        primitives.select: _select,
        primitives.fma: functools.partial(_intrinsic, "fmuladd"),
    },
}
