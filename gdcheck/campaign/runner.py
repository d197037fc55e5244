"""Handing out shards, taking in their results, and saving them as they come."""

import itertools
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

from gdcheck.campaign.dependencies import MISSING, in_words
from gdcheck.campaign.interruption import noted_interruption
from gdcheck.campaign.plan import Plan
from gdcheck.campaign.progress import Progress
from gdcheck.campaign.resuming import SavedRun
from gdcheck.campaign.shard import Shard, ShardResult, Task
from gdcheck.campaign.store import Store
from gdcheck.campaign.tally import MARGIN_EDGES
from gdcheck.campaign.workers import Workers
from gdcheck.storage import FORMAT

REPORT_EVERY = 5  # seconds


class Campaign:
    """The store must be held."""

    def __init__(self, plan: Plan, store: Store, saved: SavedRun | None = None) -> None:
        self.plan, self.store, self.complete = plan, store, False
        self.progress = {task.id: Progress() for task in plan.tasks} | (saved.progress if saved else {})
        self._descriptions = {task.id: task.describe() for task in plan.tasks}
        self._early: dict[tuple[str, int], tuple[Shard, ShardResult]] = {}  # finished ahead of their turn
        self._run = saved.run if saved else secrets.token_hex(8)
        self.set_aside = store.resume(saved.store) if saved else store.begin(plan.to_json() | {"run": self._run})
        self._start = time.monotonic() - (saved.seconds if saved else 0)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start

    @property
    def fraction_done(self) -> float:
        if self.plan.cases is None:
            return min(self.seconds / (self.plan.seconds or 1), 1)
        tasks = [(self.progress[task.id], self.plan.cases_of(task)) for task in self.plan.tasks]
        return sum(1 if progress.ended else progress.attempted / cases for progress, cases in tasks) / len(tasks)

    def run(self, workers: Workers, show: Callable[[float, int], None]) -> None:
        """Until the budget is spent, or Ctrl-C. `show` is told the fraction that is done, and the cases so far."""
        with noted_interruption() as interrupted:
            self._run_until(interrupted, workers, show)

    def _run_until(self, stop: Callable[[], bool], workers: Workers, show: Callable[[float, int], None]) -> None:
        shards, next_report, running = self._shards(), 0.0, Counter[str]()
        while not stop():
            # One spare shard per worker hides the hand-over, but under --time the others would get no turn.
            room = workers.size() * (2 if self.plan.cases else 1) - running.total()
            for shard in itertools.islice(shards, max(room, 0)):
                workers.submit(shard)
                running[shard.task.id] += 1
            if not running.total():
                self.complete = True
                return
            for shard, result in workers.finished(timeout=0.1):
                running[shard.task.id] -= 1
                self._take_in(shard, result)
                if self.progress[shard.task.id].ended:
                    workers.drop(shard.task.id)
                    del running[shard.task.id]
            if self.seconds >= next_report and any(progress.shards for progress in self.progress.values()):
                self.store.save_report(self.report())
                next_report = self.seconds + REPORT_EVERY
            show(self.fraction_done, sum(progress.tally.cases for progress in self.progress.values()))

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
            if changed := _changed_dependency(task, progress, result):
                result = ShardResult(lost=f"a worker has another version of {changed}, or it changed during the run")
            progress.take_in(task, shard.cases, result, self.store)
            if not result.lost:  # so that --resume tries it again
                saved = {"run": self._run, "seconds": self.seconds, "progress": progress.to_json()}
                self.store.save_progress(task.id, saved)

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


def _changed_dependency(task: Task, progress: Progress, result: ShardResult) -> str | None:
    for name, digest in result.dependencies.items():
        expected = progress.dependencies.get(name) or task.expected_digest(name)
        if expected not in (digest, MISSING):
            return in_words(name)
    return None
