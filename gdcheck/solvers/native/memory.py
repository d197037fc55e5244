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

from gdcheck.solvers import primitives
from gdcheck.solvers.native.calling import HALF_WIDTH
from gdcheck.solvers.native.instructions import convolve, load, store, vector_of
from gdcheck.solvers.native.lanes import LanesType

Values = Sequence[ir.Value]
Intrinsic = tuple[Signature, Callable[[BaseContext, ir.IRBuilder, Signature, Values], ir.Value]]


class MemoryType(types.Type):
    """Of WIDTH lanes in two parts, or of one lane."""

    def __init__(self, width: int) -> None:
        super().__init__(f"memory{width}")
        self.width, self.part_width = width, min(width, HALF_WIDTH)
        self.parts = ir.ArrayType(vector_of(self.part_width).as_pointer(), width // self.part_width)


register_model(MemoryType)(lambda manager, memory: models.PrimitiveModel(manager, memory, memory.parts))


def _pointers(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> list[ir.Value]:
    (memory, kind), index = signature.args[:2], values[1]
    parts = [builder.extract_value(values[0], i) for i in range(memory.parts.count)]
    if isinstance(kind, types.Integer):
        return [builder.gep(part, [context.cast(builder, index, kind, types.int64)], inbounds=True) for part in parts]
    address, lane = (context.cast(builder, builder.extract_value(index, i), kind[i], types.int64) for i in range(2))
    part = builder.select(builder.icmp_signed("<", lane, lane.type(HALF_WIDTH)), parts[0], parts[-1])
    numbers = builder.bitcast(builder.gep(part, [address]), ir.DoubleType().as_pointer())
    return [builder.gep(numbers, [builder.and_(lane, lane.type(HALF_WIDTH - 1))])]


def _entry_type(memory: types.Type, index: types.Type) -> types.Type | None:
    if not isinstance(memory, MemoryType):
        return None
    return LanesType(memory.width) if isinstance(index, types.Integer) else types.float64


def _get(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
    return load(builder, _pointers(context, builder, signature, values))


def _set(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
    value = context.cast(builder, values[2], signature.args[2], _entry_type(*signature.args[:2]))
    store(builder, value, _pointers(context, builder, signature, values))
    return context.get_dummy_value()


type_callable(operator.getitem)(lambda _: lambda memory, index: _entry_type(memory, index))
type_callable(operator.setitem)(lambda _: lambda memory, index, value: _entry_type(memory, index) and types.void)
for _index in (types.Integer, types.BaseTuple):
    lower_builtin(operator.getitem, MemoryType, _index)(_get)
    lower_builtin(operator.setitem, MemoryType, _index, types.Any)(_set)


def _define_convolution(function: Callable[..., object], terms: int) -> None:
    def lower(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        up, down = (_pointers(context, builder, signature, [values[0], address]) for address in values[1:3])
        return context.make_tuple(builder, signature.return_type, convolve(builder, up, down, values[3], terms))

    type_callable(function)(lambda _: lambda memory, up, down, rounds: types.UniTuple(LanesType(memory.width), 2))
    lower_builtin(function, MemoryType, types.Integer, types.Integer, types.Integer)(lower)


_define_convolution(primitives.convolve, 1)
_define_convolution(primitives.convolve_pairs, 2)


@intrinsic(prefer_literal=True)
def memory_at(_: object, start: types.Type, slots: types.Type, first: types.Type, width: types.Literal) -> Intrinsic:
    """The memory of so many slots at `start`, a multiple of 64, with addresses counted from the slot `first`."""
    memory = MemoryType(width.literal_value)

    def emit(context: BaseContext, builder: ir.IRBuilder, _: Signature, values: Values) -> ir.Value:
        parts, part = memory.parts(None), builder.gep(builder.inttoptr(values[0], memory.parts.element), [values[2]])
        for i in range(memory.parts.count):
            parts, part = builder.insert_value(parts, part, i), builder.gep(part, [values[1]])
        return parts

    return memory(types.int64, types.int64, types.int64, width), emit


@intrinsic
def first_half(_: object, memory: MemoryType) -> Intrinsic:
    """Of the lanes, as a memory of its own."""
    half = MemoryType(memory.part_width)

    def emit(context: BaseContext, builder: ir.IRBuilder, _: Signature, values: Values) -> ir.Value:
        return builder.insert_value(half.parts(None), builder.extract_value(values[0], 0), 0)

    return half(memory), emit


@intrinsic
def address_of(_: object, memory: types.Type, slot: types.Type) -> Intrinsic:
    """In the first part."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        return builder.ptrtoint(_pointers(context, builder, signature, values)[0], ir.IntType(64))

    return types.int64(memory, slot), emit


@intrinsic
def pointer_to(_: object, address: types.Type, like: types.Type) -> Intrinsic:
    pointer = types.CPointer(like.instance_type)

    def emit(context: BaseContext, builder: ir.IRBuilder, _: Signature, values: Values) -> ir.Value:
        return builder.inttoptr(values[0], context.get_value_type(pointer))

    return pointer(address, like), emit


@intrinsic
def call(_: object, address: types.Type, memory: MemoryType) -> Intrinsic:
    """The unrolled routine that starts at this address."""
    routine = ir.FunctionType(ir.VoidType(), [memory.parts.element]).as_pointer()

    def emit(context: BaseContext, builder: ir.IRBuilder, _: Signature, values: Values) -> ir.Value:
        builder.call(builder.inttoptr(values[0], routine), [builder.extract_value(values[1], 0)])
        return context.get_dummy_value()

    return types.void(address, memory), emit
