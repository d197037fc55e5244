"""`gdcheck.analyse`, whose result displays itself in a notebook."""

from dataclasses import dataclass
from typing import Any

from gdcheck.reporting import analysis_views
from gdcheck.studies.analysis import ORDERS, SHARE, Analysis, setups_of, study


@dataclass(frozen=True, eq=False, repr=False)
class ShownAnalysis(Analysis):
    def __repr__(self) -> str:
        return analysis_views.as_text(self)

    def _repr_html_(self) -> str:
        return analysis_views.as_html(self)


def analyse(
    game: Any,
    x0: Any = None,
    dynamics: Any = ORDERS,
    derivatives: Any = None,
    velocity: Any = None,
    *,
    share: float = SHARE,
) -> ShownAnalysis:
    """Dominated actions, equilibria, rest points with their stability, and what the theorems predict.

    game: a Game, payoff arrays, a file or the name of a built-in game.
    x0, derivatives, velocity: as in `solve`. The default is the uniform start, at rest.
    dynamics: an order, a Dynamics or its name; or a list of those to compare, where a tuple holds one per player.
    share: the predictions say when each doomed action's share is below this.
    """
    return ShownAnalysis(**vars(study(setups_of(game, dynamics, x0, derivatives, velocity), share)))
