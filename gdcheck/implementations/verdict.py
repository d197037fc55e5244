"""What a campaign on a target comes to."""

from collections.abc import Sequence
from typing import Any

from gdcheck.implementations.checks.accuracy import LOOSEST
from gdcheck.implementations.known_failures import KnownFailures
from gdcheck.implementations.task import CheckTask
from gdcheck.storage import without_folders

FAULTS = ("wrong", "crashed", "unstable", "inexact")  # the gravest first
_UNASKED = ("the run ended before its turn", "no case met its hypotheses")


def conclude(
    report: dict[str, Any], name: str, tasks: Sequence[CheckTask], known: KnownFailures, warnings: Sequence[str]
) -> dict[str, Any]:
    """The report, with the verdict and what goes with it."""
    entries = {entry["id"]: entry for entry in report["claims"]}
    faults = [entry for entry in entries.values() if entry["status"] == "violated"]
    for entry in faults:
        entry["known_failure"] = entry["id"] in known
    # An unexpected fault, then one that is explained, then the first that was found, which was shrunk most.
    first = {name for task in tasks for name in task.settings.found.values()}
    faults.sort(
        key=lambda e: (e["known_failure"], FAULTS.index(e["verdict"]), not e["diagnosis"], e["id"] not in first)
    )
    doubt = _doubt(report, [entries[task.id] for task in tasks])
    for entry in entries.values():
        if (entry["reason"] or "").startswith(_UNASKED) and any(fault["verdict"] == "wrong" for fault in faults):
            entry |= {"status": "not_applicable", "reason": "the run ended before it had a case"}
    remarks = {what: entry[what] for entry in entries.values() for what in ("printed", "warned") if what in entry}
    errors = [entry["largest_error"] for entry in entries.values() if "largest_error" in entry]
    verdict, diagnosis = "inconclusive" if doubt else "correct", None
    if faults:
        verdict, diagnosis = faults[0]["verdict"], faults[0]["diagnosis"]
    if verdict == "inexact" and doubt:
        warnings = [*warnings, f"not every check was decided, so a graver fault or error may remain. {doubt}"]
    fitting = [entry["fitting_tolerance"] for entry in faults if entry["verdict"] == "inexact"]
    met = max(fitting) if fitting and all(fitting) else None
    return report | {
        "target": without_folders(name),
        "verdict": verdict,
        "diagnosis": inexact_words(met, tasks[0].settings.decimals) if verdict == "inexact" else diagnosis,
        "fault": faults[0]["id"] if faults else None,
        "doubt": doubt,
        "tolerance": tasks[0].settings.tolerance,
        "fitting_tolerance": met if verdict == "inexact" else None,
        "accuracy": max(errors) if errors and verdict in ("correct", "inexact", "inconclusive") else None,
        "warnings": [
            *warnings,
            *known.stale({name: entry["status"] for name, entry in entries.items()}),
            *(f"the target {what}: {text}" for what, text in remarks.items()),
        ],
    }


def inexact_words(met: float | None, decimals: int | None) -> str:
    rounds = f" It rounds its answers to {decimals} decimals." if decimals and decimals < 6 else ""
    if met:
        return f"Its equations are right, and its errors are above the tolerance. It meets --tolerance {met:g}.{rounds}"
    return f"Its equations are right, but its steps are too coarse for any tolerance up to {LOOSEST:g}.{rounds}"


def _doubt(report: dict[str, Any], entries: list[dict[str, Any]]) -> str | None:
    """Why the absence of a fault would not show that the target is right."""
    if not report["complete"]:
        return "the run did not finish"
    if undecided := [entry for entry in entries if entry["status"] == "inconclusive"]:
        return f"In {undecided[0]['id']}, {undecided[0]['reason']}"
    return None if any(entry["cases"] for entry in entries) else entries[0]["reason"]
