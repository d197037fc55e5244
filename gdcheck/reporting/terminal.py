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
from gdcheck.reporting.summary import Report, headline, standing
from gdcheck.reporting.sweeps import SweepMap, sweep_maps
from gdcheck.terminal import printable, printable_line

_LIMITED = {"shortened": "cut short by the step budget", "unseen": "more were too faint or too slow to judge"}
_MANY_CLAIMS = 25
_COLOURS = {
    "certified": "bold blue",
    "held": "green",
    "refuted": "cyan",
    "violated": "bold red",
    "doubted": "bold yellow",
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
        markup=False,
        highlight=False,
        emoji=False,
        stderr=stderr,
        file=file,
        force_terminal=False if file else None,
        force_jupyter=False,
        soft_wrap=True,
    )
    if not console.is_terminal:
        console.width = 160
    return console


def show(report: Report, folder: Path, console: Console) -> None:
    # After a target's fault, most of its checks are not applicable.
    _show_claims([c for c in report["claims"] if "verdict" not in report or c["status"] != "not_applicable"], console)
    reasons = defaultdict(list)
    for claim in report["claims"]:
        if claim.get("reason") and standing(claim) != "doubted":
            reasons[standing(claim).replace("_", " "), claim["reason"]].append(claim["id"])
    for each in sweep_maps(report):
        _show_map(each, console)
    for (status_words, reason), ids in reasons.items():
        named = ", ".join(ids) if len(ids) <= 3 else f"{ids[0]} and {len(ids) - 1} more"
        console.print(f"{named}: {status_words}: {reason}")
    for claim in report["claims"]:
        if claim["status"] == "violated":
            known = " (a known failure)" * bool(claim.get("known_failure"))
            console.print(f"{claim['id']} is violated{known}.{_expectation(claim)}", style="red")
            if claim.get("witness"):
                console.print(f"  {claim['verdict']}: {claim['witness']}")
            console.print(f"  gdcheck replay {shlex.quote(str(folder / claim['counterexample']))}")
        if standing(claim) == "doubted":
            console.print(f"{claim['id']} is doubted.{_expectation(claim)}", style="yellow")
            console.print(f"  {claim['reason']}\n  gdcheck replay {shlex.quote(str(folder / claim['counterexample']))}")
        if claim.get("constant") is not None:
            console.print(f"{claim['id']}: the best constant is at least {claim['constant']:.6g}")
    if any(claim["status"] == "refuted" and claim["id"].startswith("errata.") for claim in report["claims"]):
        console.print("The errata are expected to fail. Most show why a hypothesis is needed: gdcheck list errata")
    console.print(headline(report), style="bold")
    if "verdict" in report:
        _show_verdict(report, console)


def _show_claims(claims: list[dict[str, Any]], console: Console) -> None:
    """Laid out by hand, since the lines under a row span all of its columns."""
    headings = ("cases", "undecided", "margin", "cases/s")[: 4 if console.width >= 96 else 3]
    figures = [headings, *(_figures(claim)[: len(headings)] for claim in claims)]
    widths = [max(map(len, column)) + 2 for column in zip(*figures)]
    statuses = [Text("status"), *map(_status, claims)]
    names, status_width = ["claim", *(printable_line(claim["id"]) for claim in claims)], max(map(len, statuses))
    room = max(min(max(map(len, names)) + 2, console.width - status_width - sum(widths)), 0)
    is_survey = len(claims) > _MANY_CLAIMS and any(claim["status"] == "certified" for claim in claims)
    for name, status, row, claim in zip(names, statuses, figures, [None, *claims]):
        start = name.ljust(room) if len(name) < room else f"{name}\n{' ' * room}"
        end = " " * (status_width - len(status)) + "".join(map(str.rjust, row, widths))
        console.print(Text.assemble(start, status, end.rstrip()), style=None if claim else "bold")
        is_told = claim and not (is_survey and claim["status"] == "held")
        for line in _coverage_lines(claim, brief=len(claims) > _MANY_CLAIMS) if claim and is_told else ():
            console.print(f"  {printable_line(line)}", style="yellow" if "NEVER" in line else "dim")
    console.print()


def _figures(claim: dict[str, Any]) -> tuple[str, ...]:
    cases, margin = claim["cases"], claim["worst_margin"]
    speed = f"{cases / claim['seconds']:,.0f}" if claim["seconds"] and claim["status"] == "held" else ""
    return f"{cases:,}", f"{claim['inconclusive']:,}", "" if margin is None else f"{margin:.0e}", speed


def _coverage_lines(claim: dict[str, Any], brief: bool) -> list[str]:
    """A claim that held has been tried only so far, and one that is certified only for some sizes."""
    if certificate := claim.get("certificate"):
        given_up = [f"given up for {words}" for words in certificate["given_up"]]
        return [f"for {certificate['sizes']}", *given_up] if not (brief and certificate["complete"]) else []
    if claim["status"] != "held" or not (coverage := claim.get("coverage")):
        return []
    limited = [f"{claim[key]:,} {words}" for key, words in _LIMITED.items() if claim.get(key) and not brief]
    return [reach_text(coverage), *bound_lines(coverage, brief), *limited]


def _expectation(claim: dict[str, Any]) -> str:
    """Bare, a statement would read as a finding."""
    verb = "Expected" if claim["kind"] == "contract" else "Claimed"
    return f" {verb}: {claim['statement']}" if claim.get("statement") else ""


def _status(claim: dict[str, Any]) -> Text:
    return Text(claim["status"].replace("not_applicable", "n/a"), _COLOURS[claim["status"]])


def _show_map(sweep: SweepMap, console: Console) -> None:
    table = Table(*sweep.row_names, *sweep.columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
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
