"""A doubted limit as it is stored, and what becomes of it when it is followed again."""

from typing import Any

import numpy as np

from gdcheck.claims.claim import Claim
from gdcheck.claims.doubts import Doubt
from gdcheck.claims.entries import sides
from gdcheck.claims.long_run import EARLY_ROWS, LongRun, as_bounds, classified
from gdcheck.claims.trends import WORDS, in_windows
from gdcheck.counterexamples.failure import finite_or_null
from gdcheck.counterexamples.recording import record
from gdcheck.errors import InputError
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.float_orbits import FloatOrbits

WINDOW, STEPS = 64, 150_000
_UNMET = {
    "tends_to": "The value does not approach its limit",
    "eventually": "The bound does not come to hold for good",
    "repeatedly": "The bound does not keep coming to hold",
}


def summary(doubt: Doubt) -> str:
    behaviour, horizon = WORDS[doubt.trend.verdicts[0]], doubt.run.case.times[-1, 0]
    gap = (
        ""
        if doubt.is_infinite
        else f", {'at best' if doubt.kind == 'repeatedly' else 'up to'} {doubt.trend.level[0]:.3g} away"
    )
    return f"{_UNMET[doubt.kind]} by time {horizon:.3g}: it {behaviour}{gap}."


def stored_doubt(doubt: Doubt) -> dict[str, Any]:
    """The keys `doubt`, `failure` and `orbit` of a stored case. Their times are even on a logarithmic scale."""
    run, bound, times = doubt.run, doubt.limit.bound, doubt.run.case.times[:, 0]
    window = (len(times) - EARLY_ROWS) // 3
    # Evenly thinned out, but for the most telling row of each window, which may be a brief crossing.
    rows = np.array([*range(EARLY_ROWS), *range(EARLY_ROWS - 1, len(times), window // WINDOW)[1:]])
    gaps = np.nan_to_num(in_windows(doubt.trend.gaps, window)[..., 0]) * (-1 if doubt.kind == "repeatedly" else 1)
    telling = EARLY_ROWS + window * np.arange(3) + gaps.argmax(axis=1)
    rows[np.minimum(np.searchsorted(rows, telling), len(rows) - 2)] = np.minimum(telling, len(times) - 2)
    entries = doubt.entries
    late = np.where(entries.asserted, entries.room, np.inf)[..., -window:, 0]
    *entry, row = map(int, np.unravel_index(np.nanargmin(late), late.shape))
    shown = np.unique([*rows[1:], len(times) - window + row]) - len(times)
    shown = shown[shown >= -entries.room.shape[-2]]
    left, right = (np.broadcast_to(side, entries.room.shape)[tuple(entry)][:, 0] for side in sides(bound))
    shares = next((orbit.x for orbit in run.inquiry.first.orbits if len(orbit.times) == len(times)), None)
    return {
        "digits": None,
        "doubt": {
            "kinds": [limit.kind for limit in doubt.limits],
            "kind": doubt.kind,
            "behaviour": WORDS[doubt.trend.verdicts[0]],
            "summary": summary(doubt),
            "first_move": float(run.first_move[0]),
            "times": times[rows].tolist(),
        },
        "failure": {
            "bound": doubt.index,
            "entry": entry,
            "row": int(np.searchsorted(shown, row - window)),
            "label": bound.label,
            "relation": bound.relation,
            "time": float(times[row - window]),
            "left": repr(float(left[row - window])),
            "right": repr(float(right[row - window])),
            "margin": float(entries.margins()[(*entry, row - window, 0)].clip(max=0)),
            "series": {
                "times": times[shown].tolist(),
                "left": finite_or_null(left[shown]),
                "right": finite_or_null(right[shown]),
                "margins": None,
                "log_time": True,
            },
        },
        "orbit": shares
        and {
            "times": times[rows[1:]].tolist(),
            "shares": [finite_or_null(x[:, rows[1:], 0].T.round(7)) for x in shares],
            "log_time": True,
        },
    }


def recorded_limits(claim: Claim, case: Case, stored: dict[str, Any]) -> dict[str, Any]:
    """At the stored times. `stored` is the entry `doubt`."""
    return record(as_bounds(claim), _at_stored_times(case, stored), Solver(FloatOrbits(steps=STEPS))).to_json()


def followed_again(recorded: Claim, case: Case, stored: dict[str, Any]) -> LongRun:
    """A recording cannot be lengthened, so this looks at the stored times alone."""
    solver, first_move = Solver(Float64(steps=STEPS)), np.array([stored["first_move"]], float)
    with np.errstate(all="ignore"):
        return classified(stored["kinds"], recorded, _at_stored_times(case, stored), solver, WINDOW, first_move)


def _at_stored_times(case: Case, stored: dict[str, Any]) -> Case:
    if np.shape(stored["times"]) != (EARLY_ROWS + 3 * WINDOW,):
        raise InputError("the times of its doubt are damaged")
    return case.replace(times=np.array(stored["times"], float)[:, None])
