"""Where shards run. These are the workers on this machine; `cluster` has those of a Dask cluster."""

import contextlib
import gc
import os
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from typing import Protocol

from gdcheck.campaign.shard import Shard, ShardResult, run_shard
from gdcheck.campaign.worker import Died, Hung, Worker

TRIES = 3  # per shard, if its worker dies
LATE_CALL_SECONDS = 2.0  # what one call may take once --time has run out
_UNWANTED_SECONDS = 1.0  # a new worker would have to warm up, so a shard that is no longer needed may still finish


class Workers(Protocol):
    def size(self) -> int: ...

    def submit(self, shard: Shard) -> None: ...

    def drop(self, task_id: str) -> None:
        """Its shards are no longer needed, and their results will not be given."""

    def finished(self, timeout: float) -> list[tuple[Shard, ShardResult]]: ...


@dataclass
class _Job:
    shard: Shard
    submitted: float = field(default_factory=time.monotonic)
    tries: int = 0
    dropped: float | None = None

    @property
    def call_seconds(self) -> float | None:
        usual = self.shard.task.call_seconds
        return usual and self.shard.growth * (min(usual, LATE_CALL_SECONDS) if self.is_late else usual)

    @property
    def is_late(self) -> bool:
        return self.shard.seconds is not None and time.monotonic() > self.submitted + self.shard.seconds


class LocalWorkers:
    """Processes are started as they are needed, and replaced when they hang or die."""

    def __init__(self, jobs: int, start_method: str | None = None) -> None:
        self._jobs, self._start_method = jobs, start_method
        self._waiting: deque[_Job] = deque()
        self._busy: dict[Worker, _Job] = {}
        self._idle: list[Worker] = []

    def size(self) -> int:
        return self._jobs

    def submit(self, shard: Shard) -> None:
        self._waiting.append(_Job(shard))
        self._hand_out()

    def drop(self, task_id: str) -> None:
        self._waiting = deque(job for job in self._waiting if job.shard.task.id != task_id)
        for job in self._busy.values():
            if job.shard.task.id == task_id:
                job.dropped = job.dropped or time.monotonic()

    def finished(self, timeout: float) -> list[tuple[Shard, ShardResult]]:
        wait([worker.connection for worker in self._busy], timeout)
        looked_at = [(job, self._look_at(worker, job)) for worker, job in list(self._busy.items())]
        self._hand_out()
        return [(job.shard, result) for job, result in looked_at if result and not job.dropped]

    def _look_at(self, worker: Worker, job: _Job) -> ShardResult | None:
        result = None
        try:
            if worker.is_done(job.call_seconds):
                result = worker.answer
                self._idle.append(worker)
            elif job.dropped and time.monotonic() > job.dropped + _UNWANTED_SECONDS:
                worker.stop()
            else:
                return None
        except Hung as hang:
            advice = "--time had run out" if job.is_late else "if it is only slow, raise --call-time"
            result = ShardResult(lost=f"it hangs: {hang}; {advice}")
        except Died as death:
            if job.tries >= TRIES:
                result = ShardResult(lost=f"its worker died {TRIES} times: {death}")
            elif not job.dropped:
                self._waiting.appendleft(job)
        del self._busy[worker]
        return result

    def _hand_out(self) -> None:
        while self._waiting and len(self._busy) < self._jobs:
            worker, job = self._idle.pop() if self._idle else Worker(self._start_method), self._waiting.popleft()
            self._busy[worker], job.tries = job, job.tries + 1
            worker.begin(run_shard, job.shard.after(time.monotonic() - job.submitted))

    def stop(self) -> None:
        for worker in [*self._busy, *self._idle]:
            worker.stop()
        self._busy, self._idle = {}, []


def every_core() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def local(jobs: int) -> Iterator[Workers]:
    import gdcheck.solvers.float64  # noqa: F401 (compiled or loaded once, for all workers)

    gc.freeze()  # or each worker's first collection would copy everything that it inherits
    workers = LocalWorkers(jobs)
    try:
        yield workers
    finally:
        workers.stop()
        gc.unfreeze()


def run_apart(shard: Shard) -> ShardResult:
    """One shard, in a worker of its own."""
    import hypothesis  # noqa: F401 (once, and not in each worker)

    with local(1) as workers:
        workers.submit(shard)
        while not (finished := workers.finished(0.1)):
            pass
    return finished[0][1]
