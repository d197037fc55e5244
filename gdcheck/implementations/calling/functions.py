"""Putting a request to a Python function or class, in the form that it takes. Scripts copy this file."""

import copy
import importlib
import importlib.util
import itertools
import operator
import re
import reprlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

Request = dict[str, Any]
STATE_NAMES = r"[xypqz]s?_?[012]?|X_?0?|(?!nb?_|num).*(share|state|freq|start|init|pop|strat)(?!.*size).*"


def load(source: str) -> Callable[..., Any]:
    """MODULE:NAME, or FILE.py:NAME. A file finds its siblings, and its package if it is in one."""
    where, _, name = source.rpartition(":")
    if where.endswith(".py"):
        path = Path(where).absolute()
        root = path.parent
        while (root / "__init__.py").exists() and root.name.isidentifier():
            root = root.parent
        sys.path.insert(0, str(root))
        if root == path.parent and (spec := importlib.util.spec_from_file_location(path.stem, path)) and spec.loader:
            module = importlib.util.module_from_spec(spec)
            sys.modules.setdefault(path.stem, module)
            spec.loader.exec_module(module)
            return operator.attrgetter(name)(module)
        sys.path.append(str(path.parent))
        where = ".".join(path.relative_to(root).with_suffix("").parts)
    return operator.attrgetter(name)(importlib.import_module(where))


class Malformed(ValueError):
    """An answer of the wrong shape or type."""


def read_answer(answer: Any, shapes: list[tuple[int, ...]]) -> list[np.ndarray]:
    """One float array per population."""
    try:
        arrays = [np.asarray(part) for part in answer]
        if any(array.dtype.kind not in "fiuO" for array in arrays):
            raise TypeError
        arrays = [array.astype(float) for array in arrays]  # null becomes NaN
    except (TypeError, ValueError, OverflowError):
        raise Malformed(f"returned {reprlib.repr(answer)}; expected real arrays of shapes {shapes}") from None
    found = [array.shape for array in arrays]
    if found == shapes:
        return arrays
    hint = ": the result is transposed, and needs a row for each time" * ([shape[::-1] for shape in found] == shapes)
    found_words, expected = (reprlib.repr(each[0] if len(each) == 1 else each) for each in (found, shapes))
    raise Malformed(f"returned shape {found_words}, and {expected} was expected{hint}")


