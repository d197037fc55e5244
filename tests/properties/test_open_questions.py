"""The generators plant what the conjectures assume, and the counterexamples show what the page says."""

from itertools import product

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import null_space

import gdcheck
from gdcheck import HigherOrder, Inertial, NotApplicable, Solver
from gdcheck.claims.catalogue import family
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import FAILED, HELD
from gdcheck.generators.draw import RandomDraw
from gdcheck.generators.fixed import fixed
from gdcheck.orbits.plain import plain
from gdcheck_properties import _open_questions as cases
from gdcheck_properties import open_questions as questions

CONJECTURES = [claim for claim in family("open_questions") if claim.kind == "conjecture"]


def batches(generator, count=10, game=None):
    return (generator(RandomDraw(np.random.default_rng(seed), count, game)) for seed in range(12))


def singles(generator):
    return (plain(batch, b) for batch in batches(generator) for b in range(10))


def test_the_planted_state_is_evolutionarily_stable():
    for case in singles(cases.symmetric_stable_population):
        matrix, tangents = case.payoffs.matrix, null_space(np.ones((1, len(case.q))))
        assert case.q.min() > 0 and case.q.sum() == 1 and np.ptp(matrix @ case.q) == 0
        assert (matrix == matrix.T).all() and np.linalg.eigvalsh(tangents.T @ matrix @ tangents).max() < 0


def test_the_planted_dominance_is_weak():
    for case in singles(cases.weakly_dominated_in_population):
        gap = (case.p - case.q) @ case.payoffs.matrix
        assert gap.min() == 0 < gap.max()


def test_the_planted_equilibrium_is_interior_and_the_game_zero_sum():
    for case in singles(cases.zero_sum_in_steps):
        (first, second), (p, q) = case.payoffs, case.q
        assert (first == -second).all() and min(p.min(), q.min()) > 0
        assert np.ptp(first @ q) == np.ptp(p @ second) == 0


def test_no_better_reply_leaves_the_planted_face():
    for case in singles(cases.closed_under_better_replies):
        for profile, k in product(product(*map(range, case.inside)), case.players):
            replies = case.payoffs[k][*profile[:k], :, *profile[k + 1 :]]
            assert (replies[case.inside[k] :] < replies[profile[k]]).all()


@pytest.mark.parametrize("claim", CONJECTURES, ids=lambda claim: claim.id)
@pytest.mark.parametrize("game", ["fig2b", "three-player-pennies"])
def test_a_conjecture_holds_on_a_users_game_or_does_not_apply(claim, game):
    try:
        case = next(batches(claim.generate, game=gdcheck.load_game(game)))
    except NotApplicable:
        assert claim is not questions.regret_against_fixed_play
    else:
        assert (judge(claim, case, Solver()).outcomes == HELD).all()


@pytest.mark.parametrize(
    ("fallen", "generator"),
    [
        (questions.dominant_action_keeps_ground, cases.dominant_action),
        (questions.bounded_regret, gdcheck.generators.higher_order),
    ],
    ids=["ground", "regret"],
)
def test_random_cases_refute_what_fell(fallen, generator):
    at_rest = (case.replace(derivatives=None, velocity=None) for case in batches(generator, 200))
    assert any((judge(fallen, case, Solver()).outcomes == FAILED).any() for case in at_rest)


def test_the_scheme_tends_to_the_continuous_orbit():
    case = cases.OVERSHOOTING_STEPS(RandomDraw(None, 1))
    exact = questions.distance(case, Solver()(case.replace(times=np.array([[3.0]]))).log_x).item()
    errors = [
        questions.discrete_distance(case.replace(times=np.linspace(0, 3, steps + 1)[:, None]))[-1].item() - exact
        for steps in (200, 400)
    ]
    assert errors[0] / errors[1] == pytest.approx(2, rel=0.05)


def test_regret_in_matching_pennies_is_linear_at_order_2():
    for order, low, high in ((1, 0, 0.002), (2, 0.7, 0.8)):
        pennies = fixed(gdcheck.load_game("matching-pennies"), [[0.75, 0.25], [0.5, 0.5]], [1000], HigherOrder(order))
        orbit = Solver()(pennies(RandomDraw(None, 1)), lambda s: [s.u[0] - gdcheck.maths.dot(s.x[0], s.u[0])])
        assert low < orbit.integrals[0].max() / 1000 < high


def test_the_slides_own_equation_lets_the_best_action_be_overtaken():
    u, x0, friction = np.array([513, 512, 0]), [1 / 8, 1 / 16, 13 / 16], 1 / 16

    def log_barrier(t, state):
        x, v = state[:3], state[3:]
        return [*v, *(x**2 * (u - x**2 @ u / (x @ x) + v**2 / x**3 - np.sum(v**2 / x) / (x @ x)) - friction * v)]

    printed = solve_ivp(log_barrier, (0, 1.75), [*x0, 0, 0, 0], "DOP853", rtol=1e-12, atol=1e-30).y[0, -1]
    ours = gdcheck.solve([u], [x0], [1.75], Inertial(friction=friction)).shares[0][0, 0]
    assert printed == pytest.approx(ours, rel=1e-5) and ours < 0.075


def test_without_friction_the_best_action_dies_out():
    [x] = gdcheck.solve([[513, 512, 0]], [[1 / 8, 1 / 16, 13 / 16]], [100], Inertial()).shares
    assert x[0, 0] < 1e-50
