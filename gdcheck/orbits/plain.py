"""One case without the axes (time, case): as users pass it to `solve`, and as it is stored."""

import json
import types
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.kernels import EuclideanKernel, Kernel, LogKernel, PowerKernel
from gdcheck.dynamics.names import NAME_OF
from gdcheck.dynamics.payoffs import Congestion, OnePopulation, PopulationGame, Potential
from gdcheck.errors import InputError, Undecided
from gdcheck.maths.trees import Tree, attributes, map_arrays
from gdcheck.orbits.arguments import Arguments
from gdcheck.orbits.case import MOTIONS, Case
from gdcheck.orbits.closures import Closure, source_of, variables, with_variables

# The stored names. These are the only classes that a file can make us build.
_KINDS: dict[str, type] = {name.replace("-", "_"): cls for cls, name in NAME_OF.items()} | {
    "power": PowerKernel,
    "logarithmic": LogKernel,
    "euclidean": EuclideanKernel,
    "kernel": Kernel,
    "one_population": OnePopulation,
    "congestion": Congestion,
    "population_game": PopulationGame,
    "potential": Potential,
}
_KIND_OF = {cls: kind for kind, cls in _KINDS.items()}


def plain(tree: Tree, b: int = 0) -> Tree:
    """Case b of a batch, with arrays of the shapes that `solve` takes."""

    def unbatched(array: np.ndarray) -> Any:
        one = array[..., b if array.shape[-1] > 1 else 0]
        return one[..., 0][()] if one.shape[-1] == 1 else one

    return map_arrays(unbatched, tree)


def case_to_json(case: Case) -> dict[str, Any]:
    """A batch of one case. Everything but the facts has the shape and meaning of `solve`'s argument of that name.

    A user's classes and functions are stored by name, with their numbers.
    """
    stored = {name: _to_json(getattr(case, name)) for name in ("payoffs", "x0", "dynamics", *MOTIONS)}
    for name, value in case.facts.items():
        if any(callable(part) or attributes(part) is not None or isinstance(part, dict) for part in _parts(value)):
            raise InputError(f"{name}: a fact must be an array, a number, a string or a tuple of those, not {value!r}")
    return stored | {"times": case.times[:, 0].tolist(), "facts": _marked(case.facts)}


def _to_json(value: Any, marked: bool = False) -> Any:
    """Where no signature says what is an array, and what is structure such as a profile, arrays are marked."""
    if isinstance(value, np.ndarray):
        if not marked:
            return value[..., 0, 0].tolist()
        return {"array": value[..., 0, 0].tolist()} if value.shape[-2] == 1 else {"series": value[..., 0].tolist()}
    if isinstance(value, tuple | list):
        return [_to_json(entry, marked) for entry in value]
    if isinstance(value, dict):
        return {"kind": "dict", "parameters": _marked(value)}
    if type(value) in _KIND_OF:
        parts = {name: _to_json(entry, marked) for name, entry in vars(value).items() if entry is not None}
        return {"kind": _KIND_OF[type(value)]} | parts
    if isinstance(value, Dynamics):
        return {
            "kind": "own",
            "name": type(value).__name__,
            "discrete": value.discrete,
            "parameters": _marked(vars(value)),
        }
    if callable(value):
        function, captured = (value.function, value.captured) if isinstance(value, Closure) else (value, {})
        held = variables(function) if isinstance(function, types.FunctionType) else {}
        constants = {name: entry for name, entry in held.items() if isinstance(entry, int | float | str)}
        return {"kind": "function", "name": source_of(function), "parameters": _marked(constants | captured)}
    if value is None or isinstance(value, int | float | str | np.generic):
        return value.item() if isinstance(value, np.generic) else value
    raise InputError(f"a case cannot hold {value!r}: use numbers, arrays, strings, functions and tuples of those")


def _marked(values: dict[str, Any]) -> dict[str, Any]:
    return {name: _to_json(value, marked=True) for name, value in values.items()}


