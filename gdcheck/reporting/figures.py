"""The figures of the two works, drawn again from our own orbits."""

import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse
from PIL import Image

from gdcheck.orbits.orbit import Orbit

if TYPE_CHECKING:
    from gdcheck.studies.figure_orbits import FigureOrbits

BLUE, ORANGE, GREY, PALE = "#1f66b0", "#d55e00", "#9a9a9a", "#d9e8f6"
STYLE = {"font.size": 9.5, "axes.titlesize": 10.5, "legend.fontsize": 9, "legend.framealpha": 1, "lines.linewidth": 1}


def figure_files(orbits: "FigureOrbits") -> dict[str, bytes]:
    """The contents of each PNG file, by its name."""
    files = {}
    drawings = {"fig1": strict_dominance, "fig2": weak_dominance, "fig3": coordination, "inertial": embeddings}
    with matplotlib.style.context(["default", STYLE]):
        for name, draw in drawings.items():
            figure = Figure(figsize=(9.6, 4.8), dpi=125, layout="constrained")
            draw(figure, orbits)
            pixels, size = FigureCanvasAgg(figure).print_to_buffer()
            # A palette makes the file a third of the size.
            picture = Image.frombytes("RGBA", size, pixels).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
            picture.save(content := io.BytesIO(), "png")
            files[f"{name}.png"] = content.getvalue()
    return files


def strict_dominance(figure: Figure, orbits: "FigureOrbits") -> None:
    portrait, rates = figure.subplots(1, 2)
    _square(portrait, "(a) A dominance-solvable game: order 2, from rest", "Top", "Left")
    _portrait(portrait, orbits.portraits["fig1", 2], BLUE)
    _equilibria(portrait, (1, 1))
    rates.plot(*orbits.extinction[2], color=BLUE, linewidth=2, label="order 2: quadratic")
    rates.plot(*orbits.extinction[1], color=GREY, linewidth=2, label="order 1: linear")
    rates.set(title="(b) Extinction of the dominated action Bottom", xlabel="time", xlim=(0, 8), ylim=0)
    rates.set_ylabel(r"$D_{KL}(\mathrm{Bottom} \,\Vert\, x_1(t))$")
    rates.legend()


def weak_dominance(figure: Figure, orbits: "FigureOrbits") -> None:
    portrait = figure.add_subplot(1, 2, 1)
    _square(portrait, "(a) Entry deterrence: at order 2, Fight dies out", "Enter", "Share")
    inlay = _inlay(portrait, (0.58, 0.03, 0.39, 0.39), "order 1: Fight can survive")
    inlay.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    for axes, order, colour in ((portrait, 2, BLUE), (inlay, 1, GREY)):
        _portrait(axes, orbits.portraits["fig2a", order], colour)
        _portrait(axes, orbits.highlighted[order], ORANGE, linewidth=2.2)
    _equilibria(portrait, (1, 1))

    prism = _space(figure, 2, "(b) With an outside option, Fight can survive", 20, -84, zoom=1.2)
    corners = np.array([[1, 0], [0, 0], [0.5, 0.87]])
    for height in (0, 1):
        prism.plot(*corners[[0, 1, 2, 0]].T, height, color="black", linewidth=0.7)
    for corner, name, align in zip(corners, (" Enter", "Stay out ", "  Outside option"), ("left", "right", "left")):
        prism.plot(*corner[:, None].repeat(2, axis=1), [0, 1], color="black", linewidth=0.7)
        prism.text(*corner, 1.02, name, ha=align)
    prism.text(-0.07, 0, 0.48, "player 2's share of Fight, from 0 to 1", zdir="z", ha="center", va="center")
    for first, second in zip(*orbits.outside_option.shares):
        _curve_in_space(prism, np.c_[first @ corners, second[:, 1]], ORANGE if second[-1, 1] > 0.5 else BLUE)
    _key(prism, {"Fight dies out": BLUE, "Fight takes over": ORANGE}, loc="lower center", ncols=2)


def coordination(figure: Figure, orbits: "FigureOrbits") -> None:
    portrait, phases = figure.subplots(1, 2)
    _square(portrait, "(a) Coordination: orders 1 and 2, from rest", "B", "B")
    _portrait(portrait, orbits.portraits["fig3", 1], GREY, action=1)
    _portrait(portrait, orbits.portraits["fig3", 2], BLUE, action=1)
    _equilibria(portrait, (0, 0), (1, 1))
    _key(portrait, {"order 1": GREY, "order 2": BLUE}, loc="upper left")

    phases.set(
        title="(b) Symmetric states: the basin narrows to nothing at $q$", xlim=(-0.02, 1.02), ylim=(-0.38, 0.72)
    )
    phases.set(xlabel="$x$, both players' share of B", ylabel=r"$\dot x$")
    inlay = _inlay(phases, (0.64, 0.67, 0.34, 0.26), r"in $(z, \dot z)$, it widens")
    inlay.set(xlim=(-9, 9), ylim=(-5, 5))
    z, dz = orbits.phases
    for axes, chart in ((phases, _as_shares), (inlay, lambda *state: state)):
        axes.fill_between(*chart(*orbits.separatrix), -9, color=PALE, linewidth=0)
        for curve, end in zip(np.stack(chart(z, dz), axis=-1), z[:, -1]):
            draw_curve(axes, curve, BLUE if end < 0 else ORANGE, start=False, arrow=axes is phases)
    phases.add_patch(Ellipse((0.15, 0), 0.08, 0.09, color="#777777", alpha=0.6, linewidth=0))
    phases.text(0.15, 0, "$V_x$", ha="center", va="center")
    phases.annotate("$q$", (0, 0), (-3, -30), textcoords="offset points")
    _equilibria(phases, (0, 0), (1, 0))
    _key(phases, {"converges to $q$ (shaded)": BLUE, "converges to B": ORANGE}, loc="upper left")


