"""What a claim does to a case takes effect, or is refused."""

from functools import partial

import numpy as np
import pytest

import gdcheck
from gdcheck import HigherOrder, InputError, Solver, generators, payoff_vector
from gdcheck.generators.draw import RandomDraw
from gdcheck.maths.trees import take
from gdcheck.orbits.plain import case_from_json, case_to_json
from gdcheck.solvers.precise import Digits
from tests.dynamics.test_interface import Damped

SOLVE = Solver()


def drawn(generator=generators.higher_order, **options):
    return generator(RandomDraw(np.random.default_rng(1), 5), players=[2], actions=[3], reach=4, **options)


def same(a, b):
    return np.allclose(SOLVE(a).x[0], SOLVE(b).x[0], atol=1e-10, equal_nan=True)


def test_parameters_take_effect():
    case, ball = drawn(orders=[1]), drawn(generators.inertial, kernels=["log-barrier"])
    assert same(case.replace(response=lambda u, x: -u), case.replace(payoffs=-case.payoffs))
    assert same(case.replace(order=3), case.replace(dynamics=HigherOrder(3, case.rates)))
    assert same(case.replace(rates=np.array([1.0, 2.0])), case.replace(rates=[1, 2]))
    changed = ball.replace(friction=3, kernel="power:3")
    assert same(changed, ball.replace(dynamics=gdcheck.Inertial(gdcheck.PowerKernel(3), 3)))
    assert not (same(changed, ball) or same(case.replace(order=3), case) or changed.facts)


def test_the_start_and_the_times_follow_new_dynamics():
    case = drawn(orders=[3])
    assert (case.replace(order=2).derivatives[0] == case.derivatives[0][:1]).all()
    assert not case.replace(order=4).derivatives[0][2].any()
    assert case.replace(dynamics=Damped()).derivatives is None
    times = case.replace(dynamics="multiplicative-weights").times
    assert not (times % 1).any() and (np.diff(times, axis=0) >= 1).all() and (times >= case.times).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"friction": 1}, "HigherOrder has no parameter 'friction'"),
        ({"time": 1}, "did you mean `times`"),
        ({"rate": 2}, "did you mean `rates`"),
        ({"orders": [2]}, "did you mean `order`"),
        ({"sizes": (2, 2)}, "cannot be set"),
        ({"dynamics": Damped(), "fricton": 2}, "did you mean `friction`"),
        ({"velocity": (np.zeros((3, 1, 1)),) * 2}, "takes derivatives"),
        ({"derivatives": (np.zeros((2, 3, 1, 1)),) * 2}, "order 2 takes 1"),
        ({"rates": [1, 2, 3]}, "each of 2 players"),
        ({"times": np.array([0, 1])}, r"\(time, case\)"),
        ({"times": np.array([[1], [0]])}, "must increase"),
        ({"payoffs": lambda x: x}, "PopulationGame"),
    ],
)
def test_a_change_that_would_do_nothing_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        SOLVE(drawn(orders=[2]).replace(**changes))


def test_an_integrand_sees_the_true_payoffs_and_the_dynamics_own_state():
    case = drawn(orders=[1]).replace(dynamics=Damped(0))
    orbit = SOLVE(case, lambda now: [now.u[0], payoff_vector(case.payoffs, 0, now.x), now.v[0]])
    assert np.allclose(orbit.integrals[0], orbit.integrals[1]) and np.allclose(orbit.integrals[0], orbit.v[0])
    assert np.allclose(orbit.integrals[2], orbit.y[0] - case.log_x0[0])
    second = SOLVE(drawn(orders=[3]), lambda now: [now.scores[0][2] - now.scores[0][2][0]])
    speed = second.scores[0][1] - second.scores[0][1][0]
    assert np.allclose(second.integrals[0], speed - speed[:, :1])
    with pytest.raises(AttributeError, match="has x, log_x, y, v"):
        _ = orbit.w


def test_a_map_sums_its_integrands_over_the_steps_before():
    case = drawn(orders=[1]).replace(dynamics="multiplicative-weights", times=np.arange(4.0)[:, None])
    orbit = SOLVE(case, lambda now: [now.x[0], now.t])
    assert np.allclose(orbit.integrals[0][:, 1:], orbit.x[0].cumsum(axis=1)[:, :-1])
    assert orbit.integrals[1][:, 0].tolist() == [0, 0, 1, 3]


def test_a_start_is_on_the_simplex_at_any_precision():
    case = Solver(Digits(50)).lift(drawn(generators.inertial))
    assert max(abs(x.sum(axis=0) - 1).max() for x in case.x0) < 1e-55
    assert all((abs(v.sum(axis=0)) <= 1e-55 * abs(v).sum(axis=0)).all() for v in case.velocity)


def test_what_a_generators_function_captures_is_cut_and_stored_with_its_case():
    def tolls(toll):
        game = gdcheck.PopulationGame(lambda x: -toll * x - x.sum())
        return gdcheck.Case(game, (np.full((2, 1, 1), 0.5),), np.array([[0.0], [50]]), Damped(toll[0]))

    case = tolls(np.array([[[1.0, 2]], [[3, 2]]]))
    assert SOLVE(case).x[0][0, -1] == pytest.approx([0.75, 0.5])
    assert payoff_vector(case.payoffs, 0, SOLVE(case).x)[:, -1] == pytest.approx(np.array([[-1.75, -2]] * 2))
    stored = case_to_json(take(case, [0]))
    assert stored["payoffs"]["function"]["name"] == "lambda x: -toll * x - x.sum()"
    assert SOLVE(case_from_json(stored, like=take(case, [1]))).x[0][0, -1] == pytest.approx([0.75])
    with pytest.raises(ArithmeticError, match="--claims"):
        SOLVE(case_from_json(stored))


@pytest.mark.parametrize(
    "holding",
    [lambda held: lambda x: -held["toll"] * x, lambda held: partial(lambda x, toll: -toll * x, **held)],
    ids=["dict", "partial"],
)
def test_arrays_are_found_in_what_a_function_holds(holding):
    game = gdcheck.PopulationGame(holding({"toll": np.array([[[1.0, 2]], [[3, 2]]])}))
    case = gdcheck.Case(game, (np.full((2, 1, 1), 0.5),), np.array([[0.0], [50]]), "replicator")
    stored = case_to_json(take(case, [0]))
    assert SOLVE(case_from_json(stored, like=case)).x[0][0, -1] == pytest.approx([0.75])
