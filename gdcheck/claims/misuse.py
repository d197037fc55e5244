"""The usual mistakes in a user's claims: catching the silent ones, and saying what to do about the others."""

import ast
import itertools
import re
from collections.abc import Iterator
from functools import partial
from types import EllipsisType
from typing import Any

import numpy as np

from gdcheck.claims.bound import assume, at_least, at_most, best_constant, equal, eventually, repeatedly, tends_to
from gdcheck.claims.claim import Claim
from gdcheck.claims.evaluation import Answer, map_solved, statements
from gdcheck.claims.judge import UNDECIDED, judge
from gdcheck.claims.reruns import Remembered
from gdcheck.errors import InputError
from gdcheck.maths.trees import map_arrays, take
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver

_STATING = (assume, at_least, at_most, equal, tends_to, eventually, repeatedly, best_constant)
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
    """Unlike Hypothesis's `assume`, a statement does nothing unless it is yielded or returned."""
    tree = ast.parse(source)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]

    def stated(node: ast.AST | None) -> str | None:
        """The function whose statements are the value of this expression."""
        if isinstance(node, ast.ListComp | ast.GeneratorExp):
            return stated(node.elt)
        if isinstance(node, ast.IfExp):
            return stated(node.body) or stated(node.orelse)
        if isinstance(node, ast.Tuple | ast.List):
            return next(filter(None, map(stated, node.elts)), None)
        if not isinstance(node, ast.Call):
            return None
        owner, _, name = ast.unparse(node.func).rpartition(".")
        found = getattr(names.get(owner), name, None) if owner else names.get(name)
        return name if any(found is function for function in _STATING) or (not owner and name in helpers) else None

    helpers: set[str] = set()
    for function in functions:
        if any(
            isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) and stated(node.value)
            for node in _own_nodes(function)
        ):
            helpers.add(function.name)
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    for node in ast.walk(tree):
        is_unread = isinstance(node, ast.Assign) and all(
            isinstance(t, ast.Name) and t.id not in read for t in node.targets
        )
        if (
            isinstance(node, ast.Expr | ast.Assign)
            and (is_unread or isinstance(node, ast.Expr))
            and (name := stated(node.value))
        ):
            raise InputError(f"{file}, line {node.lineno}: {name}(...) has no effect unless it is yielded")
        if isinstance(node, ast.For) and not any(isinstance(inner, ast.Continue) for inner in ast.walk(node)):
            last = node.body[-1]
            if isinstance(last, ast.Return) and stated(last.value):
                raise InputError(f"{file}, line {last.lineno}: `return` ends the loop in its first turn; write `yield`")


def _own_nodes(parent: ast.AST) -> Iterator[ast.AST]:
    """Without the bodies of inner functions."""
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, ast.FunctionDef | ast.Lambda):
            yield from (node, *_own_nodes(node))


class _Probe(np.ndarray):
    """An array that knows when its axis of time has been dropped, so that its actions now lie where the times were."""

    timeless = False

    def __getitem__(self, index: Any) -> Any:
        result, parts = super().__getitem__(index), list(index) if isinstance(index, tuple) else [index]
        if isinstance(result, _Probe) and all(isinstance(part, int | slice | EllipsisType) for part in parts):
            gap = parts.index(...) if ... in parts else len(parts)
            rest = parts[gap + 1 :]
            full = [*parts[:gap], *[slice(None)] * (self.ndim - gap - len(rest)), *rest]
            result.timeless = self.ndim > 2 and (self.timeless or isinstance(full[-2], int))
        return result

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        probes = [operand for operand in inputs if isinstance(operand, _Probe)]
        for a, b in itertools.permutations(probes, 2):
            if a.timeless and not b.timeless and a.ndim > 1 and a.shape[-2] > 1 and b.shape[:-1] == (*a.shape[:-1], 1):
                raise InputError(
                    "an array has lost its axis of time, so each of its actions meets each of another's; "
                    "keep the axis, as in x[:, -1:] or keepdims=True"
                )
        options |= {"out": tuple(map(np.asarray, options["out"]))} if "out" in options else {}
        result = getattr(ufunc, method)(*(np.asarray(a) if isinstance(a, _Probe) else a for a in inputs), **options)
        if not isinstance(result, np.ndarray):
            return result
        probe, first = result.view(_Probe), inputs[0]
        if method == "__call__":
            probe.timeless = any(a.timeless for a in probes)
        elif method == "reduce" and probes and first.ndim > 2 and not options.get("keepdims"):
            probe.timeless = first.timeless or options.get("axis") in (-2, first.ndim - 2)
        return probe


@np.errstate(all="ignore")
def require_time_axis(claim: Claim, case: Case, answers: list[Answer]) -> None:
    """NumPy broadcasts x[:, -1] against x0 without a word."""
    solver = Remembered(Solver(), iter(answers), partial(map_solved, lambda _, array: array.copy().view(_Probe)))
    try:
        for bound in statements(claim, map_arrays(lambda array: array.copy().view(_Probe), case), solver).bounds:
            bound.excess()
    except InputError:
        raise
    except Exception:  # the probe's own limits are not the claim's fault
        return


def require_separate(claim: Claim, case: Case) -> None:
    """A claim that reduces over the axis of cases would hold in every batch that has one good case."""
    together = judge(claim, case, Solver())
    require_time_axis(claim, case, together.evaluation.answers)
    for b in {*np.argsort(together.margins)[[0, -1]].tolist(), 0, case.count // 2}:
        alone = judge(claim, take(case, [b]), Solver())
        decided = UNDECIDED not in (alone.outcomes[0], together.outcomes[b])
        if decided and not np.isclose(alone.margins[0], together.margins[b], 1e-3, 1e-6, equal_nan=True):
            raise InputError(
                f"{claim.id}: a case gets another result alone than in a batch. Arrays end in the axes (time, case), "
                "so give np.max, .sum(), .all() and the like an axis other than the last"
            )
