"""What makes float64 fast must not change a result: unrolling, tables, slices and the cache."""

import math

import numba
import numpy as np
import pytest

import gdcheck
from gdcheck.solvers import float64, table, tape
from gdcheck.solvers.compiling import cached_jit
from gdcheck.solvers.progress import watching


class Everything(gdcheck.Dynamics):
    def start(self, x):
        return np.log(x), 0 * x

    def shares(self, y, v):
        return gdcheck.maths.softmax(y)

    def field(self, t, u, y, v):
        return v, np.sin(u) / (2 + np.log(1 + np.exp(y[0]))) + np.where(t > 1, abs(u), 0) - 3 / t * v


class FictitiousPlay(gdcheck.Dynamics):
    def step(self, t, u, x):
        best = u >= u.max()
        return x + (best / best.sum() - x) / (t + 2)


def problem(sizes, batch, seed=0):
    random = np.random.default_rng(seed)
    return random.uniform(-1, 1, (batch, len(sizes), *sizes)), [random.dirichlet(np.ones(m), batch) for m in sizes]


@pytest.mark.parametrize(
    ("sizes", "dynamics"),
    [
        ((2, 2), gdcheck.HigherOrder(3)),
        ((3, 2), gdcheck.Inertial(gdcheck.PowerKernel(1.5))),
        ((2,), Everything()),
        ((3, 2), FictitiousPlay()),
    ],
)
def test_unrolled_code_gives_the_same_bits(sizes, dynamics, monkeypatch):
    monkeypatch.setattr(float64, "_shapes", {})
    monkeypatch.setattr(float64, "SECONDS_TO_UNROLL", 0)
    payoffs, x0 = problem(sizes, 21)
    interpreted = gdcheck.solve(payoffs, x0, [0, 1, 5], dynamics)
    assert all(shape.unrolled for shape in float64._shapes.values()) and float64._shapes
    unrolled = gdcheck.solve(payoffs, x0, [0, 1, 5], dynamics)
    alone = gdcheck.solve(payoffs[20], [x[20] for x in x0], [0, 1, 5], dynamics)
    np.testing.assert_array_equal(interpreted.log_shares[0], unrolled.log_shares[0])
    np.testing.assert_array_equal(interpreted.log_shares[0][20], alone.log_shares[0])


@pytest.mark.parametrize("dynamics", [gdcheck.HigherOrder(2), gdcheck.Inertial(), "bnn", "multiplicative-weights"])
@pytest.mark.parametrize("sizes", [(37, 33), (9, 8, 7)])
def test_a_large_game_agrees_with_its_entries_one_by_one(sizes, dynamics, monkeypatch):
    payoffs, x0 = problem(sizes, 5)
    assert payoffs[0].size >= table.LARGE
    x0[0][1] = np.r_[0, np.ones(sizes[0] - 1)] / (sizes[0] - 1)  # on a face

    def solve(game, cases=slice(None)):
        return gdcheck.solve(game, [x[cases] for x in x0], [2, 9], dynamics).shares[0]

    own, shared = solve(payoffs), solve(payoffs[3])
    assert np.array_equal(own[3], shared[3])
    monkeypatch.setattr(float64, "_MANY_SLOTS", 0)  # on one lane
    assert np.array_equal(own[3], solve(payoffs[3], 3))
    monkeypatch.setattr(tape, "LARGE", math.inf)
    monkeypatch.setattr("gdcheck.orbits.tracing._programs", {})
    assert np.abs(solve(payoffs) - own).max() < 1e-11


def test_equations_that_would_not_fit_in_memory_are_refused():
    payoffs, x0 = problem((700, 700), 1)
    with pytest.raises(ValueError, match="over the limit"):
        gdcheck.solve(payoffs, x0, [1], "smith")


@pytest.mark.parametrize("options", [{}, {"digits": 20}, {"dynamics": "multiplicative-weights"}])
def test_a_long_solve_reports_progress_and_can_be_stopped(options):
    seen = []

    def watcher(fraction):
        seen.append(fraction)
        if len(seen) == 2:
            raise KeyboardInterrupt

    with watching(watcher), pytest.raises(KeyboardInterrupt):
        gdcheck.solve([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]], [[0.9, 0.1], [0.5, 0.5]], [10**8], **options)
    assert 0 < seen[0] < seen[1] < 1


@pytest.mark.parametrize("damage", [b"", b"\x80\x05damaged"])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_file_is_replaced(suffix, damage, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def double(x):
        return 2 * x

    signature = numba.float64(numba.float64)
    cached_jit(double, signature)
    next(tmp_path.rglob(f"*.{suffix}")).write_bytes(damage)
    assert cached_jit(double, signature)(3) == 6
    assert cached_jit(double, signature).stats.cache_hits
