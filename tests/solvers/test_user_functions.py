"""Responses, potentials and kernels, written the ways people write NumPy."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import expit, softmax

from gdcheck import (
    Case,
    HigherOrder,
    Inertial,
    Kernel,
    LogKernel,
    OnePopulation,
    Potential,
    PowerKernel,
    Solver,
    SolverError,
    solve,
)
from tests.solvers.problems import UNEVEN, UNEVEN_START, assert_close, assert_digits

A = np.array([[1, -1, 2], [-1, 0.5, 0], [2, 0, -3]])
X0, TIMES = [0.5, 0.25, 0.25], [0.25]


def assert_same_orbit(found, expected):
    assert_close(found(None).shares, expected(None).shares, 1e-11)
    assert_digits(np.hstack(found(50).shares), np.hstack(expected(50).shares))


@pytest.mark.parametrize(
    "potential",
    [
        lambda x: -x @ A @ x / 2,
        lambda x: -0.5 * np.dot(x, np.dot(A, x)),
        lambda x: -x.T.dot(A.dot(x)) / 2,
        lambda x: -sum(A[a][b] * x[a] * x[b] for a in range(len(x)) for b in range(x.size)) / 2,
        lambda x: -np.sum(A * np.outer(x, x)) / 2,
        lambda x: -np.einsum("a,ab,b", x, A, x) / 2,
        lambda x: -(A * x[:, None] * x[None, :]).sum() / 2,
        lambda x: -np.array([x[0], x[1], x[2]]) @ A.tolist() @ x / 2,
    ],
)
def test_a_quadratic_potential_is_a_matrix_game(potential):
    assert_same_orbit(
        lambda digits: solve(Potential(potential), X0, TIMES, digits=digits),
        lambda digits: solve(OnePopulation(A), X0, TIMES, digits=digits),
    )


def test_a_potential_of_two_players_is_a_game_of_common_interest():
    assert_same_orbit(
        lambda digits: solve(
            Potential(lambda x, y: -x @ UNEVEN[0] @ y), UNEVEN_START, TIMES, Inertial(), digits=digits
        ),
        lambda digits: solve(UNEVEN[[0, 0]], UNEVEN_START, TIMES, Inertial(), digits=digits),
    )


@pytest.mark.parametrize(
    "response",
    [
        lambda u, x: u,
        lambda u, x: [u[0], u[1], u[2]],
        lambda u, x: np.array([a + 1 for a in u]),
        lambda u, x: A @ x,
        lambda u, x: np.dot(A, x),
        lambda u, x: (A @ x[:, None]).ravel(),
        lambda u, x: u - sum(u * x),
        lambda u, x: u.copy() - np.mean(u) + np.sum(x, keepdims=True),
    ],
)
def test_a_response_that_keeps_payoff_differences_changes_nothing(response):
    assert_same_orbit(
        lambda digits: solve(OnePopulation(A), X0, TIMES, HigherOrder(2, 2, response), digits=digits),
        lambda digits: solve(OnePopulation(A), X0, TIMES, HigherOrder(2, 2), digits=digits),
    )


SMOOTH = [np.exp, np.expm1, np.log, np.log1p, np.log2, np.log10, np.sqrt, np.square, np.reciprocal, np.sin, np.cos]
SMOOTH += [np.tan, np.sinh, np.cosh, np.tanh, lambda a: np.cbrt(-a), lambda a: 2**a, lambda a: a**-3, lambda a: a**1.5]


def by_scipy(field, horizon):
    scores = solve_ivp(lambda _, s: field(softmax(s)), (0, horizon), np.log(X0), "DOP853", rtol=1e-12, atol=1e-12).y
    return [[softmax(scores[:, -1])]]


@pytest.mark.parametrize("f", SMOOTH)
def test_each_function_and_its_derivative_agree_with_scipy(f):
    orbit = solve(OnePopulation(A), X0, [0.5], HigherOrder(1, response=lambda u, x: f(1 + u / 8)))
    assert_close(orbit.shares, by_scipy(lambda x: f(1 + A @ x / 8), 0.5))
    descent = solve(Potential(lambda x: f(1 + x / 4).sum()), X0, [0.5])
    assert_close(descent.shares, by_scipy(lambda x: (f(1 + x / 4 - 1e-4) - f(1 + x / 4 + 1e-4)) / 8e-4, 0.5), 1e-7)


def test_a_steep_tanh_neither_overflows_nor_is_stepped_over():
    cycle = np.array([[0, -1, 2], [2, 0, -1], [-1, 2, 0]])
    orbit = solve(OnePopulation(cycle), X0, [1], HigherOrder(1, response=lambda u, x: np.tanh(1000 * u)))
    assert_close(orbit.shares, by_scipy(lambda x: np.tanh(1000 * cycle @ x), 1))


@pytest.mark.parametrize(
    ("own", "known"),
    [
        (Kernel(theta=lambda x: -np.log(x)), PowerKernel(2)),
        (Kernel(theta=lambda x: x * np.log(x)), PowerKernel(1)),
        (Kernel(theta=lambda x: -4 * np.sqrt(x)), PowerKernel(1.5)),
        (Kernel(metric=lambda x: 1 / x**3), PowerKernel(3)),
        (Kernel(metric=lambda x: np.power(x * (3 - np.log(x)), -2)), LogKernel(1)),
        (Kernel(metric=lambda x: x**-2 * (3 - np.log(x)) ** -3), LogKernel(1.5)),
    ],
)
def test_a_users_kernel_gives_the_orbit_of_the_same_built_in_one(own, known):
    def orbit(kernel):
        return lambda digits: solve(
            [[1, 0]], [[0.25, 0.75]], [0.125], Inertial(kernel, 1), velocity=[[1, -1]], digits=digits
        )

    assert_same_orbit(orbit(own), orbit(known))


def test_no_result_is_stale_after_a_function_changes():
    weight = np.array([1.0, 0])
    settings = {"gain": 1}
    dynamics = HigherOrder(1, response=lambda u, x: settings["gain"] * weight * u)
    potential = Potential(lambda x: -settings["gain"] * weight @ x)
    kernel = Kernel(metric=lambda x: x ** -(1 + settings["gain"]))
    for gain, first in [(1, 1), (2, 1), (2, 3)]:
        settings["gain"], weight[0] = gain, first
        expected = solve([[gain * first, 0]], [[0.5, 0.5]], [1]).shares
        assert_close(solve([[1, 1]], [[0.5, 0.5]], [1], dynamics).shares, expected)
        assert_close(solve(potential, [0.5, 0.5], [1]).shares, expected)
        own, known = (solve([[1, 0]], [[0.5, 0.5]], [1], Inertial(k)) for k in (kernel, PowerKernel(1 + gain)))
        assert_close(own.shares, known.shares)


def assigns(u, x):
    u[0] = 0
    return u


@pytest.mark.parametrize("digits", [None, 50])
@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (lambda u, x: [math.exp(a) for a in u], "use numpy.exp, not math.exp"),
        (lambda u, x: u if u[0] > 0 else -u, "use numpy.where"),
        (lambda u, x: np.floor(u), "numpy.floor cannot be used"),
        (lambda u, x: None, "must give numbers"),
        (lambda u, x: u[:2], "shape"),
        (lambda u: u, "takes 1 positional argument"),
        (assigns, "in place"),
    ],
)
def test_what_cannot_be_traced_is_explained(response, advice, digits):
    with pytest.raises(ValueError, match=f"^response: .*{advice}"):
        solve(OnePopulation(A), X0, TIMES, HigherOrder(1, response=response), digits=digits)


def test_a_bad_potential_or_kernel_is_explained():
    with pytest.raises(ValueError, match=r"^payoffs: .*math\.exp"):
        solve(Potential(lambda x: math.exp(x[0])), X0, TIMES)
    with pytest.raises(ValueError, match=r"^payoffs: .*shape"):
        solve(Potential(lambda x: x * x), X0, TIMES)
    with pytest.raises(ValueError, match=r"math\.exp"):
        Kernel(metric=lambda x: math.pow(x, -2))
    with pytest.raises(ValueError, match="leave out the sum"):
        Kernel(theta=lambda x: -np.sum(np.log(x)))
    with pytest.raises(ValueError, match=r"^kernel: .*decreasing"):
        Kernel(theta=lambda x: x**2)


@pytest.mark.parametrize("digits", [None, 20])
def test_an_equation_outside_its_domain_raises(digits):
    with pytest.raises(SolverError, match="not defined"):
        solve(OnePopulation(A), X0, TIMES, HigherOrder(1, response=lambda u, x: np.sqrt(u - 9)), digits=digits)


def test_a_step_does_not_jump_over_a_steep_sigmoid():
    matrix = np.array([[0, -1, 2], [2, 0, -1], [-1, 2, 0]])

    def field(_, s):
        return expit(300 * matrix @ softmax(s))

    expected = solve_ivp(field, (0, 3), np.log([0.5, 0.25, 0.25]), "DOP853", rtol=1e-12, atol=1e-12, max_step=0.005)
    dynamics = HigherOrder(1, response=lambda u, x: 1 / (1 + np.exp(-300 * u)))
    found = solve(OnePopulation(matrix), [0.5, 0.25, 0.25], [3], dynamics)
    assert found.shares[0][0] == pytest.approx(softmax(expected.y[:, -1]), abs=1e-9)


@pytest.mark.parametrize("digits", [None, 20])
def test_a_power_of_a_value_that_leaves_zero_is_an_error_and_not_frozen(digits):
    dynamics = HigherOrder(1, response=lambda u, x: u**1.5)
    with pytest.raises(SolverError, match="not defined"):
        solve(OnePopulation([[1, 1], [1, -1]]), [0.5, 0.5], [1], dynamics, digits=digits)


@pytest.mark.parametrize("kernel", [PowerKernel(1), Kernel(metric=lambda x: x**-2)])
def test_a_singular_potential_is_not_an_escape(kernel):
    with pytest.raises(SolverError, match="singular"):
        solve(Potential(lambda x: -1 / (x[0] - 0.25)), [0.5, 0.5], [1], Inertial(kernel))


def test_a_response_may_use_the_cases_arrays_when_their_faces_differ():
    x0 = np.array([[0.5, 0.5], [0.5, 0.25], [0, 0.25]])[:, None]
    payoffs, gain = OnePopulation(np.diag([1.0, 2, 3])[..., None, None]), np.array([[2.0, 3.0]])
    case = Case(payoffs, (x0,), np.ones((1, 1)), HigherOrder(1, response=lambda u, x: gain * u))
    same = case.replace(dynamics=HigherOrder(1, gain))
    assert Solver()(case).x[0] == pytest.approx(Solver()(same).x[0], abs=1e-12)


@pytest.mark.parametrize("actions", [2, 3])
def test_a_singular_response_is_an_error_and_not_an_escape(actions):
    x0 = np.arange(1, actions + 1) / (actions * (actions + 1) / 2)
    with pytest.raises(SolverError, match="singular"):
        solve(np.zeros((1, actions)), [x0], [10], HigherOrder(1, response=lambda u, x: u - 1 / x))
