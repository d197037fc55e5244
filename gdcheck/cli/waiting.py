"""Work that may take a while, with a sign of life after two seconds and a Ctrl-C that works at once."""

import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from gdcheck.terminal import echo

Result = TypeVar("Result")
Stage = Callable[[str], None]  # says what is being done now
QUIET_SECONDS, INTERRUPTED = 2, 130


def patiently(work: Callable[[Stage], Result]) -> Result:
    """`work` runs in a thread, because compiled loops and linear programs see no signal. It must write no file."""
    stages, future, started = ["reading"], Future[Result](), time.monotonic()

    def attempt() -> None:
        try:
            future.set_result(work(stages.append))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        if not wait([future], QUIET_SECONDS).done and sys.stderr.isatty():
            from gdcheck.reporting.terminal import plain_console

            with plain_console(stderr=True).status("") as status:
                while not wait([future], 0.2).done:
                    status.update(f"{stages[-1]} ({time.monotonic() - started:.0f} s)")
        return future.result()
    except KeyboardInterrupt:
        echo("gdcheck: interrupted", err=True)
        os._exit(INTERRUPTED)  # an orderly exit would unload the code that the thread is running
