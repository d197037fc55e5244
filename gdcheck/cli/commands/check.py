import dataclasses
import json
from typing import Any

import click

from gdcheck.cli.motion import motion_options, named_game
from gdcheck.cli.waiting import patiently
from gdcheck.errors import InputError
from gdcheck.terminal import echo


@click.command("check")
@click.argument("game_name", metavar="GAME")
@click.argument("path", metavar="ORBIT.csv")
@motion_options
@click.option(
    "--tolerance",
    "--rtol",
    type=float,
    default=1e-6,
    show_default=True,
    help="The relative tolerance of the solver that made the file. ode45's own default is 1e-3.",
)
@click.option("--atol", type=float, help="Its absolute tolerance.  [default: the lesser of --tolerance and 1e-6]")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def command(game_name: str, path: str, tolerance: float, atol: float | None, as_json: bool, **motion: Any) -> int:
    """Test an orbit that another program recorded.

    The file has one row per time: the time, then each player's shares. It is tested against the dynamics (the
    replicator's unless you say otherwise), allowing for its printed digits. The start is its first row.

    Exit status: 0 it is correct; 1 it is wrong, unstable or inexact; 3 no row could be decided.
    """
    from gdcheck.studies.options import read_setups
    from gdcheck.studies.orbit_csv import read_orbit

    for option, value in ("--tolerance", tolerance), ("--atol", atol or 0):
        if not 0 <= value <= 0.01:
            raise InputError(f"{option}: must lie between 0 and 0.01, not {value:g}")
    game = named_game(game_name)
    setup, *others = read_setups(game, motion)
    if others:
        raise InputError("--order: a recording has one order; if it fits another, the check says so")
    recording = read_orbit(path, game)
    if recording.remark:
        echo(f"gdcheck: {path}: {recording.remark}", err=True)
    if setup.x0 is not None and recording.times[0] < 0:
        raise InputError(f"--start: is the state at time 0, but {path} starts before that")

    # Only now, so that bad input is refused before the solver is loaded.
    from gdcheck.implementations.check import check
    from gdcheck.reporting.verdict_text import verdict_text

    checked = patiently(lambda stage: check(setup, recording, tolerance, atol, stage))
    if as_json:
        fault = checked.first_fault
        summary = {"format": 1, "status": checked.status, "time": fault and fault.time, "line": fault and fault.line}
        echo(json.dumps(summary | dataclasses.asdict(checked), indent=1))
    else:
        echo(verdict_text(checked, tolerance))
    return {"correct": 0, "inconclusive": 3}.get(checked.verdict, 1)
