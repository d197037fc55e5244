"""`prove` proves what is false, never what is true, and says so when it cannot tell."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx

from gdcheck import Claim, HigherOrder, Inertial, InputError, PowerKernel, Solver, assume, at_least, at_most, equal
from gdcheck.claims.catalogue import built_in, catalogue
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import FAILED
from gdcheck.claims.proof import prove
from gdcheck.generators.draw import Draw, RandomDraw
from gdcheck.generators.fixed import fixed
from gdcheck.maths.trees import take
from tests.solvers.problems import EVEN, PENNIES, UNEVEN, UNEVEN_START, UNEVEN_VELOCITY


def case_of(*arguments, **options):
    return fixed(*arguments, **options)(Draw(1))


LOGISTIC = case_of([[1, 0]], EVEN, [0, 1, 2])  # the log-odds are t


def proof_of(check, case=LOGISTIC, **options):
    return prove(Claim("test.claim", "conjecture", "", "", lambda _: case, check), case, **options)


def odds(case, solve):
    log_x = solve(case).log_x[0]
    return log_x[0] - log_x[1]


def test_a_false_claim_is_proved_false_with_enclosures_of_its_worst_entry():
    before = ctx.prec
    proof = proof_of(lambda case, solve: at_most(solve(case).x[0][0], 0.75, "first share"))
    assert (proof.verdict, proof.label, proof.relation, ctx.prec) == ("proved", "first share", "<=", before)
    with ctx.workprec(300):
        share = 1 / (1 + arb(-2).exp())
        assert arb(proof.left).contains(share) and arb(proof.right) == 0.75
        assert arb(proof.margin).contains((0.75 - share) / share) and arb(proof.margin).rad() < 1e-15


@pytest.mark.parametrize(("excess", "verdict"), [(1e-11, "proved"), (1e-14, "disproved"), (0, "disproved")])
@pytest.mark.parametrize("bound", [at_least, equal])
def test_a_violation_counts_only_beyond_the_rounding_of_inputs(bound, excess, verdict):
    assert proof_of(lambda case, solve: bound(odds(case, solve), case.times * (1 + excess))).verdict == verdict


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_extinction_with_a_constant_gap_is_an_equality_and_is_not_proved_false(order):
    payoffs = np.array([[[3, 0], [1, 2], [1.5, 0.5]], UNEVEN[1]]) / 2
    start = [[0.1, 0.2, 0.7], [0.3, 0.7]], [0, 0.3, 1.1], HigherOrder(order, (0.7, 1.3))
    bias = [np.full((order - 1, 3), [0.1, -0.3, 0]), np.full((order - 1, 2), [0.2, 0])]
    case = case_of(payoffs, *start, bias, k=0, p=[0.5, 0.5, 0], q=[0, 0, 1])
    proof = prove(*built_in("extinction.strict"), case)
    assert proof.verdict == "disproved" and abs(arb(proof.margin)) < 1e-15


@pytest.mark.parametrize("p", [1, 2, 2.5])
def test_the_energy_balance_is_not_proved_false(p):
    case = case_of(UNEVEN, UNEVEN_START, [0, 0.25, 0.5], Inertial(PowerKernel(p), 0.3), velocity=UNEVEN_VELOCITY)
    proof = prove(*built_in("energy.balance"), case)
    assert proof.verdict == "disproved" and arb(proof.margin).contains(0)


def test_precision_rises_until_a_long_orbit_is_narrow_enough():
    def invariant(case, solve):
        return equal(sum(log_x.sum(axis=0) for log_x in solve(case).log_x), sum(map(sum, case.log_x0)))

    proof = proof_of(invariant, case_of(PENNIES, [[0.75, 0.25], EVEN[0]], [16]))
    assert proof.verdict == "disproved" and proof.digits > 20


def third(case):
    """Exactly 0, in a ball that is never a point."""
    return (case.x0[0][0] / 3) * 3 - 0.5


@pytest.mark.parametrize(
    ("check", "verdict", "reason"),
    [
        (lambda c, s: [assume(c.x0[0] > 0.75), at_most(odds(c, s), 1)], "disproved", "breaks a hypothesis"),
        (lambda c, s: [assume(third(c) >= 0), at_most(odds(c, s), 1)], "undecided", "do not settle"),
        (lambda c, s: at_most(odds(c, s), 1, where=c.times < 2), "disproved", "Every bound holds"),
        (lambda c, s: at_most(odds(c, s), 1, where=c.times > 2), "disproved", "asserts nothing"),
        (lambda c, s: at_most(odds(c, s), 1, where=third(c) == 0), "undecided", "do not settle"),
        (lambda c, s: at_most(odds(c, s), 1, error=1e-6), "undecided", "`error`"),
        (lambda c, s: [at_most(1, 2), at_most(odds(c, s), 3, error=1e-6)], "undecided", "`error`"),
        (lambda c, s: [at_most(odds(c, s), 1), equal(1, 1, error=1e-6)], "proved", "certainly broken"),
        (lambda c, s: at_most(odds(c, s), 1, scale=1e15), "disproved", "Every bound holds"),
        (lambda c, s: at_most(np.log(-c.x0[0]), 1), "undecided", "do not settle"),
        (lambda c, s: at_least(np.log(0 * c.x0[0]), odds(c, s)), "proved", "certainly broken"),
        (lambda c, s: at_most(np.log(0 * c.x0[0]), odds(c, s)), "disproved", "Every bound holds"),
        (lambda c, s: at_most(math.exp(s(c).x[0][0, 2, 0]), 1), "undecided", "cannot be evaluated on intervals"),
        (lambda c, s: at_most(np.linalg.eigvals(s(c).x[0][:, 1:, 0]), 0), "undecided", "cannot be evaluated"),
        (lambda c, s: at_most(odds(c, s), Fraction(19, 10)), "proved", "certainly broken"),
    ],
)
def test_what_is_needed_for_each_verdict(check, verdict, reason):
    proof = proof_of(check)
    assert proof.verdict == verdict and reason in proof.reason and "\n" not in proof.reason


def never_holds(case, solve):
    return at_least(solve(case).x[0], 2)


def test_an_escape_is_undecided():
    proof = proof_of(never_holds, case_of([[0, 0]], EVEN, [2], Inertial(PowerKernel(1)), velocity=[[-0.5, 0.5]]))
    assert proof.verdict == "undecided" and "may escape" in proof.reason and proof.margin is None


def test_an_orbit_that_is_too_long_is_undecided():
    proof = proof_of(never_holds, case_of(PENNIES, [[0.75, 0.25], EVEN[0]], [1e9]), seconds=0.1)
    assert proof.verdict == "undecided"


def test_a_start_is_exactly_on_the_simplex():
    def starts_at_the_start(case, solve):
        return equal(solve(case).x[0], case.x0[0])

    assert proof_of(starts_at_the_start, case_of([[0, 0, 0]], [[0.333] * 3], [0])).verdict == "disproved"
    assert proof_of(starts_at_the_start, case_of([[0, 0, 0]], [[1 / 3] * 3], [0])).verdict == "disproved"


def test_a_batch_is_refused():
    [claim] = built_in("extinction.strict")
    with pytest.raises(InputError, match="batch of 2"):
        prove(claim, claim.generate(RandomDraw(np.random.default_rng(0), 2)))


SLOW_TO_PROVE = "open_questions.zero_sum_repels"  # it takes a minute; docs/open-questions.md has the command


@pytest.mark.parametrize(
    "claim",
    [
        claim
        for claim in catalogue()
        if claim.kind == "refuted" and claim.id != SLOW_TO_PROVE and not claim.states_limits
    ],
    ids=lambda c: c.id,
)
def test_every_refuted_claim_is_proved_false(claim):
    cases = claim.generate(RandomDraw(np.random.default_rng(0), 64))
    judgement = judge(claim, cases, Solver())
    worst = int(np.nanargmin(judgement.margins))
    assert judgement.outcomes[worst] == FAILED
    proof = prove(claim, take(cases, [worst]))
    assert proof.verdict == "proved", proof.reason
    assert float(arb(proof.margin)) == pytest.approx(judgement.margins[worst], rel=1e-2)
