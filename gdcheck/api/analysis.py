"""`gdcheck.analyse`, whose result displays itself in a notebook."""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.names import DynamicsLike, as_dynamics
from gdcheck.errors import InputError
from gdcheck.games.files import given_game
from gdcheck.games.game import GameLike
from gdcheck.reporting import analysis_views
from gdcheck.studies.analysis import ORDERS, SHARE, Analysis, study
from gdcheck.studies.setup import PerPlayer, Setup


@dataclass(frozen=True, eq=False, repr=False)
class ShownAnalysis(Analysis):
    def __repr__(self) -> str:
        return analysis_views.as_text(self)

    def _repr_html_(self) -> str:
        return analysis_views.as_html(self)


def analyse(
    game: GameLike | os.PathLike[str],
    x0: PerPlayer | None = None,
    dynamics: int | DynamicsLike | Sequence[int | DynamicsLike] = ORDERS,
    derivatives: PerPlayer | None = None,
    velocity: PerPlayer | None = None,
    *,
    share: float = SHARE,
) -> ShownAnalysis:
    """Dominated actions, equilibria, rest points with their stability, and what the theorems predict.

    game: a Game, payoff arrays, a file or the name of a built-in game.
    x0, derivatives, velocity: as in `solve`. The default is the uniform start, at rest.
    dynamics: an order, a Dynamics or its name; or a list of those to compare, where a tuple holds one per player.
    share: the predictions say when each doomed action's share is below this.
    """
    chosen = given_game(game)
    compared: list[Any] = list(dynamics) if isinstance(dynamics, list | tuple | range) else [dynamics]
    if not compared:
        raise InputError("dynamics: expected at least one order, Dynamics or name")
    each = [as_dynamics(d) if isinstance(d, Dynamics | str | list | tuple) else HigherOrder(d) for d in compared]
    with _told_if_slow() as stage:
        setups = [Setup(chosen, rules, x0, derivatives, velocity) for rules in each]
        return ShownAnalysis(**vars(study(setups, share, stage)))


@contextlib.contextmanager
def _told_if_slow() -> Iterator[Callable[[str], None]]:
    """On a terminal or in a notebook, each stage that lasts two seconds is named."""
    timers: list[threading.Timer] = []

    def stage(words: str) -> None:
        while timers:
            timers.pop().cancel()
        if words and ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
            timers.append(threading.Timer(2, print, [f"gdcheck: {words}"], {"file": sys.stderr}))
            timers[0].start()

    try:
        yield stage
    finally:
        stage("")
