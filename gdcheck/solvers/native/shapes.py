"""When to unroll a program's routines. Results are the same either way."""

from typing import NamedTuple

from gdcheck.solvers.native import machine_code
from gdcheck.solvers.native.calling import ROUTINES
from gdcheck.solvers.program import Program

PATIENCE = 1.0  # a stage is compiled once a shape's work is so many times what that will take
_SECONDS_TO_LOAD = 2e-3
_MOST_SECONDS, _MOST_LINES = 1.0, 21_000  # LLVM does not stop for Ctrl-C


class Stage(NamedTuple):
    routines: tuple[str, ...]
    seconds: float  # to compile them, roughly


def _stages(program: Program) -> list[Stage]:
    """The first is quick to compile, and brings most of the gain."""
    words, layout = len(program.code), program.layout
    if layout.discrete:
        values = Stage(("values",), 0.03 + 1e-4 * words * (3 if layout.switches else 1))
        return [values, Stage(("start", "report"), values.seconds + 3e-4 * words)]
    series, rest = Stage(("series",), 3e-5 * layout.size + 2e-5 * words), 4e-4 * words * max(1, layout.order / 4) ** 1.5
    return [series, Stage(("start", "values", "step_size", "report", "advance"), series.seconds + rest)]


class Shape:
    """The programs that have the same code, and the address of each of their routines, or 0 while it is interpreted."""

    def __init__(self, key: bytes, width: int, stages: list[Stage]) -> None:
        self.addresses = dict.fromkeys(ROUTINES, 0)
        self._key, self._width, self._stages, self._seconds = key, width, stages, 0.0
        self._missed: set[Stage] = set()  # in the cache
        self._libraries: dict[Stage, machine_code.Library] = {}

    @property
    def is_unrolled(self) -> bool:
        return bool(self._libraries)

    def worked(self, program: Program, seconds: float, ahead: float) -> None:
        """So long, and the present batch will take `ahead` more."""
        self._seconds += seconds
        work = self._seconds + ahead
        for stage in self._stages if work > PATIENCE * _SECONDS_TO_LOAD else ():
            is_due = work > PATIENCE * stage.seconds
            if stage in self._libraries or (stage in self._missed and not is_due):
                continue
            key = repr(stage.routines).encode() + self._key
            if (found := machine_code.recall(key)) is None and is_due:
                from gdcheck.solvers.native.unrolling import llvm_code

                if (code := llvm_code(program, self._width, stage.routines)).count("\n") > _MOST_LINES:
                    self._stages = [other for other in self._stages if other != stage]
                    continue
                found = machine_code.keep(key, machine_code.assemble(code))
            if found is None:
                self._missed.add(stage)
                continue
            library = self._libraries.setdefault(stage, machine_code.Library(found))  # another thread may be quicker
            self.addresses |= {name: library.address(name) for name in stage.routines}


_shapes: dict[bytes, Shape] = {}


def shape_of(program: Program, width: int) -> Shape:
    stages = [] if program.matrices else [stage for stage in _stages(program) if stage.seconds < _MOST_SECONDS]
    key = repr((width, *program.layout)).encode() + program.code.tobytes() if stages else b""
    if len(_shapes) > 2_000:
        _shapes.clear()
    return _shapes.get(key) or _shapes.setdefault(key, Shape(key, width, stages))
