"""A batch of initial value problems, and what is known about them."""

import contextlib
import difflib
import functools
import types
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.dynamics.inertial import embedded_velocity
from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.names import as_dynamics, parameter_names, with_parameters
from gdcheck.dynamics.parameters import require_one_per_player
from gdcheck.errors import InputError, Undecided
from gdcheck.maths import Array, approximately
from gdcheck.maths.trees import attributes, flatten, has_case_axes, rebuilt
from gdcheck.orbits.closures import Closure, as_closure, as_function

MOTIONS = ("derivatives", "velocity")
_FIELDS = ("payoffs", "x0", "times", "dynamics", *MOTIONS, "facts", "resumed")
_PARAMETERS = ("order", "rates", "response", "kernel", "friction")  # which a fact must not pass for in any case
_READ_ONLY = ("count", "players", "sizes", "rules", "frictions", "kernels", "log_x0", "w0", "jet", "replace")


@dataclass(frozen=True, eq=False)
class Resumed:
    """Takes an orbit up again at a later time, from which the case's times then count.

    The orbit then also has `state`: each player's state arrays, laid end to end. Given one for all players, with its
    shares `x`, the orbit starts there, and is moved as far as the case's x0 is from x.
    """

    time: Array
    state: Array | None = None
    x: tuple[Array, ...] = ()


@dataclass(frozen=True, eq=False)
class Case:
    """Every array ends in two axes, (time, case), either of which may have length 1.

    So a formula that is written for one case at one time broadcasts over all of them: a rate is (1, B), `times` is
    (T, B), and a vector of shares is (m, 1, B) at the start and (m, T, B) along the orbit.
    """

    payoffs: Any  # (players, m_1, ..., m_N, 1, B), or a OnePopulation, Congestion, PopulationGame or Potential
    x0: tuple[Array, ...]
    times: Array
    dynamics: Any  # a Dynamics, or a tuple with one per player
    derivatives: tuple[Array, ...] | None = None  # of y_k at time 0, (order - 1, m_k, 1, B); None is at rest
    velocity: tuple[Array, ...] | None = None  # x_k' at time 0; None is at rest
    facts: dict[str, Any] = field(default_factory=dict)  # what was planted; each reads as an attribute
    resumed: Resumed | None = None

    def __post_init__(self) -> None:
        vars(self).update(payoffs=_laid_out_game(self.payoffs), dynamics=_laid_out(as_dynamics(self.dynamics)))
        self._require_fit()

    def __getattr__(self, name: str) -> Any:
        if name not in (known := vars(self).get("facts", {})):
            known = getattr(vars(self).get("dynamics"), "parameters", {})
        if name not in known:
            raise AttributeError(f"this case has no {name!r}")
        return known[name]

    def replace(self, **changes: Any) -> "Case":
        """A copy with other fields, or other parameters of its dynamics. Any other name becomes a fact.

        What is not given follows the new dynamics: an initial motion that it does not have is dropped, further
        derivatives are 0, and for a map the times are rounded up to whole numbers.
        """
        given = {name: changes.pop(name) for name in _FIELDS if name in changes}
        dynamics = as_dynamics(given["dynamics"]) if "dynamics" in given else self.dynamics
        if changes:
            dynamics, facts = _with_changes(dynamics, changes)
            given["facts"] = given.get("facts", self.facts) | facts
        if "payoffs" in given:
            given["payoffs"] = _laid_out_game(given["payoffs"])
        if dynamics is self.dynamics:
            case = rebuilt(self, **given | {"dynamics": dynamics})
        else:
            case = rebuilt(self, **given | {"dynamics": _laid_out(dynamics)})
            case = rebuilt(case, **{name: value for name, value in case._suited().items() if name not in given})
        if dynamics is not self.dynamics or any(given.get(name) is not None for name in MOTIONS):
            case._require_fit()
        return case

    def _suited(self) -> dict[str, Any]:
        suited: dict[str, Any] = {}
        for name in MOTIONS:
            old = getattr(self, name) or [None] * len(self.x0)
            new = [value if rule.motion == name else None for value, rule in zip(old, self.rules)]
            if name == "derivatives":
                new = [_padded(jet, rule.order - 1) for jet, rule in zip(new, self.rules)]
            suited[name] = None if all(value is None for value in new) else tuple(new)
        with contextlib.suppress(Undecided):  # a certificate is about no times
            if self.discrete and ((times := approximately(self.times)) % 1).any():
                rows = np.arange(len(times)).reshape(-1, *[1] * (times.ndim - 1))
                suited["times"] = 0 * self.times + (np.maximum.accumulate(np.ceil(times) - rows) + rows)
        return suited

    def _require_fit(self) -> None:
        if isinstance(self.dynamics, tuple):
            require_one_per_player("dynamics", self.dynamics, len(self.x0))
        for name in MOTIONS:
            if (motion := getattr(self, name)) is None:
                continue
            require_one_per_player(name, motion, len(self.x0))
            for own, rule in zip(motion, self.rules):
                if own is not None and rule.motion != name:
                    raise InputError(f"{name}: {type(rule).__name__} takes {rule.motion or 'no initial motion'}")
                if own is not None and name == "derivatives" and len(own) != rule.order - 1:
                    raise InputError(f"derivatives: order {rule.order} takes {rule.order - 1}, not {len(own)}")

    @functools.cached_property
    def count(self) -> int:
        """How many cases the batch holds."""
        leaves: list[np.ndarray] = []
        flatten(self, leaves)
        return max(leaf.shape[-1] for leaf in leaves)

    @property
    def players(self) -> range:
        return range(len(self.x0))

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.x0))

    @functools.cached_property
    def rules(self) -> list[Any]:
        """Each player's own dynamics, with that player's parameters."""
        return [rule.for_player(k, len(self.x0)) for k, rule in zip(self.players, self._everybodys)]

    @property
    def _everybodys(self) -> tuple[Dynamics, ...]:
        return self.dynamics if isinstance(self.dynamics, tuple) else (self.dynamics,) * max(len(self.x0), 1)

    @property
    def order(self) -> int:
        """The highest, if the players differ."""
        return max(rule.order for rule in self._everybodys)

    @property
    def discrete(self) -> bool:
        return self._everybodys[0].discrete

    @property
    def rates(self) -> list[Array]:
        return [rule.rates for rule in self.rules]

    @property
    def frictions(self) -> list[Array]:
        return [rule.friction + 0 * x[0] for rule, x in zip(self.rules, self.x0)]

    @property
    def kernels(self) -> list[Any]:
        return [rule.kernel for rule in self.rules]

    @functools.cached_property
    def log_x0(self) -> list[Array]:
        with np.errstate(divide="ignore"):
            return [np.log(x) for x in self.x0]

    @functools.cached_property
    def w0(self) -> list[Array]:
        """sqrt(g) x_k' at time 0, for an interior start."""
        return [*map(embedded_velocity, self.kernels, self.x0, self.velocity or [0 * x for x in self.x0])]

    def jet(self, k: int) -> list[Array]:
        """s_k, s_k', ..., s_k^(n-1) at time 0, for the scores s_k = rate * y_k."""
        if self.derivatives is None or self.derivatives[k] is None:
            return [self.log_x0[k], *[0 * self.x0[k]] * (self.rules[k].order - 1)]
        return [self.log_x0[k], *(self.rules[k].rates * self.derivatives[k])]


