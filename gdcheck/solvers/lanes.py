"""A numba type for WIDTH float64 values, one per orbit, so that scalar-looking code compiles to vector instructions.

A comparison gives 1.0 or 0.0 in each lane. No operation mixes lanes: an orbit does not depend on its neighbours.
"""

import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, overload, register_model, type_callable

from gdcheck.solvers import primitives
from gdcheck.solvers.primitives import Memory, Number, where, zero
from gdcheck.solvers.program import ZERO

WIDTH = 16
_FLOATS, _INTEGERS = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.IntType(64), WIDTH)
_OPTIONS = {"error_model": "numpy", "_nrt": False, "forceinline": True}


class LanesType(types.Type):
    pass


LANES = LanesType("lanes")
register_model(LanesType)(lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, _FLOATS))


def _define(function: Any, emit: Callable[..., Any], result: types.Type = LANES) -> None:
    """Let `function` take lanes, and plain numbers beside them, by emitting LLVM instructions."""

    def result_type(*arguments: types.Type) -> types.Type | None:
        return result if LANES in arguments else None

    typers = [lambda a: result_type(a), lambda a, b: result_type(a, b), lambda a, b, c: result_type(a, b, c)]
    count = emit.__code__.co_argcount - 1
    type_callable(function)(lambda _: typers[count - 1])

    def lower(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        def spread(value: Any, numba_type: types.Type) -> Any:
            if numba_type == LANES:
                return value
            number = context.cast(builder, value, numba_type, types.float64)
            first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

        return emit(builder, *map(spread, values, signature.args))

    for signature in itertools.product([LanesType, types.Number], repeat=count):
        if LanesType in signature:
            lower_builtin(function, *signature)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=("contract",))


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), _FLOATS(1.0), _FLOATS(0.0))


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any) -> Any:
        signature = ir.FunctionType(_FLOATS, [_FLOATS])
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f64"), [a])

    return emit


def _is_set(builder: Any, mask: Any) -> Any:
    return builder.fcmp_ordered("!=", mask, _FLOATS(0.0))


def _any_set(builder: Any, mask: Any) -> Any:
    return builder.icmp_unsigned("!=", builder.bitcast(_is_set(builder, mask), ir.IntType(WIDTH)), ir.IntType(WIDTH)(0))


def _flush(builder: Any, a: Any, limit: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", _llvm("fabs")(builder, a), limit), _FLOATS(0), a)


def _zero_like(a: Number) -> Number:
    """0 in every lane."""


def _first_lane(a: Number) -> Number:
    """As a plain number."""


def _power_of_two(n: Number) -> Number:
    """2^n for a whole n in [-1022, 1023]."""


def _emit_power_of_two(builder: Any, n: Any) -> Any:
    biased = builder.bitcast(builder.fadd(n, _FLOATS(2.0**52 + 1023)), _INTEGERS)
    return builder.bitcast(builder.shl(biased, _INTEGERS(52)), _FLOATS)


def _binary_log(a: Number) -> Number:
    """For a normal a > 0: log2(a) at powers of two, and linear between them."""


def _emit_binary_log(builder: Any, a: Any) -> Any:
    leading_bits = builder.lshr(builder.bitcast(a, _INTEGERS), _INTEGERS(32))
    as_float = builder.bitcast(builder.or_(leading_bits, builder.bitcast(_FLOATS(2.0**32), _INTEGERS)), _FLOATS)
    return builder.fsub(as_float, _FLOATS(2.0**32 + 1023))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _arithmetic(_instruction))
    _define(getattr(operator, "i" + _name), _arithmetic(_instruction))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "eq": "=="}.items():
    _define(getattr(operator, _name), _comparison(_symbol))
for _function in (math.floor, primitives.sin, primitives.cos, primitives.sqrt):
    _define(_function, _llvm(_function.__name__))
_define(abs, _llvm("fabs"))
for _choice in (where, primitives.select):
    _define(_choice, lambda builder, mask, a, b: builder.select(_is_set(builder, mask), a, b))
