import numpy as np

from gdcheck import generators
from gdcheck.campaign.distinct import CAPACITY, Seen, fingerprints
from gdcheck.generators.draw import RandomDraw
from gdcheck.maths.trees import take


def test_fingerprints_follow_the_values_and_not_the_batch():
    case = generators.inertial(RandomDraw(np.random.default_rng(0), 500))
    prints = fingerprints(case)
    assert len(set(prints.tolist())) == 500
    assert fingerprints(take(case, [7, 3])).tolist() == prints[[7, 3]].tolist()
    assert fingerprints(take(case, [7])).tolist() == [prints[7]]


def test_games_that_differ_only_in_signs_have_different_fingerprints():
    signs = 1.0 - 2 * (np.arange(256) >> np.arange(8)[:, None] & 1)
    case = take(generators.higher_order(RandomDraw(np.random.default_rng(0), 1), players=[2], actions=[2]), [0])
    assert len(set(fingerprints(case.replace(payoffs=signs.reshape(2, 2, 2, 1, 256))).tolist())) == 256


def test_repeats_are_counted_in_bounded_memory():
    values = np.random.default_rng(0).integers(2**64, size=200_000, dtype=np.uint64)
    seen = Seen()
    assert [seen.count_repeats(values[:1000]), seen.count_repeats(values[900:2000])] == [0, 100]
    assert seen.count_repeats(values[2000:]) == 0
    assert len(seen.sample) <= CAPACITY
    assert 45_000 < Seen.from_json(seen.to_json()).count_repeats(values[:50_000]) < 55_000
