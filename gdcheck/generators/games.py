"""Random games in strategic form. Payoffs are dyadic fractions, so that planted ties and gaps are exact in float64."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError, NotApplicable
from gdcheck.games.equilibria import is_zero_sum, potential
from gdcheck.generators.draw import Draw
from gdcheck.generators.options import Counts, counts
from gdcheck.maths import Array, Operand

PLAYERS, ACTIONS = (2, 3, 4), (2, 3, 4, 5, 6)
# Faults tend to show in small games already, and those are the cheapest, so they are drawn most.
_PLAYER_WEIGHTS = {1: 56, 2: 56, 3: 24, 4: 8, 5: 4, 6: 2, 7: 2}
_ACTION_WEIGHTS = {1: 80, 2: 80, 3: 56, 4: 24, 5: 12, 6: 8, 7: 4, 8: 3, 10: 2, 12: 1, 16: 1, 24: 1}
_MOST_PROFILES = 6**4  # of a game whose players or actions are left to us
_SCALE_EXPONENTS = (*[0] * 12, *(sign * e for e in range(1, 11) for sign in (1, -1)))
_SHIFTS = (*[0] * 8, -1, 1, -4, 4, -8, -16, 64, -64, 1024, -1024)


class DrawnGame(NamedTuple):
    """Payoffs, with the unit of their scale, for planting gaps."""

    payoffs: Array  # (players, m_1, ..., m_N, 1, B)
    unit: Operand  # (1, B): the scale of the payoffs, for planting gaps

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.payoffs.shape[1:-2]


def draw_sizes(draw: Draw, players: Counts = None, actions: Counts = None, *, equal: bool = False) -> tuple[int, ...]:
    """Each player's number of actions. With `equal`, and in a quarter of the other batches, they all have the same."""
    numbers = _weights(draw, "players", players, limits.PLAYERS, PLAYERS, _PLAYER_WEIGHTS)
    weights = _weights(draw, "actions", actions, limits.PAYOFF_ENTRIES, ACTIONS, _ACTION_WEIGHTS)
    least = max(min(weights), 2)
    count = _draw_count(draw, "players", numbers, lambda n: players is not None or n <= 2 or least**n <= _MOST_PROFILES)
    equal = equal or (count > 1 and draw.choice("equal sizes", (False, True), (3, 1)))
    is_asked_for = actions is not None and (players is not None or count <= 2)
    sizes: list[int] = []

    def fits(m: int) -> bool:
        profiles = m**count if equal else math.prod(sizes) * m * least ** (count - len(sizes) - 1)
        return is_asked_for or m <= least or profiles <= _MOST_PROFILES

    while len(sizes) < count:
        sizes += [_draw_count(draw, "actions", weights, fits)] * (count if equal else 1)
    limits.require_at_most("players and actions: payoff entries", count * math.prod(sizes), limits.PAYOFF_ENTRIES)
    return tuple(sizes)


def _weights(
    draw: Draw, name: str, given: Counts, most: int, usual: Sequence[int], weights: Mapping[int, float]
) -> dict[int, float]:
    if given is None:
        return {n: weight for n, weight in weights.items() if n in usual or (draw.sceptical and n > 1)}
    found = defaultdict[int, float](float)
    for n in counts(name, given, most):
        found[n] += 1 / min(max(n, 2), 6) ** 2
    return found


def _draw_count(draw: Draw, name: str, weights: Mapping[int, float], fits: Callable[[int], bool]) -> int:
    options = tuple(filter(fits, weights))
    return draw.choice(name, options, [weights[n] for n in options])


def draw_unit(draw: Draw) -> Array:
    """A power of two from 1/1024 to 1024."""
    return 2 ** draw.pick("scale", _SCALE_EXPONENTS)


def draw_entries(draw: Draw, name: str, shape: Sequence[int]) -> Array:
    """Between -5 and 5, in 1024ths: whole numbers with many ties in some cases, and finely spread in others.

    Now and then they are spread evenly over all those sizes, so that a game has both fast and slow parts.
    """
    grains = (1, 4, 1024, 1024, *(1, 4, 1024, 0) * draw.sceptical)
    grain, entries = draw.pick(f"{name} grain", grains), draw.integers(name, -5119, 5119, shape)
    if len(cases := np.flatnonzero(grain == 0)):
        uneven = entries[..., cases]
        entries[..., cases], grain[0, cases] = np.sign(uneven) * np.rint(5119 ** (np.abs(uneven) / 5119)), 1024
    entries *= grain / 1024
    return np.divide(np.trunc(entries, out=entries), grain, out=entries)


def draw_gaps(draw: Draw, name: str, shape: Sequence[int]) -> Array:
    """Positive, from 1/256 to 4."""
    return draw.integers(name, 1, 4, shape) * draw.pick(f"{name} size", (1, 1, 1, 1 / 4, 1 / 16, 1 / 256))


def given_game(draw: Draw, players: Counts = None, actions: Counts = None) -> DrawnGame:
    """The user's game, if it has sizes that the generator was asked for."""
    assert draw.game is not None
    for name, wanted, found in (("players", players, [len(draw.game.shape)]), ("actions", actions, draw.game.shape)):
        if wanted is not None and not set(found) <= set(allowed := counts(name, wanted, limits.PAYOFF_ENTRIES)):
            raise NotApplicable(f"it is about games with {' or '.join(map(str, allowed))} {name}")
    return DrawnGame(draw.game.payoffs[..., None, None].copy(), np.full((1, 1), np.ptp(draw.game.payoffs) or 1.0))


