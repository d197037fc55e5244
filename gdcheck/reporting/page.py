"""report.html: one file, without scripts or requests, drawn from the saved JSON."""

import base64
import functools
import hashlib
import os
import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from gdcheck import templating
from gdcheck.errors import DAMAGE, InputError, cause_of
from gdcheck.notation import symbols_of
from gdcheck.reporting import charts, failure_charts, failure_text, index, margins, mathml, numerals
from gdcheck.reporting.case_sheet import Sheet, case_sheet, counterexample_sheet
from gdcheck.reporting.coverage_text import reach_text, time_text
from gdcheck.reporting.saved import is_inside, read_counterexample
from gdcheck.reporting.summary import OTHER_CASES, STATUSES, Entry, Report, exit_status, expectation, headline, standing
from gdcheck.reporting.sweeps import sweep_maps
from gdcheck.wording import failing_part

_TEMPLATES = Path(__file__).with_name("templates")
_VERDICTS = {
    "correct": ("held", "The implementation is correct on every case tried"),
    "wrong": ("violated", "The implementation is wrong: it solves other equations"),
    "unstable": ("violated", "The implementation is unstable: the right equations, and a numerical failure"),
    "inexact": ("violated", "The implementation is inexact: the right equations, with errors above the tolerance"),
    "crashed": ("violated", "The implementation crashed"),
    "inconclusive": ("inconclusive", "Inconclusive: the implementation could not be judged"),
}
_FILES = {".json": "exact values (JSON)", ".py": "a script that needs no gdcheck", ".nfg": "the game for Gambit"}


@dataclass
class Exhibit:
    """What the page shows of one counterexample."""

    trouble: str = ""  # why it cannot be shown
    stored: dict[str, Any] = field(default_factory=dict)
    sheet: Sheet | None = None
    part: str = ""  # of the claim, which fails
    sides: failure_text.Sides | None = None
    pictures: list[charts.Chart] = field(default_factory=list)
    replay: str = ""
    rerun: str = ""  # the option that makes the replay run the implementation
    outcome: dict[str, Any] = field(default_factory=dict)  # of the implementation's call
    earlier: int = 0  # calls that must come before it
    files: dict[str, str] = field(default_factory=dict)  # address: what it is
    found: str = ""  # the failure, in a line


def report_html(report: Report, folder: Path) -> str:
    claims, target = report["claims"], report.get("target")
    failed = [claim for claim in claims if standing(claim) in ("violated", "doubted")]
    undecided: dict[str, list[Entry]] = defaultdict(list)
    for claim in claims:
        if claim["status"] == "inconclusive":
            undecided[claim.get("reason") or "no reason was recorded"].append(claim)
    style = (_TEMPLATES / "report.css").read_text(encoding="utf-8")
    return _template().render(
        report=report,
        verdict=_verdict(report),
        headline=headline(report),
        index=index.sections(claims),
        undecided=undecided,
        maps=sweep_maps(report),
        by_id={claim["id"]: claim for claim in claims},
        failed=sorted(
            failed,
            key=lambda c: (bool(c.get("known_failure")), c["status"] != "violated", c["id"] != report.get("fault")),
        ),
        exhibits={c["id"]: _exhibit(folder, c["counterexample"], target) for c in claims if c.get("counterexample")},
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )


def _verdict(report: Report) -> tuple[str, str]:
    """The status whose colour it takes, and its words."""
    if report.get("verdict"):
        return _VERDICTS.get(report["verdict"], ("inconclusive", report["verdict"]))
    counts, is_settled = Counter(map(standing, report["claims"])), exit_status(report) == 0
    for status, noun in (("violated", "claim"), ("doubted", "limit"), *[("certified", "claim")] * is_settled):
        if count := counts[status]:
            return status, f"{numerals.counted(count, noun)} {'is' if count == 1 else 'are'} {status}"
    if is_settled:
        expected = counts["refuted"] + counts["doubted as expected"]
        return "held", "No claim failed unexpectedly" if expected else "No counterexample was found"
    if not any(claim["cases"] for claim in report["claims"]):
        return "inconclusive", "Nothing was checked"
    return "inconclusive", "Nothing is violated, but not everything was decided"


def _exhibit(folder: Path, name: str, target: str | None) -> Exhibit:
    try:
        stored = read_counterexample(folder, name)
        failure = stored["failure"] = dict(stored.get("failure") or {})
        program = isinstance(stored.get("target"), dict) and stored["target"].get("command")
        stem = name.removesuffix(".json")
        beside = [end for end in _FILES if is_inside(folder, stem + end) and os.access(folder / (stem + end), os.F_OK)]
        return Exhibit(
            stored=stored,
            sheet=counterexample_sheet(stored, room=200, digits=7),
            part=failing_part(failure),
            sides=failure_text.sides(stored),
            found=failure_text.finding(stored),
            pictures=failure_charts.orbit_charts(stored) + failure_charts.side_charts(failure),
            replay=f"gdcheck replay {shlex.quote('./' * name.startswith('-') + name)}",
            rerun=f"--{'command' if program else 'target'} {shlex.quote(target)}" if target else "",
            outcome=dict(stored.get("outcome") or {}),
            earlier=len(stored.get("earlier") or ()),
            files={f"./{quote(stem + end)}": _FILES[end] for end in beside},
        )
    except InputError as error:  # without this machine's path, since reports are passed on
        return Exhibit(trouble=str(error).replace(str(folder / name), name))
    except DAMAGE as error:
        return Exhibit(trouble=f"{name}: damaged ({cause_of(error)})")


def _small_sheet(case: dict[str, Any], game: dict[str, Any] | None) -> Sheet | None:
    try:
        return case_sheet(case, game, room=54, digits=4)
    except DAMAGE:  # a user's generator may give payoffs and shares that do not fit each other
        return None


@functools.cache
def _template() -> jinja2.Template:
    environment = templating.environment(_TEMPLATES, autoescape=True, lstrip_blocks=True)
    environment.filters |= {
        "number": numerals.number,
        "counted": numerals.counted,
        "commas": "{:,}".format,
        "svg_path": charts.svg_path,
        "percent": numerals.percent,
        "reach_text": reach_text,
        "with_times": lambda sizes: sizes.replace(" x ", "\N{NO-BREAK SPACE}\N{MULTIPLICATION SIGN}\N{NO-BREAK SPACE}"),
        "time_text": time_text,
        "in_order": lambda counts: sorted(counts.items(), key=lambda pair: pair[0].zfill(9 * pair[0].isdigit())),
        "typeset": mathml.typeset,
        "inline": mathml.inline,
        "mixed": mathml.mixed,
    }
    environment.globals |= {
        "counts": OTHER_CASES,
        "statuses": STATUSES,
        "standing": standing,
        "expectation": expectation,
        "histogram": margins.histogram,
        "margin_remark": margins.margin_remark,
        "place": index.place,
        "symbols_of": symbols_of,
        "small_sheet": _small_sheet,
    }
    return environment.get_template("report.html")
