"""Restricted equilibria: profiles at which all the actions that a player uses pay the same."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from gdcheck.games.game import Game

MOST_FACES, MOST_ENTRIES = 1_000, 5_000
STARTS, STEPS = 8, 30
Face = tuple[tuple[int, ...], ...]  # the actions that each player uses


def payoff_vectors(game: Game, x: Sequence[np.ndarray]) -> list[np.ndarray]:
    """What each action pays each player. The shares may have leading axes."""
    return _payoff_vectors(game.payoffs[None] if game.one_population else game.payoffs, x, game.one_population)


def _payoff_vectors(tables: np.ndarray, x: Sequence[np.ndarray], one_population: bool) -> list[np.ndarray]:
    """Each player's table may have leading axes too."""
    met, vectors = [*x, *x] if one_population else x, []
    for player, table in enumerate(tables):
        operands: list = [table, [..., *range(len(met))]]
        for k, own in enumerate(met):
            operands += [np.ones_like(own) if k == player else own, [..., k]]
        vectors.append(np.einsum(*operands, [..., player]))
    return vectors


def face_of(game: Game, actions: Sequence[Sequence[int]]) -> np.ndarray:
    """The payoffs of the game in which the players have only these actions."""
    axes = [*actions, *actions] if game.one_population else [range(len(actions)), *actions]
    return game.payoffs[np.ix_(*map(np.array, axes))]


def faces(shape: Sequence[int]) -> Iterator[Face]:
    """The sets of actions that the players might use, the smallest first."""
    for sizes in sorted(itertools.product(*(range(1, m + 1) for m in shape)), key=sum):
        yield from itertools.product(*(itertools.combinations(range(m), n) for m, n in zip(shape, sizes)))


@functools.lru_cache(2)
def restricted_equilibria(game: Game) -> list[list[np.ndarray]]:
    """In float64, on the smallest faces. Of a continuum there is at most one point."""
    if game.payoffs.size > MOST_ENTRIES:
        return []
    chosen, alike = [*itertools.islice(faces(game.shape), MOST_FACES)], defaultdict(list)
    mixers = {face: [k for k, own in enumerate(face) if len(own) > 1] or [0] for face in chosen}
    for face in chosen:  # a player with one action is only a part of the others' payoffs
        alike[tuple(len(face[k]) for k in mixers[face])].append(face)
    found: dict[Face, list[list[np.ndarray]]] = {}
    for sizes, group in alike.items():
        tables = np.array([face_of(game, face)[... if game.one_population else mixers[face]].ravel() for face in group])
        tables = tables - tables.mean(axis=1, keepdims=True)
        tables = tables / np.maximum(np.abs(tables).max(axis=1, keepdims=True), 1e-300)
        tables = tables.reshape(len(group), len(sizes), *sizes * (1 + game.one_population))
        for face, roots in zip(group, _indifferent(tables, sizes, game.one_population)):
            mixed = [dict(zip(mixers[face], root)) for root in roots]
            found[face] = [[np.bincount(face[k], x.get(k), m) * 1.0 for k, m in enumerate(game.shape)] for x in mixed]
    return [x for face in chosen for x in found[face]]


def _indifferent(tables: np.ndarray, sizes: tuple[int, ...], one_population: bool) -> Iterator[list[list[np.ndarray]]]:
    """For each of a stack of games, the interior profiles at which all actions tie, by Newton's method."""
    linear = len(sizes) <= 2  # then the first step is exact
    rng, cuts, n = np.random.default_rng(0), np.cumsum(sizes)[:-1], sum(sizes)
    starts = np.hstack([np.r_[[[1 / m] * m], rng.dirichlet([2] * m, 0 if linear else STARTS)] for m in sizes])
    z, going = np.tile(starts, (len(tables), 1)), np.arange(len(tables) * len(starts))

    def linearised(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The errors, and their slopes. Those are exact, since the errors are linear in each share."""
        x = np.split(z[points, None] + np.eye(n + 1, n, -1), cuts, axis=-1)
        own = tables[points // len(starts)].swapaxes(0, 1)[:, :, None]
        ties = [np.diff(u) for u in _payoff_vectors(own, x, one_population)]
        errors = np.concatenate([*ties, *(shares.sum(axis=-1, keepdims=True) - 1 for shares in x)], axis=-1)
        return errors[:, 0], (errors[:, 1:] - errors[:, :1]).mT

    for _ in range(2 if linear else STEPS):
        errors, slopes = linearised(going)
        before = z[going]
        z[going] = np.clip(before - (np.linalg.pinv(slopes, rcond=1e-12) @ errors[..., None])[..., 0], -1, 2)
        going = going[np.abs(z[going] - before).max(axis=1) >= 1e-14]
    errors, slopes = linearised(np.arange(len(z)))
    solved = (np.abs(errors).max(axis=1) < 1e-12) & (z.min(axis=1) > 1e-6)
    for points in np.arange(len(z)).reshape(len(tables), -1):
        roots = z[points := points[solved[points]]]
        if len(roots) > 1 and np.linalg.matrix_rank(slopes[points[0]], 1e-6) < n:
            roots = roots[:1]
        distinct = [root for i, root in enumerate(roots) if not (np.abs(roots[:i] - root).max(axis=1) < 1e-6).any()]
        yield [[own / own.sum() for own in np.split(root, cuts)] for root in distinct]
