"""`gdcheck.solve` beside heyoka, SciPy and mpmath."""

import contextlib
import os
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple
from unittest import mock

import mpmath
import numpy as np

import gdcheck
from benchmarks.timing import cpu_seconds, heading, row
from gdcheck.implementations import reference
from gdcheck.solvers import float64
from gdcheck.solvers.native import shapes
from gdcheck.solvers.program import Program, Solution

BATCH, SAMPLE = 10_000, 12
BATCH_SIZES = (4, 8, 16)  # heyoka's


class Problem(NamedTuple):
    sizes: tuple[int, ...]
    order: int
    horizon: float
    inertial: tuple[float, float] | None = None  # power and friction
    zero_sum: bool = False

    def __str__(self) -> str:
        dynamics = f"inertial p={self.inertial[0]:g}" if self.inertial else f"order {self.order}"
        return f"{'x'.join(map(str, self.sizes))}{' zero-sum' * self.zero_sum}, {dynamics}, T={self.horizon:g}"

    def draw(self, count: int = BATCH) -> tuple[np.ndarray, list[np.ndarray]]:
        rng = np.random.default_rng(0)
        payoffs = rng.uniform(-1, 1, (count, len(self.sizes), *self.sizes))
        if self.zero_sum:
            payoffs[:, 1] = -payoffs[:, 0]
        return payoffs, [rng.dirichlet(np.ones(m), count) for m in self.sizes]

    def ours(self, payoffs: Any, x0: Any, **options: Any) -> np.ndarray:
        dynamics: Any = gdcheck.HigherOrder(self.order)
        if self.inertial:
            dynamics = gdcheck.Inertial(gdcheck.PowerKernel(self.inertial[0]), self.inertial[1])
        return gdcheck.solve(payoffs, x0, [0, self.horizon], dynamics, **options).shares[0][..., -1, :]

    def scipy(self, payoffs: Any, x0: Any) -> np.ndarray:
        times = np.array([0, self.horizon])
        if self.inertial:
            return reference.inertial(payoffs, x0, times, power=self.inertial[0], friction=self.inertial[1])[0][-1]
        return reference.higher_order(payoffs, x0, times, order=self.order)[0][-1]


PROBLEMS = [
    Problem((2, 2), 1, 20),
    Problem((2, 2), 3, 6),
    Problem((3, 3), 2, 8),
    Problem((4, 3), 4, 5),
    Problem((5, 5), 2, 8),
    Problem((8, 8), 1, 20),
    Problem((3, 3, 3), 2, 8),
    Problem((2, 3, 2, 3), 3, 6),
    Problem((3, 3), 2, 8, (2, 0.5)),
    Problem((4, 4), 2, 8, (2.5, 0.5)),
]


def error(found: Any, exact: np.ndarray) -> str:
    return f"{np.quantile(np.abs(np.array(found) - exact[: len(found)]).max(axis=1), 0.9):.0e}"


def race_heading(count: int, peer: str) -> None:
    columns = "steps", "first call", "calls until compiled", "compiled", "error", peer, "error"
    heading(f"Microseconds per orbit in a batch of {count:,}", "problem", *columns, "ratio, first", "ratio, compiled")


def race(name: object, ours: Callable[..., np.ndarray], peers: Sequence[Callable[[], Any]], count: int) -> np.ndarray:
    """Prints a row, and returns its two ratios. The first call counts what it compiles; the peers' calls never do."""

    def first_call() -> np.ndarray:
        with _new_machine():
            return ours()

    ours()  # traced, and with the kernel loaded
    with _new_machine():
        calls = next((n for n in range(1, 100) if ours() is not None and _is_compiled()), "never")
        solvers = [first_call, ours, *peers]
        _, our_shares, their_shares, *_ = (solve() for solve in solvers)
        # In turns, so that a slow spell of the machine falls on all.
        seconds = np.min([[cpu_seconds(solve, 1)[0] for solve in solvers] for _ in range(7)], axis=0) / count * 1e6
        ratios, steps, exact = seconds[2:].min() / seconds[:2], _steps(ours), ours(tolerance=1e-18)
    timings = f"{seconds[0]:.1f}", calls, f"{seconds[1]:.1f}", error(our_shares, exact), f"{seconds[2:].min():.1f}"
    row(name, f"{steps:,.0f}", *timings, error(their_shares, exact), *(f"{ratio:.2f}" for ratio in ratios))
    return ratios


@contextlib.contextmanager
def _new_machine() -> Iterator[None]:
    """As for a user who has not solved any shape yet."""
    no_shapes = mock.patch.object(shapes, "_shapes", dict[bytes, shapes.Shape]())
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder), no_shapes:
        yield


def _is_compiled() -> bool:
    return any(shape.addresses["report"] for shape in shapes._shapes.values())


def _steps(ours: Callable[[], object]) -> float:
    """Of the mean orbit."""
    counts, run = [], float64.run

    def counted(program: Program, *arguments: Any) -> Solution:
        solution = run(program, *arguments)
        counts.append(solution.end if program.layout.discrete else solution.steps)
        return solution

    with mock.patch.object(float64, "run", counted):
        ours()
    return np.concatenate(counts).mean()


