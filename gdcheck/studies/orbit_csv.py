"""Orbits as CSV: one row per time, holding the time and then each player's shares."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.games.reading import contents, decoded, excerpt
from gdcheck.studies.number_table import Table, find_table
from gdcheck.studies.resolution import Printed, resolutions

TIME = re.compile(r"(t|times?|timestamp)(\s*[(\[].*)?", re.IGNORECASE)
INDEX = re.compile(r"|unnamed: 0|index|row|id|x|\.\.\.1|#", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Recording:
    """An orbit as another program printed it. A resolution is the most that printing can have moved the value."""

    times: np.ndarray  # (T,), increasing
    shares: list[np.ndarray]  # (T, m_k) per player, NaN after an escape
    lines: np.ndarray  # (T,): each row's line in the file, from 1
    time_resolution: np.ndarray  # like times
    share_resolution: list[np.ndarray]  # like shares


def write_orbit(
    stream: TextIO, times: Sequence | np.ndarray, shares: Sequence[np.ndarray], game: Game, digits: int | None = None
) -> None:
    """Floats are written so that they read back exactly, and mpmath numbers to `digits` significant digits."""
    if (found := [np.shape(x) for x in shares]) != (needed := [(len(times), size) for size in game.shape]):
        raise InputError(f"shares: the shapes are {found}, but this game and these times need {needed}")

    def text(value: Any) -> str:
        if digits is None or not hasattr(value, "_mpf_"):
            return repr(float(value))
        return value.context.nstr(value, digits)

    csv.writer(stream, lineterminator="\n").writerow(["t", *column_names(game)])
    stream.writelines(",".join(map(text, row.tolist())) + "\n" for row in np.column_stack([times, *shares]))


def column_names(game: Game) -> list[str]:
    """Such as x1[Defect]. No spreadsheet takes that for a formula or a date, or finds a separator in it."""
    names = []
    for k, labels in enumerate(game.actions, start=1):
        own = ["x{}[{}]".format(k, re.sub(r'[\s,;|"\x00-\x1f]+', "_", label)) for label in labels]
        distinct = len(set(map(_key, own))) == len(own)
        names += own if distinct else [f"x{k}[{a}]" for a in range(1, len(own) + 1)]
    return names


def read_orbit(path: str | Path, game: Game) -> Recording:
    """The orbit in a CSV file. Whether its shares make sense is not judged here."""
    with contents(path) as data:
        table = find_table(decoded(data), 1 + sum(game.shape))
        columns = _columns(table, game)
        table = _without_unused_rows(table, columns)
        times, *shares = (Printed(*table.numbers(column)) for column in columns)
        table.require_one_decimal_mark(columns)
        _require_increasing(times.values, table.lines)
    time_resolution, share_resolution = resolutions(times, shares)

    def per_player(series: list[np.ndarray]) -> list[np.ndarray]:
        return np.split(np.column_stack(series), np.cumsum(game.shape)[:-1], axis=1)

    values = per_player([column.values for column in shares])
    return Recording(times.values, values, np.array(table.lines), time_resolution, per_player(share_resolution))


def _key(name: str) -> str:
    """What is left of a name after R's read.csv, in any case."""
    return re.sub(r"\W", ".", name.casefold())


def _columns(table: Table, game: Game) -> list[int]:
    """Where the time is, and then each share: by our own names if all are there, and else in order."""
    ours = [_key(name) for name in column_names(game)]
    keys, width = [_key(name) for name in table.header], len(table.rows[0])
    place = {key: column for column, key in enumerate(keys)}
    named = all(key in place for key in ours)
    clocks = [column for column, name in enumerate(table.header) if TIME.fullmatch(name)]
    if named and len(clocks) == 1:
        if sum(map(set(ours).__contains__, keys)) > len(ours):
            raise InputError(f"above line {table.lines[0]}: the header names a share twice")
        return [*clocks, *map(place.__getitem__, ours)]

    columns = list(range(width))
    if clocks[:1] != [0] and _starts_with_row_numbers(table):
        if width == len(ours) + 2:
            del columns[0]
        elif width == len(ours) + 1 and table.header and not clocks and INDEX.fullmatch(table.header[0]):
            raise InputError(f"line {table.lines[0]}: column 1 may hold row numbers or times; if times, name it t")
    if len(columns) != 1 + len(ours):
        hint = "; write one row per time, not one column" if len(table.rows) == 1 + len(ours) < width else ""
        raise InputError(
            f"line {table.lines[0]}: {width} columns, but a {'x'.join(map(str, game.shape))} game needs "
            f"{1 + len(ours)}: the time, and a share for each action of each player{hint}"
        )
    if named:
        shares = [place[key] for key in ours]
        return [next(column for column in columns if column not in shares), *shares]
    time = clocks[0] if len(clocks) == 1 else columns[0]
    columns.remove(time)
    for key, column in zip(ours, columns):
        # Numbered names prove nothing: another program may count from 0.
        if place.get(key, column) != column and not re.fullmatch(r"x[\d.]+", key):
            name = excerpt(table.header[place[key]])
            raise InputError(f"above line {table.lines[0]}: {name} is out of place, and other shares are not named")
    return [time, *(_by_action_label(columns, keys, game) if keys else columns)]


def _by_action_label(columns: list[int], keys: list[str], game: Game) -> list[int]:
    """Follow a header that calls a player's columns by the actions' labels, in another order."""
    ordered: list[int] = []
    for labels in game.actions:
        block = columns[len(ordered) : len(ordered) + len(labels)]
        place, wanted = {keys[column]: column for column in block}, [_key(label) for label in labels]
        ordered += [place[key] for key in wanted] if sorted(place) == sorted(wanted) else block
    return ordered


def _starts_with_row_numbers(table: Table) -> bool:
    cells = [row[0].strip() for row in table.rows]
    if table.header and INDEX.fullmatch(table.header[0]):
        return all(map(str.isdecimal, cells))
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def _without_unused_rows(table: Table, columns: list[int]) -> Table:
    """Drop the rows that are NaN throughout, time included: the rest of an array that was allocated in advance."""
    timeless = np.flatnonzero(np.isnan(table.numbers(columns[0])[1]))
    if not 0 < len(timeless) < len(table.rows):
        return table
    empty = np.all([np.isnan(table.numbers(column)[1]) for column in columns], axis=0)
    kept = np.flatnonzero(~empty)
    return Table(table.header, [table.rows[i] for i in kept], [table.lines[i] for i in kept])


def _require_increasing(times: np.ndarray, lines: list[int]) -> None:
    if not (finite := np.isfinite(times)).all():
        raise InputError(f"line {lines[finite.argmin()]}: the time is missing or not finite")
    if (stalls := times[1:] <= times[:-1]).any():
        row = stalls.argmax() + 1
        hint = "drop the row or print more digits" if times[row] == times[row - 1] else "give one orbit, time first"
        raise InputError(f"line {lines[row]}: the time {times[row]:g} is not after {times[row - 1]:g}; {hint}")
