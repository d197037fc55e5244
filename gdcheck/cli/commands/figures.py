from pathlib import Path

import click


@click.command("figures")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="reports/figures",
    show_default=True,
    metavar="DIR",
    help="Where the pictures go.",
)
def command(out: Path) -> int:
    """Redraw the figures of the two works, as PNG files.

    These are Figs. 1 to 3 of "Higher order game dynamics", and the embedded orbits of "Inertial game dynamics".
    """
    from gdcheck.reporting.figures import redraw

    for path in redraw(out):
        click.echo(path)
    return 0
