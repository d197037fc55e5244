"""The witnesses, and the long runs behind those that only illustrate a limit."""

import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser

import gdcheck
from gdcheck import HigherOrder, Inertial, InputError, NotApplicable, Solver
from gdcheck.claims.catalogue import built_in, family
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import FAILED, HELD, UNMET
from gdcheck.generators.draw import RandomDraw
from gdcheck.generators.fixed import fixed
from gdcheck.orbits.plain import case_from_json, case_to_json, plain
from gdcheck.solvers.precise import Digits

CLAIMS = family("errata") + family("open_questions")
REFUTED = [claim for claim in CLAIMS if claim.kind == "refuted"]
DOCS = Path(__file__).parents[2] / "docs"


def each(claims):
    return pytest.mark.parametrize("claim", claims, ids=lambda claim: claim.id)


def witness(claim):
    return claim.generate(RandomDraw(np.random.default_rng(0), 1))


def erratum(name):
    [claim] = built_in(f"errata.{name}")
    return claim, witness(claim)


def continued(name, times, **changes):
    case = erratum(name)[1]
    one = plain(case)
    given = {field: getattr(one, field) for field in ("payoffs", "x0", "dynamics", "derivatives", "velocity")}
    return gdcheck.solve(times=times, **given | changes).shares


@each(REFUTED)
def test_a_stored_witness_fails_clearly_at_50_digits(claim):
    case = case_from_json(case_to_json(witness(claim)))
    found = judge(claim, case, Solver(Digits(50)))
    assert found.outcomes[0] == FAILED and found.margins[0] < -0.03
    assert all(bound.error is None for bound in found.evaluation.bounds)
    assert len(case.sizes) <= 3 and sum(case.sizes) <= 7 and case.times.max() <= 8


@each(REFUTED)
def test_each_points_to_a_claim_that_stands(claim):
    [corrected] = built_in(claim.corrected)
    assert corrected.id == claim.corrected
    assert corrected.kind == ("theorem" if claim.id.startswith("errata.") else "conjecture")


@each(REFUTED)
def test_a_witness_does_not_apply_to_a_users_game(claim):
    with pytest.raises(NotApplicable):
        claim.generate(RandomDraw(np.random.default_rng(0), 1, gdcheck.load_game("fig3")))


@each(CLAIMS)
def test_each_is_typeset_and_documented(claim):
    MathTextParser("path").parse(f"${claim.formula}$")
    page, name = claim.id.split(".")
    assert f"`{name}`" in (DOCS / f"{page.replace('_', '-')}.md").read_text(encoding="utf-8")


