"""The kernel as machine code: one build for WIDTH lanes, and one for a single lane."""

import ctypes
import os
import subprocess
import sys

from gdcheck.solvers.native import machine_code
from gdcheck.solvers.native.calling import ROUTINES, Job
from gdcheck.solvers.program import Layout

# numba passes the places for a result and for an exception first, and spreads tuples out. The kernel raises nothing.
_WHOLE_NUMBERS = len(Job._fields) + len(Layout._fields) + len(ROUTINES) + 1
_SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 2, *[ctypes.c_int64] * _WHOLE_NUMBERS, ctypes.c_double)


class Kernel:
    def __init__(self, object_file: bytes) -> None:
        self._library = machine_code.Library(object_file)
        self._integrate = _SIGNATURE(self._library.address("integrate"))

    def integrate(self, job: Job, layout: Layout, unrolled: list[int], rounds: int, tolerance: float) -> float:
        """See kernel.py."""
        self._integrate(ctypes.byref(done := ctypes.c_double()), None, *job, *layout, *unrolled, rounds, tolerance)
        return done.value


_kernels: dict[int, Kernel] = {}


def is_built(width: int) -> bool:
    if width not in _kernels and (found := machine_code.recall(b"kernel %d" % width)):
        _kernels[width] = Kernel(found)
    return width in _kernels


def kernel(width: int) -> Kernel:
    if not is_built(width):
        _kernels[width] = Kernel(machine_code.keep(b"kernel %d" % width, _compile(width)))
    return _kernels[width]


def _compile(width: int) -> bytes:
    """In another process, where numba can be told not to optimise each function again for each of its callers."""
    print("gdcheck: compiling the solver for this machine; later runs reuse it", file=sys.stderr, flush=True)
    settings = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    settings |= {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    command = [sys.executable, "-P", "-m", "gdcheck.solvers.native.kernel", str(width)]
    done = subprocess.run(command, env=settings, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"the solver could not be compiled:\n{done.stderr}")
    return machine_code.assemble(done.stdout, entry="integrate")
