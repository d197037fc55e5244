"""Games whose actions fall round by round. The fact is `eliminations`, as in gdcheck.formulas.envelopes."""

import functools
from collections.abc import Sequence
from math import factorial
from typing import Any

import numpy as np

from gdcheck.dynamics.payoffs import opponents, own_axis_first
from gdcheck.errors import NotApplicable
from gdcheck.formulas.envelopes import WEAK_ROUND, Elimination, as_eliminations, deadline, envelopes
from gdcheck.games import dominance
from gdcheck.games.game import Game
from gdcheck.generators.cases import higher_order_case
from gdcheck.generators.dominated import draw_mixture
from gdcheck.generators.draw import Draw
from gdcheck.generators.dynamics import ORDERS
from gdcheck.generators.games import DrawnGame, game_with_choices
from gdcheck.generators.options import Counts
from gdcheck.generators.starts import draw_profile, strongest_pull
from gdcheck.generators.stock import read_options
from gdcheck.generators.times import OUTPUTS
from gdcheck.maths import Array, Operand, dot
from gdcheck.orbits.case import Case

EXTINCT = 1e-6  # a run aims to last until the eliminated actions provably hold less than this
# How far the strongest pull may move a score. Beyond 2^48, float64 cannot resolve one action overtaking another. Where
# several actions survive, play may cycle, and every lap costs steps.
_REACH_IF_SOLVED, _REACH_OTHERWISE = 2.0**48, 2.0**9


def ladder_game(
    draw: Draw,
    players: Counts = None,
    actions: Counts = None,
    *,
    solvable: bool = False,
    weak_first: bool = False,
    mixed_p: bool = True,
) -> tuple[DrawnGame, tuple[Elimination, ...]]:
    """A game and its eliminations, in up to four rounds. Each round needs the one before it.

    solvable: only one profile survives. Otherwise that is so in about half the games.
    weak_first: the first action to go is only weakly dominated.
    mixed_p: whether an action may be dominated by a mixture, and not by a pure action.
    """
    game = game_with_choices(
        draw, players, (2, 3, 4) if actions is None and not draw.game else actions, least_players=2
    )
    if draw.game:
        return game, _find_eliminations(draw.game, solvable, weak_first, mixed_p)
    steps = _draw_steps(draw, game.sizes, solvable or draw.choice("solvable", (True, False)), 0 if weak_first else 1)
    eliminations = []
    for number, k, action in reversed(steps):  # so that the rows which p mixes are final
        fallen = [a for other, j, a in steps if j == k and other <= number]
        p = draw_mixture(draw, [a for a in range(game.sizes[k]) if a not in fallen], game.sizes[k], mixed=mixed_p)
        table = own_axis_first(game.payoffs, k)
        table[action] = dot(p, table) - _draw_ladder_gaps(draw, game.sizes, steps, number, k) * game.unit
        eliminations.append((number, k, action, p))
    return game, tuple(reversed(eliminations))


def _draw_steps(draw: Draw, sizes: Sequence[int], solvable: bool, first: int) -> list[tuple[int, int, int]]:
    """(round, player, action). Players take turns, and in a solvable game a last round takes all that is left."""
    alive, k, steps = [list(range(m)) for m in sizes], -1, []
    for number in range(first, first + draw.choice("rounds", (2, 3, 4)) - solvable):
        if not (players := [j for j, actions in enumerate(alive) if len(actions) > 1 and j != k]):
            break
        k = draw.choice("player", players)
        steps.append((number, k, alive[k].pop(draw.choice("dominated action", range(len(alive[k]))))))
    if solvable:
        last, survivors = steps[-1][0] + 1, [draw.choice("survivor", actions) for actions in alive]
        steps += [(last, j, a) for j, actions in enumerate(alive) for a in actions if a != survivors[j]]
    return steps


