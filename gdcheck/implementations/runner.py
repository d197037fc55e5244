"""Calling a target in a child process. Whatever the target does, the caller gets an Outcome and goes on."""

import json
import os
import sys
import threading
import time
from dataclasses import dataclass, field
from math import prod
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gdcheck.errors import InputError
from gdcheck.implementations.child import CHUNK_BYTES, Child
from gdcheck.implementations.protocol import KEYWORDS, Target, answer_shapes, decode_reply, encode, read_answer

CALL_SECONDS = 5.0
IMPORT_SECONDS = 60.0

Status = Literal["ok", "declined", "raised", "hung", "died", "malformed", "mutated"]


@dataclass
class Outcome:
    status: Status
    values: list[np.ndarray] | None = None  # per player, shares or a field's x'; there if "ok" or "mutated"
    message: str = ""
    warnings: tuple[str, ...] = ()
    output: str = ""  # the end of what it printed, with the traceback if it raised
    seconds: float = 0.0
    reply: dict[str, Any] = field(default_factory=dict, repr=False)  # the reply's other keys


def make_request(target: Target, payoffs: ArrayLike, x0: Any, times: ArrayLike, **given: Any) -> dict[str, Any]:
    """The fields that the target gets. Raises NotImplementedError if the case needs something that it lacks."""
    if unknown := given.keys() - set(KEYWORDS):
        raise TypeError(f"unknown keywords: {sorted(unknown)}")
    payoffs, x0 = np.asarray(payoffs, float), [np.asarray(x, float) for x in x0]
    given = {name: value for name, value in given.items() if value is not None}
    order = int(given.get("order", 1))
    plain: dict[str, Any] = {
        "order": 1,
        "rates": [1.0] * len(x0),
        "derivatives": [np.zeros((order - 1, len(x))) for x in x0],
        "power": 2.0,
        "friction": 0.0,
        "velocity": [np.zeros(len(x)) for x in x0],
    }
    request: dict[str, Any] = {"payoffs": payoffs, "x0": x0}
    if not target.is_field:
        request["times"] = np.asarray(times, float)
    for name, default in plain.items():
        value = given.get(name, default)
        if isinstance(default, list):
            value = [np.asarray(part, float) for part in value]
            is_plain = name not in given or all(map(np.array_equal, value, default))
        else:
            value, is_plain = type(default)(value), value == default
        if name in target.keywords:
            request[name] = value
        elif not is_plain:
            raise NotImplementedError(f"it does not take {name}")
    if target.players not in (None, len(x0)):
        raise NotImplementedError(f"it takes {target.players} players only")
    if target.one_population:
        pairs = {name: value for name, value in request.items() if isinstance(value, list)}
        if len(x0) != 2 or not all(np.array_equal(*pair) for pair in [(payoffs[0], payoffs[1].T), *pairs.values()]):
            raise NotImplementedError("one population needs a symmetric two-player game, and the same state for both")
        request |= {"payoffs": payoffs[0]} | {name: pair[0] for name, pair in pairs.items()}
    return request


class Runner:
    """Calls one target, one request at a time. The child starts when it is needed, and again after a crash."""

    def __init__(self, target: Target, seconds: float = CALL_SECONDS) -> None:
        self.target, self.seconds = target, seconds
        self._child: Child | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple:
        return Runner, (self.target, self.seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the child and all that it started. A later call gets a new one, with no state from earlier calls."""
        if self._child:
            self._child.stop()
        self._child = None

    def start(self) -> list[tuple[str, str, bool]]:
        """Start a new child. Returns a Python target's parameters, or raises InputError if it cannot be loaded."""
        self.close()
        target = self.target
        if target.command:
            self._child = Child(target.command, target.directory)
            return []
        search_path = [folder for folder in (target.directory, *sys.path) if folder]
        python = [sys.executable, "-P", "-u", "-m", "gdcheck.implementations.serve"]
        self._child = child = Child([*python, target.source, *search_path], target.directory)
        loaded: dict[str, Any]
        try:
            line = next(child.exchange(b"", IMPORT_SECONDS))
            loaded = json.loads(line) if line else {"error": f"importing it ended with {child.ending()}"}
        except TimeoutError:
            loaded = {"error": f"importing it took over {IMPORT_SECONDS:g} s"}
        if "error" in loaded:
            self.close()
            raise InputError(f"cannot load {target.name}: {loaded['error']}")
        child.take_output()
        return loaded["parameters"]

    def __call__(self, payoffs: ArrayLike, x0: Any, times: ArrayLike = (0.0,), **keywords: Any) -> Outcome:
        """One case, given in the many-population form whatever the target's own. A field is evaluated at x0."""
        try:
            request = make_request(self.target, payoffs, x0, times, **keywords)
        except NotImplementedError as reason:
            return Outcome("declined", message=str(reason))
        with self._lock:
            fresh = self._child is None or self._child.owner != os.getpid()
            outcome = self._ask(request, fresh)
            if self.target.command and not fresh and (outcome.status, outcome.message) == ("died", "exit status 0"):
                outcome = self._ask(request, fresh=True)  # a program may answer once and leave
            return outcome

    def _ask(self, request: dict[str, Any], fresh: bool) -> Outcome:
        if fresh:
            try:
                self.start()
            except InputError as error:
                return Outcome("died", message=str(error))
        assert self._child
        started, in_step = time.perf_counter(), False
        try:
            outcome = self._await_reply(self._child, request, self.seconds + 3 * self.target.startup * fresh)
            outcome.seconds, outcome.output = time.perf_counter() - started, self._child.take_output()
            # What looked like a program's reply may have been a stray print, with the real reply still to come.
            in_step = outcome.status not in ("hung", "died", "malformed" if self.target.command else None)
            return outcome
        finally:
            if not in_step:
                self.close()

    def _await_reply(self, child: Child, request: dict[str, Any], seconds: float) -> Outcome:
        target = self.target
        call = {"form": target.form, "keywords": target.keywords, "arguments": target.arguments}
        longest = CHUNK_BYTES + 64 * sum(map(prod, answer_shapes(target, request)))
        try:
            for line in child.exchange(
                encode(request if target.command else request | {"call": call}), seconds, longest
            ):
                if reply := decode_reply(line, flat=target.form == "one-population-field"):
                    return self._read(request, reply)
                child.remember(line and line + b"\n")
        except TimeoutError:
            hint = " (a reply is one line of JSON, and must be flushed)" if target.command else ""
            return Outcome("hung", message=f"no reply within {seconds:.3g} s{hint}")
        return Outcome("died", message=child.ending())

    def _read(self, request: dict[str, Any], reply: dict[str, Any]) -> Outcome:
        answer, warned = reply.pop("shares", reply.pop("field", None)), reply.get("warnings") or []
        warnings = tuple(map(str, warned if isinstance(warned, list) else [warned]))

        def outcome(status: Status, message: object, values: list[np.ndarray] | None = None) -> Outcome:
            return Outcome(status, values, " ".join(str(message).split()), warnings, reply=reply)

        failures: dict[str, Status] = {"declined": "declined", "error": "raised", "malformed": "malformed"}
        for key, status in failures.items():
            if reply.get(key) or (answer is None and reply.get(key) == ""):
                return outcome(status, reply[key])
        try:
            values = read_answer(self.target, request, answer)
        except ValueError as error:
            return outcome("malformed", error)
        if self.target.one_population:
            values.append(values[0].copy())
        if not self.target.command and reply["mutated"]:
            return outcome("mutated", f"changed its input {' and '.join(reply['mutated'])}", values)
        return outcome("ok", "", values)
