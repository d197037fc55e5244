"""The entry of a claim's bounds that is broken most, or that comes nearest to it."""

import math
from typing import Any

import mpmath
import numpy as np

from gdcheck.claims.entries import sides
from gdcheck.claims.judgement import Judgement
from gdcheck.orbits.case import Case


def worst_failure(judgement: Judgement, case: Case) -> dict[str, Any]:
    """The entry of a bound that is broken most, and that entry at every time."""
    digits, margins = judgement.digits or 12, [entries.margins() for entries in judgement.entries]
    # At time 0 most bounds are tight, and say nothing.
    ranks = [np.where(e.later | e.broken, np.minimum(m, 3), 4) for m, e in zip(margins, judgement.entries)]
    index = int(np.argmin([rank.min(initial=np.inf) for rank in ranks]))
    entries, margin, place = judgement.entries[index], margins[index], ranks[index].argmin()
    *entry, row, _ = map(int, np.unravel_index(place, margin.shape))
    left, right = (np.broadcast_to(side, margin.shape)[tuple(entry)][:, 0] for side in sides(entries.bound))
    terms = entries.terms(10.0**-digits)
    error, terms = (
        mpmath.nstr(mpmath.mpmathify(np.broadcast_to(a, margin.shape).flat[place]), 2) for a in (entries.error, terms)
    )
    bound = entries.bound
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
        "margin": float(margin.flat[place]),
        "error": error,  # how much of the difference between the sides rounding could explain
        "terms": terms,  # the size of what was added up to make them
        "series": {
            "times": times,
            "left": finite_or_null(left),
            "right": finite_or_null(right),
            "margins": finite_or_null(margin[tuple(entry)][:, 0]),
        },
    }


def finite_or_null(array: Any) -> Any:
    values = np.asarray(array, float)
    return np.where(np.abs(values) < math.inf, values, None).tolist()  # type: ignore[call-overload]
