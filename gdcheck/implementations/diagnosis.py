"""Naming a mistake, but only one that predicts the target's answers to fresh cases."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from gdcheck.errors import NotApplicable
from gdcheck.generators.draw import Choices, RandomDraw, ReplayDraw
from gdcheck.implementations.bench import Bench, Comparison, OutOfTime, distance
from gdcheck.implementations.contracts import Check, contracts
from gdcheck.implementations.mistakes import Mistake, mistakes
from gdcheck.orbits.case import Case

FRESH, FRESH_FAILING = 30, 3  # cases to draw, and failures among them that a mistake must predict


def diagnose(failure: Comparison, check: Check, choices: Choices, bench: Bench) -> str | None:
    """`choices` are those of the failing case, whose sizes and order some of the fresh cases share."""
    fresh, field = _fresh(check, choices, bench), bench.target.is_field
    alike = [c for c in fresh if c.failed and (c.case.sizes, c.case.order) == (failure.case.sizes, failure.case.order)]
    fitted = [failure, *sorted(alike, key=lambda c: -c.ratio)[:1]]
    candidates = [(m, c) for m in mistakes(bench.target) for c in _constants(m, fitted, field)]
    for scope, inside in _scopes(failure.case):
        cases = sorted((c for c in fresh if inside(c.case) and c is not fitted[-1]), key=lambda c: -c.ratio)
        if sum(c.failed for c in cases) >= FRESH_FAILING:
            for mistake, c in candidates:
                if all(_misfit(mistake, c, case, field) <= 1 for case in cases):
                    return f"{scope} behaves as if {mistake.words.format(c=f'{c:g}')}."
    return None


def _fresh(check: Check, choices: Choices, bench: Bench) -> list[Comparison]:
    rng, found = np.random.default_rng(1), list[Comparison]()
    sources = itertools.cycle(
        [
            lambda: check.generate(ReplayDraw(choices, 1, rng=rng)),
            lambda: contracts(bench.target)[0].generate(RandomDraw(rng, 1)),
            lambda: check.generate(RandomDraw(rng, 1)),
        ]
    )
    with contextlib.suppress(OutOfTime, NotApplicable):
        for source in itertools.islice(sources, 4 * FRESH):
            if len(found) >= FRESH and sum(c.failed for c in found) >= 3 * FRESH_FAILING:
                break
            trial = check.examine(source(), bench) if check.describe()["kind"] == "contract" else None
            comparison = trial.worst if trial else bench.compare(source())
            if comparison and comparison.error < np.inf:
                found.append(comparison)
            elif comparison and comparison.outcome.status in ("hung", "died"):
                break
    return found


def _scopes(case: Case) -> Iterator[tuple[str, Callable[[Case], bool]]]:
    """All cases, and then kinds of case that this one belongs to."""
    players, order = len(case.sizes), case.order
    yield "It", lambda c: True
    if players > 2:
        yield f"With {players} or more players, it", lambda c: len(c.sizes) >= players
    if players > 1:
        yield f"With {players} players, it", lambda c: len(c.sizes) == players
    if not case.is_inertial:
        yield f"From order {order} up, it", lambda c: c.order >= order
        yield f"At order {order}, it", lambda c: c.order == order
    if len(set(case.sizes)) > 1:
        words = f"With {players} players who have different numbers of actions, it"
        yield words, lambda c: len(c.sizes) == players and len(set(c.sizes)) > 1


def _misfit(mistake: Mistake, c: float, seen: Comparison, field: bool) -> float:
    """At most 1 if the mistake accounts for the answer: within the allowance, or for 98% of the error."""
    if seen.observed is None:
        return np.inf
    try:
        unexplained = distance(seen.observed, mistake.answer(seen.case, c, field))
    except (ValueError, IndexError, TypeError):  # the mistake makes no sense for this game or start
        return np.inf
    return float((unexplained / (seen.allowance + seen.error / 50)).max())


def _constants(mistake: Mistake, failing: Sequence[Comparison], field: bool) -> list[float]:
    """The values of c that account for these answers: the best fit, from its shortest rounding to its longest."""

    def fitting(values: list[float]) -> list[float]:
        return [c for c in dict.fromkeys(values) if all(_misfit(mistake, c, seen, field) <= 1 for seen in failing)]

    if mistake.grid is None:
        return fitting([0.0])

    from scipy.optimize import minimize_scalar  # slow to import, and most runs never get here

    def loss(log_c: float) -> float:
        return sum(min(_misfit(mistake, np.exp(log_c), seen, field), 1e9) for seen in failing)

    grid = np.log(mistake.grid)
    best = int(np.argmin([loss(log_c) for log_c in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    fit = minimize_scalar(loss, bounds=bounds, method="bounded", options={"xatol": 1e-6, "maxiter": 30})
    return fitting([float(f"{np.exp(fit.x):.{digits}g}") for digits in range(1, 7)]) if fit.fun <= len(failing) else []
