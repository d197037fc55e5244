"""Reference cases with high-precision answers, for projects that will not depend on Python."""

import itertools
import json
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

import mpmath
import numpy as np

from gdcheck.errors import InputError
from gdcheck.generators.draw import RandomDraw
from gdcheck.implementations.allowance import right_answer, stacked
from gdcheck.implementations.bench import expect, request
from gdcheck.implementations.contracts import LONG_RUN, contracts
from gdcheck.implementations.problems import tensors
from gdcheck.implementations.protocol import Target, encode
from gdcheck.implementations.targets import described
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.precise import Digits
from gdcheck.solvers.program import ESCAPED

FORMAT = 1
MOST_PAYOFFS, MOST_TIMES = 100, 17  # per case, so that the file stays readable


def export(form: str | None, keywords: Sequence[str], count: int, seed: int, digits: int, tolerance: float) -> str:
    """JSON, with one case per line."""
    target = described(form, keywords)
    header = {"format": FORMAT, "version": version("gdcheck"), "form": target.form, "keywords": target.keywords}
    header |= {"seed": seed, "digits": digits, "tolerance": tolerance}
    cases = [*itertools.islice(_cases(target, seed, Solver(Digits(digits)), digits, tolerance), count)]
    lines = ",\n".join(encode(case).decode().strip() for case in cases)
    return f'{json.dumps(header)[:-1]}, "cases": [\n{lines}\n]}}\n'


def _cases(target: Target, seed: int, solver: Solver, digits: int, tolerance: float) -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng(seed)
    for contract in itertools.cycle(c for c in contracts(target) if c.id != LONG_RUN):  # it has no use for digits
        for _ in range(1000):
            case = next(contract.calls(contract.generate(RandomDraw(rng, 1))), None)
            small = case and tensors(case).size <= MOST_PAYOFFS and len(case.times) <= MOST_TIMES
            expected = expect(target, case, tolerance) if case and small else None
            if expected and (exact := _exact(expected.case, target, solver)) is not None:
                break
        else:
            raise InputError(f"--tolerance {tolerance:g} leaves no case of {contract.id} that could be judged")
        missing = np.isnan(expected.values)  # masked entries become null
        answers = {
            "field" if target.is_field else "shares": np.ma.array(exact.astype(float), mask=missing),
            "exact": np.ma.array(np.frompyfunc(lambda value: mpmath.nstr(value, digits), 1, 1)(exact), mask=missing),
            "allowance": np.vectorize(lambda value: float(f"{1.05 * value:.2g}"))(expected.allowance),
        }
        shaped = {name: _as_reply(values, expected.case, target) for name, values in answers.items()}
        yield {"check": contract.id, "request": request(target, expected.case)} | shaped


def _exact(case: Case, target: Target, solver: Solver) -> np.ndarray | None:
    if target.is_field:
        return right_answer(solver.lift(case), field=True)
    orbit = solver(solver.lift(case), shares_only=True)
    return stacked(orbit.x) if orbit.status[0] <= ESCAPED else None


def _as_reply(values: np.ndarray, case: Case, target: Target) -> list[Any]:
    parts = [(x[:, 0] if target.is_field else x.T).tolist() for x in np.split(values, np.cumsum(case.sizes)[:-1])]
    return parts[0] if target.one_population else parts
