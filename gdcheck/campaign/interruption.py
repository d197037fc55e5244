"""Ctrl-C and SIGTERM during a campaign."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def noted_interruption() -> Iterator[Callable[[], bool]]:
    """Signals are noted and not raised, so that they never land in the middle of taking in a shard."""
    received: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = [signal.signal(number, lambda number, _: received.append(number)) for number in stops]
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in zip(stops, previous):
            signal.signal(number, handler)
