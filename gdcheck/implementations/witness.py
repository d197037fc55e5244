"""The stored form of a finding: JSON that the report draws, the game, and a script."""

import dataclasses
from typing import Any

import numpy as np

from gdcheck.campaign import counterexample
from gdcheck.counterexamples.failure import finite_or_null, worst_failure
from gdcheck.games.game import Game
from gdcheck.implementations.allowance import right_answer
from gdcheck.implementations.bench import Bench, Comparison, arguments
from gdcheck.implementations.findings import Finding
from gdcheck.implementations.problems import tensors
from gdcheck.implementations.protocol import Target
from gdcheck.implementations.script import script
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_to_json


def files(finding: Finding, claim: dict[str, str], bench: Bench, game: Game | None) -> dict[str, str]:
    """The text of each file, by its ending."""
    trial, worst, target = finding.trial, finding.trial.worst, bench.target
    fine = np.linspace(0, worst.case.times.max(), 161)
    labels = game and game.shape == trial.case.sizes and {n: getattr(game, n) for n in ("title", "players", "actions")}
    true = None if target.is_field else right_answer(worst.case.replace(times=fine[:, None])).round(7)
    stored = {
        "format": counterexample.FORMAT,
        "claim": claim,
        "case": case_to_json(trial.case),
        "labels": labels or None,
        "digits": None,
        "failure": worst_failure(trial.judgement, trial.case) if trial.judgement else _failure(worst, target),
        "orbit": _orbit(fine, true, worst),
        "verdict": finding.verdict,
        "diagnosis": finding.diagnosis,
        "target": dataclasses.asdict(target),
        "tolerance": bench.tolerance,
        "decimal_places": bench.places,
        "asked": case_to_json(worst.case),  # of a theorem's orbits, the one that the target got wrong
        "earlier": [case_to_json(case) for case in finding.earlier],
        "outcome": {name: getattr(worst.outcome, name) for name in ("status", "message", "warnings", "output")},
        "observed": None if target.is_field else _orbit(worst.case.times[:, 0], worst.observed, worst),
        "answer": None if worst.observed is None else finite_or_null(worst.observed.T),
    }
    payoffs = np.array(arguments(target, worst.case)["payoffs"])[..., None, None]
    return counterexample.files(stored, worst.case.replace(payoffs=payoffs)) | {".py": script(finding, bench)}


def _orbit(times: np.ndarray, values: np.ndarray | None, worst: Comparison) -> dict[str, Any] | None:
    if values is None:
        return None
    parts = np.split(values, np.cumsum(worst.case.sizes)[:-1])
    return {"times": times.tolist(), "shares": [finite_or_null(x.T) for x in parts]}


def where(worst: Comparison) -> tuple[int, int]:
    """The entry to show: of those beyond their allowance, the one with the largest error."""
    entry, row = np.unravel_index(np.argmax(np.where(worst.ratios > 1, worst.errors, -1)), worst.errors.shape)
    return int(entry), int(row)


def _label(worst: Comparison, target: Target) -> str:
    k, a = [(k, a) for k, m in enumerate(worst.case.sizes) for a in range(m)][where(worst)[0]]
    whose = "the" if target.one_population else f"player {k + 1}'s"
    return f"{whose} {'growth' if target.is_field else 'share'} of action {a + 1}"


def in_words(worst: Comparison, target: Target) -> str:
    if worst.outcome.status != "ok":
        return f"{worst.outcome.status}: {worst.outcome.message}"
    assert worst.observed is not None
    entry, row = where(worst)
    when = "" if target.is_field else f" at t = {worst.case.times[row, 0]:.6g}"
    found, right, allowed = (values[entry, row] for values in (worst.observed, worst.right, worst.allowance))
    return f"{_label(worst, target)}{when} is {found:.7g} and should be {right:.7g}, within {allowed:.1g}"


def game_in_words(case: Case) -> str:
    """Small games are shown in full."""

    def short(array: np.ndarray) -> str:
        return "".join(np.array2string(array[..., 0, 0], separator=",", formatter={"all": "{:.4g}".format}).split())

    payoffs, order = tensors(case), f", order {case.order}" * (case.order > 1 and not case.is_inertial)
    if payoffs.size > 24:
        return f"a {'x'.join(map(str, payoffs.shape[1:-2]))} game{order}"
    return f"payoffs {' and '.join(map(short, payoffs))}, from {' and '.join(map(short, case.x0))}{order}"


def _failure(worst: Comparison, target: Target) -> dict[str, Any]:
    if worst.ratio == np.inf or worst.observed is None:
        return {"label": in_words(worst, target), "margin": -1.0}
    (entry, row), times = where(worst), worst.case.times[:, 0].tolist()
    left, right = worst.observed[entry], worst.right[entry]
    return {
        "label": f"{_label(worst, target)}, against its right value",
        "entry": [],
        "row": row,
        "relation": "=",
        "time": None if target.is_field else times[row],
        "left": repr(float(left[row])),
        "right": repr(float(right[row])),
        "allowance": float(worst.allowance[entry, row]),
        "margin": -1.0,
        "series": {"times": times, "left": finite_or_null(left), "right": finite_or_null(right), "margins": None},
    }
