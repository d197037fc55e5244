import sys

import click

from gdcheck.cli.motion import motion_options, named_game
from gdcheck.cli.waiting import patiently
from gdcheck.terminal import echo


@click.command("game")
@click.argument("game_name", metavar="GAME")
@motion_options
@click.option(
    "--share", type=float, default=1e-6, show_default=True, metavar="X", help="Predict when shares fall below this."
)
@click.option("--all", "whole", is_flag=True, help="Do not shorten long tables.")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
def command(game_name: str, share: float, whole: bool, as_json: bool, **motion: tuple[str, ...]) -> int:
    """Show a game's dominated actions, equilibria and rest points, and what the theorems predict.

    GAME is a CSV, Excel, JSON, .nfg, .npy, .npz or .mat file, or a built-in name such as fig1 or prisoners-dilemma.
    Unless you say otherwise, the replicator dynamics of orders 1, 2 and 3 are compared, from equal shares at rest.
    """
    from gdcheck.games.files import load_game
    from gdcheck.reporting import analysis_views as views
    from gdcheck.studies.analysis import ORDERS, study
    from gdcheck.studies.options import read_setups

    # In the text, any doubt about the file stands beside the table that was read.
    load = named_game if as_json else load_game
    analysis = patiently(lambda stage: study(read_setups(load(game_name), motion, ORDERS), share, stage))
    echo(views.as_json(analysis) if as_json else views.as_text(analysis, sys.maxsize if whole else views.ROWS))
    return 0
