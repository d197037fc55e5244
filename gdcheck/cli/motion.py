"""The options that say which dynamics run, and from where. `gdcheck.studies.setup` reads their text."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from gdcheck.terminal import echo

if TYPE_CHECKING:
    from gdcheck.games.game import Game

_OPTIONS = {
    "order": {"multiple": True, "metavar": "N", "help": "The order of the dynamics. Repeat it, or list: 1,2,3 or 1-3."},
    "rates": {"metavar": "R[,R...]", "help": "The learning rate: one for all, or one per player.  [default: 1]"},
    "start": {
        "multiple": True,
        "metavar": "SHARES",
        "help": 'The shares at time 0, such as "0.9,0.1;1/3,2/3". Or repeat it, once per player.',
    },
    "derivatives": {
        "multiple": True,
        "metavar": "VALUES",
        "help": "Each player's y', then y'', ... at the start, written like --start.  [default: at rest]",
    },
    "kernel": {"metavar": "NAME", "help": "Inertial dynamics: log-barrier, shahshahani, power:P or log:S."},
    "power": {"metavar": "P", "help": "Inertial dynamics with theta'' = x^-P."},
    "friction": {"metavar": "F[,F...]", "help": "Of inertial dynamics: one for all, or one per player.  [default: 0]"},
    "velocity": {
        "multiple": True,
        "metavar": "VALUES",
        "help": "Of inertial dynamics: each player's x' at the start, written like --start.  [default: at rest]",
    },
}


def named_game(name: str) -> "Game":
    """The game that a command is given, with a remark if its file could be read in another way."""
    from gdcheck.games.files import load_game

    game = load_game(name)
    if game.doubt:
        echo(f"gdcheck: {name}: {game.doubt}", err=True)
    return game


def motion_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, settings in reversed(_OPTIONS.items()):
        command = click.option(f"--{name}", **settings)(command)  # type: ignore[arg-type]
    return command
