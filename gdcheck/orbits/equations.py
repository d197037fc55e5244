"""Everybody's dynamics in one game, joined into one system. The arrays are placeholders of any kind."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from gdcheck.dynamics.interface import Dynamics, State
from gdcheck.dynamics.payoffs import Face, payoff_vector
from gdcheck.errors import InputError
from gdcheck.maths import Array
from gdcheck.maths.symbolic import Symbolic
from gdcheck.maths.trees import map_arrays, rebuilt
from gdcheck.orbits.case import Case
from gdcheck.orbits.closures import with_functions_bound
from gdcheck.orbits.regimes import Regime


def problem_of(case: Case) -> tuple[Any, ...]:
    """All of a case that its equations read."""
    return case.payoffs, case.x0, case.dynamics, case.derivatives, case.velocity, case.resumed


class Equations:
    """`placeholder` turns each array of the problem into a Symbolic, which has no axes (time, case)."""

    def __init__(self, problem: tuple[Any, ...], regime: Regime, placeholder: Callable[[np.ndarray], Array]) -> None:
        payoffs, x0, dynamics, derivatives, velocity, resumed = map_arrays(placeholder, with_functions_bound(problem))
        self.resumed = resumed
        self.game, self.players = Face(payoffs, regime.supports), range(len(x0))
        self.x0 = [x / x.sum() for x in x0]
        everybodys = dynamics if isinstance(dynamics, tuple) else [dynamics] * len(x0)
        self.rules: list[Dynamics] = [
            rebuilt(rule.for_player(k, len(x0)), _chart=regime.charts[k]) for k, rule in enumerate(everybodys)
        ]
        self._given, self._motion = x0, {"derivatives": derivatives, "velocity": velocity}

    def start(self, k: int) -> tuple[Symbolic, ...]:
        if self.resumed is None or self.resumed.state is None:
            return _symbolic(self._from_shares(k))
        first = sum(part.size for j in range(k) for part in self._from_shares(j))
        then = self.rules[k].initial_state(
            self.game.restrict(k, self.resumed.x[k]), lambda: self.incentives(k, self.x0), None
        )
        state = []
        for here, there in zip(self._from_shares(k), then):
            state.append(self.resumed.state[first : first + here.size].reshape(*here.shape) + (here - there))
            first += here.size
        return _symbolic(state)

    def _from_shares(self, k: int) -> State:
        rule, motion = self.rules[k], self._motion.get(self.rules[k].motion or "")
        own = None if motion is None or motion[k] is None else self.game.restrict(k, motion[k].T).T
        x = self._given[k] if rule.is_chain else self.x0[k]  # logit scores feel no common factor
        return rule.initial_state(self.game.restrict(k, x), lambda: self.incentives(k, self.x0), own)

    def shares(self, k: int, state: Sequence[Array]) -> Symbolic:
        """Of the actions in play."""
        x = Symbolic.owner(*state).coerce(self.rules[k].shares(*state))
        if x.shape != (sum(self.game.supports[k]),):
            name = type(self.rules[k]).__name__
            raise InputError(f"{name}.shares gives shape {x.shape}, for {sum(self.game.supports[k])} actions")
        return x

    def profile(self, states: Sequence[Sequence[Array]]) -> Sequence[Symbolic]:
        """Everybody's shares, of all actions."""
        return _symbolic(self.game.extend(k, self.shares(k, self.rules[k].on_simplex(states[k]))) for k in self.players)

    def incentives(self, k: int, x: Sequence[Array]) -> Array:
        """What player k's rule is handed as u."""
        rule = self.rules[k]
        if rule.ignores_common_term and rule.feels_payoffs:  # taken out of the table, where it has cost no digits yet
            return self.game.restrict(k, self.game.advantages(k, x))
        return self.in_play(k, rule.incentives(payoff_vector(self.game.payoffs, k, x), x[k]))

    def in_play(self, k: int, incentives: Array) -> Array:
        felt = self.game.restrict(k, incentives)
        return felt - felt.mean() if self.rules[k].ignores_common_term else felt

    def advance(self, t: Array, states: Sequence[Sequence[Array]]) -> list[tuple[Symbolic, ...]]:
        """Everybody's time derivatives or, for maps, next states."""
        if self.resumed is not None:  # a friction like 1/t is then not read as a pole, so it must start just after 0
            t = t + (self.resumed.time + (0 if self.rules[0].discrete else 1e-14))
        x = self.profile(states)
        return [
            _symbolic(rule.advance(t, self.incentives(k, x), rule.on_simplex(states[k])))
            for k, rule in enumerate(self.rules)
        ]

    def quantities(self, states: Sequence[Sequence[Array]], derived: bool = False) -> dict[str, list[Any]]:
        """By name, for each player; None for a player whose dynamics has none of that name."""
        found: dict[str, list[Any]] = {}
        for k, (rule, state) in enumerate(zip(self.rules, states)):
            for name, value in (rule.quantities(*state) | (rule.derived(*state) if derived else {})).items():
                if name not in ("t", "x", "log_x", "u"):
                    found.setdefault(name, [None] * len(states))[k] = self.game.extend(k, value, rule.out_of_play)
        return found

    def view(self, t: Array, states: Sequence[Sequence[Array]]) -> "StateView":
        x = self.profile(states)
        log_x = [self.game.extend(k, np.log(self.game.restrict(k, x[k])), -np.inf) for k in self.players]
        payoffs = self.game.payoffs
        own = self.quantities(states, derived=True)
        return StateView(own, lambda: [payoff_vector(payoffs, k, x) for k in self.players], t=t, x=[*x], log_x=log_x)


def _symbolic(arrays: Iterable[Any]) -> tuple[Symbolic, ...]:
    """A rule is written for arrays, and gives placeholders when it is handed them."""
    return tuple(arrays)


class StateView:
    """What an integrand sees: `t`, and for each player `x`, `log_x`, `u` and the dynamics' own quantities."""

    t: Array
    x: list[Array]
    log_x: list[Array]

    def __init__(self, quantities: dict[str, list[Any]], payoffs: Callable[[], list[Any]], **common: Any) -> None:
        vars(self).update(common, **quantities)
        self._payoffs = payoffs

    @functools.cached_property
    def u(self) -> list[Array]:
        """Dear to trace, and seldom read."""
        return self._payoffs()

    def __getattr__(self, name: str) -> list[Array]:
        known = dict.fromkeys(["t", "x", "log_x", "u", *(own for own in vars(self) if own != "_payoffs")])
        raise AttributeError(f"under these dynamics the state has {', '.join(known)}, and no {name!r}")
