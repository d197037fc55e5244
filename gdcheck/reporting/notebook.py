"""`gdcheck.analyse` and `gdcheck.read_report`, whose results display themselves in a notebook."""

import html
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gdcheck.reporting import analysis_views, saved
from gdcheck.reporting.summary import headline
from gdcheck.studies.analysis import ORDERS, SHARE, Analysis, setups_of, study


@dataclass(frozen=True, eq=False, repr=False)
class ShownAnalysis(Analysis):
    def __repr__(self) -> str:
        return analysis_views.as_text(self)

    def _repr_html_(self) -> str:
        return analysis_views.as_html(self)


def analyse(
    game: Any,
    x0: Any = None,
    dynamics: Any = ORDERS,
    derivatives: Any = None,
    velocity: Any = None,
    *,
    share: float = SHARE,
) -> ShownAnalysis:
    """Dominated actions, strict equilibria with their basins, any potential, and what the theorems predict.

    game: a Game, payoff arrays, a file or the name of a built-in game.
    x0, derivatives, velocity: as in `solve`. The default is the uniform start, at rest.
    dynamics: an order, a HigherOrder or an Inertial, or a list of them.
    share: the predictions say when each doomed action's share is below this.
    """
    return ShownAnalysis(**vars(study(setups_of(game, dynamics, x0, derivatives, velocity), share)))


class ShownReport(dict[str, Any]):
    """The contents of report.json."""

    def __repr__(self) -> str:
        return f"<Report: {self._summary()}>"

    def _summary(self) -> str:
        verdict = f" Verdict: {self['verdict']}. {self.get('diagnosis') or ''}" if "verdict" in self else ""
        return (headline(self) + verdict).strip()

    def _repr_html_(self) -> str:
        rows = [["claim", "status", "cases", "undecided", "worst margin", "counterexample or reason"]]
        for claim in sorted(self["claims"], key=lambda claim: saved.STATUSES.index(claim["status"])):
            margin = "" if claim.get("worst_margin") is None else f"{claim['worst_margin']:.1e}"
            counts = [f"{claim[name]:,}" for name in ("cases", "inconclusive")]
            remark = str(claim.get("counterexample") or claim.get("reason") or "")
            rows.append([claim["id"], claim["status"].replace("_", " "), *counts, margin, remark])
        return f"<div><p><b>{html.escape(self._summary())}</b></p>{analysis_views.html_table(rows)}</div>"


def read_report(folder: str | Path = "reports/latest") -> ShownReport:
    """What a campaign saved in its --out folder, as a dict."""
    path = Path(folder).expanduser()
    return ShownReport(saved.read_report(path.parent if path.name == "report.json" and path.is_file() else path))
