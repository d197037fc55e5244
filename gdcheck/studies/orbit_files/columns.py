"""Which column of an orbit's table holds what."""

import itertools
import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.games.reading import excerpt
from gdcheck.games.wording import action_name, label, some
from gdcheck.studies.orbit_files.header_names import Slot, readings, slots
from gdcheck.studies.orbit_files.number_table import SPELLINGS, TIME, Table

INDEX = re.compile(r"|unnamed: 0|index|row|id|x|\.\.\.1|#", re.IGNORECASE)
SAMPLE_ROWS, SEARCHED = 9, 20_000
NEAR = 0.021  # shares that were rounded to two decimals add up to 1 within this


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


@dataclass(frozen=True)
class Layout:
    time: int
    shares: dict[int, Slot]  # by column
    remark: str = ""

    def left_out(self, game: Game) -> list[Slot]:
        return sorted(set(slots(game.shape)) - set(self.shares.values()))


def find_columns(table: Table, game: Game) -> Layout:
    """By our own names if they are there, and else by the header's words, the number of columns and their sums."""
    clocks = [column for column, name in enumerate(table.header) if TIME.fullmatch(name)]
    columns = [column for column in range(len(table.rows[0])) if any(row[column].strip() for row in table.rows)]
    clocks = [column for column in clocks if column in columns]
    if len(clocks) > 1:
        raise InputError(f"above line {table.lines[0]}: the header names the time {len(clocks)} times")
    named = _by_our_names(table, game)
    numbered = clocks[:1] != [0] and _starts_with_row_numbers(table, len(game.shape))
    others = [column for column in columns if column not in named]
    if not others:
        raise InputError(f"line {table.lines[0]}: no column holds the time")
    sample, full, reduced = _sample(table), sum(game.shape), sum(game.shape) - len(game.shape)
    if (
        numbered
        and not clocks
        and len(others) == 1 + full * (not named)
        and table.header
        and INDEX.fullmatch(table.header[0])
    ):
        raise InputError(f"line {table.lines[0]}: column 1 may hold row numbers or times; if times, name it t")
    # Row numbers are left aside, unless they turn out to be the times.
    for usable in [others[1:], others] if numbered and len(others) > 1 else [others]:
        time = clocks[0] if clocks else usable[0]
        rest = [column for column in usable if column != time]
        if not clocks and usable is not others and not (np.diff(sample[:, time]) > 0).all():
            continue
        if named:
            shares = named
        elif len(rest) == full or (len(rest) == reduced and (clocks or usable is others or len(others) != full + 1)):
            shares = _assigned(table, rest, game, sample)
        elif len(rest) < full or not (shares := _without_extras(table, rest, game, sample)):
            continue
        extra = [column for column in rest if column not in shares]
        if not clocks and any((np.diff(sample[:, column]) > 0).all() for column in extra):
            raise InputError(f"line {table.lines[0]}: more than one column could be the time; name it t in a header")
        layout = Layout(time, shares)
        return replace(layout, remark=_remark(table, game, layout, extra, bool(named)))
    hint = "; write one row per time, not one column" if len(table.rows) == 1 + full < len(columns) else ""
    if len(columns) > 1 + full and not hint:
        hint = f"; to tell them from other columns, name them t, {', '.join(map(label, column_names(game)[:2]))}, ..."
    raise InputError(
        f"line {table.lines[0]}: {len(columns)} columns, but this game ({game.size}) needs {1 + full}: the time, and "
        f"a share for each action of each player{hint}"
    )


def _by_our_names(table: Table, game: Game) -> dict[int, Slot]:
    """The shares, if the header has our name for each, or for all but one of each player's."""
    ours = dict(zip(map(_key, column_names(game)), slots(game.shape)))
    found = {column: ours[key] for column, key in enumerate(map(_key, table.header)) if key in ours}
    if len(set(found.values())) < len(found):
        raise InputError(f"above line {table.lines[0]}: the header names a share twice")
    missing = [m - sum(k == player for player, _ in found.values()) for k, m in enumerate(game.shape)]
    # Beside columns with other names, a share that is missing is more likely misspelt, or counted from 0.
    spare = sum(bool(name) and not INDEX.fullmatch(name) for name in table.header) - len(found) - 1
    return found if not any(missing) or (max(missing) == 1 and spare < sum(missing)) else {}


