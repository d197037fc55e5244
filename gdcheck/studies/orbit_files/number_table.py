"""Finding the table of numbers in a text file, whichever program or spreadsheet saved it."""

import re
from dataclasses import dataclass

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.reading import COMMENT, SEPARATORS, cells_of, excerpt

MISSING = {"", "na", "n/a", "#n/a", "#num!", "missing"}
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+[.,]?\d*+|[.,]\d+)([ed][-+]?\d+)?", re.IGNORECASE)
TIME = re.compile(r"(t|times?|timestamp)(\s*[(\[].*)?", re.IGNORECASE)
ACTION = re.compile(r"action|strategy|variable|name|type|species", re.IGNORECASE)
# Decimal commas, a typeset minus and Fortran's exponent are numbers. Python's 1_000 is not.
SPELLINGS = str.maketrans(",\N{MINUS SIGN}d_", ".-e?")
TITLE_LINES, SPARE_COLUMNS = 100, 1000
SAMPLE_CELLS, SAMPLE_CHARACTERS = 8, 10_000  # how much of a line is looked at to tell numbers from a title


@dataclass(frozen=True)
class Table:
    """Rows of equally many cells, the line number of each, and a name per column (or none at all)."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]

    def numbers(self, column: int) -> tuple[list[str], np.ndarray]:
        """The column's cells in Python's spelling, and their values. A missing value is NaN."""
        text = "\n".join([row[column].strip() for row in self.rows]).lower().translate(SPELLINGS)
        cells = ["nan" if cell in MISSING else cell for cell in text.split("\n")]
        values: list[float] = []
        try:
            values += map(float, cells)
        except ValueError:
            row = len(values)
            found = excerpt(self.rows[row][column])
            raise InputError(f"line {self.lines[row]}, column {column + 1}: {found} is not a number") from None
        return cells, np.array(values)

    def require_one_decimal_mark(self, columns: list[int]) -> None:
        """With both marks in use, 1,000 or 1.000 could be one or a thousand."""
        texts = ["".join([row[column] for row in self.rows]) for column in columns]
        if all(any(mark in text for text in texts) for mark in ",."):
            cells = [(line, row[column]) for line, row in zip(self.lines, self.rows) for column in columns]
            firsts = sorted(next(i for i, (_, cell) in enumerate(cells) if mark in cell) for mark in ",.")
            both = " but ".join(f"line {cells[i][0]} has {excerpt(cells[i][1])}" for i in firsts)
            raise InputError(f"{both}: use one decimal mark, and no thousands separators")


def find_table(text: str, columns: int) -> Table:
    """The table that starts at the first line of numbers. `columns` is about how wide it should be."""
    limits.require_at_most("lines", text.count("\n"), limits.OUTPUT_TIMES + TITLE_LINES)
    filled = [(number, line) for number, line in enumerate(text.split("\n"), start=1) if line.strip(SEPARATORS + '"')]
    body = [(number, line) for number, line in filled if not COMMENT.match(line)]
    start, separator = _under_long_header(body[:TITLE_LINES]) or _first_row_of_numbers(body, columns)
    if not separator:
        raise InputError(f"found no row of {columns} numbers: a time, and a share for each action of each player")
    lines = [number for number, _ in body[start:]]
    first_row = cells_of(body[start][1], separator)
    if len(_trimmed(first_row)) > columns + SPARE_COLUMNS:
        raise InputError(f"line {lines[0]}: far more than {columns} columns; write one row per time, not one column")
    titles = [line for number, line in filled if number < lines[0]][-TITLE_LINES:]
    above = [line.lstrip("#%/ ") for line in titles]  # NumPy writes its header as a comment
    header = _header([_trimmed(cells_of(line, separator)) for line in above], first_row)
    width = len(header or _trimmed(first_row))

    rows = []
    for number, line in body[start:]:
        cells = cells_of(line, separator)
        if len(cells) < width or "".join(cells[width:]).strip():
            raise InputError(f"line {number}: expected {width} columns, found {len(_trimmed(cells))}: {excerpt(line)}")
        rows.append(cells[:width])
    return Table(header, rows, lines)


def _under_long_header(body: list[tuple[int, str]]) -> tuple[int, str] | None:
    """The rows of a long table can be mostly words, so it is known by its header."""
    for i, (_, line) in enumerate(body[:-1]):
        for separator in SEPARATORS:
            if is_long_header([name.strip() for name in cells_of(line[:SAMPLE_CHARACTERS], separator)]):
                return i + 1, separator
    return None


def is_long_header(names: list[str]) -> bool:
    return len(names) > 2 and any(map(TIME.fullmatch, names)) and any(map(ACTION.fullmatch, names))


def _first_row_of_numbers(body: list[tuple[int, str]], columns: int) -> tuple[int, str]:
    """And its separator. A title has fewer than half as many numbers as the last rows have."""
    last = [_sample(line, separator)[1] for _, line in body[-3:] for separator in SEPARATORS]
    usual = min(columns, max([2, *map(len, last)]))
    separators = (_separator_of_numbers(line, usual) for _, line in body[:TITLE_LINES])
    return next(((i, found) for i, found in enumerate(separators) if found), (0, ""))


def _sample(line: str, separator: str) -> tuple[list[str], list[str]]:
    """The line's first cells, and the numbers among them."""
    cells = [cell for cell in map(str.strip, cells_of(line[:SAMPLE_CHARACTERS], separator)[:SAMPLE_CELLS]) if cell]
    return cells, [cell for cell in cells if len(cell) < 2 * limits.DIGITS and _is_number(cell)]


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell.strip()), 0)]


def _separator_of_numbers(line: str, columns: int) -> str:
    """The separator that cuts the line into numbers, or nothing if it is a title or a header."""
    best, most = "", 0.5
    for separator in SEPARATORS:
        cells, numbers = _sample(line, separator)
        if 2 * len(numbers) <= min(columns, SAMPLE_CELLS):
            continue
        # pandas names columns 0, 1, 2, ... by default, and a header may name actions by number: t, 1, 2, 1, 2.
        counts_columns = len(cells) > 2 and cells == [str(i) for i in range(len(cells))]
        if counts_columns or (cells[0] != numbers[0] and all(map(str.isdigit, numbers))):
            return ""
        if len(numbers) / len(cells) > most:
            best, most = separator, len(numbers) / len(cells)
    return best


def _is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or cell.lower().lstrip("+-") in ("nan", "inf", "na")


def _header(above: list[list[str]], first_row: list[str]) -> list[str]:
    """Of the lines with a name for each column, the last that names the time, or else the last."""
    width, headers = len(_trimmed(first_row)), []
    for names in reversed(above):
        if width <= len(names) <= len(first_row):
            headers.append([name.strip() for name in names])
        elif len(names) == width - 1 > 1:  # R's write.table leaves its row numbers unnamed
            headers.append(["", *(name.strip() for name in names)])
    return max(headers, key=lambda names: any(map(TIME.fullmatch, names)), default=[])
