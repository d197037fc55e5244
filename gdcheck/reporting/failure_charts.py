"""The charts that show how a counterexample fails."""

from typing import Any

from gdcheck.reporting.case_sheet import Names
from gdcheck.reporting.charts import Chart, Plane, Point, Simplex, Values
from gdcheck.reporting.failure_text import side_names
from gdcheck.reporting.numerals import number

_SHOWN_PLAYERS, _SHOWN_ACTIONS = 4, 6
_OBSERVED = "the implementation"

Orbit = dict[str, Any]  # times, and shares[k][row][action]


def side_charts(failure: dict[str, Any]) -> list[Chart]:
    """Both sides, and the margin, which shows a gap that is too small to see between them."""
    series = failure.get("series") or {}
    if len(series.get("left") or ()) < 2:
        return []
    left, right, margins = series["left"], series["right"], series.get("margins")
    times, name = (series["times"], "time t") if series.get("times") else (range(1, len(left) + 1), "row of the bound")
    both = Plane("The two sides", times, [*left, *right], name, log=bool(series.get("log_time")))
    styles = ("c1 dashed", "c0") if "allowance" in failure else ("c0", "c1 dashed")  # as in the orbit's charts
    _with_violation(both, times, failure["row"], *zip(styles, (left, right), side_names(failure)))
    if not margins:
        return [both]
    known = [0, *(margin for margin in margins if margin is not None)]
    room = Plane("The margin between them", times, [*known, min(known) - (max(known) - min(known)) / 10], name)
    room.shade_below(0, "the claim fails")
    _with_violation(room, times, failure["row"], ("c0", margins, "margin"))
    return [both, room]


def value_chart(failure: dict[str, Any]) -> list[Chart]:
    """The two sides of a bound that does not run over time."""
    if any(failure.get(name) is None for name in ("left", "right")):
        return []
    values = [float(failure["left"]), float(failure["right"])]
    chart = Plane("The two sides", [], [0, *values], "")
    for style, place, value, name in zip(("c0", "c1"), (-0.4, 0.4), values, side_names(failure)):
        chart.line(style, stem := chart.points([place, place], [0, value]), name)
        chart.dots(f"{style} start", stem[1:])
    return [chart]


def _with_violation(chart: Plane, times: Values, row: int, *curves: tuple[str, Values, str]) -> None:
    worst = []
    for style, values, meaning in curves:
        chart.samples(style, points := chart.points(times, values), meaning)
        worst.append(points[row])
    chart.line("gap", worst)
    chart.dots("worst", worst, "the worst point")


def orbit_charts(stored: dict[str, Any], title: str = "The orbit") -> list[Chart]:
    """On the square or the simplex where the orbit fits one. A path hides its speed, so two orbits get time too."""
    true, observed = stored.get("orbit"), stored.get("observed")
    orbits = {style: orbit for style, orbit in (("true", true), ("observed", observed)) if orbit and orbit["times"]}
    if not orbits:
        return []
    sizes = [len(shares[0]) for shares in next(iter(orbits.values()))["shares"]]
    names, time = Names.of(sizes, stored.get("labels")), (stored.get("failure") or {}).get("time")
    charts: list[Chart] = []
    if true and true.get("log_time"):  # the points are too far apart to show a path
        return [_shares_over_time(k, names, orbits, time) for k in range(len(sizes[:_SHOWN_PLAYERS]))]
    if sizes == [2, 2]:
        across, up = (f"{player}: {names.action(k, 0)}" for k, player in enumerate(names.players))
        square = Plane(f"{title}, in shares", [0, 1], [0, 1], across, up, square=True)
        paths = {s: square.points(*([x[0] for x in own] for own in orbit["shares"])) for s, orbit in orbits.items()}
        charts.append(_with_paths(square, paths, orbits, time))
    for k, size in enumerate(sizes[:_SHOWN_PLAYERS]):
        if size == 3:
            simplex = Simplex(f"{title}: {names.players[k]}", [names.action(k, a) for a in range(3)])
            paths = {style: simplex.points(orbit["shares"][k]) for style, orbit in orbits.items()}
            charts.append(_with_paths(simplex, paths, orbits, time))
        if observed or not (size == 3 or sizes == [2, 2]):
            charts.append(_shares_over_time(k, names, orbits, time))
    if len(sizes) > _SHOWN_PLAYERS:
        charts[-1].title += f" ({len(sizes) - _SHOWN_PLAYERS} more not drawn)"
    return charts


def _with_paths(chart: Chart, paths: dict[str, list[Point | None]], orbits: dict[str, Orbit], time: Any) -> Chart:
    for style, points in paths.items():
        if style == "observed":
            chart.samples("c1 dashed", points, _OBSERVED)
        else:
            chart.line("c0", points, "the true orbit" if len(paths) > 1 else "")
    chart.dots("start", next(iter(paths.values()))[:1], "start")
    for style, points in paths.items():
        times = orbits[style]["times"]
        if time is not None and times[0] <= time <= times[-1]:
            nearest = min(range(len(times)), key=lambda row: abs(times[row] - time))
            chart.dots("worst", [points[nearest]], f"t = {number(time, 4)}")
    return chart


def _shares_over_time(k: int, names: Names, orbits: dict[str, Orbit], time: Any) -> Chart:
    actions, first = names.actions[k], next(iter(orbits.values()))["shares"][k]
    largest = sorted(range(len(actions)), key=lambda a: -max(x[a] or 0 for x in first))[:_SHOWN_ACTIONS]
    part = f", the {len(largest)} largest of {len(actions)}" * (len(largest) < len(actions))
    span = [t for orbit in orbits.values() for t in (orbit["times"][0], orbit["times"][-1])]
    chart = Plane(
        f"Shares: {names.players[k]}{part}",
        span,
        [0, 1],
        "time t",
        log=any(orbit.get("log_time") for orbit in orbits.values()),
    )
    for style, orbit in orbits.items():
        for colour, a in enumerate(sorted(largest)):
            points = chart.points(orbit["times"], [x[a] for x in orbit["shares"][k]])
            if style == "observed":
                chart.samples(f"c{colour} dashed", points)
            elif len(points) == 1:
                chart.dots(f"c{colour} start", points, names.action(k, a))
            else:
                chart.line(f"c{colour}", points, names.action(k, a))
    chart.legend |= {"dashed": _OBSERVED} if "observed" in orbits else {}
    if time is not None and min(span) <= time <= max(span):
        chart.line("when", chart.points([time, time], [0, 1]), f"t = {number(time, 4)}")
    return chart
