"""How a shard's budget is spent: in bulk, with Hypothesis, and by climbing."""

import itertools
import json

import numpy as np

from gdcheck.campaign import counterexample
from gdcheck.campaign.shard import Shard, ShardResult
from gdcheck.claims.batches import BatchChecker, CheckedBatch
from gdcheck.claims.claim import Claim
from gdcheck.claims.climb import climb
from gdcheck.claims.misuse import require_separate
from gdcheck.claims.search import with_hypothesis
from gdcheck.generators.draw import RandomDraw


class ShardSearch:
    def __init__(self, claim: Claim, is_users: bool, shard: Shard, result: ShardResult) -> None:
        self.shard, self.result, self.rng = shard, result, shard.rng()
        self.claim, self.is_users, self.game = claim, is_users, shard.task.game
        self.checker = BatchChecker(self.claim, self.game)
        self.batches = itertools.count(shard.first_batch)
        self.tightest: CheckedBatch | None = None

    @property
    def ended(self) -> bool:
        return bool(self.result.counterexample or self.result.exhausted)

    def run(self) -> None:
        shard, claim, is_users = self.shard, self.claim, self.is_users
        if is_users and shard.index == 0:
            for attempt in range(4):
                require_separate(claim, claim.generate(RandomDraw(np.random.default_rng(attempt), 16, self.game)))
        # Hypothesis costs a hundred times more per case, so it gets a few examples now and then.
        its_turn = shard.index % 8 == (0 if shard.seconds is None else 3)  # a short --time must get round first
        examples = min(max(shard.cases // 200, 12), shard.cases // 4) if its_turn else 0
        self._fill(shard.cases - examples)
        if examples and not self.ended:
            with_hypothesis(self.checker, int(self.rng.integers(2**62)), examples, self._take_in)
        self._fill(shard.cases)
        if (is_users or claim.kind != "theorem") and self.tightest and not self.ended:
            generations = shard.cases // (25 if is_users else 250)
            climb(self.checker, self.rng, self.tightest, generations, self._take_in_climbed)

    def _fill(self, cases: int) -> None:
        """In bulk, up to so many cases. Unmet and repeated ones are drawn again, within reason."""
        shard, tally, drawn = self.shard, self.result.tally, 0
        while (missing := cases - tally.cases - tally.inconclusive) > 0 and drawn < 4 * cases + 20 and not self.ended:
            turn = (shard.seed ^ shard.key, next(self.batches))
            draw = RandomDraw(self.rng, min(shard.batch, missing), self.game, turn)
            self._take_in(batch := self.checker.check(draw))
            drawn += max(draw.count, shard.batch // 8)
            self.result.exhausted = not (batch.choices.structure or batch.choices.numbers)
            self.tightest = min(self.tightest or batch, batch, key=_least_margin)

    def _take_in(self, batch: CheckedBatch) -> None:
        result = self.result
        result.count(batch)
        result.trouble = result.trouble or self.checker.trouble
        if batch.violation:
            result.counterexample = counterexample.with_evidence(self.claim, batch.violation, self.game)
            if why := json.loads(result.counterexample[".json"]).get("no_script"):
                result.notes["reason"] = f"there is no script, since {why}"

    def _take_in_climbed(self, batch: CheckedBatch) -> None:
        """These are not independent draws, so they are counted apart."""
        if batch.violation:
            self._take_in(batch)
        else:
            self.result.tally.climbed += len(batch.outcomes)
            self.result.tally.note_margins(batch)


def _least_margin(batch: CheckedBatch) -> float:
    return np.fmin.reduce(batch.objective, initial=np.inf)
