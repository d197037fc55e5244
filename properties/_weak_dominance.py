"""Games for the remarks on Theorem 4.3, in which q is weakly dominated by p. The facts include k, p and q."""

from collections.abc import Callable, Sequence
from math import factorial
from typing import Any

import numpy as np

from gdcheck import Case, Draw, HigherOrder, NotApplicable, expectation, opponents, own_axis_first
from gdcheck.formulas import gaps
from gdcheck.formulas.envelopes import WEAK_ROUND
from gdcheck.formulas.weak import lifetime
from gdcheck.games.classics import CLASSICS
from gdcheck.games.dominance import Domination
from gdcheck.games.equilibria import best_replies
from gdcheck.generators import (
    ORDERS,
    DrawnGame,
    coarse,
    draw_gaps,
    draw_profile,
    draw_rates,
    even_times,
    higher_order_case,
    plant_dominance,
    pure,
    random_game,
    strongest_pull,
    weakly_dominated,
)
from gdcheck.generators.dominated import dominations, find_dominance
from gdcheck.generators.ladders import until_extinction
from gdcheck.maths import Array, dot, gamma, largest, positive_part, root, smallest

Facts = dict[str, Any]


def first_gap(case: Case) -> Array:
    """D(x(0)): what p gains over q at the start. A tie that rounding has made negative counts as a tie."""
    return expectation(positive_part(gaps(case.payoffs, case.k, case.p - case.q)), opponents(case.x0, case.k))


def least_impulse(case: Case) -> Array:
    """rate * D(x(0)) * tau * Gamma(1 + 1/n): at least this much is added to L^(n-1) over all time."""
    gap = first_gap(case)
    return case.rates[case.k] * gap * lifetime(case, case.k, gap) * gamma(1 + (0 * gap + 1) / case.order)


def greatest_impulse(case: Case) -> Array:
    """At most this much is added to L^(n-1) over all time, if only a strictly dominated action tells p from q."""
    j, telling, better = case.fading
    n, log_x = case.order, case.log_x0[j]
    life = root(factorial(n) / (case.rates[j] * smallest(fading_gaps(case))), n)
    most = case.rates[case.k] * largest(gaps(case.payoffs, case.k, case.p - case.q))
    return most * np.exp(log_x[telling] - log_x[better]) * life * gamma(1 + (0 * life + 1) / n)


def fading_gaps(case: Case) -> Array:
    j, telling, better = case.fading
    table = own_axis_first(case.payoffs, j)
    return table[better] - table[telling]


def gaps_by_action(payoffs: Array, k: int, direction: Array, j: int) -> Array:
    """D, with the action of opponent j as its first axis."""
    return np.moveaxis(gaps(payoffs, k, direction), j - (j > k), 0)


def _with_top_bias(case: Case, wanted: Array) -> Case:
    """The case with L^(n-1)(0) = wanted. k's other derivatives stay as they were drawn."""
    k, d = case.k, case.p - case.q
    derivatives = list(case.derivatives or ())
    derivatives[k] = np.concatenate([derivatives[k][:-1], [d * wanted / (dot(d, d) * case.rates[k])]])
    return case.replace(derivatives=tuple(derivatives))


def until_felt(draw: Draw, **options: Any) -> Case:
    """A weak domination, on a run that is stretched towards the time by which Theorem 4.3 promises a gain of 1.

    Near a face, the evidence against q may be as rare as 1e-60, and no run is long enough for it to be felt.
    """
    case = weakly_dominated(draw, near_faces=draw.choice("near faces", (False, True), (5, 1)), **options)
    n, pace = case.order, strongest_pull(case.payoffs, case.rates) ** (1 / case.order)
    due = (factorial(n - 1) / np.maximum(least_impulse(case), 1e-200)) ** (1 / (n - 1))
    longest = 2 ** (16 / n) if len(case.times) < 16 else 1  # the others are long already, or meant to be short
    return case.replace(times=case.times * coarse(np.clip(due * pace, 1, longest), 1))


def slightly_biased(draw: Draw) -> Case:
    """k starts out towards q, with up to 63/64 of the bias that Theorem 4.3 is sure to overcome."""
    case = weakly_dominated(draw)
    case = _with_top_bias(
        case, -draw.pick("part of the threshold", (1 / 2, 7 / 8, 63 / 64, 1 / 8)) * least_impulse(case)
    )
    return case.replace(
        times=even_times(
            lifetime(case, case.k, first_gap(case)) * root(np.float64(max(12, 4 * case.order)), case.order)
        )
    )


