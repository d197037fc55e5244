"""What a campaign is to do, and how that is cut into shards."""

import hashlib
import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from gdcheck.campaign.shard import Shard, Task
from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.generators.draw import STRATA


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[Task]
    seed: int
    cases: int | None  # per claim
    seconds: float | None  # in all; exactly one of the two is set
    game: Game | None = None

    def shard(self, task: Task, index: int, attempted: int, seconds_left: float | None) -> Shard | None:
        """The next shard of a claim whose earlier ones were asked for so many cases."""
        size = task.SHARD_CASES
        if self.cases is None:  # small at first, so that even a short run gets round to every claim
            cases = min(max(size // 25, 1) * 2 ** min(index, 7), 4 * size)
            return Shard(task, self.seed, index, cases, min(max(cases // 4, 1), 500), seconds_left, index * STRATA)
        cases = min(size * (1 if index < 4 else 4), self.cases - attempted)
        batch = min(
            math.ceil(self.cases / STRATA), 500
        )  # its cases share their sizes and order, so there must be several
        return Shard(task, self.seed, index, cases, batch, None, math.ceil(attempted / batch)) if cases > 0 else None

    def to_json(self) -> dict[str, Any]:
        payoffs = self.game and hashlib.sha256(repr(self.game.shape).encode() + self.game.payoffs.tobytes()).hexdigest()
        return {
            "version": version("gdcheck"),
            "seed": self.seed,
            "cases": self.cases,
            "time": self.seconds,
            "game": payoffs,
            "claims": {task.id: task.identity() for task in self.tasks},
        }

    def require_same(self, saved: dict[str, Any]) -> None:
        for name, value in self.to_json().items():
            if saved.get(name) != value:
                detail = "" if name in ("claims", "game") else f" ({saved.get(name)}, not {value})"
                raise InputError(
                    f"--resume: the saved run differs in its {name}{detail}; repeat its command, or drop --resume"
                )


def new_seed() -> int:
    return secrets.randbelow(1_000_000)
