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
        "Such as smith, logit:noise=0.1 or FILE.py:NAME. Repeat it, once per player.  [default: replicator]",
    ),
    "order": ("N", "The order of the dynamics. Repeat it, or list: 1,2,3 or 1-3."),
    "rates": ("R[,R...]", "The learning rate: one for all, or one per player.  [default: 1]"),
    "start": ("SHARES", 'The shares at time 0, such as "0.9,0.1;1/3,2/3". Or repeat it, once per player.'),
    "derivatives": ("VALUES", "Each player's y', then y'', ... at the start, like --start.  [default: at rest]"),
    "kernel": ("NAME", "log-barrier, shahshahani, power:P or log:S. Alone, it means inertial dynamics."),
    "power": ("P", "The kernel with theta'' = x^-P."),
    "friction": ("F[,F...]", "One for all, or one per player. Alone, it means inertial dynamics.  [default: 0]"),
    "velocity": ("VALUES", "Of inertial dynamics: each player's x' at the start, like --start.  [default: at rest]"),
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
