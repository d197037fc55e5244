"""The LLVM instructions for each primitive on WIDTH float64 values, one per orbit.

A comparison gives 1.0 or 0.0 in each lane. No operation mixes lanes, and LLVM may not reorder or fuse any: an orbit's
bits depend neither on its neighbours nor on how the code around an operation was compiled.
"""

import functools
import operator
from collections.abc import Callable, Sequence

from llvmlite import ir

from gdcheck.solvers import floats, primitives

# The memory has two parts, each for half the lanes, so that code which works on one half touches half as much cache.
WIDTH, HALF_WIDTH = 16, 8
vector_of = functools.partial(ir.VectorType, ir.DoubleType())
FLOATS, HALF = vector_of(WIDTH), vector_of(HALF_WIDTH)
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


def any_set(builder: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    bits = ir.IntType(mask.type.count)
    return builder.icmp_unsigned("!=", builder.bitcast(_is_set(builder, mask), bits), bits(0))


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
