"""How far a claim's cases reached, in a few words."""

from typing import Any

from gdcheck.reporting.numerals import percent

Coverage = dict[str, Any]


def reach_text(coverage: Coverage) -> str:
    horizon, parts = coverage["horizon"], []
    if horizon:
        half = f" (median {_time(horizon['median'])}+)" * (horizon["least"] < horizon["most"])
        parts.append(f"t up to {_time(horizon['most'])}{half}")
    parts += [f"{name} {_span(coverage[name])}" for name in ("orders", "players", "actions") if coverage[name]]
    return ", ".join(parts if horizon else ["no orbit", *parts])


def bound_lines(coverage: Coverage, brief: bool = False) -> list[str]:
    """If `brief`, the bounds share one line, without their labels."""
    shares = {
        label: [percent(counts[name] / coverage["cases"]) if counts[name] else "0%" for name in ("asserted", "tight")]
        for label, counts in coverage["bounds"].items()
    }
    if brief and shares:
        asserted, tight = map(" ".join, zip(*shares.values()))
        return [f"asserted in {asserted}, nearly tight in {tight}"]
    return [
        f"{label}: NEVER asserted" if asserted == "0%" else f"{label}: asserted in {asserted}, nearly tight in {tight}"
        for label, (asserted, tight) in shares.items()
    ]


def _time(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e6 else f"{value:.3g}"


def _span(values: list[int]) -> str:
    is_run = len(values) > 1 and values[-1] - values[0] == len(values) - 1
    return f"{values[0]}-{values[-1]}" if is_run else "/".join(map(str, values))
