"""What both ends of the JSON-lines protocol know: the description of a target, and the shape of its answers."""

import json
import re
import reprlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

HIGHER_ORDER = ("order", "rates", "derivatives")
INERTIAL = ("power", "friction", "velocity")
KEYWORDS = HIGHER_ORDER + INERTIAL
FORMS = ("orbit", "field", "one-population-orbit", "one-population-field")
ARGUMENTS = ("payoffs", "x0", "times")

_REPLY_KEYS = ("shares", "field", "declined", "error", "malformed", "keywords")
_REPLY_START = re.compile(rf'\{{\s*"({"|".join(_REPLY_KEYS)})"\s*:'.encode())


@dataclass(frozen=True)
class Target:
    """An implementation and how to call it. Plain data: it pickles, hashes and goes through `dataclasses.asdict`."""

    name: str
    source: str = ""  # MODULE:NAME or /absolute/FILE.py:NAME; empty for a command
    command: tuple[str, ...] = ()
    form: str = "orbit"
    keywords: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ARGUMENTS  # a Python function's positional arguments, in its own order
    players: int | None = None  # the only number of players that it is known to take
    directory: str | None = None
    note: str = ""  # something assumed about it, which its user should be told
    startup: float = field(default=0.0, compare=False)  # seconds that it took over its first reply

    @property
    def is_field(self) -> bool:
        return self.form.endswith("field")

    @property
    def one_population(self) -> bool:
        return self.form.startswith("one-population")

    @property
    def family(self) -> str:
        return "inertial" if set(self.keywords) & set(INERTIAL) else "higher_order"


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(message, default=lambda array: array.tolist()).encode() + b"\n"


def decode_reply(line: bytes, flat: bool = False) -> dict[str, Any] | None:
    """The reply on this line, or None if it is only something printed. `flat`: a list of numbers is a reply."""
    line = line.strip()
    start = _REPLY_START.search(line)
    if not start and not line.startswith((b"[", b"{")):
        return None
    for text in (line, line[start.start() :]) if start else (line,):  # it may follow a print with no newline
        try:
            reply = json.loads(text)
        except (ValueError, RecursionError):
            continue
        if isinstance(reply, list):
            return {"shares": reply} if flat or (reply and isinstance(reply[0], list)) else None
        return reply if isinstance(reply, dict) and reply.keys() & _REPLY_KEYS else None
    if start or re.fullmatch(rb"\[\[.*,.*(nan|inf).*\]\]", line[:200] + line[-200:], re.IGNORECASE):
        return {"malformed": f"the reply is not JSON (NaN is written null): {line[:80].decode(errors='replace')}"}
    return None


def answer_shapes(target: Target, request: dict[str, Any]) -> list[tuple[int, ...]]:
    rows = () if target.is_field else (len(request["times"]),)
    return [(*rows, len(x)) for x in ([request["x0"]] if target.one_population else request["x0"])]


def read_answer(target: Target, request: dict[str, Any], answer: Any) -> list[np.ndarray]:
    """One float array per population. Raises ValueError, saying what came and what should have."""
    expected = answer_shapes(target, request)
    try:
        arrays = [np.asarray(part) for part in ([answer] if target.one_population else answer)]
        if any(array.dtype.kind not in "fiuO" for array in arrays):
            raise TypeError
        arrays = [array.astype(float) for array in arrays]  # null becomes NaN
    except (TypeError, ValueError, OverflowError):
        found = reprlib.repr(answer)
    else:
        shapes = [array.shape for array in arrays]
        if shapes == expected:
            return arrays
        found = f"shapes {reprlib.repr(shapes)}"
    raise ValueError(f"returned {found}; expected real arrays of shapes {expected}")
