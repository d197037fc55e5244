"""The stored form of a violation: the case as values, and the evidence that a report draws."""

import json
import math
from typing import Any

import mpmath
import numpy as np

from gdcheck.claims.claim import Claim
from gdcheck.claims.examiner import DIGITS, Violation
from gdcheck.claims.judge import Evaluation, asserted_margins
from gdcheck.games.game import Game
from gdcheck.games.nfg import nfg_text
from gdcheck.maths.trees import map_arrays
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_to_json
from gdcheck.orbits.solver import Solver

FORMAT = 1


def describe(claim: Claim) -> dict[str, str]:
    return {name: getattr(claim, name) for name in ("id", "kind", "statement", "source", "formula", "corrected")}


def record(claim: Claim, violation: Violation, game: Game | None) -> dict[str, Any]:
    evaluation = violation.confirmation.evaluation
    return {
        "format": FORMAT,
        "claim": describe(claim),
        "case": case_to_json(violation.case),
        "labels": game and {"title": game.title, "players": game.players, "actions": game.actions},
        "digits": DIGITS,
        "failure": worst_failure(evaluation, violation.case, DIGITS),
        "orbit": _orbit(evaluation),
        "diagnosis": None,
    }


def files(stored: dict[str, Any], case: Case) -> dict[str, str]:
    """The text of each file of a counterexample, by its ending."""
    texts = {".json": json.dumps(stored, allow_nan=False) + "\n"}
    if isinstance(case.payoffs, np.ndarray):
        labels = stored["labels"] or {"title": f"Counterexample to {stored['claim']['id']}"}
        texts[".nfg"] = nfg_text(Game(case.payoffs[..., 0, 0], **labels))
    return texts


def worst_failure(evaluation: Evaluation, case: Case, digits: int) -> dict[str, Any]:
    """The entry of a bound that is broken most, and that entry at every time."""
    margins = [np.nan_to_num(asserted_margins(bound), nan=np.inf, posinf=np.inf) for bound in evaluation.bounds]
    index = int(np.argmin([m.min(initial=np.inf) / bound.tolerance for m, bound in zip(margins, evaluation.bounds)]))
    bound, margin = evaluation.bounds[index], margins[index]
    *entry, row, _ = map(int, np.unravel_index(margin.argmin(), margin.shape))
    left, right = (np.broadcast_to(side, margin.shape)[*entry, :, 0] for side in (bound.left, bound.right))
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


def _orbit(evaluation: Evaluation) -> dict[str, Any] | None:
    """The first orbit that the claim asked for, on a grid fine enough to draw."""
    if not evaluation.orbits:
        return None
    solved = map_arrays(lambda array: array[..., :1].astype(float), evaluation.orbits[0][0].replace(facts={}))
    times = np.linspace(0, solved.times.max(), 161)[:, None]
    shares = Solver()(solved.replace(times=times)).x
    return {
        "times": times[:, 0].tolist(),
        "shares": [finite_or_null(x[..., 0].T.astype(float).round(7)) for x in shares],
    }


def finite_or_null(array: Any) -> Any:
    values = np.asarray(array, float)
    return np.where(np.abs(values) < math.inf, values, None).tolist()  # type: ignore[call-overload]
