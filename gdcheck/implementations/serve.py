"""The child process of a Python target: it loads the function, and speaks the JSON-lines protocol for it."""

import faulthandler
import importlib
import importlib.util
import inspect
import json
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from gdcheck.implementations.protocol import Target, encode, read_answer

MOST_WARNINGS = 10


def import_root(path: Path) -> tuple[Path, str]:
    """The folder above a file's outermost package, and the file's name as a module there."""
    root = path.parent
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root = root.parent
    return root, ".".join(path.relative_to(root).with_suffix("").parts)


def import_file(path: Path) -> ModuleType:
    """Import a file so that it finds its siblings, and its package if it is in one."""
    root, name = import_root(path)
    sys.path.insert(0, str(root))
    if root != path.parent:
        sys.path.append(str(path.parent))
        return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module


def load(source: str) -> Callable:
    where, _, name = source.rpartition(":")
    function = attrgetter(name)(import_file(Path(where)) if where.endswith(".py") else importlib.import_module(where))
    if not callable(function):
        raise TypeError(f"{name} is of type {type(function).__name__}, not a function")
    return function


def parameters(function: Callable) -> list[tuple[str, str, bool]]:
    """The name and kind of each parameter, and whether it is required."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # compiled code
        return [("args", "VAR_POSITIONAL", False)]
    return [(p.name, p.kind.name, p.default is p.empty and not p.kind.name.startswith("VAR")) for p in found]


def as_arguments(target: Target, request: dict[str, Any]) -> dict[str, Any]:
    def convert(name: str, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        if name not in ("x0", "derivatives", "velocity"):
            return np.array(value, float)
        starts, parts = ([request["x0"]], [value]) if target.one_population else (request["x0"], value)
        rows = (-1,) if name == "derivatives" else ()  # at order 1 there are none, and JSON loses the width
        arrays = [np.array(part, float).reshape(*rows, len(x)) for part, x in zip(parts, starts)]
        return arrays[0] if target.one_population else arrays

    return {"times": 0.0} | {name: convert(name, value) for name, value in request.items()}


def unchanged(before: Any, after: Any) -> bool:
    if isinstance(before, list):
        return len(before) == len(after) and all(map(unchanged, before, after))
    return np.array_equal(before, after)


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:300]


def call(function: Callable, target: Target, request: dict[str, Any]) -> dict[str, Any]:
    given = as_arguments(target, request)
    try:
        answer = function(*(given[name] for name in target.arguments), **{k: given[k] for k in target.keywords})
        if isinstance(answer, Iterator):
            answer = list(answer)
    except NotImplementedError as error:
        return {"declined": str(error)[:300]}
    except Exception as error:
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next, limit=-5)
        return {"error": one_line(error)}
    try:
        arrays = read_answer(target, request, answer)
    except ValueError as error:
        return {"malformed": str(error)}
    mutated = [name for name, value in as_arguments(target, request).items() if not unchanged(value, given[name])]
    return {"shares": arrays[0] if target.one_population else arrays, "mutated": mutated}


def serve(source: str, search_path: list[str]) -> None:
    # The protocol moves to private descriptors, so that not even C code can read from it or print into it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()

    def send(reply: dict[str, Any]) -> None:
        replies.write(encode(reply))
        replies.flush()

    def record(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if len(warned) < MOST_WARNINGS:
            warned.add(f"{category.__name__}: {message}"[:300])

    sys.argv = [source]
    sys.path[:] = dict.fromkeys(search_path + sys.path)
    try:
        function = load(source)
    except Exception as error:
        return send({"error": one_line(error)})
    send({"parameters": parameters(function)})
    for line in requests:
        request = json.loads(line)
        warned: set[str] = set()
        with warnings.catch_warnings():  # forgets which warnings were shown in earlier calls
            warnings.showwarning = record
            reply = call(function, Target(source, **request.pop("call")), request)
        send(reply | {"warnings": sorted(warned)})


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2:])