_define(primitives.heaviside, lambda builder, a: _comparison(">")(builder, a, _FLOATS(0.0)))
_define(primitives.is_nan, lambda builder, a: builder.select(builder.fcmp_ordered("ord", a, a), _FLOATS(0), _FLOATS(1)))
_define(primitives.maximum, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(primitives.flush, _flush)
_define(primitives.anywhere, _any_set, types.boolean)
_define(_zero_like, lambda builder, a: _FLOATS(0.0))
_define(_first_lane, lambda builder, a: builder.extract_element(a, ir.IntType(32)(0)), types.float64)
_define(_power_of_two, _emit_power_of_two)
_define(_binary_log, _emit_binary_log)


@intrinsic
def pointer_to(_: Any, address: types.Type, like: types.Type) -> Any:
    """A bare pointer: unlike an array, it is neither reference-counted nor checked for negative indices."""
    pointer = types.CPointer(like.instance_type)

    def emit(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(pointer))

    return pointer(address, like), emit


# Known to be the same in all lanes, these take one register or none.
overload(primitives.zero, jit_options=_OPTIONS, strict=False)(lambda c: lambda c: _zero_like(c[ZERO]))
overload(primitives.one_over, jit_options=_OPTIONS, strict=False)(lambda c, k: lambda c, k: _first_lane(c[k]))


@overload(primitives.convolve, jit_options=_OPTIONS)
def _convolve(c: Memory, up: int, down: int, count: int, weighted: bool) -> Callable[..., tuple[Number, Number]]:
    def convolve(c: Memory, up: int, down: int, count: int, weighted: bool) -> tuple[Number, Number]:
        if count == 0:
            return zero(c), zero(c)
        previous, ahead, weight = c[down], zero(c), 1.0
        total = c[up] * previous
        for j in range(1, count):
            weight += 1
            a, b = c[up + j] * weight if weighted else c[up + j], c[down - j]
            total, ahead, previous = total + a * b, ahead + a * previous, b
        return total, ahead

    return convolve


# LLVM would call the C library once per lane for exp and log, which would take a third of the solver's time.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_EXP_SERIES = tuple(1 / math.factorial(j) for j in range(13, 1, -1))
_ATANH_SERIES = tuple(2 / j for j in range(19, 1, -2))


@overload(primitives.exp, jit_options=_OPTIONS)
def _exp(a: Number) -> Callable[..., Number]:
    def exp(a: Number) -> Number:
        n: Number = math.floor(a * 1.4426950408889634 + 0.5)
        rest = a - n * _LN2_HIGH - n * _LN2_LOW
        square = rest * rest
        odd, even = square * _EXP_SERIES[0] + _EXP_SERIES[2], square * _EXP_SERIES[1] + _EXP_SERIES[3]
        for j in range(4, 12, 2):  # two chains, which the processor runs side by side
            odd, even = odd * square + _EXP_SERIES[j], even * square + _EXP_SERIES[j + 1]
        series = 1 + (rest + square * (even + rest * odd))
        return where(a < -708, 0, where(a < 709, series * _power_of_two(n), a * math.inf))

    return exp


@overload(primitives.rough_log, jit_options=_OPTIONS)
def _rough_log(a: Number) -> Callable[..., Number]:
    def rough_log(a: Number) -> Number:
        return _binary_log(a) * _LN2_HIGH + 0.03

    return rough_log


@overload(primitives.log, jit_options=_OPTIONS)
def _log(a: Number) -> Callable[..., Number]:
    def log(a: Number) -> Number:
        tiny = a < 1e-290
        scaled = where(tiny, a * 2.0**200, a)
        n: Number = math.floor(_binary_log(scaled * math.sqrt(2)))
        f = scaled * _power_of_two(0 - n) - 1
        n -= 200 * tiny
        s = f / (2 + f)
        square = s * s
        series = square * (2 / 21) + _ATANH_SERIES[0]
        for j in range(1, 9):
            series = series * square + _ATANH_SERIES[j]
        result = n * _LN2_HIGH + (f - (s * (f - series * square) - n * _LN2_LOW))
        return where(a > 0, where(a < 6e307, result, a * math.inf), where(a == 0, a - math.inf, a * math.nan))

    return log
