"""Games from tables as people type them, in CSV or in a workbook."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.game import Game, written_game
from gdcheck.games.naming import in_named_order, players_in_order, words_of
from gdcheck.games.numerals import payoff
from gdcheck.games.reading import excerpt
from gdcheck.games.table_finding import DECIMAL_COMMA, Row, is_payoff, sheet_of, tables_on


@dataclass(frozen=True)
class Block:
    """A rectangle of payoffs, with the labels around it."""

    cells: np.ndarray  # of str
    lines: list[int]
    rows: list[str]
    columns: list[str]
    name: str


def text_game(text: str) -> Game:
    sheet, separator = sheet_of(text)
    return table_game({"": sheet}, commas_pair=separator == ",")


def table_game(sheets: dict[str, list[list[str]]], commas_pair: bool = True) -> Game:
    """`commas_pair`: the file's numbers have decimal points, so 3,5 in a cell is likelier two numbers than one."""
    parts = [(name or title, rows) for title, sheet in sheets.items() for name, rows in tables_on(sheet)]
    if not parts:
        raise InputError("found no payoffs; expected a table of two columns or more, JSON, .nfg, .npy, .npz or .mat")
    if len(parts) > 2:
        lines = ", ".join(str(rows[-1][0]) for _, rows in parts[:4])
        raise InputError(f"found more than two tables, which end at lines {lines}; a game has one, or one per player")
    if len(parts) == 1 and (game := _listed_game(parts[0][1])):
        return game
    blocks = [_block(name, rows) for name, rows in parts]
    limits.require_at_most("payoff entries", sum(block.cells.size for block in blocks), limits.PAYOFF_ENTRIES)
    if len(blocks) == 2:
        return _two_players(*blocks)
    return _paired(blocks[0], commas_pair) or _one_population(blocks[0])


def _block(name: str, table: list[Row]) -> Block:
    lines, cells = [line for line, _ in table], np.array([row for _, row in table], object)
    wordy = [column for column, own in enumerate(cells.T) if not any(map(is_payoff, own))]
    if len(table) > 1 and any(wordy):  # the first column of words labels the rows, and any others are notes
        cells = cells[:, [wordy[0], *(column for column in range(len(cells.T)) if column not in wordy)]]
    top, side = cells[0].tolist(), cells[1:, 0].tolist()
    # Labels may be numbers. Then the corner gives them away, or else that they count the columns, as in pandas.
    numbered = not is_payoff(top[0]) and all(map(is_payoff, [*top[1:], *side])) and len(top) > 2 and len(side) > 1
    counted = top == [*map(str, range(len(top)))] and len(side) == len(top)
    worded = not any(map(is_payoff, top))
    labelled = not any(map(is_payoff, side or top[:1]))
    has_columns = worded or numbered or counted or (labelled and not top[0])
    has_rows = labelled or numbered or (worded and not top[0])
    if worded and len(top) == len(side) + 1 and side in ([*map(str, range(n, n + len(side)))] for n in (0, 1)):
        has_rows = True
    if not cells[has_columns:, has_rows:].size:
        raise InputError(f"line {lines[0]}: expected a table of payoffs")
    rows = cells[has_columns:, 0].tolist() if has_rows else []
    return Block(cells[has_columns:, has_rows:], lines[has_columns:], rows, top[has_rows:] * has_columns, name)


def _checked_payoffs(block: Block) -> np.ndarray:
    """The payoffs with decimal points, each of them checked."""
    text = "\0".join(block.cells.flat)
    if "," in text and "." in text:
        comma, point = (next(excerpt(cell) for cell in block.cells.flat if mark in cell) for mark in ",.")
        raise InputError(f"found {comma} and {point}: use one decimal mark, and no thousands separators")
    commas = [cell for cell in block.cells.flat if "," in cell] if "," in text else []
    if commas and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        raise InputError(f"{excerpt(commas[0])} may have a decimal comma or a thousands separator; write it without")
    cells = np.array(text.replace(",", ".").replace("%", "e-2").split("\0"), object).reshape(block.cells.shape)
    for line, row, typed in zip(block.lines, cells, block.cells):
        try:
            if "_" in "".join(row) or not math.isfinite(sum(map(float, row))):
                raise ValueError
        except ValueError:
            for cell, original in zip(row, typed):
                _require_payoff(cell, original, line)
    return cells


def _require_payoff(cell: str, typed: str, line: int) -> None:
    try:
        payoff(cell)
    except InputError:
        date = "; Excel has turned it into a date, so write =1/3 for 1/3" * bool(re.match(r"\d{4}-\d\d-", cell))
        cause = f"{excerpt(typed)} is not a payoff{date}" if typed else "a payoff is missing"
        raise InputError(f"line {line}: {cause}") from None


def _paired(block: Block, commas_pair: bool) -> Game | None:
    """A table with both players' payoffs in each cell."""
    doubt = ""
    if not any(";" in cell or ("," in cell and not DECIMAL_COMMA.fullmatch(cell)) for cell in block.cells.flat):
        if not all("," in cell for cell in block.cells.flat):
            return None
        if len(block.cells) == len(block.cells.T):
            either = f"a cell such as {excerpt(block.cells[0, 0])} may be a pair of payoffs, or have a decimal comma"
            if not commas_pair:
                raise InputError(f"line {block.lines[0]}: {either}; write pairs as (3, 5), or use decimal points")
            doubt = f"{either}. It is read as a pair; write (3, 5) to settle it"
    pairs = [[cell.strip("()[]").split(";" if ";" in cell else ",") for cell in row] for row in block.cells]
    for line, row, typed in zip(block.lines, pairs, block.cells):
        for pair, cell in zip(row, typed):
            if len(pair) != 2:
                raise InputError(f"line {line}: {excerpt(cell)} is not a pair of payoffs, as other cells are")
    tables = [_checked_payoffs(replace(block, cells=own)) for own in np.moveaxis(np.array(pairs, object), -1, 0)]
    return written_game(np.array(tables), actions=[block.rows, block.columns]).noting(doubt=doubt)


