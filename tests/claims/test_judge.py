"""What counts as held, failed and undecided."""

import subprocess
import sys

import numpy as np
import pytest

from gdcheck import Draw, Inertial, PowerKernel, Solver, assume, at_least, at_most, conjecture, equal, generators
from gdcheck.claims.batches import BatchChecker
from gdcheck.claims.catalogue import catalogue
from gdcheck.claims.confirm import confirm
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import FAILED, HELD, UNDECIDED, UNMET
from gdcheck.claims.proof import prove
from gdcheck.generators.draw import RandomDraw
from gdcheck.maths import minimum
from gdcheck.orbits.plain import case_from_json, case_to_json
from gdcheck.solvers.arithmetic import Float64


def outcomes(check, values, solver=None):
    claim = conjecture(given=generators.higher_order)(check)
    case = claim.generate(RandomDraw(np.random.default_rng(0), len(values))).replace(value=np.array([values], float))
    return judge(claim, case, solver or Solver()).outcomes.tolist()


@pytest.mark.parametrize(
    ("bound", "expected"),
    [
        (at_most, [HELD, HELD, FAILED, HELD, UNDECIDED, FAILED, HELD]),
        (at_least, [HELD, HELD, HELD, FAILED, UNDECIDED, HELD, FAILED]),
        (equal, [HELD, HELD, FAILED, FAILED, UNDECIDED, FAILED, FAILED]),
    ],
)
def test_outcomes(bound, expected):
    values = [0, 1e-14, 1e-9, -1e-9, np.nan, np.inf, -np.inf]
    assert outcomes(lambda case, _: bound(1 + case.value, 1), values) == expected


def test_a_case_is_not_counted_unless_something_was_asserted_of_it():
    assert outcomes(lambda case, _: [assume(case.value > 0), at_most(case.value, -5)], [1, -1]) == [FAILED, UNMET]
    assert outcomes(lambda case, _: at_most(case.value, 5, where=case.value > 0), [1, -1]) == [HELD, UNMET]


def test_an_orbit_that_the_solver_gave_up_on_is_undecided_even_if_the_claim_skips_it():
    def skips_gaps(case, solve):
        share = solve(case.replace(times=case.times * 100)).x[0][0]
        return at_most(share, 1, where=~np.isnan(share))

    assert set(outcomes(skips_gaps, [0, 0, 0], Solver(Float64(steps=1)))) == {UNDECIDED}


def test_a_failure_that_cannot_be_checked_precisely_is_not_a_violation():
    claim = conjecture(given=generators.higher_order)(lambda case, _: at_most(np.spacing(case.x0[0][0]) + 1, 0))
    checker = BatchChecker(claim, close_calls=1)
    batch = checker.check(RandomDraw(np.random.default_rng(0), 2))
    assert (batch.violation, batch.unconfirmed, batch.outcomes.tolist()) == (None, 2, [UNDECIDED] * 2)
    assert "TypeError" in checker.trouble


@pytest.mark.parametrize(
    "claim",
    [claim for claim in catalogue() if claim.kind != "refuted" and not claim.states_limits],
    ids=lambda claim: claim.id,
)
def test_a_stored_case_of_every_claim_holds_at_50_digits(claim):
    cases = [claim.generate(RandomDraw(np.random.default_rng(seed), 1, sceptical=False)) for seed in range(8)]
    cases.sort(key=lambda case: sum(case.sizes) * case.order)
    held = next(case for case in cases if judge(claim, case, Solver()).outcomes == HELD)
    stored = case_from_json(case_to_json(held), like=held)
    assert confirm(claim, stored).outcomes.tolist() == [HELD]


def test_pytest_runs_a_users_claims(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from gdcheck import at_most, conjecture, generators\n"
        "@conjecture(given=generators.higher_order)\n"
        "def true(case, solve): return at_most(solve(case).x[0][0], 1)\n"
        "@conjecture(given=generators.higher_order)\n"
        "def false(case, solve): return at_most(solve(case).x[0][0], 0.9)\n"
    )
    run = subprocess.run([sys.executable, "-m", "pytest", "mine.py"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed" in run.stdout
    assert "mine.false is violated" in run.stdout


@pytest.mark.parametrize(
    ("bound", "outcome", "verdict"),
    [
        (lambda escape: at_most(escape, 10), UNDECIDED, "undecided"),
        (lambda escape: at_least(escape, 10), UNDECIDED, "undecided"),
        (lambda escape: equal(escape, 2.622), UNDECIDED, "undecided"),
        (lambda escape: at_most(abs(escape - 2.6), 0.1), UNDECIDED, "undecided"),
        (lambda escape: at_least(minimum(escape, 20), 10), UNDECIDED, "undecided"),
        (lambda escape: [assume(escape == np.inf), at_most(1, 0)], UNDECIDED, "undecided"),
        (lambda escape: at_least(minimum(escape, 20), 0.125), HELD, "disproved"),
        (lambda escape: at_most(escape, 0.1), FAILED, "proved"),
    ],
)
def test_all_that_is_known_of_an_escape_is_that_it_is_after_the_last_time(bound, outcome, verdict):
    """This one is at 2.622."""
    given = generators.fixed([[1, 0]], [[0.5, 0.5]], [0, 0.125], Inertial(PowerKernel(1)))
    claim, case = conjecture(given=given)(lambda case, solve: bound(solve(case).escape_time)), given(Draw(1))
    assert [judge(claim, case, Solver()).outcomes[0], confirm(claim, case).outcomes[0]] == [outcome] * 2
    assert prove(claim, case).verdict == verdict


def test_an_orbit_that_escapes_before_the_first_output_is_not_counted():
    def speed_is_finite(case, solve):
        orbit = solve(case)
        return at_most(orbit.w[0], 100, where=orbit.exists)

    for times, outcome in (([0, 5], UNMET), ([0, 1, 5], HELD)):
        given = generators.fixed([[1, 0]], [[0.5, 0.5]], times, Inertial(PowerKernel(1)))
        assert judge(conjecture(given=given)(speed_is_finite), given(Draw(1)), Solver()).outcomes == [outcome]


def test_nothing_is_proved_through_floats_even_if_they_are_exact():
    given = generators.fixed([[1, 0]], [[0.5, 0.5]], [0, 1, 2])
    claim = conjecture(given=given)(lambda case, _: at_most(np.exp(case.times.astype(float)), 2))
    assert confirm(claim, given(Draw(1))).outcomes == [FAILED] and prove(claim, given(Draw(1))).verdict == "undecided"


def test_a_bound_that_only_its_own_floats_excuse_is_undecided():
    def log_odds(case, solve):
        x, log_x = 1 / (1 + np.exp(-case.times.astype(float))), solve(case).log_x[0]
        return equal(log_x[0] - log_x[1], np.log(x / (1 - x)))

    given = generators.fixed([[1, 0]], [[0.5, 0.5]], [0, 10, 30])
    assert BatchChecker(conjecture(given=given)(log_odds)).check(Draw(1)).outcomes == [UNDECIDED]
