"""Checks what a user passes to `solve`, and lays it out as a Case."""

import copy
import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import LogKernel, PowerKernel
from gdcheck.dynamics.payoffs import OnePopulation, Payoffs, Potential
from gdcheck.errors import InputError
from gdcheck.games.game import Game, payoff_array
from gdcheck.orbits.case import Case


class Arguments:
    """With `exact`, numbers that float64 would round (mpf, Fraction) are kept as they are."""

    def __init__(self, exact: bool) -> None:
        self.exact = exact
        self.batch: tuple[str, int] | None = None  # the first argument with a batch axis, and its length
        self.values_per_orbit = 0

    def case(self, payoffs: Any, x0: Any, times: Any, dynamics: Any, derivatives: Any, velocity: Any) -> Case:
        if isinstance(payoffs, Game):
            table = payoffs.exact_payoffs if self.exact else payoffs.payoffs
            payoffs = OnePopulation(table) if payoffs.one_population else table
        if isinstance(payoffs, OnePopulation | Potential) and len(_shape(x0)) == 1:
            x0 = [x0]
        sizes = self._sizes(payoffs, x0, times)
        shares = tuple(self._shares(f"x0[{k}]", x, m) for k, (x, m) in enumerate(zip(x0, sizes)))
        game, grid = self._payoffs(payoffs, sizes), self._times(times)
        if isinstance(dynamics, HigherOrder):
            if velocity is not None:
                raise InputError("velocity: is for Inertial dynamics; HigherOrder takes derivatives")
            derivatives = self._derivatives(derivatives, dynamics.order, sizes)
            dynamics = self._parameter(dynamics, "rates", len(sizes))
        elif isinstance(dynamics, Inertial):
            if derivatives is not None:
                raise InputError("derivatives: are for HigherOrder dynamics; Inertial takes velocity")
            velocity = None if velocity is None else self._velocity(velocity, shares)
            dynamics = self._parameter(dynamics, "friction", len(sizes))
            dynamics = _with(dynamics, kernel=self._kernel(dynamics.kernel, len(sizes)))
        else:
            raise InputError(f"dynamics: expected HigherOrder(...) or Inertial(...), not {dynamics!r}")
        if self.batch:  # an argument that is not used must still set the batch size
            shares = (np.broadcast_to(shares[0], (sizes[0], 1, self.batch[1])), *shares[1:])
        return Case(game, shares, grid, dynamics, derivatives, velocity)

    def _numbers(self, name: str, value: Any) -> np.ndarray:
        try:
            given = np.asarray(value)
            if given.dtype.kind not in "biufO" or (given.dtype == object and any(map(_is_text, given.flat))):
                raise TypeError
            numbers = given.astype(float, copy=False)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{name}: expected a regular array of real numbers") from None
        if not np.isfinite(numbers).all():
            raise InputError(f"{name}: holds a NaN or an infinite value")
        return given if self.exact and given.dtype == object else numbers

    def _sizes(self, payoffs: Any, x0: Any, times: Any) -> tuple[int, ...]:
        """Each player's number of actions. Limits are checked on shapes alone, before any entry is read."""
        limits.require_at_most("x0: players", _sequence("x0", x0), limits.PLAYERS)
        shapes = [_shape(x) for x in x0]
        if not all(shape and all(shape) for shape in shapes):
            raise InputError("x0: expected one vector of shares per player, such as [[0.9, 0.1], [0.5, 0.5]]")
        sizes = tuple(shape[-1] for shape in shapes)
        # A potential is differentiated once per action, so its cost is that of a square table.
        entries = sum(sizes) ** 2 if isinstance(payoffs, OnePopulation | Potential) else len(sizes) * math.prod(sizes)
        limits.require_at_most("x0 and payoffs: entries", entries, limits.PAYOFF_ENTRIES)
        _sequence("times", times)
        limits.require_at_most("times", _shape(times)[-1], limits.OUTPUT_TIMES)
        self.values_per_orbit = _shape(times)[-1] * sum(sizes)
        limits.require_at_most("times x actions", self.values_per_orbit, limits.OUTPUT_VALUES)
        return sizes

    def _require_shape(self, name: str, given: tuple[int, ...], shape: tuple[int, ...]) -> None:
        if given == shape:
            return
        if given[1:] != shape or not given or not given[0]:
            raise InputError(f"{name}: expected shape {shape}, or a batch of those, not {given}")
        self.batch = self.batch or (name, given[0])
        if self.batch[1] != given[0]:
            raise InputError(f"{name}: is a batch of {given[0]}, but {self.batch[0]} is a batch of {self.batch[1]}")
        values = given[0] * self.values_per_orbit
        limits.require_at_most(f"{name}: orbits x times x actions", values, limits.OUTPUT_VALUES)

    def _laid_out(self, name: str, value: Any, shape: tuple[int, ...]) -> np.ndarray:
        """From `shape`, or (B, *shape), to (*shape, 1, B)."""
        self._require_shape(name, _shape(value), shape)
        array = self._numbers(name, value)
        return (
            array[..., None, None] if array.shape == shape else array.transpose(*range(1, array.ndim), 0)[..., None, :]
        )

    def _shares(self, name: str, given: Any, m: int) -> np.ndarray:
        x = self._laid_out(name, given, (m,))
        if x.min() < 0:
            raise InputError(f"{name}: has a negative share, {float(x.min()):g}")
        total = np.ones(m) @ x[:, 0].astype(float, copy=False)
        off = np.abs(total - 1)
        # Shares that were rounded to two decimals pass, and are rescaled.
        if off.max() > min(0.0049 * m, 0.0201):
            raise InputError(f"{name}: the shares sum to {total[off.argmax()]:g}, not 1")
        return x

    def _payoffs(self, payoffs: Any, sizes: tuple[int, ...]) -> Payoffs:
        if isinstance(payoffs, Potential):
            return payoffs
        if isinstance(payoffs, OnePopulation):
            if len(sizes) != 1:
                raise InputError(f"x0: one population has one vector of shares, not {len(sizes)}; a batch is [x0]")
            return OnePopulation(self._laid_out("payoffs", payoffs.matrix, sizes * 2))
        name, shape = f"payoffs (x0 has {' x '.join(map(str, sizes))} actions)", (len(sizes), *sizes)
        if is_array := isinstance(payoffs, list | tuple | np.ndarray):  # and not a game of ours or of another library
            self._require_shape(name, _shape(payoffs), shape)
        array = payoff_array(payoffs)
        return self._laid_out(name, payoffs if self.exact and is_array else array, shape)

    def _times(self, times: Any) -> np.ndarray:
        grid = self._laid_out("times", times, _shape(times)[-1:])[:, 0]
        if not len(grid) or grid[0].min() < 0 or (grid[1:] < grid[:-1]).any():
            raise InputError("times: must increase, from 0 or later (x0 is the state at time 0)")
        return grid

    def _derivatives(self, derivatives: Any, order: int, sizes: tuple[int, ...]) -> tuple[np.ndarray, ...] | None:
        if derivatives is None:
            return None
        _one_per_player("derivatives", derivatives, len(sizes))
        if order == 1 and all(0 in _shape(jet) for jet in derivatives):
            return None
        return tuple(
            self._laid_out(f"derivatives[{k}]", jet, (order - 1, sizes[k])) for k, jet in enumerate(derivatives)
        )

    def _velocity(self, velocity: Any, shares: tuple[np.ndarray, ...]) -> tuple[np.ndarray, ...]:
        _one_per_player("velocity", velocity, len(shares))
        vectors = []
        for k, x in enumerate(shares):
            name = f"velocity[{k}]"
            vectors.append(self._laid_out(name, velocity[k], x.shape[:1]))
            v = vectors[k][:, 0].astype(float, copy=False)
            total = np.ones(len(v)) @ v
            leaves = np.abs(total) > 1e-3 * (np.ones(len(v)) @ np.abs(v)) + 1e-15
            if leaves.any():
                raise InputError(f"{name}: sums to {total[leaves][0]:g}, not 0, so it leaves the simplex")
            if not x.all() and ((x[:, 0] == 0) & (v != 0)).any():
                raise InputError(f"{name}: moves a share that is 0, and a zero share stays zero")
        return tuple(vectors)

    def _parameter(self, owner: Any, name: str, players: int | None = None) -> Any:
        """A copy of `owner` with one field laid out. It is one number or, given `players`, may be one for each."""
        value = getattr(owner, name)
        array = self._laid_out(name, value, (players,) if players and _shape(value) else ())
        if getattr(value, "dtype", None) == np.dtype(object):  # which the constructor takes on trust
            dataclasses.replace(owner, **{name: array.astype(float)})
        return _with(owner, **{name: array})

    def _kernel(self, kernel: Any, players: int) -> Any:
        if isinstance(kernel, tuple | list):
            _one_per_player("kernel", kernel, players)
            return tuple(self._kernel(entry, players) for entry in kernel)
        if isinstance(kernel, PowerKernel | LogKernel):
            return self._parameter(kernel, "p" if isinstance(kernel, PowerKernel) else "s")
        return kernel


def _is_text(value: Any) -> bool:
    return isinstance(value, str | bytes)


def _shape(value: Any) -> tuple[int, ...]:
    """The shape that an array of `value` would have if it is regular, without making one."""
    shape: tuple[int, ...] = ()
    while isinstance(value, Sequence) and not _is_text(value) and len(shape) < 64:
        shape, value = (*shape, len(value)), value[0] if len(value) else None
    return (*shape, *getattr(value, "shape", ()))


def _with(original: Any, **fields: Any) -> Any:
    """Like dataclasses.replace, without validating again."""
    changed = copy.copy(original)
    vars(changed).update(fields)
    return changed


def _sequence(name: str, value: Any) -> int:
    if not any(_shape(value)[:1]):
        raise InputError(f"{name}: expected a list or an array that is not empty, not {value!r}")
    return len(value)


def _one_per_player(name: str, value: Any, players: int) -> None:
    if _sequence(name, value) != players:
        raise InputError(f"{name}: expected one entry for each of {players} players, not {len(value)}")
