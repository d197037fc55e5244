"""`gdcheck.solve` beside heyoka, SciPy and mpmath."""

import statistics
from functools import partial
from typing import Any, NamedTuple

import mpmath
import numpy as np

import gdcheck
from benchmarks.timing import cpu_seconds, heading, row
from gdcheck.implementations import reference

BATCH, SAMPLE = 10_000, 12


class Problem(NamedTuple):
    sizes: tuple[int, ...]
    order: int
    horizon: float
    inertial: tuple[float, float] | None = None  # power and friction

    def __str__(self) -> str:
        dynamics = f"inertial p={self.inertial[0]:g}" if self.inertial else f"order {self.order}"
        return f"{'x'.join(map(str, self.sizes))}, {dynamics}, T={self.horizon:g}"

    def draw(self) -> tuple[np.ndarray, list[np.ndarray]]:
        rng = np.random.default_rng(0)
        return rng.uniform(-1, 1, (BATCH, len(self.sizes), *self.sizes)), [
            rng.dirichlet(np.ones(m), BATCH) for m in self.sizes
        ]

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


def _error(found: Any, exact: np.ndarray) -> str:
    return f"{np.quantile(np.abs(np.array(found) - exact[: len(found)]).max(axis=1), 0.9):.0e}"


def beside_heyoka() -> None:
    from benchmarks import heyoka_peer

    heading(
        f"Microseconds per orbit in a batch of {BATCH:,}", "problem", "gdcheck", "error", "heyoka", "error", "ratio"
    )
    ratios = []
    for problem in PROBLEMS:
        payoffs, x0 = problem.draw()
        peers = [
            heyoka_peer.compiled(payoffs, x0, float(problem.horizon), problem.order, problem.inertial, width)
            for width in heyoka_peer.BATCH_SIZES
        ]
        # In turns, so that a slow spell of the machine falls on both.
        solvers: list[Any] = [partial(problem.ours, payoffs, x0), *peers]
        rounds = [[cpu_seconds(solve, 1) for solve in solvers] for _ in range(7)]
        (_, our_shares), (_, their_shares), *_ = rounds[0]
        ours, theirs = min(timed[0][0] for timed in rounds), min(each[0] for timed in rounds for each in timed[1:])
        exact = problem.ours(payoffs, x0, tolerance=1e-18)
        ratios.append(theirs / ours)
        timings = (f"{seconds / BATCH * 1e6:.1f}" for seconds in (ours, theirs))
        row(
            problem,
            next(timings),
            _error(our_shares, exact),
            next(timings),
            _error(their_shares, exact),
            f"{ratios[-1]:.2f}",
        )
    row("geometric mean", "", "", "", "", f"{statistics.geometric_mean(ratios):.2f}")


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
        error = _error(their_shares, exact)
        row(
            problem,
            f"{theirs:,.0f}",
            error,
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
