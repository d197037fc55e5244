"""What the symbols in a claim's formula mean. The catalogue's are in notation.toml."""

import difflib
import fnmatch
import functools
import re
import tomllib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from gdcheck.errors import InputError

Symbols = dict[str, str]  # LaTeX: words, with any LaTeX between dollar signs
_LETTER = re.compile(r"\\(?:mathrm|text)\{[^{}]*\}|_\+|\\\||G\^\*|e_[ai]|(?:\\[a-zA-Z]+|[a-zA-Z])(?:_\d|_\{KL\})?")


def standard_symbols(*names: str) -> Symbols:
    """The meanings that the catalogue gives to these symbols, for a claim's `symbols=`.

    A name is a symbol's letter in LaTeX, with or without its indices: "P", "P(t)", r"\\lambda_k".
    """
    everywhere, *works = _tables().values()
    known = _by_letter(*(work.get("*", {}) for work in reversed(works)), everywhere)
    for name in names:
        if not isinstance(name, str) or _letter(name) not in known or re.match("[a-zA-Z]{2}", name):
            near = difflib.get_close_matches(str(name), symbols := [symbol for symbol, _ in known.values()], 1)
            hint = f"did you mean {near[0]}?" if near else f"there are {', '.join(symbols)}"
            raise InputError(f"standard_symbols: the catalogue has no symbol {name}; {hint}")
    return dict(known[_letter(name)] for name in names)


def symbols_of(claim: Mapping[str, Any]) -> Symbols:
    """Of a claim as it is stored: the known symbols that its formula uses, and all that its author gave."""
    own, tables = dict(claim.get("symbols") or {}), [_tables()["everywhere"]]
    work = _tables()[work_of(claim) or "other works"]
    tables += [table for ids, table in work.items() if fnmatch.fnmatchcase(str(claim.get("id")), ids)]
    known = _by_letter(*tables, own)
    used = (known.get(letter) or known.get(letter.partition("_")[0]) for letter in letters(claim.get("formula") or ""))
    return dict(filter(None, used)) | own


def work_of(claim: Mapping[str, Any]) -> str | None:
    """Which work a claim of the catalogue is from. A user's may cite a work too, or be named like a family of ours."""
    _, *works, _ = _tables()
    is_ours = f"{str(claim.get('id')).partition('.')[0]}.py" in _catalogue_files()
    return next((work for work in works if is_ours and work in str(claim.get("source"))), None)


def letters(latex: str) -> list[str]:
    """Letters, commands and words. A number or KL below a letter may make it another symbol, as in e_1."""
    return _LETTER.findall(latex)


def _letter(symbol: str) -> str:
    found = letters(symbol)
    return "_+" if "_+" in found else next(iter(found), symbol)


def _by_letter(*tables: Symbols) -> dict[str, tuple[str, str]]:
    return {_letter(symbol): (symbol, meaning) for table in tables for symbol, meaning in table.items()}


@functools.cache
def _catalogue_files() -> set[str]:
    return {file.name for file in resources.files("gdcheck_properties").iterdir()}


@functools.cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
