"""Numbers and labels, as a page shows them."""

import re
from collections.abc import Iterable
from typing import Any


def number(value: Any, digits: int = 6) -> str:
    text = re.sub(r"e\+?(-?)0*", r"e\1", f"{float(value) + 0.0:.{digits}g}")
    return text.replace("-", "\N{MINUS SIGN}").replace("inf", "\N{INFINITY}")


def telling_digits(values: Iterable[float], least: int) -> int:
    """Enough digits that different values look different."""
    distinct = set(values)
    return next((d for d in range(least, 17) if len({f"{v:.{d}g}" for v in distinct}) == len(distinct)), 17)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clipped(text: Any, length: int) -> str:
    text = str(text)
    return text if len(text) <= length else text[: length - 1] + "…"


def percent(part: float) -> str:
    return "<1%" if part < 0.01 else ">99%" if 0.99 < part < 1 else f"{part:.0%}"
