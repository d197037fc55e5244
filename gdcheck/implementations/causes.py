"""Telling a numerical failure from other equations, by experiments on the case that failed."""

from typing import Any

import numpy as np

from gdcheck.implementations.allowance import right_answer
from gdcheck.implementations.bench import Bench, Comparison, distance
from gdcheck.implementations.problems import lifted, slowed, tensors, time_to
from gdcheck.orbits.case import Case

PIECE = 1 / 256  # of what the payoffs do over the whole orbit
GROSS = 0.01


def is_fluke(failure: Comparison, bench: Bench) -> bool:
    """Error control is now and then fooled by one step. That is slight, and nearby cases do not share it."""
    if failure.ratio > 100:
        return False
    rng, case, failing = np.random.default_rng(0), failure.case, 0
    for _ in range(4):
        x0 = _start_nearby(case, rng, 0.8, 1.25)
        velocity = case.velocity and tuple(v * w / (x + (x == 0)) for v, w, x in zip(case.velocity, x0, case.x0))
        velocity = velocity and tuple(v - x * v.sum(axis=0) for v, x in zip(velocity, x0))
        nearby = bench.compare(case.replace(x0=x0, velocity=velocity, times=case.times * rng.uniform(0.95, 1.05)))
        failing += bool(nearby and nearby.failed)
    return failing < 3


def _start_nearby(case: Case, rng: np.random.Generator, least: float, most: float) -> tuple[np.ndarray, ...]:
    """Each share times a random factor, and back on the simplex."""
    weights = [x * rng.uniform(least, most, x.shape) for x in case.x0]
    return tuple(w / w.sum(axis=0) for w in weights)


def numerical_cause(failure: Comparison, bench: Bench) -> str | None:
    """A sentence, if the equations are right all along this orbit and something else is shown to be at fault."""
    case, outcome, error = failure.case, failure.outcome, min(failure.error, 1)
    if bench.target.is_field or outcome.status == "mutated" or np.isnan(failure.right).any():
        return None

    def off(answer: np.ndarray | None, reference: Any = failure.right) -> np.ndarray:
        return np.full(reference.shape, np.inf) if answer is None else distance(answer, reference)

    quiet = failure.observed is not None and not (outcome.warnings or _off_simplex(failure))
    if quiet and off(bench.ask(case)[1], failure.observed).max() > error / 10:
        return None  # no experiment can be read if it keeps state
    not_finite = failure.observed is not None and failure.error == np.inf
    piece_error, part = _on_pieces(_tamed(case) if not_finite else case, bench)

    def right_on_pieces(noise: float) -> bool:
        """A wrong formula errs on each piece by its part of the whole error."""
        return piece_error - noise < part * error / 4

    def slowly() -> np.ndarray | None:
        return bench.ask(slowed(case, 8))[1] if case.times.max() <= 16 else failure.observed

    symptom = _symptom(failure)
    coarse = f"{symptom}, and comes closer when the same orbit is run more slowly: its steps are too coarse."
    if not right_on_pieces(5 * bench.tolerance):  # one step of a low order is wrong on a piece, however short
        finer = failure.error < np.inf and off(_on_finer_grid(case, bench)).max() < error / 4
        return coarse if finer and off(slowly()).max() < error / 4 else None
    if not np.array_equal(tensors(lifted(case)), tensors(case)):
        left = off(bench.ask(lifted(case))[1])
        if left.max() < error / (2 if np.all(left <= failure.allowance) else 16):
            kind = "negative" if tensors(case).min() < 0 else "large"
            cause = f"{symptom} when payoffs are {kind}; adding a constant to the payoffs cures it."
            repels = " A negative mean payoff makes the simplex repel, so that rounding errors grow."
            return cause + repels * (kind == "negative" and _off_simplex(failure))
    if failure.observed is None:
        return None
    if error > GROSS and outcome.warnings:
        return f"{symptom}, with the warning: {outcome.warnings[0]}"
    if error > GROSS and "clock" in case.facts and off(_on_finer_grid(case, bench)).max() < error / 4:
        return f"{symptom}, and not if more output times are asked for: it gives up after so many steps between two."
    if off(slowly()).max() < error / 4 and right_on_pieces(1e-7):  # the rounding of float32
        return coarse
    if error > GROSS and _off_simplex(failure):
        return f"{symptom}, although it is right over short times."
    if _magnifies_rounding(failure, bench):
        return f"{symptom}, although it is right over short times: its own rounding errors grow."
    if error < 0.1 and _moves_with_last_time(failure, bench):
        return f"{symptom}, although it is right over short times: it is less accurate than --tolerance asks."
    return None


