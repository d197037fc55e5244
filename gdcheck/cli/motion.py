"""The options that say which dynamics run, and from where. `gdcheck.studies.options` reads their text."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from gdcheck.terminal import echo

if TYPE_CHECKING:
    from gdcheck.games.game import Game

# Each may be repeated, so none is lost when it is given twice.
_OPTIONS = {
    "dynamics": (
        "NAME[:P=V,...]",
        "Such as smith, logit:noise=0.1 or FILE.py:NAME: one for all, or one per player.  [default: replicator]",
    ),
    "order": ("N", "Payoffs drive the N-th derivative of the scores y. To compare orders, list them: 1,2,3 or 1-3."),
    "rates": ("R[,R...]", "The learning rate: one for all, or one per player.  [default: 1]"),
    "start": ("SHARES", 'The shares at time 0, such as "0.9,0.1;1/3,2/3". Or repeat it, once per player.'),
    "derivatives": (
        "VALUES",
        "Each player's y', y'', ... at time 0, written like --start.  [default: 0]",
    ),
    "kernel": (
        "NAME",
        "log-barrier, shahshahani, power:P or log:S. Without --dynamics, this and the next three options mean "
        "inertial dynamics.",
    ),
    "power": ("P", "Short for --kernel power:P, whose metric is 1/x^P.  [default: 2]"),
    "friction": ("F[,F...]", "One for all, or one per player.  [default: 0]"),
    "velocity": ("VALUES", "Each player's x' at time 0, written like --start.  [default: 0]"),
}


def named_game(name: str) -> "Game":
    """The game that a command is given, with a remark if its file could be read in another way."""
    from gdcheck.games.files import load_game

    game = load_game(name)
    if game.doubt:
        echo(f"gdcheck: {name}: {game.doubt}", err=True)
    return game


def motion_options(command: Callable[..., int]) -> Callable[..., int]:
    for name, (metavar, words) in reversed(_OPTIONS.items()):
        command = click.option(f"--{name}", multiple=True, metavar=metavar, help=words)(command)
    return command
