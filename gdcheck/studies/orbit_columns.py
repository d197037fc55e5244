"""Which column of an orbit's table holds what."""

import re

import numpy as np

from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.games.reading import excerpt
from gdcheck.studies.number_table import TIME, Table

INDEX = re.compile(r"|unnamed: 0|index|row|id|x|\.\.\.1|#", re.IGNORECASE)


def column_names(game: Game) -> list[str]:
    """Such as x1[Defect]. No spreadsheet takes that for a formula or a date, or finds a separator in it."""
    names = []
    for k, labels in enumerate(game.actions, start=1):
        own = ["x{}[{}]".format(k, re.sub(r'[\s,;|"\x00-\x1f]+', "_", label)) for label in labels]
        distinct = len(set(map(_key, own))) == len(own)
        names += own if distinct else [f"x{k}[{a}]" for a in range(1, len(own) + 1)]
    return names


def _key(name: str) -> str:
    """What is left of a name after R's read.csv, in any case."""
    return re.sub(r"\W", ".", name.casefold())


def find_columns(table: Table, game: Game) -> list[int]:
    """Where the time is, and then each share: by our own names if all are there, and else in order."""
    ours = [_key(name) for name in column_names(game)]
    keys = [_key(name) for name in table.header]
    place = {key: column for column, key in enumerate(keys)}
    named = all(key in place for key in ours)
    clocks = [column for column, name in enumerate(table.header) if TIME.fullmatch(name)]
    if named and len(clocks) == 1:
        if sum(map(set(ours).__contains__, keys)) > len(ours):
            raise InputError(f"above line {table.lines[0]}: the header names a share twice")
        return [*clocks, *map(place.__getitem__, ours)]

    columns = [column for column in range(len(table.rows[0])) if any(row[column].strip() for row in table.rows)]
    width = len(columns)
    if clocks[:1] != [0] and _starts_with_row_numbers(table, len(game.shape)):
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
    time = next((column for column in clocks if column in columns), columns[0])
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


def _starts_with_row_numbers(table: Table, players: int) -> bool:
    cells = [row[0].strip() for row in table.rows]
    if table.header and INDEX.fullmatch(table.header[0]):
        return all(map(str.isdecimal, cells))
    if not any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1)):
        return False
    # They are whole times after all if the other cells add up as shares do: the orbit is of a larger game.
    last = Table([], table.rows[-1:], table.lines[-1:])
    return not np.isclose(sum(last.numbers(column)[1][0] for column in range(1, len(last.rows[0]))), players, atol=1e-3)
