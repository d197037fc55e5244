"""Which claims a module has. Each one that it defines is either run or refused."""

import ast
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gdcheck.claims.claim import MADE, Claim, conjecture, refuted, theorem
from gdcheck.errors import InputError


def claims_in(module: types.ModuleType) -> list[Claim]:
    """Those that running it made, wherever it put them; not those that it imports."""
    named = [value for value in vars(module).values() if isinstance(value, Claim)]
    found: dict[str, Claim] = {}
    for claim in vars(module).get(MADE, ()):
        earlier = found.get(claim.id)
        is_edit = earlier and earlier.lines is claim.lines and earlier not in named
        if earlier and not is_edit:
            raise InputError(
                f"{Path(module.__file__ or '').name}, line {claim.lines[-1]}: two claims are both named {claim.id}; "
                'give each its own name, or make one claim per value with @conjecture(..., over={"name": [...]})'
            )
        found[claim.id] = claim
    return list(found.values())


def require_all_made(module: types.ModuleType, text: bytes, *, tests_are_run: bool = False) -> None:
    """Refuses a claim in a function that nothing has called, and a decorator that would have no effect.

    Under pytest, a function that is a test or a fixture, or is mentioned anywhere, may yet be called.
    """
    names, tree = vars(module), ast.parse(text)
    made = {line for claim in names.get(MADE, ()) for line in claim.lines}
    mentioned = {getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(tree)}
    for function, outer in _functions(tree):
        ours = next((each for each in function.decorator_list if _is_declaration(each, names)), None)
        if ours is None:
            continue
        place, first = f"{Path(module.__file__ or '').name}, line {ours.lineno}", function.decorator_list[0]
        if outer and made.isdisjoint(range(ours.lineno, function.lineno + 1)):
            may_be_called = outer.name.startswith("test") or outer.name in mentioned or outer.decorator_list
            if not (tests_are_run and may_be_called):
                raise InputError(
                    f"{place}: the claim {function.name} is never made, since loading the file does not call "
                    f"{outer.name}; move the claim out of it, or call {outer.name}(...) at the top level"
                )
        elif not outer and first is not ours and callable(names.get(function.name)):
            raise InputError(
                f"{place}: @{ast.unparse(first)} has no effect on a finished claim; put it just above the def"
            )


def _functions(
    node: ast.AST, outer: ast.FunctionDef | None = None
) -> Iterator[tuple[ast.FunctionDef, ast.FunctionDef | None]]:
    """Each function, with the outermost one that it is in."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef):
            yield child, outer
        yield from _functions(child, outer or (child if isinstance(child, ast.FunctionDef) else None))


def _is_declaration(decorator: ast.expr, names: dict[str, Any]) -> bool:
    owner, _, name = ast.unparse(getattr(decorator, "func", decorator)).rpartition(".")
    is_gdcheck = getattr(names.get(owner), "__name__", None) == "gdcheck"
    return any(
        name == ours.__name__ if is_gdcheck else not owner and names.get(name) is ours
        for ours in (conjecture, theorem, refuted)
    )