@each(family("errata"))
def test_an_erratum_and_the_manual_agree_on_what_it_shows(claim):
    kinds = {"A slip": "slip", "A typo": "typo", "Why a hypothesis is needed": "hypothesis"}
    kind = (kinds | {"Not the authors' statement": "not the authors'"})[claim.statement.partition(".")[0]]
    run = "illustrates" if "only illustrates" in claim.statement else "settles it"
    assert re.search(rf"`{claim.name}` \|.*\| {kind} \| {run} \|", (DOCS / "errata.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "repair"),
    [
        ("weak_extinction_at_order_one", {"dynamics": HigherOrder(2)}),
        ("any_opponent_play", {"x0": [[0.5, 0.5], [0.5, 0.5]]}),
        ("every_orbit_is_repelled", {"x0": [[1 / 64, 63 / 64], [0.5, 0.5]]}),
        ("stationary_with_bias", {"derivatives": None}),
        ("stationary_with_velocity", {"velocity": None}),
        ("basin_around_boundary_points", {"derivatives": [[[0, 0]], [[0, 1]]]}),
        ("reduced_gibbs_without_rate", {"dynamics": HigherOrder(2)}),
        ("slowing_without_friction", {"dynamics": Inertial(friction=1)}),
        ("minimiser_without_friction", {"dynamics": Inertial(friction=1)}),
        ("slowing_without_potential", {"payoffs": np.zeros((2, 2, 2))}),
        ("limits_are_nash", {"velocity": [[0.25, -0.25]]}),
        ("one_rate_for_all_players", {"payoffs": [[[1, 1], [0, 0]], [[1, 0], [1, 0]]]}),
    ],
)
def test_the_named_cause_is_what_breaks_it(name, repair):
    claim, case = erratum(name)
    one = plain(case)
    given = {field: getattr(one, field) for field in ("payoffs", "x0", "dynamics", "derivatives", "velocity", "times")}
    repaired = fixed(**given | repair)(RandomDraw(None, 1)).replace(facts=case.facts)
    assert judge(claim, repaired, Solver()).outcomes[0] == HELD


def test_a_witness_edited_out_of_the_hypotheses_is_no_counterexample():
    claim, case = erratum("weak_extinction_at_order_one")
    assert judge(claim, case.replace(p=case.q, q=case.p), Solver()).outcomes[0] == UNMET


@pytest.mark.parametrize("order", [1, 2])
def test_the_dominated_action_takes_over_under_the_concave_response_only(order):
    for response, limit in ((lambda u, x: -np.exp(-2 * u), 1), (lambda u, x: np.exp(u / 2), 0)):
        shares = continued("convex_as_defined", [100], dynamics=HigherOrder(order, 4, response))
        assert shares[0][0, 2] == pytest.approx(limit, abs=1e-6)


def test_the_weakly_dominated_share_tends_to_a_third():
    t = np.array([1, 8, 100])
    assert continued("weak_extinction_at_order_one", t)[0][:, 1] == pytest.approx((1 + np.exp(-t)) / (3 + np.exp(-t)))


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("weak_dominance_as_defined", [0, 1]),
        ("any_opponent_play", [1 / 2, 1 / 2]),
        ("every_orbit_is_repelled", [1 / 64, 63 / 64]),
        ("first_order_divergence", [1 / 3] * 3),
        ("limits_are_nash", [1, 0]),
    ],
)
def test_where_a_witness_ends(name, limit):
    assert continued(name, [200])[0][0] == pytest.approx(limit, abs=1e-9)


def test_the_orbit_meets_the_dominated_mixture():
    assert continued("divergence_at_every_time", [2.3532])[0][0] == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("share", [1e-6, 1e-12, 1e-24, 1e-48])
def test_states_ever_nearer_to_the_edge_reach_the_other_equilibrium(share):
    start = {
        "x0": [[63 / 64, 1 / 64], [1 - share, share]],
        "derivatives": [[[0, 0]], [[0, 4 * (-np.log(share)) ** 0.5]]],
    }
    assert np.ravel(continued("basin_around_boundary_points", [200], **start)) == pytest.approx([0, 1, 0, 1])


def test_the_hypercycle_shrinks_area_by_its_divergence():
    t, step = np.linspace(0, 2, 201), 1e-5
    starts = np.array([2, 1, 1]) * np.exp(step * np.array([[0, 0, 0], [0, 1, 0], [0, 0, 1]]))
    [x] = continued("first_order_divergence", t, x0=[starts / starts.sum(axis=1, keepdims=True)])
    z = np.log(x[:, -1, 1:] / x[:, -1, :1])
    divergence = -(x[0] * np.roll(x[0], -1, axis=1)).sum(axis=1)
    assert np.log(np.linalg.det((z[1:] - z[0]) / step)) == pytest.approx(np.trapezoid(divergence, t), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "speed"),
    [("slowing_without_friction", 0.06), ("minimiser_without_friction", 0.06), ("slowing_without_potential", 0.3)],
)
def test_inertial_witnesses_still_move_much_later(name, speed):
    t = np.linspace(400, 600, 4001)
    assert np.abs(np.gradient(continued(name, t)[0][:, 0], t)).max() > speed


def test_a_fixed_case_lays_out_its_facts():
    case = fixed([[0, 1]], [[0.5, 0.5]], [0, 1], k=0, eps=0.25, p=[1, 0], q=([0, 1],), name="x")(RandomDraw(None, 9))
    assert (case.count, case.k, case.name) == (1, 0, "x")
    assert (case.eps.shape, case.p.shape, case.q[0].shape) == ((1, 1), (2, 1, 1), (2, 1, 1))


@pytest.mark.parametrize(("x0", "message"), [([[[0.5, 0.5]] * 2], "has a batch axis"), ([[0.5, 0.7]], "sum to 1.2")])
def test_a_fixed_case_is_checked(x0, message):
    with pytest.raises(InputError, match=message):
        fixed([[0, 1]], x0, [0, 1])
