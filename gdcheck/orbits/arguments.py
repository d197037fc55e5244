"""Checks what a user passes to `solve`, and lays it out as a Case."""

import dataclasses
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.kernels import LogKernel, PowerKernel
from gdcheck.dynamics.names import NAME_OF, as_dynamics, named
from gdcheck.dynamics.parameters import require_one_per_player
from gdcheck.dynamics.payoffs import Congestion, Nonlinear, OnePopulation, Payoffs
from gdcheck.dynamics.subclasses import Final
from gdcheck.errors import InputError
from gdcheck.games.game import Game, payoff_array, require_unmasked
from gdcheck.maths.trees import rebuilt
from gdcheck.orbits.case import Case
from gdcheck.orbits.closures import Closure, with_functions_bound


class Arguments:
    """With `exact`, numbers that float64 would round (mpf, Fraction) are kept as they are.

    In a `stored` case, what a user's dynamics and functions hold is laid out already.
    """

    def __init__(self, exact: bool, stored: bool = False) -> None:
        self.exact, self.stored = exact, stored
        self.batch: tuple[str, int] | None = None  # the first argument with a batch axis, and its length
        self.values_per_orbit = 0

    def case(self, payoffs: Any, x0: Any, times: Any, dynamics: Any, derivatives: Any, velocity: Any) -> Case:
        if isinstance(payoffs, Game):
            table = payoffs.exact_payoffs if self.exact else payoffs.payoffs
            payoffs = OnePopulation(table) if payoffs.one_population else table
        if isinstance(payoffs, OnePopulation | Nonlinear) and len(_shape(x0)) == 1:
            x0 = [x0]
        sizes = self._sizes(payoffs, x0, times)
        shares = tuple(self._shares(f"x0[{k}]", x, m) for k, (x, m) in enumerate(zip(x0, sizes)))
        game, grid = self._payoffs(payoffs, sizes), self._times(times)
        dynamics = self._dynamics(dynamics, len(sizes))
        rules = dynamics if isinstance(dynamics, tuple) else (dynamics,) * len(sizes)
        _require_positive_payoffs(game, rules)
        derivatives, velocity = self._derivatives(derivatives, rules, sizes), self._velocity(velocity, rules, shares)
        if self.batch:  # an argument that is not used must still set the batch size
            shares = (np.broadcast_to(shares[0], (sizes[0], 1, self.batch[1])), *shares[1:])
        case = object.__new__(Case)  # its constructor would take a captured matrix with one row for a batch
        vars(case).update(zip(Case.__dataclass_fields__, (game, shares, grid, dynamics, derivatives, velocity, {})))
        return case

    def _numbers(self, name: str, value: Any) -> np.ndarray:
        require_unmasked(name, value)
        try:
            given = np.asarray(value)
            if given.dtype.kind not in "biufO" or (given.dtype == object and any(map(_is_text, given.flat))):
                raise TypeError
            numbers = given.astype(float, copy=False)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{name}: expected a regular array of real numbers") from None
        if given.dtype.kind in "fO" and np.count_nonzero(np.isfinite(numbers)) < numbers.size:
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
        entries = sum(sizes) ** 2 if isinstance(payoffs, OnePopulation | Nonlinear) else len(sizes) * math.prod(sizes)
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
        return _cases_last(self._numbers(name, value), shape)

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
        if isinstance(payoffs, OnePopulation | Congestion) and len(sizes) != 1:
            raise InputError(f"x0: one population has one vector of shares, not {len(sizes)}; a batch is [x0]")
        if isinstance(payoffs, OnePopulation):
            return OnePopulation(self._laid_out("payoffs", payoffs.matrix, sizes * 2))
        if isinstance(payoffs, Congestion):
            routes = self._laid_out("routes", payoffs.routes, (*sizes, *_shape(payoffs.routes)[-1:]))
            return Congestion(
                routes, self._laid_out("costs", payoffs.costs, (routes.shape[1], *_shape(payoffs.costs)[-1:]))
            )
        if isinstance(payoffs, Nonlinear):
            return payoffs if self.stored else with_functions_bound(payoffs)
        if callable(payoffs):
            raise InputError("payoffs: wrap a function in gdcheck.PopulationGame, or in Potential")
        name, shape = f"payoffs (x0 has {' x '.join(map(str, sizes))} actions)", (len(sizes), *sizes)
        if is_array := isinstance(payoffs, list | tuple | np.ndarray):  # and not a game of ours or of another library
            self._require_shape(name, _shape(payoffs), shape)
        array = payoff_array(payoffs)
        if self.exact and is_array:
            return self._laid_out(name, payoffs, shape)
        self._require_shape(name, array.shape, shape)
        return _cases_last(array, shape)

    def _times(self, times: Any) -> np.ndarray:
        grid = self._laid_out("times", times, _shape(times)[-1:])[:, 0]
        if not len(grid) or np.count_nonzero(grid[0] < 0) or np.count_nonzero(grid[1:] < grid[:-1]):
            raise InputError("times: must increase, from 0 or later (x0 is the state at time 0)")
        return grid

    def _derivatives(self, derivatives: Any, rules: Sequence[Dynamics], sizes: tuple[int, ...]) -> tuple | None:
        jets = []
        for k, jet in enumerate(_motion("derivatives", derivatives, rules)):
            is_empty = jet is None or (rules[k].order == 1 and 0 in _shape(jet))
            jets.append(None if is_empty else self._laid_out(f"derivatives[{k}]", jet, (rules[k].order - 1, sizes[k])))
        return tuple(jets) if any(jet is not None for jet in jets) else None

    def _velocity(self, velocity: Any, rules: Sequence[Dynamics], shares: tuple[np.ndarray, ...]) -> tuple | None:
        vectors: list[Any] = []
        for k, (x, given) in enumerate(zip(shares, _motion("velocity", velocity, rules))):
            name = f"velocity[{k}]"
            vectors.append(None if given is None else self._laid_out(name, given, x.shape[:1]))
            if given is None:
                continue
            v = vectors[k][:, 0].astype(float, copy=False)
            total = np.ones(len(v)) @ v
            leaves = np.abs(total) > 1e-3 * (np.ones(len(v)) @ np.abs(v)) + 1e-15
            if leaves.any():
                raise InputError(f"{name}: sums to {total[leaves][0]:g}, not 0, so it leaves the simplex")
            if not x.all() and ((x[:, 0] == 0) & (v != 0)).any():
                raise InputError(f"{name}: moves a share that is 0, and a zero share stays zero")
        return tuple(vectors) if any(v is not None for v in vectors) else None

    def _dynamics(self, given: Any, players: int) -> Any:
        def read(entry: Any) -> Any:
            return named(entry, self.exact) if isinstance(entry, str) else entry

        dynamics = as_dynamics([*map(read, given)] if isinstance(given, tuple | list) else read(given))
        if not isinstance(dynamics, tuple):
            return self._parameters(dynamics, players)
        require_one_per_player("dynamics", dynamics, players)
        return tuple(self._parameters(rule, players) for rule in dynamics)

    def _parameters(self, owner: Any, players: int) -> Any:
        """A copy of a dynamics or a kernel, with its numbers laid out."""
        if self.stored and isinstance(owner, Dynamics) and type(owner) not in NAME_OF:
            return owner
        changed: dict[str, Any] = {}
        per_player = owner.per_player() if isinstance(owner, Dynamics) else ()
        for name, value in vars(owner).items():
            kernels = value if isinstance(value, tuple | list) else [value]
            if isinstance(value, Closure) and not self.stored:
                changed[name] = value.bound()
            elif any(isinstance(kernel, Final) for kernel in kernels):
                laid_out = [self._parameters(k, 0) if isinstance(k, PowerKernel | LogKernel) else k for k in kernels]
                changed[name] = tuple(laid_out) if kernels is value else laid_out[0]
            elif name in per_player or not isinstance(owner, Dynamics):
                changed[name] = self._laid_out(name, value, (players,) if players and _shape(value) else ())
                if getattr(value, "dtype", None) == np.dtype(object):  # which the constructor takes on trust
                    dataclasses.replace(owner, **{name: changed[name].astype(float)})
            elif isinstance(value, np.ndarray | list | Fraction) or hasattr(value, "_mpf_"):
                changed[name] = self._laid_out(name, value, _shape(value))
        return rebuilt(owner, **changed)


