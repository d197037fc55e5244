"""A drawn case with an indeterminate for each of its numbers. All that is kept of it is its structure."""

import contextlib
import dataclasses
import math
import types
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcheck.certificates.facts import INTERIOR
from gdcheck.certificates.indeterminates import as_numbers, indeterminates
from gdcheck.certificates.numbers import BRANCH, Number, Split
from gdcheck.certificates.ring import NotAlgebraic, Variable
from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.kernels import AnyKernel, Kernel
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.maths import Array, taylor
from gdcheck.maths.dual import Dual
from gdcheck.maths.series import Series
from gdcheck.maths.trees import attributes, rebuilt
from gdcheck.orbits.case import Case
from gdcheck.orbits.closures import Closure, variables

Supports = tuple[tuple[bool, ...], ...]
SIMPLEX = "the shares sum to 1"
# Equalities are solved for the later of these, and reports read best with the shares first.
_PARTS = ("x0", "dynamics", "facts", "derivatives", "velocity", "resumed", "payoffs")


@dataclass(frozen=True, eq=False)
class Structure:
    """All cases that differ from `sample` only in their numbers, and start inside one face."""

    sample: Case
    face: Supports | None = None  # None is the interior
    is_extra: bool = False  # a face that the generator does not draw
    any_kernel: bool = False
    as_drawn: bool = False  # a motion that the sample has as None stays so, for a claim that asks whether it is

    def parts(self) -> dict[str, Any]:
        """By path: an array for what is free, and the value itself for what is not."""
        found: dict[str, Any] = {}
        _walk(self._in_motion(), lambda path, array: found.setdefault(path, array), found.__setitem__)
        return found

    def _in_motion(self) -> Case:
        """To start at rest is a hypothesis."""
        case, motion = self.sample, {}
        for name in () if self.as_drawn else ("derivatives", "velocity"):
            own = list(getattr(case, name) or [None] * len(case.x0))
            for k, (rule, m) in enumerate(zip(case.rules, case.sizes)):
                shape = (rule.order - 1, m) if name == "derivatives" else (m,)
                if own[k] is None and rule.motion == name and all(shape):
                    own[k], motion[name] = np.zeros((*shape, 1, 1)), own
        return rebuilt(case, **{name: tuple(own) for name, own in motion.items()})

    def at_rest(self) -> "Structure | None":
        """If that is how the sample was drawn."""
        drawn = dataclasses.replace(self, as_drawn=True)
        return None if drawn.key() == self.key() else drawn

    def key(self) -> Hashable:
        parts = self.parts().items()
        return self.face, self.any_kernel, *((path, _signature(value)) for path, value in parts)

    def size(self) -> int:
        numbers = sum(math.prod(value.shape[:-1]) for value in self.parts().values() if isinstance(value, np.ndarray))
        return numbers * self.sample.order

    def _is_zero(self, part: str, k: int, action: int) -> bool:
        if not self.face or self.face[k][action]:
            return False
        return part == "x0" or self.sample.rules[k].keeps_faces(len(self.face[k]))

    def free_case(self) -> tuple[Case, dict[str, Array]]:
        """With its arrays by path. What defines a case becomes a hypothesis of the current branch."""
        branch, arrays = BRANCH.get(), dict[str, Array]()
        facts = {id(value): f"facts.{name}" for name, value in self.sample.facts.items()}

        def free(path: str, drawn: np.ndarray) -> Array:
            # A function of the case is defined by the facts that it captured.
            name = facts.get(id(drawn), path) if ".captured." in path else path
            array, (part, _, player) = np.empty((*drawn.shape[:-1], 1), object), path.partition(".")
            for index in np.ndindex(drawn.shape[:-1]):
                if part in ("x0", "velocity") and self._is_zero(part, int(player), index[0]):
                    array[index] = Number(0)
                    continue
                place = index[:-1] if drawn.shape[-2:-1] == (1,) else index
                array[index] = Number.of(branch.ring[branch.ring.number_of(Variable(name, place))])
            arrays[path] = indeterminates(array) > 0 if drawn.dtype == bool else indeterminates(array)
            return arrays[path]

        case = _walk(self._in_motion(), free, lambda *_: None)
        branch.is_defining = True
        for k, x in enumerate(case.x0):
            branch.assume(x.sum(axis=0) == 1, SIMPLEX)
            branch.assume(
                x[np.array(self.face[k])] > 0 if self.face else x > 0, "the share is in use" if self.face else INTERIOR
            )
        for v in (v[:, 0, 0] for v in case.velocity or () if v is not None):
            last = max((a for a, entry in enumerate(v) if len(entry.top)), default=0)
            v[last] -= v.sum()  # the shares keep their sum
        _state_ranges(case.dynamics)
        table = case.payoffs.matrix if isinstance(case.payoffs, OnePopulation) else case.payoffs
        if isinstance(table, np.ndarray) and any(rule.needs_positive_payoffs for rule in case.rules):
            branch.assume(table > 0, "the dynamics is for positive payoffs")
        branch.is_defining = False
        times = np.full((len(self.sample.times), 1), Number.undefined("it reads `case.times`"))
        case = rebuilt(case, times=indeterminates(times))
        return case.replace(
            kernel=rebuilt(Kernel(metric=np.reciprocal), metric=_any_metric)
        ) if self.any_kernel else case, arrays


