"""Games with a restricted equilibrium, a point that is not one, or a strict equilibrium and starts in its basin."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from gdcheck.dynamics.payoffs import opponents, own_axis_first, payoff_vector
from gdcheck.errors import InputError, NotApplicable
from gdcheck.formulas import against_action, basin_losses, deviation_losses, overshoot
from gdcheck.games.equilibria import strict_equilibria
from gdcheck.games.game import Game
from gdcheck.games.ties import ROUNDING, beats
from gdcheck.generators.cases import complete
from gdcheck.generators.dominated import pure
from gdcheck.generators.draw import Draw
from gdcheck.generators.dynamics import takes_bias
from gdcheck.generators.games import DrawnGame, draw_gaps, game_with_choices, random_game
from gdcheck.generators.options import Counts, in_motion
from gdcheck.generators.starts import coarse, draw_bias, draw_shares
from gdcheck.generators.stock import read_options
from gdcheck.maths import Array, dot, smallest, softmax
from gdcheck.orbits.case import Case

_strict_equilibria = functools.lru_cache(8)(strict_equilibria)
_SUPPORTS_TRIED, _LARGEST_SUPPORT = 200, 6
Profile = tuple[Array, ...]


def draw_point(draw: Draw, m: int, played: Sequence[int] = ()) -> Array:
    """A strategy in 32nds (finer from 17 actions), so that payoffs against it are exact. The batch has one support."""
    played = played or [draw.choice("kept action", range(m))]
    support = [a for a in range(m) if a in played or draw.choice("in play", (True, False), (3, 1))]
    parts = max(32, 2 ** (2 * m - 1).bit_length())
    spare = parts - len(support)
    cuts = np.sort(draw.integers("point", 0, spare, (len(support) - 1,)), axis=0)
    q = np.zeros((m, 1, draw.count))
    q[support] = (1 + np.diff(cuts, axis=0, prepend=0, append=spare)) / parts
    return q


def draw_interior_point(draw: Draw, m: int) -> Array:
    """A strategy in 64ths that uses every action."""
    q = draw.integers("equilibrium", 1, 63 // (m - 1), (m - 1,)) / 64
    return np.concatenate([q, 1 - q.sum(axis=0, keepdims=True)])


def centred(matrix: Array, row_mix: Array, column_mix: Array) -> Array:
    """The same on tangent vectors, but 0 against either mixture, which makes them an equilibrium."""
    matrix = matrix - dot(row_mix, matrix)
    return matrix - dot(column_mix, matrix.swapaxes(0, 1))[:, None]


def game_with_restricted_equilibrium(draw: Draw, *, mixed: bool = False, **sizes: Any) -> tuple[DrawnGame, Profile]:
    """A game and a profile q against which each player's actions in supp(q) pay the same. Others may pay more.

    The ties are exact, except in the user's game, where they hold to rounding. With `mixed`, two players or more mix.
    """
    game = random_game(draw, **sizes)
    if draw.game:
        known = _mixed_restricted_equilibria(draw.game)
        if mixed and not known:
            raise NotApplicable("no restricted equilibrium in which two players mix was found")
        if known and (mixed or draw.choice("mixed", (True, False), (7, 1))):
            found = [x[:, None, None] for x in draw.choice("equilibrium", known)]
        else:
            found = [pure(draw.choice("equilibrium", range(m)), m) for m in game.sizes]
        return game, tuple(x + np.zeros(draw.count) for x in found)
    q = tuple(draw_point(draw, m, (0, 1) if mixed and k < 2 else ()) for k, m in enumerate(game.sizes))
    for k in range(len(q)):
        table, u = own_axis_first(game.payoffs, k), payoff_vector(game.payoffs, k, q)
        support = np.flatnonzero(q[k][:, 0, 0])
        for a in support[1:]:
            table[a] += u[support[0]] - u[a]
    return game, q


@functools.lru_cache(8)
def _mixed_restricted_equilibria(game: Game) -> list[list[np.ndarray]]:
    """Some of those in which two players mix, since the ties are then linear equations."""
    rng, found = np.random.default_rng(0), {}
    mixers = [k for k, m in enumerate(game.shape) if m > 1]
    for _ in range(_SUPPORTS_TRIED if len(mixers) > 1 else 0):
        pair = sorted(rng.choice(mixers, 2, replace=False))
        size = min(1 + rng.geometric(0.5), _LARGEST_SUPPORT, *(game.shape[k] for k in pair))
        supports = [np.sort(rng.choice(m, size if k in pair else 1, replace=False)) for k, m in enumerate(game.shape)]
        first, second = (game.payoffs[k][np.ix_(*supports)].reshape(size, size) for k in pair)
        mixtures = {pair[1]: _equaliser(first), pair[0]: _equaliser(second.T)}
        if all(mixture is not None for mixture in mixtures.values()):
            q = [np.bincount(used, mixtures.get(k), game.shape[k]).astype(float) for k, used in enumerate(supports)]
            found[tuple(map(tuple, supports))] = q
    return list(found.values())


def _equaliser(matrix: np.ndarray) -> np.ndarray | None:
    """A full mixture of the columns against which every row pays the same."""
    differences = matrix - matrix[0]
    differences /= np.abs(differences).max() or 1
    equations, sums = np.vstack([np.ones(len(matrix)), differences[1:]]), np.eye(len(matrix))[0]
    x = np.linalg.lstsq(equations, sums)[0]
    x += np.linalg.lstsq(equations, sums - equations @ x)[0]  # the first solution is often some roundings off
    return x / x.sum() if x.min() > 1e-6 and np.abs(differences @ x).max() <= ROUNDING else None


def game_with_better_reply(draw: Draw, *, in_support: bool = False) -> tuple[DrawnGame, Profile, dict[str, Any]]:
    """A game, a profile q that is not Nash, and the facts k, a, b: player k uses a in q, though b pays more against q.

    With `in_support` q uses b too, so it is not even a restricted equilibrium. In a quarter of the cases b gains the
    same over a against every profile.
    """
    game = random_game(draw)
    if draw.game:
        if not _better_replies(draw.game):
            raise NotApplicable("every point of the game is an equilibrium")
        k, a, b, against = draw.choice("better reply", _better_replies(draw.game))
    else:
        k = draw.choice("player", range(len(game.sizes)))
        a = draw.choice("worse action", range(game.sizes[k]))
        b = draw.choice("better action", opponents(range(game.sizes[k]), a))
    played = [[action] for action in against] if draw.game else [[] for _ in game.sizes[1:]]
    played.insert(k, [a, b] if in_support else [a])
    q = [draw_point(draw, m, actions) for m, actions in zip(game.sizes, played)]
    table, u = own_axis_first(game.payoffs, k), payoff_vector(game.payoffs, k, q)
    if draw.game:  # where b is not clearly better, the others move most of the way to the profile where it is
        gains = table[b] - table[a]
        near = coarse(gains[against] / (4 * len(q) * np.abs(gains).max()), 1)
        kept = np.where(u[b] - u[a] > gains[against] / 64, 1, near)
        for j, action in zip(opponents(range(len(q)), k), against):
            q[j] = kept * q[j] + (1 - kept) * pure(action, len(q[j]))
    else:
        tied = np.where(draw.chance("varying gain", 0.75), table[b] + u[a] - u[b], table[a])
        table[b] = tied + draw_gaps(draw, "gain", ()) * game.unit
    return game, tuple(q), {"k": k, "a": a, "b": b}


@functools.lru_cache(8)
def _better_replies(game: Game) -> list[tuple[int, int, int, tuple[int, ...]]]:
    """(k, a, b, profile of the others): each action a that is ever beaten, where it is beaten by most."""
    found = []
    for k in range(len(game.shape)):
        table = own_axis_first(game.payoffs, k)
        best = table.max(axis=0)
        for a, row in enumerate(table):
            against = tuple(map(int, np.unravel_index(np.argmax(best - row), row.shape)))
            if beats(best[against], row[against]):
                found.append((k, a, int(table[:, *against].argmax()), against))  # type: ignore[arg-type]
    return found


def game_with_strict_equilibrium(
    draw: Draw, players: Counts = None, actions: Counts = None
) -> tuple[DrawnGame, tuple[int, ...]]:
    """In a quarter of the cases each deviation loses the same against every profile, which makes the rates exact."""
    game = game_with_choices(draw, players, actions)
    if draw.game:
        if max(draw.game.shape) == 1 or not _strict_equilibria(draw.game):
            raise NotApplicable("the game has no strict equilibrium to converge to")
        return game, draw.choice("equilibrium", _strict_equilibria(draw.game))
    profile = tuple(draw.choice("equilibrium", range(m)) for m in game.sizes)
    varying = draw.chance("varying loss", 0.75)
    for k, m in enumerate(game.sizes):
        table, losses = own_axis_first(game.payoffs, k), draw_gaps(draw, "losses", (m,)) * game.unit
        for a in opponents(range(m), profile[k]):
            table[a] = np.where(varying, table[a], table[profile[k]] - losses[a])
            table[a, *opponents(profile, k)] = table[profile[k], *opponents(profile, k)] - losses[a]
    return game, profile


def basin_radius(payoffs: Array, profile: tuple[int, ...]) -> Array:
    """The supremum of the eps for which every deviation loses while everybody keeps 1 - eps on the profile."""
    ratios = []
    for k in np.flatnonzero(np.array(payoffs.shape[1:-2]) > 1).tolist():
        at_profile, least, _ = deviation_losses(payoffs, profile, k)
        ratios.append(smallest(at_profile / (at_profile - np.minimum(least, 0))))
    return 1 - (1 - functools.reduce(np.minimum, ratios)) ** (1 / max(len(profile) - 1, 1))


def strict_equilibrium(draw: Draw, *, players: Counts = None, actions: Counts = None, **options: Any) -> Case:
    """A start in the certified basin of Theorem 5.1 IV, often at its very edge. The facts are equilibrium and eps.

    Only higher order dynamics start in motion, since it is for them that the basin is known.
    """
    players = read_options(draw, players, options, ("equilibrium", "eps", "x0", "near_faces"))
    game, profile = game_with_strict_equilibrium(draw, players, actions)
    who = in_motion(options.pop("biased", None), options.pop("moving", None), len(profile))
    eps = coarse(basin_radius(game.payoffs, profile) * draw.pick("eps", (1 / 2, 7 / 8, 63 / 64, 1 / 8, 1 / 128)), 8)
    vertex = [*map(pure, profile, game.sizes)]
    case = complete(draw, game, x0=vertex, biased=False, equilibrium=profile, eps=eps, **options)
    if who and all(case.rules[k].motion != "derivatives" for k in who):
        raise InputError("biased and moving: near a strict equilibrium, only higher order dynamics start in motion")
    x0, derivatives = [], []
    for k, (rule, m) in enumerate(zip(case.rules, game.sizes)):
        bias, z = np.zeros((rule.order - 1, m, 1, draw.count)), np.zeros((0, 1, draw.count))
        if m > 1:
            odds = draw.pick("odds", (1 / 2, 1023 / 1024, 1023 / 1024, 1 / 64)) * eps / (1 - eps)
            z = np.log(odds * draw_shares(draw, m - 1))
        if m > 1 and takes_bias(rule) and (who is None or k in who):
            pull = rule.rates * basin_losses(game.payoffs, profile, k, eps)
            bias = draw_bias(draw, rule.order, m, smallest(pull) ** (1 / rule.order) / 2, rule.rates)
            z = z - overshoot([rule.rates * against_action(y, profile[k]) for y in bias], pull)
        x0.append(softmax(np.insert(z, profile[k], 0, axis=0)))
        derivatives.append(bias if takes_bias(rule) else None)
    is_biased = who != [] and any(map(takes_bias, case.rules))
    return case.replace(x0=tuple(x0), derivatives=tuple(derivatives) if is_biased else None)
