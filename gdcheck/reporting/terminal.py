"""A saved report as a table."""

import shlex
from collections import defaultdict
from pathlib import Path
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gdcheck.reporting.coverage_text import KEY, bound_lines, reach_text
from gdcheck.reporting.summary import OTHER_CASES, STATUSES, Entry, Report, expectation, headline, standing
from gdcheck.reporting.sweeps import SweepMap, sweep_maps
from gdcheck.terminal import printable, printable_line

_MANY_CLAIMS = 25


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
    failed = [claim for claim in report["claims"] if standing(claim) in ("violated", "doubted")]
    reasons = defaultdict(list)
    for claim in report["claims"]:
        if claim.get("reason") and claim not in failed:
            reasons[standing(claim).replace("_", " "), claim["reason"]].append(claim["id"])
    for each in sweep_maps(report):
        _show_map(each, console)
    for (status_words, reason), ids in reasons.items():
        named = ", ".join(ids) if len(ids) <= 3 else f"{ids[0]} and {len(ids) - 1} more"
        console.print(f"{named}: {status_words}: {reason}")
    for claim in failed:
        console.print(failure_heading(claim), style=STATUSES[claim["status"]].colour.removeprefix("bold "))
        witness = claim.get("witness") and f"{claim['verdict']}: {claim['witness']}"
        replay = f"gdcheck replay {shlex.quote(str(folder / claim['counterexample']))}"
        for line in filter(None, [witness, claim.get("reason"), replay]):
            console.print(f"  {line}")
    for claim in report["claims"]:
        if claim.get("constant") is not None:
            console.print(f"{claim['id']}: the best constant is at least {claim['constant']:.6g}")
    if any(claim["status"] == "refuted" and claim["id"].startswith("errata.") for claim in report["claims"]):
        console.print("The errata are expected to fail. Most show why a hypothesis is needed: gdcheck list errata")
    console.print(headline(report), style="bold")
    if "verdict" in report:
        _show_verdict(report, console)


def failure_heading(claim: Entry) -> str:
    statement = f" {expectation(claim)}: {claim['statement']}" if claim.get("statement") else ""
    return f"{claim['id']} is {claim['status']}{' (a known failure)' * bool(claim.get('known_failure'))}.{statement}"


def _show_claims(claims: list[Entry], console: Console) -> None:
    """Laid out by hand, since the lines under a row span all of its columns."""
    headings = ("cases", "undecided", "margin", "cases/s")[: 4 if console.width >= 96 else 3]
    figures = [headings, *(_figures(claim)[: len(headings)] for claim in claims)]
    widths = [max(map(len, column)) + 2 for column in zip(*figures)]
    statuses = [Text("status"), *map(_status, claims)]
    names, status_width = ["claim", *(printable_line(claim["id"]) for claim in claims)], max(map(len, statuses))
    room = max(min(max(map(len, names)) + 2, console.width - status_width - sum(widths)), 0)
    brief = len(claims) > _MANY_CLAIMS
    is_survey = brief and any(claim["status"] == "certified" for claim in claims)
    notes = [[], *([] if is_survey and c["status"] == "held" else _coverage_lines(c, brief) for c in claims)]
    for name, status, row, lines in zip(names, statuses, figures, notes):
        start = name.ljust(room) if len(name) < room else f"{name}\n{' ' * room}"
        end = " " * (status_width - len(status)) + "".join(map(str.rjust, row, widths))
        console.print(Text.assemble(start, status, end.rstrip()), style="bold" if row is headings else None)
        for line in lines:
            console.print(f"  {printable_line(line)}", style="yellow" if "NEVER" in line else "dim")
    if any("nearly tight" in line for lines in notes for line in lines):
        console.print(f"({KEY})", style="dim")
    console.print()


def _figures(claim: Entry) -> tuple[str, ...]:
    cases, margin = claim["cases"], claim["worst_margin"]
    speed = f"{cases / claim['seconds']:,.0f}" if claim["seconds"] and claim["status"] == "held" else ""
    room = "" if margin is None else f"{margin:.0e}" if margin else "0"
    return f"{cases:,}", f"{claim['inconclusive']:,}", room, speed


def _coverage_lines(claim: Entry, brief: bool) -> list[str]:
    """A claim that held has been tried only so far, and one that is certified only for some sizes."""
    if certificate := claim.get("certificate"):
        given_up = [f"given up for {words}" for words in certificate["given_up"]]
        return [f"for {certificate['sizes']}", *given_up] if not (brief and certificate["complete"]) else []
    if claim["status"] != "held" or not (coverage := claim.get("coverage")):
        return []
    limited = [f"{claim[key]:,} {OTHER_CASES[key]}" for key in ("shortened", "unseen") if claim.get(key) and not brief]
    return [reach_text(coverage), *bound_lines(coverage, brief), *limited]


def _status(claim: Entry) -> Text:
    return Text(claim["status"].replace("not_applicable", "n/a"), STATUSES[claim["status"]].colour)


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
