"""One case without the axes (time, case): as users pass it to `solve`, and as it is stored."""

import dataclasses
from typing import Any

import numpy as np

from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import LogKernel, PowerKernel
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.errors import InputError
from gdcheck.maths.trees import Tree, map_arrays
from gdcheck.orbits.arguments import Arguments
from gdcheck.orbits.case import Case

# The stored names. These are the only classes that a file can make us build.
_KINDS = {
    "higher_order": HigherOrder,
    "inertial": Inertial,
    "power": PowerKernel,
    "logarithmic": LogKernel,
    "one_population": OnePopulation,
}


def plain(tree: Tree, b: int = 0) -> Tree:
    """Case b of a batch, with arrays of the shapes that `solve` takes."""

    def unbatched(array: np.ndarray) -> Any:
        one = array[..., b if array.shape[-1] > 1 else 0]
        return one[..., 0][()] if one.shape[-1] == 1 else one

    return map_arrays(unbatched, tree)


def case_to_json(case: Case) -> dict[str, Any]:
    """A batch of one case. Everything but the facts has the shape and meaning of `solve`'s argument of that name."""
    one = plain(case.replace(facts={}))
    stored = {name: _to_json(getattr(one, name)) for name in ("payoffs", "x0", "dynamics", "derivatives", "velocity")}
    return stored | {"times": case.times[:, 0].tolist(), "facts": {k: _fact(v) for k, v in case.facts.items()}}


def case_from_json(stored: Any) -> Case:
    try:
        payoffs, dynamics = _from_json(stored["payoffs"]), _from_json(stored["dynamics"])
        start = [stored[name] for name in ("derivatives", "velocity")]
        case = Arguments(exact=False).case(payoffs, stored["x0"], stored["times"], dynamics, *start)
        case = case.replace(facts={name: _read_fact(value) for name, value in stored["facts"].items()})
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"the stored case is damaged: {type(error).__name__}: {error}") from None
    if case.count != 1:
        raise InputError("the stored case is damaged: an array has one axis too many")
    return case


def _to_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple | list):
        return [_to_json(entry) for entry in value]
    for kind, cls in _KINDS.items():
        if isinstance(value, cls):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(cls)}
            return {"kind": kind} | {name: _to_json(entry) for name, entry in fields.items() if entry is not None}
    if value is None or isinstance(value, int | float | str):
        return value
    raise InputError(f"a case must be plain data, and cannot hold {value!r}; attach functions inside the claim")


def _from_json(value: Any) -> Any:
    if isinstance(value, dict):
        return _KINDS[value["kind"]](**{name: _from_json(entry) for name, entry in value.items() if name != "kind"})
    return [_from_json(entry) for entry in value] if isinstance(value, list) else value


def _fact(value: Any) -> Any:
    """Arrays are marked, to tell them from structure such as a profile of actions."""
    if isinstance(value, np.ndarray):
        return {"array": value[..., 0, 0].tolist()} if value.shape[-2] == 1 else {"series": value[..., 0].tolist()}
    if dataclasses.is_dataclass(value) or isinstance(value, dict):
        raise InputError(f"a fact must be an array, a number, a string or a tuple of those, not {value!r}")
    return [_fact(entry) for entry in value] if isinstance(value, tuple | list) else _to_json(value)


def _read_fact(value: Any) -> Any:
    if isinstance(value, dict):
        array = np.array(value["array"])[..., None] if "array" in value else np.array(value["series"])
        return array[..., None] if array.dtype == bool else array[..., None].astype(float)
    return tuple(map(_read_fact, value)) if isinstance(value, list) else value
