"""Refusing a subclass whose methods would never be called."""

import difflib
import inspect
from types import CodeType

from gdcheck.errors import InputError


class Final:
    """Its closed forms agree with each other, and a subclass that changed one would be solved by the others."""

    def __init_subclass__(cls) -> None:
        if Final not in cls.__bases__:
            own = "Kernel(metric=...)" if "Kernel" in cls.__base__.__name__ else "PopulationGame(function)"  # type: ignore[union-attr]
            raise InputError(f"class {cls.__name__}: this class cannot be extended; use gdcheck.{own}")


def require_understood(cls: type, interface: type) -> bool:
    """Returns whether the class redefines a method that it inherits."""
    hooks = {name for name in (*vars(interface), *interface.__annotations__) if not name.startswith("_")}
    for name, annotation in inspect.get_annotations(cls).items():
        if name in hooks - {"order"} and "ClassVar" not in str(annotation):
            raise InputError(f"class {cls.__name__}: every dynamics has a `{name}`; give the parameter another name")
    methods = {name: value for name, value in vars(cls).items() if inspect.isroutine(value)}
    if {"field", "step"} <= set(methods):
        raise InputError(f"class {cls.__name__}: define either `field`, for a flow, or `step`, for a map")
    for name in {"field", "step", "start", "shares"} & set(methods):
        if not inspect.isfunction(methods[name]):
            raise InputError(f"class {cls.__name__}: `{name}` must be an ordinary method, which takes self")

    redefined = {name for name in methods if name[:2] != "__" and (name in hooks or hasattr(super(cls, cls), name))}
    called = {name for method in methods.values() if inspect.isfunction(method) for name in _names(method.__code__)}
    for name in sorted(set(methods) - redefined - called):
        near = difflib.get_close_matches(name, hooks - set(methods), 1, 0.8)
        changes_nothing = not redefined and (hasattr(cls, "field") or hasattr(cls, "step"))
        if not name.startswith("_") and (near or changes_nothing):
            meant = f"did you mean `{near[0]}`?" if near else "the equations go in field(self, t, u, *state)"
            raise InputError(f"class {cls.__name__}: gdcheck never calls `{name}`; {meant}")
    return bool(redefined)


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
