"""What people really pass to `gdcheck.solve`, and what it refuses."""

import tracemalloc

import numpy as np
import pytest

from gdcheck import Game, HigherOrder, Inertial, InputError, LogKernel, OnePopulation, Potential, PowerKernel, solve
from gdcheck.implementations import reference
from tests.solvers.problems import EVEN, UNEVEN, UNEVEN_START, assert_close

GOOD = {"payoffs": UNEVEN, "x0": UNEVEN_START, "times": [0, 1]}


@pytest.mark.parametrize("dynamics", [HigherOrder(1), HigherOrder(4), Inertial(PowerKernel(1)), Inertial(LogKernel(2))])
def test_a_vertex_never_moves(dynamics):
    orbit = solve(UNEVEN, [[0, 0, 1], [0, 1]], [100], dynamics)
    assert_close(orbit.shares, [[[0, 0, 1]], [[0, 1]]], 0)
    assert orbit.escape_time == np.inf


@pytest.mark.parametrize("size", [70, 1e4])
def test_large_payoffs_do_not_overflow(size):
    payoffs = size * np.array([[[3, 0], [5, 1]], [[3, 5], [0, 1]]])
    orbit = solve(payoffs, EVEN * 2, [1 / size, 50])
    assert_close(orbit.shares, reference.higher_order(payoffs, EVEN * 2, [1 / size, 50]))
    assert np.isfinite(orbit.log_shares).all()


def test_a_transposed_matrix_is_refused_with_both_shapes():
    for payoffs in ([UNEVEN[0], UNEVEN[1].T], [UNEVEN[0].T, UNEVEN[1]], UNEVEN.transpose(0, 2, 1)):
        with pytest.raises(ValueError, match=r"^payoffs") as refusal:
            solve(payoffs, UNEVEN_START, [1])
        text = str(refusal.value).replace(" x ", ", ").replace("x", ", ")
        assert "3, 2" in text and "2, 3" in text


def test_shares_that_were_rounded_are_rescaled():
    for dynamics in (HigherOrder(2), Inertial()):
        rounded, exact = (solve(UNEVEN, [[x] * 3, EVEN[0]], [0, 1], dynamics) for x in (0.333, 1 / 3))
        assert_close(rounded.shares, exact.shares, 1e-13)


def test_a_line_of_rest_points_keeps_its_ties():
    shares = solve(OnePopulation([[3, 3, 0], [3, 3, 0], [1, 1, 0]]), [0.125, 0.375, 0.5], [1, 1e3]).shares[0]
    assert_close([shares[:, 1] / shares[:, 0], shares[1]], [[3, 3], [0.25, 0.75, 0]], 1e-13)


@pytest.mark.parametrize("digits", [None, 20])
def test_payoffs_in_any_form_give_the_same_orbit(digits):
    whole = np.array([[[200, 0], [1, 255]], [[0, 3], [250, 1]]], np.uint8)
    expected = solve(whole.astype(float), EVEN * 2, [0.01], digits=digits).shares
    for payoffs in (whole, whole.tolist(), tuple(whole), whole.astype(np.float32), Game(whole)):
        np.testing.assert_array_equal(solve(payoffs, EVEN * 2, [0.01], digits=digits).shares, expected)


