"""What every file reader needs: bounded bytes, text, numbers, and errors that name the file."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from gdcheck import limits
from gdcheck.errors import InputError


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


def decoded(data: bytes) -> str:
    """UTF-8 text, without its byte-order mark and with plain line ends."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: this is not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise InputError("this is not UTF-8 text; save the file as UTF-8")
    if not text.strip():
        raise InputError("the file is empty")
    return text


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


def exact_payoff(text: str) -> Fraction:
    """What `payoff` rounds. A number too small for float64 is 0 here too."""
    top, _, bottom = text.replace("\N{MINUS SIGN}", "-").partition("/")
    return Fraction(Decimal(top)) / int(bottom or 1) if payoff(text) else Fraction(0)


def excerpt(text: str) -> str:
    """The user's text, made fit for a one-line message."""
    return repr(text if len(text) <= 30 else text[:27] + "...")
