"""Catching a claim that drops the axis of time, which NumPy would let pass."""

import itertools
from functools import partial
from types import EllipsisType
from typing import Any

import numpy as np

from gdcheck.claims.claim import Claim
from gdcheck.claims.evaluation import Answer, map_solved, statements
from gdcheck.claims.reruns import Remembered
from gdcheck.errors import InputError
from gdcheck.maths.trees import map_arrays
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver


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
