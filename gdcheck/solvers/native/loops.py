"""The iterators of primitives.py, for numba."""

from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.imputils import RefType, _IternextResult, iternext_impl
from numba.core.typing import Signature
from numba.extending import lower_builtin, models, overload, register_model, type_callable

from gdcheck.solvers import primitives
from gdcheck.solvers.native.instructions import INDEX
from gdcheck.solvers.native.lanes import OPTIONS
from gdcheck.solvers.program import END

Step = tuple[ir.Value, ir.Value, list[ir.Value]]  # whether there is an item, the next position, and the item's numbers


class _Walk(types.SimpleIteratorType):
    """Its state is a position that moves, and the call's other arguments."""

    def __init__(self, name: str, item: types.Type, others: Sequence[types.Type]) -> None:
        super().__init__(name, item)
        self.members = [("position", types.EphemeralPointer(types.int64)), ("others", types.Tuple(others))]


register_model(_Walk)(lambda manager, walk: models.StructModel(manager, walk, walk.members))


def _next_number(builder: ir.IRBuilder, position: ir.Value, stop: ir.Value, stride: ir.Value) -> Step:
    return builder.icmp_signed("<", position, stop), builder.add(position, stride), [position]


def _next_record(builder: ir.IRBuilder, position: ir.Value, code: ir.Value) -> Step:
    """It reads two words past an END."""
    head = builder.gep(code, [position])
    kind, count, width = (builder.sext(builder.load(builder.gep(head, [INDEX(i)])), INDEX) for i in range(3))
    first = builder.add(position, INDEX(3))
    stop = builder.add(first, builder.mul(count, width))
    return builder.icmp_signed("!=", kind, INDEX(END)), stop, [kind, first, stop, width]


_NUMBERS = _Walk("every", types.int64, [types.int64] * 2)
_RECORDS = _Walk("records", types.UniTuple(types.int64, 4), [types.CPointer(types.int32)])
_STEPS: dict[_Walk, Callable[..., Step]] = {_NUMBERS: _next_number, _RECORDS: _next_record}
type_callable(primitives.every)(lambda _: lambda first, stop, stride: _NUMBERS)
type_callable(primitives.records)(lambda _: lambda code, position: _RECORDS)
overload(primitives.odd_numbers, jit_options=OPTIONS | {"forceinline": True}, strict=False)(
    lambda *_: lambda c, stop: range(1, stop, 2)
)


@lower_builtin(primitives.every, types.Integer, types.Integer, types.Integer)
@lower_builtin(primitives.records, types.CPointer, types.Integer)
def _begin(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]) -> ir.Value:
    walk = signature.return_type
    arguments = [
        context.cast(builder, value, kind, types.int64) if isinstance(kind, types.Integer) else value
        for value, kind in zip(values, signature.args)
    ]
    state = context.make_helper(builder, walk)
    state.position = cgutils.alloca_once_value(builder, arguments.pop(1 if walk is _RECORDS else 0))
    state.others = context.make_tuple(builder, walk.members[1][1], arguments)
    return state._getvalue()


@lower_builtin("iternext", _Walk)
@iternext_impl(RefType.UNTRACKED)
def _next(
    context: BaseContext,
    builder: ir.IRBuilder,
    signature: Signature,
    values: Sequence[ir.Value],
    result: _IternextResult,
) -> None:
    walk = signature.args[0]
    state = context.make_helper(builder, walk, values[0])
    others = cgutils.unpack_tuple(builder, state.others)
    is_valid, position, item = _STEPS[walk](builder, builder.load(state.position), *others)
    builder.store(position, state.position)
    result.set_valid(is_valid)
    result.yield_(item[0] if len(item) == 1 else context.make_tuple(builder, walk.yield_type, item))
