"""What a saved report comes to."""

from collections import Counter
from typing import Any

Report = dict[str, Any]
_WORDS = {
    "violated": "violated",
    "doubted": "doubted",
    "inconclusive": "inconclusive",
    "certified": "certified",
    "held": "held",
    "refuted": "failed as expected",
    "doubted as expected": "doubted as expected",
    "not_applicable": "not applicable",
}


def family_of(claim: dict[str, Any]) -> str:
    """The values of `over` may hold dots too."""
    return claim.get("sweep", claim["id"]).rpartition(".")[0]


def standing(claim: dict[str, Any]) -> str:
    """Its status, unless that is a doubt that was expected."""
    return "doubted as expected" if (claim["status"], claim["kind"]) == ("doubted", "refuted") else claim["status"]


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
    outcomes = ", ".join(f"{counts[status]} {words}" for status, words in _WORDS.items() if counts[status])
    cases, undecided = (sum(claim[name] for claim in report["claims"]) for name in ("cases", "inconclusive"))
    partial = "" if report.get("complete", True) else "Stopped early. "
    return f"{partial}{outcomes}. Cases: {cases:,} decided and {undecided:,} undecided, in {report['seconds']:.1f} s."