class Call:
    """One request. `reading` holds the fields of a Target that say how the function is called."""

    def __init__(self, function: Callable[..., Any], reading: dict[str, Any], request: Request) -> None:
        self.function, self.reading, self.request = function, reading, request
        self.single, self.layout = reading["form"].startswith("one-population"), reading["layout"]
        self.roles = {argument.rpartition("=")[2] for argument in (*reading["constructor"], *reading["arguments"])}
        self.starts = [np.array(x, float) for x in ([request["x0"]] if self.single else request["x0"])]
        self.widths = [1 if self.layout == "first" else len(x) for x in self.starts]
        self.mutated: set[str] = set()

    def answer(self) -> list[np.ndarray]:
        times, counted = self.request.get("times"), "times" not in self.roles and "times" in self.request
        rows = () if times is None else (len(times),)
        answer = self._on_grid(np.array(times, float)) if counted else self._run(np.diff(times or [0]))
        if counted or self.layout != "each" or "B" in self.roles:
            (table,) = read_answer([self._side_by_side(answer)], [(*rows, sum(self.widths))])
            answer = np.split(table, np.cumsum(self.widths)[:-1], axis=-1)
            total = 0 if self.reading["form"].endswith("field") else 1
            answer = [np.concatenate([p, total - p], axis=-1) for p in answer] if self.layout == "first" else answer
        elif self.single:
            answer = [answer]
        return read_answer(answer, [(*rows, len(x)) for x in self.starts])

    def _values(self, x: list[np.ndarray]) -> dict[str, Any]:
        """Fresh copies of all that the function may take."""
        values = {
            name: np.array(v, float) if name in ("payoffs", "times", "rates") else v for name, v in self.request.items()
        }
        for name in values.keys() & {"derivatives", "velocity"}:
            rows = (-1,) if name == "derivatives" else ()  # at order 1 there are none, and JSON loses the width
            parts = zip([values[name]] if self.single else values[name], x)
            arrays = [np.array(part, float).reshape(*rows, len(own)) for part, own in parts]
            values[name] = arrays[0] if self.single else arrays
        own = [float(part[0]) if self.layout == "first" else part.copy() for part in x]
        state = own[0] if self.single else own if self.layout == "each" else np.hstack(own)
        return values | {"x0": state} | dict(zip("xy", own)) | dict(zip("AB", values["payoffs"]))

    def _invoke(self, function: Callable[..., Any], which: str, x: Any = None, **clock: float) -> Any:
        values = self._values(x or self.starts) | clock
        places = [argument.rpartition("=") for argument in self.reading[which]]
        named = {name: values[role] for name, _, role in places if name}
        answer = function(*(values[role] for name, _, role in places if not name), **named)
        if x is None:  # what is stepped may be stepped in place
            before = self._values(self.starts) | clock
            self.mutated |= {role for _, _, role in places if not _same(before[role], values[role])}
        return answer

    def _run(self, gaps: np.ndarray | float, **clock: float) -> Any:
        """The function's answer, without the times that it may return first."""
        answer = self._invoke(self.function, "arguments", **clock)
        if isinstance(answer, tuple) and len(answer) > 1 and np.ndim(answer[0]) == 1 < np.ndim(answer[1]):
            found = np.diff(answer[0])
            if np.shape(gaps) not in ((), found.shape) or not np.allclose(found, gaps, rtol=1e-6, atol=0):
                raise Malformed("returned other times than were asked for")
            return answer[1] if len(answer) == 2 else answer[1:]
        return [copy.deepcopy(row) for row in answer] if isinstance(answer, Iterator) else answer

    def _side_by_side(self, answer: Any) -> np.ndarray:
        """All populations' numbers in one row, or in a row per time."""
        try:
            if not self.single and [np.shape(part)[-1:] for part in answer] == [(m,) for m in self.widths]:
                return np.concatenate(answer, axis=-1)
            if self.layout == "first" and (self.single or isinstance(answer, tuple)):
                table = np.stack([answer] if self.single else answer, axis=-1)
                return table[..., 0] if np.shape(answer)[-1:] == (1,) and self.single else table
            return np.asarray(answer)
        except (TypeError, ValueError):
            raise Malformed(f"returned {reprlib.repr(answer)}; expected arrays of shares") from None

    def _on_grid(self, times: np.ndarray) -> np.ndarray:
        """The rows of a function that counts its own steps, with a step near the one that it would choose."""
        gap, whole = times[-1] / max(len(times) - 1, 1), self.reading["step"] is None
        if not (gap and np.allclose(np.diff(times), gap, rtol=1e-12, atol=0)):
            raise NotImplementedError("it takes evenly spaced times only")
        per_row = round(gap) if whole else 2 ** max(round(np.log2(gap / self.reading["step"])), 0)
        count, dt = per_row * (len(times) - 1), gap / per_row
        start = np.hstack([x[:m] for x, m in zip(self.starts, self.widths)])
        if not self.roles & {"steps", "horizon"}:
            return self._rows([*itertools.islice(self._stepped(dt), count + 1)], start, count)[::per_row]

        def run(steps: int) -> Any:
            return self._run(dt, steps=steps, dt=dt, horizon=steps * dt)

        answer = run(count + 2)  # to spare, since some count rows and some count steps
        if isinstance(answer, list) and len(answer) > max(len(self.widths), 2):
            answer = [self._side_by_side(row) for row in answer]
        if (table := self._side_by_side(answer)).ndim == 1:  # the last state alone
            if len(times) > 200:
                raise NotImplementedError("each row would be a run of its own")
            return np.array([start, *(self._side_by_side(run(steps)) for steps in range(per_row, count + 1, per_row))])
        return self._rows(table, start, count + 2)[: count + 1 : per_row]

    def _rows(self, rows: Any, start: np.ndarray, steps: int) -> np.ndarray:
        """With the start first, which some leave out."""
        (table,) = read_answer([rows], [(np.size(rows) // len(start), len(start))])
        has_start = np.array_equal(table[0], start) or (len(table) > steps and bool(self.roles & {"steps", "horizon"}))
        return (table if has_start else np.vstack([start, table]))[: steps + 1]

    def _stepped(self, dt: float) -> Iterator[np.ndarray]:
        """The states of a class with `step`, of a generator, or of a function that takes one step."""
        x, is_class = self.starts, isinstance(self.function, type)
        instance = self._invoke(self.function, "constructor", x, dt=dt) if is_class else None
        while True:
            state = self._invoke(instance.step if instance else self.function, "arguments", x, dt=dt)
            if isinstance(state, Iterator):
                yield from (self._side_by_side(row).copy() for row in state)
                return
            if instance and (state is None or state is instance):
                kept = [value for name, value in vars(instance).items() if _is_current_state(name, value)]
                state = kept[0] if len(kept) == 1 else tuple(kept)
            (row,) = read_answer([self._side_by_side(state)], [(sum(self.widths),)])
            x = np.split(row, np.cumsum(self.widths)[:-1])
            yield row


def _is_current_state(name: str, value: Any) -> bool:
    is_numbers = isinstance(value, float | np.ndarray | list | tuple)
    return is_numbers and bool(re.fullmatch(STATE_NAMES, name.lstrip("_"))) and not re.search("0|init|start|hist", name)


def _same(before: Any, after: Any) -> bool:
    if isinstance(before, list):
        return len(before) == len(after) and all(map(_same, before, after))
    return np.array_equal(before, after)
