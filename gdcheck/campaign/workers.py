"""Where shards run: processes on this machine, or a Dask cluster."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

from gdcheck.campaign.shard import Shard, ShardResult, run_shard
from gdcheck.errors import InputError


class Workers(NamedTuple):
    submit: Callable[[Shard], Future[ShardResult]]
    size: Callable[[], int]
    death: type[Exception]  # what a future raises if its worker died


def every_core() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def local(jobs: int) -> Iterator[Workers]:
    import pebble

    import gdcheck.solvers.kernel  # noqa: F401 (compiled or loaded once, for all workers)

    gc.freeze()  # or each worker's first collection would copy everything that it inherits
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = pebble.ProcessPool(jobs, initializer=_serve, initargs=[os.getpid()], context=context)
    try:
        yield Workers(lambda shard: pool.schedule(run_shard, [shard]), lambda: jobs, pebble.ProcessExpired)
    finally:
        pool.stop()
        pool.join()
        gc.unfreeze()


def _serve(parent: int) -> None:
    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: install gdcheck with its extra named cluster") from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: {error}") from None
    with client:
        if not client.nthreads():
            print(f"gdcheck: waiting for a worker to join {address}", file=sys.stderr)
        executor = client.get_executor(pure=False)
        try:
            yield Workers(
                lambda shard: executor.submit(run_shard, shard),
                lambda: max(len(client.nthreads()), 1),
                distributed.KilledWorker,
            )
        finally:
            executor.shutdown(wait=False)
