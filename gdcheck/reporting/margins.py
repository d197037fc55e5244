"""What a claim's margins say, in words and as a histogram."""

import bisect

from gdcheck.reporting.charts import Chart, Label
from gdcheck.reporting.numerals import number, percent
from gdcheck.reporting.summary import Entry

_PREFIXES = ("", "k", "M", "G")
_FAILING = -1e-9  # in a report that judged by a fixed tolerance, margins above this held
_FLOOR = 250


def margin_remark(claim: Entry) -> tuple[str, str]:
    """A word to stand beside the worst margin, and a sentence on it."""
    margin = claim.get("worst_margin")
    if margin is None or claim.get("counterexample") or claim["status"] == "violated":
        return "", ""
    if claim["kind"] == "contract":
        return "", f"Its largest error took {percent(1 - margin)} of the error that was allowed."
    if margin > 0:
        return "", f"Even the tightest case had room to spare: its margin is {number(margin, 2)}."
    rule = "A case fails only if it falls short by more than its computation could be in error."
    if margin < 0:
        return "within error", f"The worst margin, {number(margin, 2)}, is below 0 by numerical error alone. {rule}"
    return "sides equal", f"In the tightest case the two sides are equal, as far as the arithmetic can tell. {rule}"


def histogram(counts: list[int], edges: list[float], broken: bool) -> Chart:
    """One bar for the failures, one for the margins that are 0 to within error, and one for each bin above."""
    zero = bisect.bisect_right(edges, 0) + 1
    failed = max(sum(counts[: bisect.bisect_right(edges, _FAILING)]), min(sum(counts[:zero]), 1)) if broken else 0
    bars = [failed, sum(counts[:zero]) - failed, *counts[zero:]]
    chart, width = Chart("Cases by margin", height=360), 980 // len(bars)
    chart.legend = {"bar bad": "fails", "bar even": "sides equal, to within error", "bar good": "room to spare"}
    for i, count in enumerate(bars):
        if count:
            x, top = 10 + i * width, _FLOOR - max(round(200 * count / max(bars)), 5)
            chart.box(f"bar {('bad', 'even', 'good')[min(i, 2)]}", x + 6, top, x + width - 6, _FLOOR)
            chart.labels.append(Label(x + width // 2, top - 12, _compact(count)))
    ticks = [(10 + i * width, edge) for i, edge in enumerate(edges[zero:], 3)]
    names = {10 + width // 2: "< 0", 10 + width * 3 // 2: "0"} | {x: number(edge, 1) for x, edge in ticks[::-2]}
    chart.labels += [Label(x, _FLOOR + 44, name) for x, name in names.items()]
    chart.paths.append(("frame", [[(10, _FLOOR), (990, _FLOOR)], *([(x, _FLOOR), (x, _FLOOR + 12)] for x, _ in ticks)]))
    chart.line("when", [(10 + width, 10), (10 + width, _FLOOR + 12)], "the failure line")
    chart.labels.append(Label(500, _FLOOR + 92, "margin"))
    return chart


def _compact(count: int) -> str:
    thousands = min((len(str(count)) - 1) // 3, 3)
    amount = count / 1000**thousands
    return f"{amount:.2g}{_PREFIXES[thousands]}" if amount < 10 else f"{amount:.0f}{_PREFIXES[thousands]}"