def _sample(table: Table) -> np.ndarray:
    """The values in a few rows from the first on, with NaN for text."""
    rows = [table.rows[i] for i in np.unique(np.linspace(0, len(table.rows) - 1, SAMPLE_ROWS).astype(int))]
    values = np.full((len(rows), len(rows[0])), np.nan)
    for i, row in enumerate(rows):
        for column, cell in enumerate(row):
            with suppress(ValueError):
                values[i, column] = float(cell.lower().translate(SPELLINGS))
    return values[np.isfinite(values).sum(axis=1) >= np.isfinite(values[0]).sum()]  # not those after an escape


def _add_up(shares: dict[int, Slot], sample: np.ndarray) -> bool:
    """Whether each player's sum to 1, at the start and mostly. A faulty orbit must still be read."""
    players, values = np.array([k for k, _ in shares.values()]), sample[:, [*shares]]
    with np.errstate(all="ignore"):
        near = np.all([abs(values[:, players == k].sum(axis=1) - 1) < NEAR for k in set(players)], axis=0)
    return bool(near[0] and near.mean() >= 0.5)


def _assigned(table: Table, columns: list[int], game: Game, sample: np.ndarray) -> dict[int, Slot]:
    """These columns hold every share, or all but one of each player's."""
    whole = len(columns) == sum(game.shape)
    plain = dict(zip(columns, slots([m - (not whole) for m in game.shape])))
    if not whole and len(columns) in game.shape and _add_up(dict.fromkeys(columns, (0, 0)), sample):
        raise InputError(
            f"line {table.lines[0]}: these shares add up to 1, as those of one player or population would; if each "
            f"player's last share is left out, name the columns as gdcheck does: t, {label(column_names(game)[0])}, ..."
        )
    try:
        found = (
            [dict(zip(columns, own)) for own in readings([table.header[c] for c in columns], game)]
            if table.header
            else []
        )
    except InputError as error:
        raise InputError(f"above line {table.lines[0]}: {error}") from None
    best = max(found, key=lambda shares: (whole and _add_up(shares, sample), shares == plain), default=plain)
    if whole and not _add_up(best, sample) and _add_up(plain, sample):
        raise InputError(f"above line {table.lines[0]}: the header shows an order in which the shares do not sum to 1")
    return best


def _without_extras(table: Table, columns: list[int], game: Game, sample: np.ndarray) -> dict[int, Slot]:
    """The one choice of columns that add up as shares do, if there is only one."""
    full = sum(game.shape)
    columns = [column for column in columns if (abs(sample[:, column] - 0.5) < 0.5 + NEAR).mean() >= 0.5]
    if len(columns) < full or math.comb(len(columns), full) * full > SEARCHED:
        return {}
    fitting = []
    for chosen in itertools.combinations(columns, full):
        with suppress(InputError):
            if _add_up(shares := _assigned(table, [*chosen], game, sample), sample):
                fitting.append(shares)
    return fitting[0] if len(fitting) == 1 else {}


def _remark(table: Table, game: Game, layout: Layout, extra: list[int], named: bool) -> str:
    def name(column: int) -> str:
        return excerpt(table.header[column]) if table.header and table.header[column] else f"column {column + 1}"

    parts = [f"not read as shares: {some([*map(name, extra)], 4)}"] * bool(extra)
    if not named and (layout.left_out(game) or [*layout.shares.values()] != slots(game.shape)):
        parts.append(some([f"{name(c)} is {action_name(game, *slot)}" for c, slot in layout.shares.items()], 6))
    return "; ".join(parts)


def _starts_with_row_numbers(table: Table, players: int) -> bool:
    cells = [row[0].strip() for row in table.rows]
    if table.header and INDEX.fullmatch(table.header[0]):
        return all(map(str.isdecimal, cells))
    if not any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1)):
        return False
    # They are whole times after all if the other cells add up as shares do: the orbit is of a larger game.
    return not np.isclose(np.nansum(_sample(table)[-1, 1:]), players, atol=1e-3)
