"""The judge on trial: true statements never fall, and their slightly false twins never hold.

Each statement is a function of (case, solve, slip). It is true for slip = 0, and false by about that much otherwise.
"""

from functools import partial

import numpy as np
import pytest

from gdcheck import HigherOrder, Solver, at_least, at_most, conjecture, equal, payoff_vector
from gdcheck.claims.batches import BatchChecker
from gdcheck.claims.judge import Inquiry, judge
from gdcheck.claims.judgement import FAILED, HELD, UNDECIDED
from gdcheck.claims.proof import prove
from gdcheck.generators.draw import Draw, RandomDraw
from gdcheck.generators.fixed import fixed
from gdcheck.maths import dot, kl_divergence, logsumexp
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case

STEPS = np.linspace(0, 1, 5)[:, None]


def decision(draw, unit=1.0, horizon=4.0, depth=0):
    """One player, whose first action pays `gap` more."""
    gap = unit * draw.integers("gap", 1, 9)
    odds = draw.uniform("odds", 1, 7) * 10.0 ** -draw.integers("depth", 0, depth)
    x0 = np.stack([1 + 0 * odds, odds]) / (1 + odds)
    return Case(np.stack([gap, 0 * gap])[None], (x0,), STEPS * horizon / gap, HigherOrder(), facts={"gap": gap})


def rock_paper_scissors(draw):
    """Sato, Akiyama and Farmer's game, which is chaotic and conserves the divergence from its centre."""
    table = np.array([[0.5, -1, 1], [1, 0.5, -1], [-1, 1, 0.5]])[..., None, None]
    weights = [draw.uniform("weights", 1, 50, (3,)) for _ in range(2)]
    x0 = tuple(w / w.sum(axis=0) for w in weights)
    return Case(np.stack([table, -table]), x0, STEPS * draw.uniform("horizon", 1, 400), HigherOrder())


def saddle(draw):
    a, b = draw.integers("a", 1, 9), draw.integers("b", 1, 9)
    table, q = np.array([[a, 0 * a], [0 * a, b]]), np.stack([b, a]) / (a + b)
    return Case(
        np.stack([table, table]), (q, q), STEPS * draw.uniform("folds", 1, 60) * (a + b) / (a * b), HigherOrder()
    )


def decay(case):
    return case.x0[0][1] / case.x0[0][0] * np.exp(-case.gap * case.times)


def odds_decay(case, solve, slip):
    x = solve(case).x[0]
    return equal(x[1] / x[0], decay(case) * (1 + slip))


def share_is_below_its_odds(case, solve, slip):
    return at_most(solve(case).x[0][1], decay(case) * (1 - slip), where=case.gap * case.times > 25)


def underflowing_share(case, solve, slip):
    return at_most(solve(case).x[0][1], decay(case) ** (1 + slip), where=case.gap * case.times > 800)


def rest_of_the_share(case, solve, slip):
    return at_most(1 - solve(case).x[0][0], decay(case) ** (1 + slip), where=case.gap * case.times > 45)


def difference_is_zero(case, solve, slip):
    log_x = solve(case).log_x[0]
    return equal(log_x[1] - log_x[0] - np.log(decay(case)) * (1 + slip), 0)


def no_orbit(case, solve, slip):
    return equal(np.exp(np.log(case.gap)) * (1 + slip) - case.gap, 0)


def absorbed(case, solve, slip):
    x = solve(case).x[0][1]
    return at_least(np.log(1 + x), x * (1 - x + slip))


def overflowing(case, solve, slip):
    log_x = solve(case).log_x[0]
    return at_most(np.exp(log_x[0] - log_x[1]), (1 - slip) / decay(case))


def logistic_curve(case, solve, slip):
    p = case.x0[0][0]
    return equal(solve(case).x[0][1], (1 - p) / (1 - p + p * np.exp(case.gap * case.times)) * (1 + slip))


def float_constants(case, solve, slip):
    x = solve(case).x[0]
    return equal(x[0] * (1 / 3) + x[1] / 3 + np.log(2) * (1 + slip) - np.log(2 + 0 * x[0]) - x.sum(axis=0) / 3, 0)


def constant_in_a_field(case, solve, slip):
    [y] = solve.ode(lambda y: [0.1 * y], [1 + 0 * case.gap], case.times)
    return equal(y - np.exp(case.times / 10) * (1 + slip), 0)


def cancelling_integrand(case, solve, slip):
    [total] = solve(case, lambda now: [(now.x[0].sum() - 1 + slip) * case.gap]).integrals
    return equal(total, 0)


