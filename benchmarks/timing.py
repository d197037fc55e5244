"""Measuring, and printing what was measured."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


def cpu_seconds(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The least of some repeats, and the result."""
    best = float("inf")
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        best = min(best, time.process_time() - start)
    return best, result


class Usage(NamedTuple):
    wall: float
    cpu: float  # of the process and its workers
    megabytes: float  # the peak of the largest of them


# A process inherits its parent's peak memory, so commands are started from a small one, which prints their usage last.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def run(*arguments: object, module: str = "gdcheck", expect: Sequence[int] = (0,), **environment: str) -> Usage:
    """`python -m module arguments`, from start-up to exit."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    launcher = [sys.executable, "-S", "-c", _LAUNCHER]
    done = subprocess.run([*launcher, *command], capture_output=True, text=True, env=os.environ | environment)
    status, *usage = map(float, done.stdout.split()[-4:])
    if status not in expect:
        raise SystemExit(f"{' '.join(command)} exited {status:g}:\n{done.stdout}{done.stderr}")
    return Usage(*usage)


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
