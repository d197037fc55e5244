"""A numba type for a vector of float64 values, so that scalar-looking code compiles to the vector instructions."""

import itertools
from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import lower_builtin, models, overload, register_model, type_callable

from gdcheck.solvers import primitives
from gdcheck.solvers.native import floats
from gdcheck.solvers.native.calling import WIDTH
from gdcheck.solvers.native.instructions import EMITTERS, Emitter, any_set, constant, set_lanes, spread, vector_of
from gdcheck.solvers.program import ZERO
from gdcheck.solvers.scalars import Number

OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class LanesType(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"lanes{width}")
        self.width = width


LANES = LanesType(WIDTH)
register_model(LanesType)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, vector_of(lanes.width)))


def _lanes_among(arguments: Sequence[types.Type]) -> LanesType | None:
    return next((argument for argument in arguments if isinstance(argument, LanesType)), None)


def _define(function: Callable[..., object], count: int, emit: Emitter, result: types.Type | None = None) -> None:
    """Let `function` take lanes, and plain numbers beside them."""

    def result_type(*arguments: types.Type) -> types.Type | None:
        return _lanes_among(arguments) and (result or _lanes_among(arguments))

    typers = [lambda a: result_type(a), lambda a, b: result_type(a, b), lambda a, b, c: result_type(a, b, c)]
    type_callable(function)(lambda _: typers[count - 1])

    def lower(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]) -> ir.Value:
        def as_lanes(value: ir.Value, numba_type: types.Type) -> ir.Value:
            if isinstance(numba_type, LanesType):
                return value
            vector = context.get_value_type(_lanes_among(signature.args))
            return spread(builder, context.cast(builder, value, numba_type, types.float64), vector)

        return emit(builder, *map(as_lanes, values, signature.args))

    for signature in itertools.product([LanesType, types.Number, types.Boolean], repeat=count):
        if LanesType in signature:
            lower_builtin(function, *signature)(lower)


def zero_like(a: Number) -> Number:
    """0 in every lane."""
    raise NotImplementedError


def lane_bits(mask: Number) -> int:
    """A bit for each lane that is not 0."""
    raise NotImplementedError


def _first_lane(a: Number) -> float:
    raise NotImplementedError


for _count, _emitters in EMITTERS.items():
    for _function, _emit in _emitters.items():
        _define(_function, _count, _emit)
_define(primitives.anywhere, 1, any_set, types.boolean)
_define(lane_bits, 1, set_lanes, types.int64)
_define(zero_like, 1, lambda builder, a: constant(a, 0))
_define(_first_lane, 1, lambda builder, a: builder.extract_element(a, ir.IntType(32)(0)), types.float64)
# Known to be the same in all lanes, these take one register or none.
_UNIFORM: dict[Callable[..., object], Callable[..., object]] = {
    primitives.zero: lambda c: zero_like(c[ZERO]),
    primitives.one_over: lambda c, k: _first_lane(c[k]),
}
for _function, _body in (floats.ON_LANES | _UNIFORM).items():
    overload(_function, jit_options=OPTIONS | {"forceinline": True}, strict=False)(
        (lambda body: lambda *_: body)(_body)
    )


@lower_builtin(primitives.never_inline)
def _never_inline(context: BaseContext, builder: ir.IRBuilder, *_: object) -> ir.Value:
    builder.function.attributes.discard("alwaysinline")  # which numba passes on from a caller
    builder.function.attributes.add("noinline")
    return context.get_dummy_value()


type_callable(primitives.never_inline)(lambda _: lambda: types.void)
