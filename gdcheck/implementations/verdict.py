"""What a campaign on a target comes to."""

from collections.abc import Sequence
from typing import Any

from gdcheck.implementations.contracts import LONG_RUN
from gdcheck.implementations.records import KnownFailures
from gdcheck.implementations.subject import TargetSubject

FAULTS = ("wrong", "crashed", "unstable")  # the gravest first
_UNASKED = ("the run ended before its turn", "no case met its hypotheses")


def conclude(
    report: dict[str, Any], name: str, subjects: Sequence[TargetSubject], known: KnownFailures, warnings: Sequence[str]
) -> dict[str, Any]:
    """The report, with the verdict and what goes with it."""
    entries = {entry["id"]: entry for entry in report["claims"]}
    faults = [entry for entry in entries.values() if entry["status"] == "violated"]
    for entry in faults:
        entry["known_failure"] = entry["id"] in known
    # An unexpected fault, then one that is explained, then the first that was found, which was shrunk most.
    first = {name for subject in subjects for name in subject.setup.found.values()}
    faults.sort(
        key=lambda e: (e["known_failure"], FAULTS.index(e["verdict"]), not e["diagnosis"], e["id"] not in first)
    )
    doubt = _doubt(report, [entries[subject.id] for subject in subjects])
    for entry in entries.values():
        unasked = entry["status"] == "inconclusive" and entry["reason"] in _UNASKED
        if unasked and (_is_extra(entry) or any(fault["verdict"] == "wrong" for fault in faults)):
            entry |= {"status": "not_applicable", "reason": "the run ended before it had a case"}
    remarks = {what: entry[what] for entry in entries.values() for what in ("printed", "warned") if what in entry}
    errors = [entry["largest_error"] for entry in entries.values() if "largest_error" in entry]
    return report | {
        "target": name,
        "verdict": faults[0]["verdict"] if faults else "inconclusive" if doubt else "correct",
        "diagnosis": faults[0]["diagnosis"] if faults else None,
        "fault": faults[0]["id"] if faults else None,
        "doubt": doubt,
        "tolerance": subjects[0].setup.tolerance,
        "accuracy": max(errors) if errors and not faults else None,
        "warnings": [
            *warnings,
            *known.stale({name: entry["status"] for name, entry in entries.items()}),
            *(f"the target {what}: {text}" for what, text in remarks.items()),
        ],
    }


def _is_extra(entry: dict[str, Any]) -> bool:
    """The checks that a slow target may have no time for. They only add to the others."""
    return entry["kind"] == "theorem" or entry["id"].endswith(LONG_RUN)


def _doubt(report: dict[str, Any], entries: list[dict[str, Any]]) -> str | None:
    """Why the absence of a fault would not show that the target is right."""
    contracts = [entry for entry in entries if not _is_extra(entry)]
    if not report["complete"]:
        return "the run did not finish"
    if undecided := [entry for entry in contracts if entry["status"] == "inconclusive"]:
        return f"{undecided[0]['id']} was not decided: {undecided[0]['reason']}"
    if not any(entry["cases"] for entry in contracts):
        return contracts[0]["reason"]
    return None