def wandering_opponents(draw: Draw) -> Case:
    """Each opponent's scores follow log x(0) + trend * t + swing * sin(frequency * t), whatever the payoffs."""
    case = weakly_dominated(draw)
    horizon = case.times[-1:]
    return case.replace(
        trends=tuple(draw.uniform("trend", -4, 4, (m,)) / horizon for m in opponents(case.sizes, case.k)),
        swings=tuple(
            draw.uniform("swing", -1, 1, (m,)) * draw.chance("swinging", 0.5) for m in opponents(case.sizes, case.k)
        ),
        frequency=draw.uniform("frequency", 0, 6) / horizon,
    )


def _weak_game(
    draw: Draw, evidence: Callable[[Sequence[int], tuple[int, ...]], Array], mixed_q: bool = True
) -> tuple[DrawnGame, Facts, tuple[int, ...]]:
    """A game with a weak domination, and a profile. `evidence(opponents' sizes, their part of it)` says where D > 0."""
    game = random_game(draw)
    k = draw.choice("player", range(len(game.sizes)))
    shape = opponents(game.sizes, k)
    profile = tuple(draw.choice("marked action", range(m)) for m in shape)
    facts = plant_dominance(draw, game, k, draw_gaps(draw, "gaps", shape) * evidence(shape, profile), True, mixed_q)
    return game, facts, profile


def _scattered(draw: Draw, shape: Sequence[int], telling: tuple[int, ...], tie: tuple[int, ...]) -> Array:
    positive = draw.chance("positive gap", 0.5, shape) & draw.chance("more evidence", 0.5)
    positive[telling], positive[tie] = True, False
    return positive


def _neighbour(draw: Draw, shape: Sequence[int], profile: tuple[int, ...]) -> tuple[int, ...]:
    """The profile after one opponent has changed action."""
    i = draw.choice("deviator", range(len(shape)))
    return (*profile[:i], (profile[i] + draw.choice("deviation", range(1, shape[i]))) % shape[i], *profile[i + 1 :])


def lasting_evidence(draw: Draw) -> Case:
    """p beats q against the opponents' profile `telling`, whose actions are dominant. In half the games the opponents
    are indifferent, so its probability stays constant. In a user's game it is any profile against which p is better."""
    if draw.game:
        game, facts = random_game(draw), find_dominance(draw, False, True, True)
        table = gaps(game.payoffs, facts["k"], facts["p"] - facts["q"])[..., 0, :].min(axis=-1)
        telling = tuple(draw.choice("evidence", np.argwhere(table > table.max() * 2**-20).tolist()))
    else:
        game, facts, telling = _weak_game(
            draw, lambda shape, at: _scattered(draw, shape, at, _neighbour(draw, shape, at))
        )
        indifferent = draw.chance("indifferent", 0.5)
        for j, action in zip(opponents(range(len(game.sizes)), facts["k"]), telling):
            table = own_axis_first(game.payoffs, j)
            table[action] = table.max(axis=0)
            table[...] = np.where(indifferent, table[action], table)
    return higher_order_case(draw, game.payoffs, biased=[facts["k"]], telling=telling, **facts)


def fading_evidence(draw: Draw, *, orders: Sequence[int] = ORDERS[1:], biased: bool = False) -> Case:
    """The fact `fading` is (j, telling, better): p beats q only if opponent j plays `telling`, which `better` strictly
    dominates. The bound is tight where the gaps are constant and `better` holds nearly everything."""
    game, facts = _find_fading(draw) if draw.game else _plant_fading(draw)
    j, _, better = facts["fading"]
    x0 = list(draw_profile(draw, game.sizes, near_faces=False))
    weights = x0[j] * (1 + pure(better, len(x0[j])) * draw.pick("head start", (0, 15, 1023)))
    x0[j] = weights / weights.sum(axis=0)
    return higher_order_case(draw, game.payoffs, orders=orders, x0=x0, biased=[facts["k"]] * biased, **facts)


def _plant_fading(draw: Draw) -> tuple[DrawnGame, Facts]:
    game = random_game(draw)
    k = draw.choice("player", range(len(game.sizes)))
    j = draw.choice("opponent", opponents(range(len(game.sizes)), k))
    telling = draw.choice("telling action", range(game.sizes[j]))
    better = draw.choice("better action", opponents(range(game.sizes[j]), telling))
    varying = draw.chance("varying gap", 0.5)

    def positive(player: int) -> Array:
        return np.where(varying, draw.integers("gaps", 1, 4, opponents(game.sizes, player)), 4)

    table = own_axis_first(game.payoffs, j)
    table[telling] = table[better] - positive(j) * game.unit
    evidence = positive(k)
    evidence.swapaxes(0, j - (j > k))[opponents(range(game.sizes[j]), telling)] = 0
    return game, plant_dominance(draw, game, k, evidence, True, True) | {"fading": (j, telling, better)}


