import os
from pathlib import Path
from typing import Any

import click

from gdcheck.cli.motion import motion_options
from gdcheck.errors import InputError

PICTURES = (".png", ".svg", ".pdf")


@click.command("orbit")
@click.argument("game_name", metavar="GAME")
@motion_options
@click.option("--horizon", "--time", "-T", metavar="T", help="The last time.  [default: suits the payoffs]")
@click.option("--points", type=click.IntRange(2), help="How many times, from 0.  [default: 201, or 1001 in a plot]")
@click.option("--digits", type=click.IntRange(1), help="Significant digits of the shares.  [default: float64]")
@click.option("--out", "-o", metavar="FILE", help="Write the CSV here, or the plot if FILE is named like one.")
@click.option("--plot", metavar="FILE", help="Draw the shares over time, as .png, .svg or .pdf.")
@click.option("--portrait", is_flag=True, help="Draw a phase portrait instead.")
@click.option("--log", is_flag=True, help="Draw the shares on a logarithmic scale.")
def command(
    game_name: str,
    horizon: str | None,
    points: int | None,
    digits: int | None,
    out: str | None,
    plot: str | None,
    portrait: bool,
    log: bool,
    **motion: Any,
) -> int:
    """Solve an orbit, and write it as CSV or draw it.

    GAME is an .nfg, JSON or .npy file, or a built-in name such as fig1 or prisoners-dilemma. By default the orbit is of
    order 1, starts uniform and at rest, and goes to the standard output. Several orders are drawn side by side, or
    written to FILE-order1.csv, FILE-order2.csv, ...
    """
    from gdcheck.games.files import load_game
    from gdcheck.storage import write_atomically
    from gdcheck.studies.runs import output_times, run, with_start
    from gdcheck.studies.setup import read_setups

    if out and not plot and Path(out).suffix.lower() in PICTURES:
        out, plot = None, out
    if plot is not None and Path(plot).suffix.lower() not in PICTURES:
        raise InputError(f"--plot {plot}: the name must end in {', '.join(PICTURES)}")
    if (portrait or log) and not plot:
        raise InputError(f"--{'portrait' if portrait else 'log'}: is about a plot; give --plot FILE too")
    if portrait and log:
        raise InputError("--log: is for shares over time, not for --portrait")
    setups, remarks = with_start(read_setups(load_game(game_name), motion))
    to_terminal = out in ("-", "") or (out is None and not plot)
    if to_terminal and len(setups) > 1:
        raise InputError("--order: a CSV file holds one orbit; for several give --out FILE.csv or --plot FILE.png")
    tables = [] if out is None or to_terminal else [_target(out, game_name)]
    if tables and len(setups) > 1:
        tables = [_target(tables[0].with_stem(f"{tables[0].stem}-order{s.case().order}"), game_name) for s in setups]
    drawing = _target(plot, game_name) if plot else None
    if drawing in tables:
        raise InputError(f"--out and --plot both name {drawing}")
    times = output_times(setups, horizon, points or (1001 if plot and out is None else 201), digits)

    runs = [run(setup, times, digits) for setup in setups]
    if (escape := float(runs[0].orbit.escape_time)) < float("inf"):
        remarks.append(f"the orbit reaches the boundary at t = {escape:.9g} and ends there; later rows are NaN")
    for remark in remarks:
        click.echo(f"gdcheck: {remark}", err=True)
    if to_terminal:
        click.echo(runs[0].csv(), nl=False)
    for path, solved in zip(tables, runs):
        write_atomically(path, solved.csv())
    if drawing:
        from gdcheck.reporting.orbit_plots import picture

        write_atomically(drawing, picture(runs, Path(plot or "").suffix.lower()[1:], portrait, log))
    for path in filter(None, [*tables, drawing]):
        click.echo(f"Wrote {path}", err=True)
    return 0


def _target(name: str | Path, game_name: str) -> Path:
    """A path whose file may be replaced."""
    path, game = Path(name).expanduser(), Path(game_name).expanduser()
    place = Path(os.path.realpath(path))  # also through a folder that writing would make, as in new/../game.json
    if place.exists() and game.exists() and place.samefile(game):
        raise InputError(f"{name}: is the game's own file, and would be overwritten")
    if path.suffix.lower() in (".nfg", ".json", ".npy"):
        raise InputError(f"{name}: is named like a game file; an orbit is written as CSV, or drawn")
    if (place.exists() and not place.is_file()) or Path(os.path.realpath(path.parent)).match("/dev"):
        raise InputError(f"{name}: is not a regular file; for the standard output give --out -")
    return path
