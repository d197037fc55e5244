"""What a Python function's parameters say about how to call it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gdcheck.errors import InputError
from gdcheck.implementations.protocol import ARGUMENTS, KEYWORDS, Target

_NAMES = {
    "payoffs": r".*(payoff|matri|game|tensor).*|A|U",
    "x0": r"[xy]s?_?0?|.*(share|state|freq|start|init).*",
    "times": r"t|ts|t_\w+|time.*",
}


def _orders(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Which argument goes in which place. Names that say nothing take the usual order, or for two, either."""
    roles = ARGUMENTS[: len(names)]
    named = [next((role for role in roles if re.fullmatch(_NAMES[role], name)), None) for name in names]
    rest = [role for role in roles if role not in named]
    if len(rest) == len(roles) or len(rest) != named.count(None):
        return [roles, roles[::-1]] if len(roles) == 2 else [roles]
    return [tuple(role or rest.pop(0) for role in named)]


def readings(
    target: Target, parameters: Sequence[tuple[str, str, bool]], form: str | None, keywords: Sequence[str] | None
) -> list[Target]:
    """Every way of calling the function that its parameters and the user's overrides allow, likeliest first."""
    kinds = {kind for _, kind, _ in parameters}
    named = [name for name, kind, _ in parameters if kind in ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")]
    if keywords is None:
        keywords = [name for name in KEYWORDS if name in named]
        if "VAR_KEYWORD" in kinds:
            target = replace(target, note="only the keywords that it names are tested, not those behind **")
    elif "VAR_KEYWORD" not in kinds and named and (absent := [name for name in keywords if name not in named]):
        raise InputError(f"{target.name} has no parameter {absent[0]}")

    others = [(name, kind, required) for name, kind, required in parameters if name not in keywords]
    places = [name for name, kind, _ in others if kind.startswith("POSITIONAL")]
    needed = [name for name, _, required in others if required]
    if extra := [name for name in needed if name not in places[:3] or name in KEYWORDS]:
        raise InputError(f"{target.name} needs {extra[0]}, which gdcheck does not supply: give it a default")
    if "VAR_POSITIONAL" in kinds:
        places += [""] * 3
    elif len(places) < 2:
        raise InputError(f"{target.name} must take (payoffs, x0, times), or (payoffs, x) if it is a vector field")

    calls = []
    if len(places) >= 3:
        calls += [("orbit", order) for order in _orders(places[:3])]
    if len(needed) <= 2:
        calls += [("field", order) for order in _orders(places[:2])]
    elif form or {"t", "time"} & set(needed):  # as ODE solvers want it
        calls += [("field", order) for order in _orders(places[:3])]
    if len(needed) == 2 and places[2:] and not re.fullmatch(_NAMES["times"], places[2]):
        calls.sort(key=lambda call: call[0] != "field")  # the optional third argument is likelier an option
    found = [
        replace(target, form=population + kind, arguments=order, keywords=tuple(keywords))
        for population in ("", "one-population-")
        for kind, order in calls
        if form in (None, population + kind)
    ]
    if not found:
        raise InputError(f"{target.name} cannot have the form {form}: it has no parameter for the times")
    return found
