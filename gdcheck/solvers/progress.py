"""Telling whoever waits for a long solve how far it has got."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

_WATCHER: ContextVar[Callable[[float], None]] = ContextVar("watcher", default=lambda _: None)


@contextlib.contextmanager
def watching(watcher: Callable[[float], None]) -> Iterator[None]:
    """Solves in this thread call it with the fraction of each that is done, several times a second. It may raise."""
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


def report_progress(fraction: float) -> None:
    _WATCHER.get()(fraction)
