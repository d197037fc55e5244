"""Finding claims: those that ship with gdcheck, and those in a user's file."""

import difflib
import functools
import importlib
import pkgutil
import sys
import traceback
import types
from pathlib import Path

from gdcheck.claims.claim import Claim
from gdcheck.claims.misuse import require_used, with_advice
from gdcheck.errors import InputError

PACKAGE = "gdcheck_properties"


def claims_in(module: types.ModuleType) -> list[Claim]:
    """Those that the module defines, not those that it imports."""
    prefix = f"{Path(module.__file__ or '').stem}."
    found = {value.id: value for value in vars(module).values() if isinstance(value, Claim)}
    return [claim for claim in found.values() if claim.id.startswith(prefix)]


def families() -> list[str]:
    modules = pkgutil.iter_modules(importlib.import_module(PACKAGE).__path__)
    return [module.name for module in modules if not module.name.startswith("_")]


def family(name: str) -> list[Claim]:
    return claims_in(importlib.import_module(f"{PACKAGE}.{name}"))


def catalogue() -> list[Claim]:
    return [claim for name in families() for claim in family(name)]


def built_in(selector: str) -> list[Claim]:
    """The claims of one family, or the one with this id."""
    name = selector.partition(".")[0]
    found = [claim for claim in family(name) if selector in (name, claim.id)] if name in families() else []
    if not found:
        near = difflib.get_close_matches(selector, [*families(), *(claim.id for claim in catalogue())], 1)
        hint = f"did you mean {near[0]}?" if near else "`gdcheck list` shows them"
        raise InputError(f"there is no claim or family named {selector!r}; {hint}")
    return found


@functools.lru_cache(32)
def from_source(path: str, source: bytes) -> list[Claim]:
    """Runs a user's file. It travels as text, since a worker on another machine cannot read the path."""
    module = types.ModuleType(f"gdcheck_user_{Path(path).stem}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    if str(Path(path).parent) not in sys.path:
        sys.path.append(str(Path(path).parent))
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(describe_error(error, path)) from None
    require_used(source, vars(module), Path(path).name)
    if not claims_in(module):
        raise InputError(f"{path}: defines no claim; decorate a function with @gdcheck.conjecture(given=...)")
    return claims_in(module)


def describe_error(error: BaseException, path: str) -> str:
    """One line, with the last place in the user's file that the error passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    place = f"{Path(path).name}, line {lines[-1]}" if lines else Path(path).name
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return f"{place}: {with_advice(cause)}"
