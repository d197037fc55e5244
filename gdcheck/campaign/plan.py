"""What a campaign is to do, and how that is cut into shards."""

import hashlib
import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gdcheck.campaign.dependencies import own_code
from gdcheck.campaign.shard import Shard, Task, batch_size
from gdcheck.games.game import Game
from gdcheck.generators.draw import STRATA


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[Task]
    seed: int
    cases: int | None  # per claim
    seconds: float | None  # in all; exactly one of the two is set
    game: Game | None = None
    asked: dict[str, Any] | None = None  # the seed, cases and time that the user gave; --resume fills in the others

    @classmethod
    def of(
        cls,
        tasks: Sequence[Task],
        game: Game | None,
        seed: int | None,
        budget: tuple[int | None, float | None],
        default: tuple[int | None, float | None],
    ) -> "Plan":
        """A budget is (cases, seconds)."""
        asked = {"seed": seed, "cases": budget[0], "time": budget[1]}
        seed = secrets.randbelow(1_000_000) if seed is None else seed
        return cls(tasks, seed, *(budget if any(budget) else default), game, asked)

    def cases_of(self, task: Task) -> int:
        """Under a budget of cases."""
        assert self.cases is not None
        return task.default_cases(self.cases) if self.asked and not self.asked["cases"] else self.cases

    def shard(self, task: Task, index: int, attempted: int, seconds_left: float | None) -> Shard | None:
        """The next shard of a claim whose earlier ones were asked for so many cases."""
        size, first_large = task.SHARD_CASES, 4 if self.cases else 8
        # A batch has a fixed cost. Once many small ones have tried the structures, larger ones give more cases.
        growth = min(2 ** min(max(index + 1 - first_large, 0), 10), task.growth())
        if self.cases is None:  # small at first, so that even a short run gets round to every claim
            cases = min(max(size // 25, 1) * 2 ** min(index, 7), 4 * size)
            batch, first_batch = min(max(cases // 4, 1), 500), index * STRATA
            cases *= growth
        else:
            cases = min(size * (1 if index < first_large else 4 * growth), self.cases_of(task) - attempted)
            batch = batch_size(self.cases_of(task))
            first_batch = math.ceil(attempted / batch) if index <= first_large else index * STRATA
        if cases <= 0:
            return None
        return Shard(task, self.seed, index, cases, batch * growth, seconds_left, first_batch, growth=growth)

    def to_json(self) -> dict[str, Any]:
        payoffs = self.game and hashlib.sha256(repr(self.game.shape).encode() + self.game.payoffs.tobytes()).hexdigest()
        return {
            "code": own_code(),
            "asked": self.asked,
            "seed": self.seed,
            "cases": self.cases,
            "time": self.seconds,
            "game": payoffs,
            "claims": {task.id: task.identity() for task in self.tasks},
        }

    def difference_from(self, saved: dict[str, Any]) -> str | None:
        """Why the saved plan is not that of the same command, in which the seed and budget may be left out."""
        now = self.to_json()
        if not isinstance(saved.get("claims"), dict) or saved["claims"].keys() != now["claims"].keys():
            return "claims"
        for name, value in (self.asked or {}).items():
            if value is not None and saved.get(name) != value:
                return f"{name} ({saved.get(name)}, not {value})"
        return None if saved.get("game") == now["game"] else "game"
