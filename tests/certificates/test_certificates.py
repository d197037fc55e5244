import copy
import itertools
import json
import math

import mpmath
import numpy as np
import pytest

from gdcheck import Claim, Solver, assume, at_least, conjecture, equal, generators
from gdcheck.certificates import display, ring, stored
from gdcheck.certificates.attempt import attempt
from gdcheck.certificates.free_case import Structure
from gdcheck.certificates.prover import certify
from gdcheck.certificates.structures import Structures
from gdcheck.claims.catalogue import catalogue
from gdcheck.claims.evaluation import evaluate
from gdcheck.formulas import gaps
from gdcheck.maths.trees import take
from gdcheck.reporting.mathml import typeset
from gdcheck.solvers.precise import Digits
from tests.certificates import false_claims, true_claims
from tests.certificates.checker import Checker

__gdcheck_test__ = False


def claims_of(module):
    return {name: claim for name, claim in vars(module).items() if isinstance(claim, Claim)}


STEPS = {claim.id: claim for claim in catalogue() if "_steps." in claim.id}
TRUE, FALSE = claims_of(true_claims) | STEPS, claims_of(false_claims)


def certificate_of(prover):
    return json.loads(json.dumps(stored.to_json(prover)))


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_has_a_certificate_that_sympy_accepts(name):
    """Of its second structure, which has an order or a size beyond the least."""
    *_, structure = itertools.islice(Structures(TRUE[name]), {"bnn_lyapunov": 1}.get(name, 2))
    checker = Checker(certificate_of(prover := certify(TRUE[name], structure, math.inf)))
    assert checker.check() > 0
    formulas = [latex for bound in display.shown(prover)["bounds"] for latex in (bound["latex"], *bound["where"])]
    assert [latex for latex in formulas if latex and not typeset(latex)] == [] and any(formulas)

    solver, sample = Solver(Digits(50)), structure.sample
    least = np.min([x.min(axis=(0, 1)) for x in sample.x0], axis=0)
    usable = np.flatnonzero(~evaluate(TRUE[name], sample, Solver()).unmet(sample.count) & (least > 1e-3))
    assert len(usable) or not least.any()
    for case in (take(sample, [b]) for b in usable[:2]):
        bounds = [np.broadcast_arrays(b.left, b.right, b.where) for b in evaluate(TRUE[name], case, solver).bounds]
        with mpmath.workdps(50):
            assert checker.check_against(Structure(solver.lift(case)).parts(), bounds)


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_not_certified(name):
    assert FALSE[name].statement in (
        attempt(FALSE[name], hints="assume" in FALSE[name].statement or "==" in FALSE[name].statement).reason
        or "certified"
    )


def test_the_checker_rejects_a_changed_certificate():
    claim = true_claims.fisher
    certificate = certificate_of(certify(claim, next(iter(Structures(claim))), math.inf))
    [steps] = [branch["steps"] for branch in certificate["branches"]]
    for i, key in [(i, key) for i, step in enumerate(steps) for key in ("base", "value") if key in step][-4:]:
        changed = copy.deepcopy(certificate)
        changed["branches"][0]["steps"][i][key] = (
            steps[i][key].removeprefix("0") + " - 1/1000000" if steps[i][key] != "0" else "-1"
        )
        with pytest.raises((AssertionError, ValueError)):
            Checker(changed).check()


def test_every_structure_of_a_small_generator_is_covered():
    found = attempt(true_claims.log_odds)
    covered = {(structure.sample.sizes, structure.sample.order) for structure in found.covered}
    assert found.is_exhaustive and covered == set(itertools.product(itertools.product([2, 3], repeat=2), [1, 2]))
    assert len(attempt(true_claims.replicator_on_faces).covered) == 3 + 7


def test_settings_are_named_in_words_and_counted_from_one():
    faces = attempt(true_claims.replicator_on_faces).summary()
    assert "higher-order dynamics; order 1; starting in the interior or on a face" in faces["sizes"]
    assert any(words.endswith("starting on the face {1, 3}") for words in faces["structures"])


def test_a_game_of_hundreds_of_payoffs_is_certified():
    @conjecture(given=lambda draw: generators.strictly_dominated(draw, players=[3], actions=[5], orders=[2]))
    def accelerates(case, solve):
        yield assume(gaps(case.payoffs, case.k, case.p - case.q) > 0)
        yield assume((case.p.sum(axis=0) == 1) & (case.q.sum(axis=0) == 1))
        yield at_least(solve.rate(case, lambda state: (case.p - case.q) @ state.log_x[case.k], 2), 0)

    assert certify(accelerates, next(iter(Structures(accelerates))), math.inf).proof


def test_a_certificate_says_if_it_is_only_about_the_start():
    assert "at t = 0 only and only from the states that `start` makes" in attempt(true_claims.own_dynamics).sizes()
    assert "`start`" in (sizes := attempt(true_claims.weights_step).sizes()) and "t = 0" not in sizes
    assert not attempt(true_claims.maynard_smith).caveats and not attempt(true_claims.smith_potential).caveats


def test_an_inertial_claim_is_also_certified_for_any_kernel():
    result = attempt(STEPS["inertial_steps.trapped_by_energy"])
    assert "inertial dynamics; power, any or logarithmic kernel;" in result.sizes()
    assert Checker(json.loads(json.dumps(result.proofs[1]))).check() and "any kernel" in result.proofs[1]["structure"]


def test_a_size_that_is_too_large_is_given_up_and_named():
    @conjecture(given=lambda draw: generators.one_population(draw, actions=[2, 12], orders=[1]))
    def explodes(case, solve):
        power = case.payoffs.matrix.sum(axis=(0, 1)) ** 12
        return equal(power, power)

    found = attempt(explodes, seconds=1e6)
    assert [structure.sample.sizes for structure in found.covered] == [(2,)] and "not in all" in found.sizes()
    assert found.given_up[0].startswith("one population with 12 actions") and found.given_up[0].endswith("too large")


def test_text_that_flint_does_not_free_counts_towards_the_limit(monkeypatch):
    monkeypatch.setattr(ring, "MOST_TEXT", 1_000)
    assert attempt(true_claims.fisher).reason.endswith("too large")
