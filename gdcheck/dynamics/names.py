"""Dynamics and kernels by name, as they are typed on a command line."""

import dataclasses
import difflib
import functools
import runpy
import sys
import traceback
from collections.abc import Iterable, Sequence
from fractions import Fraction
from numbers import Real
from pathlib import Path

import numpy as np

from gdcheck.dynamics import evolutionary, learning
from gdcheck.dynamics.higher_order import DiscreteScheme, HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.kernels import AnyKernel, EuclideanKernel, LogKernel, PowerKernel
from gdcheck.errors import InputError, cause_of

BUILT_IN: dict[str, type[Dynamics]] = {
    "replicator": HigherOrder,
    "higher-order": HigherOrder,
    "inertial": Inertial,
    "logit": evolutionary.Logit,
    "bnn": evolutionary.BNN,
    "smith": evolutionary.Smith,
    "maynard-smith": evolutionary.MaynardSmith,
    "imitative-logit": evolutionary.ImitativeLogit,
    "replicator-mutator": evolutionary.ReplicatorMutator,
    "boltzmann-q": learning.BoltzmannQ,
    "regularised": learning.Regularised,
    "projection": evolutionary.Projection,
    "best-response": evolutionary.BestResponse,
    "discrete-replicator": evolutionary.DiscreteReplicator,
    "multiplicative-weights": learning.MultiplicativeWeights,
    "discrete-scheme": DiscreteScheme,
}
NAME_OF = {cls: name for name, cls in BUILT_IN.items()}
_POWERS = {"log-barrier": 2, "burg": 2, "shahshahani": 1, "entropic": 1}

Rules = Dynamics | tuple[Dynamics, ...]
DynamicsLike = Dynamics | str | Sequence[Dynamics | str]


def as_dynamics(value: object) -> Rules:
    """One dynamics for everybody or one per player, each an object or a name."""
    if isinstance(value, tuple | list) and value and not any(isinstance(entry, tuple | list) for entry in value):
        rules = tuple(_one(entry) for entry in value)
        if len({rule.discrete for rule in rules}) > 1:
            raise InputError("dynamics: the players' time is either continuous for all or discrete for all")
        return rules
    return _one(value)


def _one(value: object) -> Dynamics:
    if isinstance(value, type) and issubclass(value, Dynamics):
        raise InputError(f"dynamics: expected an object, not its class; write {value.__name__}()")
    if not isinstance(value, Dynamics | str):
        raise InputError(f"dynamics: expected a gdcheck.Dynamics, such as HigherOrder(2), or a name, not {value!r}")
    return named(value) if isinstance(value, str) else value


def named(text: str, exact: bool = False) -> Dynamics:
    """NAME or FILE.py:NAME, then optionally :PARAMETER=VALUE,... With `exact`, 0.1 is a Fraction."""
    file, ending, rest = text.strip().partition(".py:")
    name, _, settings = (rest if ending else file).partition(":")
    if ending:
        found = _from_file(f"{file}.py", name)
    elif name.endswith(".py"):
        raise InputError(f"dynamics: say which class of the file to take, as in {name}:NAME")
    elif (key := _plain(name).replace("regularized", "regularised")) in BUILT_IN:
        found = BUILT_IN[key]
    else:
        raise InputError(f"dynamics: none is named {name!r}; {_suggestion(key, BUILT_IN)}")
    pairs = [[part.strip() for part in setting.partition("=")] for setting in settings.split(",") if setting.strip()]
    if not all(key and value for key, _, value in pairs) or len({key for key, *_ in pairs}) < len(pairs):
        raise InputError(f"dynamics {text!r}: give each parameter once, as in logit:noise=0.1, with a decimal point")
    changes = {parameter_name(found, key): _value(found, key, value, exact) for key, _, value in pairs}
    try:
        return found(**changes) if isinstance(found, type) else with_parameters(found, changes)
    except TypeError as error:
        raise InputError(f"dynamics {text!r}: {error}") from None


def parameter_name(dynamics: Dynamics | type[Dynamics], name: str) -> str:
    """`step` is typed for `step_size`, which cannot have the method's name."""
    names = parameter_names(dynamics)
    name = "step_size" if name == "step" and "step_size" in names else name
    if name not in names:
        owner = (dynamics if isinstance(dynamics, type) else type(dynamics)).__name__
        advice = _suggestion(name, names) if names else "it has none, which would be the fields of a dataclass"
        raise InputError(f"{owner} has no parameter {name!r}; {advice}")
    return name


