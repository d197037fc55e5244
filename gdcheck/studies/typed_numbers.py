"""Numbers and vectors as people type them on a command line. They are read exactly, as fractions."""

import contextlib
import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.reading import excerpt

_NUMBER = re.compile(r"[-+]?(\d+/\d+|(\d+\.?\d*+|\.\d+)(e[-+]?\d{1,3})?)", re.IGNORECASE)
_BETWEEN_PLAYERS = re.compile(r"[;|]|[\])]\s*,?\s*[\[(]")


def number(option: str, text: str) -> Fraction:
    """Such as 0.25, 2.5e-1, 1/4 or 25%."""
    plain = text.strip().replace("\N{MINUS SIGN}", "-")
    with contextlib.suppress(ArithmeticError, ValueError):
        if _NUMBER.fullmatch(plain.removesuffix("%")):
            value = Fraction(plain.removesuffix("%")) / (100 if plain.endswith("%") else 1)
            if float(value) or not value:
                return value
    raise InputError(f"{option}: {excerpt(text)} is not a finite float64 number")


def numbers(option: str, text: str) -> list[Fraction]:
    return [number(option, word) for word in re.findall(r"[^\s,;()\[\]]+", re.sub(r"\s*/\s*", "/", text))]


def orders(texts: Sequence[str]) -> list[int]:
    found: list[int] = []
    for word in re.findall(r"[^\s,;]+", " ".join(texts)) or texts:
        if not (span := re.fullmatch(r"(\d{1,9})(?:(?:-|:|\.\.)(\d{1,9}))?", word)):
            raise InputError(f"--order: expected whole numbers such as 2, 1,2,3 or 1-3, not {excerpt(word)}")
        first, last = sorted([int(span[1]), int(span[2] or span[1])])
        limits.require_at_most("--order", last, limits.ORDER)
        found += range(first, last + 1)
    return list(dict.fromkeys(found))


def per_player(option: str, texts: Sequence[str], sizes: Sequence[int], layers: int = 1) -> list[list[Fraction]]:
    """Each player's numbers: one per action, up to `layers` times over.

    One list alone holds all the players' numbers in a row, or else serves for each player.
    """
    parts = [part for text in texts for part in _BETWEEN_PLAYERS.split(text) if part.strip()]
    lists = [[] if part.strip().lower() == "uniform" else numbers(option, part) for part in parts]
    if len(lists) == 1 and len(lists[0]) == sum(sizes):
        if layers > 1 and set(sizes) == {sizes[0]} and 1 < len(sizes) <= layers:
            raise InputError(f"{option}: these could be one player's numbers or all players'; put ; between players")
        lists = [lists[0][end - m : end] for m, end in zip(sizes, accumulate(sizes))]
    elif len(lists) == 1:
        lists, parts = lists * len(sizes), parts * len(sizes)
    if len(lists) != len(sizes):
        raise InputError(f"{option}: has {len(lists)} lists for {len(sizes)} players; put ; between players")
    for k, m in enumerate(sizes):
        if not lists[k] and option == "--start" and parts[k].strip().lower() == "uniform":
            lists[k] = [Fraction(1, m)] * m
        if len(lists[k]) not in range(m, layers * m + 1, m):
            each = f", for each of up to {layers} derivatives" if layers > 1 else ""
            raise InputError(f"{option}: player {k + 1} needs {m} numbers{each}, and has {len(lists[k])}")
    return lists
