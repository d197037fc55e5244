from pathlib import Path

import click

from gdcheck.cli.waiting import patiently
from gdcheck.storage import new_earlier_folder, write_atomically
from gdcheck.terminal import echo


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
    """Redraw the figures of Laraki and Mertikopoulos's two papers, as PNG files.

    These are Figs. 1 to 3 of "Higher order game dynamics", and the embedded orbits of "Inertial game dynamics".
    """
    from gdcheck.reporting.figures import figure_files
    from gdcheck.studies.figure_orbits import figure_orbits

    kept = new_earlier_folder(out)
    for name, content in patiently(lambda _: figure_files(figure_orbits()), "drawing").items():
        if (path := out / name).is_file() and (earlier := path.read_bytes()) != content:
            write_atomically(kept / name, earlier)
        write_atomically(path, content)
        echo(path)
    if kept.exists():
        echo(f"The pictures that these replace are kept in {kept}.")
    return 0
