"""A report in Python's hands: a dict that displays itself in a notebook, and gives its counterexamples."""

import difflib
import html
import io
from pathlib import Path
from typing import Any

from gdcheck.errors import InputError
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_from_json, plain
from gdcheck.reporting import saved
from gdcheck.reporting.coverage_text import bound_lines, reach_text
from gdcheck.reporting.html_table import html_table
from gdcheck.reporting.page import report_html
from gdcheck.reporting.summary import STATUSES, exit_status, headline
from gdcheck.reporting.sweeps import sweep_maps
from gdcheck.reporting.terminal import plain_console, show
from gdcheck.terminal import printable


class ShownReport(dict[str, Any]):
    """The contents of report.json. `print` gives the command's tables."""

    folder: Path
    _scratch: object  # a temporary folder, which goes when the report does

    @classmethod
    def read(cls, folder: Path, scratch: object = None) -> "ShownReport":
        report = cls(saved.read_report(folder))
        report.folder, report._scratch = folder, scratch
        return report

    @property
    def exit_status(self) -> int:
        """The command's: 0 if all is as expected, 1 if a claim is violated, and 3 if something is undecided."""
        return exit_status(self)

    @property
    def statuses(self) -> dict[str, str]:
        return {claim["id"]: claim["status"] for claim in self["claims"]}

    def claim(self, which: object) -> dict[str, Any]:
        """The entry of a claim, given as itself, by its id, or by its id without the file."""
        name = str(getattr(which, "id", which))
        found = [claim for claim in self["claims"] if claim["id"] == name]
        found = found or [claim for claim in self["claims"] if claim["id"].endswith(f".{name}")]
        if len(found) != 1:
            near = [claim["id"] for claim in found] or difflib.get_close_matches(name, self.statuses, 1, 0)
            raise InputError(f"the report has no one claim named {name!r}; did you mean {' or '.join(near)}?")
        return found[0]

    def counterexample(self, which: object) -> dict[str, Any] | None:
        """The contents of the claim's counterexample file, if it has one."""
        name = self.claim(which).get("counterexample")
        return saved.read_counterexample(self.folder, name) if name else None

    def case(self, which: object) -> Case | None:
        """The claim's counterexample, or else its tightest case, with arrays of the shapes that `solve` takes."""
        stored = self.counterexample(which)
        case = stored["case"] if stored else self.claim(which).get("tightest")
        return plain(case_from_json(case)) if case and case["payoffs"] is not None else None

    def __repr__(self) -> str:
        return printable(f"<Report: {self._summary()}>")

    def __str__(self) -> str:
        text = io.StringIO()
        show(self, self.folder, plain_console(file=text))
        return text.getvalue().rstrip()

    def _summary(self) -> str:
        verdict = f" Verdict: {self['verdict']}. {self.get('diagnosis') or ''}" if "verdict" in self else ""
        return (headline(self) + verdict).strip()

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        rows = [["claim", "status", "cases", "undecided", "worst margin", "counterexample, reason or what was tried"]]
        for claim in sorted(self["claims"], key=lambda claim: [*STATUSES].index(claim["status"])):
            margin = "" if claim.get("worst_margin") is None else f"{claim['worst_margin']:.1e}"
            counts = [f"{claim[name]:,}" for name in ("cases", "inconclusive")]
            coverage = claim.get("coverage")
            reach = "; ".join([reach_text(coverage), *bound_lines(coverage)]) if coverage else ""
            remark = str(claim.get("counterexample") or claim.get("reason") or reach)
            rows.append([claim["id"], claim["status"].replace("_", " "), *counts, margin, remark])
        parts = [f"<p><b>{html.escape(self._summary())}</b> Seed {self['seed']}.</p>"]
        for each in sweep_maps(self):
            cells = [[*key, *(claim["status"] if claim else "" for claim in row)] for key, row in each.rows.items()]
            parts += [
                f"<p>Where {html.escape(each.id)} holds:</p>",
                html_table([each.row_names + each.columns, *cells]),
            ]
        page = html.escape(report_html(self, self.folder))
        frame = f'<iframe sandbox width="100%" height="700" srcdoc="{page}"></iframe>'
        parts += [html_table(rows), f"<details><summary>The whole report</summary>{frame}</details>"]
        return f"<div>{''.join(parts)}</div>"


def read_report(folder: str | Path = "reports/latest") -> ShownReport:
    """What a campaign saved in its --out folder, as a dict."""
    return ShownReport.read(saved.folder_of(Path(folder).expanduser()))
