"""What both ends of the JSON-lines protocol know: the description of a target, and the form of a reply."""

import json
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:  # a target's own process loads this module
    from gdcheck.dynamics.interface import Dynamics

HIGHER_ORDER = ("order", "rates", "derivatives")
INERTIAL = ("power", "friction", "velocity")
KEYWORDS = HIGHER_ORDER + INERTIAL
FORMS = tuple(population + kind for population in ("", "one-population-") for kind in ("orbit", "field", "step"))

_REPLY_KEYS = ("shares", "field", "declined", "error", "malformed", "keywords")
_REPLY_START = re.compile(rf'\{{\s*"({"|".join(_REPLY_KEYS)})"\s*:'.encode())


class Parameter(NamedTuple):
    name: str
    kind: str
    required: bool
    default: float | None
    of_constructor: bool


@dataclass(frozen=True)
class Target:
    """An implementation and how to call it, as plain data."""

    name: str
    source: str = ""  # MODULE:NAME or FILE.py:NAME; empty for a command
    command: tuple[str, ...] = ()
    form: str = "orbit"
    keywords: tuple[str, ...] = ()  # of higher order or inertial dynamics; they vary from problem to problem
    dynamics: "Dynamics | str | None" = None  # what it should solve; None is what the keywords describe
    discrete: bool = False  # they are a map
    constants: tuple[tuple[str, float], ...] = ()  # the parameters of that dynamics which it takes
    arguments: tuple[str, ...] = ("payoffs", "x0", "times")  # ROLE or NAME=ROLE; see signatures.py
    constructor: tuple[str, ...] = ()  # the same for a class, whose `step` takes the arguments
    layout: str = "each"  # of shares: "each" population's array, all "joined" in one, or the "first" of two alone
    step: float | None = None  # its own time step, if gdcheck must count the steps and time is continuous
    players: int | None = None  # the only number that it is known to take
    actions: int | None = None  # likewise
    directory: str | None = None
    imported: tuple[str, ...] = field(default=(), compare=False, repr=False)  # its modules' files
    note: str = field(default="", compare=False)  # what was assumed about it, which its user should be told
    startup: float = field(default=0.0, compare=False, repr=False)  # seconds that it took over its first reply

    @property
    def takes_times(self) -> bool:
        """Otherwise it gives a vector field, or the next shares of a map."""
        return self.form.endswith("orbit")

    @property
    def counts_steps(self) -> bool:
        """It then takes evenly spaced times only."""
        return self.takes_times and "times" not in self.roles

    @property
    def roles(self) -> list[str]:
        return [argument.rpartition("=")[2] for argument in self.arguments]

    @property
    def one_population(self) -> bool:
        return self.form.startswith("one-population")

    @property
    def reading(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("form", "arguments", "constructor", "layout", "step")}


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
