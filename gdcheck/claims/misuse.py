"""The usual mistakes in a user's claims: catching the silent ones, and saying what to do about the others."""

import ast
import re
from typing import Any

import numpy as np

from gdcheck.claims.bound import assume, at_least, at_most, equal
from gdcheck.claims.claim import Claim
from gdcheck.claims.judge import UNDECIDED, judge
from gdcheck.errors import InputError
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver

_GENERATOR = "pass the generator itself, such as generators.higher_order, and give it options with functools.partial"
_ADVICE = {
    "truth value of an array": "arrays hold many times and cases: use where=..., gdcheck.maths.where or maths.maximum",
    "converted to Python scalars": "arrays hold many times and cases: use numpy.exp, not math.exp, and so on",
    "ufunc '.*' not supported|loop of ufunc does not support": "use NumPy's elementary functions and gdcheck.maths",
    "^AssertionError": "a claim does not assert: return at_most(...), at_least(...) or equal(...)",
    "unsupported operand.*'(list|tuple)'": "there is one array per player: take one, as in orbit.x[k]",
    "'Trajectory' object has no attribute": "an orbit has x, log_x, scores, w, integrals, escape_time and exists",
    r"(conjecture|theorem|refuted)\(\) takes 0": "write @conjecture(given=generators.higher_order)",
    "argument: 'draw'|takes 0 positional arguments but 1|a function of a Draw": _GENERATOR,
    "takes 1 positional argument but 2": "a claim is a function of (case, solve)",
}


def with_advice(message: str) -> str:
    advice = [text for pattern, text in _ADVICE.items() if re.search(pattern, message)]
    return f"{message.partition('. Use a.any()')[0].rstrip(': .')}; {advice[0]}" if advice else message


def require_used(source: bytes, names: dict[str, Any], file: str) -> None:
    """Unlike Hypothesis's `assume`, these do nothing unless they are yielded."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            owner, _, name = ast.unparse(node.value.func).rpartition(".")
            is_ours = getattr(names.get(owner), "__name__", None) == "gdcheck"
            for function in (assume, at_least, at_most, equal):
                if (is_ours and name == function.__name__) or (not owner and names.get(name) is function):
                    raise InputError(f"{file}, line {node.lineno}: {name}(...) has no effect unless it is yielded")


def require_separate(claim: Claim, case: Case) -> None:
    """A claim that reduces over the axis of cases would hold in every batch that has one good case."""
    together = judge(claim, case, Solver())
    for b in {*np.argsort(together.margins)[[0, -1]].tolist(), 0, case.count // 2}:
        alone = judge(claim, take(case, [b]), Solver())
        decided = UNDECIDED not in (alone.outcomes[0], together.outcomes[b])
        if decided and not np.isclose(alone.margins[0], together.margins[b], 1e-3, 1e-6, equal_nan=True):
            raise InputError(
                f"{claim.id}: a case gets another result alone than in a batch. Arrays end in the axes (time, case), "
                "so give np.max, .sum(), .all() and the like an axis other than the last"
            )
