"""The vector exp and log of the compiled solver, against NumPy."""

import numba
import numpy as np

from gdcheck.solvers.native.calling import WIDTH
from gdcheck.solvers.native.memory import memory_at
from gdcheck.solvers.primitives import exp, log, rough_log


@numba.njit(error_model="numpy")
def in_lanes(values, logarithm, rough=False):
    store = np.zeros(2 * WIDTH)
    skip = -np.int64(store.ctypes.data) // 8 % WIDTH  # vectors must be aligned
    lanes, results = store[skip : skip + WIDTH], np.empty(len(values))
    c = memory_at(np.int64(lanes.ctypes.data), 1, 0, WIDTH)
    for i in range(len(values)):
        lanes[i % WIDTH] = values[i]
        c[0] = rough_log(c[0]) if rough else log(c[0]) if logarithm else exp(c[0])
        results[i] = lanes[i % WIDTH]
    return results


def test_exp_is_within_two_ulp():
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.uniform(-708, 709, 10**5), rng.uniform(-1, 1, 10**5), np.geomspace(1e-300, 1, 1000)])
    np.testing.assert_array_max_ulp(in_lanes(x, False), np.exp(x), 2)


def test_log_is_within_two_ulp():
    rng = np.random.default_rng(0)
    x = np.concatenate([np.geomspace(5e-324, 5e307, 10**5), rng.uniform(0.5, 2, 10**5), 1 + rng.normal(0, 1e-9, 1000)])
    np.testing.assert_array_max_ulp(in_lanes(x, True), np.log(x), 2)


def test_the_rough_log_is_as_near_as_it_says_and_never_infinite():
    x = np.geomspace(1e-307, 1e308, 10**5)
    assert np.abs(in_lanes(x, True, True) - np.log(x)).max() <= 0.0301
    assert np.isfinite(in_lanes(np.array([0, np.inf, np.nan]), True, True)).all()


def test_special_values():
    inf, nan = np.inf, np.nan
    np.testing.assert_array_equal(in_lanes(np.array([0, -inf, -800, 710, inf, nan]), False), [1, 0, 0, inf, inf, nan])
    np.testing.assert_array_equal(in_lanes(np.array([1, 0, -1, -inf, inf, nan]), True), [0, -inf, nan, nan, inf, nan])
