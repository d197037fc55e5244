"""Time derivatives at a case's start, from the dynamics' own field. No orbit is solved."""

import functools
import math
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.interface import Dynamics
from gdcheck.errors import InputError
from gdcheck.maths import Array, is_float, total
from gdcheck.maths.series import Coefficient, Expansion, Series
from gdcheck.maths.trees import has_case_axes
from gdcheck.orbits import regimes
from gdcheck.orbits.case import Case
from gdcheck.orbits.equations import Equations, StateView, problem_of

Observable = Callable[[StateView], Array | Sequence[Array]]
Lift = Callable[[np.ndarray], np.ndarray]
Groups = list[tuple[regimes.Regime, np.ndarray | None]]


@np.errstate(all="ignore")
def rate(
    case: Case, f: Observable, n: int, lift: Lift, groups: Groups | None = None, notes: set[str] | None = None
) -> Any:
    """See `Solver.rate`. `lift` puts an array of plain numbers into the arithmetic.

    `notes` is told why the result may not stand for the later states of an orbit.
    """
    if not isinstance(case, Case) or not callable(f):
        raise InputError("solve.rate: give a case and a function of the state, as in (case, lambda state: state.x[0])")
    if isinstance(n, bool) or not isinstance(n, Integral) or n < 0:
        raise InputError(f"solve.rate: n counts derivatives, so it is a whole number from 0 up, not {n!r}")
    limits.require_at_most("solve.rate: n", n, limits.ORDER)
    groups = groups or regimes.split(case)
    starts = [_Start(case, regime, _lifting(lift, cases, case.count), int(n)) for regime, cases in groups]
    parts = [start.rate(f) for start in starts]
    if notes is not None:
        notes.update(*(start.caveats() for start in starts))
    return parts[0] if len(parts) == 1 else regimes.joined(parts, [cases for _, cases in groups])


def _lifting(lift: Lift, cases: np.ndarray | None, count: int) -> Callable[[Any], Array]:
    def lifted(value: Any) -> Array:
        if not has_case_axes(value):
            if np.ndim(value) > 1 and np.shape(value)[-1] == count > 1:
                raise InputError("solve.rate: its function is about one time, and has used an array of several")
            return lift(np.asarray(value)[..., None, None] * 1)
        value = value if cases is None or value.shape[-1] == 1 else value[..., cases]
        return lift(value * 1 if value.dtype == bool else value) if is_float(value) else value

    return lifted


class _Start:
    """The state as a series. Its coefficient j + 1 comes from the field's coefficient j, which needs none above j."""

    def __init__(self, case: Case, regime: regimes.Regime, lift: Callable[[Any], Array], n: int) -> None:
        self.lift, self.n, self.discrete = lift, n, case.discrete
        self.reads_time = False
        self.on_face = not all(map(all, regime.supports))
        self.equations = Equations(problem_of(case), regime, self._time(0).coerce)
        self.start = [self.equations.start(k) for k in case.players]
        self.field = functools.cache(lambda order: self.equations.advance(self._time(order), self._states(order)))

    def rate(self, f: Observable) -> Array | list[Array]:
        if self.discrete:
            seen = [f(view) for view in self._steps()]
        else:
            seen = [f(self.equations.view(self._time(self.n), self._states(self.n)))]
        if isinstance(seen[0], list | tuple):
            return [self._derivative(values) for values in zip(*seen)]
        return self._derivative(seen)

    def caveats(self) -> list[str]:
        def is_whole(k: int, rule: Dynamics) -> bool:
            """Every state is a start if the motion can be given, or if the state is the shares or their scores."""
            are_scores = self.equations.shares(k, self.start[k]).logarithm is not None
            return bool(rule.motion) or (
                len(self.start[k]) == 1 and (are_scores or type(rule).shares is Dynamics.shares)
            )

        whole = all(is_whole(k, rule) for k, rule in enumerate(self.equations.rules))
        return ["at t = 0 only"] * self.reads_time + ["only from the states that `start` makes"] * (not whole)

    def _derivative(self, values: Sequence[Any]) -> Array:
        if values[0] is None or isinstance(values[0], str | dict):
            raise InputError("solve.rate: its function must return a number or an array, or a list of those")
        series, n = [*map(self._time(0).coerce, values)], self.n
        if self.discrete:
            return total((-1) ** (n - j) * math.comb(n, j) * value.dense() for j, value in enumerate(series))
        found = series[0].dense(n) * math.factorial(n)
        # The logarithm of a zero share is constant, but has no rate.
        return found + 0 * series[0].dense() if self.on_face and n else found

    def _steps(self) -> list[StateView]:
        states, views = self.start, []
        for t in (self._time(0) + step for step in range(self.n + 1)):
            views.append(self.equations.view(t, states))
            states = self.equations.advance(t, states)
        return views

    def _time(self, order: int) -> Series:
        def coefficient(j: int) -> Coefficient:
            self.reads_time = True
            return self.lift(1) if j == 1 else None

        return Series(Expansion(self.lift, order), (), coefficient)

    def _states(self, order: int) -> list[list[Series]]:
        expansion = Expansion(self.lift, order)
        return [
            [Series(expansion, y.shape, functools.partial(self._coefficient, k, i)) for i, y in enumerate(state)]
            for k, state in enumerate(self.start)
        ]

    def _coefficient(self, k: int, i: int, j: int) -> Coefficient:
        if j == 0:
            return self.start[k][i].at(0)
        is_link = self.equations.rules[k].is_chain and i + 1 < len(self.start[k])  # whose slope is the next array
        slope = self._coefficient(k, i + 1, j - 1) if is_link else self.field(j - 1)[k][i].at(j - 1)
        return slope if slope is None or j == 1 else slope / j
