"""The files that are drawn from a saved report."""

from pathlib import Path

from jinja2 import UndefinedError

from gdcheck.errors import if_damaged
from gdcheck.reporting.junit import junit_xml
from gdcheck.reporting.page import report_html
from gdcheck.reporting.saved import read_report
from gdcheck.reporting.summary import Report
from gdcheck.storage import write_atomically


def write_views(report: Report, folder: Path) -> None:
    write_atomically(folder / "junit.xml", junit_xml(report))
    write_atomically(folder / "report.html", report_html(report, folder))


def redraw(folder: Path) -> Path:
    """Write report.html from the folder's JSON, and return its path."""
    report = read_report(folder)
    with if_damaged(folder / "report.json", UndefinedError):
        page = report_html(report, folder)
    write_atomically(folder / "report.html", page)
    return folder / "report.html"
