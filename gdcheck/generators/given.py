"""Starts and times that a user writes out, and the checks on any case that a user's generator makes."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from gdcheck.dynamics.payoffs import Nonlinear
from gdcheck.errors import InputError
from gdcheck.generators.draw import AXES, Draw, ReplayDraw
from gdcheck.generators.starts import sizes_of
from gdcheck.maths import Array
from gdcheck.maths.trees import flatten
from gdcheck.orbits.case import Case


def given_start(x0: Sequence[ArrayLike]) -> tuple[Array, ...]:
    """Each player's shares, drawn or written out."""
    try:
        start = tuple(np.asarray(x, float) for x in x0)
    except (TypeError, ValueError):
        start = ()
    start = tuple(x[:, None, None] if x.ndim == 1 else x for x in start)
    _require_shares(start)
    return start


def given_times(times: ArrayLike, whole: bool = False) -> Array:
    grid = np.asarray(times)
    grid = grid[:, None] if grid.ndim == 1 else grid
    _require_times(grid, whole)
    return grid.astype(float)


def _require_shares(start: Sequence[Array]) -> None:
    if not len(start) or not all(np.ndim(x) == 3 and x.shape[1] == 1 for x in start):
        raise InputError("x0: expected a list with each player's shares, as arrays (actions, 1, case)")
    for k, x in enumerate(start):
        if not x.min() >= 0:
            raise InputError(f"x0[{k}]: has a share of {x.min():g}")
        if (off := np.abs((total := x.sum(axis=0)) - 1)).max() > 1e-9:
            raise InputError(f"x0[{k}]: the shares sum to {total.flat[off.argmax()]:.10g}; divide by x.sum(axis=0)")


def _require_times(times: Array, whole: bool) -> None:
    if not (isinstance(times, np.ndarray) and times.ndim == 2 and times.size and times.dtype.kind in "iuf"):
        raise InputError("times: expected an array (time, case), such as np.linspace(0, 10, 21)[:, None]")
    if not (np.isfinite(times).all() and times[0].min() >= 0 and (times[1:] >= times[:-1]).all()):
        raise InputError("times: must be finite and increase, from 0 or later (x0 is the state at time 0)")
    if whole and (times % 1).any():
        raise InputError("times: those of a map are whole numbers")


def require_sound(case: Case, count: int) -> None:
    """A case that is no initial value problem would be solved as some other one."""
    _require_shares(case.x0)
    _require_times(case.times, case.discrete)
    if not isinstance(case.payoffs, Nonlinear) and (sizes := sizes_of(case.payoffs)) != case.sizes:
        raise InputError(f"x0: has {[*case.sizes]} shares, in a game of {[*sizes]} actions")
    for name in ("payoffs", "x0", "dynamics", "derivatives", "velocity"):
        for array in _arrays(getattr(case, name)):
            _require_axes(name, array, (1,), count)
            if not np.isfinite(array).all():
                raise InputError(f"{name}: the generator gave a NaN or an infinite value")
    _require_axes("times", case.times, case.times.shape[:1], count)
    for name, fact in case.facts.items():
        for array in _arrays(fact):
            _require_axes(f"the fact {name}", array, (1, len(case.times)), count)
    for k, v in enumerate(case.velocity or ()):
        if v is not None and (np.abs(v.sum(axis=0)) > 1e-6 * np.abs(v).sum(axis=0) + 1e-15).any():
            raise InputError(f"velocity[{k}]: does not sum to 0, so it leaves the simplex")


def _arrays(tree: object) -> Iterator[np.ndarray]:
    flatten(tree, leaves := list[np.ndarray]())
    return iter(leaves)


def _require_axes(name: str, array: np.ndarray, times: Sequence[int], count: int) -> None:
    if array.ndim < 2 or array.shape[-2] not in times or array.shape[-1] not in (1, count):
        raise InputError(f"{name}: shape {array.shape} does not end in the axes (time, case); {AXES}")


def require_repeatable(generate: Callable[[Draw], Case], draw: Draw) -> None:
    """Seeds, shrinking and climbing all rely on a case being a function of what was drawn."""
    first, again = list[np.ndarray](), list[np.ndarray]()
    layout = flatten(generate(draw), first)
    repeated = flatten(generate(ReplayDraw(draw.choices, draw.count, draw.game)), again)
    same = all(a.shape == b.shape and np.array_equal(a, b, equal_nan=True) for a, b in zip(first, again))
    if not same or _plain(layout) != _plain(repeated):
        raise InputError(
            "its generator gives another case from the same draw. Take all randomness from `draw`, and none from "
            "np.random or random, so that a seed repeats a run and a failure can be shrunk"
        )


def _plain(layout: object) -> object:
    """Without the functions and classes, which a generator may well make anew."""
    if isinstance(layout, tuple):
        return tuple(map(_plain, layout))
    return layout if isinstance(layout, int | str | np.generic) else None
