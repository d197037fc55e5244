"""Generators for the folk theorem, and the constants that they share with its claims."""

from collections.abc import Sequence
from math import factorial
from typing import Any

import numpy as np

from gdcheck import Case, Draw, HigherOrder, NotApplicable, Response, expectation, opponents, own_axis_first
from gdcheck.formulas import against_action, basin_losses, payoff_range, push
from gdcheck.generators import (
    ORDERS,
    coarse,
    draw_gaps,
    draw_profile,
    draw_shares,
    draw_unit,
    even_times,
    higher_order_case,
    pure,
    random_game,
    strict_equilibrium,
    strongest_pull,
)
from gdcheck.generators.equilibria import game_with_better_reply, game_with_restricted_equilibrium
from gdcheck.maths import Array, Operand, dot, largest, root, smallest, softmax, spread, stack, taylor, where


def pace(case: Case) -> Array:
    """omega: two orbits part no faster than exp(omega t)."""
    pull = largest(stack([case.rates[k] * payoff_range(case.payoffs, k) for k in case.players]))
    return root(pull * (len(case.players) - 1) / 2, case.order)


def lasting(case: Case, folds: Array) -> Case:
    """The case, run until omega t = folds. Equilibria can be unstable, so this bounds what rounding grows to."""
    omega = pace(case)
    return case.replace(times=even_times(folds / np.where(omega > 0, omega, 1)))


def responding(case: Case, response: Response) -> Case:
    """The case under (GLD_n). Each player's payoffs are counted from their least, which the response may rely on."""
    payoffs = stack([table - smallest(table) for table in case.payoffs])
    return case.replace(payoffs=payoffs, dynamics=HigherOrder(case.order, case.dynamics.rates, response))


def span(case: Case) -> Array:
    """The widest range of one player's payoffs."""
    widest = largest(stack([spread(table) for table in case.payoffs]))
    return where(widest == 0, 1, widest)


def paced_by_span(case: Case) -> Case:
    """Slows the case to the pace of a response, which feels the whole span of the payoffs and not only their gaps."""
    ratio = strongest_pull(case.payoffs, case.rates) / (largest(stack(case.rates)) * span(case))
    factor = coarse(ratio ** (1 / case.order))
    powers = factor ** np.arange(1, case.order)[:, None, None, None]
    derivatives = case.derivatives and tuple(bias / powers for bias in case.derivatives)
    return case.replace(times=case.times * factor, derivatives=derivatives)


def slope(case: Case) -> Array:
    return case.facts.get("slope", 1)


def spread_on(q: Array, vector: Array) -> Array:
    """max - min over the support of q."""
    vector = where(q == 0, 0, vector)
    return spread(where(q == 0, dot(q, vector), vector))


def choosers(case: Case) -> list[int]:
    """The players who have more than one action, which in a user's game may not be all."""
    return [k for k in case.players if case.sizes[k] > 1]


def relative_jet(case: Case, k: int) -> list[Array]:
    """z_k, z_k', ... at time 0, relative to k's action in the strict equilibrium."""
    return [against_action(derivative, case.equilibrium[k]) for derivative in case.jet(k)]


def gain_table(case: Case) -> Array:
    """D: what b pays more than a, against each pure profile of the others."""
    table = own_axis_first(case.payoffs, case.k)
    return table[case.b] - table[case.a]


def odds_drift(case: Case, t: Array) -> Array:
    """P(t) for the log-odds of b over a. Other actions may be out of play."""
    return taylor([s[case.b] - s[case.a] for s in case.jet(case.k)], t)


def exit_level(case: Case) -> Array:
    """Log-odds of b over a that x_k cannot reach while it is within q_ka/2 of q_k."""
    q = case.q[case.k]
    return np.log(1 + 2 * q[case.b] / q[case.a])


def resting_at_equilibrium(draw: Draw, *, mixed: bool = False, orders: Sequence[int] = ORDERS, **sizes: Any) -> Case:
    game, q = game_with_restricted_equilibrium(draw, mixed=mixed, **sizes)
    return lasting(
        higher_order_case(draw, game.payoffs, orders=orders, x0=q, biased=False), draw.uniform("folds", 1, 6)
    )


def resting_off_equilibrium(draw: Draw) -> Case:
    """At rest at q, where player k uses both a and b although b pays more."""
    game, q, facts = game_with_better_reply(draw, in_support=True)
    case = higher_order_case(draw, game.payoffs, x0=q, biased=False, q=q, **facts)
    return lasting(case, case.order * 2 ** draw.uniform("folds", -3, 1))


