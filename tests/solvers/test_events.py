"""Time, maps, kinks and friction r/t, straight on the tape and in each arithmetic."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import integrate, special

from gdcheck import maths
from gdcheck.errors import InputError, Undecided
from gdcheck.solvers import program as ops
from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.enclosure import Balls
from gdcheck.solvers.precise import Digits
from gdcheck.solvers.tape import Tape

BOTH = pytest.mark.parametrize(("arithmetic", "error"), [(Float64(), 2e-12), (Digits(30), 1e-29)], ids=["float", "30"])
RPS = np.array([[0, -1, 2], [2, 0, -1], [-1, 2, 0.0]])


def follow(field, start, times, arithmetic=Float64(), discrete=False, batched=False):  # noqa: B008
    tape = Tape(arithmetic.degree(1), 1, batched=batched, discrete=discrete)
    y = [tape.variable(value) for value in start]
    for variable, slope in zip(y, field(tape.time, *y), strict=True):
        tape.drive(variable, slope)
    solution = arithmetic.run(tape.finish(y), tape.inputs, np.array(times, float)[:, None])
    return solution if batched else (solution.values[..., 0], solution.status[0], solution.end[0])


def smith(t, x, matrix=RPS):
    u = matrix @ x
    gain = np.maximum(u[:, None] - u, 0)
    return [gain @ x - x * gain.sum(axis=0)]


def bnn(t, x, matrix=RPS):
    u = matrix @ x
    excess = maths.positive_part(u - x @ u)
    return [excess - x * excess.sum()]


def best_response(t, x, matrix=RPS):
    u = matrix @ x
    return [(u >= u.max()) - x]


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(50):
        yield


@BOTH
@pytest.mark.parametrize(
    ("slope", "exact"),
    [
        (lambda t: np.cos(t), lambda: mpmath.sin(3)),
        (lambda t: (t / 2) ** 40, lambda: mpmath.mpf(1.5) ** 41 * 2 / 41),
        (lambda t: abs(t - 0.75), lambda: 2.8125),
        (lambda t: np.sqrt((t - 0.75) ** 2), lambda: 2.8125),
        (lambda t: np.sign(t * t), lambda: 3),
        (lambda t: np.clip(t, 1, 2), lambda: 4.5),
        (lambda t: (t > 1) & (t <= 2.5), lambda: 1.5),
        (lambda t: np.sin(20 * t) > 0, lambda: mpmath.pi / 2),
        (lambda t: np.where(t > 1, np.log(np.maximum(t, 0.5)), 0), lambda: 3 * mpmath.log(3) - 2),
        (lambda t: 1 + ((t - 1) * (t - 1 - 2.0**-8) < 0), lambda: 3 + 2.0**-8),
        (lambda t: np.maximum(np.sin(t) * 3 - np.sin(t) - 2 * np.sin(t), 0) + 1, lambda: 3),
    ],
)
def test_integrals_over_time(slope, exact, arithmetic, error):
    values, status, _ = follow(lambda t, y: [slope(t)], [0], [3], arithmetic)
    assert status == ops.FINISHED
    assert abs(values[0, 0] / exact() - 1) < 5 * error


def test_time_costs_nothing_unless_it_is_used():
    tape = Tape(17, 1, batched=False)
    y = tape.variable(1)
    unused = tape.time * 2
    tape.drive(y, -y)
    assert not {int(tape.time.addresses), int(unused.addresses)} & set(tape.finish([y]).code[3:].tolist())


@pytest.mark.parametrize("field", [smith, bnn])
@pytest.mark.parametrize("start", [[0.7, 0.2, 0.1], [1, 0, 0], [0.5, 0.5, 0]])
def test_kinked_dynamics_agree_with_scipy_and_across_precisions(field, start):
    start, times = np.array(start, float), [0.5, 3]
    values, status, _ = follow(field, [start], times)
    peer = integrate.solve_ivp(lambda t, x: field(t, x)[0], (0, 3), start, "DOP853", times, rtol=1e-12, atol=1e-13)
    assert status == ops.FINISHED
    assert np.abs(values - peer.y).max() < 1e-9
    assert np.abs(values - follow(field, [start], times, Digits(18))[0]).max() < 1e-12


@pytest.mark.parametrize("field", [smith, bnn])
@pytest.mark.parametrize("start", [[1 / 3, 1 / 3, 1 / 3], [0.7, 0.2, 0.1]])
def test_an_orbit_may_rest_on_its_kinks(field, start):
    values, status, _ = follow(field, [np.array(start)], [2000], Float64(steps=8000))
    assert status == ops.FINISHED
    assert np.abs(values - 1 / 3).max() < (1e-11 if field is smith else 1e-2)


@pytest.mark.parametrize("field", [smith, bnn])
def test_no_continuous_field_slides_and_no_lane_feels_another(field):
    random = np.random.default_rng(0)
    matrix = random.integers(-2, 3, (4, 4, 1, 300)).astype(float)  # many ties
    start = random.multinomial(4, [0.25] * 4, (1, 300)).transpose(2, 0, 1) / 4
    batch = follow(lambda t, x: field(t, x, x.coerce(matrix)), [start], [1, 100], batched=True)
    assert (batch.status == ops.FINISHED).all()
    assert batch.values.min() > -1e-14
    for b in (7, 299):
        alone = follow(lambda t, x, b=b: field(t, x, matrix[..., 0, b]), [start[:, 0, b]], [1, 100])
        assert np.array_equal(alone[0], batch.values[..., b])


@BOTH
def test_a_discontinuous_field_is_followed_until_it_slides(arithmetic, error):
    hawk_dove = np.array([[0, 1], [3, 0.0]])
    values, status, end = follow(lambda t, x: best_response(t, x, hawk_dove), [np.array([1, 0])], [0.5, 2], arithmetic)
    assert status == ops.SLIDING
    assert abs(values[0, 0] - mpmath.exp(-0.5)) < error
    assert abs(end - mpmath.log(4)) < 10 * error


def test_best_response_cycles_to_shapleys_triangle():
    bad = np.array([[0, -2, 1], [1, 0, -2], [-2, 1, 0.0]])
    values, status, _ = follow(lambda t, x: best_response(t, x, bad), [np.array([0.7, 0.2, 0.1])], [5, 40])
    assert status == ops.FINISHED
    first = (bad @ [0.7, 0.2, 0.1]).max()
    assert np.allclose((bad @ values).max(axis=0), first * np.exp([-5, -40]), rtol=0, atol=1e-11)


@BOTH
def test_tiny_variables_keep_their_digits(arithmetic, error):
    values, _, _ = follow(lambda t, x, y: [-x, y * (1 - y)], [1, 2.0**-300], [100], arithmetic)
    assert abs(values[0, 0] * mpmath.exp(100) - 1) < 100 * error
    assert abs(values[1, 0] * (1 + (2 ** mpmath.mpf(300) - 1) * mpmath.exp(-100)) - 1) < 100 * error


@pytest.mark.parametrize("order", [3, 5, 8])
def test_a_start_from_rest_does_not_fool_the_step(order):
    def field(t, *y):
        return [*y[1:], 1 - y[0] * y[0]]

    peer = integrate.solve_ivp(lambda t, y: field(t, *y), (0, 3), [0] * order, "DOP853", rtol=1e-13, atol=1e-15)
    assert np.allclose(follow(field, [0] * order, [3])[0][:, 0], peer.y[:, -1], rtol=1e-10, atol=0)


@BOTH
@pytest.mark.parametrize("r", [0, 0.5, 3, 40])
@pytest.mark.parametrize(
    "damping",
    [
        lambda r, t, v: r / t * v,
        lambda r, t, v: r * v / t,
        lambda r, t, v: maths.stack([(r * v / (4 * t))[0] * 2 + r / t * v[0] / 2, 0 * v[1]]),
    ],
    ids=["r/t v", "r v/t", "by entries"],
)
def test_vanishing_friction_from_rest_gives_bessel_functions(r, damping, arithmetic, error):
    start = [np.ones(2), np.zeros(2)]
    values, status, _ = follow(lambda t, y, v: [v, -y - damping(r, t, v)], start, [0, 2.0**-20, 7], arithmetic)
    assert status == ops.FINISHED
    for found, t in zip(values[0], [0, 2.0**-20, 7]):
        assert abs(found - mpmath.hyp0f1((r + 1) / 2, -t * t / 4)) < error


@BOTH
def test_vanishing_friction_needs_a_start_at_rest(arithmetic, error):
    assert follow(lambda t, y, v: [v, -y - 3 / t * v], [1, 1], [1], arithmetic)[1] == ops.NOT_AT_REST


@BOTH
@pytest.mark.parametrize(
    "root", [lambda z: (z * z) ** 0.5, lambda z: np.sqrt(z * z + 1e-60), lambda z: np.sqrt(z**4) ** 0.5]
)
def test_a_root_that_touches_zero_is_right_or_refused(root, arithmetic, error):
    values, status, end = follow(lambda t, y: [root(t - 0.75)], [0], [3], arithmetic)
    if status == ops.FINISHED:
        assert abs(values[0, 0] - 2.8125) < 10 * error
    else:
        assert "kink" in ops.CAUSES[status]
        assert abs(end - 0.75) < 1e-6


@pytest.mark.parametrize("arithmetic", [Float64(), Digits(30), Balls(30)])
def test_a_map_in_every_arithmetic(arithmetic):
    def step(t, total, factorial):
        return [total + np.maximum(t - 2.5, 0), factorial * (t + 1)]

    values, status, _ = follow(step, [0, 1], [0, 0, 1, 6], arithmetic, discrete=True)
    assert status == ops.FINISHED
    assert values.astype(float).tolist() == [[0, 0, 0, 4.5], [1, 1, 1, math.factorial(6)]]
    with pytest.raises(InputError, match="whole numbers"):
        follow(step, [0, 1], [0.5], arithmetic, discrete=True)


@pytest.mark.parametrize("arithmetic", [Float64(), Digits(10), Digits(20), Digits(33)])
def test_rounding_breaks_no_tie_in_fictitious_play(arithmetic):
    def step(t, p, q):
        return [p + ((q >= 1 - q) - p) / (t + 2), q + ((1 - p >= p) - q) / (t + 2)]

    exact = [Fraction(1), Fraction(1)]
    for t in range(400):
        exact = [Fraction(value) for value in step(Fraction(t), *exact)]
    found = follow(step, [1, 1], [400], arithmetic, discrete=True)[0][:, 0]
    assert np.allclose(found.astype(float), np.array(exact, float), rtol=1e-13, atol=0)


def test_a_late_and_steep_force_is_not_stepped_over():
    values = follow(lambda t, x: [101 * t**100 * x * (1 - x)], [0.5], [1])[0]
    assert abs(values[0, 0] - special.expit(1)) < 1e-12


@pytest.mark.parametrize("arithmetic", [Float64(steps=1), Digits(30, steps=1)])
def test_a_map_that_fails_says_when_and_why(arithmetic):
    assert follow(lambda t, y: [np.log(y)], [2], [1, 9], arithmetic, discrete=True)[1:] == (ops.NOT_FINITE, 2)
    assert follow(lambda t, y: [y], [2], [1e15], arithmetic, discrete=True)[1] == ops.OUT_OF_STEPS


def test_balls_enclose_one_branch_and_never_cross_a_kink():
    start = [np.array([0.7, 0.2, 0.1])]
    enclosed = follow(smith, start, [0.05], Balls(15))[0]
    assert np.abs(maths.approximately(enclosed) - follow(smith, start, [0.05])[0]).max() < 1e-13
    with pytest.raises(Undecided, match="kink"):
        follow(lambda t, y: [abs(t - 0.75)], [0], [3], Balls(15))
    with pytest.raises(Undecided, match="friction r/t"):
        follow(lambda t, v: [1 - 3 / t * v], [0], [3], Balls(15))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.outer(x, [1, 2, 3]).sum(axis=1) + np.subtract.outer(x, x).max(axis=0),
        lambda x: np.diag(x) @ np.roll(x, 1) + np.diag(RPS * x) + np.cumsum(x),
        lambda x: np.concatenate([x[1:], [1.0]]) + np.stack([x, 2 * x]).mean(axis=0) + np.append(x[:2], x.min()),
        lambda x: np.zeros_like(x) + np.ones_like(x) * np.mean(x) + np.max(x) + np.dot(RPS, x),
        lambda x: x / np.linalg.norm(x) + np.linalg.norm(x, 1) + np.linalg.norm(x, np.inf),
        lambda x: np.einsum("ij,j,i->i", RPS, x, x) + np.tensordot(RPS, x, 1) + np.polyval([1, 2], x),
        lambda x: np.where(np.array([True, False, True]), x, 7) + np.heaviside(x, 0.5) + (x == x.max()).astype(float),
        lambda x: (
            maths.minimum(x, 0.1) + maths.logsumexp(x) + maths.where(x < 0, 1, x) + np.clip(x, a_min=0, a_max=None)
        ),
    ],
)
def test_numpy_functions_mean_the_same_in_an_equation(function):
    x = np.array([0.5, -0.25, 2.0])
    assert np.allclose(follow(lambda t, y: [function(y)], [x], [1], discrete=True)[0][:, 0], function(x), rtol=1e-14)


@pytest.mark.parametrize(
    ("function", "named"),
    [
        (np.sort, "numpy.sort"),
        (np.argmax, "numpy.argmax"),
        (np.floor, "numpy.floor"),
        (special.erf, "erf"),
        (max, "max"),
    ],
)
def test_other_functions_are_refused_by_name(function, named):
    with pytest.raises(InputError, match=named):
        follow(lambda t, y: [function(y)], [np.ones(2)], [1])


@BOTH
def test_a_chain_of_kinks_does_not_delay_a_switch(arithmetic, error):
    def field(t, y):
        largest = t
        for j in range(2, 50):
            largest = largest + maths.positive_part(t + j - largest)
        return [largest > 50.5]

    values, status, _ = follow(field, [0], [3], arithmetic)
    assert status == ops.FINISHED
    assert abs(values[0, 0] - 1.5) < error


@pytest.mark.parametrize("arithmetic", [Float64(), Digits(20), Balls(12)], ids=["float", "20", "balls"])
def test_a_projection_has_no_kink_where_two_actions_change_ranks(arithmetic):
    tape = Tape(arithmetic.degree(1), 1, batched=False)
    y, total = tape.variable(np.array([0.5, 0.25, 0.25, -3, -4])), tape.variable(np.zeros(5))
    tape.drive(y, np.array([0, 0.125, 0.5, 0, 2]))
    tape.drive(total, y.nearest_shares())
    program = tape.finish([total])
    solution = arithmetic.run(program, tape.inputs, np.array([[1.0]]))
    assert program.layout.switches == 5
    assert np.abs(maths.approximately(solution.values[:, 0, 0]) - np.array([19, 10, 19, 0, 0]) / 48).max() < 1e-12
