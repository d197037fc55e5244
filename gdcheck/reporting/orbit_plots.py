"""The pictures of `gdcheck orbit`: one column for each dynamics."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

from gdcheck.games.game import Game
from gdcheck.games.wording import action_label, action_name, label
from gdcheck.orbits.plotting import MOST_POINTS, draw_shares, legend, literal, telling_colours
from gdcheck.reporting.figures import BLUE, GREY, ORANGE, STYLE, draw_curve
from gdcheck.studies.ceilings import ceilings
from gdcheck.studies.runs import Run, spread_of_starts

_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.866]])
View = Callable[[Sequence[np.ndarray]], np.ndarray]  # from shares to points in the plane


def picture(runs: Sequence[Run], form: str, portrait: bool, log: bool) -> bytes:
    """`form` is png, svg or pdf."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a label in a script that the font lacks
        figure = portraits(runs) if portrait else shares_over_time(runs, log)
        figure.suptitle(literal(label(runs[0].setup.game.title, 70)), fontweight="bold")
        figure.savefig(stream := io.BytesIO(), format=form, dpi=130)
    return stream.getvalue()


def shares_over_time(runs: Sequence[Run], log: bool) -> Figure:
    """One row for each player. A dashed curve is the least of the theorems' bounds on a share."""
    game = runs[0].setup.game
    size = (2 + max(3.3 * len(runs), 5.5), 0.9 + 2.1 * len(game.shape))
    figure = Figure(size, layout="constrained")
    grid = figure.subplots(len(game.shape), len(runs), sharex=True, sharey="row", squeeze=False)
    bounds = [_bounds(run) for run in runs]
    for k, row in enumerate(grid):
        colours = telling_colours(np.concatenate([run.orbit.log_shares[k] for run in runs]))
        lowest, bounded = 1.0, False
        for axes, run, curves in zip(row, runs, bounds):
            draw_shares(axes, run.orbit.times, run.orbit.log_shares[k], log, colours)
            lowest = min(lowest, axes.get_ylim()[0])
            for a in (a for a in colours if (k, a) in curves):
                axes.plot(*curves[k, a], color=colours[a], linestyle="--")
                bounded = True
            if np.isfinite(escape := float(run.orbit.escape_time)):
                axes.axvline(escape, color=GREY, linestyle=":")
        row[0].set(ylabel="share", ylim=(lowest, None), xlim=(0, float(runs[0].orbit.times[-1])))
        legend(row[-1], colours, game, k, bounded)
    for column, run in zip(grid.T, runs):
        column[0].set_title(_title(run))
        column[-1].set_xlabel("time")
    return figure


def _title(run: Run) -> str:
    escape = float(run.orbit.escape_time)
    return run.setup.name + f"\nreaches the boundary at t = {escape:.4g}" * bool(np.isfinite(escape))


def _bounds(run: Run) -> dict[tuple[int, int], tuple[np.ndarray, np.ndarray]]:
    t = np.linspace(0, float(run.orbit.times[-1]), 400)
    least: dict[tuple[int, int], np.ndarray] = {}
    for ceiling in ceilings(run.setup.game, run.setup.case()):
        action = ceiling.player, ceiling.action
        least[action] = np.fmin(least.get(action, np.inf), ceiling.log_share(t)[:, 0])
    # A bound above 1 says nothing.
    return {action: (t, np.exp(np.where(logs < 0, logs, np.nan))) for action, logs in least.items() if logs.min() < 0}


def portraits(runs: Sequence[Run]) -> Figure:
    """A triangle for each player with three actions, and else two shares against each other."""
    game = runs[0].setup.game
    triangles = [k for k, m in enumerate(game.shape) if m == 3][:4]
    with_plane = any(m not in (1, 3) for m in game.shape) or not triangles
    figure = Figure((0.4 + max(3.9 * len(runs), 4.6), 0.5 + 3.9 * (len(triangles) + with_plane)), layout="constrained")
    grid = figure.subplots(len(triangles) + with_plane, len(runs), squeeze=False)
    for column, run in zip(grid.T, runs):
        views = [_triangle(axes, game, k) for axes, k in zip(column, triangles)]
        views += [_plane(column[-1], run.setup.game, runs[0])] if with_plane else []
        every = slice(None, None, -(-len(run.orbit.times) // MOST_POINTS))
        others = spread_of_starts(run.setup, run.orbit.times[every]).shares
        for axes, view in zip(column, views):
            for points in view(others):
                _trace(axes, points, "#c4c4c4", linewidth=0.7)
            points = _trace(axes, view([np.asarray(x[every], float) for x in run.orbit.shares]), BLUE, linewidth=1.8)
            if np.isfinite(float(run.orbit.escape_time)):
                axes.plot(*points[-1], "X", color=ORANGE, markersize=8)
        column[0].set_title(_title(run))
    return figure


def _trace(axes: Any, points: np.ndarray, colour: str, **line: Any) -> np.ndarray:
    points = points[np.isfinite(points).all(axis=1)]
    draw_curve(axes, points, colour, arrow=np.ptp(points, axis=0).max() > 0.02, **line)
    return points


def _triangle(axes: Any, game: Game, k: int) -> View:
    axes.plot(*_CORNERS[[0, 1, 2, 0]].T, color="black", linewidth=0.7)
    for a, (x, y, align) in enumerate([(0, -0.06, "left"), (1, -0.06, "right"), (0.5, 0.89, "center")]):
        axes.text(x, y, literal(action_label(game, k, a)), ha=align)
    axes.text(0, 0.75, literal(label(game.players[k], 18)), fontweight="bold")
    axes.set(aspect=1, xlim=(-0.03, 1.03), ylim=(-0.08, 0.95))
    axes.set_axis_off()
    return lambda shares: shares[k] @ _CORNERS


def _plane(axes: Any, game: Game, run: Run) -> View:
    """The first action of a player with two, and otherwise the most used; of two players, if two have a choice."""
    usage = [np.nansum(np.asarray(x, float), axis=0) * (x.shape[-1] > 2) for x in run.orbit.shares]
    ranked = [
        (rank, k, int(a)) for k, used in enumerate(usage) for rank, a in enumerate(np.argsort(-used, stable=True))
    ]
    ranked.sort(key=lambda entry: (game.shape[entry[1]] == 1, entry))
    pair = [(k, a) for _, k, a in (ranked * 2)[:2]]
    names = [literal(f"share of {action_name(game, k, a)}") for k, a in pair]
    axes.set(xlabel=names[0], ylabel=names[1], xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect=1)
    return lambda shares: np.stack([shares[k][..., a] for k, a in pair], axis=-1)
