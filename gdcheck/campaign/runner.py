"""Handing out shards, taking in their results, and saving them as they come."""

import itertools
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from importlib.metadata import version
from typing import Any

from gdcheck.campaign.plan import Plan
from gdcheck.campaign.progress import Progress
from gdcheck.campaign.shard import Shard, ShardResult
from gdcheck.campaign.store import Store
from gdcheck.campaign.tally import MARGIN_EDGES
from gdcheck.campaign.workers import Workers
from gdcheck.errors import InputError
from gdcheck.storage import FORMAT

TRIES = 3  # per shard, if its worker dies
REPORT_EVERY = 5  # seconds


class Campaign:
    """The store must be held."""

    def __init__(self, plan: Plan, store: Store, resume: bool = False) -> None:
        self.plan, self.store, self.complete = plan, store, False
        self.progress = {task.id: Progress() for task in plan.tasks}
        self._descriptions = {task.id: task.describe() for task in plan.tasks}
        self._early: dict[tuple[str, int], tuple[Shard, ShardResult]] = {}  # finished ahead of their turn
        saved, earlier_seconds = store.saved_plan() if resume else None, 0.0
        if saved:
            plan.require_same(saved)
            self._run = saved["run"]
            for claim_id in self.progress:
                if (found := store.saved_progress(claim_id)) and found["run"] == self._run:
                    self.progress[claim_id] = Progress.from_json(found["progress"])
                    earlier_seconds = max(earlier_seconds, found["seconds"])
        else:
            self._run = secrets.token_hex(8)
            store.begin(plan.to_json() | {"run": self._run})
        self._start = time.monotonic() - earlier_seconds

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start

    @property
    def fraction_done(self) -> float:
        if self.plan.cases is None:
            return min(self.seconds / (self.plan.seconds or 1), 1)
        return sum(1 if p.ended else p.attempted / self.plan.cases for p in self.progress.values()) / len(self.progress)

    def run(
        self, workers: Workers, stop: Callable[[], bool] = lambda: False, tick: Callable[[], None] = lambda: None
    ) -> None:
        """Until the budget is spent, or `stop()` says so."""
        shards, next_report = self._shards(), 0.0
        running: dict[Future[ShardResult], tuple[Shard, int]] = {}
        while not stop():
            # One spare shard per worker hides the hand-over, but under --time it would overrun the limit.
            room = workers.size() * (2 if self.plan.cases else 1) - len(running)
            running |= {workers.submit(shard): (shard, 1) for shard in itertools.islice(shards, max(room, 0))}
            if not running:
                self.complete = True
                return
            finished = wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done
            for future in finished:
                shard, tries = running.pop(future)
                try:
                    self._take_in(shard, future.result())
                except (workers.death, CancelledError) as error:
                    if tries < TRIES:
                        running[workers.submit(shard)] = shard, tries + 1
                    else:
                        self._take_in(shard, ShardResult(error=f"its worker died {TRIES} times: {error}"))
                except ModuleNotFoundError as error:
                    raise InputError(f"a worker cannot run gdcheck: {error}") from None
            if self.seconds >= next_report and any(progress.shards for progress in self.progress.values()):
                self.store.save_report(self.report())
                next_report = self.seconds + REPORT_EVERY
            tick()

    def _shards(self) -> Iterator[Shard]:
        """Round the claims, one shard each, so that a run that ends early has seen them all alike."""
        queue = [(task, self.progress[task.id].shards, self.progress[task.id].attempted) for task in self.plan.tasks]
        while queue:
            turn = min(index for _, index, _ in queue)
            waiting, queue = queue, []
            for task, index, attempted in waiting:
                left = None if self.plan.seconds is None else self.plan.seconds - self.seconds
                if left is not None and left <= 0:
                    return
                if index > turn:
                    queue.append((task, index, attempted))
                elif not self.progress[task.id].ended and (shard := self.plan.shard(task, index, attempted, left)):
                    queue.append((task, index + 1, attempted + shard.cases))
                    yield shard

    def _take_in(self, shard: Shard, result: ShardResult) -> None:
        task, progress = shard.task, self.progress[shard.task.id]
        self._early[task.id, shard.index] = shard, result
        while not progress.ended and (task.id, progress.shards) in self._early:
            shard, result = self._early.pop((task.id, progress.shards))
            progress.take_in(task, shard.cases, result, self.store)
            self.store.save_progress(
                task.id, {"run": self._run, "seconds": self.seconds, "progress": progress.to_json()}
            )

    def report(self) -> dict[str, Any]:
        game = self.plan.game
        return {
            "format": FORMAT,
            "version": version("gdcheck"),
            "seed": self.plan.seed,
            "seconds": round(self.seconds, 2),
            "complete": self.complete,
            "budget": {"cases": self.plan.cases, "time": self.plan.seconds},
            "game": game and {"title": game.title, "players": game.players, "actions": game.actions},
            "margin_edges": MARGIN_EDGES,
            "claims": [progress.entry(self._descriptions[name]) for name, progress in self.progress.items()],
        }
