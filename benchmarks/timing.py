"""Measuring, and printing what was measured."""

import os
import subprocess
import sys
import tempfile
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


def run(*arguments: object, module: str = "gdcheck", expect: Sequence[int] = (0,), **environment: str) -> Usage:
    """`python -m module arguments`, from start-up to exit."""
    command, start = [sys.executable, "-m", module, *map(str, arguments)], time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | environment)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in expect:
            output.seek(0)
            raise SystemExit(f"{' '.join(command)} exited {process.returncode}:\n{output.read()}")
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
