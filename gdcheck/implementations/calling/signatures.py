"""What a Python function's parameters say about how to call it. Each parameter is given a role, by its name."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gdcheck.implementations.calling.functions import STATE_NAMES
from gdcheck.implementations.calling.protocol import Parameter, Target

USUAL_STEP = 0.01

_PAYOFFS = r"(?!mut).*(payoff|matri|game|tensor|reward|utilit).*|[ABUM]_?[12]?"
_HORIZON = r"T|[tT]_?(max|end|final|f)|horizon|duration|(total|max|end|final)_time|t|time"
_NAMES = {
    **dict.fromkeys(("payoffs", "A", "B"), _PAYOFFS),
    **dict.fromkeys(("x0", "x", "y"), STATE_NAMES),
    "times": r"[tT]|ts|t_?(eval|span|grid|points|values)|time(?!_?step$).*|grid",
    "t": r"_?t|time|_",
    "horizon": _HORIZON,
    "steps": r"[nN]|.*(steps|generations|rounds|periods)|.*iter.*|T",
    "dt": r"dt|h|step|step_?size|time_?step|delta_?t",
}
_PLAIN = ("payoffs", "x0", "times")  # the roles that a name which says nothing can have

# The roles that hold the game and the shares, with the populations and layouts in which they may.
_DATA = {
    ("payoffs", "x0"): [("", "each"), ("one-population-", "each"), ("", "joined"), ("one-population-", "first")],
    ("A", "B", "x", "y"): [("", "each"), ("", "first")],
    ("A", "B", "x0"): [("", "joined"), ("", "each"), ("", "first")],
    ("payoffs", "x", "y"): [("", "each")],
}
# The roles that say how far to go, and the kind of answer, for a function or a class and a flow or a map.
_CLOCKS: dict[tuple[bool, bool], dict[tuple[str, ...], str]] = {
    (False, False): {
        **dict.fromkeys([("times",), ("steps", "dt"), ("horizon", "dt"), ("dt",)], "orbit"),
        **dict.fromkeys([("t",), ()], "field"),
    },
    (False, True): {("times",): "orbit", ("steps",): "orbit", ("t",): "step", (): "step"},
    (True, False): {("dt",): "orbit"},
    (True, True): {(): "orbit"},
}


def readings(target: Target, parameters: Sequence[Parameter]) -> list[Target]:
    """Every way to call it that leaves no parameter without a value, likeliest first."""
    passed = {*target.keywords, *dict(target.constants)}
    places = [p for p in parameters if not p.kind.startswith("VAR")]
    if not any(re.fullmatch(_PAYOFFS, p.name) for p in places):  # then p and q may be anything
        places = [p._replace(name=f"#{i}") if re.fullmatch("[pq]", p.name) else p for i, p in enumerate(places)]
    if any(p.kind == "VAR_POSITIONAL" for p in parameters):
        places += [Parameter(f"#*{i}", "POSITIONAL_ONLY", False, None, False) for i in range(3)]
    found, is_class = [], any(p.of_constructor for p in parameters)
    for (clock, kind), (data, layouts) in itertools.product(_CLOCKS[is_class, target.discrete].items(), _DATA.items()):
        for roles in _assignments([p for p in places if p.name not in passed], (*data, *clock)):
            roles |= {p: p.name for p in places if p.name in passed}
            behind = tuple(f"{name}={name}" for name in sorted(passed - {p.name for p in places}))
            step = next((p.default or USUAL_STEP for p, role in roles.items() if role == "dt"), None)
            called = replace(
                target,
                arguments=_arguments([p for p in places if not p.of_constructor], roles) + behind,
                constructor=_arguments([p for p in places if p.of_constructor], roles),
                step=step,
                players=2 if len(data) > 2 else None,
            )
            named = sum(bool(re.fullmatch(_NAMES.get(role, role), p.name)) for p, role in roles.items())
            guessed = sum(not (p.required or _has_a_role(p) or p.name[0] == "#") for p in roles if p.name not in passed)
            for rank, (population, layout) in enumerate(layouts):
                actions = 2 if layout == "first" else None
                reading = replace(called, form=population + kind, layout=layout, actions=actions)
                found.append(((layout == "first", guessed, -named, rank), reading))
    return [reading for _, reading in sorted(found, key=lambda entry: entry[0])]


def _has_a_role(parameter: Parameter) -> bool:
    return any(re.fullmatch(names, parameter.name) for names in _NAMES.values())


def _assignments(places: Sequence[Parameter], roles: Sequence[str]) -> Iterator[dict[Parameter, str]]:
    """Names that say nothing take the roles that are left in their usual order, or for two, in either."""
    given: dict[Parameter, str] = {}
    for role in roles:
        fitting = [p for p in places if p not in given and re.fullmatch(_NAMES[role], p.name)]
        given |= dict.fromkeys(sorted(fitting, key=lambda p: not p.required)[:1], role)
    left = [role for role in roles if role not in given.values()]
    unnamed = [p for p in places if not _has_a_role(p) and p.kind != "KEYWORD_ONLY"][: len(left)]
    if len(unnamed) == len(left) and set(left) <= set(_PLAIN):
        for order in (left, left[::-1]) if len(left) == len(roles) == 2 else (left,):
            if all(p in given or p in unnamed for p in places if p.required):
                yield given | dict(zip(unnamed, order))


def _arguments(places: Sequence[Parameter], roles: dict[Parameter, str]) -> tuple[str, ...]:
    """By position, up to the first parameter that keeps its default."""
    in_a_row = [*itertools.takewhile(lambda p: p in roles and p.kind != "KEYWORD_ONLY", places)]
    return tuple(roles[p] if p in in_a_row else f"{p.name}={roles[p]}" for p in places if p in roles)


def in_words(target: Target) -> str:
    """Such as `orbit, called as (A, B, x, y, times)`."""

    def listed(arguments: Sequence[str]) -> str:
        return f"({', '.join(argument.rpartition('=')[2] for argument in arguments)})"

    call = f"{listed(target.constructor)}.step" * bool(target.constructor) + listed(target.arguments)
    layout = {"joined": ", all shares in one array", "first": ", the first action's share alone"}.get(target.layout, "")
    takes = f", taking {', '.join(target.keywords)}" * bool(target.keywords)
    return target.form + takes if target.command else f"{target.form}, called as {call}{layout}"
