"""The hypothesis that a claim forgot: something that its generator plants, and with which it can be certified."""

import contextlib
import operator
import time
from collections.abc import Callable, Iterator

import numpy as np

from gdcheck.certificates.free_case import Structure
from gdcheck.certificates.printing import path_in_claim
from gdcheck.certificates.prover import NotFound, certify
from gdcheck.certificates.ring import NotAlgebraic, TooLarge
from gdcheck.certificates.runs import Hypothesis
from gdcheck.claims.claim import Claim
from gdcheck.maths import Array

# The weaker come first, and are dropped last.
_RELATIONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_OF_ANY_ARRAY: dict[str, Callable[[Array], Array]] = {
    **{f"{{0}} {sign} 0": lambda a, holds=holds: holds(a, 0) for sign, holds in _RELATIONS.items()},
    "{0} <= 1": lambda a: a <= 1,
    "{0} >= 1": lambda a: a >= 1,
    "{0}.sum(axis=0) == 0": lambda a: a.sum(axis=0) == 0,
    "{0}.sum(axis=0) == 1": lambda a: a.sum(axis=0) == 1,
    "{0} == {0}[0]": lambda a: a == a[0],
    "{0} == {0}.swapaxes(0, 1)": lambda a: a == a.swapaxes(0, 1),
    "{0} == -{0}.swapaxes(0, 1)": lambda a: a == -a.swapaxes(0, 1),
}


def missing_hypotheses(claim: Claim, structure: Structure, deadline: float) -> list[str]:
    """As conditions for `assume`. None can be spared, and none are given unless they suffice for this structure."""
    planted = dict(_planted(structure))

    def suffices(hypotheses: dict[str, Hypothesis]) -> bool:
        with contextlib.suppress(NotFound, NotAlgebraic, TooLarge):
            runs = certify(claim, structure, deadline, [*hypotheses.values()]).runs.values()
            return any(run.entries for run in runs)
        return False

    if not suffices(planted):
        return []
    # All that is said of one array first, which saves most of the trials.
    arrays = [{text for text in planted if path_in_claim(path) in text} for path in structure.parts()]
    for dropped in [*arrays, *({text} for text in reversed([*planted]))]:
        fewer = {text: hypothesis for text, hypothesis in planted.items() if text not in dropped}
        if len(fewer) < len(planted) and suffices(fewer):
            planted = fewer
    return [*planted] if time.process_time() < deadline else []


def _planted(structure: Structure) -> Iterator[tuple[str, Hypothesis]]:
    for path, drawn in structure.parts().items():
        if not isinstance(drawn, np.ndarray) or drawn.dtype == bool or ".captured." in path:
            continue
        tests = {} if path.startswith("x0") or not drawn.any() else dict(_OF_ANY_ARRAY)
        if (drawn == (value := drawn.flat[0])).all():
            tests = {text: test for text, test in tests.items() if text.endswith(" 0") and "sum" not in text}
            tests[f"{{0}} == {value:.17g}"] = lambda a, value=value: a == value  # type: ignore[misc]
        for text, test in tests.items():
            with contextlib.suppress(ValueError):  # it is not square
                if (drawn.ndim > 2 + ("swap" in text) or "0}." not in text) and test(drawn).all():
                    yield text.format(path_in_claim(path)), lambda arrays, p=path, t=test: t(arrays[p])  # type: ignore[misc]
