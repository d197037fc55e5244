"""Small files of claims, as a user writes them."""

import textwrap
from pathlib import Path

HEAD = """\
import functools, os, signal, time
from gdcheck import at_least, at_most, conjecture, generators
small = functools.partial(generators.higher_order, players=[2], actions=[2], orders=[1])
"""
FIRST_LINE = HEAD.count("\n") + 1


def write(text, name="mine.py"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(HEAD + textwrap.dedent(text).lstrip("\n"))
    return name


def claim(name, limit="1", before="pass"):
    """True if the limit is 1, and false if it is 0.5."""
    body = f"    {before}\n    return at_most(case.x0[0][0], {limit})\n"
    return f"@conjecture(given=small)\ndef {name}(case, solve):\n{body}"
