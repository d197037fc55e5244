"""The pictures of `gdcheck orbit`: one column for each dynamics."""

from __future__ import annotations

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import matplotlib.style
import numpy as np
from matplotlib.artist import setp
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gdcheck.games.game import Game
from gdcheck.games.wording import action_label, action_name, label
from gdcheck.orbits.orbit import Orbit
from gdcheck.orbits.plotting import MOST_POINTS, draw_shares, legend, literal, telling_colours
from gdcheck.reporting.figures import BLUE, GREY, ORANGE, STYLE, draw_curve

if TYPE_CHECKING:
    from gdcheck.studies.pictures import Panel

_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.866]])
_FILLS = {"stable": "black", "stable from rest": "black", "unstable": "white"}
_KEY = {"white": "unstable rest point", GREY: "rest point, stability not decided", "black": "stable rest point"}
GREEN = "#009e73"
View = Callable[[Sequence[np.ndarray]], np.ndarray]  # from shares to points in the plane


def picture(panels: Sequence[Panel], form: str, portrait: bool, log: bool) -> bytes:
    """`form` is png, svg or pdf."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a label in a script that the font lacks
        figure = portraits(panels) if portrait else shares_over_time(panels, log)
        figure.suptitle(literal(label(panels[0].game.title, 70)), fontweight="bold")
        figure.savefig(stream := io.BytesIO(), format=form, dpi=130)
    return stream.getvalue()


def shares_over_time(panels: Sequence[Panel], log: bool) -> Figure:
    """One row for each player. A dashed curve is the least of the theorems' bounds on a share."""
    game, horizon = panels[0].game, max(float(panel.orbit.times[-1]) for panel in panels) or 1
    size = (2 + max(3.3 * len(panels), 5.5), 0.9 + 2.1 * max(len(game.shape), 1.4))
    figure = Figure(size, layout="constrained")
    grid = figure.subplots(len(game.shape), len(panels), sharex=True, sharey="row", squeeze=False)
    for k, row in enumerate(grid):
        colours = telling_colours(np.concatenate([panel.orbit.log_shares[k] for panel in panels]))
        lowest, bounded = 1.0, False
        for axes, panel in zip(row, panels):
            draw_shares(axes, panel.orbit.times, panel.orbit.log_shares[k], log, colours)
            if panel.discrete and len(panel.orbit.times) <= 201:
                setp(axes.lines, marker="o", markersize=2.5, linewidth=0.6)
            lowest = min(lowest, axes.get_ylim()[0])
            for a in (a for a in colours if (k, a) in panel.bounds):
                axes.plot(*panel.bounds[k, a], color=colours[a], linestyle="--")
                bounded = True
            if np.isfinite(escape := float(panel.orbit.escape_time)):
                axes.axvline(escape, color=GREY, linestyle=":")
        row[0].set(ylabel="share", ylim=(lowest, None), xlim=(0, horizon))
        legend(row[-1], colours, game, k, bounded)
    for column, panel in zip(grid.T, panels):
        column[0].set_title(_title(panel))
        column[-1].set_xlabel("step" if panel.discrete else "time")
        column[-1].locator_params("x", integer=panel.discrete)
    return figure


def _title(panel: Panel) -> str:
    escape = float(panel.orbit.escape_time)
    name = textwrap.fill(literal(label(panel.dynamics, 150)), 50)
    return name + f"\nreaches the boundary at t = {escape:.4g}" * bool(np.isfinite(escape))


