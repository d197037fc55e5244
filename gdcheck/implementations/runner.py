"""Calling a target in a child process. Whatever the target does, the caller gets an Outcome and goes on."""

import json
import os
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gdcheck.errors import InputError
from gdcheck.implementations.calling.child import CHUNK_BYTES, Child
from gdcheck.implementations.calling.functions import Malformed, Request, read_answer
from gdcheck.implementations.calling.protocol import KEYWORDS, Parameter, Target, decode_reply, encode
from gdcheck.storage import without_folders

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
    first: bool = False  # it was the first call of a new child
    reply: dict[str, Any] = field(default_factory=dict, repr=False)  # the reply's other keys


def make_request(
    target: Target, payoffs: ArrayLike, x0: Sequence[ArrayLike], times: ArrayLike, **given: Any
) -> Request:
    """The fields that the target gets. Raises NotImplementedError if the case needs something that it lacks."""
    if unknown := given.keys() - set(KEYWORDS):
        raise TypeError(f"unknown keywords: {sorted(unknown)}")
    table, starts = np.asarray(payoffs, float), [np.asarray(x, float) for x in x0]
    given = {name: value for name, value in given.items() if value is not None}
    plain: dict[str, Any] = {
        "order": 1,
        "rates": [1.0] * len(starts),
        "derivatives": [np.zeros((int(given.get("order", 1)) - 1, len(x))) for x in starts],
        "power": 2.0,
        "friction": 0.0,
        "velocity": [np.zeros(len(x)) for x in starts],
    }
    request: Request = {"payoffs": table, "x0": starts}
    if target.takes_times:
        request["times"] = np.asarray(times, float)
    elif "t" in target.roles:
        request["t"] = float(np.ravel(times)[0])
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
    if target.players not in (None, len(starts)):
        raise NotImplementedError(f"it takes {target.players} players only")
    if target.actions and any(len(x) != target.actions for x in starts):
        raise NotImplementedError(f"it takes {target.actions} actions only")
    if target.one_population:
        pairs = {name: value for name, value in request.items() if isinstance(value, list)}
        if len(starts) != 2 or not all(np.array_equal(*pair) for pair in [(table[0], table[1].T), *pairs.values()]):
            raise NotImplementedError("one population needs a symmetric two-player game, and the same state for both")
        request |= {"payoffs": table[0]} | {name: pair[0] for name, pair in pairs.items()}
    return request | dict(target.constants)


class Runner:
    """Calls one target, one request at a time. The child starts when it is needed, and again after a crash."""

    def __init__(self, target: Target, seconds: float = CALL_SECONDS) -> None:
        self.target, self.seconds = target, seconds
        self.once = False  # each call gets a new child, whose input ends after the request
        self.imported: list[str] = []  # the files of the modules that a Python target brought in
        self._child: Child | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[Target, float]]:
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

    def start(self) -> list[Parameter]:
        """Start a new child. Returns a Python target's parameters, or raises InputError if it cannot be loaded."""
        self.close()
        target = self.target
        if target.command:
            self._child = Child(target.command, target.directory)
            return []
        search_path = [folder for folder in (target.directory, *sys.path) if folder]
        python = [sys.executable, "-P", "-u", "-m", "gdcheck.implementations.calling.serve"]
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
        self.imported = loaded["imported"]
        return [Parameter(*parameter) for parameter in loaded["parameters"]]

    def __call__(
        self, payoffs: ArrayLike, x0: Sequence[ArrayLike], times: ArrayLike = (0.0,), **keywords: Any
    ) -> Outcome:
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

    def _ask(self, request: Request, fresh: bool) -> Outcome:
        if fresh:
            try:
                self.start()
            except InputError as error:
                return Outcome("died", message=without_folders(str(error)))
        assert self._child
        started, in_step = time.perf_counter(), False
        try:
            # What had to compile for its first call may have to again, for arrays of another rank.
            outcome = self._await_reply(self._child, request, self.seconds + 3 * self.target.startup)
            outcome.seconds, outcome.output = time.perf_counter() - started, without_folders(self._child.take_output())
            outcome.first = fresh
            # What looked like a program's reply may have been a stray print, with the real reply still to come.
            in_step = outcome.status not in ("hung", "died", "malformed" if self.target.command else None)
            return outcome
        finally:
            if self.once or not in_step:
                self.close()

    def _shapes(self, request: Request) -> list[tuple[int, ...]]:
        rows = (len(request["times"]),) if self.target.takes_times else ()
        return [(*rows, len(x)) for x in ([request["x0"]] if self.target.one_population else request["x0"])]

    def _await_reply(self, child: Child, request: Request, seconds: float) -> Outcome:
        target, longest = self.target, CHUNK_BYTES + 64 * sum(map(prod, self._shapes(request)))
        sent = encode(request if target.command else request | {"reading": target.reading})
        try:
            for line in child.exchange(sent, seconds, longest, self.once):
                if reply := decode_reply(line, flat=target.one_population and not target.takes_times):
                    return self._read(request, reply)
                child.remember(line and line + b"\n")
        except TimeoutError:
            return Outcome("hung", message=f"no reply within {seconds:.3g} s")
        return Outcome("died", message=child.ending())

    def _read(self, request: Request, reply: dict[str, Any]) -> Outcome:
        answer, warned = reply.pop("shares", reply.pop("field", None)), reply.get("warnings") or []
        warnings = tuple(without_folders(str(text)) for text in (warned if isinstance(warned, list) else [warned]))

        def outcome(status: Status, message: object, values: list[np.ndarray] | None = None) -> Outcome:
            return Outcome(status, values, without_folders(" ".join(str(message).split())), warnings, reply=reply)

        failures: dict[str, Status] = {"declined": "declined", "error": "raised", "malformed": "malformed"}
        for key, status in failures.items():
            if reply.get(key) or (answer is None and reply.get(key) == ""):
                return outcome(status, reply[key])
        try:
            values = read_answer([answer] if self.target.one_population else answer, self._shapes(request))
        except Malformed as error:
            return outcome("malformed", error)
        if self.target.one_population:
            values.append(values[0].copy())
        if not self.target.command and reply["mutated"]:
            return outcome("mutated", f"changed its input {' and '.join(reply['mutated'])}", values)
        return outcome("ok", "", values)
