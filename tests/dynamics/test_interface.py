"""A user's own dynamics, and games with nonlinear payoffs, through `solve`."""

from dataclasses import dataclass
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import gdcheck
from gdcheck import Dynamics, HigherOrder, InputError, solve
from gdcheck.dynamics.names import named
from gdcheck.maths import softmax

PENNIES, START = [[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]], [[0.8, 0.2], [0.5, 0.5]]


@dataclass(frozen=True)
class Damped(Dynamics):
    friction: float = 1.0

    def start(self, x):
        return np.log(x), 0 * x

    def shares(self, y, v):
        return softmax(y)

    def field(self, t, u, y, v):
        return v, u - self.friction * v


class Vanishing(Damped):
    def field(self, t, u, y, v):
        return v, u - self.friction / t * v


class Textbook(Dynamics):
    def field(self, t, u, x):
        return x * (u - x @ u)


def odds(orbit):
    return orbit.log_shares[0][..., 0] - orbit.log_shares[0][..., 1]


def test_constant_and_vanishing_friction_have_their_closed_forms():
    t = np.array([0.5, 3, 20])
    assert odds(solve([[1, 0]], [[0.5, 0.5]], t, Damped(0.5))) == pytest.approx(2 * t + 4 * np.expm1(-t / 2), rel=1e-11)
    assert odds(solve([[1, 0]], [[0.5, 0.5]], t, Vanishing(3))) == pytest.approx(t**2 / 8, rel=1e-11)


def test_a_parameter_per_player_is_a_dynamics_per_player():
    each, both = solve(PENNIES, START, [3], [Damped(0), Damped(2.0)]), solve(PENNIES, START, [3], Damped([0, 2]))
    mixed = solve(PENNIES, START, [3], [HigherOrder(2), Damped(2.0)])
    batch = solve(PENNIES, START, [3], Damped(np.array([[1, 1], [0, 2]])))
    for other in (both.shares[0], mixed.shares[0], batch.shares[0][1]):
        assert other == pytest.approx(each.shares[0], abs=1e-11)


def test_players_of_different_orders_start_with_their_own_motion():
    orbit = solve(np.zeros((2, 2, 2)), START, [2], [HigherOrder(2), "smith"], derivatives=[[[1, 0]], None])
    assert odds(orbit) == pytest.approx(np.log(4) + 2) and orbit.shares[1] == pytest.approx(0.5)


def test_a_state_in_logarithms_stays_on_its_face():
    orbit = solve([[1, 9, 0]], [[0.5, 0, 0.5]], [2], Damped(0))
    assert orbit.shares[0][0] == pytest.approx(softmax(np.array([2, -np.inf, 0])))


def test_a_negative_mean_payoff_does_not_throw_shares_off_the_simplex():
    game = np.array(PENNIES) - 20
    assert solve(game, START, [30], Textbook()).shares[0] == pytest.approx(solve(game, START, [30]).shares[0], abs=1e-9)


def test_a_subclass_of_a_family_gets_its_own_equations_and_the_true_payoffs():
    class Squared(HigherOrder):
        def field(self, t, u, s, v):
            return v, u**2 - v

    assert odds(solve([[3, 2]], [[0.5, 0.5]], [1], Squared(2))) == pytest.approx(5 / np.e)


def test_a_start_may_depend_on_the_payoffs_and_a_class_need_not_be_a_dataclass():
    class Forgetful(Dynamics):
        def __init__(self, weights):
            self.weights = weights

        def start(self, x, u):
            return np.log(x), u

        def shares(self, y, mean):
            return softmax(y)

        def field(self, t, u, y, mean):
            return self.weights @ mean, u - mean

    assert odds(solve([[3, 1]], [[0.5, 0.5]], [2], Forgetful(np.array([[1, 1], [0, 1]])))) == pytest.approx(6)


def test_a_dynamics_from_a_file(tmp_path):
    (tmp_path / "own.py").write_text(
        "from __future__ import annotations\nimport dataclasses, gdcheck\n@dataclasses.dataclass\n"
        "class Slow(gdcheck.Dynamics):\n    pace: float = 1\n"
        "    def field(self, t, u, x): return self.pace * x * (u - x @ u)\n"
    )
    assert odds(solve([[1, 0]], [[0.5, 0.5]], [2], f"{tmp_path}/own.py:Slow:pace=1/4")) == pytest.approx(0.5)
    with pytest.raises(InputError, match="did you mean Slow"):
        named(f"{tmp_path}/own.py:Slwo")


