"""LLVM code for one program.

The routines that the kernel interprets are run once in Python, on values that write down each instruction. Addresses
are then constants, only the loops over Taylor coefficients remain, and the arithmetic is the same, bit for bit.
"""

import functools
import operator
import types
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from llvmlite import ir

from gdcheck.solvers import primitives
from gdcheck.solvers.native import floats, instructions, routines
from gdcheck.solvers.native.calling import HALF_WIDTH, LANE_SLOTS, LIVE, WIDTH
from gdcheck.solvers.native.instructions import EMITTERS, INDEX, Emitter, any_set, constant, load, store, vector_of
from gdcheck.solvers.program import Layout, Program

_REGISTERS = 24  # of HALF_WIDTH lanes each, for values that were just read or written
_FEW_SLOTS = 1_200


@dataclass(eq=False, slots=True)
class _Value:
    builder: ir.IRBuilder
    value: ir.Value


@dataclass(frozen=True, slots=True)
class _Index:
    """A whole number that grows in the loop over coefficients: start + growth * (rounds so far)."""

    memory: "_Memory"
    start: int
    growth: int

    def __add__(self, other: int) -> "_Index":
        return _Index(self.memory, self.start + other, self.growth)

    __radd__ = __add__

    def __sub__(self, other: "int | _Value") -> "_Index | _Value":
        return _RECORDED[operator.sub](self, other) if isinstance(other, _Value) else self + -other

    def __floordiv__(self, two: int) -> "_Index":
        return _Index(self.memory, self.start // two, self.growth // two)

    def __and__(self, one: int) -> int:
        return self.start & one

    def __gt__(self, other: int) -> "_Value":
        return _RECORDED[operator.gt](self, other)


def _recorded(emit: Emitter, reflected: bool = False) -> Callable[..., _Value]:
    def operation(*operands: _Value | _Index | float) -> _Value:
        numbers = [a.memory.number(a) if isinstance(a, _Index) else a for a in operands]
        like = next(a for a in numbers if isinstance(a, _Value))
        values = [a.value if isinstance(a, _Value) else constant(like.value, a) for a in numbers]
        return _Value(like.builder, emit(like.builder, *(values[::-1] if reflected else values)))

    return operation


_RECORDED = {function: _recorded(emit) for emitters in EMITTERS.values() for function, emit in emitters.items()}
for _name in ("add", "sub", "mul", "truediv", "lt", "le", "gt", "eq"):
    setattr(_Value, f"__{_name}__", _recorded(EMITTERS[2][getattr(operator, _name)]))
    setattr(_Value, f"__r{_name}__", _recorded(EMITTERS[2][getattr(operator, _name)], reflected=True))


class _Memory:
    """The memory as one function sees it: all lanes, one half of them, or a single one."""

    def __init__(self, function: ir.Function, layout: Layout, width: int) -> None:
        self.builder, self.layout = ir.IRBuilder(function.append_basic_block()), layout
        self.vector, self.halves = vector_of(width), [0, layout.size + LANE_SLOTS][: 1 + (width == WIDTH)]
        self.bases = {0: function.args[0]}  # by growth
        self.rounds: ir.Value = None
        self.recent: dict[int | _Index, _Value] = {}
        self.numbers: dict[_Index, _Value] = {}

    def constant(self, number: float) -> _Value:
        return _Value(self.builder, constant(self.vector(None), number))

    def whole(self, index: int | _Index) -> ir.Value:
        if isinstance(index, int):
            return INDEX(index)
        return self.builder.add(self.builder.mul(self.rounds, INDEX(index.growth)), INDEX(index.start))

    def number(self, index: _Index) -> _Value:
        if index not in self.numbers:
            number = self.builder.sitofp(self.whole(index), ir.DoubleType())
            self.numbers[index] = _Value(self.builder, instructions.spread(self.builder, number, self.vector))
        return self.numbers[index]

    def pointers(self, address: int | _Index) -> list[ir.Value]:
        start, growth = (address, 0) if isinstance(address, int) else (address.start, address.growth)
        return [self.builder.gep(self.bases[growth], [INDEX(start + half)]) for half in self.halves]

    def __getitem__(self, address: int | _Index) -> _Value:
        if isinstance(address, int) and address < self.layout.scratch:
            return self.constant(address and 1 / address)
        value = self.recent.pop(address, None) or _Value(self.builder, load(self.builder, self.pointers(address)))
        return self._remember(address, value)

    def __setitem__(self, address: int | _Index, value: _Value) -> None:
        store(self.builder, value.value, self.pointers(address))
        self.recent.pop(address, None)
        self._remember(address, value)

    def _remember(self, address: int | _Index, value: _Value) -> _Value:
        """A coefficient is not read before it is complete, so two names for one slot do no harm."""
        self.recent[address] = value
        if len(self.recent) > _REGISTERS // len(self.halves):
            del self.recent[next(iter(self.recent))]
        return value

    def odd_numbers(self, stop: int) -> Iterator[_Index]:
        with instructions.loop(self.builder, INDEX(stop // 2)) as (self.rounds,):
            for growth in 1, 2:
                self.bases[growth] = self.builder.gep(self.bases[0], [self.whole(_Index(self, 0, growth))])
            self.recent.clear()
            yield _Index(self, 1, 2)
        self.recent.clear()

    def convolve(self, up: int, down: _Index, rounds: _Index, terms: int) -> list[_Value]:
        sums = instructions.convolve(self.builder, self.pointers(up), self.pointers(down), self.whole(rounds), terms)
        return [_Value(self.builder, total) for total in sums]


_PRIMITIVES: dict[Callable[..., object], Callable[..., object]] = {
    **_RECORDED,
    primitives.convolve: functools.partial(_Memory.convolve, terms=1),
    primitives.convolve_pairs: functools.partial(_Memory.convolve, terms=2),
    primitives.odd_numbers: _Memory.odd_numbers,
    primitives.zero: lambda c: c.constant(0),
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


def _record(module: ir.Module, name: str, program: Program, width: int) -> None:
    """Series are taken for half the lanes at a time, and then fit in the cache, unless there are very few of them."""
    layout, signature = program.layout, ir.FunctionType(ir.VoidType(), [vector_of(min(width, HALF_WIDTH)).as_pointer()])
    in_halves = name == "series" and width == WIDTH and layout.size > _FEW_SLOTS
    function = ir.Function(module, signature, name + "_half" * in_halves)
    memory = _Memory(function, layout, HALF_WIDTH if in_halves else width)
    _on_values(getattr(routines, name))(program.code.tolist(), layout, memory)
    memory.builder.ret_void()
    if in_halves:
        whole = _Memory(ir.Function(module, signature, name), layout, WIDTH)
        for half, live in zip(whole.pointers(0), whole.pointers(layout.size + LIVE)):
            with whole.builder.if_then(any_set(whole.builder, whole.builder.load(live))):
                whole.builder.call(function, [half])
        whole.builder.ret_void()


def llvm_code(program: Program, width: int, names: Sequence[str]) -> str:
    """With a function for each of these routines."""
    module = ir.Module()
    for name in names:
        _record(module, name, program, width)
    return str(module)
