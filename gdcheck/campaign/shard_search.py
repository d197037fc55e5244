"""How a shard's budget is spent: in bulk, with Hypothesis, and by climbing."""

import itertools
import json
import math
import time
from functools import partial

import numpy as np

from gdcheck.campaign import counterexample
from gdcheck.campaign.shard import Shard, ShardResult
from gdcheck.claims.batches import CLOSE_CALLS, BatchChecker, CheckedBatch
from gdcheck.claims.claim import Claim
from gdcheck.claims.climb import climb, height
from gdcheck.claims.effort import affordable, check_within_budget
from gdcheck.claims.judgement import HELD, SKIPPED, UNDECIDED, UNSEEN
from gdcheck.claims.other_cases import reduces_over_cases, require_odd_cases_separate, require_separate
from gdcheck.claims.search import in_bulk, with_hypothesis
from gdcheck.generators.draw import STRATA, Draw, RandomDraw
from gdcheck.generators.given import require_repeatable, require_sound

SEARCHES = BULK, HYPOTHESIS, CLIMBING = "bulk", "Hypothesis", "climbing"


class ShardSearch:
    def __init__(self, claim: Claim, is_users: bool, shard: Shard, result: ShardResult) -> None:
        self.shard, self.result, self.rng = shard, result, shard.rng()
        self.claim, self.is_users, self.game = claim, is_users, shard.task.game
        self.checker = BatchChecker(
            claim,
            self.game,
            close_calls=CLOSE_CALLS * shard.growth,
            spot_checks=shard.growth if shard.index else 2,
            turn=shard.index,
        )
        self.turns, self.checked = itertools.count(), itertools.count(shard.index)
        self.too_slow = 0  # cases of a limit that were followed in vain, which is too dear to do again for others
        self.late = shard.index % 2 == 1  # which kind of climb
        self.reduces: bool | None = None  # over the axis of cases, as far as the first batch shows
        self.tightest: tuple[float, CheckedBatch] | None = None
        # What is not known to be true gets more structures, more patterns, and climbing.
        self.is_open = is_users or claim.kind != "theorem"

    @property
    def ended(self) -> bool:
        return bool(self.result.counterexample or self.result.exhausted)

    @property
    def missing(self) -> int:
        tally = self.result.tally
        return self.shard.cases - tally.cases - tally.inconclusive - self.too_slow

    def run(self, searches: tuple[str, ...] = SEARCHES) -> None:
        shard, claim = self.shard, self.claim
        if self.is_users and shard.index == 0:
            for attempt in range(4):
                rng = np.random.default_rng(attempt)
                require_repeatable(claim.generate, RandomDraw(rng, 2, self.game))
                draw = RandomDraw(rng, 17, self.game, sceptical=False)
                require_sound(case := claim.generate(draw), draw.count)
                require_separate(claim, case)
                if shard.seconds and self.result.deadline - time.monotonic() < 0.75 * shard.seconds:
                    break  # a slow claim's --time is for its cases
        examples, count = self._patterns() if HYPOTHESIS in searches else (0, 0)
        if BULK in searches:
            self._fill(leaving=examples * count)
        if examples and not self.ended:
            seed = int(self.rng.integers(2**62))
            with_hypothesis(claim, self.game, seed, examples, count, self._attempt_pattern)
        if BULK in searches and not self.ended:
            self._fill()
        if CLIMBING in searches and self.is_open and self.tightest and not self.ended:
            generations = min(shard.cases, 10_000) // (50 if self.is_users else 250)
            start, check = self.tightest[1], partial(self._check, search=CLIMBING)
            climb(check, self.rng, start, generations, affordable(start.case, 192), self.game, self.late)

    def _patterns(self) -> tuple[int, int]:
        """How many batches Hypothesis supplies, and of how many cases."""
        shard = self.shard
        if shard.examples is not None:
            return min(shard.examples, shard.cases), max(shard.cases // 4 // max(shard.examples, 1), 1)
        if shard.index % 4 != (0 if shard.seconds is None else 3):  # a short --time must get round to every claim first
            return 0, 0
        cases = shard.cases // (2 if self.is_open else 3)
        examples = math.isqrt(min(cases, 5_000) // (1 if self.is_open else 32))
        return examples, cases // max(examples, 1)

    def _fill(self, leaving: int = 0) -> None:
        """In bulk. Cases that are unmet or repeated are drawn again, within reason."""
        shard, drawn = self.shard, 0
        merge = not (self.is_open or self.claim.states_limits)
        size = min(shard.batch, 96) if self.is_open and shard.index < 4 else shard.batch
        while (wanted := self.missing - leaving) > leaving // 4 and drawn < 4 * shard.cases + 20:
            if self.result.tally.unmet and not leaving:  # a few cases to spare cost less than yet another batch
                wanted += wanted // 2 + min(shard.cases // 64, 16)
            probes = [self._probe() for _ in range(min(math.ceil(wanted / size), STRATA))]
            for draw in in_bulk(self.claim, probes, min(wanted, size * STRATA), merge):
                self._check(draw, BULK)
                drawn += max(draw.count, size // 8 if draw.count >= wanted else 1)  # a top-up has a fixed cost
                self.result.exhausted = not (draw.choices.structure or draw.choices.numbers)
                if self.ended or self.missing <= 0:
                    return

    def _probe(self) -> RandomDraw:
        """The shards take turns in one series of structures, and each has its own for any further batches."""
        shard, turn = self.shard, next(self.turns)
        series = (shard.seed ^ shard.key) + (0 if turn < shard.cases / shard.batch else shard.index + 1)
        return RandomDraw(self.rng, 1, self.game, (series, shard.first_batch + turn))

    def _attempt_pattern(self, draw: Draw) -> float | None:
        batches = self._check(draw, HYPOTHESIS)
        return None if self.ended or self.missing <= 0 else min(_least(batch.objective) for batch in batches)

    def _check(self, draw: Draw, search: str) -> list[CheckedBatch]:
        between = self.is_open or next(self.checked) % 4 == 0  # it costs as much again
        result, batches = self.result, check_within_budget(self.checker, draw, between)
        result.trouble = result.trouble or self.checker.trouble
        for batch in batches:
            if self.is_users:
                require_sound(batch.case, len(batch.outcomes))
                self._watch_reductions(batch)
            if search == CLIMBING and not batch.violation:  # these are not independent draws, so they are counted apart
                result.tally.climbed += len(batch.outcomes)
                result.tally.note_margins(batch)
                continue
            before, room = result.tally.cases, max(self.missing - np.sum(batch.outcomes == UNDECIDED), 0)
            batch.outcomes[np.flatnonzero(batch.outcomes == HELD)[room:]] = SKIPPED
            self.too_slow += 0 if batch.has_slope else int(np.sum(batch.outcomes == UNSEEN))
            result.count(batch)
            result.tally.shortened += (result.tally.cases - before) * (batch is not batches[0])
            if self.is_open and batch.has_slope:
                least = _least(height(batch, self.late))
                self.tightest = (least, batch) if not self.tightest or least < self.tightest[0] else self.tightest
        if violation := batches[-1].violation:
            result.counterexample = counterexample.with_evidence(self.claim, violation, self.game)
            result.notes["found_by"] = search
            if why := json.loads(result.counterexample[".json"]).get("no_script"):
                result.notes["reason"] = f"there is no script, since {why}"
        else:
            result.stop_if_late()
        return batches

    def _watch_reductions(self, batch: CheckedBatch) -> None:
        if self.reduces is None:
            self.reduces = reduces_over_cases(self.claim, batch.case)
        if self.reduces and not batch.violation:
            require_odd_cases_separate(self.claim, batch.case)


def _least(values: np.ndarray) -> float:
    return float(np.fmin.reduce(values, initial=np.inf))
