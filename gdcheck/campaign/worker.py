"""A process that runs users' code, which may hang or crash without taking the campaign along."""

import contextlib
import ctypes
import faulthandler
import gc
import itertools
import math
import multiprocessing
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from gdcheck.campaign.dependencies import is_library
from gdcheck.claims.advice import line_in
from gdcheck.terminal import echo

CALL_SECONDS = 30.0  # how long one call of a user's claim or generator may take, by default
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_MANY_DIGITS_FACTOR = 4  # such a call is usually confirming a failure, which must not be lost
_PR_SET_PDEATHSIG = 1
_OBJECTS_OF_A_BATCH = 5_000

# The number of the call that is under way, or 0; negative if it has many digits. A worker's parent can read it.
_call = ctypes.c_int64()
_numbers = itertools.count(1)


class Hung(Exception):
    pass


class Died(Exception):
    pass


@contextlib.contextmanager
def timed_call(many_digits: bool = False) -> Iterator[None]:
    """Marks one call of a user's code. gdcheck's own work between calls is bounded, and is not timed."""
    if _call.value:
        yield
        return
    _call.value = next(_numbers) * (-1 if many_digits else 1)
    try:
        yield
    finally:
        _call.value = 0


class Worker:
    """Does one job at a time. The parent keeps the time, since compiled code can stop every thread of the child."""

    def __init__(self, start_method: str | None = None) -> None:
        context: Any = multiprocessing.get_context(start_method or START_METHOD)
        self.connection, theirs = context.Pipe()
        self._stacks, their_stacks = context.Pipe(duplex=False)
        self._call = context.RawValue(ctypes.c_int64)
        self._last_call, self._last_look, self._seconds_in_call = 0, time.monotonic(), 0.0
        self._process = context.Process(target=_serve, args=(theirs, their_stacks, self._call, os.getpid()))
        with _without_interruption():
            self._process.start()
        theirs.close()
        their_stacks.close()

    def begin(self, function: Callable[..., Any], *arguments: Any) -> None:
        with contextlib.suppress(OSError):  # if it has died, `is_done` says so
            self.connection.send((function, arguments))

    def is_done(self, call_seconds: float | None) -> bool:
        """Whether `answer` is set. After Hung or Died the worker is gone."""
        with contextlib.suppress(EOFError, OSError):
            if self.connection.poll():
                self._outcome = self.connection.recv()
                return True
            if self._process.is_alive():
                self._watch(call_seconds)
                return False
        self._process.join(1)
        code, place = self._process.exitcode or 0, self._place(wait=0)
        self.stop()
        raise Died(f"{signal.strsignal(-code) if code < 0 else f'exit status {code}'}{place}")

    @property
    def answer(self) -> Any:
        """What the job returned. Raises what it raised."""
        value, error = self._outcome
        if error:
            raise error
        return value

    def _watch(self, call_seconds: float | None) -> None:
        now, call = time.monotonic(), self._call.value
        elapsed = min(now - self._last_look, 1)  # a longer gap is a suspended job or a sleeping laptop
        self._seconds_in_call = self._seconds_in_call + elapsed if call and call == self._last_call else 0
        self._last_look, self._last_call = now, call
        allowed = call_seconds and call_seconds * (_MANY_DIGITS_FACTOR if call < 0 else 1)
        if allowed and self._seconds_in_call > allowed:
            if hasattr(faulthandler, "register"):
                os.kill(self._process.pid, signal.SIGUSR1)
            place = self._place(wait=0.5)
            self.stop()
            raise Hung(f"no answer within {allowed:g} s{place}")

    def _place(self, wait: float) -> str:
        """The innermost line of the user's in the stack that the child has written, if any."""
        stack = b""
        while os.name == "posix" and self._stacks.poll(wait) and (more := os.read(self._stacks.fileno(), 2**16)):
            stack, wait = stack + more, min(wait, 0.05)
        for file, line, function in re.findall(r'File "(.*)", line (\d+) in (.*)', stack.decode(errors="replace")):
            if function == _serve.__name__:
                break
            if not is_library(file):
                return f", at {line_in(file, line)}"
        return ""

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()
        self._stacks.close()


def call_apart(call_seconds: float | None, function: Callable[..., Any], *arguments: Any, doing: str) -> Any:
    """One job in a worker of its own. If it takes a while, a terminal is told what it is `doing`."""
    worker, say_at = Worker(), time.monotonic() + 2 if sys.stderr.isatty() else math.inf
    try:
        worker.begin(function, *arguments)
        while not worker.is_done(call_seconds):
            worker.connection.poll(0.1)
            if time.monotonic() > say_at:
                echo(f"gdcheck: {doing}", err=True)
                say_at = math.inf
        return worker.answer
    finally:
        worker.stop()


@contextlib.contextmanager
def _without_interruption() -> Iterator[None]:
    """Ctrl-C reaches the whole process group, and a new child must not see it before it can ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(connection: Connection, stacks: Connection, call: ctypes.c_int64, parent: int) -> None:
    global _call
    _call = call
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _end_with(parent)
    gc.set_threshold(_OBJECTS_OF_A_BATCH)  # or they would all be walked, again and again, while they are in use
    # Hypothesis would otherwise leave a cache in whichever folder the command is run from.
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(Path(__file__).with_name("__pycache__") / "hypothesis"))
    if os.name == "posix":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        faulthandler.enable(stacks.fileno(), all_threads=False)
        faulthandler.register(signal.SIGUSR1, stacks.fileno(), all_threads=False)
    while True:
        function, arguments = connection.recv()
        try:
            outcome: tuple[Any, Exception | None] = function(*arguments), None
        except Exception as error:
            outcome = None, error
        sys.stdout.flush()
        connection.send(outcome)


def _end_with(parent: int) -> None:
    def keep_watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if sys.platform != "linux":
        threading.Thread(target=keep_watch, daemon=True).start()
        return
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # which also ends a loop in compiled code
    if os.getppid() != parent:
        os._exit(1)