def conserved(case, solve, slip):
    def divergence(log_x):
        return sum(kl_divergence(0 * x + 1 / 3, own) for x, own in zip(case.x0, log_x))

    return equal(divergence(solve(case).log_x) - divergence(case.log_x0) * (1 + slip), 0)


def jensen(case, solve, slip):
    orbit = solve(case)
    u = payoff_vector(case.payoffs, 0, orbit.x) * 1e-4
    return at_least(logsumexp(orbit.log_x[0] + u), dot(orbit.x[0], u) + 10 * slip)


def stays_on_the_saddle(case, solve, slip):
    return equal(solve(case).x[0], case.x0[0] * (1 + slip))


TWINS = [
    *((odds_decay, partial(decision, unit=unit, horizon=200, depth=60), 1e-9) for unit in (1e-40, 0.1, 1e40)),
    (share_is_below_its_odds, partial(decision, horizon=120), 1e-9),
    (underflowing_share, partial(decision, horizon=2000), 1e-9),
    (rest_of_the_share, partial(decision, horizon=70), 1e-3),
    (difference_is_zero, partial(decision, unit=1e-9, depth=30), 1e-9),
    *((no_orbit, partial(decision, unit=unit), 1e-9) for unit in (1, 1e-20)),
    (absorbed, partial(decision, horizon=20, depth=200), 1e-3),
    (overflowing, partial(decision, horizon=2000), 1e-9),
    (logistic_curve, partial(decision, depth=120), 1e-9),
    (float_constants, decision, 1e-9),
    (constant_in_a_field, decision, 1e-9),
    (cancelling_integrand, decision, 1e-9),
    (conserved, rock_paper_scissors, 1e-8),
    (jensen, rock_paper_scissors, 1e-8),
    (stays_on_the_saddle, saddle, 1e-9),
]
each_twin = pytest.mark.parametrize(("statement", "given", "slip"), TWINS, ids=lambda v: getattr(v, "__name__", ""))


def checked(statement, given, slip, count=40):
    claim = conjecture(given=given)(lambda case, solve: statement(case, solve, slip))
    checker = BatchChecker(claim, close_calls=2, spot_checks=1)
    return claim, checker.check(RandomDraw(np.random.default_rng(1), count))


@each_twin
def test_a_true_statement_is_never_violated_or_proved_false(statement, given, slip):
    claim, batch = checked(statement, given, 0)
    assert batch.violation is None and np.any(batch.outcomes == HELD)
    shortest = int(np.argmin(np.broadcast_to(batch.case.times[-1], 40)))
    assert prove(claim, take(batch.case, [shortest]), seconds=1).verdict != "proved"


@each_twin
def test_its_slightly_false_twin_is_violated(statement, given, slip):
    assert checked(statement, given, slip)[1].violation


@each_twin
def test_sparing_the_noise_changes_no_failure(statement, given, slip):
    for size in (0, slip):
        claim = conjecture(given=given)(partial(statement, slip=size))
        case = claim.generate(RandomDraw(np.random.default_rng(1), 40))
        spared = judge(claim, case, Solver(), is_wary=False).outcomes == FAILED
        with np.errstate(all="ignore"):
            thorough = Inquiry(claim, case, Solver()).in_depth(trust_orbits=True).outcomes == FAILED
        assert np.array_equal(spared, thorough)


@pytest.mark.parametrize(
    ("statement", "given"),
    [(odds_decay, partial(decision, unit=1e-40, horizon=200)), (no_orbit, decision), (conserved, rock_paper_scissors)],
)
def test_what_is_well_conditioned_needs_no_more_digits(statement, given):
    batch = checked(statement, given, 0, 200)[1]
    assert set(batch.screening.outcomes) == {HELD}


@pytest.mark.skipif(np.finfo(np.longdouble).tiny == np.finfo(float).tiny, reason="long doubles are float64 here")
@pytest.mark.parametrize(("slip", "outcome"), [(0, HELD), (1e-6, FAILED)])
def test_every_case_is_judged_past_underflow(slip, outcome):
    assert set(checked(underflowing_share, partial(decision, horizon=2000), slip)[1].screening.outcomes) == {outcome}


def test_a_written_out_chaotic_orbit_is_not_taken_on_trust():
    table = np.array([[0.5, -1, 1], [1, 0.5, -1], [-1, 1, 0.5]])
    given = fixed([table, -table], [[0.5, 0.01, 0.49], [0.5, 0.25, 0.25]], [0, 2000])
    claim = conjecture(given=given)(lambda case, solve: at_least(solve(case).x[0], 1e-9))
    assert BatchChecker(claim, close_calls=0).check(Draw(1)).outcomes.tolist() == [UNDECIDED]
