"""The order that names show, as do A and B, u1 and u2, or row and column."""

import re
import string
import unicodedata
from collections.abc import Sequence

from gdcheck.games.reading import excerpt

_SERIES = [
    *map(list, (string.ascii_lowercase, "xyz", "pqr", "uvw", "rc")),
    *map(str.split, ("row col", "row column", "rows cols", "rows columns", "first second third", "one two three")),
]


def words_of(name: str) -> tuple[str, ...]:
    """Such as ("player", "1", "hawk") for Player1_Hawk."""
    name = unicodedata.normalize("NFC", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def in_named_order(names: Sequence[str]) -> list[str] | None:
    """The names in the order that they show. None if they show none."""
    for words in zip(*map(words_of, names)):
        if len(set(words)) == len(names) and (ranks := ranks_of(words)):
            return [name for _, name in sorted(zip(ranks, names))]
    return None


def players_in_order(names: Sequence[str]) -> tuple[Sequence[str], str]:
    """The names of the players' tables, with a doubt if they do not show who is first."""
    if ordered := in_named_order(names):
        return ordered, ""
    return names, f"the players' tables are taken in this order: {', '.join(map(excerpt, names))}"


def ranks_of(words: Sequence[str]) -> list[int] | None:
    """The place of each word, from 0, if together they count: by number, by letter or by a custom of game theory."""
    distinct = set(words)
    if all(word.isdecimal() and len(word) < 20 for word in distinct):
        ordered = sorted(distinct, key=int)
    else:
        ordered = next((own[: len(distinct)] for own in _SERIES if distinct == set(own[: len(distinct)])), [])
    place = {word: rank for rank, word in enumerate(ordered)}
    return [place[word] for word in words] if ordered else None