def random_game(draw: Draw, players: Counts = None, actions: Counts = None) -> DrawnGame:
    """Any game: not square, with ties, negative or shifted, at any scale. The user's game, if there is one.

    Some are of kinds that chance would never give: symmetric, zero-sum, of common interest, or `balanced`.
    """
    if draw.game:
        return given_game(draw, players, actions)
    sizes = draw_sizes(draw, players, actions)
    payoffs = draw_entries(draw, "payoffs", (len(sizes), *sizes))
    if len(sizes) > 1:
        kind = draw.pick("kind of game", (*[0] * 9, 1, 1, 1, 2, 3, 3, 4))[0]
        if len(set(sizes)) == 1 and len(cases := np.flatnonzero(kind > 2)):
            payoffs[..., cases] = _symmetric(payoffs[0][..., cases])
        if len(cases := np.flatnonzero(kind == 2)):
            payoffs[..., cases] = payoffs[:1, ..., cases]
        if len(cases := np.flatnonzero(kind == 1)):
            payoffs[-1][..., cases] = -payoffs[:-1, ..., cases].sum(axis=0)
        if len(cases := np.flatnonzero(kind == 4)):
            payoffs[..., cases] = len(sizes) * payoffs[..., cases] - payoffs[..., cases].sum(axis=0)
        balance(draw, payoffs, range(1, len(sizes) + 1))
    return scaled_and_shifted(draw, payoffs)


def game_of_our_own(draw: Draw, players: Counts = None, actions: Counts = None) -> DrawnGame:
    """A `random_game` that is to be rewritten, and so cannot be the user's."""
    if draw.game:
        raise NotApplicable("it is about games of its own making")
    return random_game(draw, players, actions)


def balance(draw: Draw, payoffs: Array, axes: Sequence[int]) -> None:
    """In some cases, makes the sums along these axes 0, so that the centre is an equilibrium to cycle around."""
    if not len(cases := np.flatnonzero(draw.chance("balanced", 3 / 16))):
        return
    chosen = payoffs.take(cases, axis=-1)
    for axis in axes:
        if chosen.shape[axis] > 1:
            chosen.swapaxes(0, axis)[-1] -= chosen.swapaxes(0, axis).sum(axis=0)
    payoffs[..., cases] = chosen


def zero_sum_game(draw: Draw, players: Counts = None, actions: Counts = None) -> DrawnGame:
    """The players' payoffs sum to 0."""
    if draw.game and not is_zero_sum(draw.game):
        raise NotApplicable("the game is not zero-sum")
    game = random_game(draw, players, actions)
    if not draw.game:
        game.payoffs[-1] = -game.payoffs[:-1].sum(axis=0)
    return game


def symmetric_game(draw: Draw, players: Counts = None, actions: Counts = None) -> DrawnGame:
    """A payoff depends on one's own action and on how many others take each action. For two players, [A, A.T]."""
    if draw.game:
        game = given_game(draw, players, actions)
        if len(set(game.sizes)) > 1 or not np.array_equal(game.payoffs, _symmetric(game.payoffs[0])):
            raise NotApplicable("the game is not symmetric")
        return game
    sizes = draw_sizes(draw, players, actions, equal=True)
    payoffs = _symmetric(draw_entries(draw, "payoffs", sizes))
    balance(draw, payoffs, range(1, len(sizes) + 1) if len(sizes) > 1 else ())
    return scaled_and_shifted(draw, payoffs)


def _symmetric(table: Array) -> Array:
    """Everybody's payoffs, from the first player's against the others' actions in increasing order."""
    own, *others = np.indices(table.shape[:-2])
    table = table[own, *np.sort(others, axis=0)]
    return np.stack([np.moveaxis(table, 0, k) for k in range(table.ndim - 2)])


def potential_game(draw: Draw, players: Counts = None, actions: Counts = None) -> tuple[DrawnGame, Array]:
    """A game and its potential V, (m_1, ..., m_N, 1, B): u_k = -V + a term that ignores k's own action."""
    if draw.game:
        found = potential(draw.game)
        if found is None:
            raise NotApplicable("the game has no potential")
        return given_game(draw, players, actions), -found[..., None, None]
    sizes = draw_sizes(draw, players, actions)
    v = draw_entries(draw, "potential", sizes)
    if len(sizes) > 1:
        if len(set(sizes)) == 1:
            v = np.where(draw.chance("symmetric", 1 / 4), v[*np.sort(np.indices(sizes), axis=0)], v)
        balance(draw, v, range(len(sizes)))
    rest = [draw_entries(draw, "payoffs", (*sizes[:k], 1, *sizes[k + 1 :])) for k in range(len(sizes))]
    game = scaled_and_shifted(draw, np.stack([term - v for term in rest]))
    return game, v * game.unit


def scaled_and_shifted(draw: Draw, payoffs: Array) -> DrawnGame:
    unit = draw_unit(draw)
    payoffs += draw.pick("shift", _SHIFTS)
    payoffs *= unit
    return DrawnGame(payoffs, unit)


def game_with_choices(draw: Draw, players: Counts = None, actions: Counts = None, least_players: int = 1) -> DrawnGame:
    """A `random_game` with room for what is to be planted in it."""
    for name, given, least in (("players", players, least_players), ("actions", actions, 2)):
        if given is not None and not draw.game and min(counts(name, given, limits.PAYOFF_ENTRIES)) < least:
            raise InputError(f"{name}: this generator needs at least {least}")
    return random_game(draw, players, actions)
