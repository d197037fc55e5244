"""The entry of a claim's bounds that is broken most, or that comes nearest to it."""

import math
from typing import Any

import mpmath
import numpy as np

from gdcheck.claims.judge import Evaluation, asserted_margins
from gdcheck.orbits.case import Case


def worst_failure(evaluation: Evaluation, case: Case, digits: int) -> dict[str, Any]:
    """The entry of a bound that is broken most, and that entry at every time."""
    margins = [np.nan_to_num(asserted_margins(bound), nan=np.inf, posinf=np.inf) for bound in evaluation.bounds]
    index = int(np.argmin([m.min(initial=np.inf) / bound.tolerance for m, bound in zip(margins, evaluation.bounds)]))
    bound, margin = evaluation.bounds[index], margins[index]
    *entry, row, _ = map(int, np.unravel_index(margin.argmin(), margin.shape))
    left, right = (np.broadcast_to(side, margin.shape)[tuple(entry)][:, 0] for side in (bound.left, bound.right))
    times = case.times[:, 0].tolist() if len(left) == len(case.times) else None
    return {
        "bound": index,
        "entry": entry,
        "row": row,
        "label": bound.label,
        "relation": bound.relation,
        "time": times and times[row],
        "left": mpmath.nstr(mpmath.mpmathify(left[row]), digits),
        "right": mpmath.nstr(mpmath.mpmathify(right[row]), digits),
        "margin": float(margin.min()),
        "series": {
            "times": times,
            "left": finite_or_null(left),
            "right": finite_or_null(right),
            "margins": finite_or_null(margin[*entry, :, 0]),
        },
    }


def finite_or_null(array: Any) -> Any:
    values = np.asarray(array, float)
    return np.where(np.abs(values) < math.inf, values, None).tolist()  # type: ignore[call-overload]
