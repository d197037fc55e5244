"""Games and comparisons that the solver's tests share."""

import mpmath
import numpy as np

PENNIES = np.array([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]], float)
UNEVEN = np.array([[[3, 0], [1, 2], [-1, 2.5]], [[0, 2], [1, -1], [2, 0.5]]])  # 3 x 2
UNEVEN_START = [[0.5, 0.25, 0.25], [0.375, 0.625]]
UNEVEN_VELOCITY = [[0.125, -0.25, 0.125], [0.25, -0.25]]
ZERO_GAME, EVEN = np.zeros((1, 2)), [[0.5, 0.5]]


def random_problem(rng, sizes):
    return rng.uniform(-2, 2, (len(sizes), *sizes)), [rng.dirichlet(np.full(m, 3.0)) for m in sizes]


def random_velocity(rng, x0):
    directions = [rng.uniform(-0.5, 0.5, np.shape(x)) for x in x0]
    return [x * (d - (x * d).sum(axis=-1, keepdims=True)) for x, d in zip(x0, directions)]


def assert_close(found, expected, within=1e-9):
    """For one array per player. NaN must meet NaN."""
    for a, b in zip(found, expected, strict=True):
        np.testing.assert_allclose(np.asarray(a, float), np.asarray(b, float), rtol=0, atol=within)


def assert_digits(found, expected, digits=45):
    with mpmath.workdps(digits + 20):
        errors = [abs(a - b) for a, b in zip(np.ravel(found), np.ravel(expected), strict=True)]
        assert all(error < mpmath.mpf(10) ** -digits for error in errors), errors
