"""Orbits as CSV: one row per time, holding the time and then each player's shares."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games import workbooks
from gdcheck.games.game import Game
from gdcheck.games.reading import TABLE_CELLS, contents, decoded
from gdcheck.games.ties import ROUNDING
from gdcheck.studies.orbit_files.columns import column_names, find_columns
from gdcheck.studies.orbit_files.long_table import widened
from gdcheck.studies.orbit_files.number_table import Table, find_table
from gdcheck.studies.orbit_files.resolution import Printed, resolutions


@dataclass(frozen=True, eq=False)
class Recording:
    """An orbit as another program printed it. A resolution is the most that printing can have moved the value."""

    times: np.ndarray  # (T,), increasing
    shares: list[np.ndarray]  # (T, m_k) per player, NaN after an escape
    lines: np.ndarray  # (T,): each row's line in the file, from 1
    time_resolution: np.ndarray  # like times
    share_resolution: list[np.ndarray]  # like shares
    remark: str = ""  # how the columns were read, unless plainly

    def rows(self, chosen: slice | np.ndarray) -> "Recording":
        shares, resolution = ([x[chosen] for x in part] for part in (self.shares, self.share_resolution))
        times, lines = self.times[chosen], self.lines[chosen]
        return Recording(times, shares, lines, self.time_resolution[chosen], resolution, self.remark)


def write_orbit(
    stream: TextIO, times: Sequence | np.ndarray, shares: Sequence[np.ndarray], game: Game, digits: int | None = None
) -> None:
    """Shares have `digits` significant digits. Without, they are floats that read back exactly, as float times are."""
    if (found := [np.shape(x) for x in shares]) != (needed := [(len(times), size) for size in game.shape]):
        raise InputError(f"shares: the shapes are {found}, but this game and these times need {needed}")

    def text(value: Any) -> str:
        if digits and hasattr(value, "_mpf_"):
            return value.context.nstr(value, digits, strip_zeros=False, min_fixed=-5) if value else "0"
        return f"{value:#.{digits}g}" if digits and digits < 17 and value else repr(float(value))

    def time_text(t: Any) -> str:
        """A time that is not a float has as many digits as the shares need."""
        if isinstance(t, float | int) or Fraction(short := repr(float(t))) == t or not digits:
            return repr(float(t))
        import mpmath

        with mpmath.workdps(max(digits + 5, len(short))):
            return str(mpmath.mpmathify(t))

    csv.writer(stream, lineterminator="\n").writerow(["t", *column_names(game)])
    for t, row in zip(np.asarray(times).tolist(), np.hstack(shares).tolist()):
        stream.write(",".join([time_text(t), *map(text, row)]) + "\n")


def read_orbit(path: str | Path, game: Game) -> Recording:
    """The orbit in a CSV file or a workbook. Whether its shares make sense is not judged here."""
    with contents(path) as data:
        table = widened(find_table(_text(data), 1 + sum(game.shape)), game)
        layout = find_columns(table, game)
        columns = [layout.time, *layout.shares]
        table = _without_unused_rows(table, columns)
        times, *printed = (Printed(*table.numbers(column)) for column in columns)
        table.require_one_decimal_mark(columns)
        _require_increasing(times.values, table.lines)
        _require_no_gaps(table, columns[1:], np.column_stack([column.finite for column in printed]))
    time_resolution, printed_resolution = resolutions(times, printed)
    shares, resolution = ([np.zeros((len(table.rows), m)) for m in game.shape] for _ in range(2))
    for (k, a), column, known_to in zip(layout.shares.values(), printed, printed_resolution):
        shares[k][:, a], resolution[k][:, a] = column.values, known_to
    for k, a in layout.left_out(game):
        shares[k][:, a], resolution[k][:, a] = 1 - shares[k].sum(axis=1), resolution[k].sum(axis=1) + ROUNDING
    return Recording(times.values, shares, np.array(table.lines), time_resolution, resolution, layout.remark)


def _text(data: bytes) -> str:
    if not workbooks.is_workbook(data):
        return decoded(data)
    sheets = workbooks.sheets(data)
    if len(sheets) > 1:
        raise InputError(f"the workbook has {len(sheets)} sheets in use; save the orbit's sheet alone")
    rows = next(iter(sheets.values()))
    width = max(map(len, rows))
    limits.require_at_most("cells", width * len(rows), TABLE_CELLS)
    return "\n".join("\t".join(" ".join(cell.split()) for cell in row + [""] * (width - len(row))) for row in rows)


def _without_unused_rows(table: Table, columns: list[int]) -> Table:
    """Drop the rows that are NaN throughout, time included: the rest of an array that was allocated in advance."""
    timeless = np.flatnonzero(np.isnan(table.numbers(columns[0])[1]))
    if not 0 < len(timeless) < len(table.rows):
        return table
    empty = np.all([np.isnan(table.numbers(column)[1]) for column in columns], axis=0)
    kept = np.flatnonzero(~empty)
    return Table(table.header, [table.rows[i] for i in kept], [table.lines[i] for i in kept])


def _require_no_gaps(table: Table, columns: list[int], finite: np.ndarray) -> None:
    """A row with no shares at all is an escape, but one empty cell is damage."""
    for row, share in np.argwhere(~finite & finite.any(axis=1, keepdims=True)):
        if not table.rows[row][columns[share]].strip():
            raise InputError(f"line {table.lines[row]}, column {columns[share] + 1}: a share is missing")


def _require_increasing(times: np.ndarray, lines: list[int]) -> None:
    if not (finite := np.isfinite(times)).all():
        raise InputError(f"line {lines[finite.argmin()]}: the time is missing or not finite")
    if (stalls := times[1:] <= times[:-1]).any():
        row = stalls.argmax() + 1
        hint = "drop the row or print more digits" if times[row] == times[row - 1] else "give one orbit, time first"
        raise InputError(f"line {lines[row]}: the time {times[row]:g} is not after {times[row - 1]:g}; {hint}")