def _beside_heyoka(problems: Sequence[Problem], count: int) -> None:
    from benchmarks import heyoka_peer

    race_heading(count, "heyoka")
    ratios = []
    for problem in problems:
        payoffs, x0 = problem.draw(count)
        peers = [
            heyoka_peer.compiled(payoffs, x0, float(problem.horizon), problem.order, problem.inertial, width)
            for width in BATCH_SIZES
        ]
        ratios.append(race(problem, partial(problem.ours, payoffs, x0), peers, count))
    row("geometric mean", *[""] * 7, *(f"{statistics.geometric_mean(column):.2f}" for column in zip(*ratios)))


def short_orbits() -> None:
    _beside_heyoka(PROBLEMS, BATCH)


def long_orbits() -> None:
    _beside_heyoka([Problem((m, m), 1, 300, zero_sum=True) for m in (2, 3, 4)], 2_000)


def large_games() -> None:
    columns = "steps", "gdcheck", "error", "SciPy DOP853", "error", "ratio", "SciPy at its tightest", "error", "ratio"
    heading("Milliseconds for one orbit", "problem", *columns)
    for sizes in ((12, 9), (30, 25), (120, 90), (350, 280), (700, 700), (30, 30, 30), (2,) * 12):
        problem = Problem(sizes, 1, 40)
        payoffs, x0 = problem.draw(1)
        one = payoffs[0], [x[0] for x in x0]
        solve = partial(problem.ours, *one)
        exact, (ours, found) = solve(tolerance=1e-18)[None], cpu_seconds(solve, 7)
        cells = [f"{_steps(solve):.0f}", f"{ours * 1e3:.1f}", error([found], exact)]
        for tolerance in (reference.TOLERANCE, 2.3e-14):
            with mock.patch.object(reference, "TOLERANCE", tolerance):
                theirs, found = cpu_seconds(partial(problem.scipy, *one), 5)
            cells += [f"{theirs * 1e3:.1f}", error([found], exact), f"{theirs / ours:.1f}"]
        row(problem, *cells)


def beside_scipy() -> None:
    heading(
        "Microseconds per orbit", "problem", "SciPy DOP853", "error", "in a batch", "ratio", "one at a time", "ratio"
    )
    for problem in PROBLEMS:
        payoffs, x0 = problem.draw()
        singles = [(payoffs[b], [x[b] for x in x0]) for b in range(SAMPLE)]

        def each(solve: Any, singles: Any = singles) -> list[np.ndarray]:
            return [solve(*single) for single in singles]

        theirs, their_shares = cpu_seconds(partial(each, problem.scipy))
        batch, exact = cpu_seconds(partial(problem.ours, payoffs, x0))
        alone, _ = cpu_seconds(partial(each, problem.ours), 10)
        theirs, batch, alone = theirs / SAMPLE * 1e6, batch / BATCH * 1e6, alone / SAMPLE * 1e6
        row(
            problem,
            f"{theirs:,.0f}",
            error(their_shares, exact),
            f"{batch:.1f}",
            f"{theirs / batch:,.0f}",
            f"{alone:.0f}",
            f"{theirs / alone:.0f}",
        )


def beside_mpmath() -> None:
    heading("Seconds for one orbit at 50 digits", "problem", "gdcheck", "mpmath.odefun", "difference", "ratio")
    for problem in (Problem((2, 2), 1, 20), Problem((3, 3), 2, 8)):
        payoffs, x0 = problem.draw()
        start = [x[0] for x in x0]
        with mpmath.workdps(50):
            ours, our_shares = cpu_seconds(partial(problem.ours, payoffs[0], start, digits=50))
            theirs, their_shares = cpu_seconds(partial(_odefun, problem, payoffs[0], start), 1)
            difference = max(abs(a - b) for a, b in zip(our_shares, their_shares))
        row(problem, f"{ours:.3f}", f"{theirs:.1f}", f"{float(difference):.0e}", f"{theirs / ours:.0f}")


def _odefun(problem: Problem, payoffs: np.ndarray, x0: list[np.ndarray]) -> list[Any]:
    m, rows = problem.sizes[0], (payoffs[0].tolist(), payoffs[1].T.tolist())

    def shares(scores: list[Any]) -> list[Any]:
        weights = [mpmath.exp(score) for score in scores]
        total = sum(weights)
        return [weight / total for weight in weights]

    def field(_: Any, y: list[Any]) -> list[Any]:
        x = shares(y[:m]), shares(y[m : 2 * m])
        return [*y[2 * m :], *(mpmath.fdot(line, x[1 - k]) for k in (0, 1) for line in rows[k])]

    start = [*map(mpmath.log, np.concatenate(x0).tolist()), *[0] * (2 * m * (problem.order - 1))]
    return shares(mpmath.odefun(field, 0, start)(problem.horizon)[:m])
