"""A user's function that has captured arrays of the batch, which must be cut and lifted with the rest of the case."""

import ast
import contextlib
import functools
import linecache
import textwrap
import types
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcheck.maths.trees import Tree, attributes, flatten, has_case_axes, rebuilt


@dataclass(frozen=True, eq=False)
class Closure:
    function: types.FunctionType
    captured: dict[str, Any]

    def __call__(self, *arguments: Any) -> Any:
        return self.bound()(*arguments)

    def bound(self) -> Callable[..., Any]:
        return with_variables(self.function, self.captured)


def variables(function: types.FunctionType) -> dict[str, Any]:
    """What it has captured from enclosing functions, and its defaults."""
    found = dict(_defaults(function))
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # not yet assigned
            found[name] = cell.cell_contents
    return found


def with_variables(function: types.FunctionType, values: Mapping[str, Any]) -> types.FunctionType:
    cells = zip(function.__code__.co_freevars, function.__closure__ or ())
    closure = tuple(types.CellType(values[name]) if name in values else cell for name, cell in cells)
    defaults = tuple(values.get(name, value) for name, value in _defaults(function))
    copy = types.FunctionType(function.__code__, function.__globals__, function.__name__, defaults, closure)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _defaults(function: types.FunctionType) -> list[tuple[str, Any]]:
    code, values = function.__code__, function.__defaults__ or ()
    return list(zip(code.co_varnames[code.co_argcount - len(values) : code.co_argcount], values))


def as_closure(function: types.FunctionType, outer: tuple[object, ...] = ()) -> Callable[..., Any]:
    """The function itself, if it holds nothing of the batch."""
    captured = {}
    for name, value in variables(function).items():
        if isinstance(value, types.FunctionType) and value not in (*outer, function):
            value = as_closure(value, (*outer, function))
        arrays: list[np.ndarray] = []
        flatten(value if isinstance(value, np.ndarray | tuple | list | dict) else None, arrays)
        if isinstance(value, Closure) or (_holds_array(value) and all(map(has_case_axes, arrays))):
            captured[name] = value
    return Closure(function, captured) if captured else function


def _holds_array(value: object) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else [value]
    return any(isinstance(part, np.ndarray) for part in parts)


def as_function(partial: functools.partial) -> types.FunctionType:
    function, arguments, keywords = partial.func, partial.args, partial.keywords

    def applied(*more: Any) -> Any:
        return function(*arguments, *more, **keywords)

    applied.__name__ = source_of(function)
    return applied  # type: ignore[return-value]


def with_functions_bound(node: Tree) -> Tree:
    """For tracing, in which a function is to see the arrays that it captured, and not placeholders."""
    if isinstance(node, Closure):
        return node.bound()  # type: ignore[return-value]
    if isinstance(node, tuple):
        return tuple(map(with_functions_bound, node))  # type: ignore[return-value]
    parts = attributes(node)
    return rebuilt(node, **{name: with_functions_bound(part) for name, part in parts.items()}) if parts else node


def source_of(function: object) -> str:
    """A lambda's text, or a function's name."""
    code = getattr(function, "__code__", None)
    name = getattr(function, "source", None) or getattr(function, "__name__", type(function).__name__)
    return _lambda_text(code) if code and name == "<lambda>" else name


@functools.lru_cache(256)
def _lambda_text(code: types.CodeType) -> str:
    """Of the lambdas in its file, the innermost one that holds all its instructions."""
    places = [(line, column) for line, _, column, end in code.co_positions() if line and column is not None and end]
    with contextlib.suppress(SyntaxError, ValueError):
        nodes = [
            n for n in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))) if isinstance(n, ast.Lambda)
        ]
        around = [
            n for n in nodes if all((n.lineno, n.col_offset) <= p < (n.end_lineno, n.end_col_offset) for p in places)
        ]
        return textwrap.shorten(ast.unparse(max(around, key=lambda n: (n.lineno, n.col_offset))), 300)
    return f"the lambda of line {code.co_firstlineno}"
