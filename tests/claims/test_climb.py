import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import gdcheck
from gdcheck import at_least, at_most, conjecture, generators
from gdcheck.claims.batches import BatchChecker
from gdcheck.claims.climb import climb
from gdcheck.claims.judgement import HELD
from gdcheck.generators.draw import RandomDraw
from tests import commands
from tests.claims.rare_failure import speed_limit

CHILDREN = 192


def climbed(claim, seed, generations=100):
    rng, checker, batches = np.random.default_rng(seed), BatchChecker(claim), []
    start = checker.check(RandomDraw(rng, 250))
    assert (start.outcomes == HELD).all()

    def check(draw):
        batches.append(checker.check(draw))
        return batches[-1:]

    climb(check, rng, start, generations, CHILDREN, None)
    return batches


def test_a_default_run_finds_a_failure_of_probability_below_1e_7(tmp_path):
    done = commands.gdcheck("run", Path(__file__).with_name("rare_failure.py"), "--seed", 1, "--out", tmp_path)
    entry = commands.claims_of(tmp_path)["rare_failure.speed_limit"]
    assert done.returncode == 1 and entry["status"] == "violated"
    # The event whose probability is known.
    u = np.array(json.loads((tmp_path / entry["counterexample"]).read_text())["case"]["payoffs"])
    assert np.abs(u).max() <= 1 and (u[0, 0] - u[0, 1]).max() + (u[1, :, 0] - u[1, :, 1]).max() > 3.96


@pytest.mark.parametrize("seed", range(5))
def test_the_climb_finds_it_where_drawing_does_not(seed):
    assert climbed(speed_limit, seed)[-1].violation


def test_a_needle_in_a_narrow_valley():
    """Four shares must all come within 0.002 of those of one game."""
    game, times, x0 = [[[0.6, -0.7], [-0.2, 0.5]], [[-0.4, 0.8], [0.3, -0.3]]], [3.0, 6.0], np.full((2, 2), 0.5)
    wanted = np.array(gdcheck.solve(game, x0, times, gdcheck.HigherOrder(1)).shares)[..., :1]

    def given(draw):
        case = generators.higher_order_case(
            draw, draw.uniform("payoffs", -1, 1, (2, 2, 2)), orders=[1], rates=1, times=[0]
        )
        return case.replace(x0=tuple(x0[..., None, None]), times=np.array(times)[:, None])

    @conjecture(given=given)
    def misses(case, solve):
        return at_least(sum(abs(x[0] - w).sum(axis=0) for x, w in zip(solve(case).x, wanted)), 0.002)

    assert any(climbed(misses, seed)[-1].violation for seed in range(6))


def test_a_true_claim_is_left_soon_and_unharmed():
    @conjecture(given=partial(generators.strictly_dominated, reach=100))
    def shares_are_at_most_one(case, solve):
        return at_most(solve(case).x[0], 1)

    batches = climbed(shares_are_at_most_one, 0)
    assert len(batches) < 30 and all((batch.outcomes == HELD).sum() == CHILDREN for batch in batches)
