"""Finding the table of numbers in a text file, whichever program or spreadsheet saved it."""

import csv
import re
from dataclasses import dataclass

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.reading import excerpt

SEPARATORS = ";\t,| "  # a space stands for any run of white space
COMMENTS = ("#", "%", "//")
MISSING = {"", "na", "n/a", "#n/a", "#num!", "missing"}
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+[.,]?\d*+|[.,]\d+)([ed][-+]?\d+)?", re.IGNORECASE)
SPELLINGS = str.maketrans({",": ".", "\N{MINUS SIGN}": "-", "d": "e"})  # decimal commas, typeset minus, Fortran
TITLE_LINES = 100
SAMPLE_CELLS, SAMPLE_CHARACTERS = 8, 10_000  # how much of a line is looked at to tell numbers from a title


@dataclass(frozen=True)
class Table:
    """Rows of equally many cells, the line number of each, and a name per column (or none at all)."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]

    def numbers(self, column: int) -> tuple[list[str], np.ndarray]:
        """The column's cells in Python's spelling, and their values. A missing value is NaN."""
        cells = [row[column].strip().lower() for row in self.rows]
        cells = ["nan" if cell in MISSING else cell.translate(SPELLINGS) for cell in cells]
        values: list[float] = []
        try:
            values += (float(cell.replace("_", "?")) for cell in cells)
        except ValueError:
            row = len(values)
            found = excerpt(self.rows[row][column])
            raise InputError(f"line {self.lines[row]}, column {column + 1}: {found} is not a number") from None
        return cells, np.array(values)

    def require_one_decimal_mark(self, columns: list[int]) -> None:
        """With both marks in use, 1,000 or 1.000 could be one or a thousand."""
        cells = ((line, row[column]) for line, row in zip(self.lines, self.rows) for column in columns)
        first: dict[str, str] = {}
        for line, cell in cells:
            for mark in ",.":
                if mark in cell and mark not in first:
                    first[mark] = f"line {line} has {excerpt(cell)}"
            if len(first) == 2:
                raise InputError(f"{' but '.join(first.values())}: use one decimal mark, and no thousands separators")


def find_table(text: str, columns: int) -> Table:
    """The table that starts at the first line of numbers. `columns` is about how wide it should be."""
    limits.require_at_most("lines", text.count("\n"), 2 * limits.OUTPUT_TIMES + TITLE_LINES)
    filled = [(number, line) for number, line in enumerate(text.split("\n"), start=1) if line.strip(SEPARATORS + '"')]
    body = [(number, line) for number, line in filled if not line.lstrip(' \t"').startswith(COMMENTS)]
    for start, (_, line) in enumerate(body[:TITLE_LINES]):  # noqa: B007
        if separator := _separator_of_numbers(line, columns):
            break
    else:
        raise InputError(f"found no row of {columns} numbers: a time, and a share for each action of each player")
    limits.require_at_most("rows", len(body) - start, limits.OUTPUT_TIMES)
    lines = [number for number, _ in body[start:]]
    width = len(_trimmed(_cells(body[start][1], separator)))
    above = [re.sub(r"^\s*(#|%|//)+", "", line) for number, line in filled if number < lines[0]][-TITLE_LINES:]
    header = _header([_trimmed(_cells(line, separator)) for line in above], width)
    width = max(width, len(header))

    rows = []
    for number, line in body[start:]:
        cells = _cells(line, separator)
        if len(cells) < width or "".join(cells[width:]).strip():
            raise InputError(f"line {number}: {len(_trimmed(cells))} columns, where the table has {width}")
        rows.append(cells[:width])
    return Table(header, rows, lines)


def _cells(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split() if separator == " " else line.split(separator)
    try:
        line = " ".join(line.split()) if separator == " " else line
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell too long to be a number or a name
        return [line]


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _separator_of_numbers(line: str, columns: int) -> str:
    """The separator that cuts the line into numbers, or nothing if it is a title or a header."""
    best, most = "", 0.5
    for separator in SEPARATORS:
        sample = _cells(line[:SAMPLE_CHARACTERS], separator)[:SAMPLE_CELLS]
        cells = [cell for cell in map(str.strip, sample) if cell]
        numbers = [cell for cell in cells if len(cell) < 2 * limits.DIGITS and _is_number(cell)]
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


def _header(candidates: list[list[str]], width: int) -> list[str]:
    """The first line, going up from the numbers, that has a name for each column."""
    for names in reversed(candidates):
        if len(names) == width:
            return [name.strip() for name in names]
        if len(names) == width - 1 > 1:  # R's write.table leaves its row numbers unnamed
            return ["", *(name.strip() for name in names)]
    return []
