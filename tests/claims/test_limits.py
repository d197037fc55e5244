"""Limits are followed until they are clearly approached, or clearly not."""

import json

import numpy as np
import pytest

from gdcheck import Claim, HigherOrder, InputError, Solver, at_most, conjecture, eventually, repeatedly, tends_to
from gdcheck.claims.batches import BatchChecker
from gdcheck.claims.doubts import Doubt, doubt
from gdcheck.claims.judgement import HELD, UNMET, UNSEEN
from gdcheck.claims.trends import WORDS
from gdcheck.generators import fixed
from gdcheck.generators.draw import Draw, RandomDraw
from gdcheck.maths import largest
from tests.claims import limit_claims

__gdcheck_test__ = False
CLAIMS = {name: claim for name, claim in vars(limit_claims).items() if isinstance(claim, Claim)}


def checked(claim):
    checker, rng = BatchChecker(claim), np.random.default_rng(0)
    return checker.check(RandomDraw(rng, 16, sceptical=False))


@pytest.mark.parametrize("name", [name for name in CLAIMS if name.startswith("true")])
def test_a_true_limit_is_not_doubted(name):
    batch = checked(CLAIMS[name])
    assert batch.violation is None and np.any(batch.outcomes == HELD)


@pytest.mark.parametrize("name", [name for name in CLAIMS if name.startswith("false")])
def test_a_false_limit_is_doubted_with_a_word_on_what_happens(name):
    violation = checked(CLAIMS[name]).violation
    assert WORDS[violation.doubt.trend.verdicts[0]] == CLAIMS[name].statement
    assert sum(violation.case.sizes) <= 4


@pytest.mark.parametrize(
    "bound", [lambda orbit: at_most(orbit.x[0][1], 0), lambda orbit: at_most(np.log(-orbit.log_x[0][1]), 40)]
)
def test_a_bound_that_holds_only_by_underflow_or_only_so_far_is_not_taken_to_last(bound):
    claim = conjecture(given=fixed([[1, 0]], [[0.5, 0.5]], [0, 1]))(lambda case, solve: eventually(bound(solve(case))))
    assert BatchChecker(claim).check(Draw(1)).outcomes.tolist() == [UNSEEN]


def test_a_chaotic_orbit_that_stays_away_for_long_is_no_ground_for_doubt():
    """It recurs, by Poincare's theorem. Its closest approach is mostly the same, on an edge that it keeps passing."""
    table = np.array([[1, -4, 3], [3, 7, -10], [-4, -3, 7]])
    x0 = [
        [1.3219190508991153e-19, 1, 9.208692000410731e-53],
        [0.050409890563242916, 0.16655638917522958, 0.7830337202615275],
    ]

    @conjecture(given=fixed([table, -table], x0, [0, 1.25], HigherOrder(1, rates=(1, 3))))
    def recurs(case, solve):
        return repeatedly(at_most(sum(largest(abs(x - x0)) for x, x0 in zip(solve(case).x, case.x0)), 0.05))

    assert not isinstance(doubt(recurs, recurs.generate(Draw(1)), Solver()), Doubt)


def test_nothing_becomes_of_an_orbit_that_escapes():
    given = fixed([[1, 0]], [[0.5, 0.5]], [0, 1], "inertial:kernel=shahshahani")
    claim = conjecture(given=given)(lambda case, solve: tends_to(solve(case).x[0][0], 0))
    assert BatchChecker(claim).check(Draw(1)).outcomes.tolist() == [UNMET]


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (lambda case, solve: tends_to(solve(case).x[0][0, -1:], 1), "keep them all"),
        (lambda case, solve: eventually(solve(case).x[0][0] > 0.5), "takes one bound"),
        (lambda case, solve: tends_to(solve(case).x[0][0], 1, tol=1e-3), "has no option tol"),
    ],
)
def test_a_misstated_limit_is_refused(check, message):
    with pytest.raises(InputError, match=message):
        BatchChecker(conjecture(given=fixed([[1, 0]], [[0.5, 0.5]], [0, 1, 2]))(check)).check(Draw(1))


def test_a_bound_beside_a_limit_is_still_judged():
    def both(case, solve):
        share = solve(case).x[0][0]
        return tends_to(share, 1), at_most(share, 0.6)

    violation = BatchChecker(conjecture(given=fixed([[1, 0]], [[0.5, 0.5]], [0, 1]))(both)).check(Draw(1)).violation
    assert violation.doubt is None and violation.confirmation.margins[0] < -0.1


def test_a_doubt_is_reported_stored_and_replayed(cli, tmp_path):
    file = limit_claims.__file__
    ran = cli("run", f"{file}:false_weak", "--cases", 400, "--seed", 1, "-j", 1, "--out", tmp_path)
    [entry] = json.loads((tmp_path / "report.json").read_text())["claims"]
    assert (ran.status, entry["status"]) == (3, "doubted") and "it stalls" in ran.out
    path = tmp_path / entry["counterexample"]
    stored = json.loads(path.read_text())
    assert stored["doubt"]["behaviour"] == "stalls" and stored["failure"]["series"]["times"][-1] > 1e6
    for options in ((), ("--claims", file), ("--prove",)):
        replayed = cli("replay", path, *options)
        assert replayed.status == 3 and "Still doubted" in replayed.out

    stored["case"]["payoffs"][1 - stored["case"]["facts"]["k"]] = [[0, 0], [0, 0]]  # the evidence no longer fades
    path.write_text(json.dumps(stored))
    assert [cli("replay", path, *options).status for options in ((), ("--claims", file))] == [0, 0]
