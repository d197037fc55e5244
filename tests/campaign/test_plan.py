"""How a budget is cut into shards."""

import pytest

from gdcheck.campaign.claim_task import select
from gdcheck.campaign.plan import Plan


def shards_of(claim, cases):
    [task] = select([claim], None)
    plan, shards = Plan.of([task], None, 1, (cases, None), (None, None)), []
    while shard := plan.shard(task, len(shards), sum(each.cases for each in shards), None):
        shards.append(shard)
    return shards


@pytest.mark.parametrize("cases", [1, 2_501, 10_000, 10_001, 1_234_567])
def test_the_shards_add_up_to_the_budget(cases):
    assert sum(shard.cases for shard in shards_of("extinction.strict", cases)) == cases


@pytest.mark.parametrize(
    ("claim", "largest"),
    [("extinction.strict", 2_000), ("standard_dynamics.smith_correlation", 16_000), ("limits.local_minimiser", 500)],
)
def test_batches_grow_only_after_small_ones_have_tried_the_structures(claim, largest):
    shards = shards_of(claim, 1_000_000)
    assert [shard.batch for shard in shards[:4]] == [500] * 4 and shards[-1].batch == largest
    firsts = [shard.first_batch for shard in shards]
    assert all(a + shard.cases / shard.batch <= b for a, b, shard in zip(firsts, firsts[1:], shards))
