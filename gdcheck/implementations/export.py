"""Reference cases with high-precision answers, for projects that will not depend on Python."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

import mpmath
import numpy as np

from gdcheck.errors import InputError, NotApplicable
from gdcheck.generators.draw import RandomDraw
from gdcheck.implementations.calling.protocol import Target, encode
from gdcheck.implementations.checks.comparison import rounded_up
from gdcheck.implementations.checks.contracts import EQUATIONS, Check, checks_of
from gdcheck.implementations.checks.questions import expect_accuracy
from gdcheck.implementations.checks.requests import dynamics_name, request
from gdcheck.implementations.checks.session import Declined
from gdcheck.implementations.checks.truth import by_player, tables
from gdcheck.orbits.case import Case
from gdcheck.orbits.field import first_move
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.precise import Digits
from gdcheck.solvers.program import ESCAPED

FORMAT = 1
MOST_PAYOFFS, MOST_TIMES, LONGEST = 100, 17, 16  # per case, so that the file stays readable and is soon written


def export(
    target: Target, count: int, seed: int, digits: int, tolerance: float, stage: Callable[[str], object] = str
) -> str:
    """JSON, with one case per line."""
    header = {"format": FORMAT, "version": version("gdcheck"), "form": target.form, "keywords": target.keywords}
    header |= {"dynamics": dynamics_name(target), "seed": seed, "digits": digits, "tolerance": tolerance}
    rng, solver = np.random.default_rng(seed), Solver(Digits(digits + 10))
    streams = [_cases(check, rng, solver, digits, tolerance) for check in checks_of(target)]
    cases = []
    for case in itertools.islice(filter(None, itertools.chain.from_iterable(itertools.zip_longest(*streams))), count):
        cases.append(encode(case).decode().strip())
        stage(f"solved {len(cases):,} of {count:,} cases")
    if len(cases) < count:
        raise InputError(f"--tolerance {tolerance:g} leaves no case that could be judged")
    lines = ",\n".join(cases)
    return f'{json.dumps(header)[:-1]}, "cases": [\n{lines}\n]}}\n'


def _cases(
    check: Check, rng: np.random.Generator, solver: Solver, digits: int, tolerance: float
) -> Iterator[dict[str, Any]]:
    target, misses = check.target, 0
    while (misses := misses + 1) < 200:
        with contextlib.suppress(Declined, NotApplicable):
            case = check.generate(RandomDraw(rng, 1))
            if tables(case).size > MOST_PAYOFFS or len(case.times) > MOST_TIMES:
                continue
            case, right, allowance = expect_accuracy(target, check.posed(case, affordable=LONGEST), tolerance)
            if (exact := _exact(case, target, solver)) is None or not np.isfinite(allowance).all():
                continue
            if check.question == EQUATIONS and target.takes_times:  # or a floor on tiny shares would go unnoticed
                allowance = np.minimum(allowance, np.where(right < tolerance, 0.75 * right + 1e-14, np.inf))
            missing, misses = np.isnan(right), 0  # masked entries become null
            answers = {
                "field" if target.form.endswith("field") else "shares": np.ma.array(exact.astype(float), mask=missing),
                "exact": np.ma.array(
                    np.frompyfunc(lambda value: mpmath.nstr(value, digits), 1, 1)(exact), mask=missing
                ),
                "allowance": np.array(rounded_up(np.broadcast_to(allowance, right.shape))),
            }
            shaped = {name: _as_reply(values, case, target) for name, values in answers.items()}
            yield {"check": check.id, "request": request(target, case)} | shaped


def _exact(case: Case, target: Target, solver: Solver) -> np.ndarray | None:
    if not target.takes_times:
        return np.concatenate(first_move(solver.lift(case)))[..., 0]
    orbit = solver(solver.lift(case), shares_only=True)
    return np.concatenate(orbit.x)[..., 0] if orbit.status[0] <= ESCAPED else None


def _as_reply(values: np.ndarray, case: Case, target: Target) -> list[Any]:
    parts = [(x.T if target.takes_times else x[:, 0]).tolist() for x in by_player(case, values)]
    return parts[0] if target.one_population else parts
