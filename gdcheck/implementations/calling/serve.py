"""The child process of a Python target: it loads the function, and speaks the JSON-lines protocol for it."""

import faulthandler
import inspect
import json
import os
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any

from gdcheck.implementations.calling.functions import Call, Malformed, Request, load
from gdcheck.implementations.calling.protocol import Parameter, encode

MOST_WARNINGS = 10


def parameters(function: Callable[..., Any]) -> list[Parameter]:
    """Of a class, those of its constructor and of its `step`."""
    if not callable(function):
        raise TypeError(f"it is of type {type(function).__name__}, not a function")
    if not isinstance(function, type):
        return _parameters(function, False)
    if not hasattr(function, "step"):
        raise TypeError("it is a class with no method `step`: name a function that makes and runs one")
    return _parameters(function, True) + _parameters(function.step, False)[1:]


def _parameters(function: Callable[..., Any], of_constructor: bool) -> list[Parameter]:
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # compiled code
        return [Parameter("args", "VAR_POSITIONAL", False, None, of_constructor)]
    return [
        Parameter(
            p.name,
            p.kind.name,
            p.default is p.empty and not p.kind.name.startswith("VAR"),
            p.default if isinstance(p.default, int | float) else None,
            of_constructor,
        )
        for p in found
    ]


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:300]


def reply_to(function: Callable[..., Any], reading: dict[str, Any], request: Request) -> dict[str, Any]:
    call = Call(function, reading, request)
    try:
        arrays = call.answer()
    except NotImplementedError as error:
        return {"declined": str(error)[:300]}
    except Malformed as error:
        return {"malformed": str(error)}
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename not in (__file__, inspect.getfile(Call))]
        print(*traceback.format_list(own[-5:]), one_line(error), sep="", file=sys.stderr)
        return {"error": one_line(error)}
    return {"shares": arrays[0] if call.single else arrays, "mutated": sorted(call.mutated)}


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
        before = set(sys.modules)
        function = load(source)
        files = (getattr(sys.modules[name], "__file__", None) for name in sorted(set(sys.modules) - before))
        send({"parameters": parameters(function), "imported": [file for file in files if isinstance(file, str)]})
    except Exception as error:
        return send({"error": one_line(error)})
    for line in requests:
        request = json.loads(line)
        warned: set[str] = set()
        with warnings.catch_warnings():  # forgets which warnings were shown in earlier calls
            warnings.showwarning = record
            reply = reply_to(function, request.pop("reading"), request)
        send(reply | {"warnings": sorted(warned)})


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2:])