def near_non_equilibrium(draw: Draw, gentlest: Operand = 1) -> Case:
    """An interior start near q, where k uses a although b pays more. It runs to the exit deadline, or a cap."""
    game, q, facts = game_with_better_reply(draw)
    mix = draw.pick("distance", (1 / 64, 1 / 1024, 2.0**-20, 1 / 8))
    x0 = [(1 - mix) * point + mix * x for point, x in zip(q, draw_profile(draw, game.sizes, near_faces=False))]
    if not draw.game:  # opponents with nothing to gain leave the exit to player k
        content = draw.chance("content opponents", 0.5)
        for other in opponents(range(len(q)), facts["k"]):
            game.payoffs[other] *= np.where(content, 2.0**-10, 1)
    case = higher_order_case(draw, game.payoffs, x0=x0, reach=400, q=q, **facts)
    grid = np.linspace(0, 1, 33)[1:, None] * case.times[-1]
    gain = expectation(gain_table(case), opponents(q, case.k))
    due = odds_drift(case, grid) + push(case, case.k, gentlest * gain / 2, grid) > exit_level(case)
    return case.replace(times=np.where(due, grid, grid[-1]).min(axis=0, keepdims=True))


def on_an_edge(draw: Draw) -> Case:
    """Everybody is pure, but for k, who starts at rest between a and an action b that pays as much or more."""
    game = random_game(draw)
    if max(game.sizes) == 1:
        raise NotApplicable("no player has a choice")
    k = draw.choice("player", [k for k, m in enumerate(game.sizes) if m > 1])
    vertex = [draw.choice("vertex", range(m)) for m in game.sizes]
    a, b = vertex[k], draw.choice("other action", opponents(range(game.sizes[k]), vertex[k]))
    u = own_axis_first(game.payoffs, k)[:, *opponents(vertex, k)]  # type: ignore[arg-type]
    if not draw.game:
        u[b] = u[a] + draw_gaps(draw, "gain", ()) * draw.chance("better", 0.5) * game.unit
    elif u[b] < u[a]:
        a, b = b, a
    x0 = [pure(action, m) + np.zeros(draw.count) for action, m in zip(vertex, game.sizes)]
    x0[k][[a, b]] = draw_shares(draw, 2)
    return higher_order_case(draw, game.payoffs, x0=x0, biased=False, k=k, a=a, b=b)


def footnote_game(draw: Draw) -> Case:
    """U_1 = I, up to scale, and U_2 = 0. Player 2 starts at (1/2, 1/2) or next to it, and player 1 near (1, 0)."""
    payoffs = np.stack([np.eye(2), np.zeros((2, 2))])[..., None, None] * draw_unit(draw)
    stray, tilt = 2 ** -draw.integers("stray", 2, 40), draw.pick("tilt", (0, 1 / 8, 1 / 64, -1 / 64, 2.0**-10))
    x0 = np.stack([1 - stray, stray]), np.stack([1 / 2 - tilt, 1 / 2 + tilt])
    return higher_order_case(draw, payoffs, x0=x0, biased=False)


def bias_limit(case: Case, k: int, r: int) -> Array:
    """delta_r: a bound on z_k^(r)(0) that depends on the game alone. Up to order 6 it lifts z by less than log 2."""
    pull = case.rates[k] * basin_losses(case.payoffs, case.equilibrium, k, case.eps)
    return root(pull, case.order) ** r / max(5, case.order**2 // 3)


def near_minus_infinity(draw: Draw) -> Case:
    """Odds of deviating below half of eps/(1 - eps), by any factor, and derivatives below delta_r, by any amount."""
    case = strict_equilibrium(draw, biased=False)
    x0, derivatives = list(case.x0), [np.zeros((case.order - 1, m, 1, draw.count)) for m in case.sizes]
    for k in choosers(case):
        odds = case.eps / (1 - case.eps) * draw.pick("odds", (511 / 1024, 511 / 1024, 2.0**-10, 2.0**-100))
        z = np.log(odds * draw_shares(draw, case.sizes[k] - 1))
        x0[k] = softmax(np.insert(z, case.equilibrium[k], 0, axis=0))
        for r in range(1, case.order):
            bias = draw.pick("bias", (1023 / 1024, 1023 / 1024, 0, -1, -64), (len(z),)) * bias_limit(case, k, r)
            derivatives[k][r - 1] = np.insert(bias / case.rates[k], case.equilibrium[k], 0, axis=0)
    return case.replace(x0=tuple(x0), derivatives=tuple(derivatives) if case.order > 1 else None)


def thrown_from_strict_equilibrium(draw: Draw) -> Case:
    """Almost nobody deviates, but k's deviation b has just the score velocity to draw level by the end."""
    case = strict_equilibrium(draw, biased=False, orders=ORDERS[1:])
    k, n = draw.choice("player", choosers(case)), case.order
    a = case.equilibrium[k]
    b = draw.choice("deviation", opponents(range(case.sizes[k]), a))
    stray = 2 ** -draw.integers("stray", max(20, 10 * (n - 2)), 200)
    weights = [np.where(pure(action, m), 1, stray) for action, m in zip(case.equilibrium, case.sizes)]
    pull = case.rates[k] * payoff_range(case.payoffs, k)
    t = coarse((factorial(n) / pull) ** (1 / n))
    derivatives = [np.zeros((n - 1, m, 1, draw.count)) for m in case.sizes]
    derivatives[k][0, b] = (1 + 2.0**-10 - np.log(stray)) / (t * case.rates[k])
    x0 = tuple(w / w.sum(axis=0) for w in weights)
    return case.replace(x0=x0, derivatives=tuple(derivatives), times=t, k=k, a=a, b=b)
