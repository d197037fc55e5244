import dataclasses

import numpy as np
import pytest

from gdcheck import at_most, generators
from gdcheck.claims.batches import BatchChecker
from gdcheck.claims.judgement import FAILED
from gdcheck.formulas import deviation_losses, gaps
from gdcheck.generators.draw import RandomDraw
from tests.claims import false_conjectures

# The least sizes and order, and at most so many payoffs that are not 0.
SMALLEST = {
    "odds_never_fall": ((2, 2), 2, 2),
    "largest_gap_sets_the_rate": ((2, 2), 1, 2),
    "weak_is_as_fast_as_strict": ((2, 2), 2, 3),
    "equilibrium_is_approached_steadily": ((2, 2), 2, 4),
    "speed_never_grows": ((2, 2), 2, 1),
    "nothing_escapes": ((2, 2), 2, 3),
    "mean_payoff_rises": ((2,), 1, 1),
    "common_payoff_rises": ((2, 2), 2, 8),
    "third_player_stays": ((2, 2, 2), 1, 2),
    "drift_is_linear": ((2, 2), 3, 0),
    "fourth_action_is_never_played": ((2, 4), 1, 2),
    "last_action_keeps_a_share": ((3, 3, 3), 1, 3),
    "first_order_is_monotone": ((2, 2), 1, 6),
}


def witness(claim, seed=0):
    rng, checker = np.random.default_rng(seed), BatchChecker(claim)
    violation = next(filter(None, (checker.check(RandomDraw(rng, 250)).violation for _ in range(200))))
    assert violation.confirmation.outcomes[0] == FAILED
    return violation.case


@pytest.mark.parametrize("name", SMALLEST)
def test_witnesses_are_small_and_keep_their_hypotheses(name):
    case = witness(getattr(false_conjectures, name))
    sizes, order, entries = SMALLEST[name]
    payoffs = getattr(case.payoffs, "matrix", case.payoffs)
    assert (case.sizes, case.order) == (sizes, order)
    assert set(np.abs(payoffs).flat) <= {0, 0.5, 1, 2, 4} and np.count_nonzero(payoffs) <= entries
    assert min(x.min() for x in case.x0) >= (1 / 257 if "weak" in name else 1 / 8)  # which plants such a share
    assert case.times.max() <= (64 if name == "last_action_keeps_a_share" else 16)
    if "p" in case.facts:
        gap = gaps(case.payoffs, case.k, case.p - case.q)
        assert gap.max() > 0 and (gap.min() == 0 if "weak" in name else gap.min() > 0)
    if "equilibrium" in case.facts:
        assert all(deviation_losses(case.payoffs, case.equilibrium, k)[0].min() > 0 for k in case.players)


@pytest.mark.parametrize("seed", range(3))
def test_actions_are_dropped_from_around_those_that_matter(seed):
    case = witness(false_conjectures.no_jackpot, seed)
    assert sorted(case.payoffs.matrix.flat) == [0, 0, 0, 60_000]


def claim_of(given, check):
    return dataclasses.replace(false_conjectures.no_jackpot, given=given, check=check)


def test_a_value_that_must_be_large_is_rounded_up():
    claim = claim_of(
        lambda draw: generators.higher_order_case(draw, draw.uniform("payoffs", -1, 1, (2, 2, 2))),
        lambda case, _: at_most(case.payoffs[0, 0, 0], 0.99),
    )
    assert sorted(witness(claim).payoffs.flat) == [0] * 7 + [1]


def test_a_claim_that_raises_on_a_degenerate_case_keeps_its_failure():
    def check(case, _):
        if not case.payoffs.any(axis=(0, 1, 2, 3)).all():
            raise np.linalg.LinAlgError("Singular matrix")
        return at_most(case.x0[0][0], 0.25)

    claim = claim_of(lambda draw: generators.complete(draw, draw.uniform("payoffs", -1, 1, (2, 2, 2))), check)
    assert np.count_nonzero(witness(claim).payoffs) == 1