def _one_population(block: Block) -> Game:
    cells = _checked_payoffs(block)
    if not len(cells) == len(cells.T) > 1:
        raise InputError(
            f"lines {block.lines[0]} to {block.lines[-1]}: one table of {len(cells)}x{len(cells.T)} payoffs, which is "
            "not square as one population's is; for two players, put an empty line between their tables"
        )
    rows = [] if _are_defaults(block.rows) else block.rows
    columns = [] if _are_defaults(block.columns) and not any(map(is_payoff, rows)) else block.columns
    doubt = ""
    if order := _places(rows, columns):
        cells = cells[:, order]
    elif rows and columns and rows != columns:
        down, across = (excerpt(", ".join(labels)) for labels in (rows, columns))
        doubt = f"the rows ({down}) and the columns ({across}) name different actions"
        if any(map(is_payoff, rows)) or any(row != column and row in columns for row, column in zip(rows, columns)):
            raise InputError(f"line {block.lines[0]}: {doubt}, but a single table is one population")
        doubt += ". A single table is read as one population; two players need two tables"
    return written_game(cells, actions=[rows or columns]).noting(doubt=doubt)


def _two_players(*blocks: Block) -> Game:
    doubt = ""
    if blocks[0].name and blocks[1].name and blocks[0].name != blocks[1].name:
        names, doubt = players_in_order([block.name for block in blocks])
        blocks = blocks if names[0] == blocks[0].name else blocks[::-1]
    first, second = blocks
    one, other = _checked_payoffs(first), _checked_payoffs(second)
    if _places(first.rows, second.rows) is None and _places(first.rows, second.columns) is not None:
        other, second = other.T, replace(second, rows=second.columns, columns=second.rows)
    if one.shape != other.shape:
        hint = "; in both, player 1 picks the row" if one.shape == other.shape[::-1] else ""
        sizes = [f"line {b.lines[0]} is {len(own)}x{len(own.T)}" for b, own in zip(blocks, (one, other))]
        raise InputError(f"the table at {sizes[0]} but that at {sizes[1]}{hint}")
    for axis, (ours, theirs) in enumerate([(first.rows, second.rows), (first.columns, second.columns)]):
        if ours and theirs and ours != theirs and not (_are_defaults(ours) and _are_defaults(theirs)):
            if (order := _places(ours, theirs)) is None:
                raise InputError(f"line {second.lines[0]}: this table names other actions than the first does")
            other = other.take(order, axis)
    actions = [[] if _are_defaults(labels) else labels for labels in (first.rows, first.columns)]
    return written_game(np.array([one, other]), actions=actions).noting(doubt=doubt)


def _listed_game(table: list[Row]) -> Game | None:
    """One line per profile: each player's action, and then each one's payoff."""
    (_, head), players = table[0], len(table[0][1]) // 2
    headed = not any(map(is_payoff, head))
    body = table[headed:]
    if not 1 < players <= limits.PLAYERS or len(head) % 2 or not (headed or not any(map(is_payoff, head[:players]))):
        return None
    actions = [[*dict.fromkeys(row[k] for _, row in body)] for k in range(players)]
    profiles = {tuple(row[:players]): (line, row[players:]) for line, row in body}
    if not len(profiles) == len(body) == math.prod(map(len, actions)) or min(map(len, actions)) < 2:
        return None
    if len(body) == len(head) and all(map(is_payoff, body[0][1])) and not re.search("(?i)pay|util|^u", head[-1]):
        return None  # as likely a matrix under the names of its actions
    actions = [own if not all(map(str.isdecimal, own)) else sorted(own, key=float) for own in actions]
    lines, rows = zip(*map(profiles.__getitem__, itertools.product(*actions)))
    cells = _checked_payoffs(Block(np.array(rows, object), [*lines], [], [], ""))
    for names in head[:players], head[players:]:
        if headed and (in_named_order(names) or names) != names:
            raise InputError(f"line {table[0][0]}: put the columns {excerpt(', '.join(names))} in the players' order")
    labels = [[] if _are_defaults(own) else own for own in actions]
    return written_game(cells.T.reshape(players, *map(len, actions)), actions=labels)


def _are_defaults(labels: Sequence[str]) -> bool:
    """Whether they are a program's default, such as 0, 1, 2 or V1, V2, V3."""
    numbers = [re.sub(r"^(V|X|Var|Column ?)(?=\d)", "", label) for label in labels]
    return any(numbers == [*map(str, range(first, first + len(labels)))] for first in (0, 1))


def _places(wanted: Sequence[str], found: Sequence[str]) -> list[int] | None:
    """Where each wanted label is, if both lists have the same distinct labels. R and people spell them freely."""
    ours, theirs = (["".join(words_of(label)) or label for label in own] for own in (wanted, found))
    if len(set(ours)) < len(ours):  # such as +1 and -1
        ours, theirs = [*wanted], [*found]
    place = {key: i for i, key in enumerate(theirs)}
    return [place[key] for key in ours] if ours and sorted(ours) == sorted(place) and len(place) == len(found) else None
