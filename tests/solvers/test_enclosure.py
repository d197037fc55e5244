"""Enclosures contain closed forms and 100-digit orbits, and are narrow."""

import numpy as np
import pytest
from flint import arb, ctx

from gdcheck import HigherOrder, Inertial, Kernel, LogKernel, OnePopulation, Potential, PowerKernel, Solver
from gdcheck.errors import Undecided
from gdcheck.maths import dot
from gdcheck.orbits.arguments import Arguments
from gdcheck.solvers.balls import Ball
from gdcheck.solvers.enclosure import Balls, OutOfReach
from gdcheck.solvers.precise import Digits
from tests.solvers.problems import EVEN, UNEVEN, UNEVEN_START, UNEVEN_VELOCITY

# At few digits the remainder is far above the rounding error, so leaving it out would show.
COARSE = [6, 20]


@pytest.fixture(autouse=True)
def precise_closed_forms():
    with ctx.workprec(500):
        yield


def orbit(arithmetic, payoffs, x0, times, dynamics, derivatives=None, velocity=None, integrate=None):
    solver = Solver(arithmetic)
    return solver(solver.lift(Arguments(False).case(payoffs, x0, times, dynamics, derivatives, velocity)), integrate)


def ode(digits, field, start, times):
    balls = Balls(digits)
    return Solver(balls).ode(field, [balls.lift(np.array([[y]])) for y in start], balls.lift(np.array(times))[:, None])


def assert_encloses(balls, values, digits):
    for ball, value in zip(np.ravel(balls), np.ravel(np.array(values, object)), strict=True):
        assert ball.ball.contains(arb(value)), (ball, value)
        assert ball.ball.rad() < 10.0 ** (4 - digits)


@pytest.mark.parametrize("digits", [*COARSE, 60])
def test_a_weakly_dominated_share(digits):
    found = orbit(Balls(digits), [[[1, 1], [1, 0]], [[1, 0], [1, 0]]], EVEN * 2, [0, 0.1, 1, 3], HigherOrder(1))
    decay = [arb(-t).exp() for t in (0, 0.1, 1, 3)]
    assert_encloses(found.x[0][1], [(1 + e) / (3 + e) for e in decay], digits)


@pytest.mark.parametrize("digits", COARSE)
def test_a_great_circle_on_a_face_with_its_length(digits):
    def speed(state):
        return [np.sqrt(dot(state.w[0], state.w[0]))]

    start = [[0.5, 0, 0.5]], [0.5, 2], Inertial(PowerKernel(1), 0.5)
    found = orbit(Balls(digits), [[0, 9, 0]], *start, velocity=[[0.25, 0, -0.25]], integrate=speed)
    lengths = [1 - (arb(-t) / 2).exp() for t in (0.5, 2)]
    assert_encloses(found.integrals[0], lengths, digits)
    assert_encloses(found.x[0][0], [(arb.pi() / 4 + length / 2).sin() ** 2 for length in lengths], digits)
    assert (found.x[0][1] == 0).all() and (found.log_x[0][1] == -np.inf).all() and found.exists.all()


@pytest.mark.parametrize("digits", COARSE)
@pytest.mark.parametrize(
    ("field", "start", "solution"),
    [
        (lambda y: [y * y], 0.25, lambda t: 1 / (4 - t)),
        (lambda y: [np.exp(-y)], 0, lambda t: (1 + t).log()),
        (lambda y: [1 / y], 1, lambda t: (1 + 2 * t).sqrt()),
        (lambda y: [-y * np.log(y)], 2, lambda t: 2 ** (-t).exp()),
        (lambda y: [np.cos(y)], 0, lambda t: t.sinh().atan()),
        (lambda y: [np.sin(y)], 1, lambda t: 2 * (arb(0.5).tan() * t.exp()).atan()),
    ],
)
def test_each_operation_in_an_equation_of_ones_own(field, start, solution, digits):
    [y] = ode(digits, field, [start], [0.3, 1, 3])
    assert_encloses(y, [solution(arb(t)) for t in (0.3, 1, 3)], digits)


def test_a_series_whose_computed_terms_all_vanish_still_gets_a_remainder():
    _, y = ode(8, lambda t, y: [1 + 0 * t, t**40], [0, 0], [1.0])
    assert_encloses(y, [arb(1) / 41], 8)


def test_a_time_that_is_itself_an_interval_is_covered_throughout():
    [y] = ode(8, lambda y: [-y], [1], [Ball(arb(0, 1e-3)), Ball(arb(1, 0.01))])
    assert all(y[0, 0].ball.contains(arb(t).exp()) for t in (-1e-3, 1e-3))
    assert all(y[1, 0].ball.contains(arb(-t).exp()) for t in (0.9901, 1.0099))


PROBLEMS = {
    "order 1": (UNEVEN, UNEVEN_START, [0.2, 1], HigherOrder(1, (0.3, 1))),
    "order 3": (UNEVEN, UNEVEN_START, [0.2, 1], HigherOrder(3), [[[1, 0, 0.1], [0, -1, 0]], [[0, 1], [1, 0]]]),
    "face": (UNEVEN, [[0.3, 0, 0.7], [0.5, 0.5]], [0.2, 1], HigherOrder(2)),
    "response": (OnePopulation(UNEVEN[0, :2]), EVEN, [0.3], HigherOrder(2, response=lambda u, x: np.tanh(u))),
    "log-barrier": (UNEVEN, UNEVEN_START, [0.25], Inertial(PowerKernel(2), 0.3), None, UNEVEN_VELOCITY),
    "ill-posed": ([[1, 0]], EVEN, [0.25], Inertial(PowerKernel(1.5), 0.3), None, [[0.25, -0.25]]),
    "logarithmic": ([[1, 0]], EVEN, [0.125], Inertial(LogKernel(0.5)), None, [[0.25, -0.25]]),
    "own kernel": (Potential(lambda x: x @ x), [0.25, 0.75], [0.25], Inertial(Kernel(theta=lambda x: 1 / x))),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_hundred_digit_orbits_lie_inside(name):
    def integrands(state):
        return [state.t * dot(state.x[0], state.u[0])]

    precise = orbit(Digits(100), *PROBLEMS[name], integrate=integrands)
    for digits in COARSE:
        found = orbit(Balls(digits), *PROBLEMS[name], integrate=integrands)
        for balls, values in zip(
            *([*o.x, *next(iter(o.quantities.values())), *o.integrals] for o in (found, precise)), strict=True
        ):
            # Some entries are polynomials in t, whose balls are narrower than the 100 digits.
            assert_encloses(balls + Ball(arb(0, 1e-99)), values, digits)


def test_a_blow_up_or_an_escape_is_never_stepped_over():
    with pytest.raises(Undecided, match=r"t = (0\.99|1\b)"):
        ode(20, lambda y: [y * y], [1], [2.0])
    with pytest.raises(OutOfReach, match=r"t = 1\.5708"):
        orbit(Balls(20), [[0, 0]], EVEN, [2], Inertial(PowerKernel(1)), velocity=[[-0.5, 0.5]])


def test_an_equation_that_is_not_smooth_at_the_start_is_not_enclosed():
    with pytest.raises(OutOfReach):
        ode(8, lambda y: [np.sqrt(y)], [0], [1.0])