def _cases_last(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return array[..., None, None] if array.shape == shape else array.transpose(*range(1, array.ndim), 0)[..., None, :]


def _motion(name: str, given: Any, rules: Sequence[Dynamics]) -> Sequence[Any]:
    if given is None:
        return []
    if all(rule.motion != name for rule in rules):
        raise InputError(f"{name}: {type(rules[0]).__name__} takes {rules[0].motion or 'no initial motion'}")
    _sequence(name, given)
    require_one_per_player(name, given, len(rules))
    for own, rule in zip(given, rules):
        if own is not None and 0 not in _shape(own) and rule.motion != name:
            raise InputError(f"{name}: {type(rule).__name__} takes {rule.motion or 'no initial motion'}")
    return given


def _require_positive_payoffs(payoffs: Payoffs, rules: Sequence[Dynamics]) -> None:
    for k, rule in enumerate(rules):
        if rule.needs_positive_payoffs and not isinstance(payoffs, Nonlinear):
            least = float((payoffs.matrix if isinstance(payoffs, OnePopulation) else payoffs[k]).min())
            if least < 0:
                raise InputError(f"payoffs: {type(rule).__name__} needs positive ones, and one is {least:g}")


def _is_text(value: Any) -> bool:
    return isinstance(value, str | bytes)


def _shape(value: Any) -> tuple[int, ...]:
    """The shape that an array of `value` would have if it is regular, without making one."""
    if isinstance(value, np.ndarray):
        return value.shape
    shape: tuple[int, ...] = ()
    while isinstance(value, Sequence) and not _is_text(value) and len(shape) < 64:
        shape, value = (*shape, len(value)), value[0] if len(value) else None
    return (*shape, *getattr(value, "shape", ()))


def _sequence(name: str, value: Any) -> int:
    if not any(_shape(value)[:1]):
        raise InputError(f"{name}: expected a list or an array that is not empty, not {value!r}")
    return len(value)