def parameter_names(dynamics: Dynamics | type[Dynamics]) -> list[str]:
    return [field.name for field in dataclasses.fields(dynamics)] if dataclasses.is_dataclass(dynamics) else []


def with_parameters(dynamics: Dynamics, changes: dict[str, object]) -> Dynamics:
    changes = {parameter_name(dynamics, name): value for name, value in changes.items()}
    if isinstance(kernel := changes.get("kernel"), str):
        changes["kernel"] = named_kernel(kernel)
    return dataclasses.replace(dynamics, **changes) if changes else dynamics  # type: ignore[type-var]


def named_kernel(text: str, exact: bool = False) -> AnyKernel | EuclideanKernel:
    family, _, parameter = text.partition(":")
    if (family := _plain(family)) in ("power", "log") and parameter:
        return (PowerKernel if family == "power" else LogKernel)(_number(f"kernel {family}", parameter, exact))
    if family in (*_POWERS, "euclidean") and not parameter:
        return PowerKernel(_POWERS[family]) if family in _POWERS else EuclideanKernel()
    raise InputError(
        f"kernel: none is named {text!r}; {_suggestion(text, [*_POWERS, 'euclidean', 'power:P', 'log:S'])}"
    )


def _value(dynamics: object, name: str, text: str, exact: bool) -> object:
    if isinstance(getattr(dynamics, name, None), str):
        return text
    if name == "kernel":
        return named_kernel(text, exact)
    return text.lower() == "true" if text.lower() in ("true", "false") else _number(name, text, exact)


def _number(name: str, text: str, exact: bool) -> int | float | Fraction:
    try:
        rounded = float(Fraction(text) if "/" in text else text)  # first, since 1e999999999 as a Fraction takes hours
        number = Fraction(text) if 0 < abs(rounded) < float("inf") else Fraction(rounded)
    except (ValueError, ArithmeticError):
        raise InputError(f"{name}: expected a finite number, not {text!r}") from None
    return int(number) if text.strip().lstrip("+-").isdigit() else number if exact else rounded


def _from_file(file: str, name: str) -> Dynamics | type[Dynamics]:
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"dynamics: there is no file {file}")
    found = _defined_in(path, path.read_bytes())
    if name not in found:
        advice = _suggestion(name, found) if found else "it defines no subclass of gdcheck.Dynamics"
        raise InputError(f"dynamics: {file} has none named {name!r}; {advice}")
    return found[name]


@functools.lru_cache(8)
def _defined_in(path: Path, text: bytes) -> dict[str, Dynamics | type[Dynamics]]:
    """The file is run once for each text that it has had."""
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        names = runpy.run_path(str(path), run_name=f"gdcheck_user_{path.stem}")
    except (Exception, SystemExit) as error:
        lines = [f", line {f.lineno}" for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        raise InputError(f"{path.name}{''.join(lines[-1:])}: {cause_of(error)}") from None
    return {
        name: value
        for name, value in names.items()
        if value is not Dynamics and issubclass(value if isinstance(value, type) else type(value), Dynamics)
    }


def _plain(name: str) -> str:
    return name.strip().lower().replace("_", "-").replace(" ", "-")


def _suggestion(name: str, names: Iterable[str]) -> str:
    near = difflib.get_close_matches(name, list(names), 1)
    return f"did you mean {near[0]}?" if near else f"choose from {', '.join(names)}"


def spelling(dynamics: Dynamics) -> str:
    """The text that `named` would read, with the parameters that are not at their defaults."""
    defaults = {field.name: field.default for field in getattr(dynamics, "__dataclass_fields__", {}).values()}
    texts = {name: _spelt(value) for name, value in dynamics.parameters.items()}
    changed = {name: text for name, text in texts.items() if text != _spelt(defaults.get(name))}
    name = NAME_OF.get(type(dynamics), type(dynamics).__name__)
    name = "replicator" if type(dynamics) is HigherOrder and dynamics.order == 1 else name
    settings = ",".join(f"{'step' if key == 'step_size' else key}={text}" for key, text in changed.items())
    return f"{name}:{settings}" if settings else name


def _spelt(value: object) -> str:
    if isinstance(value, PowerKernel | LogKernel):
        return f"power:{_spelt(value.p)}" if isinstance(value, PowerKernel) else f"log:{_spelt(value.s)}"
    if isinstance(value, tuple | list | np.ndarray):
        entries = [*map(_spelt, value.flat if isinstance(value, np.ndarray) else value)]
        return entries[0] if len(set(entries)) == 1 else f"({' '.join(entries)})"
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{float(value):.10g}"
    return "euclidean" if isinstance(value, EuclideanKernel) else getattr(value, "__name__", str(value))
