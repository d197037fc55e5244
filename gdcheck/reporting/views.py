"""The files that are drawn from a saved report."""

from pathlib import Path

from gdcheck.campaign.store import write_atomically
from gdcheck.reporting.junit import junit_xml
from gdcheck.reporting.summary import Report


def write_views(report: Report, folder: Path) -> None:
    write_atomically(folder / "junit.xml", junit_xml(report))