def test_two_actions_that_pay_three_and_zero():
    assert_close(solve([[3, 0]], EVEN, [1]).shares, [[[0.952574, 0.047426]]], 5e-7)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x0": [[0.3, 0.3, 0.3], [0.5, 0.5]]}, r"x0\[0\]: .* sum to 0.9,"),
        ({"x0": [[1, 0, 0], [0, 0]]}, r"x0\[1\]: .* sum to 0,"),
        ({"x0": [[1.5, -0.5, 0], [1, 0]]}, r"x0\[0\]: .*negative"),
        ({"x0": [[np.nan, 1, 0], [1, 0]]}, r"x0\[0\]: .*NaN"),
        ({"x0": [["1", "0", "0"], [1, 0]]}, r"x0\[0\]: .*real numbers"),
        ({"x0": [np.array(["1", "0", "0"], object), [1, 0]], "digits": 20}, r"x0\[0\]: .*real numbers"),
        ({"x0": [[1j, 0, 0], [1, 0]]}, r"x0\[0\]: .*real numbers"),
        ({"x0": [0.5, 0.5]}, "x0: .*per player"),
        ({"x0": []}, "x0: "),
        ({"x0": None}, "x0: "),
        ({"x0": [np.eye(3), np.eye(2)]}, r"x0\[1\]: is a batch of 2, but x0\[0\] is a batch of 3"),
        ({"payoffs": UNEVEN + np.inf}, "payoffs: .*finite"),
        ({"payoffs": "pd.nfg"}, "payoffs: .*text"),
        ({"payoffs": UNEVEN[0]}, r"payoffs.*\(2, 3, 2\).*\(3, 2\)"),
        ({"payoffs": OnePopulation(np.eye(3))}, "x0: one population"),
        ({"payoffs": OnePopulation(UNEVEN[0]), "x0": [0.5, 0.5]}, r"payoffs: .*\(2, 2\)"),
        ({"payoffs": Potential(3)}, "payoffs: .*callable"),
        ({"times": []}, "times: "),
        ({"times": 1}, "times: "),
        ({"times": [1, 0]}, "times: must increase"),
        ({"times": [-1, 0]}, "times: must increase"),
        ({"times": [0, np.inf]}, "times: .*infinite"),
        ({"dynamics": 2}, "dynamics: "),
        ({"dynamics": HigherOrder(2, (1, 2, 3))}, r"rates: .*\(2,\)"),
        ({"dynamics": HigherOrder(2, np.array([1, -1], object))}, "rates: must be positive"),
        ({"dynamics": Inertial([PowerKernel(2)])}, "kernel: .*2 players"),
        ({"dynamics": Inertial(friction=[1, 2, 3])}, "friction: "),
        ({"dynamics": HigherOrder(3), "derivatives": [[[0, 0, 0]], [[0, 0]]]}, r"derivatives\[0\]: .*\(2, 3\)"),
        ({"derivatives": [[[0, 0, 1]], [[0, 0]]]}, r"derivatives\[0\]: "),
        ({"dynamics": Inertial(), "derivatives": []}, "derivatives: .*velocity"),
        ({"velocity": [[0, 0, 0], [0, 0]]}, "velocity: .*derivatives"),
        ({"dynamics": Inertial(), "velocity": [[0, 0, 0], [1, 1]]}, r"velocity\[1\]: sums to 2"),
        (
            {"dynamics": Inertial(), "x0": [[1, 0, 0], [1, 0]], "velocity": [[-1, 1, 0], [0, 0]]},
            r"velocity\[0\]: moves",
        ),
        ({"tolerance": 0}, "tolerance: "),
        ({"tolerance": np.nan}, "tolerance: "),
        ({"digits": 0}, "digits: "),
        ({"digits": 2.5}, "digits: "),
    ],
)
def test_a_bad_argument_is_named(changes, message):
    with pytest.raises(ValueError, match=f"^{message}") as refusal:
        solve(**GOOD | changes)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        *((lambda order=order: HigherOrder(order), "order") for order in (0, 1.5, True, 13, 10**30)),
        *((lambda rates=rates: HigherOrder(1, rates), "rates") for rates in (0, (1, np.nan), "1")),
        (lambda: HigherOrder(1, response=3), "response"),
        (lambda: Inertial(2), "kernel"),
        (lambda: Inertial(friction=-1), "friction"),
        (lambda: PowerKernel(0.5), "p"),
        (lambda: LogKernel(3), "s"),
    ],
)
def test_a_bad_parameter_is_named(make, name):
    with pytest.raises(ValueError, match=f"^{name}: "):
        make()


def huge(*shape):
    return np.broadcast_to(0.5, shape)


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"times": range(10**12)}, "times"),
        ({"times": [range(10**9)]}, "times"),
        ({"times": huge(10**9, 2)}, "times"),
        ({"x0": [[1]] * 17}, "x0"),
        ({"x0": [range(10**9)] * 2}, "x0"),
        ({"x0": [huge(10**9, 3), huge(10**9, 2)]}, "x0"),
        ({"x0": [huge(10**5)] * 2, "payoffs": huge(2, 10**5, 10**5)}, "x0 and payoffs"),
        ({"x0": huge(10**5), "payoffs": Potential(np.sum)}, "x0 and payoffs"),
        ({"payoffs": huge(10**9, 2, 3, 2)}, "payoffs"),
        ({"dynamics": HigherOrder(2), "derivatives": [huge(10**9, 1, 3), huge(1, 2)]}, "derivatives"),
        ({"digits": 1001}, "digits"),
    ],
)
def test_input_past_a_limit_is_refused_before_allocating(changes, name):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"^{name}.* over the limit"):
            solve(**GOOD | changes)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["payoffs", "x0", "times"])
def test_what_lies_under_a_mask_is_not_read(name):
    given = {"payoffs": [np.ma.array([1, 0])], "x0": [np.ma.array([0.5, 0.5])], "times": np.ma.array([0, 1])}
    assert solve(**given).shares[0][-1, 0] == pytest.approx(1 / (1 + np.exp(-1)))
    (given[name] if name == "times" else given[name][0])[1] = np.ma.masked
    with pytest.raises(InputError, match=f"{name}.*masked"):
        solve(**given)
