"""Straight-line machine code for one program.

The routines that the kernel interprets are run once in Python, on values that write down each instruction. Loops and
addresses are then constants, and the arithmetic is the same, bit for bit.
"""

import functools
import operator
import types
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from llvmlite import binding, ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from gdcheck.solvers import floats, primitives
from gdcheck.solvers.instructions import EMITTERS, FLOATS, HALF, Emitter, any_set, constant, load, store
from gdcheck.solvers.program import Layout, Program
from gdcheck.solvers.routines import LANE_SLOTS, LIVE, ROUTINES, series

_REGISTERS = 24  # of HALF lanes each, for values that were just read or written
_LONG = 5  # terms of a convolution
_INDEX, _ROUTINE = ir.IntType(32), ir.FunctionType(ir.VoidType(), [HALF.as_pointer()])


@dataclass(eq=False, slots=True)
class _Value:
    builder: ir.IRBuilder
    value: ir.Value


def _recorded(emit: Emitter, reflected: bool = False) -> Callable[..., _Value]:
    def operation(*operands: _Value | float) -> _Value:
        like = next(operand for operand in operands if isinstance(operand, _Value))
        values = [a.value if isinstance(a, _Value) else constant(like.value, a) for a in operands]
        return _Value(like.builder, emit(like.builder, *(values[::-1] if reflected else values)))

    return operation


for _name in ("add", "sub", "mul", "truediv", "lt", "le", "gt", "eq"):
    setattr(_Value, f"__{_name}__", _recorded(EMITTERS[2][getattr(operator, _name)]))
    setattr(_Value, f"__r{_name}__", _recorded(EMITTERS[2][getattr(operator, _name)], reflected=True))


class _Memory:
    """The memory as one function sees it: one half of the lanes, or both."""

    def __init__(self, function: ir.Function, layout: Layout, both: bool) -> None:
        self.builder, self.starts = ir.IRBuilder(function.append_basic_block()), function.args
        self.layout, self.both = layout, both
        self.recent: dict[int, _Value] = {}

    def constant(self, number: float) -> _Value:
        return _Value(self.builder, constant((FLOATS if self.both else HALF)(None), number))

    def pointers(self, address: int, start: int = 0) -> list[ir.Value]:
        halves = [address, address + self.layout.size + LANE_SLOTS][: 1 + self.both]
        return [self.builder.gep(self.starts[start], [_INDEX(half)]) for half in halves]

    def __getitem__(self, address: int) -> _Value:
        if address < self.layout.scratch:
            return self.constant(address and 1 / address)
        value = self.recent.pop(address, None) or _Value(self.builder, load(self.builder, self.pointers(address)))
        return self._remember(address, value)

    def __setitem__(self, address: int, value: _Value) -> None:
        store(self.builder, value.value, self.pointers(address))
        self.recent.pop(address, None)
        self._remember(address, value)

    def _remember(self, address: int, value: _Value) -> _Value:
        self.recent[address] = value
        if len(self.recent) > _REGISTERS >> self.both:
            del self.recent[next(iter(self.recent))]
        return value


class _TwoRows(_Memory):
    """Addresses from 0 up are in the function's first argument, and those from -1 down in its second."""

    def __getitem__(self, address: int) -> _Value:
        return _Value(self.builder, load(self.builder, self.pointers(address + (address < 0), address < 0)))


def _convolve(c: _Memory, up: int, down: int, count: int, weighted: bool) -> tuple[_Value, ...]:
    """A long one is a call to shared code: a processor fetches new instructions more slowly than it runs them."""
    body = _on_values(floats.ON_LANES[primitives.convolve])
    if count < _LONG or c.both:
        return body(c, up, down, count, weighted)
    module, name, pair = c.builder.module, f"convolve_{count}_{weighted}", ir.LiteralStructType([HALF, HALF])
    if name not in module.globals:
        function = ir.Function(module, ir.FunctionType(pair, [HALF.as_pointer()] * 2), name)
        function.linkage, function.calling_convention = "internal", "fastcc"
        rows, result = _TwoRows(function, c.layout, False), pair(None)
        for i, part in enumerate(body(rows, 0, -1, count, weighted)):
            result = rows.builder.insert_value(result, part.value, i)
        rows.builder.ret(result)
    sums = c.builder.call(module.globals[name], c.pointers(up) + c.pointers(down))
    c.recent.clear()
    return tuple(_Value(c.builder, c.builder.extract_value(sums, i)) for i in range(2))


_PRIMITIVES: dict[object, Callable[..., object]] = {
    **{function: _recorded(emit) for emitters in EMITTERS.values() for function, emit in emitters.items()},
    primitives.convolve: _convolve,
    primitives.zero: lambda c: c.constant(0),
    primitives.one_over: lambda c, k: 1 / k,
    primitives.anywhere: lambda _: True,  # these routines ask only to save work
}


@functools.cache
def _on_values(function: types.FunctionType) -> Callable:
    """A copy that calls the recording primitives, and copies of the functions that it calls."""
    if function in _PRIMITIVES:
        return _PRIMITIVES[function]
    body = floats.ON_LANES.get(function, function)
    names = body.__globals__ | {"abs": _PRIMITIVES[abs]}
    for name in body.__code__.co_names:
        if isinstance(body.__globals__.get(name), types.FunctionType) and names[name] is not function:
            names[name] = _on_values(names[name])
    return types.FunctionType(body.__code__, names)


def _record(module: ir.Module, routine: Callable[..., None], program: Program) -> None:
    """Series are taken for half the lanes at a time, and then fit in the cache, unless there are very few of them."""
    layout = program.layout
    both = routine is not series or layout.discrete or layout.report - layout.field < 14
    function = ir.Function(module, _ROUTINE, routine.__name__ + ("" if both else "_half"))
    memory = _Memory(function, layout, bool(both))
    _on_values(routine)(program.code.tolist(), layout, memory)
    memory.builder.ret_void()
    if not both:
        whole = _Memory(ir.Function(module, _ROUTINE, routine.__name__), layout, True)
        for half, live in zip(whole.pointers(0), whole.pointers(layout.size + LIVE)):
            with whole.builder.if_then(any_set(whole.builder, whole.builder.load(live))):
                whole.builder.call(function, [half])
        whole.builder.ret_void()


class Unrolled:
    """`addresses` has one function for each routine. They last as long as this object."""

    def __init__(self, program: Program) -> None:
        module = ir.Module()
        for routine in ROUTINES:
            _record(module, routine, program)
        triple, cpu, features = cpu_target.target_context.codegen().magic_tuple()  # so that both fuse alike
        with global_compiler_lock:
            machine = binding.Target.from_triple(triple).create_target_machine(cpu, features, opt=1, jit=True)
            self._engine = binding.create_mcjit_compiler(binding.parse_assembly(str(module)), machine)
            self._engine.finalize_object()
        self.addresses = np.array([self._engine.get_function_address(routine.__name__) for routine in ROUTINES])
