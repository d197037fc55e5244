"""A stored case as tables: the game, the start and the parameters."""

import functools
import itertools
import math
import operator
from dataclasses import dataclass
from typing import Any

from gdcheck.reporting.numerals import clipped, counted, number, telling_digits
from gdcheck.wording import dynamics_words, fact_words, game_words, numerals

_LABEL, _PAPER = 40, 80  # characters


@dataclass
class Names:
    players: list[str]
    actions: list[list[str]]

    @classmethod
    def of(cls, sizes: list[int], labels: dict[str, Any] | None) -> "Names":
        """A game's own labels, unless the claim has changed its shape."""
        if labels and [len(actions) for actions in labels["actions"][: len(sizes)]] == sizes:
            players = [clipped(labels["players"][k], _LABEL) for k in range(len(sizes))]
            return cls(players, [[clipped(action, _LABEL) for action in actions] for actions in labels["actions"]])
        players = [f"Player {k + 1}" for k in range(len(sizes))] if len(sizes) > 1 else ["Population"]
        return cls(players, [[str(a + 1) for a in range(m)] for m in sizes])

    def action(self, k: int, a: int) -> str:
        """Outside a table, where a bare number would read as a value."""
        return f"action {label}" if (label := self.actions[k][a]).isdigit() else label


@dataclass
class Table:
    caption: str
    head: list[str]
    rows: list[list[str]]  # each starts with its heading


@dataclass
class Sheet:
    title: str
    size: str
    reading: str  # how to read the payoffs
    payoffs: list[Table]
    start: Table
    start_reading: str
    at_rest: bool
    parameters: list[tuple[str, str]]
    facts: list[tuple[str, str]]


def counterexample_sheet(stored: dict[str, Any], room: int, digits: int) -> Sheet:
    """Of an implementation, the call that went wrong."""
    case = stored["case"] | (stored.get("asked") or {}) | {"facts": stored["case"].get("facts")}
    case |= {"times": stored["doubt"]["times"]} if stored.get("doubt") else {}
    return case_sheet(case, stored.get("labels"), room, digits, stored.get("solved"))


def case_sheet(
    case: dict[str, Any],
    labels: dict[str, Any] | None,
    room: int,
    digits: int,
    solved: list[dict[str, Any]] | None = None,
) -> Sheet:
    """`room` is the most payoffs to show, and `digits` the least digits of a number.

    `solved` holds the fields in which each orbit that the claim solves is not the case. The first is shown.
    """
    case, *others = [case | changed for changed in solved or [{}]]
    written = functools.partial(number, digits=digits)
    sizes = [len(x) for x in case["x0"]]
    names, payoffs, times = Names.of(sizes, labels), case["payoffs"], case["times"]
    tables: list[Table] = []
    if payoffs is None:
        reading = "The payoffs are not stored."
    elif isinstance(payoffs, dict) and "matrix" not in payoffs:
        reading = game_words(payoffs, written)
    elif isinstance(payoffs, dict):
        against_itself = Names([*names.players, "opponent"], names.actions * 2)
        reading, tables = _payoffs([payoffs["matrix"]], against_itself, room, digits)
        reading = f"One population plays itself. A cell is the payoff of its row against its column. {reading}"
    else:
        reading, tables = _payoffs(payoffs, names, room, digits)
        reading = "A cell lists the payoffs in the order of the players. " * (len(sizes) > 1) + reading
    start = _start(case, names, digits)
    span = f"{len(times)} points, {number(times[0], digits)} to " * (len(times) > 1) + number(times[-1], digits)
    dynamics = dynamics_words(case["dynamics"], written) + " The claim solves no orbit of these." * (solved == [])
    parameters = [("dynamics", dynamics), ("times", span)]
    for other in others:
        changed = ", ".join(name for name in other if other[name] != case[name])
        parameters.append(("also solved", f"With other {changed}. {dynamics_words(other['dynamics'], written)}"))
    return Sheet(
        str((labels or {}).get("title") or ""),
        " \N{MULTIPLICATION SIGN} ".join(map(str, sizes)) if len(sizes) > 1 else counted(sizes[0], "action"),
        reading,
        tables,
        start,
        "y holds the scores: each share is proportional to exp(rate \N{MULTIPLICATION SIGN} its score)."
        * any(name.startswith("y") for name in start.head),
        len(start.head) == 2 and not isinstance(case["dynamics"], list) and case["dynamics"].get("order", 1) > 1,
        parameters,
        [(name, clipped(words, room * 2)) for name, words in fact_words(case.get("facts") or {}, written).items()],
    )


def _payoffs(payoffs: list[Any], names: Names, room: int, digits: int) -> tuple[str, list[Table]]:
    """Player 1 picks the row, player 2 the column, and the others the table."""
    sizes = [len(actions) for actions in names.actions]
    side = max(math.isqrt(room // len(payoffs)), 2)
    columns = [(b,) for b in range(min(sizes[1], side))] if len(sizes) > 1 else [()]
    rows = range(min(sizes[0], side))
    most = max(room // (len(payoffs) * len(rows) * len(columns)), 1)
    others = list(itertools.islice(itertools.product(*map(range, sizes[2:])), min(most, 9)))
    profiles = [(a, *b, *rest) for rest in others for a in rows for b in columns]
    cells = {profile: [functools.reduce(operator.getitem, profile, u) for u in payoffs] for profile in profiles}
    digits = max(telling_digits(own, digits) for own in zip(*cells.values()))
    texts = {profile: ", ".join(number(u, digits) for u in cell) for profile, cell in cells.items()}
    head = [" \\ ".join(names.players[:2]), *(names.actions[1][b[0]] if b else "payoff" for b in columns)]
    tables = [
        Table(
            ", ".join(f"{names.players[k]} plays {names.action(k, a)}" for k, a in enumerate(rest, start=2)),
            [head[0], *head[1:][block]],
            [[names.actions[0][a], *(texts[a, *b, *rest] for b in columns[block])] for a in rows],
        )
        for rest in others
        for block in _blocks(len(columns), max(map(len, [*head[1:], *texts.values()])))
    ]
    total = math.prod(sizes)
    return f"Shown: {len(cells):,} of {total:,} cells." if len(cells) < total else "", tables


def _blocks(columns: int, width: int) -> list[slice]:
    """Paper does not scroll, so a wide table is cut into several."""
    each = math.ceil(columns / math.ceil(columns / max(_PAPER // (width + 3), 1)))
    return [slice(first, first + each) for first in range(0, columns, each)]


def _start(case: dict[str, Any], names: Names, digits: int) -> Table:
    columns = {"shares x(0)": case["x0"]}
    if case.get("velocity"):
        columns["velocity x\N{PRIME}(0)"] = case["velocity"]
    for r, derivative in enumerate(
        itertools.zip_longest(*(jet or () for jet in case.get("derivatives") or ())), start=1
    ):
        columns["y" + "\N{PRIME}" * r + "(0)"] = derivative
    rows = [
        [player, *(_value(column[k], digits) for column in columns.values())] for k, player in enumerate(names.players)
    ]
    return Table("", ["", *columns], rows)


def _value(value: Any, digits: int) -> str:
    return "" if value is None else numerals(value, functools.partial(number, digits=digits))
