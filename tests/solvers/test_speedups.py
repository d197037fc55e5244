"""What makes float64 fast must not change a result: unrolling, tables, slices and the cache."""

import math
import os

import numpy as np
import pytest

import gdcheck
from gdcheck.orbits import tracing
from gdcheck.solvers import table, tape
from gdcheck.solvers.native import builds, machine_code, shapes, unrolling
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


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty one, from which every shape is unrolled at once."""
    builds.kernel(1)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(shapes, "_shapes", {})
    monkeypatch.setattr(shapes, "PATIENCE", 0)
    return tmp_path / "gdcheck"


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
        ((3,), "regularised:kernel=euclidean"),
    ],
)
def test_unrolled_code_gives_the_same_bits(sizes, dynamics, cache, monkeypatch):
    monkeypatch.setattr(shapes, "PATIENCE", math.inf)
    payoffs, x0 = problem(sizes, 21)
    interpreted = gdcheck.solve(payoffs, x0, [0, 1, 5], dynamics)
    monkeypatch.setattr(shapes, "PATIENCE", 0)
    gdcheck.solve(payoffs, x0, [0], dynamics)
    unrolled = gdcheck.solve(payoffs, x0, [0, 1, 5], dynamics)
    for times in [0], [0, 1, 5]:
        alone = gdcheck.solve(payoffs[20], [x[20] for x in x0], times, dynamics)
    assert [shape.addresses["report"] > 0 for shape in shapes._shapes.values()] == [True, True]  # of each width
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
    builds.kernel(1)
    assert np.array_equal(own[3], solve(payoffs[3], 3))
    monkeypatch.setattr(tape, "LARGE", math.inf)
    monkeypatch.setattr("gdcheck.orbits.tracing._programs", tracing._Programs())
    assert np.abs(solve(payoffs) - own).max() < 1e-11


@pytest.mark.parametrize("dynamics", ["replicator", "smith", "multiplicative-weights"])
@pytest.mark.parametrize("straggler", [2, 11])
def test_the_last_orbit_of_a_batch_is_the_same_on_a_lane_of_its_own(dynamics, straggler, cache, monkeypatch):
    monkeypatch.setattr(shapes, "PATIENCE", math.inf)
    payoffs, x0 = problem((3, 3), 13)
    times = np.outer(np.where(np.arange(13) == straggler, 30, 1), [0, 1, 2])
    moved = gdcheck.solve(payoffs, x0, times, dynamics)
    assert len(shapes._shapes) == 2  # one for each width
    monkeypatch.delitem(builds._kernels, 1)
    np.testing.assert_array_equal(gdcheck.solve(payoffs, x0, times, dynamics).log_shares, moved.log_shares)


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


@pytest.mark.parametrize("batch", [1, 19])
def test_a_step_with_many_outputs_can_be_stopped_and_goes_on_unchanged(batch):
    (payoffs, x0), times, seen = problem((3, 3), batch), np.linspace(0, 0.01, 20_001), []
    with watching(seen.append):
        dense = gdcheck.solve(payoffs, x0, times)
    assert seen and 0 < seen[0] < 1
    assert np.array_equal(dense.log_shares[0][:, ::500], gdcheck.solve(payoffs, x0, times[::500]).log_shares[0])


def solve_anew():
    shapes._shapes.clear()
    return gdcheck.solve(*problem((2, 2), 3), [5], "multiplicative-weights").shares[0]


def test_a_known_shape_is_not_compiled_again(cache, monkeypatch):
    first = solve_anew()
    monkeypatch.delattr(unrolling, "llvm_code")
    assert np.array_equal(solve_anew(), first)
    assert all(shape.addresses["values"] for shape in shapes._shapes.values())


@pytest.mark.parametrize("damage", [lambda _: b"", lambda code: code[:-9], lambda code: code[:999] + code[:998:-1]])
def test_a_damaged_cache_file_is_replaced(damage, cache):
    first = solve_anew()
    files = {path: path.read_bytes() for path in cache.iterdir()}
    for path, content in files.items():
        path.write_bytes(damage(content))
    assert np.array_equal(solve_anew(), first)
    assert files and files == {path: path.read_bytes() for path in cache.iterdir()}


def test_a_full_cache_drops_what_was_used_longest_ago(cache, monkeypatch):
    monkeypatch.setattr(machine_code, "CACHE_BYTES", 2_500)
    for age, key in enumerate([b"used", b"unused"]):
        machine_code.keep(key, bytes(1_000))
        os.utime(cache / machine_code._name(key), (age, age))
    machine_code.recall(b"used")
    machine_code.keep(b"new", bytes(1_000))
    assert [bool(machine_code.recall(key)) for key in (b"used", b"unused", b"new")] == [True, False, True]


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.write_text("a file in the folder's place")
    assert np.isfinite(solve_anew()).all()
