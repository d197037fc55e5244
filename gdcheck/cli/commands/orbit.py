import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gdcheck.cli.motion import motion_options, named_game
from gdcheck.cli.waiting import Stage, patiently
from gdcheck.errors import InputError
from gdcheck.terminal import echo

if TYPE_CHECKING:
    from gdcheck.studies.runs import Run
    from gdcheck.studies.setup import Setup

PICTURES = (".png", ".svg", ".pdf")


@click.command("orbit")
@click.argument("game_name", metavar="GAME")
@motion_options
@click.option("--horizon", "--time", "-T", metavar="T", help="The last time.  [default: suits the payoffs]")
@click.option(
    "--points", type=click.IntRange(2), metavar="N", help="Evenly spaced times.  [default: 201; in a plot, 1001]"
)
@click.option(
    "--digits", type=click.IntRange(1), metavar="N", help="Significant digits of the shares.  [default: 10 to 12]"
)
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
    **motion: tuple[str, ...],
) -> int:
    """Solve an orbit, and write it as CSV or draw it.

    GAME is a game file, a built-in name such as fig1 or prisoners-dilemma, or a saved counterexample, whose own orbit
    is then solved. By default it is an orbit of the replicator dynamics from equal shares, and goes to the standard
    output. Several orders are drawn side by side, or written to one file each, such as FILE-order2.csv.

    Every printed digit is right. Exit status 3: the orbit could not be followed to its end.
    """
    from gdcheck.storage import write_atomically
    from gdcheck.studies.options import read_setups
    from gdcheck.studies.orbit_defaults import output_times, require_printable, with_start
    from gdcheck.studies.runs import run
    from gdcheck.studies.stored import read_counterexample

    if out and Path(out).suffix.lower() in PICTURES:
        if plot:
            raise InputError(f"--out and --plot both name a picture; with --plot {plot}, --out is for the CSV")
        out, plot = None, out
    if plot is not None and Path(plot).suffix.lower() not in PICTURES:
        raise InputError(f"--plot {plot}: the name must end in {', '.join(PICTURES)}")
    if (portrait or log) and not plot:
        raise InputError(f"--{'portrait' if portrait else 'log'}: is about a plot; give --plot FILE too")
    if portrait and log:
        raise InputError("--log: is for shares over time, not for --portrait")

    def read(_: Stage) -> "tuple[list[Setup], list[str]]":
        game, stored = read_counterexample(game_name) or (named_game(game_name), None)
        return with_start(read_setups(game, motion, stored=stored))

    setups, remarks = patiently(read)
    to_terminal = out in ("-", "") or (out is None and not plot)
    if to_terminal and len(setups) > 1:
        raise InputError("--order: a CSV file holds one orbit; for several give --out FILE.csv or --plot FILE.png")
    tables = [] if out is None or to_terminal else [_target(out, game_name)]
    if tables and len(setups) > 1:
        tables = [_target(tables[0].with_stem(f"{tables[0].stem}-order{s.case.order}"), game_name) for s in setups]
    drawing, only_drawn = _target(plot, game_name) if plot else None, bool(plot) and out is None
    usual = 1001 if only_drawn else 201
    require_printable(setups, points or usual, digits)

    def work(stage: Stage) -> "tuple[list[Run], list[str], bytes]":
        runs, times = [], output_times(setups, horizon, points, usual)
        for setup in setups:
            stage(f"solving {setup.name} to t = {float(times[-1]):g}")
            runs.append(run(setup, times, digits, only_drawn))
        stage("writing")
        texts = [] if only_drawn else [solved.csv() for solved in runs]
        stage("drawing")
        return runs, texts, _picture(runs, drawing, portrait, log) if drawing else b""

    runs, texts, picture = patiently(work)
    for solved in runs:
        whose = f"{solved.setup.name}: " * (len(runs) > 1)
        remarks += [whose + solved.remark] * bool(solved.remark)
        if (escape := float(solved.orbit.escape_time)) < float("inf"):
            remarks.append(
                f"{whose}the orbit reaches the boundary at t = {escape:.9g} and ends there; later rows are NaN"
            )
    for remark in remarks:
        echo(f"gdcheck: {remark}", err=True)
    if to_terminal:
        echo(texts[0].removesuffix("\n"))
    files: dict[Path, str | bytes] = dict(zip(tables, texts))
    for path, content in (files | ({drawing: picture} if drawing else {})).items():
        write_atomically(path, content)
        echo(f"Wrote {path}", err=True)
    return 0 if all(solved.is_whole for solved in runs) else 3


def _picture(runs: "list[Run]", path: Path, portrait: bool, log: bool) -> bytes:
    from gdcheck.reporting.orbit_plots import picture
    from gdcheck.studies import pictures

    panels = [*map(pictures.portrait if portrait else pictures.over_time, runs)]
    return picture(panels, path.suffix.lower()[1:], portrait, log)


def _target(name: str | Path, game_name: str) -> Path:
    """A path whose file may be replaced."""
    path, game = Path(name).expanduser(), Path(game_name).expanduser()
    place = Path(os.path.realpath(path))  # also through a folder that writing would make, as in new/../game.json
    if place.exists() and game.exists() and place.samefile(game):
        raise InputError(f"{name}: is the game's own file, and would be overwritten")
    if path.suffix.lower() in (".nfg", ".json", ".npy", ".npz", ".mat", ".xlsx", ".py"):
        raise InputError(f"{name}: is named like a game file or a program; an orbit is written as CSV, or drawn")
    if (place.exists() and not place.is_file()) or Path(os.path.realpath(path.parent)).match("/dev"):
        raise InputError(f"{name}: is not a regular file; for the standard output give --out -")
    return path
