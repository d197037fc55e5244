"""Telling a numerical failure from other equations, by experiments on the case that failed."""

import numpy as np

from gdcheck.implementations.allowance import right_answer
from gdcheck.implementations.bench import Bench, Comparison, distance
from gdcheck.implementations.problems import lifted, slowed, tensors, time_to
from gdcheck.orbits.case import Case

PIECE = 1 / 256  # of what the payoffs do over the whole orbit


def is_fluke(failure: Comparison, bench: Bench) -> bool:
    """Error control is now and then fooled by one step. That is slight, and nearby cases do not share it."""
    if failure.ratio > 100:
        return False
    rng, case, failing = np.random.default_rng(0), failure.case, 0
    for _ in range(4):
        weights = [x * rng.uniform(0.8, 1.25, x.shape) for x in case.x0]
        x0 = tuple(w / w.sum(axis=0) for w in weights)
        velocity = case.velocity and tuple(v * w / (x + (x == 0)) for v, w, x in zip(case.velocity, x0, case.x0))
        velocity = velocity and tuple(v - x * v.sum(axis=0) for v, x in zip(velocity, x0))
        nearby = bench.compare(case.replace(x0=x0, velocity=velocity, times=case.times * rng.uniform(0.95, 1.05)))
        failing += bool(nearby and nearby.failed)
    return failing < 3


def numerical_cause(failure: Comparison, bench: Bench) -> str | None:
    """A sentence, if the equations are right all along this orbit and something else is shown to be at fault."""
    case, outcome, error = failure.case, failure.outcome, min(failure.error, 1)
    if bench.target.is_field or outcome.status == "mutated" or np.isnan(failure.right).any():
        return None

    def error_on(same_orbit: Case) -> float:
        observed = bench.ask(same_orbit)[1]
        return np.inf if observed is None else float(distance(observed, failure.right).max())

    not_finite = failure.observed is not None and failure.error == np.inf
    local = _local_error(_tamed(case) if not_finite else case, bench)
    if not local < error / 4:
        return None
    symptom = _symptom(failure)
    if tensors(lifted(case)).tolist() != tensors(case).tolist() and error_on(lifted(case)) < error / 16:
        kind = "negative" if tensors(case).min() < 0 else "large"
        cause = f"{symptom} when payoffs are {kind}; adding a constant to the payoffs cures it."
        repels = " A negative mean payoff makes the simplex repel, so that rounding errors grow."
        return cause + repels * (kind == "negative" and _off_simplex(failure))
    if outcome.values is None:
        return None
    if outcome.warnings:
        return f"{symptom}, with the warning: {outcome.warnings[0]}"
    if case.times.max() <= 16 and error_on(slowed(case, 8)) < error / 4:
        return f"{symptom}, and comes closer when the same orbit is run more slowly: its steps are too coarse."
    if not_finite or _off_simplex(failure):
        return f"{symptom}, although it is right over short times."
    if local < error / 2000 and error < 0.05:
        return f"{symptom}, although it is right over short times: it is less accurate than --tolerance asks."
    return None


def _local_error(case: Case, bench: Bench) -> float:
    """The error on very short pieces along the orbit, scaled up to the whole. That of a wrong formula stays large."""
    order, horizon = case.order, case.times.max()
    size = np.abs(tensors(case)).max() * (1 if case.is_inertial else np.max(case.rates))
    part = min(PIECE, 1 / (1e-300 + size * horizon**order))  # so short that not even the payoffs' level can matter
    along = right_answer(case.replace(times=np.linspace(0.2, 0.8, 3)[:, None] * horizon))
    starts = [tuple(np.split(x[:, None, None], np.cumsum(case.sizes)[:-1])) for x in along.T]
    worst = 0.0
    for piece in [case, *(case.replace(x0=x0, derivatives=None, velocity=None) for x0 in starts)]:
        found = bench.compare(piece.replace(times=case.times * part ** (1 / order)))
        if found and (found.error == np.inf or (found.ratios[found.allowance < 1e-9] > 1).any()):
            return np.inf
        worst = max(worst, found.error - 1e-7 if found else 0)  # less the rounding of float32
    return worst / part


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
