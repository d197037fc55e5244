"""Three families of responses from each monotonic class, and generators that give cases their parameters.

For the pairs of strategies that its class compares, each response passes on a payoff gap multiplied by something
between `slope` and 1. As the slope tends to 1, it becomes the replicator's.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gdcheck import Case, Draw, NotApplicable, Response
from gdcheck.generators import (
    draw_entries,
    draw_mixture,
    draw_parameter,
    higher_order,
    higher_order_case,
    strict_equilibrium,
)
from gdcheck.generators.games import game_of_our_own
from gdcheck.generators.ladders import ladder_game, until_extinction
from gdcheck.maths import Array, dot
from gdcheck_properties import _folk
from gdcheck_properties._folk import span

# w, from payoffs v scaled to [0, 1], own shares x, the slope s, and a number c from 0 to 1 that bends it.
Shape = Callable[[Array, Array, Array, Array], Array]


class Monotonicity(NamedTuple):
    name: str
    mixed_q: bool  # whether the worse strategy of a pair may be mixed
    mixed_p: bool  # whether the better one may
    latex: str
    families: tuple[Shape, ...]


def _mirrored(shape: Shape) -> Shape:
    return lambda v, *others: -shape(1 - v, *others)


def _ramp(v: Array, c: Array) -> Array:
    """Its slope rises from 0 to 1 around v = c."""
    return (v - c + np.sqrt((v - c) ** 2 + 1 / 64)) / 2


_AGGREGATE: tuple[Shape, ...] = (
    lambda v, x, s, c: (v + s / (1 - s)) / (1 + (1 / s - 1) * dot(x, v)),  # Maynard Smith's, with a background fitness
    lambda v, x, s, c: v * (s + (1 - s) * (c * dot(x, x) + (1 - c) * x[0])),
    lambda v, x, s, c: v * (s + (1 - s) * np.sin(4 * (dot(x, v) + c)) ** 2),
)
_CONVEX: tuple[Shape, ...] = (
    lambda v, x, s, c: -np.exp(np.log(s) * (1 - v)) / np.log(s),
    lambda v, x, s, c: s * v + (1 - s) * (c * v**2 / 2 + (1 - c) * v**4 / 4),
    lambda v, x, s, c: s * v + (1 - s) * _ramp(v, c),
)
_PAYOFF: tuple[Shape, ...] = (
    lambda v, x, s, c: (1 + s) * v / 2 + (1 - s) * np.sin(8 * (v + c)) / 16,
    lambda v, x, s, c: s * v + (1 - s) * np.tanh(4 * (v - c)) / 4,
    lambda v, x, s, c: s * v + (1 - s) * (v - c) ** 3 / 3,
)
CLASSES = {
    kind.name: kind
    for kind in (
        Monotonicity("aggregate", True, True, r"w_a = b(x) + c(x) u_a", _AGGREGATE),
        Monotonicity("convex", False, True, r"w_a = f(u_a), \ f'' \geq 0", _CONVEX),
        Monotonicity("concave", True, False, r"w_a = f(u_a), \ f'' \leq 0", tuple(map(_mirrored, _CONVEX))),
        Monotonicity("payoff", False, False, r"w_a = f(u_a)", _PAYOFF),
    )
}


def response(case: Case) -> Response:
    """For payoffs that are counted from each player's least."""
    width, shape = span(case), CLASSES[case.monotonicity].families[case.family]
    return lambda u, x: width * shape(u / width, x, case.slope, case.bend)


def monotonic(case: Case) -> Case:
    """The case under the response of its class."""
    return _folk.responding(case, response(case))


def draw_class(draw: Draw, kind: Monotonicity | None = None) -> dict[str, Any]:
    name = kind.name if kind else draw.choice("class", list(CLASSES))
    return {
        "monotonicity": name,
        "family": draw.choice("family", range(3)),
        "slope": draw_parameter(draw, "slope", (1 / 2, 1 / 8, 7 / 8, 63 / 64), 1 / 64, 63 / 64),
        "bend": draw.uniform("bend", 0, 1),
    }


def dominated(draw: Draw, given: Callable[..., Case], kind: Monotonicity) -> Case:
    return given(draw, mixed_p=kind.mixed_p, mixed_q=kind.mixed_q, **draw_class(draw, kind))


def comparable_pair(draw: Draw) -> Case:
    """Any game, and strategies p and q of player k that the class compares."""
    case = higher_order(draw, orders=(1,), **draw_class(draw))
    kind, k = CLASSES[case.monotonicity], draw.choice("player", case.players)
    p, q = (draw_mixture(draw, range(case.sizes[k]), case.sizes[k], mixed=m) for m in (kind.mixed_p, kind.mixed_q))
    return case.replace(k=k, p=p, q=q, times=case.times[:1])


def own_payoffs_only(draw: Draw) -> Case:
    """Nobody's payoff depends on the others, and the response is one that ignores the shares."""
    game = game_of_our_own(draw)
    for k, m in enumerate(game.sizes):
        np.moveaxis(game.payoffs[k], k, -3)[...] = draw_entries(draw, "own payoffs", (m,)) * game.unit
    kind = draw.choice("class", list(CLASSES.values())[1:])
    return higher_order_case(draw, game.payoffs, **draw_class(draw, kind))


def ladder(draw: Draw) -> Case:
    facts = draw_class(draw)
    game, eliminations = ladder_game(draw, mixed_p=CLASSES[facts["monotonicity"]].mixed_p)
    case = higher_order_case(draw, game.payoffs, eliminations=eliminations, **facts)
    return until_extinction(case, (case.slope, 1))


def _in_basin(draw: Draw, slope: Array) -> Case:
    """A pull that is weaker by the slope meets a bias that is slower by its n-th root: the overshoot is the same."""
    case = strict_equilibrium(draw)
    slower = slope ** (np.arange(1, case.order)[:, None, None, None] / case.order)
    return case.replace(derivatives=case.derivatives and tuple(bias * slower for bias in case.derivatives))


PARTS: dict[str, Callable[[Draw, Array], Case]] = {
    "stationarity": lambda draw, _: _folk.paced_by_span(_folk.resting_at_equilibrium(draw)),
    "motion": lambda draw, _: _folk.resting_off_equilibrium(draw),
    "exit_time": _folk.near_non_equilibrium,
    "strict_basin": _in_basin,
    "converse": lambda draw, _: _folk.on_an_edge(draw),
}


def folk_case(draw: Draw, kind: Monotonicity) -> Case:
    """A case for one part of the folk theorem, named by the fact `part`: any that applies to the game."""
    facts, parts = draw_class(draw, kind), list(PARTS)
    while True:  # stationarity applies to every game
        part = draw.choice("part", parts)
        try:
            return PARTS[part](draw, facts["slope"]).replace(part=part, **facts)
        except NotApplicable:
            parts.remove(part)
