"""A finding in words and as files: JSON that the report draws, the game, and a script."""

from pathlib import Path
from typing import Any

import numpy as np

from gdcheck.campaign import counterexample
from gdcheck.counterexamples.failure import finite_or_null
from gdcheck.games.game import Game
from gdcheck.implementations.calling.protocol import Target
from gdcheck.implementations.checks.comparison import Comparison, rounded_up
from gdcheck.implementations.checks.requests import arguments, dynamics_name
from gdcheck.implementations.checks.session import Session
from gdcheck.implementations.checks.truth import at_times, by_player, right_answer, tables
from gdcheck.implementations.diagnosis.findings import Finding
from gdcheck.implementations.diagnosis.script import script
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_to_json
from gdcheck.storage import without_folders


def files(finding: Finding, claim: dict[str, str], session: Session, game: Game | None, out: Path) -> dict[str, str]:
    """The text of each file, by its ending."""
    seen, case, target, settings = finding.seen, finding.seen.case, session.target, session.settings
    fine = np.linspace(0, case.times.max(), 161)
    fine = np.unique(fine.round()) if case.discrete else fine
    labels = game and game.shape == case.sizes and {n: getattr(game, n) for n in ("title", "players", "actions")}
    outcome = {name: getattr(seen.outcome, name) for name in ("status", "message", "warnings", "output")}
    stored = {
        "format": counterexample.FORMAT,
        "claim": claim,
        "case": case_to_json(case),
        "labels": labels or None,
        "digits": None,
        "failure": _failure(seen, target),
        "orbit": _orbit(fine, right_answer(at_times(case, fine)).round(7), case) if target.takes_times else None,
        "verdict": finding.verdict,
        "diagnosis": finding.diagnosis,
        "target": {
            "name": without_folders(target.name),
            "form": target.form,
            "keywords": target.keywords,
            "command": bool(target.command),
            "dynamics": dynamics_name(target),
        },
        "tolerance": settings.tolerance,
        "earlier": [case_to_json(call) for call in finding.earlier],
        "outcome": outcome,
        "observed": _orbit(case.times[:, 0], seen.observed, case) if target.takes_times else None,
        "answer": None if seen.observed is None else finite_or_null(seen.observed.T),
        "right": finite_or_null(seen.right.T),
        "allowance": rounded_up(seen.allowance.T),
    }
    between_players = case.replace(payoffs=np.array(arguments(target, case)["payoffs"])[..., None, None])
    return counterexample.files(stored, between_players) | {".py": script(finding, session, out)}


def _orbit(times: np.ndarray, values: np.ndarray | None, case: Case) -> dict[str, Any] | None:
    if values is None:
        return None
    return {"times": times.tolist(), "shares": [finite_or_null(x.T) for x in by_player(case, values)]}


def _where(seen: Comparison, target: Target) -> tuple[int, int, str]:
    """The entry to show, its row and its name: of those beyond their allowance, the one with the largest error."""
    entry, row = np.unravel_index(np.argmax(np.where(seen.ratios > 1, seen.errors, -1)), seen.errors.shape)
    k, a = [(k, a) for k, m in enumerate(seen.case.sizes) for a in range(m)][entry]
    whose = "the" if target.one_population else f"player {k + 1}'s"
    what = {"orbit": "share", "field": "growth", "step": "next share"}[target.form.rpartition("-")[2]]
    return int(entry), int(row), f"{whose} {what} of action {a + 1}"


def in_words(seen: Comparison, target: Target) -> str:
    if seen.observed is None or seen.ratio <= 1:
        return f"{seen.outcome.status}: {seen.outcome.message}"
    entry, row, label = _where(seen, target)
    when = f" at t = {seen.case.times[row, 0]:.6g}" if target.takes_times or seen.case.times.any() else ""
    found, right, allowed = (values[entry, row] for values in (seen.observed, seen.right, seen.allowance))
    digits = int(np.clip(np.nan_to_num(2 + np.log10(abs(right) / seen.errors[entry, row] + 1)), 7, 17))
    return f"{label}{when} is {found:.{digits}g} and should be {right:.{digits}g}, within {allowed:.1g}"


def game_in_words(case: Case) -> str:
    """Small games are shown in full."""

    def short(array: np.ndarray, digits: int = 6) -> str:
        return "".join(
            np.array2string(array[..., 0, 0], separator=",", formatter={"all": f"{{:.{digits}g}}".format}).split()
        )

    payoffs, order = tables(case), f", order {case.order}" * (case.order > 1)
    if payoffs.size > 24:
        return f"a {'x'.join(map(str, payoffs.shape[1:-2]))} game{order}"
    shown = " and ".join(short(table, 12) for table in payoffs)
    return f"payoffs {shown}, from {' and '.join(map(short, case.x0))}{order}"


def _failure(seen: Comparison, target: Target) -> dict[str, Any]:
    if seen.observed is None or not seen.ratio > 1 or seen.error == np.inf:
        return {"label": in_words(seen, target), "margin": -1.0}
    (entry, row, label), times = _where(seen, target), seen.case.times[:, 0].tolist()
    left, right = seen.observed[entry], seen.right[entry]
    return {
        "label": f"{label}, against its right value",
        "entry": [],
        "row": row,
        "relation": "=",
        "time": times[row] if target.takes_times else None,
        "left": repr(float(left[row])),
        "right": repr(float(right[row])),
        "allowance": float(seen.allowance[entry, row]),
        "margin": -1.0,
        "series": {"times": times, "left": finite_or_null(left), "right": finite_or_null(right), "margins": None},
    }
