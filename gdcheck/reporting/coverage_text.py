"""How far a claim's cases went, in a few words."""

import itertools
import re
from collections import defaultdict
from typing import Any

from gdcheck.reporting.numerals import percent

Coverage = dict[str, Any]
KEY = (
    "margin: the least room that a bound had to spare, as a part of its sides. "
    "asserted: it applied in the case. nearly tight: its margin fell below 0.1."
)
_FEW_BOUNDS = 4


def reach_text(coverage: Coverage) -> str:
    horizon, parts = coverage["horizon"], []
    if horizon:
        half = f" (median {time_text(horizon['median'])}+)" * (horizon["least"] < horizon["most"])
        parts.append(f"t up to {time_text(horizon['most'])}{half}")
    parts += [f"{name} {_runs(coverage[name])}" for name in ("orders", "players", "actions") if coverage[name]]
    return ", ".join(parts if horizon else ["no orbit", *parts])


def bound_lines(coverage: Coverage, brief: bool = False) -> list[str]:
    """Of many bounds, those whose labels differ only in numbers share a line. If `brief`, all that were asserted do."""
    bounds, groups = coverage["bounds"], defaultdict(list)
    for label, counts in bounds.items():
        pattern = re.sub(r"\d+", "0", label) if len(bounds) > _FEW_BOUNDS else label
        groups[counts["asserted"] > 0, "" if brief and counts["asserted"] else pattern].append(label)

    def shares(labels: list[str], name: str) -> str:
        counts = sorted(bounds[label][name] for label in labels)
        ends = (percent(count / coverage["cases"]) if count else "0%" for count in (counts[0], counts[-1]))
        return " to ".join(dict.fromkeys(ends))

    lines = []
    for (is_asserted, pattern), labels in groups.items():
        name = _common_label(labels) if pattern or len(labels) == 1 else f"{len(labels)} bounds"
        use = f"asserted in {shares(labels, 'asserted')}, nearly tight in {shares(labels, 'tight')}"
        lines.append(f"{name}: {use if is_asserted else 'NEVER asserted'}")
    return lines


def time_text(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e6 else f"{value:.3g}"


def _common_label(labels: list[str]) -> str:
    """Such as "shares of player 1-6"."""
    columns = zip(*(re.split(r"(\d+)", label) for label in labels))
    return "".join(_runs(sorted({*map(int, column)})) if len({*column}) > 1 else column[0] for column in columns)


def _runs(values: list[int]) -> str:
    """Such as 2-6/8/12."""
    runs = ([value for _, value in run] for _, run in itertools.groupby(enumerate(values), lambda at: at[1] - at[0]))
    return "/".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
