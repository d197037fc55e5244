"""What a saved report comes to."""

from collections import Counter
from typing import Any

Report = dict[str, Any]
_WORDS = {
    "violated": "violated",
    "inconclusive": "inconclusive",
    "held": "held",
    "refuted": "failed as expected",
    "not_applicable": "not applicable",
}


def family_of(claim: dict[str, Any]) -> str:
    """The values of `over` may hold dots too."""
    return claim.get("sweep", claim["id"]).rpartition(".")[0]


def exit_status(report: Report) -> int:
    statuses = {claim["status"] for claim in report["claims"] if not claim.get("known_failure")}
    if "violated" in statuses:
        return 1
    if "verdict" in report:  # of an implementation
        return 3 if report.get("doubt") else 0
    undecided = "inconclusive" in statuses or not statuses & {"held", "refuted"} or not report.get("complete", True)
    return 3 if undecided else 0


def headline(report: Report) -> str:
    counts = Counter(claim["status"] for claim in report["claims"])
    outcomes = ", ".join(f"{counts[status]} {words}" for status, words in _WORDS.items() if counts[status])
    cases, undecided = (sum(claim[name] for claim in report["claims"]) for name in ("cases", "inconclusive"))
    partial = "" if report.get("complete", True) else "Stopped early. "
    return f"{partial}{outcomes}. Cases: {cases:,} decided and {undecided:,} undecided, in {report['seconds']:.1f} s."