def portraits(panels: Sequence[Panel]) -> Figure:
    """A triangle for each player with three actions, and else two shares against each other."""
    game = panels[0].game
    triangles = [k for k, m in enumerate(game.shape) if m == 3][:4]
    with_plane = any(m not in (1, 3) for m in game.shape) or not triangles
    figure = Figure((0.4 + max(3.9 * len(panels), 4.8), 1 + 3.9 * (len(triangles) + with_plane)), layout="constrained")
    grid = figure.subplots(len(triangles) + with_plane, len(panels), squeeze=False)
    key: dict[str, Line2D] = {}
    for column, panel in zip(grid.T, panels):
        views = [_triangle(axes, game, k) for axes, k in zip(column, triangles)]
        views += [_plane(column[-1], game, panels[0].orbit)] if with_plane else []
        every = slice(None, None, -(-len(panel.orbit.times) // MOST_POINTS))
        for axes, view in zip(column, views):
            for other in panel.others:
                _trace(axes, view(other), "#c4c4c4", linewidth=0.7)
            own = view([np.asarray(x[every], float) for x in panel.orbit.shares])
            points = _trace(axes, own, BLUE, linewidth=0.6 if panel.discrete else 1.8, zorder=3.5)
            if panel.discrete:
                axes.plot(*points.T, "o", color=BLUE, markersize=2)
            if np.isfinite(float(panel.orbit.escape_time)):
                axes.plot(*points[-1], "X", color=ORANGE, markersize=8)
            key |= _mark(axes, view, panel)
        column[0].set_title(_title(panel))
    if key:
        figure.legend(key.values(), key, loc="outside lower center", ncols=2 * len(panels), frameon=False)
    return figure


def _mark(axes: Any, view: View, panel: Panel) -> dict[str, Line2D]:
    """Draws the equilibria and rest points, and returns their key."""
    key, look = {}, {"linestyle": "", "marker": "o", "clip_on": False, "zorder": 5}
    for pair in panel.continua:
        ends = np.array([view(panel.equilibria[i]) for i in pair])
        [key["continuum of equilibria"]] = axes.plot(*ends.T, color=GREEN, linewidth=3, clip_on=False, zorder=4)
    for x in panel.equilibria:
        ring = {"markersize": 12, "markerfacecolor": "none", "markeredgewidth": 1.6}
        [key["Nash equilibrium"]] = axes.plot(*view(x), color=GREEN, **ring, **look)
    for fill, name in _KEY.items():  # several can fall on one place of a projection, where a stable one should show
        for point in (point for point in panel.rest_points if _FILLS.get(point.stability, GREY) == fill):
            [key[name]] = axes.plot(*view(point.shares), color="black", markerfacecolor=fill, markersize=6, **look)
    return key


def _trace(axes: Any, points: np.ndarray, colour: str, **line: Any) -> np.ndarray:
    points = points[np.isfinite(points).all(axis=1)]
    draw_curve(axes, points, colour, arrow=np.ptp(points, axis=0).max() > 0.02, **line)
    return points


def _triangle(axes: Any, game: Game, k: int) -> View:
    axes.plot(*_CORNERS[[0, 1, 2, 0]].T, color="black", linewidth=0.7)
    for a, (x, y, align) in enumerate([(0, -0.09, "left"), (1, -0.09, "right"), (0.5, 0.91, "center")]):
        axes.text(x, y, literal(action_label(game, k, a)), ha=align)
    axes.text(0, 0.75, literal(label(game.players[k], 18)) * (not game.one_population), fontweight="bold")
    axes.set(aspect=1, xlim=(-0.03, 1.03), ylim=(-0.11, 0.97))
    axes.set_axis_off()
    return lambda shares: shares[k] @ _CORNERS


def _plane(axes: Any, game: Game, orbit: Orbit) -> View:
    """The first action of a player with two, and otherwise the most used; of two players, if two have a choice."""
    usage = [np.nansum(np.asarray(x, float), axis=0) * (x.shape[-1] > 2) for x in orbit.shares]
    ranked = [
        (rank, k, int(a)) for k, used in enumerate(usage) for rank, a in enumerate(np.argsort(-used, stable=True))
    ]
    ranked.sort(key=lambda entry: (game.shape[entry[1]] == 1, entry))
    pair = [(k, a) for _, k, a in (ranked * 2)[:2]]
    names = [literal(f"share of {action_name(game, k, a)}") for k, a in pair]
    axes.set(xlabel=names[0], ylabel=names[1], xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect=1)
    return lambda shares: np.stack([shares[k][..., a] for k, a in pair], axis=-1)
