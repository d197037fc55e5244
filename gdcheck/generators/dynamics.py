"""The dynamics of a case, given or drawn, and the pace and initial motions that suit it."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from gdcheck import limits
from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.names import DynamicsLike, Rules, as_dynamics
from gdcheck.errors import InputError
from gdcheck.generators.draw import Draw
from gdcheck.generators.kernels import KERNELS, Kernels, draw_kernel, draw_velocity
from gdcheck.generators.options import Counts, counts, flag
from gdcheck.generators.starts import coarse, draw_bias, draw_parameter, draw_rates
from gdcheck.maths import Array
from gdcheck.orbits.case import Case

ORDERS = (1, 2, 3, 4, 5, 6)
DynamicsOption = DynamicsLike | Callable[[Draw], DynamicsLike] | None


def given_dynamics(draw: Draw, dynamics: DynamicsOption) -> Rules | None:
    """The option `dynamics`, read: a Dynamics, a name, a list with one per player, or a function of the draw."""
    if dynamics is None:
        return None
    return as_dynamics(dynamics(draw) if callable(dynamics) and not isinstance(dynamics, type) else dynamics)


def players_of(dynamics: Rules | None) -> int | None:
    """How many there must be, if the dynamics or one of its parameters is given per player."""
    if isinstance(dynamics, tuple):
        return len(dynamics)
    values = [getattr(dynamics, name) for name in sorted(dynamics.per_player())] if dynamics else []
    return next((len(value) for value in values if is_per_player(value)), None)


def is_per_player(value: object) -> bool:
    return isinstance(value, tuple | list) or getattr(value, "ndim", 0) in (1, 3)


def default_orders(draw: Draw) -> tuple[int, ...]:
    return ORDERS if draw.sceptical else ORDERS[:4]


def draw_higher_order(draw: Draw, players: int, orders: Counts = None, rates: ArrayLike | None = None) -> HigherOrder:
    options = default_orders(draw) if orders is None else counts("orders", orders, limits.ORDER)
    order = draw.choice("order", options, [{1: 3, 2: 3, 3: 2, 4: 2}.get(n, 1) for n in options])
    return HigherOrder(order, draw_rates(draw, players) if rates is None else _for_each("rates", rates, players))


def draw_inertial(
    draw: Draw,
    players: int,
    pace: Array,
    kernels: Kernels | None = None,
    friction: ArrayLike | None = None,
    frictionless: bool | None = None,
) -> Inertial:
    """Friction is drawn on the scale of `pace`. It may be 0, unless `frictionless` is False."""
    kernels = KERNELS if kernels is None else kernels
    if draw.choice("kernel per player", (False, True), (3, 1)):
        own = tuple(draw_kernel(draw, kernels) for _ in range(players))
    else:
        own = (draw_kernel(draw, kernels),) * players
    may_be_zero = frictionless is None or flag("frictionless", frictionless)
    if friction is None:
        values = (*((0, 0) * may_be_zero), 1, 1 / 2, 2, 1 / 4, 1 / 16)
        return Inertial(own, pace * draw_parameter(draw, "friction", values, 1 / 256, 16, players))
    dynamics = Inertial(own, _for_each("friction", friction, players))
    if not may_be_zero and not np.all(dynamics.friction):
        raise InputError("friction: is 0, which frictionless=False rules out")
    return dynamics


def _for_each(name: str, value: ArrayLike, players: int) -> Array:
    """A parameter that is given for everybody or per player, drawn or not, as (players, 1, B or 1)."""
    entries = list(value) if is_per_player(value) else [value] * players  # type: ignore[arg-type]
    if len(entries) != players or any(np.asarray(entry).dtype.kind not in "iufO" for entry in entries):
        raise InputError(f"{name}: expected one number, or one for each of {players} players, not {value!r}")
    return np.stack(np.broadcast_arrays(*(np.atleast_2d(np.asarray(entry, float)) for entry in entries)))


def pace_of(rules: Sequence[Dynamics], pulls: Sequence[Array]) -> Array:
    """How fast play may change, from each player's range of payoffs.

    A rule of which we know no initial motion may have a clock of its own, as logit choice has, of pace 1.
    """
    paces = [(getattr(rule, "rates", 1) * pull) ** (1 / rule.order) for rule, pull in zip(rules, pulls)]
    pace = functools.reduce(np.maximum, paces)
    return np.where(pace > 0, pace, 1) if all(rule.motion for rule in rules) else np.maximum(pace, 1)


def set_in_motion(draw: Draw, case: Case, pace: Array, who: Sequence[int]) -> Case:
    """With an initial motion on the scale of `pace` for these players, in the form that their dynamics takes."""
    derivatives = [
        draw_bias(draw, rule.order, m, pace, rule.rates) * (k in who) if takes_bias(rule) else None
        for k, (rule, m) in enumerate(zip(case.rules, case.sizes))
    ]
    velocity: list[Array | None] = [None] * len(case.x0)
    if any(rule.motion == "velocity" for rule in case.rules):
        speeds = coarse(pace, 1) * draw_parameter(draw, "speed", (0, 1, 1 / 2, 1 / 8, 2), 1 / 64, 4, len(case.x0))
        for k, (rule, x) in enumerate(zip(case.rules, case.x0)):
            if rule.motion == "velocity":
                velocity[k] = draw_velocity(draw, rule.kernel, x, speeds[k] * (k in who))
    motions = {"derivatives": derivatives, "velocity": velocity}
    return case.replace(**{name: tuple(own) for name, own in motions.items() if any(v is not None for v in own)})


def takes_bias(rule: Dynamics) -> bool:
    return rule.motion == "derivatives" and rule.order > 1