def require_fact_name(name: str, also: Iterable[str] = ()) -> None:
    """Under the name of a field or an option, or under a slip for one, a fact would pass for a setting."""
    if meant := _near(name, (*also, *_FIELDS[:-1], *_PARAMETERS)):
        slip = f"did you mean `{meant}`?" if meant != name else "it cannot be set here."
        raise InputError(f"`{name}`: {slip} A fact needs a name that is unlike those of the settings")
    if meant := _near(name, _READ_ONLY):
        raise InputError(f"`{name}`: cannot be set, and a fact needs a name that is unlike `case.{meant}`")


@functools.lru_cache(1024)
def _near(name: str, names: tuple[str, ...]) -> str | None:
    return next(iter(difflib.get_close_matches(name.lower(), names, 1, 0.8)), None)


def _with_changes(dynamics: Any, changes: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The dynamics with those of the changes that are its parameters, and the others."""
    rules = dynamics if isinstance(dynamics, tuple) else (dynamics,)
    known = tuple(name for rule in rules for name in parameter_names(rule))
    known += ("step",) * ("step_size" in known)
    settings = {name: value for name, value in changes.items() if name in (*known, *_PARAMETERS)}
    facts = {name: value for name, value in changes.items() if name not in settings}
    for name in facts:
        require_fact_name(name, known)
    if not settings:
        return dynamics, facts
    changed = tuple(with_parameters(rule, settings) for rule in rules)
    return changed if isinstance(dynamics, tuple) else changed[0], facts


def _padded(jet: Array | None, length: int) -> Array | None:
    if jet is None or not length or not len(jet):
        return None
    return np.concatenate([jet, *[0 * jet[:1]] * (length - len(jet))])[:length]


def _laid_out(node: Any) -> Any:
    """With the axes (time, case) added to arrays that lack them, and with what functions have captured in view."""
    if isinstance(node, np.ndarray):
        return node if has_case_axes(node) else node[..., None, None]
    if isinstance(node, np.generic):
        return node.item()
    if isinstance(node, (types.FunctionType, functools.partial)):
        return as_closure(node if isinstance(node, types.FunctionType) else as_function(node))
    if isinstance(node, tuple | list):
        return tuple(map(_laid_out, node))
    parts = None if isinstance(node, Closure) else attributes(node)
    return rebuilt(node, **{name: _laid_out(part) for name, part in parts.items()}) if parts else node


def _laid_out_game(payoffs: Any) -> Any:
    if isinstance(payoffs, types.FunctionType):
        raise InputError("payoffs: wrap a function in gdcheck.PopulationGame, or in Potential")
    if hasattr(payoffs, "exact_payoffs") or isinstance(payoffs, tuple | list):
        raise InputError("payoffs: expected an array that ends in the axes (time, case), as np.stack gives of such")
    parts = attributes(payoffs) or {}
    arrays = {name: np.array(part, float) for name, part in parts.items() if isinstance(part, list)}
    return _laid_out(rebuilt(payoffs, **arrays)) if parts else payoffs
