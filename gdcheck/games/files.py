"""Games from .nfg, JSON and .npy files, or by name. A file's first characters give its format, whatever its name."""

import io
import json
import os
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.classics import CLASSICS
from gdcheck.games.game import Game, require_game_shape
from gdcheck.games.nfg import parse_nfg
from gdcheck.games.reading import contents, decoded, excerpt, payoff

FORMAT = 1
JSON_VALUES = 2 * limits.PAYOFF_ENTRIES  # the payoffs, and as many again for lists and labels


def read_game(path: str | Path) -> Game:
    """The game in a Gambit .nfg, JSON or NumPy .npy file, or in a saved counterexample."""
    with contents(path) as data:
        if data.startswith(npy.MAGIC_PREFIX):
            return _npy_game(data)
        text = decoded(data)
        start = text.lstrip()[:40]
        if start[0] in "[{":
            return _json_game(text)
        if start.upper().startswith("NFG"):
            return parse_nfg(text)
        if start.startswith("EFG"):
            raise InputError("this game is in extensive form; export its strategic form (.nfg) from Gambit")
        raise InputError(f"expected a game in .nfg, JSON or .npy format, but the file starts with {excerpt(start)}")


def load_game(name_or_path: str | Path) -> Game:
    """The game in a file or, if there is no such file, the built-in game of that name."""
    name = re.sub(r"[\s_]", "-", str(name_or_path).lower().replace("'", ""))
    if name in CLASSICS and not Path(name_or_path).is_file():
        return CLASSICS[name]
    if re.fullmatch(r"[\w-]*", name) and not os.path.lexists(name_or_path):
        raise InputError(f"{excerpt(str(name_or_path))} is neither a file nor a built-in game ({', '.join(CLASSICS)})")
    return read_game(name_or_path)


def _npy_game(data: bytes) -> Game:
    stream = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
            shape, fortran_order, dtype = read_header(stream)
    except Exception:  # NumPy evaluates the header as a Python literal, which can fail in many ways
        raise InputError("the .npy header is damaged") from None
    if dtype.kind not in "biuf":
        raise InputError(f"the array holds {dtype.name} values, not real numbers; save it with dtype=float")
    require_game_shape(shape)
    body, size = stream.read(), int(np.prod(shape)) * dtype.itemsize
    if len(body) != size:
        raise InputError(f"the header promises {size:,} bytes of payoffs, but the file has {len(body):,}")
    return Game(np.frombuffer(body, dtype).reshape([*map(int, shape)], order="F" if fortran_order else "C"))


def _json_game(text: str) -> Game:
    limits.require_at_most("JSON values", sum(map(text.count, ",[{")), JSON_VALUES)
    try:
        document = json.loads(text, parse_int=float, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    if isinstance(document, list):
        document = {"payoffs": document}
    if (version := _label(document.get("format", FORMAT))) != str(FORMAT):
        raise InputError(f"the format is {excerpt(version)}, but this gdcheck reads format {FORMAT}")
    if "payoffs" not in document and isinstance(document.get("case"), dict):
        document = {"payoffs": document["case"].get("payoffs")}
    if not isinstance(document.get("payoffs"), list):
        raise InputError('expected "payoffs": a list with one table for each player')
    players = [_label(label) for label in _list(document.get("players"), "players")]
    actions = [[_label(label) for label in _list(own, "actions")] for own in _list(document.get("actions"), "actions")]
    return Game(_json_payoffs(document["payoffs"]), _label(document.get("title")), players, actions)


def _json_payoffs(tables: list) -> Any:
    """The same lists with "1/3" read as a number, and with true and null refused."""
    level = [tables]
    while level:
        deeper = []
        for row in level:
            for i, entry in enumerate(row):
                if type(entry) is list:
                    deeper.append(entry)
                elif type(entry) is str:
                    row[i] = payoff(entry)
                elif type(entry) is not float:
                    raise InputError(f"payoffs: expected numbers, found {_kind(entry)}")
        level = deeper
    return tables


def _kind(value: Any) -> str:
    kinds: dict[type, str] = {list: "a list", dict: "an object", str: "text"}
    return kinds.get(type(value)) or json.dumps(value)


def _list(value: Any, what: str) -> list:
    if not isinstance(value, list | None):
        raise InputError(f"{what}: expected a list of labels, found {_kind(value)}")
    return value or []


def _label(value: Any) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"expected a label or a number, found {_kind(value)}")
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON can spell half a surrogate pair, which cannot be printed
    return "" if value is None else json.dumps(value).removesuffix(".0")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict:
    if len(members := dict(pairs)) < len(pairs):
        raise InputError(f"the key {excerpt(Counter(key for key, _ in pairs).most_common(1)[0][0])} is given twice")
    return members
