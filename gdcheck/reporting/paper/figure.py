"""A counterexample's charts, as the page has them, in a PDF, SVG or PNG file."""

import io
import math
import textwrap
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from gdcheck.orbits.plotting import COLOURS
from gdcheck.reporting.charts import Chart
from gdcheck.reporting.failure_charts import orbit_charts, side_charts, value_chart
from gdcheck.reporting.numerals import clipped
from gdcheck.terminal import printable

_RED = "#c02430"
# The page's classes, in Matplotlib's words.
_LOOKS: dict[str, dict[str, Any]] = {f"c{i}": {"color": colour} for i, colour in enumerate(COLOURS)} | {
    "grid": {"color": "#e2e2e2", "linewidth": 0.4},
    "frame": {"linewidth": 0.6},
    "dashed": {"linestyle": (0, (3, 2))},
    "dot": {"linestyle": "", "marker": "o", "markersize": 2.5},
    "start": {"markersize": 5},
    "worst": {"color": _RED, "markersize": 7, "alpha": 0.7, "markeredgewidth": 0},
    "gap": {"color": _RED, "linewidth": 0.8},
    "when": {"color": _RED, "linewidth": 0.8},
}
_ZONE: dict[str, Any] = {"color": _RED, "alpha": 0.12, "linewidth": 0}
_STYLE = {
    "font.size": 6.5,
    "lines.linewidth": 1,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # journals refuse Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "gdcheck",
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}  # so that one case always gives one file
_WIDTH, _HEIGHT = 2.5, 2.35  # of a panel, in inches


def figure_bytes(stored: dict[str, Any], form: str) -> bytes:
    start = {"times": [0], "shares": [[x] for x in (stored.get("asked") or stored["case"])["x0"]]}
    failure = stored.get("failure") or {}
    charts = orbit_charts(stored) or orbit_charts(stored | {"orbit": start}, "The start")
    charts += side_charts(failure) or value_chart(failure)
    columns = min(len(charts), 2 if len(charts) <= 6 else 3)
    rows = math.ceil(len(charts) / columns)
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure((_WIDTH * columns, _HEIGHT * rows))
        for i, chart in enumerate(charts):
            row, column = i // columns, float(i % columns)
            column += max((row + 1) * columns - len(charts), 0) / 2  # the last row is centred
            _draw(figure.add_axes((column / columns, (rows - row - 0.82) / rows, 1 / columns, 0.74 / rows)), chart)
        figure.savefig(stream := io.BytesIO(), format=form, dpi=200, metadata=_UNDATED[form], bbox_inches="tight")
    return stream.getvalue()


def _draw(axes: Any, chart: Chart) -> None:
    axes.set(xlim=(0, 1000), ylim=(chart.height, 0), aspect=1)
    axes.set_axis_off()
    axes.set_title(textwrap.fill(_shown(chart.title), 44), fontweight="bold", fontsize=7, pad=3)
    for style, lines in chart.paths:
        for line in lines:
            if style == "zone":
                axes.fill(*zip(*line), **_ZONE)
            else:
                axes.plot(*zip(*line), clip_on=False, **_look(style))
    for x, y, text, anchor in chart.labels:
        place = {"ha": "right" if anchor == "end" else "center", "rotation": 90 * (anchor == "up")}
        axes.text(x, y, _shown(text), rotation_mode="anchor", **place)
    if chart.legend:
        marks = [Patch(**_ZONE) if style == "zone" else Line2D([], [], **_look(style)) for style in chart.legend]
        names = [_shown(clipped(meaning, 24)) for meaning in chart.legend.values()]
        below = {"loc": "upper center", "bbox_to_anchor": (0.53, 0), "ncols": 3 if max(map(len, names)) < 16 else 2}
        key = axes.legend(
            marks, ["-"] * len(marks), frameon=False, borderaxespad=0.1, labelspacing=0.2, columnspacing=1, **below
        )
        for text, name in zip(key.get_texts(), names):  # given directly, a name that starts with _ would be left out
            text.set_text(name)


def _look(style: str) -> dict[str, Any]:
    return {"color": "black"} | {name: value for word in style.split() for name, value in _LOOKS.get(word, {}).items()}


def _shown(text: str) -> str:
    """A character that the font lacks is given by its code, not by an empty box."""
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(weight="bold")))
    letters = printable(" ".join(text.split()))
    return "".join(c if font.get_char_index(ord(c)) else f"[U+{ord(c):04X}]" for c in letters)
