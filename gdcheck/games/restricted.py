"""Restricted equilibria: profiles at which all the actions that a player uses pay the same."""

import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from gdcheck.games.game import Game

MOST_FACES, MOST_ENTRIES = 1_000, 5_000
STARTS, STEPS = 8, 30


def payoff_vectors(game: Game, x: Sequence[np.ndarray]) -> list[np.ndarray]:
    """What each action pays each player. The shares may have leading axes."""
    if game.one_population:
        return [x[0] @ game.payoffs.T]
    return [_against_the_others(table, x, k) for k, table in enumerate(game.payoffs)]


def _against_the_others(table: np.ndarray, x: Sequence[np.ndarray], player: int) -> np.ndarray:
    operands: list = [table, [*range(table.ndim)]]
    for k, own in enumerate(x):
        operands += [np.ones_like(own) if k == player else own, [..., k]]
    return np.einsum(*operands, [..., player])


def face_of(game: Game, actions: Sequence[Sequence[int]]) -> np.ndarray:
    """The payoffs of the game in which the players have only these actions."""
    axes = [*actions, *actions] if game.one_population else [range(len(actions)), *actions]
    return game.payoffs[np.ix_(*map(np.array, axes))]


def faces(shape: Sequence[int]) -> Iterator[tuple[tuple[int, ...], ...]]:
    """The sets of actions that the players might use, the smallest first."""
    for sizes in sorted(itertools.product(*(range(1, m + 1) for m in shape)), key=sum):
        yield from itertools.product(*(itertools.combinations(range(m), n) for m, n in zip(shape, sizes)))


@functools.lru_cache(2)
def restricted_equilibria(game: Game) -> list[list[np.ndarray]]:
    """In float64, on the smallest faces. Of a continuum there is at most one point."""
    if game.payoffs.size > MOST_ENTRIES:
        return []
    found = []
    for face in itertools.islice(faces(game.shape), MOST_FACES):
        centred = (payoffs := face_of(game, face)) - payoffs.mean()
        for own in _indifferent(Game(centred / (np.abs(centred).max() or 1))):
            found.append([np.bincount(used, x, m) for used, x, m in zip(face, own, game.shape)])
    return found


def _indifferent(game: Game) -> list[list[np.ndarray]]:
    """Interior profiles at which all actions tie, by Newton's method. For two players its first step is exact."""
    linear = sum(m > 1 for m in game.shape) <= 2
    rng, cuts = np.random.default_rng(0), np.cumsum(game.shape)[:-1]
    z = np.hstack([np.r_[[[1 / m] * m], rng.dirichlet([2] * m, 0 if linear else STARTS)] for m in game.shape])

    def residual(z: np.ndarray) -> np.ndarray:
        x = np.split(z, cuts, axis=-1)
        ties = [np.diff(u) for u in payoff_vectors(game, x)]
        return np.concatenate([*ties, *(own.sum(axis=-1, keepdims=True) - 1 for own in x)], axis=-1)

    for _ in range(2 if linear else STEPS):
        errors = residual(z)
        slopes = (residual(z[:, None] + np.eye(z.shape[1])) - errors[:, None]).mT  # exact: it is linear in each share
        step = (np.linalg.pinv(slopes, rcond=1e-12) @ errors[..., None])[..., 0]
        z = np.clip(z - step, -1, 2)
        if np.abs(step).max() < 1e-14:
            break
    roots = z[(np.abs(residual(z)).max(axis=1) < 1e-12) & (z.min(axis=1) > 1e-6)]
    if len(roots) > 1 and (np.linalg.matrix_rank(slopes[(z == roots[0]).all(axis=1)][0], 1e-6) < z.shape[1]):
        roots = roots[:1]
    distinct = [root for i, root in enumerate(roots) if not (np.abs(roots[:i] - root).max(axis=1) < 1e-6).any()]
    return [[own / own.sum() for own in np.split(root, cuts)] for root in distinct]