def _walk(case: Case, free: Callable[[str, np.ndarray], Any], fixed: Callable[[str, Any], Any]) -> Case:
    """A number is free unless it counts something, or is a parameter that was left at its default."""

    def walk(node: Any, path: str, is_parameter: bool = False) -> Any:
        if isinstance(node, np.ndarray) and node.dtype.kind in "fiub" and node.ndim:
            return free(path, node)
        if isinstance(node, float | np.floating) or (is_parameter and type(node) is int):
            return free(path, np.full((1, 1), float(node)))
        if isinstance(node, tuple | list):
            return tuple(walk(child, f"{path}.{i}", is_parameter) for i, child in enumerate(node))
        if isinstance(node, dict):
            return {name: walk(child, f"{path}.{name}") for name, child in node.items()}
        if (parts := attributes(node)) is None:
            fixed(path, node)
            return node
        fixed(path, type(node))
        defaults = {f.name: f.default for f in dataclasses.fields(node)} if dataclasses.is_dataclass(node) else {}
        parameters = node.per_player() if isinstance(node, Dynamics) else parts if isinstance(node, AnyKernel) else ()
        changed = {}
        for name, part in parts.items():
            if isinstance(node, Dynamics) and _is_default(part, defaults.get(name, getattr(type(node), name, None))):
                changed[name] = _kept(part, f"{path}.{name}", fixed)
            else:
                changed[name] = walk(part, f"{path}.{name}", name in parameters)
        return rebuilt(node, **changed)

    return rebuilt(case, **{name: walk(getattr(case, name), name) for name in _PARTS})


def _is_default(value: Any, default: Any) -> bool:
    if (parts := attributes(value)) and type(value) is type(default):
        return all(_is_default(part, getattr(default, name)) for name, part in parts.items())
    return isinstance(value, int | float) and isinstance(default, int | float) and value == default


def _kept(value: Any, path: str, fixed: Callable[[str, Any], Any]) -> Any:
    parts = attributes(value)
    fixed(path, type(value) if parts else value)
    if parts:
        return rebuilt(value, **{name: _kept(part, f"{path}.{name}", fixed) for name, part in parts.items()})
    return (
        indeterminates(as_numbers(np.full((1, 1), value))) if isinstance(value, float) and BRANCH.get(None) else value
    )


def _signature(value: Any, depth: int = 0) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape[:-1], value.dtype == bool
    if isinstance(value, types.FunctionType):  # a new one is made for each batch
        captured = variables(value).values() if depth < 4 else ()
        return value.__code__, *(_signature(each, depth + 1) for each in captured)
    if isinstance(value, tuple | list):
        return tuple(_signature(each, depth + 1) for each in value)
    return _signature(value.function, depth) if isinstance(value, Closure) else repr(value)


def _records(node: Any) -> Iterator[Any]:
    if isinstance(node, tuple):
        yield from (record for child in node for record in _records(child))
    elif (parts := attributes(node)) is not None:
        yield from (node, *_records(tuple(parts.values())))


def _state_ranges(dynamics: Any) -> None:
    """The built-in classes check their parameters with `require`, which here states the range instead."""
    for record in _records(dynamics):
        if hasattr(record, "__post_init__") and not isinstance(record, Kernel):
            with contextlib.suppress(Exception, Split, NotAlgebraic):
                rebuilt(record).__post_init__()


def _any_metric(x: Array) -> Array:
    """An unknown function is its Taylor polynomial, as far as derivatives are being taken."""
    inner, degree = x, 0
    while isinstance(inner, Dual):
        inner, degree = inner.value, degree + 1
    if isinstance(inner, Series):
        degree += inner.expansion.order
        inner = inner.dense()
    at = np.frompyfunc(lambda v, j: v if v.trouble else BRANCH.get().functions.metric(v, j), 2, 1)
    return taylor([at(as_numbers(inner), j) for j in range(degree + 1)], x - inner)
