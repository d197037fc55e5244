"""Where a claim with `over=` holds, as one table."""

from collections import defaultdict
from dataclasses import dataclass

from gdcheck.reporting.summary import Entry, Report


@dataclass
class SweepMap:
    id: str
    row_names: list[str]
    columns: list[str]  # such as "order = 2"
    rows: dict[tuple[str, ...], list[Entry | None]]  # None for a combination that was not selected


def sweep_maps(report: Report) -> list[SweepMap]:
    sweeps = defaultdict(list)
    for claim in report["claims"]:
        if claim.get("over"):
            sweeps[claim["sweep"]].append(claim)
    return [_map(name, members) for name, members in sweeps.items() if len(members) > 1]


def _map(sweep: str, members: list[Entry]) -> SweepMap:
    """The name with the fewest values runs across, since a page has more room downwards."""
    values = {name: list(dict.fromkeys(claim["over"][name] for claim in members)) for name in members[0]["over"]}
    across = min(reversed(values), key=lambda name: len(values[name])) if len(values) > 1 else None
    across = across if across and len(values[across]) <= 8 else None
    down = [name for name in values if name != across]
    columns = [f"{across} = {value}" for value in values[across]] if across else ["status"]
    rows: dict[tuple[str, ...], list[Entry | None]] = defaultdict(lambda: [None] * len(columns))
    for claim in members:
        column = values[across].index(claim["over"][across]) if across else 0
        rows[tuple(claim["over"][name] for name in down)][column] = claim
    return SweepMap(sweep, down, columns, dict(rows))
