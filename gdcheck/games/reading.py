"""What every file reader needs: bounded bytes, text, cells, and errors that name the file."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gdcheck import limits
from gdcheck.errors import InputError

TABLE_CELLS, TABLE_LINES = 1_100_000, 100_000  # the most in a game of CSV, or in a workbook, labels included
SEPARATORS = ";\t,| "  # a space stands for any run of white space
# A spreadsheet's #DIV/0! or #N/A is a cell, not a comment.
COMMENT = re.compile(r'[\s"]*+(?!#(?:N/A|[A-Z/0]+[!?]|#+[,;\t]))(#|%|//)+')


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


def excerpt(text: str) -> str:
    """The user's text, made fit for a one-line message."""
    return repr(text if len(text) <= 30 else text[:27] + "...")
