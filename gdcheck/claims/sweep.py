"""`over=`: the combinations of values, their labels, and who is handed each value."""

import difflib
import functools
import inspect
import itertools
import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.storage import without_folders

MOST_COMBINATIONS = 1_000
_LONGEST_LABEL = 60


def combinations(over: Mapping[str, Iterable[Any]]) -> list[tuple[dict[str, str], dict[str, Any]]]:
    """The labels and the values of each. The last name changes fastest."""
    if not (isinstance(over, Mapping) and over and all(isinstance(name, str) for name in over)):
        raise InputError(f'over: expected lists of values by name, such as {{"order": [1, 2, 3]}}, not {over!r}')
    axes = [_labelled(name, values) for name, values in over.items()]
    limits.require_at_most("over: combinations", math.prod(map(len, axes)), MOST_COMBINATIONS)
    return [
        (dict(zip(over, labels)), {name: axis[label] for name, axis, label in zip(over, axes, labels)})
        for labels in itertools.product(*axes)
    ]


def suffix(labels: Mapping[str, str]) -> str:
    return f"[{','.join(f'{name}={label}' for name, label in labels.items())}]" if labels else ""


def _labelled(name: str, values: Iterable[Any]) -> dict[str, Any]:
    if isinstance(values, str | bytes | Mapping) or not np.iterable(values):
        raise InputError(f"over: {name} needs a list of values; write [{values!r}]")
    listed = list(itertools.islice(values, MOST_COMBINATIONS + 1))
    if not listed:
        raise InputError(f"over: {name} has no values, so nothing would be checked")
    if isinstance(values, Set):  # whose order differs from process to process
        listed.sort(key=lambda value: value if isinstance(value, numbers.Real) else repr(value))
    exact = [_label(value, "") for value in listed]
    if repeated := [label for label in exact if _is_telling(label) and exact.count(label) > 1]:
        raise InputError(f"over: {name} has the value {repeated[0]} twice")
    for labels in ([_label(value, ".12g") for value in listed], exact):
        labels = [*map(without_folders, labels)]
        if len(set(labels)) == len(labels) and all(map(_is_telling, labels)):
            return dict(zip(labels, listed))
    return {f"#{number}": value for number, value in enumerate(listed, 1)}


def _label(value: Any, digits: str) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"({','.join(_label(entry, digits) for entry in value)})"
    if isinstance(value, float):
        return format(value, digits)
    return value if isinstance(value, str) else getattr(value, "__name__", None) or str(value).replace(" ", "")


def _is_telling(label: str) -> bool:
    """Not the name of every lambda, an address in memory, or a screenful."""
    return len(label) <= _LONGEST_LABEL and label.isprintable() and not re.search("<.*>", label)


def bind(values: dict[str, Any], given: Callable[..., Any], check: Callable[..., Any]) -> dict[str, Any]:
    """The generator and the check, each with the values that it names. `**options` takes those that neither names."""
    functions = {"given": given, "check": check}
    parameters = {"given": _parameters(given, after=1), "check": _parameters(check, after=2)}
    handed: dict[str, dict[str, Any]] = {"given": {}, "check": {}}
    for name, value in values.items():
        takers = [role for role in functions if name in parameters[role]]
        takers = takers or [role for role in functions if "**" in parameters[role]]
        if not takers:
            near = difflib.get_close_matches(name, [*parameters["given"], *parameters["check"]], 1)
            advice = f"did you mean {near[0]}?" if near else f"add one, as in def claim(case, solve, {name})"
            raise InputError(f"over: neither the generator nor the claim has a parameter named {name}; {advice}")
        for role in takers:
            if name in getattr(functions[role], "keywords", ()):
                raise InputError(f"over: {name} is also fixed by functools.partial; give it in one place")
            handed[role][name] = value
    return {role: functools.partial(each, **handed[role]) if handed[role] else each for role, each in functions.items()}


def _parameters(function: Callable[..., Any], after: int) -> list[str]:
    """Those that can be given by name, after the draw, or the case and the solver."""
    parameters = list(inspect.signature(function).parameters.values())
    by_name = [p for p in parameters[after:] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return [p.name for p in by_name] + ["**" for p in parameters if p.kind is p.VAR_KEYWORD]
