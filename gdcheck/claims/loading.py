"""Running a user's file for its claims."""

import ast
import sys
import types
from importlib.machinery import PathFinder
from pathlib import Path

from gdcheck.claims.advice import describe_error
from gdcheck.claims.claim import Claim
from gdcheck.claims.collection import claims_in, require_all_made
from gdcheck.claims.unyielded import require_used
from gdcheck.errors import InputError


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
