"""A table of text, for a notebook."""

import html
import itertools
from collections.abc import Sequence


def html_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the heading."""
    lines = [
        "".join(f'<{tag} style="text-align:left">{html.escape(cell)}</{tag}>' for cell in row)
        for tag, row in zip(itertools.chain(["th"], itertools.repeat("td")), rows)
    ]
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>" if rows else ""
