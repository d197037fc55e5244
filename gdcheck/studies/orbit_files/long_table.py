"""Orbits in long format, as R's tidyverse and pandas' melt write them: one row for each share at each time."""

import re

from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.games.reading import excerpt
from gdcheck.studies.orbit_files.number_table import ACTION, TIME, Table, is_long_header

PLAYER = re.compile(r"player|population|pop|agent|role|group", re.IGNORECASE)
SHARE = re.compile(r"shares?|value|x|p|freq(uency)?|prob(ability)?|proportion|fraction", re.IGNORECASE)


def widened(table: Table, game: Game) -> Table:
    """A long table with one row per time, under names such as 'player 1 Hawk'. Any other table as it is."""
    if not (columns := _long_columns(table, game)):
        return table
    time, *keys, share = columns
    by_time: dict[str, dict[str, str]] = {}
    lines: dict[str, int] = {}
    for line, row in zip(table.lines, table.rows):
        t, name = row[time].strip(), " ".join(row[key].strip() for key in keys)
        lines.setdefault(t, line)
        if name in (shares := by_time.setdefault(t, {})):
            raise InputError(f"line {line}: {excerpt(name)} has a second share at time {excerpt(t)}; give one orbit")
        shares[name] = row[share]
    names = [*dict.fromkeys(name for shares in by_time.values() for name in shares)]
    for t, shares in by_time.items():
        if len(shares) < len(names):
            missing = next(name for name in names if name not in shares)
            raise InputError(f"line {lines[t]}: {excerpt(missing)} has no share at time {excerpt(t)}")
    rows = [[t, *map(shares.__getitem__, names)] for t, shares in by_time.items()]
    return Table(["t", *names], rows, [*lines.values()])


def _long_columns(table: Table, game: Game) -> list[int]:
    """The time, the player if there is such a column, the action and the share."""
    if not is_long_header(table.header):
        first = [row[0] for row in table.rows]
        usual = len(table.rows[0]) == 3 + (len(game.shape) > 1)
        return [*range(len(table.rows[0]))] if usual and first.count(first[0]) == sum(game.shape) > 1 else []
    time, player, action, share = (
        [column for column, name in enumerate(table.header) if pattern.fullmatch(name)][:1]
        for pattern in (TIME, PLAYER, ACTION, SHARE)
    )
    if len({row[time[0]] for row in table.rows}) == len(table.rows):  # a wide table, with a column of names
        return []
    rest = [column for column, name in enumerate(table.header) if name and column not in time + player + action]
    if not share and len(rest) != 1:
        raise InputError(f"above line {table.lines[0]}: name the column of shares 'share'")
    return time + player + action + (share or rest)
