"""Text on its way to a terminal, which would obey control characters in a docstring, a label or a reply."""

import re

import click

# C0 but for tab and newline, DEL, C1, and the characters that reverse the direction of what follows.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Each control character is spelt out, as in Python's source."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def echo(text: object, *, err: bool = False) -> None:
    click.echo(printable(str(text)), err=err)
