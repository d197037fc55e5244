"""Games in which player k's strategy q is dominated by p. The facts are k, p and q."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gdcheck.dynamics.payoffs import opponents, own_axis_first
from gdcheck.errors import NotApplicable
from gdcheck.games import dominance
from gdcheck.games.game import Game
from gdcheck.generators.cases import INERTIAL_OPTIONS, complete
from gdcheck.generators.draw import Draw
from gdcheck.generators.dynamics import default_orders
from gdcheck.generators.games import DrawnGame, draw_gaps, game_with_choices
from gdcheck.generators.options import Counts, flag
from gdcheck.generators.starts import draw_profile
from gdcheck.generators.stock import read_options
from gdcheck.maths import Array, dot
from gdcheck.orbits.case import Case

_FACTS = ("k", "p", "q")


def pure(action: int, m: int) -> Array:
    """The strategy that plays one of m actions, as an array (m, 1, 1)."""
    return np.eye(m)[action][:, None, None]


def draw_mixture(draw: Draw, actions: Sequence[int], m: int, *, mixed: bool = True) -> Array:
    """A strategy on these actions, in quarters; pure in half the cases, or in all."""
    quarters = draw.pick("mixture", actions, (4,))
    quarters = np.where(draw.chance("mixed", 0.5 * mixed), quarters, quarters[:1])
    return (quarters == np.arange(m)[:, None, None, None]).mean(axis=1)


def plant_dominance(draw: Draw, game: DrawnGame, k: int, gaps: Array, mixed_p: bool, mixed_q: bool) -> dict[str, Any]:
    """Rewrites one row of k's payoffs so that p pays `gaps` more than q, exactly. Returns the facts."""
    m = game.sizes[k]
    a = draw.choice("dominated action", range(m))
    rest = [b for b in range(m) if b != a]
    p, weight = (
        draw_mixture(draw, rest, m, mixed=mixed_p),
        draw.pick("weight", (1, 1, 1 / 2, 1 / 4) if mixed_q else (1,)),
    )
    q = weight * pure(a, m) + (1 - weight) * draw_mixture(draw, rest, m)
    table = own_axis_first(game.payoffs, k)
    table[a] += (dot(p - q, table) - gaps * game.unit) / weight
    return {"k": k, "p": p, "q": q}


@functools.lru_cache(8)
def dominations(game: Game, strict: bool) -> list[dominance.Domination]:
    return (dominance.strictly_dominated if strict else dominance.weakly_dominated)(game)


def find_dominance(draw: Draw, strict: bool, mixed_p: bool, mixed_q: bool) -> dict[str, Any]:
    """The same facts, found in the user's game."""
    found = [d for d in dominations(draw.game, strict) if mixed_p or d.mixture.max() == 1]
    if not found:
        kind = "strictly dominated" if strict else "weakly, but not strictly, dominated"
        raise NotApplicable(f"the game has no action that is {kind}{'' if mixed_p else ' by a pure one'}")
    chosen = draw.choice("domination", found)
    p, weight = chosen.mixture[:, None, None], draw.pick("weight", (1, 1, 1 / 2, 1 / 4) if mixed_q else (1,))
    return {"k": chosen.player, "p": p, "q": weight * pure(chosen.action, len(p)) + (1 - weight) * p}


def strictly_dominated(
    draw: Draw,
    *,
    players: Counts = None,
    actions: Counts = None,
    mixed_p: bool = True,
    mixed_q: bool = True,
    **options: Any,
) -> Case:
    """In a quarter of the cases the gap is constant, which makes Theorem 4.1 an equality."""
    game = game_with_choices(draw, read_options(draw, players, options, _FACTS), actions)
    mixed_p, mixed_q = flag("mixed_p", mixed_p), flag("mixed_q", mixed_q)
    if draw.game:
        return complete(draw, game, **find_dominance(draw, True, mixed_p, mixed_q), **options)
    k = draw.choice("player", range(len(game.sizes)))
    gaps = draw_gaps(draw, "gaps", opponents(game.sizes, k))
    gaps = np.where(draw.chance("varying gap", 0.75), gaps, gaps[(0,) * (gaps.ndim - 2)])
    return complete(draw, game, **plant_dominance(draw, game, k, gaps, mixed_p, mixed_q), **options)


def weakly_dominated(
    draw: Draw,
    *,
    players: Counts = None,
    actions: Counts = None,
    mixed_p: bool = True,
    mixed_q: bool = True,
    **options: Any,
) -> Case:
    """p ties with q against some profile. The opponents start at rest; `biased=False` puts k at rest too.

    A quarter of the cases are the worst for Theorem 4.3: p is better against one rare profile only, and every opponent
    abandons that profile as fast as the payoffs allow.
    """
    game = game_with_choices(draw, read_options(draw, players, options, _FACTS), actions, least_players=2)
    mixed_p, mixed_q = flag("mixed_p", mixed_p), flag("mixed_q", mixed_q)
    if draw.game:
        facts = find_dominance(draw, False, mixed_p, mixed_q)
        return complete(draw, game, **facts, **_from_rest(draw, facts["k"], options))
    k = draw.choice("player", range(len(game.sizes)))
    shape = opponents(game.sizes, k)
    evidence = draw.choice("evidence", range(math.prod(shape)))
    tie = draw.choice("tie", [i for i in range(math.prod(shape)) if i != evidence])
    tight = draw.chance("tight", 0.25)
    positive = draw.chance("positive gap", 0.5, (math.prod(shape),)) & ~tight
    positive[evidence], positive[tie] = True, False
    gaps = draw_gaps(draw, "gaps", shape) * positive.reshape(*shape, 1, -1)

    near_faces = options.pop("near_faces", True) if options.get("x0") is None else True
    x0 = list(draw_profile(draw, game.sizes, near_faces=near_faces))
    for other, action in zip(opponents(range(len(x0)), k), np.unravel_index(evidence, shape)):
        table, rare = own_axis_first(game.payoffs, other), pure(int(action), len(x0[other]))
        table[...] = np.where(tight, -game.unit * rare.reshape(-1, *[1] * (table.ndim - 1)), table)
        weights = x0[other] * np.where(tight, 1 - rare * (1 - 2.0**-8), 1)
        x0[other] = weights / weights.sum(axis=0)
    facts = plant_dominance(draw, game, k, gaps, mixed_p, mixed_q)
    return complete(draw, game, **facts, **_from_rest(draw, k, options, x0=x0))


def _from_rest(draw: Draw, k: int, options: dict[str, Any], **defaults: object) -> dict[str, Any]:
    """The options, over what Theorem 4.3 asks for: an order from 2 up, and nobody but k in motion."""
    given = {name: value for name, value in options.items() if value is not None}
    if not given.keys() & {"dynamics", *INERTIAL_OPTIONS}:
        defaults["orders"] = default_orders(draw)[1:]
    if not given.keys() & {"biased", "moving"}:
        rule = given["dynamics"][k] if isinstance(given.get("dynamics"), tuple) else given.get("dynamics")
        defaults["biased"] = [k] if rule is None or rule.motion else []
    return defaults | given