def _draw_ladder_gaps(
    draw: Draw, sizes: Sequence[int], steps: Sequence[tuple[int, int, int]], number: int, k: int
) -> Array:
    """From 1/2 to 1 against the profiles that are left, and from -1 to 0 against the others."""
    shape = opponents(sizes, k)
    gaps = 1 - draw.integers("gaps", 0, 4, shape) / 8 * draw.chance("varying gap", 0.75)
    if number == WEAK_ROUND:
        gaps[np.unravel_index(draw.choice("tie", range(np.prod(shape))), shape)] = 0
        return gaps
    gone = np.zeros((*shape, 1, 1), bool)
    for other, j, action in steps:
        if other < number and j != k:
            gone.swapaxes(0, j - (j > k))[action] = True
    return np.where(gone, -draw.integers("deficits", 0, 4, shape) / 4, gaps)


@functools.lru_cache(8)
def _iterated(game: Game, weak_first: bool) -> tuple[Elimination, ...]:
    return as_eliminations(dominance.iterated(game, weak_first))


def _find_eliminations(game: Game, solvable: bool, weak_first: bool, mixed_p: bool) -> tuple[Elimination, ...]:
    found = _iterated(game, weak_first)
    if not mixed_p:  # later rounds may rely on what a mixture removed
        first_mixed = min((number for number, _, _, p in found if p.max() < 1), default=np.inf)
        found = tuple(e for e in found if e[0] <= first_mixed and e[3].max() == 1)
    if not found or (weak_first and found[0][0] != WEAK_ROUND):
        kind = "weakly, but not strictly, dominated" if weak_first else "strictly dominated"
        raise NotApplicable(f"the game has no action that is {kind}{'' if mixed_p else ' by a pure one'}")
    if solvable and not _solves(found, game.payoffs.shape[1:]):
        raise NotApplicable("the game is not dominance-solvable")
    return found


def _solves(eliminations: Sequence[Elimination], sizes: Sequence[int]) -> bool:
    return len(eliminations) == sum(m - 1 for m in sizes)


def until_extinction(
    case: Case, slopes: tuple[Operand, Operand] = (1, 1), share: float = EXTINCT, reach: float = 0
) -> Case:
    """The case with times that grow geometrically, up to the deadline of its envelopes if that is within reach."""
    n, pull = case.order, strongest_pull(case.payoffs, case.rates) * slopes[1]
    reach = reach or (_REACH_IF_SOLVED if _solves(case.eliminations, case.sizes) else _REACH_OTHERWISE)
    first = (factorial(n) / pull) ** (1 / n)
    last = np.clip(deadline(envelopes(case, case.eliminations, slopes), share), 2 * first, first * reach ** (1 / n))
    times = np.geomspace(first, last * (1 + 2**-10), OUTPUTS)[:, 0]
    return case.replace(times=np.concatenate([0 * last, times]))


def ladder(
    draw: Draw,
    *,
    players: Counts = None,
    actions: Counts = None,
    solvable: bool = False,
    weak_first: bool = False,
    mixed_p: bool = True,
    **options: Any,
) -> Case:
    """Higher order dynamics in a `ladder_game`. With `weak_first` they start at rest, at an order from 2 up.

    The run lasts until extinction is due, unless the dynamics or its length is given.
    """
    players = read_options(draw, players, options, ["eliminations"])
    game, eliminations = ladder_game(draw, players, actions, solvable=solvable, weak_first=weak_first, mixed_p=mixed_p)
    if weak_first:  # the deadline is inversely proportional to the rarest evidence, not to its logarithm
        x0 = draw_profile(draw, game.sizes, near_faces=False)
        options = {"orders": None if options["dynamics"] else ORDERS[1:], "biased": False, "x0": x0} | options
    if any(options.get(name) is not None for name in ("dynamics", "reach", "times")):
        return higher_order_case(draw, game, eliminations=eliminations, **options)
    return until_extinction(higher_order_case(draw, game, eliminations=eliminations, times=[0], **options))
