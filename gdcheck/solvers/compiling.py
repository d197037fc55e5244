"""Compiling once per machine, and saying so."""

import contextlib
import sys
from collections.abc import Callable, Iterator

import numba
from numba.core import event
from numba.core.typing import Signature


class _Announcer(event.Listener):
    said = False

    def on_start(self, _: event.Event) -> None:
        if not self.said:
            print("gdcheck: compiling the solver for this machine; later runs reuse it", file=sys.stderr, flush=True)
        self.said = True

    def on_end(self, _: event.Event) -> None:
        pass


@contextlib.contextmanager
def announced_compilation() -> Iterator[None]:
    with event.install_listener("numba:compile", _Announcer()):
        yield


def cached_jit(function: Callable[..., float], signature: Signature) -> Callable[..., float]:
    compiled = numba.njit(error_model="numpy", nogil=True, no_cfunc_wrapper=True)(function)
    # With neither a writable installation nor a writable home there is no cache. A shared temporary folder would not
    # do, since a cache holds code that is then run.
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    try:
        compiled.compile(signature)
    except Exception:  # a damaged cache file can raise anything; if that was not the cause, this raises again
        compiled.recompile()
        compiled.compile(signature)
    compiled.disable_compile()
    return compiled
