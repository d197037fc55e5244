"""What every file reader needs: bounded bytes, text, numbers, and errors that name the file."""

import csv
import io
import math
import re
import string
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError

TABLE_CELLS, TABLE_LINES = 1_100_000, 100_000  # the most in a game of CSV, or in a workbook, labels included
SEPARATORS = ";\t,| "  # a space stands for any run of white space
# A spreadsheet's #DIV/0! or #N/A is a cell, not a comment.
COMMENT = re.compile(r'[\s"]*+(?!#(?:N/A|[A-Z/0]+[!?]|#+[,;\t]))(#|%|//)+')
_SERIES = [
    *map(list, (string.ascii_lowercase, "xyz", "pqr", "uvw", "rc")),
    *map(str.split, ("row col", "row column", "rows cols", "rows columns", "first second third", "one two three")),
]


@contextmanager
def contents(path: str | Path) -> Iterator[bytes]:
    """The file's bytes. An InputError raised while they are being read gains the file's name."""
    try:
        with Path(path).expanduser().open("rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise InputError(f"the file is over the limit of {limits.FILE_BYTES:,} bytes")
        yield data
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@contextmanager
def blamed_on_the_file(cause: str) -> Iterator[None]:
    """Around a library's reader, which can fail in many ways."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception:
        raise InputError(cause) from None


def decoded(data: bytes) -> str:
    """Text with plain line ends, from what editors and Excel save: UTF-8, UTF-16 with its mark, or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        raise InputError("this is not text, nor a format that gdcheck reads; save the file as UTF-8")
    if not text.strip():
        raise InputError("the file is empty")
    return io.StringIO(text, newline=None).read()


def cells_of(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split() if separator == " " else line.split(separator)
    try:
        line = " ".join(line.split()) if separator == " " else line
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell too long to be a number or a name
        return [line]


def words_of(name: str) -> tuple[str, ...]:
    """Such as ("player", "1", "hawk") for Player1_Hawk."""
    name = unicodedata.normalize("NFC", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def in_named_order(names: Sequence[str]) -> list[str] | None:
    """The names in the order that they show, as do A and B, u1 and u2, or row and column. None if they show none."""
    for words in zip(*map(words_of, names)):
        if len(set(words)) == len(names) and (ranks := ranks_of(words)):
            return [name for _, name in sorted(zip(ranks, names))]
    return None


def ranks_of(words: Sequence[str]) -> list[int] | None:
    """The place of each word, from 0, if together they count: by number, by letter or by a custom of game theory."""
    distinct = set(words)
    if all(word.isdecimal() and len(word) < 20 for word in distinct):
        ordered = sorted(distinct, key=int)
    else:
        ordered = next((own[: len(distinct)] for own in _SERIES if distinct == set(own[: len(distinct)])), [])
    place = {word: rank for rank, word in enumerate(ordered)}
    return [place[word] for word in words] if ordered else None


def payoff(text: str) -> float:
    """A decimal or a fraction such as -1/3, rounded once."""
    top, slash, bottom = text.replace("\N{MINUS SIGN}", "-").partition("/")
    try:
        value = int(top) / int(bottom) if slash else float(top)
    except (ValueError, ArithmeticError):
        value = math.nan
    if not math.isfinite(value) or "_" in text:
        raise InputError(f"the payoff {excerpt(text)} is not a finite float64 number")
    return value


def rounded_payoffs(words: list[str]) -> np.ndarray:
    with suppress(ValueError):  # plain decimals, which are five times as quick
        if np.isfinite(values := np.fromiter(map(float, words), float)).all() and "_" not in "".join(words):
            return values
    return np.fromiter(map(payoff, words), float)


def exact_payoff(text: str) -> Fraction:
    """What `payoff` rounds. A number too small for float64 is 0 here too."""
    top, _, bottom = text.replace("\N{MINUS SIGN}", "-").partition("/")
    return Fraction(Decimal(top)) / int(bottom or 1) if payoff(text) else Fraction(0)


def excerpt(text: str) -> str:
    """The user's text, made fit for a one-line message."""
    return repr(text if len(text) <= 30 else text[:27] + "...")
