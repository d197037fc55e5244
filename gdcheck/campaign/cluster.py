"""Shards on a Dask cluster.

A Dask worker outlives a run, and would keep the modules of an earlier one. So it runs no claim itself: it starts a new
process for each run, as a local campaign does. A claim that hangs or crashes then costs the cluster nothing.
"""

import contextlib
import math
import multiprocessing
import secrets
import threading
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field
from typing import Any

from gdcheck.campaign.dependencies import own_code
from gdcheck.campaign.shard import Shard, ShardResult
from gdcheck.campaign.workers import LocalWorkers, Workers
from gdcheck.errors import InputError
from gdcheck.terminal import echo

_LOADED = own_code()
_ABANDONED_SECONDS = 300  # a run that was killed cannot say that it has ended


@dataclass
class _Visit:
    """What one thread of a Dask worker keeps for one run."""

    workers: LocalWorkers = field(default_factory=lambda: LocalWorkers(1, "spawn"))
    idle_since: float = math.inf
    ended: bool = False


_visits: dict[tuple[str, int], _Visit] = {}


def _run_on_dask_worker(run: str, code: str, shard: Shard) -> ShardResult:
    key = run, threading.get_ident()
    if key not in _visits:
        if {_LOADED, own_code()} != {code}:
            raise InputError("its gdcheck differs from this one; install the same, and restart the worker")
        _end(None)
        multiprocessing.current_process().daemon = False  # Dask's default, under which it could start no process
        _visits[key] = _Visit()
    visit, finished = _visits[key], list[tuple[Shard, ShardResult]]()
    visit.idle_since = math.inf
    visit.workers.submit(shard)
    while not (visit.ended or finished):
        finished = visit.workers.finished(0.2)
    visit.idle_since = time.monotonic()
    if visit.ended:
        visit.workers.stop()
    return finished[0][1] if finished else ShardResult(lost="the run has ended")


def _end(run: str | None) -> None:
    """Stops the processes of this run, and of those that have been abandoned."""
    for key, visit in list(_visits.items()):
        if key[0] == run or time.monotonic() > visit.idle_since + _ABANDONED_SECONDS:
            _visits.pop(key, None)
            visit.ended = True
            if visit.idle_since < math.inf:  # a busy one is stopped by its own thread
                visit.workers.stop()


class _ClusterWorkers:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self.run = client, address, secrets.token_hex(8)
        self.executor = client.get_executor(pure=False)
        self._running: dict[Future[ShardResult], tuple[Shard, float]] = {}
        self._threads, self._counted = 0, -math.inf

    def size(self) -> int:
        if time.monotonic() > self._counted + 1:
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return max(self._threads, 1)

    def submit(self, shard: Shard) -> None:
        deadline = math.inf if shard.seconds is None else time.monotonic() + shard.seconds
        self._running[self.executor.submit(_run_on_dask_worker, self.run, _LOADED, shard)] = shard, deadline

    def drop(self, task_id: str) -> None:
        for future, (shard, _) in list(self._running.items()):
            if shard.task.id == task_id:
                future.cancel()
                del self._running[future]

    def finished(self, timeout: float) -> list[tuple[Shard, ShardResult]]:
        done = wait(self._running, timeout, FIRST_COMPLETED).done
        results = {future: self._result(future) for future in done}
        for future, (_, deadline) in self._running.items():
            if not self._threads and time.monotonic() > deadline:
                results.setdefault(future, ShardResult(lost="--time ran out, and the cluster had no worker"))
        return [(self._running.pop(future)[0], result) for future, result in results.items()]

    def _result(self, future: Future[ShardResult]) -> ShardResult:
        import distributed

        try:
            return future.result()
        except distributed.KilledWorker:  # Dask has already tried others
            return ShardResult(lost="the cluster's workers died while they ran it")
        except CancelledError:
            raise InputError(f"--scheduler {self._address}: the connection was lost; go on with --resume") from None
        except Exception as error:  # a shard reports its own errors, so this is about the worker
            raise InputError(f"--scheduler {self._address}: a worker cannot take part: {error}") from None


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
            echo(f"gdcheck: waiting for a worker to join {address}", err=True)
        workers = _ClusterWorkers(client, address)
        try:
            yield workers
        finally:
            workers.executor.shutdown(wait=False)
            with contextlib.suppress(Exception):  # the results are in, whatever has become of the cluster
                client.run(_end, workers.run, on_error="ignore", callback_timeout=2)
