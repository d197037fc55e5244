"""Finding a bound that a user's file makes and then drops."""

import ast
from collections.abc import Iterator
from typing import Any

from gdcheck.claims.bound import assume, at_least, at_most, best_constant, equal, eventually, repeatedly, tends_to
from gdcheck.errors import InputError

_STATING = (assume, at_least, at_most, equal, tends_to, eventually, repeatedly, best_constant)


def require_used(source: bytes, names: dict[str, Any], file: str) -> None:
    """Unlike Hypothesis's `assume`, a statement does nothing unless it is yielded or returned."""
    tree = ast.parse(source)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]

    def stated(node: ast.AST | None) -> str | None:
        """The function whose statements are the value of this expression."""
        if isinstance(node, ast.ListComp | ast.GeneratorExp):
            return stated(node.elt)
        if isinstance(node, ast.IfExp):
            return stated(node.body) or stated(node.orelse)
        if isinstance(node, ast.Tuple | ast.List):
            return next(filter(None, map(stated, node.elts)), None)
        if not isinstance(node, ast.Call):
            return None
        owner, _, name = ast.unparse(node.func).rpartition(".")
        found = getattr(names.get(owner), name, None) if owner else names.get(name)
        return name if any(found is function for function in _STATING) or (not owner and name in helpers) else None

    helpers: set[str] = set()
    for function in functions:
        if any(
            isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) and stated(node.value)
            for node in _own_nodes(function)
        ):
            helpers.add(function.name)
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    for node in ast.walk(tree):
        is_unread = isinstance(node, ast.Assign) and all(
            isinstance(t, ast.Name) and t.id not in read for t in node.targets
        )
        if (
            isinstance(node, ast.Expr | ast.Assign)
            and (is_unread or isinstance(node, ast.Expr))
            and (name := stated(node.value))
        ):
            raise InputError(f"{file}, line {node.lineno}: {name}(...) has no effect unless it is yielded")
        if isinstance(node, ast.For) and not any(isinstance(inner, ast.Continue) for inner in ast.walk(node)):
            last = node.body[-1]
            if isinstance(last, ast.Return) and stated(last.value):
                raise InputError(f"{file}, line {last.lineno}: `return` ends the loop in its first turn; write `yield`")


def _own_nodes(parent: ast.AST) -> Iterator[ast.AST]:
    """Without the bodies of inner functions."""
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, ast.FunctionDef | ast.Lambda):
            yield from (node, *_own_nodes(node))
