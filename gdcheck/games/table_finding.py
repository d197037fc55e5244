"""Finding the tables of payoffs in a text or on a sheet, among titles, notes and gaps."""

import itertools
import re
from collections.abc import Iterator

from gdcheck import limits
from gdcheck.games.reading import COMMENT, SEPARATORS, TABLE_CELLS, TABLE_LINES, cells_of

_NUMBER = r"[-+\N{MINUS SIGN}]?(?:\d++/\d++|(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?%?)"
PAYOFFS = re.compile(rf"[(\[]?\s*+{_NUMBER}(?:\s*+[,;]\s*+{_NUMBER})?\s*+[)\]]?")  # one, or a pair
DECIMAL_COMMA = re.compile(r"[-+\N{MINUS SIGN}]?\d*,\d+([eE][-+]?\d+)?%?")
SAMPLE_LINES, SAMPLE_CHARACTERS = 200, 2_000

Row = tuple[int, list[str]]  # with its line, from 1


def sheet_of(text: str) -> tuple[list[list[str]], str]:
    """The cells of each line, and the separator that cuts the lines into payoffs best."""
    limits.require_at_most("lines", text.count("\n"), TABLE_LINES)
    limits.require_at_most("cells", max(map(text.count, ";\t,|")), TABLE_CELLS)
    # Brackets keep a pair together, as quotes do.
    lines = [line if '"' in line else re.sub(r"\([^()]*+\)", r'"\g<0>"', line) for line in text.split("\n")]
    lines = [line.lstrip("#%/ ") if COMMENT.match(line) and not re.search(r"\d", line) else line for line in lines]
    lines = ["" if COMMENT.match(line) else line for line in lines]
    sample = [line[:SAMPLE_CHARACTERS] for line in filter(str.strip, lines[:SAMPLE_LINES])]

    def fit(separator: str) -> tuple[int, float]:
        """How many lines it cuts into two payoffs or more, and the part of their cells that are payoffs."""
        marks = [[is_payoff(cell) for cell in cells_of(line, separator) if cell.strip()] for line in sample]
        cut = [*itertools.chain(*(found := [row for row in marks if sum(row) > 1]))]
        return len(found), (separator in ";\t") + sum(cut) / max(len(cut), 1)

    separator = max(SEPARATORS, key=fit)
    if separator == " ":
        limits.require_at_most("cells", len(text.split(maxsplit=TABLE_CELLS)), TABLE_CELLS)
    return [cells_of(line, separator) for line in lines], separator


def is_payoff(cell: str) -> bool:
    return bool(PAYOFFS.fullmatch(cell := cell.strip()) or DECIMAL_COMMA.fullmatch(cell))


def tables_on(sheet: list[list[str]]) -> Iterator[tuple[str, list[Row]]]:
    """Tables with their titles. Lines without payoffs part those above each other, and empty columns those beside."""
    above: list[Row] = []
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in enumerate(sheet, start=1)]
    rows = _without_stray_gaps(rows)
    in_tables = _lines_of_tables(rows)
    for numeric, group in itertools.groupby(rows, lambda row: row[0] in in_tables):
        if not numeric:
            above = [row for row in group if any(row[1])][-2:]
            continue
        body = [*group]
        width = max(len(cells) for _, cells in body)
        limits.require_at_most("cells", width * len(body), TABLE_CELLS)
        used = [any(column) for column in itertools.zip_longest(*(cells for _, cells in body))]
        spans = [found.span() for found in re.finditer("x+", "".join(" x"[filled] for filled in used))]
        if len(spans) > 1 and min(end - start for start, end in spans) == 1:  # a margin, or a gap in one table
            spans = [(spans[0][0], spans[-1][1])]
        for start, end in spans:
            heads = [(line, cells[start:end]) for line, cells in above if any(cells[start:end])]
            kept = [column for column in range(start, end) if used[column]]
            table = [(line, [cells[c] if c < len(cells) else "" for c in kept]) for line, cells in body]
            if heads and sum(map(bool, heads[-1][1])) >= max(2, len(kept) - 1):
                line, names = heads.pop()
                names = [""] * (end - start - len(names)) + names  # R leaves out the corner
                table.insert(0, (line, [names[c - start] for c in kept]))
            yield " ".join(heads[-1][1]).strip() if heads else "", table
        above = []


def _without_stray_gaps(rows: list[Row]) -> list[Row]:
    """An empty line does not part two tables if it follows every line, or if rows with new labels go on below it."""
    if not any(any(cells) for _, cells in rows[1::2]):  # as the csv module writes on Windows
        return rows[::2]
    kept: list[Row] = []
    labels: set[str] = set()
    for line, cells in rows:
        if cells and cells[0] and not is_payoff(cells[0]) and len(cells) > 2 and all(map(is_payoff, cells[1:3])):
            while labels and cells[0] not in labels and not any(kept[-1][1]):
                kept.pop()
            labels.add(cells[0])
        kept.append((line, cells))
    return kept


def _lines_of_tables(rows: list[Row]) -> set[int]:
    """A title may have a number in it, but a row has two. A damaged row is known by the row that it touches."""
    numbers = [0, *(len([*itertools.islice(filter(is_payoff, cells), 2)]) for _, cells in rows), 0]
    filled = [0, *(len(cells) - cells.count("") for _, cells in rows), 0]

    def is_damaged(i: int) -> bool:
        if numbers[i]:
            return any(numbers[j] == 2 and filled[i] >= filled[j] - 1 for j in (i - 1, i + 1))
        return numbers[i - 1] == 2 and filled[i] == filled[i - 1] and not filled[i + 1]

    return {line for i, (line, _) in enumerate(rows, start=1) if numbers[i] == 2 or is_damaged(i)}
