"""Checks what a user passes to `solve`, and lays it out as a Case."""

import copy
from numbers import Real
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import LogKernel, PowerKernel
from gdcheck.dynamics.payoffs import OnePopulation, Payoffs, Potential
from gdcheck.errors import InputError
from gdcheck.games.game import payoff_array
from gdcheck.orbits.case import Case


class Arguments:
    """With `exact`, numbers that float64 would round (mpf, Fraction) are kept as they are."""

    def __init__(self, exact: bool) -> None:
        self.exact = exact
        self.batch: tuple[str, int] | None = None  # the first argument with a batch axis, and its length

    def case(self, payoffs: Any, x0: Any, times: Any, dynamics: Any, derivatives: Any, velocity: Any) -> Case:
        if not isinstance(payoffs, OnePopulation | Potential):
            shares = self._shares(x0)
        else:
            shares = self._shares([x0] if _sequence("x0", x0) and isinstance(x0[0], Real) else x0)
        sizes = tuple(len(x) for x in shares)
        game, grid = self._payoffs(payoffs, sizes), self._times(times)
        if isinstance(dynamics, HigherOrder):
            if velocity is not None:
                raise InputError("velocity: is for Inertial dynamics; HigherOrder takes derivatives")
            derivatives = self._derivatives(derivatives, dynamics.order, sizes)
            dynamics = _with(dynamics, rates=self._per_player("rates", dynamics.rates, len(sizes)))
        elif isinstance(dynamics, Inertial):
            if derivatives is not None:
                raise InputError("derivatives: are for HigherOrder dynamics; Inertial takes velocity")
            velocity = None if velocity is None else self._velocity(velocity, shares)
            friction = self._per_player("friction", dynamics.friction, len(sizes))
            dynamics = _with(dynamics, kernel=self._kernel(dynamics.kernel, len(sizes)), friction=friction)
        else:
            raise InputError(f"dynamics: expected HigherOrder(...) or Inertial(...), not {dynamics!r}")
        count = self.batch[1] if self.batch else 1
        limits.require_at_most("orbits x times x actions", count * len(grid) * sum(sizes), limits.OUTPUT_VALUES)
        if self.batch and shares[0].shape[-1] < count:  # an argument that is not used must still set the batch size
            shares = (np.broadcast_to(shares[0], (sizes[0], 1, count)), *shares[1:])
        return Case(game, shares, grid, dynamics, derivatives, velocity)

    def _numbers(self, name: str, value: Any) -> np.ndarray:
        try:
            given = np.asarray(value)
            if given.dtype.kind not in "biufO":
                raise TypeError
            numbers = given.astype(float, copy=False)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{name}: expected a regular array of real numbers") from None
        if not np.isfinite(numbers).all():
            raise InputError(f"{name}: holds a NaN or an infinite value")
        return given if self.exact and given.dtype == object else numbers

    def _laid_out(self, name: str, array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """From `shape`, or (B, *shape), to (*shape, 1, B)."""
        if array.shape == shape:
            return array[..., None, None]
        if array.shape[1:] != shape or not len(array):
            raise InputError(f"{name}: expected shape {shape}, or a batch of those, not {array.shape}")
        self.batch = self.batch or (name, len(array))
        if self.batch[1] != len(array):
            raise InputError(f"{name}: is a batch of {len(array)}, but {self.batch[0]} is a batch of {self.batch[1]}")
        return array.transpose(*range(1, array.ndim), 0)[..., None, :]

    def _shares(self, x0: Any) -> tuple[np.ndarray, ...]:
        limits.require_at_most("x0: players", _sequence("x0", x0), limits.PLAYERS)
        shares = []
        for k, given in enumerate(x0):
            x = self._numbers(f"x0[{k}]", given)
            if x.ndim == 0 or x.size == 0:
                raise InputError("x0: expected one vector of shares per player, such as [[0.9, 0.1], [0.5, 0.5]]")
            x = self._laid_out(f"x0[{k}]", x, x.shape[-1:])
            if x.min() < 0:
                raise InputError(f"x0[{k}]: has a negative share, {float(x.min()):g}")
            total = np.ones(len(x)) @ x[:, 0].astype(float, copy=False)
            off = np.abs(total - 1)
            # Shares that were rounded to two decimals pass, and are rescaled.
            if off.max() > min(0.0049 * len(x), 0.0201):
                raise InputError(f"x0[{k}]: the shares sum to {total[off.argmax()]:g}, not 1")
            shares.append(x)
        return tuple(shares)

    def _payoffs(self, payoffs: Any, sizes: tuple[int, ...]) -> Payoffs:
        if isinstance(payoffs, Potential):
            return payoffs
        if isinstance(payoffs, OnePopulation):
            if len(sizes) != 1:
                raise InputError(f"x0: one population has one vector of shares, not {len(sizes)}")
            limits.require_at_most("payoffs: entries", sizes[0] ** 2, limits.PAYOFF_ENTRIES)
            return OnePopulation(self._laid_out("payoffs", self._numbers("payoffs", payoffs.matrix), sizes * 2))
        limits.require_at_most("payoffs: entries", len(sizes) * int(np.prod(sizes, dtype=float)), limits.PAYOFF_ENTRIES)
        array = payoff_array(payoffs)
        if self.exact and isinstance(payoffs, list | tuple | np.ndarray):
            array = self._numbers("payoffs", payoffs)
        return self._laid_out(f"payoffs (x0 has {' x '.join(map(str, sizes))} actions)", array, (len(sizes), *sizes))

    def _times(self, times: Any) -> np.ndarray:
        limits.require_at_most("times", _sequence("times", times), limits.OUTPUT_TIMES)
        grid = self._numbers("times", times)
        grid = self._laid_out("times", grid, grid.shape[-1:])[:, 0]
        if not len(grid) or grid[0].min() < 0 or (grid[1:] < grid[:-1]).any():
            raise InputError("times: must increase, from 0 or later (x0 is the state at time 0)")
        return grid

    def _derivatives(self, derivatives: Any, order: int, sizes: tuple[int, ...]) -> tuple[np.ndarray, ...] | None:
        if derivatives is None:
            return None
        _one_per_player("derivatives", derivatives, len(sizes))
        jets = [self._numbers(f"derivatives[{k}]", jet) for k, jet in enumerate(derivatives)]
        if order == 1 and not any(jet.size for jet in jets):
            return None
        return tuple(self._laid_out(f"derivatives[{k}]", jet, (order - 1, sizes[k])) for k, jet in enumerate(jets))

    def _velocity(self, velocity: Any, shares: tuple[np.ndarray, ...]) -> tuple[np.ndarray, ...]:
        _one_per_player("velocity", velocity, len(shares))
        vectors = []
        for k, x in enumerate(shares):
            name = f"velocity[{k}]"
            vectors.append(self._laid_out(name, self._numbers(name, velocity[k]), x.shape[:1]))
            v = vectors[k][:, 0].astype(float, copy=False)
            total = np.ones(len(v)) @ v
            leaves = np.abs(total) > 1e-3 * (np.ones(len(v)) @ np.abs(v)) + 1e-15
            if leaves.any():
                raise InputError(f"{name}: sums to {total[leaves][0]:g}, not 0, so it leaves the simplex")
            if not x.all() and ((x[:, 0] == 0) & (v != 0)).any():
                raise InputError(f"{name}: moves a share that is 0, and a zero share stays zero")
        return tuple(vectors)

    def _per_player(self, name: str, value: Any, players: int) -> np.ndarray:
        numbers = self._numbers(name, value)
        return self._laid_out(name, numbers, (players,) if numbers.ndim else ())

    def _kernel(self, kernel: Any, players: int) -> Any:
        if isinstance(kernel, tuple | list):
            _one_per_player("kernel", kernel, players)
            return tuple(self._kernel(entry, players) for entry in kernel)
        if not isinstance(kernel, PowerKernel | LogKernel):
            return kernel
        [name] = kernel.__dataclass_fields__
        return _with(kernel, **{name: self._laid_out(name, self._numbers(name, getattr(kernel, name)), ())})


def _with(original: Any, **fields: Any) -> Any:
    """Like dataclasses.replace, without validating again."""
    changed = copy.copy(original)
    vars(changed).update(fields)
    return changed


def _sequence(name: str, value: Any) -> int:
    try:
        if isinstance(value, str | dict | set) or not len(value):
            raise TypeError
    except TypeError:
        raise InputError(f"{name}: expected a list or an array that is not empty, not {value!r}") from None
    return len(value)


def _one_per_player(name: str, value: Any, players: int) -> None:
    if _sequence(name, value) != players:
        raise InputError(f"{name}: expected one entry for each of {players} players, not {len(value)}")
