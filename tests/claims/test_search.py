"""The default search reaches far, keeps what a user asked for, and is not stalled by a stiff case."""

from functools import partial

import numpy as np
import pytest

import gdcheck
from benchmarks.conjectures import PAIRS
from benchmarks.conjectures_table import outcome
from gdcheck import at_most, conjecture, generators
from gdcheck.campaign.shard_search import BULK, CLIMBING, HYPOTHESIS, SEARCHES
from gdcheck.claims.batches import BatchChecker
from gdcheck.claims.effort import STEPS, affordable, check_within_budget
from gdcheck.claims.judgement import HELD, SKIPPED, UNDECIDED
from gdcheck.claims.search import in_bulk
from gdcheck.generators.draw import RandomDraw

__gdcheck_test__ = False
NAMED = {pair.name: pair for pair in PAIRS}


@pytest.mark.parametrize(
    "name",
    ["exponent_nine_eighths", "shares_have_a_floor", "factorial_is_cubic", "everybody_moves"],
)
def test_a_false_conjecture_falls_and_its_twin_holds(name):
    assert outcome(NAMED[name].false, seed=1) in SEARCHES
    assert outcome(NAMED[name].true, seed=1, cases=200) == "held"


@pytest.mark.parametrize(
    ("name", "search", "others"),
    [("the_best_action_takes_over", HYPOTHESIS, (BULK,)), ("a_narrow_peak", CLIMBING, (BULK, HYPOTHESIS))],
)
def test_each_search_finds_what_the_others_miss(name, search, others):
    assert outcome(NAMED[name].false, seed=1, cases=2500) == search
    assert outcome(NAMED[name].false, seed=1, searches=others, cases=2500) == "held"


def drawn(generator, batches=48, **options):
    return [generator(RandomDraw(np.random.default_rng(i), 40, turn=(0, i)), **options) for i in range(batches)]


def test_the_defaults_span_many_decades_orders_and_sizes():
    cases = drawn(generators.higher_order)
    pace = [generators.strongest_pull(c.payoffs, c.rates) ** (1 / c.order) for c in cases]
    first, last = (np.concatenate([c.times[i] * p[0] for c, p in zip(cases, pace)]) for i in (1, -1))
    assert first.min() < 1e-6 and last.min() < 0.1 and last.max() > 4000
    assert all((c.times[0] == 0).all() and (np.diff(c.times, axis=0) > 0).all() for c in cases)
    assert {c.order for c in cases} == {1, 2, 3, 4, 5, 6}
    assert max(len(c.sizes) for c in cases) > 4 and max(max(c.sizes) for c in cases) > 6


def test_a_reach_is_kept():
    for case in drawn(generators.higher_order, 24, orders=1, reach=10):
        move = case.times[-1] * generators.strongest_pull(case.payoffs, case.rates)
        assert move.min() > 10 / 64 and move.max() <= 10


def stiff(**options):
    @conjecture(given=partial(generators.inertial, players=1, actions=2, kernels="burg", friction=2e3, **options))
    def shares_are_shares(case, solve):
        return at_most(solve(case).x[0], 1)

    return shares_are_shares


def test_a_stiff_case_is_shortened_and_judged_on_a_whole_orbit():
    batches = check_within_budget(BatchChecker(stiff(pace=1)), RandomDraw(np.random.default_rng(0), 16))
    assert (batches[0].outcomes == SKIPPED).any() and sum((batch.outcomes == HELD).sum() for batch in batches) == 16
    _, shortened = batches  # the time that an orbit reached tells how long it can be
    steps = shortened.screening.evaluation.orbits[0].steps
    assert STEPS / 5 < steps.min() <= steps.max() < STEPS / 2
    [entry] = gdcheck.run([stiff(pace=1)], cases=48, seed=1, jobs=1)["claims"]
    assert entry["status"] == "held" and 0 < entry["shortened"] <= entry["cases"] == 48


def test_times_that_were_asked_for_are_never_shortened():
    checker = BatchChecker(stiff(times=[0, 1000]), close_calls=-4)
    [batch] = check_within_budget(checker, RandomDraw(np.random.default_rng(0), 2))
    assert (batch.outcomes == UNDECIDED).all() and batch.case.times.max() == 1000


def test_a_batch_of_a_huge_game_is_small():
    huge = generators.higher_order(RandomDraw(np.random.default_rng(0), 1), players=2, actions=700)
    assert affordable(huge, 400) <= 2


def test_a_huge_game_that_is_drawn_alone_does_not_get_all_the_cases():
    def counts(actions):
        claim = conjecture(given=partial(generators.higher_order, players=2, actions=actions, orders=1, times=[0, 1]))(
            lambda case, solve: at_most(solve(case).x[0], 1)
        )
        return [draw.count for draw in in_bulk(claim, [RandomDraw(np.random.default_rng(0), 1)], 400)]

    assert counts(3) == [400] and counts(100) == [16]
