"""Compiling once per machine, and saying so."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numba
from numba.core import event


class _Announcer(event.Listener):
    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            print("gdcheck: compiling the solver for this machine; later runs reuse it", file=sys.stderr, flush=True)
        self.said = True

    def on_end(self, _: Any) -> None:
        pass


@contextlib.contextmanager
def announced_compilation() -> Iterator[None]:
    with event.install_listener("numba:compile", _Announcer()):
        yield


def cached_jit(function: Callable[..., None], signature: Any) -> Callable[..., None]:
    compiled = numba.njit(error_model="numpy", nogil=True, no_cfunc_wrapper=True)(function)
    # With neither a writable installation nor a writable home there is no cache. A shared temporary folder would not
    # do, since a cache holds code that is then run.
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    compiled.compile(signature)
    compiled.disable_compile()
    return compiled
