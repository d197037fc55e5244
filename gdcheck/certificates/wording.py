"""Structures in words. A reader knows one as a setting: a size of game, a kind of dynamics, an order, a face."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from gdcheck.certificates.free_case import Structure
from gdcheck.certificates.printing import path_in_claim
from gdcheck.dynamics.kernels import LogKernel, PowerKernel
from gdcheck.dynamics.names import NAME_OF
from gdcheck.wording import fact_words

Feature = tuple[str, str, str]  # a value, between the words that it shares with its alternatives
_CLASSES = NAME_OF | {PowerKernel: "power", LogKernel: "logarithmic"}


def in_words(structure: Structure) -> str:
    return ", ".join(map("".join, _features(structure, name_face=True)))


def together(structures: Sequence[Structure]) -> str:
    """Each feature once, with all the values that it takes."""
    values: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for structure in structures:
        for before, value, after in _features(structure, name_face=False):
            values[before, after][value] = None
    return "; ".join(before + _either(*own) + after for (before, after), own in values.items())


def _either(*values: str) -> str:
    return " or ".join(filter(None, [", ".join(values[:-1]), values[-1]]))


def _features(structure: Structure, name_face: bool) -> Iterator[Feature]:
    case = structure.sample
    games = {"ndarray": "", "OnePopulation": "one population with "}
    game = games.get(kind := type(case.payoffs).__name__, f"a {kind} with ")
    yield game, " x ".join(map(str, case.sizes)), " actions"
    for path, value in structure.parts().items():
        part, *steps = path.split(".")
        name = "'s ".join(step for step in steps if not step.isdigit())
        whose = "".join(f" for player {int(step) + 1}" for step in steps if step.isdigit())
        if isinstance(value, type):
            if part == "dynamics":
                kind = "any" if structure.any_kernel and name == "kernel" else _CLASSES.get(value, value.__name__)
                yield "", kind, f" {name or 'dynamics'}{whose}"
        elif isinstance(value, np.ndarray):
            if part in ("facts", "payoffs") and not {*value.shape[:-2]} <= {*case.sizes, len(case.sizes)}:
                yield f"{path_in_claim(path)} of shape ", " x ".join(map(str, value.shape[:-2])), ""
        elif isinstance(value, int | float | str | np.generic) or callable(value):
            text = getattr(value, "__name__", None) or str(value)
            if part == "dynamics":
                yield f"{name} ", text, whose
            elif part == "facts" and len(steps) == 1 and not callable(value):
                yield f"{name} = ", fact_words(dict.fromkeys(case.facts, "") | {name: value})[name], ""
            else:
                yield f"{path_in_claim(path)} = ", text, ""
    start = "on a face" if structure.face else "in the interior"
    if structure.face and name_face:
        used = (", ".join(str(a + 1) for a, is_used in enumerate(own) if is_used) for own in structure.face)
        start = "on the face " + " x ".join(f"{{{actions}}}" for actions in used)
    yield "starting ", "at rest " * structure.as_drawn + start, ""
