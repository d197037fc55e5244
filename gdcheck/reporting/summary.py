"""What a saved report comes to."""

from collections import Counter
from typing import Any, NamedTuple

Report = dict[str, Any]
Entry = dict[str, Any]  # of one claim


class Status(NamedTuple):
    colour: str  # on a terminal
    junit: str | None  # the element that reports it
    meaning: str


# The most urgent first.
STATUSES = {
    "violated": Status("bold red", "failure", "A case broke it."),
    "doubted": Status(
        "bold yellow",
        "error",
        "It states a limit, which an orbit did not approach in the time it was given. "
        "No finite run can refute a limit.",
    ),
    "inconclusive": Status("yellow", "error", "No case broke it, but too little was decided to say that it held."),
    "certified": Status("bold blue", None, "Proved for all games of the sizes listed, by exact algebra."),
    "held": Status("green", None, "No case that was tried broke it. That is evidence, and no proof."),
    "refuted": Status("cyan", None, "It was expected to fail, and did. Its statement says what that shows."),
    "not_applicable": Status("dim", "skipped", "It was not tried, for the reason given."),
}
# What became of cases besides those that were decided, by the keys of an entry.
OTHER_CASES = {
    "unconfirmed": "of those, failed in floating point but could not be confirmed",
    "unmet": "set aside: the hypotheses were not met",
    "unseen": "set aside: too faint or too slow to judge",
    "close_calls": "cleared only with more digits",
    "climbed": "further cases, made by varying the tightest towards a failure",
    "shortened": "cut short in time, to limit the solver's work",
}
_DOUBTED_AS_EXPECTED = "doubted as expected"


def family_of(claim: Entry) -> str:
    """The values of `over` may hold dots too."""
    return str(claim.get("sweep", claim["id"])).rpartition(".")[0]


def standing(claim: Entry) -> str:
    """Its status, unless that is a doubt that was expected."""
    return _DOUBTED_AS_EXPECTED if (claim["status"], claim["kind"]) == ("doubted", "refuted") else claim["status"]


def exit_status(report: Report) -> int:
    statuses = {standing(claim) for claim in report["claims"] if not claim.get("known_failure")}
    if "violated" in statuses:
        return 1
    if "verdict" in report:  # of an implementation
        return 3 if report.get("doubt") else 0
    is_settled = not statuses & {"inconclusive", "doubted"} and statuses - {"not_applicable"}
    return 0 if is_settled and report.get("complete", True) else 3


def headline(report: Report) -> str:
    counts = Counter(standing(claim) for claim in report["claims"])
    words = {"refuted": "failed as expected", "not_applicable": "not applicable"}
    present = (status for status in (*STATUSES, _DOUBTED_AS_EXPECTED) if counts[status])
    outcomes = ", ".join(f"{counts[status]} {words.get(status, status)}" for status in present)
    cases, undecided = (sum(claim[name] for claim in report["claims"]) for name in ("cases", "inconclusive"))
    partial = "" if report.get("complete", True) else "Stopped early. "
    return f"{partial}{outcomes}. Cases: {cases:,} decided and {undecided:,} undecided, in {report['seconds']:.1f} s."


def expectation(claim: Entry) -> str:
    """What goes before the statement of a claim that failed. Bare, that would read as a finding."""
    return "Expected" if claim["kind"] == "contract" else "Claimed"
