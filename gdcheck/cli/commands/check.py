import dataclasses
import json
from typing import TYPE_CHECKING

import click

from gdcheck.cli.motion import motion_options, named_game
from gdcheck.cli.waiting import Stage, patiently
from gdcheck.errors import InputError
from gdcheck.terminal import echo

if TYPE_CHECKING:
    from gdcheck.implementations.check import Checked


@click.command("check")
@click.argument("game_name", metavar="GAME")
@click.argument("path", metavar="ORBIT.csv")
@motion_options
@click.option(
    "--tolerance",
    "--rtol",
    type=float,
    metavar="TOL",
    default=1e-6,
    show_default=True,
    help="The relative tolerance of the solver that made the file. Give 1e-3 for the defaults of ode45 or solve_ivp.",
)
@click.option(
    "--atol", type=float, metavar="TOL", help="Its absolute tolerance.  [default: the lesser of --tolerance and 1e-6]"
)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def command(
    game_name: str, path: str, tolerance: float, atol: float | None, as_json: bool, **motion: tuple[str, ...]
) -> int:
    """Test an orbit that another program recorded.

    GAME is a game file or a built-in name. ORBIT.csv has one row per time: the time, then each player's shares. The
    rows are compared with the orbit that starts at the first of them, under the replicator dynamics unless you say
    otherwise. Errors of rounding, and of a solver with the given tolerance, are allowed for.

    Exit status: 0 if it is correct; 1 if it is wrong, unstable or inexact; 3 if too few rows could be decided.
    """
    from gdcheck.reporting.verdict_text import verdict_text

    for option, value in ("--tolerance", tolerance), ("--atol", atol or 0):
        if not 0 <= value <= 0.01:
            raise InputError(f"{option}: must lie between 0 and 0.01, not {value:g}")

    def work(stage: Stage) -> "Checked":
        from gdcheck.implementations.check import check
        from gdcheck.studies.options import read_setups
        from gdcheck.studies.orbit_csv import read_orbit

        setup, *others = read_setups(named_game(game_name), motion)
        if others:
            raise InputError("--order: a recording has one order; if it fits another, the check says so")
        recording = read_orbit(path, setup.game)
        if recording.remark:
            echo(f"gdcheck: {path}: {recording.remark}", err=True)
        if setup.x0 is not None and recording.times[0] < 0:
            raise InputError(f"--start: is the state at time 0, but {path} starts before that")
        return check(setup, recording, tolerance, atol, stage)

    checked = patiently(work)
    if as_json:
        fault = checked.first_fault
        summary = {"format": 1, "status": checked.status, "time": fault and fault.time, "line": fault and fault.line}
        echo(json.dumps(summary | dataclasses.asdict(checked), indent=1))
    else:
        echo(verdict_text(checked, tolerance))
    return {"correct": 0, "inconclusive": 3}.get(checked.verdict, 1)
