from pathlib import Path

import click

from gdcheck.terminal import echo


@click.command("report")
@click.argument("folder", type=click.Path(path_type=Path), default="reports/latest", metavar="[DIR]")
def command(folder: Path) -> int:
    """Draw DIR/report.html again from the saved JSON.

    DIR is the --out folder of a run, reports/latest by default. Nothing is solved, and nothing outside it is read.
    """
    from gdcheck.reporting.saved import folder_of
    from gdcheck.reporting.views import redraw

    echo(f"Report: {redraw(folder_of(folder))}")
    return 0
