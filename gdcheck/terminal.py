"""Text on its way to a terminal, which would obey control characters in users' text, or to a closed pipe."""

import io
import re
from typing import Any, TextIO

import click

# C0 but for tab and newline, DEL, C1, and the characters that reverse the direction of what follows.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Each control character is spelt out, as in Python's source."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def printable_line(text: object) -> str:
    """For text from a stored file, which must not pass for a line of ours either."""
    return printable(text).replace("\n", "\\n")


def echo(text: object, *, err: bool = False, nl: bool = True) -> None:
    click.echo(printable(text), err=err, nl=nl)  # noqa: TID251


class _Outlet(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def outlasting_its_reader(stream: TextIO) -> TextIO:
    """When `head` has seen enough, a command still writes its files and exits with its verdict.

    Nor does a user's label stop it on an ASCII terminal.
    """
    outlet = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(outlet, stream.encoding, "backslashreplace", line_buffering=True)
