"""For the claims of equivalence.py: derivatives of shares, and short runs on which shares can be integrated."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import comb, factorial, prod
from typing import Any

import numpy as np

from gdcheck import Case, Draw, NotApplicable, Solver, expectation, opponents, own_axis_first
from gdcheck.generators import (
    ORDERS,
    draw_face,
    draw_profile,
    even_times,
    higher_order_case,
    random_game,
    strongest_pull,
)
from gdcheck.maths import Array, dot

Jet = Sequence[Array]  # a vector and its derivatives


def forces(case: Case, k: int, x: Sequence[Array]) -> Array:
    """rate * (u_k(x) - u_k0(x)). No equation feels the second term, and it takes large constants out of the payoffs."""
    table = own_axis_first(case.payoffs, k)
    others = opponents(x, k)
    force = expectation(np.moveaxis(case.rates[k] * (table - table[0]), 0, len(others)), others)
    return force if others else 0 * x[k] + force


def share_jet(x: Array, scores: Jet) -> list[Array]:
    """x, x', x'', ... from the derivatives s', s'', ... of the scores, by Leibniz's rule for x' = x (log x)'."""
    jet, logs = [x], [x]  # logs[0] is never read
    for j, s in enumerate(scores, 1):
        known = sum((comb(j - 1, i) * jet[i] * logs[j - i] for i in range(1, j)), 0 * x)
        logs.append(s - dot(x, s) - known.sum(axis=0))
        jet.append(known + x * logs[j])
    return jet


def initial_shares(case: Case) -> list[list[Array]]:
    """x_k, x_k', ..., x_k^(n-1) at time 0, for each player."""
    return [share_jet(case.x0[k], case.jet(k)[1:]) for k in case.players]


def _partitions(n: int, largest: int) -> Iterator[tuple[int, ...]]:
    if n == 0:
        yield ()
    for part in range(1, min(n, largest) + 1):
        yield from ((part, *rest) for rest in _partitions(n - part, part))


def log_derivative(jet: Jet, n: int) -> Array:
    """Faa di Bruno's sum (3.17) for the n-th derivative of log x. On a jet that lacks x^(n), the remainder (3.19)."""
    total, ratios = 0 * jet[0], {r: jet[r] / jet[0] for r in range(1, len(jet))}
    for parts in _partitions(n, len(jet) - 1):
        m, counts = len(parts), Counter(parts).items()
        ways = factorial(n) // prod(factorial(times) * factorial(r) ** times for r, times in counts)
        total = total + prod(ratios[r] ** times for r, times in counts) * ((-1) ** (m - 1) * factorial(m - 1) * ways)
    return total


def follow(solve: Solver, highest: Callable[[list[Jet]], Jet], start: Sequence[Jet], times: Array) -> list[Array]:
    """Each player's vector along the n-th order system whose n-th derivatives are highest(everybody's jets)."""
    n = len(start[0])

    def field(*state: Array) -> list[Array]:
        jets: list[Jet] = [state[i : i + n] for i in range(0, len(state), n)]
        return [slope for jet, top in zip(jets, highest(jets)) for slope in (*jet[1:], top)]

    return solve.ode(field, [value for jet in start for value in jet], times)[::n]


def short_run(
    draw: Draw, *, orders: Sequence[int] = ORDERS, actions: Sequence[int] | None = None, near_faces: bool = False
) -> Case:
    """Any game, until the scores have moved by a few units at most: equations in shares fail near a face."""
    game = random_game(draw, actions=actions)
    x0 = draw_profile(draw, game.sizes, near_faces=near_faces)
    case = higher_order_case(draw, game.payoffs, orders=orders, x0=x0)
    pace = strongest_pull(case.payoffs, case.rates) ** (1 / case.order)
    return case.replace(times=even_times(draw.uniform("length", 1 / 4, 3 / 4) / pace, 2))


def two_actions(draw: Draw, **options: Any) -> Case:
    return short_run(draw, actions=(2,), **options)


def first_instants(draw: Draw) -> Case:
    case = two_actions(draw, orders=[2])
    return case.replace(times=case.times[-1:] * np.array([2.0**-16, 2.0**-8, 1])[:, None])


def thrown_outwards(draw: Draw) -> Case:
    """The first player's second share falls at `speed`, for a quarter longer than it takes to use it up."""
    case = two_actions(draw, orders=[2]).replace(derivatives=None)
    speed = np.sqrt(strongest_pull(case.payoffs, case.rates)) * draw.uniform("speed", 4, 16)
    return case.replace(speed=speed, times=1.25 * case.x0[0][1] / speed)


def no_stakes(draw: Draw) -> Case:
    """A game in which no player's own action matters to them."""
    game = random_game(draw)
    for k in range(len(game.sizes)):
        table = own_axis_first(game.payoffs, k)
        if draw.game and (table != table[0]).any():
            raise NotApplicable("some player's own action matters")
        table[...] = table[0]
    return higher_order_case(draw, game.payoffs, orders=ORDERS[1:])


def even_handed(draw: Draw) -> Case:
    """Each player's initial derivatives are the same for all actions."""
    case = short_run(draw, orders=ORDERS[1:], near_faces=True)
    return case.replace(derivatives=tuple(jet[:, :1] + 0 * jet for jet in case.derivatives or ()))


def on_a_face(draw: Draw) -> Case:
    """The fact `supports` lists the actions in play."""
    case = short_run(draw)
    x0 = draw_face(draw, case.x0)
    return case.replace(x0=x0, supports=tuple(tuple(np.flatnonzero(x[:, 0, 0]).tolist()) for x in x0))
