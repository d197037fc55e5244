"""A saved report as a table."""

import shlex
from collections import defaultdict
from pathlib import Path
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gdcheck.reporting.coverage_text import bound_lines, reach_text
from gdcheck.reporting.summary import Report, headline
from gdcheck.reporting.sweeps import SweepMap, sweep_maps
from gdcheck.terminal import printable, printable_line

_LIMITED = {"shortened": "cut short by the step budget", "unseen": "more were too faint or too slow to judge"}
_MANY_CLAIMS = 25
_COLOURS = {
    "held": "green",
    "refuted": "cyan",
    "violated": "bold red",
    "inconclusive": "yellow",
    "not_applicable": "dim",
}


class _Console(Console):
    """Text is cleaned where it enters, before Rich measures it and adds control characters of its own."""

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(printable(text), **options)


def plain_console(stderr: bool = False, file: TextIO | None = None) -> Console:
    """Users' text is never read as markup, and a pipe is not wrapped at 80 columns."""
    console = _Console(
        markup=False, highlight=False, emoji=False, stderr=stderr, file=file, force_jupyter=False, soft_wrap=True
    )
    if not console.is_terminal:
        console.width = 160
    return console


def show(report: Report, folder: Path, console: Console) -> None:
    table = _table()
    table.add_column("claim", overflow="fold")
    table.add_column("status", no_wrap=True)
    headings = ("cases", "undecided", "margin", "cases/s")[: 4 if console.width >= 96 else 3]
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
    reasons = defaultdict(list)
    for claim in report["claims"]:
        cases, margin = claim["cases"], claim["worst_margin"]
        speed = f"{cases / claim['seconds']:,.0f}" if claim["seconds"] and claim["status"] == "held" else ""
        status = _status(claim)
        if claim.get("reason"):
            reasons[claim["status"].replace("_", " "), claim["reason"]].append(claim["id"])
        if "verdict" in report and claim["status"] == "not_applicable":  # after a fault, most are
            continue
        figures = (f"{cases:,}", f"{claim['inconclusive']:,}", "" if margin is None else f"{margin:.0e}", speed)
        table.add_row(
            _with_coverage(claim, brief=len(report["claims"]) > _MANY_CLAIMS), status, *figures[: len(headings)]
        )
    console.print(table, soft_wrap=False)
    console.print()
    for each in sweep_maps(report):
        _show_map(each, console)
    for (status_words, reason), ids in reasons.items():
        named = ", ".join(ids) if len(ids) <= 3 else f"{ids[0]} and {len(ids) - 1} more"
        console.print(f"{named}: {status_words}: {reason}")
    for claim in report["claims"]:
        if claim["status"] == "violated":
            known = " (a known failure)" * bool(claim.get("known_failure"))
            console.print(f"{claim['id']} is violated{known}: {claim.get('statement', '')}", style="red")
            if claim.get("witness"):
                console.print(f"  {claim['verdict']}: {claim['witness']}")
            console.print(f"  gdcheck replay {shlex.quote(str(folder / claim['counterexample']))}")
    if any(claim["status"] == "refuted" and claim["id"].startswith("errata.") for claim in report["claims"]):
        console.print("The errata are expected to fail. Most show why a hypothesis is needed: gdcheck list errata")
    console.print(headline(report), style="bold")
    if "verdict" in report:
        _show_verdict(report, console)


def _table(*headings: str) -> Table:
    return Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)


def _with_coverage(claim: dict[str, Any], brief: bool) -> Text:
    """A claim that held has been tried only so far."""
    coverage = claim["status"] == "held" and claim.get("coverage")
    lines = [reach_text(coverage), *bound_lines(coverage, brief)] if coverage else []
    lines += [f"{claim[key]:,} {words}" for key, words in _LIMITED.items() if coverage and claim.get(key) and not brief]
    return Text.assemble(printable(claim["id"]), *((f"\n  {printable_line(line)}", "dim") for line in lines))


def _status(claim: dict[str, Any]) -> Text:
    return Text(claim["status"].replace("not_applicable", "n/a"), _COLOURS[claim["status"]])


def _show_map(sweep: SweepMap, console: Console) -> None:
    table = _table(*sweep.row_names, *sweep.columns)
    for column in table.columns:
        column.overflow = "fold"
    for values, claims in sweep.rows.items():
        table.add_row(*values, *(_status(claim) if claim else "" for claim in claims))
    console.print(f"Where {sweep.id} holds:")
    console.print(table, soft_wrap=False)
    console.print()


def _show_verdict(report: Report, console: Console) -> None:
    for warning in report["warnings"]:
        console.print(f"Warning: {warning}", style="yellow")
    verdict = report["verdict"]
    if verdict == "correct":
        measured = report["accuracy"] is not None
        detail = f"Its largest error was {report['accuracy']:.1e}." if measured else None
    else:
        detail = report["doubt"] if verdict == "inconclusive" else report["diagnosis"]
    style = {"correct": "bold green", "inconclusive": "bold yellow"}.get(verdict, "bold red")
    console.print(f"Verdict: {verdict}. {detail or ''}".strip(), style=style)
