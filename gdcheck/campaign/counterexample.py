"""The stored form of a violation: the case as values, and the evidence that a report draws."""

import json
from typing import Any

import numpy as np

from gdcheck.claims.catalogue import PACKAGE
from gdcheck.claims.checked_batch import Violation
from gdcheck.claims.claim import Claim
from gdcheck.counterexamples.doubts import recorded_limits, stored_doubt
from gdcheck.counterexamples.failure import worst_failure
from gdcheck.counterexamples.recording import record_failure
from gdcheck.counterexamples.script import script
from gdcheck.counterexamples.solved import differences, drawn, solved_cases
from gdcheck.errors import cause_of
from gdcheck.games.game import Game
from gdcheck.games.nfg import nfg_text
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_from_json, case_to_json
from gdcheck.storage import FORMAT, without_folders


def describe(claim: Claim) -> dict[str, Any]:
    names = ("id", "kind", "statement", "source", "formula", "corrected")
    return {name: getattr(claim, name) for name in names} | ({"symbols": claim.symbols} if claim.symbols else {})


def record(claim: Claim, violation: Violation, game: Game | None, solved: list[Case]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "claim": describe(claim),
        "case": case_to_json(violation.case),
        "labels": game and {"title": game.title, "players": game.players, "actions": game.actions},
        "solved": differences(solved, violation.case),
        "diagnosis": None,
    } | (stored_doubt(violation.doubt) if violation.doubt else _stored_failure(violation, solved))


def _stored_failure(violation: Violation, solved: list[Case]) -> dict[str, Any]:
    return {
        "digits": violation.confirmation.digits,
        "failure": worst_failure(violation.confirmation, violation.case),
        "orbit": drawn(solved[0]) if solved else None,
    }


def files(stored: dict[str, Any], case: Case) -> dict[str, str]:
    """The text of each file of a counterexample, by its ending."""
    texts = {".json": json.dumps(stored, allow_nan=False) + "\n"}
    if isinstance(case.payoffs, np.ndarray):
        labels = stored["labels"] or {}
        fits = [*map(len, labels.get("actions", ()))] == [*case.sizes]
        labels = labels if fits else {"title": f"Counterexample to {stored['claim']['id']}"}
        texts[".nfg"] = nfg_text(Game(case.payoffs[..., 0, 0], **labels))
    return texts


def with_evidence(claim: Claim, violation: Violation, game: Game | None) -> dict[str, str]:
    """The files of a claim's counterexample, with its recorded expression and a script, or why those are missing."""
    built_in = str(claim.function.__module__).startswith(f"{PACKAGE}.")  # a user's file may be named like one of ours
    solved = solved_cases(claim, violation.case)
    stored = record(claim, violation, game, solved)
    stored |= {"in_catalogue": built_in, "expression": None, "no_script": None}
    texts = {}
    try:
        case = case_from_json(stored["case"], like=violation.case)
        if violation.doubt:  # no script can show that a limit fails
            stored["expression"] = _as_stored(recorded_limits(claim, case, stored["doubt"]))
        else:
            recording = record_failure(claim, case, stored["failure"], stored["digits"])
            stored["expression"] = _as_stored(recording.to_json())
            texts[".py"] = script(claim, recording, stored["failure"], stored["digits"])
    except Exception as error:  # a claim is anybody's code, and the counterexample must be saved whatever it does
        stored["no_script"] = without_folders(f"the claim could not be recorded: {cause_of(error)}")
    return files(stored, next(iter(solved), violation.case)) | texts


def _as_stored(expression: dict[str, Any]) -> dict[str, Any]:
    """It raises now if JSON cannot hold it, while the counterexample can still be saved without."""
    return json.loads(json.dumps(expression, allow_nan=False))
