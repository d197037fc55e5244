"""Finding claims: those that ship with gdcheck, and those in a user's file."""

import ast
import difflib
import functools
import importlib
import pkgutil
import re
import sys
import traceback
import types
from importlib.machinery import PathFinder
from pathlib import Path

from gdcheck.claims.claim import Claim
from gdcheck.claims.collection import claims_in, require_all_made
from gdcheck.claims.misuse import require_used, with_advice
from gdcheck.errors import InputError
from gdcheck.storage import without_folders

PACKAGE = "gdcheck_properties"


@functools.cache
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
    claims = family(name) if name in families() else []
    found = [claim for claim in claims if selector in (name, claim.id, claim.sweep_id)]
    if not found:
        near = difflib.get_close_matches(selector, [*families(), *(claim.id for claim in catalogue())], 1)
        hint = f"did you mean {near[0]}?" if near else "`gdcheck list` shows them"
        raise InputError(f"there is no claim or family named {selector!r}; {hint}")
    return found


def from_source(path: str, source: bytes) -> list[Claim]:
    """Runs a user's file. It travels as text, since a worker on another machine cannot read the path."""
    module, file = types.ModuleType(f"gdcheck_user_{Path(path).stem}"), Path(path)
    module.__file__ = path
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        _require_neighbours(file, source)
        raise InputError(describe_error(error, path)) from None
    _require_neighbours(file, source)
    if not (claims := checked_claims(module, source)):
        raise InputError(f"{path}: defines no claim; decorate a function with @gdcheck.conjecture(given=...)")
    return claims


def checked_claims(module: types.ModuleType, source: bytes, *, tests_are_run: bool = False) -> list[Claim]:
    """A user's module's claims, unless something that it says would be ignored."""
    require_all_made(module, source, tests_are_run=tests_are_run)
    if claims := claims_in(module):
        require_used(source, vars(module), Path(module.__file__ or "").name)
    return claims


def _require_neighbours(file: Path, source: bytes) -> None:
    """Python keeps one module of each name, so two folders' `helper.py` would silently be the same one."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module}
    for name in sorted({name.partition(".")[0] for name in names} - {file.stem, "gdcheck"}):
        beside = PathFinder.find_spec(name, [str(file.parent)])
        used = getattr(sys.modules.get(name), "__file__", None)
        if beside and beside.origin and used and Path(used).read_bytes() != Path(beside.origin).read_bytes():
            other = "/".join(Path(used).parts[-2:])
            raise InputError(f"{file.name} imports {name}, and gets {other} in place of the one beside it; rename one")


def line_in(path: str, line: object) -> str:
    """Without the folder, since reports are passed on."""
    is_cell = re.search(r"ipykernel_\d+|<ipython-input", path)
    return f"line {line} of its cell" if is_cell else f"{Path(path).name}, line {line}"


def describe_error(error: BaseException, path: str, line: int | None = None) -> str:
    """One line, with the last place in the user's file that the error passed through, or else the given line."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    place = line_in(path, line) if (line := lines[-1] if lines else line) else Path(path).name
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return without_folders(f"{place}: {with_advice(cause)}")
