"""Which of the false conjectures each search catches, by seed, and whether any true twin raises an alarm.

python -m benchmarks.conjectures_table [--seeds 10] [--ablation] [--float64] [NAME...]
"""

import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

import click
import numpy as np

from benchmarks.conjectures import PAIRS
from gdcheck import Claim
from gdcheck.campaign.claim_task import DEFAULT_CASES
from gdcheck.campaign.plan import Plan
from gdcheck.campaign.shard import Shard, ShardResult, Task
from gdcheck.campaign.shard_search import BULK, CLIMBING, HYPOTHESIS, SEARCHES, ShardSearch
from gdcheck.claims.batches import BatchChecker
from gdcheck.claims.checked_batch import CheckedBatch
from gdcheck.generators.draw import Draw

ABLATION = {"bulk alone": (BULK,), "with Hypothesis": (BULK, HYPOTHESIS), "with climbing": (BULK, CLIMBING)}


@dataclass(frozen=True)
class _Named(Task):
    """Gives the shards the seeds that they have in a campaign."""

    def describe(self) -> dict[str, Any]:
        return {}

    def identity(self) -> str:
        return self.id

    def search(self, shard: Shard, result: ShardResult) -> None:
        raise NotImplementedError


class _Failure(BaseException):
    pass


class _FloatChecker(BatchChecker):
    def settle(self, batch: CheckedBatch) -> CheckedBatch:
        if batch.screening and np.any(batch.screening.margins[batch.unsettled] < -1e-5):
            raise _Failure
        return super().settle(batch)


class _FloatSearch(ShardSearch):
    """Ends at a clear failure in float64. Shrinking and confirming it take far longer than finding it."""

    def _check(self, draw: Draw, search: str) -> list[CheckedBatch]:
        self.result.notes["found_by"] = search
        return super()._check(draw, search)

    def run(self, searches: tuple[str, ...] = SEARCHES) -> None:
        self.checker = _FloatChecker(self.claim, spot_checks=0)
        try:
            super().run(searches)
        except _Failure:
            self.result.counterexample = {".json": ""}


def outcome(
    claim: Claim, seed: int, searches: tuple[str, ...] = SEARCHES, cases: int = DEFAULT_CASES, confirm: bool = True
) -> str:
    """The search that broke the claim, or else "held" or "inconclusive", as `gdcheck run` would have it."""
    task, index, attempted, undecided, unconfirmed = _Named(claim.id), 0, 0, 0, 0
    while shard := Plan([task], seed, cases, None).shard(task, index, attempted, None):
        (ShardSearch if confirm else _FloatSearch)(claim, True, shard, result := ShardResult()).run(searches)
        if result.counterexample:
            return result.notes["found_by"]
        index, attempted = index + 1, attempted + shard.cases
        undecided, unconfirmed = undecided + result.tally.inconclusive, unconfirmed + result.tally.unconfirmed
    return "inconclusive" if unconfirmed or undecided > cases / 100 else "held"


@click.command()
@click.argument("names", nargs=-1)
@click.option("--seeds", default=10, help="For each false conjecture: 1 to this.")
@click.option("--twin-seeds", default=2, help="For each true twin.")
@click.option("--ablation", is_flag=True, help="Also with some of the searches left out.")
@click.option("--confirm/--float64", default=True, help="Whether a catch is shrunk and confirmed, as in a campaign.")
def main(names: tuple[str, ...], seeds: int, twin_seeds: int, ablation: bool, confirm: bool) -> None:
    variants = ABLATION if ablation else {}
    head = ["conjecture", "needs", "grade", "caught", "first by", *variants, "twin", "CPU s"]
    print(f"| {' | '.join(head)} |\n{'|---' * len(head)}|")
    for pair in (pair for pair in PAIRS if not names or {pair.name, pair.needs} & {*names}):
        start, tried = time.process_time(), range(1, seeds + 1)
        found = Counter(outcome(pair.false, seed, confirm=confirm) for seed in tried)
        caught = [
            sum(outcome(pair.false, seed, some, confirm=confirm) in SEARCHES for seed in tried)
            for some in variants.values()
        ]
        twin = Counter(outcome(pair.true, seed) for seed in range(1, twin_seeds + 1))
        first, verdicts = (", ".join(f"{name} {n}" for name, n in count.most_common()) for count in (found, twin))
        row = [
            pair.name,
            pair.needs,
            pair.grade,
            f"{sum(found[s] for s in SEARCHES)}/{seeds}",
            first,
            *caught,
            verdicts,
        ]
        print(f"| {' | '.join(map(str, row))} | {time.process_time() - start:.1f} |", flush=True)


if __name__ == "__main__":
    main()
