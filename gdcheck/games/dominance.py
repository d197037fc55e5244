"""Dominated actions: strict, weak and iterated."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from gdcheck.games.equilibria import best_replies, only_best_replies
from gdcheck.games.game import GameLike, as_game
from gdcheck.games.mixtures import dominating_mixture
from gdcheck.games.ties import ROUNDING


@dataclass(frozen=True, eq=False)
class Domination:
    """`mixture`, over the player's own actions, pays at least `gap` more than `action` whatever the others play.

    After round 1 that is whatever they play among the actions that are left. A weak domination has gap 0.
    """

    player: int
    action: int
    mixture: np.ndarray
    gap: float
    strict: bool
    round: int = 1


def strictly_dominated(payoffs: GameLike) -> list[Domination]:
    """The actions that some mixture beats against everything."""
    return _dominated(as_game(payoffs).strategic_form.payoffs, weak=False)


def weakly_dominated(payoffs: GameLike) -> list[Domination]:
    """The actions that are weakly dominated, but not strictly."""
    return [found for found in _dominated(as_game(payoffs).strategic_form.payoffs, weak=True) if not found.strict]


def iterated(payoffs: GameLike, weak_first: bool = False) -> list[Domination]:
    """The eliminations in order, each round removing every action that is strictly dominated among those left.

    With `weak_first`, round 1 also removes the weakly dominated ones (the Dekel-Fudenberg procedure).
    """
    u = as_game(payoffs).strategic_form.payoffs
    alive = [np.ones(size, dtype=bool) for size in u.shape[1:]]
    eliminated = []
    for number in count(1):
        left = [np.flatnonzero(mask) for mask in alive]
        dominated = _dominated(u[np.ix_(np.arange(len(u)), *left)], weak=weak_first and number == 1)
        if not dominated:
            break
        for found in dominated:
            action, mixture = int(left[found.player][found.action]), np.zeros(len(alive[found.player]))
            mixture[left[found.player]] = found.mixture
            alive[found.player][action] = False
            eliminated.append(replace(found, action=action, mixture=mixture, round=number))
    return eliminated


def _dominated(u: np.ndarray, weak: bool) -> list[Domination]:
    """The strictly dominated actions and, if `weak`, the weakly dominated ones too."""
    dominated = []
    for player, size in enumerate(u.shape[1:]):
        table = np.moveaxis(u[player], player, 0).reshape(size, -1).copy()  # own action by the others' profile
        safe = (only_best_replies if weak else best_replies)(table, 0).any(axis=1)
        safe |= best_replies(table, 0).all(axis=1)
        doubtful, beaten = _never_clearly_best(table, np.flatnonzero(~safe)), np.zeros(size, bool)
        for action in doubtful[np.argsort((table[doubtful] / table.shape[1]).sum(axis=1))].tolist():  # the worst first
            if found := dominating_mixture(table, action, weak, beaten):
                mixture, gap = found
                beaten[action] = gap > 0
                dominated.append(Domination(player, action, mixture, gap, strict=gap > 0))
    return sorted(dominated, key=lambda found: (found.player, found.action))


@np.errstate(all="ignore")
def _never_clearly_best(table: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """Less those that are the only best reply to an even belief on their best columns, which settles most at once."""
    regrets = table - table.max(axis=0)
    ranked = np.argsort(-regrets[actions], axis=1)
    for most in 4, 16, 64:
        beliefs = np.zeros((len(actions), table.shape[1]))
        np.put_along_axis(beliefs, ranked[:, :most], 1, axis=1)
        worth, own = beliefs @ regrets.T, (np.arange(len(actions)), actions)
        rounding = 4 * most * most * ROUNDING * np.abs(table).max()
        is_best = (worth >= worth[own][:, None] - rounding).sum(axis=1) == 1
        actions, ranked = actions[~is_best], ranked[~is_best]
    return actions