def _find_fading(draw: Draw) -> tuple[DrawnGame, Facts]:
    game, found = random_game(draw), []
    for weak in dominations(draw.game, strict=False):
        d = weak.mixture[:, None, None] - pure(weak.action, len(weak.mixture))
        for j in opponents(range(len(game.sizes)), weak.player):
            evidence = abs(gaps_by_action(game.payoffs, weak.player, d, j)).reshape(game.sizes[j], -1).max(axis=1)
            [telling, *more], table = np.flatnonzero(evidence).tolist(), own_axis_first(game.payoffs, j)
            betters = [] if more else [b for b, row in enumerate(table) if (row > table[telling]).all()]
            found += [(weak, (j, telling, better)) for better in betters]
    if not found:
        raise NotApplicable("the game has no weak domination that shows only against one strictly dominated action")
    weak, fading = draw.choice("domination", found)
    return game, _facts(weak) | {"fading": fading}


def _facts(weak: Domination) -> Facts:
    return {"k": weak.player, "p": weak.mixture[:, None, None], "q": pure(weak.action, len(weak.mixture))}


def strongly_biased(draw: Draw) -> Case:
    """Fading evidence, and k starts out towards q with more bias than all of that evidence can undo."""
    case = fading_evidence(draw, biased=True)
    return _with_top_bias(case, -draw.pick("multiple of the threshold", (2, 9 / 8, 65 / 64)) * greatest_impulse(case))


def dominated_equilibrium(draw: Draw) -> Case:
    """At rest near a Nash equilibrium, the fact `equilibrium`, in whose support k has a weakly dominated action."""
    game, facts, equilibrium = _find_equilibrium(draw) if draw.game else _plant_equilibrium(draw)
    k, action = facts["k"], int(facts["q"].argmax(axis=0).flat[0])
    distance = draw.pick("distance", (1 / 4, 1 / 8, 1 / 16))
    interior = draw_profile(draw, game.sizes, near_faces=False)
    x0 = [(1 - distance) * at + distance * x for at, x in zip(equilibrium, interior)]
    facts |= {"equilibrium": equilibrium, "eliminations": ((WEAK_ROUND, k, action, facts["p"]),)}
    case = higher_order_case(draw, game.payoffs, orders=ORDERS[1:], x0=x0, biased=False, **facts)
    return until_extinction(case, share=1 / 4, reach=2.0**14)


def _plant_equilibrium(draw: Draw) -> tuple[DrawnGame, Facts, tuple[Array, ...]]:
    game, facts, tie = _weak_game(
        draw, lambda shape, at: _scattered(draw, shape, _neighbour(draw, shape, at), at), mixed_q=False
    )
    k = facts["k"]
    column = own_axis_first(game.payoffs, k)[:, *tie]  # type: ignore[arg-type]
    column[...] = np.where(facts["p"] + facts["q"] > 0, column.max(axis=0), column)
    equilibrium = [pure(action, m) for action, m in zip(tie, opponents(game.sizes, k))]
    equilibrium.insert(k, facts["q"] + (facts["p"] - facts["q"]) * draw.pick("weight on p", (0, 1 / 2)))
    for j, action in zip(opponents(range(len(game.sizes)), k), tie):  # the hard case: nobody else wants to move
        table = own_axis_first(game.payoffs, j)
        table[action] = table.max(axis=0) + draw.pick("advantage", (0, 1)) * game.unit
    return game, facts, tuple(equilibrium)


def _find_equilibrium(draw: Draw) -> tuple[DrawnGame, Facts, tuple[Array, ...]]:
    game = random_game(draw)
    nash = np.argwhere(np.all([best_replies(u[..., 0, 0], j) for j, u in enumerate(game.payoffs)], axis=0)).tolist()
    found = [
        (weak, at) for weak in dominations(draw.game, strict=False) for at in nash if at[weak.player] == weak.action
    ]
    if not found:
        raise NotApplicable("the game has no pure equilibrium that uses a weakly dominated action")
    weak, profile = draw.choice("equilibrium", found)
    return game, _facts(weak), tuple(map(pure, profile, game.sizes))


def outside_option(draw: Draw) -> Case:
    """The game of Fig. 2b at order 2, from rest where the outside option and "fight" are both popular."""
    outside, entering = draw.uniform("outside option", 0.7, 0.95), draw.uniform("entering", 1 / 64, 1 / 2)
    fight, rate = draw.uniform("fight", 0.5, 0.95), draw_rates(draw, 1)[0]
    x0 = np.stack([(1 - outside) * entering, (1 - outside) * (1 - entering), outside]), np.stack([1 - fight, fight])
    times = np.array([3, 4, 6, 12, 50])[:, None] / np.sqrt(rate)
    return Case(CLASSICS["fig2b"].payoffs[..., None, None], x0, times, HigherOrder(2, np.stack([rate, rate])))