def case_from_json(stored: Any, like: object = None) -> Case:
    """The user's classes and functions are taken from the cases `like`. One that is not there cannot be solved."""
    reader = _Reader(like, stored)
    try:
        payoffs, dynamics = reader.read(stored["payoffs"]), reader.read(stored["dynamics"])
        start = [stored[name] for name in MOTIONS]
        case = Arguments(exact=False, stored=True).case(payoffs, stored["x0"], stored["times"], dynamics, *start)
        case = case.replace(facts=reader.marked(stored["facts"]))
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"the stored case is damaged: {type(error).__name__}: {error}") from None
    if case.count != 1:
        raise InputError("the stored case is damaged: an array has one axis too many")
    return case


def holds_code(stored: Any) -> bool:
    """Whether stored values name a class or a function of the user's."""
    if isinstance(stored, dict):
        return stored.get("kind") in ("own", "function") or any(map(holds_code, stored.values()))
    return isinstance(stored, list) and any(holds_code(entry) for entry in stored if isinstance(entry, dict))


class _Reader:
    def __init__(self, like: object, stored: Any) -> None:
        self.stored = stored
        self.classes = {type(part).__name__: type(part) for part in _parts(like) if isinstance(part, Dynamics)}
        self.functions = {source_of(f): f for f in _parts(like) if callable(f) and not isinstance(f, Closure)}

    def marked(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.read(value, marked=True) for name, value in values.items()}

    def read(self, value: Any, marked: bool = False) -> Any:
        if isinstance(value, list):
            return (tuple if marked else list)(self.read(entry, marked) for entry in value)
        if not isinstance(value, dict):
            return value
        if "kind" not in value:
            array = np.array(value["array"])[..., None] if "array" in value else np.array(value["series"])
            return array[..., None] if array.dtype == bool else array[..., None].astype(float)
        if value["kind"] == "dict":
            return self.marked(value["parameters"])
        if value["kind"] == "function":
            return self._function(value["name"], self.marked(value["parameters"]))
        if value["kind"] == "own":
            return _unchecked(
                self.classes.get(value["name"]) or self._stand_in(value), self.marked(value["parameters"])
            )
        parts = {name: self.read(entry, marked) for name, entry in value.items() if name != "kind"}
        if value["kind"] == "kernel":  # whose check would call the function
            return _unchecked(Kernel, {"theta": parts.get("theta"), "metric": parts.get("metric")})
        return _KINDS[value["kind"]](**parts)

    def _function(self, name: str, parameters: dict[str, Any]) -> Any:
        def absent(*_: object) -> NoReturn:
            _missing(name)

        absent.__dict__["source"] = name
        function = self.functions.get(name, absent)
        captured = {key: value for key, value in parameters.items() if not isinstance(value, int | float | str)}
        if isinstance(function, types.FunctionType) and function is not absent:
            function = with_variables(function, {key: parameters[key] for key in parameters.keys() - captured.keys()})
        return Closure(function, captured) if captured else function

    def _stand_in(self, value: dict[str, Any]) -> type:
        motion = next((name for name in MOTIONS if self.stored[name] is not None), None)
        rule = {"step" if value["discrete"] else "field": lambda *_: _missing(value["name"])}
        return type(value["name"], (Dynamics,), rule | {"motion": motion, "start": lambda *_: _missing(value["name"])})


def _missing(name: str) -> NoReturn:
    raise Undecided(
        f"{json.dumps(name)} is the user's code, which the file does not hold; give it with --claims FILE.py"
    )


def _unchecked(cls: type, values: dict[str, Any]) -> Any:
    instance: Any = object.__new__(cls)
    vars(instance).update(values)
    return instance


def _parts(node: object) -> Iterator[Any]:
    yield node
    children = (
        node
        if isinstance(node, tuple | list)
        else (node if isinstance(node, dict) else attributes(node) or {}).values()
    )
    for child in children:
        yield from _parts(child)