def defined(base=Dynamics, **members):
    return type("Mine", (base,), members)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: defined()(), "needs a method field"),
        (lambda: Textbook, r"write Textbook\(\)"),
        (lambda: defined(feild=Textbook.field)(), "did you mean `field`"),
        (lambda: defined(Textbook, share=lambda self, x: x)(), "did you mean `shares`"),
        (lambda: defined(HigherOrder, equations=lambda *_: 0)(), "never calls `equations`"),
        (lambda: defined(field=Textbook.field, step=Textbook.field)(), "either `field`"),
        (lambda: defined(field=lambda self, u, t, x: x)(), "time first"),
        (lambda: defined(field=lambda self, u, x: x)(), "dynamics: .*positional"),
        (lambda: defined(__annotations__={"step": float}, field=Textbook.field)(), "another name"),
        (lambda: defined(Textbook, start=lambda self, x: x / 2)(), r"shares\(start\(x\)\) is not x"),
        (lambda: defined(Damped, field=lambda self, t, u, y, v: u)(), "gives shapes"),
        (lambda: defined(gdcheck.PowerKernel, phi=lambda *_: 0), r"Kernel\(metric"),
        (lambda: [Textbook(), "discrete-replicator"], "continuous for all"),
        (lambda: [Textbook()] * 3, "each of 2 players"),
    ],
)
def test_what_would_be_ignored_or_misread_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        solve(PENNIES, START, [0, 1], make())


def test_an_orbit_that_fails_says_why():
    with pytest.raises(gdcheck.SolverError, match="leaves the simplex"):
        solve([[1, 0]], [[0.5, 0.5]], [0, 9], defined(field=lambda self, t, u, x: u - u.mean())())
    with pytest.raises(InputError, match="whole numbers"):
        solve(PENNIES, START, [0, 0.5], "multiplicative-weights")
    with pytest.raises(InputError, match="takes no initial motion"):
        solve(PENNIES, START, [0, 1], Damped(), derivatives=[[[0, 1]]] * 2)


def test_a_congestion_game_is_its_payoff_function_and_its_potential():
    game = gdcheck.Congestion([[1, 0, 1], [0, 1, 1]], [[1, 0, 2], [2, 1, 0], [0, 0, 1]])
    function = gdcheck.PopulationGame(lambda x: -np.array([1 + 2 * x[0] ** 2, 2 + x[1]]) - x.sum() ** 2)
    potential = gdcheck.Potential(lambda x: x[0] + 2 * x[0] ** 3 / 3 + 2 * x[1] + x[1] ** 2 / 2)
    orbits = [solve(payoffs, [0.1, 0.9], [1, 60], "smith").shares[0] for payoffs in (game, function, potential)]
    assert orbits[1] == pytest.approx(orbits[0], abs=1e-10) and orbits[2] == pytest.approx(orbits[0], abs=1e-10)
    assert orbits[0][-1, 0] == pytest.approx((np.sqrt(17) - 1) / 4)  # 1 + 2 x^2 = 3 - x


def test_a_population_game_of_two_populations():
    a, b = np.array(PENNIES)
    game = gdcheck.PopulationGame(lambda x, y: [a @ y, x @ b])
    assert solve(game, START, [3]).shares[1] == pytest.approx(solve(PENNIES, START, [3]).shares[1], abs=1e-11)
    with pytest.raises(InputError, match="lengths"):
        solve(gdcheck.PopulationGame(lambda x, y: a @ y), START, [3])


def test_digits_are_right_at_the_end_of_an_unstable_orbit():
    """From beside a saddle, the log odds follow z' = tanh(z/2), so sinh(z/2) grows like exp(t/2)."""
    nudge = Fraction(1, 10**40)
    orbit = solve(gdcheck.OnePopulation(np.eye(2)), [Fraction(1, 2) + nudge, Fraction(1, 2) - nudge], [184], digits=12)
    with mpmath.workdps(99):
        z = 2 * mpmath.asinh(mpmath.sinh(mpmath.atanh(2 * mpmath.mpf(10) ** -40)) * mpmath.exp(92))
        assert abs(orbit.shares[0][0, 0] * (1 + mpmath.exp(-z)) - 1) < 1e-12


@pytest.mark.parametrize("first_row", [[1 + Fraction(1, 10**60), 0], [1, 1e-60]])
def test_digits_see_a_tiny_tilt_of_a_saddle(first_row):
    orbit = solve(gdcheck.OnePopulation([first_row, [0, 1]]), [0.5, 0.5], [400], digits=8)
    assert abs(orbit.shares[0][0, 0] - 1) < 1e-8
