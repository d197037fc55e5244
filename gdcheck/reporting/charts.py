"""The geometry of charts, for the page and for figures. Coordinates are integers, in a picture 1000 wide."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gdcheck.reporting.numerals import clipped, number, telling_digits

Point = tuple[int, int]
Lines = list[list[Point]]  # a line of one point is a dot
Values = Sequence[Any]  # floats, and None for a gap
LEFT, RIGHT, TOP, BOTTOM = 160, 960, 30, 600
CORNERS = ((190, 610), (810, 610), (500, 73))
_MOST_POINTS = 400  # of a line
_LARGEST = 1e300  # so that differences stay finite


class Label(NamedTuple):
    x: int
    y: int
    text: str
    anchor: str = "middle"


@dataclass
class Chart:
    title: str
    height: int = 700
    paths: list[tuple[str, Lines]] = field(default_factory=list)  # each with its CSS classes
    labels: list[Label] = field(default_factory=list)
    legend: dict[str, str] = field(default_factory=dict)  # CSS class: meaning

    def line(self, style: str, points: Sequence[Point | None], meaning: str = "") -> None:
        stride = len(points) // _MOST_POINTS + 1
        runs = itertools.groupby([*points[:-1:stride], *points[-1:]], bool)
        lines = [[point for point, _ in itertools.groupby(run) if point] for known, run in runs if known]
        self._add(style, lines, meaning)

    def dots(self, style: str, points: Iterable[Point | None], meaning: str = "") -> None:
        self._add(f"dot {style}", [[point] for point in points if point], meaning)

    def box(self, style: str, left: int, top: int, right: int, bottom: int, meaning: str = "") -> None:
        self._add(style, [[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]], meaning)

    def samples(self, style: str, points: Sequence[Point | None], meaning: str = "") -> None:
        """A line, with dots if it is known at few points only."""
        self.line(style, points, meaning)
        self.dots(style.removesuffix(" dashed"), points if len(points) <= 40 else [])

    def _add(self, style: str, lines: Lines, meaning: str) -> None:
        if lines:
            self.paths.append((style, lines))
            self.legend |= {style: meaning} if meaning else {}


def svg_path(lines: Lines) -> str:
    """In steps from point to point, which is short."""
    paths = []
    for line in lines:
        steps = " ".join(f"{x - a} {y - b}" for (a, b), (x, y) in itertools.pairwise(line))
        paths.append(f"M{line[0][0]} {line[0][1]}l{steps or '0 0'}")
    return "".join(paths).replace(" -", "-")


class Axis:
    """From values to coordinates. Values far outside are drawn just past the end."""

    def __init__(self, values: Values, first: int, last: int) -> None:
        known = [value for value in values if _is_known(value)] or [0]
        self.low, self.high = min(known), max(known)
        if self.high - self.low <= max(abs(self.high) * 1e-13, 1e-290):
            pad = abs(self.high) / 10 if abs(self.high) > 1e-280 else 1
            self.low, self.high = self.low - pad, self.high + pad
        self.first, self.last = first, last

    def __call__(self, value: float) -> int:
        part = min(max((value - self.low) / (self.high - self.low), -0.04), 1.04)
        return round(self.first + part * (self.last - self.first))

    def ticks(self) -> list[tuple[int, str]]:
        rough = (self.high - self.low) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * 0.999)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        values = [i * step for i in range(first, last + 1)]
        digits = telling_digits(values, 4)
        return [(self(value), number(value, digits)) for value in values]


class LogAxis(Axis):
    """Of positive values."""

    def __init__(self, values: Values, first: int, last: int) -> None:
        super().__init__([math.log10(value) for value in values if _is_known(value) and value > 0], first, last)

    def __call__(self, value: float) -> int:
        return super().__call__(math.log10(value) if value > 0 else self.low)

    def ticks(self) -> list[tuple[int, str]]:
        powers = range(math.ceil(self.low), math.floor(self.high) + 1, math.ceil((self.high - self.low) / 5))
        values = [10.0**power for power in powers] if len(powers) > 1 else [10**self.low, 10**self.high]
        return [(self(value), number(value, 3)) for value in values]


class Plane(Chart):
    """A chart with two axes."""

    def __init__(
        self,
        title: str,
        xs: Values,
        ys: Values,
        x_name: str,
        y_name: str = "",
        *,
        square: bool = False,
        log: bool = False,
    ) -> None:
        super().__init__(title)
        self.y = Axis(ys, BOTTOM, TOP)
        y_ticks = self.y.ticks()
        left = 260 if square else max(LEFT, 30 + 19 * max(len(text) for _, text in y_ticks))
        right = left + BOTTOM - TOP if square else RIGHT
        self.x = (LogAxis if log else Axis)(xs, left, right)
        x_ticks = self.x.ticks() if xs else []
        across, upright = ([(left, y), (right, y)] for y, _ in y_ticks), ([(x, TOP), (x, BOTTOM)] for x, _ in x_ticks)
        self.paths.append(("grid", [*across, *upright]))
        self.box("frame", left, TOP, right, BOTTOM)
        self.labels += [Label(left - 18, y + 11, text, "end") for y, text in y_ticks]
        self.labels += [Label(x, BOTTOM + 46, text) for x, text in x_ticks]
        self.labels.append(
            Label((left + right) // 2, BOTTOM + 90, clipped(x_name, 36) + ", on a logarithmic scale" * log)
        )
        self.labels += [Label(left - 110, (TOP + BOTTOM) // 2, clipped(y_name, 30), "up")] * bool(y_name)

    def points(self, xs: Values, ys: Values) -> list[Point | None]:
        pairs = zip(xs, ys, strict=True)
        return [(self.x(x), self.y(y)) if _is_known(x) and _is_known(y) else None for x, y in pairs]

    def shade_below(self, value: float, meaning: str) -> None:
        self.box("zone", self.x.first, self.y(value), self.x.last, BOTTOM, meaning)


class Simplex(Chart):
    def __init__(self, title: str, actions: Sequence[str]) -> None:
        super().__init__(title)
        self.line("frame", [*CORNERS, CORNERS[0]])
        self.labels += [
            Label(x, y + (56 if y > 100 else -28), clipped(action, 18)) for (x, y), action in zip(CORNERS, actions)
        ]

    def points(self, shares: Sequence[Values]) -> list[Point | None]:
        def place(x: Values, axis: int) -> int:
            return round(sum(min(max(share or 0, -0.1), 1.1) * corner[axis] for share, corner in zip(x, CORNERS)))

        return [(place(x, 0), place(x, 1)) if all(map(_is_known, x)) else None for x in shares]


def _is_known(value: float | None) -> bool:
    return value is not None and abs(value) < _LARGEST
