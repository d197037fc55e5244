"""The memory of the lanes, as a numba type: c[address] is all lanes of a slot, and c[address, lane] is one number.

Unlike an array, it is neither reference-counted nor checked for negative indices.
"""

import operator
from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from gdcheck.solvers.instructions import HALF, HALF_WIDTH, load, store
from gdcheck.solvers.lanes import LANES

Values = Sequence[ir.Value]
Intrinsic = tuple[Signature, Callable[[BaseContext, ir.IRBuilder, Signature, Values], ir.Value]]
_HALVES = ir.ArrayType(HALF.as_pointer(), 2)


class MemoryType(types.Type):
    pass


MEMORY = MemoryType("memory")
register_model(MemoryType)(lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, _HALVES))


def _pointers(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> list[ir.Value]:
    halves, index, kind = [builder.extract_value(values[0], i) for i in range(2)], values[1], signature.args[1]
    if isinstance(kind, types.Integer):
        return [builder.gep(half, [context.cast(builder, index, kind, types.int64)], inbounds=True) for half in halves]
    address, lane = (context.cast(builder, builder.extract_value(index, i), kind[i], types.int64) for i in range(2))
    half = builder.select(builder.icmp_signed("<", lane, lane.type(HALF_WIDTH)), *halves)
    numbers = builder.bitcast(builder.gep(half, [address]), ir.DoubleType().as_pointer())
    return [builder.gep(numbers, [builder.and_(lane, lane.type(HALF_WIDTH - 1))])]


def _entry_type(memory: types.Type, index: types.Type) -> types.Type | None:
    return None if memory != MEMORY else LANES if isinstance(index, types.Integer) else types.float64


def _get(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
    return load(builder, _pointers(context, builder, signature, values))


def _set(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
    value = context.cast(builder, values[2], signature.args[2], _entry_type(*signature.args[:2]))
    store(builder, value, _pointers(context, builder, signature, values))
    return context.get_dummy_value()


type_callable(operator.getitem)(lambda _: lambda memory, index: _entry_type(memory, index))
type_callable(operator.setitem)(lambda _: lambda memory, index, value: types.void if memory == MEMORY else None)
for _index in (types.Integer, types.BaseTuple):
    lower_builtin(operator.getitem, MemoryType, _index)(_get)
    lower_builtin(operator.setitem, MemoryType, _index, types.Any)(_set)


@intrinsic
def memory_at(_: object, lower: types.Type, upper: types.Type) -> Intrinsic:
    """From the addresses of the two halves, which are multiples of 64."""

    def emit(context: BaseContext, builder: ir.IRBuilder, _: Signature, values: Values) -> ir.Value:
        first, second = (builder.inttoptr(address, HALF.as_pointer()) for address in values)
        return builder.insert_value(builder.insert_value(_HALVES(None), first, 0), second, 1)

    return MEMORY(types.int64, types.int64), emit


@intrinsic
def lower_half(_: object, memory: types.Type) -> Intrinsic:
    def emit(context: BaseContext, builder: ir.IRBuilder, _: Signature, values: Values) -> ir.Value:
        return builder.ptrtoint(builder.extract_value(values[0], 0), ir.IntType(64))

    return types.int64(memory), emit


@intrinsic
def pointer_to(_: object, address: types.Type, like: types.Type) -> Intrinsic:
    pointer = types.CPointer(like.instance_type)

    def emit(context: BaseContext, builder: ir.IRBuilder, _: Signature, values: Values) -> ir.Value:
        return builder.inttoptr(values[0], context.get_value_type(pointer))

    return pointer(address, like), emit


@intrinsic
def call(_: object, address: types.Type, memory: types.Type) -> Intrinsic:
    """The unrolled routine that starts at this address."""
    routine = ir.FunctionType(ir.VoidType(), [HALF.as_pointer()]).as_pointer()

    def emit(context: BaseContext, builder: ir.IRBuilder, _: Signature, values: Values) -> ir.Value:
        builder.call(builder.inttoptr(values[0], routine), [builder.extract_value(values[1], 0)])
        return context.get_dummy_value()

    return types.void(address, memory), emit