def _on_pieces(case: Case, bench: Bench) -> tuple[float, float]:
    """The largest error on very short pieces along the orbit, and the part of the orbit that such a piece is."""
    order, horizon = case.order, case.times.max()
    size = np.abs(tensors(case)).max() * (1 if case.is_inertial else np.max(case.rates))
    part = min(PIECE, 4 / (1e-300 + size * horizon**order))  # so short that not even the payoffs' level can matter
    along = right_answer(case.replace(times=np.linspace(0.2, 0.8, 3)[:, None] * horizon))
    starts = [tuple(np.split(x[:, None, None], np.cumsum(case.sizes)[:-1])) for x in along.T]
    worst = 0.0
    for piece in [case, *(case.replace(x0=x0, derivatives=None, velocity=None) for x0 in starts)]:
        found = bench.compare(piece.replace(times=case.times * part ** (1 / order)))
        if found and found.failed:
            return np.inf, part
        worst = max(worst, found.error if found else 0)
    return worst, part


def _on_finer_grid(case: Case, bench: Bench) -> np.ndarray | None:
    """The answer at the case's times, with many output times between them."""
    times, split = case.times[:, 0], 1 + 256 // len(case.times)
    fine = np.interp(np.arange((len(times) - 1) * split + 1) / split, np.arange(len(times)), times)
    answer = bench.ask(case.replace(times=fine[:, None]))[1]
    return None if answer is None else answer[:, ::split]


def _magnifies_rounding(failure: Comparison, bench: Bench) -> bool:
    """Whether the 13th digit of the start changes the answer. The true orbit, having an allowance, hardly feels it."""
    rng, case = np.random.default_rng(0), failure.case
    for _ in range(6):  # each has about an even chance to fall on the other side of a saddle
        answer = bench.ask(case.replace(x0=_start_nearby(case, rng, 1 - 1e-13, 1 + 1e-13)))[1]
        if answer is not None and np.abs(answer - failure.observed).max() > max(failure.error / 10, GROSS):
            return True
    return False


def _moves_with_last_time(failure: Comparison, bench: Bench) -> bool:
    """Whether the worst row changes with the time at which the run ends, as only an integrator's error can."""
    times, row = failure.case.times, int(failure.errors.max(axis=0).argmax())
    other = times[: row + 1] if 0 < row < len(times) - 1 else np.vstack([times, 1.5 * times[-1]])
    answer = bench.ask(failure.case.replace(times=other))[1]
    if answer is None or failure.observed is None:
        return False
    return np.abs(answer[:, row] - failure.observed[:, row]).max() > failure.error / 10


def _tamed(case: Case) -> Case:
    """The same equations, far from the boundary and from overflow."""
    case = lifted(case).replace(x0=tuple((x + 1 / len(x)) / 2 for x in case.x0))
    return case.replace(times=case.times * np.minimum(1, time_to(case, 1) / case.times.max()))


def _off_simplex(failure: Comparison) -> bool:
    if failure.observed is None:
        return False
    sums = np.add.reduceat(failure.observed, np.cumsum([0, *failure.case.sizes[:-1]]))
    return not max(np.abs(sums - 1).max(), -failure.observed.min()) <= failure.allowance.max()


def _symptom(failure: Comparison) -> str:
    if failure.observed is None:
        return f"Its equations are right, but it breaks down ({failure.outcome.message})"
    if failure.error == np.inf:
        return "Its equations are right, but it returns NaN or infinite shares"
    leaves = "leaves the simplex and " * _off_simplex(failure)
    return f"Its equations are right, but it {leaves}errs by {failure.error:.2g}"
