"""Completing a game to a case: its dynamics, its start and its times."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdcheck import limits
from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.names import Rules
from gdcheck.dynamics.payoffs import Congestion, OnePopulation, Payoffs, PopulationGame, Potential
from gdcheck.errors import InputError, NotApplicable
from gdcheck.games.game import Game
from gdcheck.generators.draw import Draw
from gdcheck.generators.dynamics import (
    DynamicsOption,
    draw_higher_order,
    draw_inertial,
    given_dynamics,
    pace_of,
    set_in_motion,
)
from gdcheck.generators.games import DrawnGame
from gdcheck.generators.given import given_start, given_times
from gdcheck.generators.kernels import KERNELS, Kernels
from gdcheck.generators.options import Counts, Who, counts, in_motion, positive, require_facts
from gdcheck.generators.starts import coarse, draw_profile, pulls, sizes_of
from gdcheck.generators.times import draw_times
from gdcheck.maths import Array
from gdcheck.orbits.case import Case

INERTIAL_OPTIONS = ("kernels", "friction", "frictionless")


def complete(
    draw: Draw,
    payoffs: Payoffs | DrawnGame | Game,
    *,
    dynamics: DynamicsOption = None,
    orders: Counts = None,
    rates: ArrayLike | None = None,
    kernels: Kernels | None = None,
    friction: ArrayLike | None = None,
    frictionless: bool | None = None,
    x0: Sequence[ArrayLike] | None = None,
    near_faces: bool | None = None,
    biased: Who = None,
    moving: Who = None,
    times: ArrayLike | None = None,
    reach: float | Array | None = None,
    pace: float | Array | None = None,
    **facts: object,
) -> Case:
    """A case of this game. What is left out is drawn, and other keywords become facts. See docs/generators.md."""
    require_facts(facts)
    _require_apart(x0=x0, near_faces=near_faces)
    _require_apart(times=times, reach=reach)
    for name, value in (("reach", reach), ("pace", pace)):
        if value is not None:
            positive(name, value, draw.count)
    payoffs, start = _laid_out(payoffs), None if x0 is None else given_start(x0)
    sizes, ranges = _sizes_and_ranges(payoffs, start)

    chosen: Rules | None = given_dynamics(draw, dynamics)
    inertial = {"kernels": kernels, "friction": friction, "frictionless": frictionless}
    _require_apart(dynamics=chosen, **_first_given(rates=rates, **inertial))
    _require_apart(**_first_given(orders=orders, rates=rates), **_first_given(**inertial))
    if chosen is None and _first_given(**inertial):
        widest = np.maximum.reduce(np.broadcast_arrays(*ranges))
        scale = coarse(np.sqrt(np.where(widest > 0, widest, 1)) if pace is None else pace, 1)
        chosen = draw_inertial(draw, len(sizes), scale, kernels, friction, frictionless)
    chosen = chosen or draw_higher_order(draw, len(sizes), orders, rates)

    start = start or draw_profile(draw, sizes, near_faces=True if near_faces is None else near_faces)
    case = Case(payoffs, start, np.zeros((1, 1)), chosen).replace(**facts)
    if dynamics is not None and orders is not None and set(counts("orders", orders, limits.ORDER)) != {case.order}:
        raise InputError(f"orders: the dynamics is of order {case.order}; to vary it, pass a function of the draw")
    pace = pace_of(case.rules, ranges) if pace is None else np.atleast_2d(pace)
    who = in_motion(biased, moving, len(sizes))
    if who and (resting := [case.rules[k] for k in who if not case.rules[k].motion]) and len(resting) == len(who):
        raise InputError(
            f"{'moving' if biased is None else 'biased'}: {type(resting[0]).__name__} can only start at rest"
        )
    if who != []:
        case = set_in_motion(draw, case, pace, who or case.players)
    grid = _draw_times(draw, case, pace, reach) if times is None else given_times(times, case.discrete)
    return case.replace(times=grid, payoffs=_made_positive(draw, case.payoffs, case.rules))


def higher_order_case(draw: Draw, payoffs: Payoffs | DrawnGame | Game, **options: Any) -> Case:
    """`complete`, with higher order dynamics unless `dynamics` is given."""
    for name in INERTIAL_OPTIONS:
        if options.get(name) is not None and options.get("dynamics") is None:
            raise InputError(
                f"{name}: is for inertial dynamics; use generators.inertial or inertial_case, or dynamics="
            )
    return complete(draw, payoffs, **options)


def inertial_case(draw: Draw, payoffs: Payoffs | DrawnGame | Game, **options: Any) -> Case:
    """`complete`, with inertial dynamics unless `dynamics` is given."""
    if options.get("dynamics") is None:
        for name in _first_given(orders=options.get("orders"), rates=options.get("rates")):
            raise InputError(f"{name}: is for higher order dynamics; use generators.higher_order or higher_order_case")
        if options.get("kernels") is None:
            options["kernels"] = KERNELS
    return complete(draw, payoffs, **options)


def _first_given(**options: object) -> dict[str, object]:
    return next(({name: value} for name, value in options.items() if value is not None), {})


def _require_apart(**options: object) -> None:
    if len(given := [name for name, value in options.items() if value is not None]) > 1:
        raise InputError(f"{given[0]} and {given[1]} cannot both take effect; give one of them")


def _laid_out(payoffs: Payoffs | DrawnGame | Game) -> Payoffs:
    if isinstance(payoffs, Game):
        table = payoffs.payoffs[..., None, None]
        return OnePopulation(table) if payoffs.one_population else table
    if isinstance(payoffs, list | tuple) and not isinstance(payoffs, DrawnGame):
        raise InputError("payoffs: expected one array that ends in the axes (time, case), as np.stack gives, or a Game")
    if isinstance(payoffs, OnePopulation | Congestion):
        parts = [np.asarray(part, float) for part in vars(payoffs).values()]
        return type(payoffs)(*(part[..., None, None] if part.ndim == 2 else part for part in parts))
    if callable(payoffs):
        raise InputError("payoffs: wrap a function in gdcheck.PopulationGame, or in Potential")
    return payoffs.payoffs if isinstance(payoffs, DrawnGame) else payoffs


def _sizes_and_ranges(payoffs: Payoffs, start: tuple[Array, ...] | None) -> tuple[tuple[int, ...], list[Array]]:
    given = tuple(len(x) for x in start or ())
    if isinstance(payoffs, PopulationGame | Potential):
        if not given:
            raise InputError(
                "x0: a function does not tell how many actions there are; give x0=draw_profile(draw, sizes)"
            )
        return given, [np.ones((1, 1))] * len(given)
    sizes = sizes_of(payoffs)
    if given and given != sizes:
        raise InputError(f"x0: has {[*given]} shares, in a game of {[*sizes]} actions")
    return sizes, pulls(payoffs)


def _draw_times(draw: Draw, case: Case, pace: Array, reach: float | Array | None) -> Array:
    is_ball = all(rule.motion == "velocity" for rule in case.rules)  # whose reach is a time, and not a score
    if reach is None and not draw.sceptical:
        reach = 16 if is_ball else 100
    if case.discrete:
        horizon = None if reach is None else reach * 2 ** -draw.pick("horizon", (3, 2, 1, 0))
        most = math.inf if reach is None else math.ceil(np.min(reach))
        return draw_times(draw, np.full((1, 1), 1 / 4), 1, horizon=horizon, most_steps=most)
    if reach is None:
        return draw_times(draw, pace, case.order)
    if is_ball:
        length = reach * 2 ** draw.uniform("horizon", -4, 0)
    else:
        length = (math.factorial(case.order) * reach * 2 ** draw.uniform("horizon", -5, 0)) ** (1 / case.order)
    return draw_times(draw, pace, case.order, horizon=length / pace)


def _made_positive(draw: Draw, payoffs: Payoffs, rules: Sequence[Dynamics]) -> Payoffs:
    """With a constant added in the cases that need one, which changes no equilibrium and no dominance."""
    if not any(rule.needs_positive_payoffs for rule in rules) or isinstance(payoffs, PopulationGame | Potential):
        return payoffs
    if isinstance(payoffs, Congestion):
        raise InputError("dynamics: it needs positive payoffs, and those of a congestion game are minus its costs")
    table = payoffs.matrix if isinstance(payoffs, OnePopulation) else payoffs
    least, most = (extreme(table.reshape(-1, 1, table.shape[-1]), axis=0) for extreme in (np.min, np.max))
    if draw.game:
        if least.min() <= 0:
            raise NotApplicable("its dynamics needs positive payoffs")
        return payoffs
    floor = coarse(np.where(most > least, most - least, 1), 1) * draw.pick("least payoff", (1, 1 / 4, 1 / 64, 8))
    table = table + np.where(least > 0, 0, floor - least)
    return OnePopulation(table) if isinstance(payoffs, OnePopulation) else table
