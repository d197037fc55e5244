"""Games from files, or by name. A file's first bytes give its format, whatever its name."""

import difflib
import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games import arrays, tables, workbooks
from gdcheck.games.classics import CLASSICS
from gdcheck.games.game import Game, GameLike, as_game, payoff_array, written_game
from gdcheck.games.nfg import parse_nfg
from gdcheck.games.reading import contents, decoded, excerpt

FORMAT = 1
JSON_VALUES = 2 * limits.PAYOFF_ENTRIES  # the payoffs, and as many again for lists and labels
KEYS = ("format", "title", "players", "actions", "payoffs", "cells")


def read_game(path: str | Path) -> Game:
    """The game in a CSV, Excel, JSON, Gambit .nfg, .npy, .npz or .mat file, or in a saved counterexample."""
    with contents(path) as data:
        if data.startswith(npy.MAGIC_PREFIX):
            return arrays.array_game(arrays.npy_array(data))
        if re.match(rb"MATLAB \d\.\d MAT-file", data):
            return arrays.mat_game(data)
        if workbooks.is_workbook(data):
            return tables.table_game(workbooks.sheets(data))
        if data.startswith(workbooks.ZIP):
            return arrays.npz_game(workbooks.opened_archive(data))
        text = decoded(data)
        start = text.lstrip()[:40]
        if start[0] in "[{" or '"payoffs":' in text:
            return _json_game(text)
        if re.match(r"(?i)NFG\b", start):
            return parse_nfg(text)
        if start.startswith("EFG "):
            raise InputError("this game is in extensive form; export its strategic form (.nfg) from Gambit")
        return tables.text_game(text)


def load_game(name_or_path: str | Path) -> Game:
    """The game in a file or, if there is no such file, the built-in game of that name."""
    name = re.sub(r"[\s_]", "-", str(name_or_path).lower().replace("'", ""))
    if name in CLASSICS and not Path(name_or_path).is_file():
        return CLASSICS[name]
    if re.fullmatch(r"[\w-]*", name) and not os.path.lexists(name_or_path):
        raise InputError(f"{excerpt(str(name_or_path))} is neither a file nor a built-in game ({', '.join(CLASSICS)})")
    return read_game(name_or_path)


def given_game(source: GameLike | os.PathLike[str]) -> Game:
    """From an argument in Python: what `as_game` takes, a file, or the name of a built-in game."""
    return load_game(os.fspath(source)) if isinstance(source, str | os.PathLike) else as_game(source)


def _json_game(text: str) -> Game:
    limits.require_at_most("JSON values", sum(map(text.count, ",[{")), JSON_VALUES)
    try:  # numbers stay text, so that 0.1 can mean 1/10
        document = json.loads(text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_members)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    if isinstance(document, list):
        document = {"payoffs": document}
    if (version := _label(document.get("format", str(FORMAT))).removesuffix(".0")) != str(FORMAT):
        raise InputError(f"the format is {excerpt(version)}, but this gdcheck reads format {FORMAT}")
    if "payoffs" not in document and isinstance(document.get("case"), dict):
        return _counterexample_game(document)
    for key in document.keys() - KEYS:
        if meant := difflib.get_close_matches(key.lower(), set(KEYS) - document.keys(), 1, 0.8):
            raise InputError(f'the key {excerpt(key)} is unknown; write "{meant[0]}"')
    if ("payoffs" in document) == ("cells" in document):
        raise InputError('expected "payoffs", with one table for each player, or "cells", with all payoffs in each')
    if "cells" in document:
        cells, doubt = np.moveaxis(_json_cells(document["cells"]), -1, 0), ""
    else:
        cells, doubt = arrays.players_first(_json_cells(document["payoffs"]))
    labelled = document.keys() & {"format", "players", "actions"}  # by somebody who has read the manual
    return written_game(cells, *_json_labels(document)).noting(doubt="" if labelled else doubt)


def _counterexample_game(document: dict[str, Any]) -> Game:
    """Its payoffs are floats, and mean their binary values."""
    payoffs = document["case"].get("payoffs")
    if isinstance(payoffs, dict) and "matrix" not in payoffs:
        raise InputError("this counterexample's payoffs are a function of the shares, not a table")
    table = _json_cells(payoffs["matrix"] if isinstance(payoffs, dict) else payoffs)
    return with_stored_labels(Game(written_game(table).payoffs), document)


def with_stored_labels(game: Game, counterexample: dict[str, Any]) -> Game:
    """Unless the claim has changed the game's shape."""
    labels = counterexample.get("labels")
    title, players, actions = _json_labels(labels if isinstance(labels, dict) else {})
    if game.one_population:
        players, actions = [], actions[:1]
    return Game(game.payoffs, title, players, actions) if tuple(map(len, actions)) == game.shape else game


def _json_labels(document: dict[str, Any]) -> tuple[str, list[str], list[list[str]]]:
    actions = _list(document.get("actions"), "actions")
    if actions and all(isinstance(label, str) for label in actions):  # of one population
        actions = [actions]
    players = [*map(_label, _list(document.get("players"), "players"))]
    return _label(document.get("title")), players, [[*map(_label, _list(own, "actions"))] for own in actions]


def _json_cells(tables: object) -> np.ndarray:
    if not isinstance(tables, list):
        raise InputError('expected "payoffs": a list with one table for each player')
    words, level = [], [tables]
    while level:  # each word leaves a 0 behind, so that only the shape remains
        deeper = []
        for row in level:
            if set(map(type, row)) <= {str}:
                words += row
                row[:] = [0.0] * len(row)
            elif odd := [entry for entry in row if not isinstance(entry, list | str)]:
                raise InputError(f"payoffs: expected numbers, found {_kind(odd[0])}")
            else:
                deeper += [entry for entry in row if isinstance(entry, list)]
                row[:] = [entry if isinstance(entry, list) else 0.0 for entry in row]
        level = deeper
    return np.array(words, object).reshape(payoff_array(tables).shape)


def _kind(value: object) -> str:
    kinds: dict[type, str] = {list: "a list", dict: "an object", str: "one value"}
    return kinds.get(type(value)) or json.dumps(value)


def _list(value: object, what: str) -> list[object]:
    if not isinstance(value, list | None):
        raise InputError(f"{what}: expected a list of labels, found {_kind(value)}")
    return value or []


def _label(value: object) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"expected a label or a number, found {_kind(value)}")
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON can spell half a surrogate pair, which cannot be printed
    return "" if value is None else json.dumps(value)


def _members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(members := dict(pairs)) < len(pairs):
        raise InputError(f"the key {excerpt(Counter(key for key, _ in pairs).most_common(1)[0][0])} is given twice")
    return members