def embeddings(figure: Figure, orbits: "FigureOrbits") -> None:
    sphere = _space(figure, 1, "(a) Shahshahani, $\\xi = 2\\sqrt{x}$: orbits escape in finite time", 24, 33)
    _surface(sphere, orbits.inertial[1], lambda x: 2 * np.sqrt(x), 0, "-")
    barrier = _space(figure, 2, "(b) Log-barrier, $\\xi = \\log x$: orbits exist for all time", 24, 33)
    _surface(barrier, orbits.inertial[2], np.log, 0.01, ":")
    figure.supxlabel(
        "One population plays rock-paper-scissors, from rest and without friction. Crosses mark escapes.\n"
        "The log-barrier's surface is unbounded, and is cut where a share is 0.01.",
        fontsize=9.5,
    )


def _surface(axes: Any, orbit: Orbit, embed: Callable[[np.ndarray], np.ndarray], least: float, rim: str) -> None:
    """The embedded simplex, as far as every share is at least `least`, with its orbits."""
    along = np.sin(np.linspace(0, np.pi / 2, 120)) ** 2
    for level in np.geomspace(least, 0.8, 8) if least else np.linspace(0, 1, 9)[:-1] ** 2:
        line = np.c_[level + 0 * along, least + (1 - level - 2 * least) * np.c_[along, 1 - along]]
        look = {"color": "black", "linestyle": rim} if level == least else {"color": "#cccccc", "linewidth": 0.6}
        for turn in range(3):
            axes.plot(*embed(np.roll(line, turn, axis=1)).T, **look)
    for x, escape in zip(orbit.shares[0], orbit.escape_time):
        points = embed(x[np.logical_and.accumulate(x.min(axis=1) >= least)])
        _curve_in_space(axes, points, BLUE)
        if np.isfinite(escape):
            axes.plot(*points[-1], "X", color=ORANGE, markersize=8)
    corners = embed(least + (1 - 3 * least) * np.eye(3))
    for corner, name in zip(corners + (corners - corners.mean(axis=0)) / 9, ("Rock", "Paper", "Scissors")):
        axes.text(*corner, name, ha="center", va="center")


def _as_shares(z: np.ndarray, dz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x = 1 / (1 + np.exp(-z))
    return x, x * (1 - x) * dz


def _square(axes: Any, title: str, first: str, second: str) -> None:
    axes.set(title=title, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect=1)
    axes.set(xlabel=f"player 1's share of {first}", ylabel=f"player 2's share of {second}")


def _inlay(axes: Any, box: tuple[float, ...], title: str) -> Any:
    inlay = axes.inset_axes(box, xticks=[], yticks=[])
    inlay.set_title(title, fontsize=8.5, pad=4, bbox={"facecolor": "white", "edgecolor": "none", "pad": 1.5})
    return inlay


def _space(figure: Figure, panel: int, title: str, elevation: float, azimuth: float, zoom: float = 1.08) -> Any:
    axes: Any = figure.add_subplot(1, 2, panel, projection="3d", proj_type="ortho", elev=elevation, azim=azimuth)
    axes.set_title(title)
    axes.set_axis_off()
    axes.set_box_aspect((1, 1, 1), zoom=zoom)
    return axes


def _portrait(axes: Any, orbit: Orbit, colour: str, action: int = 0, **line: Any) -> None:
    for curve in np.stack([x[..., action] for x in orbit.shares], axis=-1):
        draw_curve(axes, curve, colour, **line)


def draw_curve(axes: Any, points: np.ndarray, colour: str, start: bool = True, arrow: bool = True, **line: Any) -> None:
    """With a dot at the start, and an arrow a third of the way along."""
    axes.plot(*points.T, color=colour, marker="o" if start else "", markevery=[0], markersize=3, **line)
    if arrow:
        length = np.hypot(*np.diff(points, axis=0).T).cumsum()
        i = length.searchsorted(length[-1] / 3)
        head = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 9}
        axes.annotate("", points[i + 1], points[i], arrowprops=head)


def _curve_in_space(axes: Any, points: np.ndarray, colour: str) -> None:
    axes.plot(*points.T, color=colour, linewidth=1.3, marker="o", markevery=[0], markersize=3)


def _equilibria(axes: Any, *points: tuple[float, float]) -> None:
    axes.plot(*zip(*points), "o", color="black", markersize=6, clip_on=False, zorder=5)


def _key(axes: Any, colours: dict[str, str], **options: Any) -> None:
    axes.legend([Line2D([], [], color=colour, linewidth=2) for colour in colours.values()], colours, **options)
