"""Work that may take a while, with a sign of life after two seconds and a Ctrl-C that works at once."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from gdcheck.terminal import echo

Result = TypeVar("Result")
Stage = Callable[[str], None]  # says what is being done now
QUIET_SECONDS, INTERRUPTED = 2, 130


def patiently(work: Callable[[Stage], Result], first: str = "reading") -> Result:
    """`work` runs in a thread, because linear programs and other compiled code see no signal. It must write no file."""
    stages, future, started = deque([first], maxlen=1), Future[Result](), time.monotonic()
    fractions: deque[float] = deque(maxlen=1)  # of the orbit that is being solved

    def stage(words: str) -> None:
        stages.append(words)
        fractions.clear()

    def attempt() -> None:
        from gdcheck.solvers.progress import watching

        try:
            with watching(fractions.append):
                future.set_result(work(stage))
        except BaseException as error:
            future.set_exception(error)

    try:
        threading.Thread(target=attempt, daemon=True).start()
        if not wait([future], QUIET_SECONDS).done and sys.stderr.isatty():
            from gdcheck.reporting.terminal import plain_console

            with plain_console(stderr=True).status("") as status:
                while not wait([future], 0.2).done:
                    done = "".join(f", {fraction:.0%} of this solve" for fraction in [*fractions])
                    status.update(f"{stages[-1]}{done} ({time.monotonic() - started:.0f} s)")
        return future.result()
    except KeyboardInterrupt:
        echo("gdcheck: interrupted", err=True)
        os._exit(INTERRUPTED)  # an orderly exit would unload the code that the thread is running
