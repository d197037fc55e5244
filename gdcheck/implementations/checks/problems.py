"""Random problems that a target can take. No label is special: every player and action is drawn alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.errors import NotApplicable
from gdcheck.games.equilibria import is_symmetric
from gdcheck.generators.draw import Draw
from gdcheck.generators.games import draw_entries
from gdcheck.generators.starts import coarse, draw_bias, draw_rates, strongest_pull
from gdcheck.implementations.calling.protocol import Target
from gdcheck.implementations.checks.requests import intended_dynamics
from gdcheck.maths import Array, dot
from gdcheck.orbits.case import Case


@dataclass(frozen=True)
class Problems:
    """Times are drawn in units of the game's own pace, which `Check.posed` measures."""

    reach: Sequence[float] = (1, 2, 4)
    longest: float = 2  # in real time
    scales: Sequence[float] = (1, 1, 1, 1 / 2, 1 / 4, 2)
    levels: Sequence[float] = (0,)
    outputs: Sequence[int] = (1, 2, 3, 5, 8)
    depths: Sequence[float] = (0,)  # the decimal places by which a share is made smaller; 400 makes it 0
    cycle: bool = False  # the game is rock-paper-scissors, and the start is near its centre
    powers: Sequence[float] = (2, 1, 3, 1.5, 2.5, 4)
    zero_sum: float = 1 / 16  # the part of the games that are, whose orbits can be followed for a long time

    def __call__(self, draw: Draw, target: Target) -> Case:
        dynamics = intended_dynamics(target)
        if draw.game:
            tables = _given(draw, target)
        else:
            tables = _cycle(draw, target) if self.cycle else self._game(draw, target)
            if dynamics.needs_positive_payoffs:
                tables = tables + np.ceil(np.maximum(1 / 2 - tables.min(axis=tuple(range(tables.ndim - 1))), 0))
        if dynamics.needs_positive_payoffs and tables.min() <= 0:
            raise NotApplicable("these dynamics need positive payoffs")
        x0 = tuple(self._shares(draw, m) for m in tables.shape[1 : 1 + len(tables)])
        case = Case(OnePopulation(tables[0]) if target.one_population else tables, x0, np.zeros((1, 1)), dynamics)
        case = self._with_keywords(draw, target.keywords, case)
        if not target.takes_times:
            return case.replace(times=draw.pick("time", (0, 1, 2, 5, 20))) if "t" in target.roles else case
        steps = draw.choice("outputs", self.outputs)
        steps = 2 ** (steps.bit_length() - 1) if target.counts_steps else steps  # so that times / dt is exact
        gaps = 1 + draw.integers("gaps", 0, 7, (min(steps, 8),)) * draw.chance(
            "uneven", 0.6 * (not target.counts_steps)
        )
        grid = np.cumsum(np.concatenate([0 * gaps[:1], gaps[np.arange(steps) % 8]]), axis=0)[:, 0]
        return case.replace(times=grid / grid[-1] * draw.pick("reach", self.reach))

    def _game(self, draw: Draw, target: Target) -> Array:
        players = 2 if target.one_population else target.players or draw.choice("players", (2, 3, 4, 5), (10, 7, 2, 1))
        actions = (target.actions,) if target.actions else (2, 3, 4, 5, 6, 8, 12)[: {2: 7, 3: 4, 4: 3}.get(players, 2)]
        sizes = [draw.choice("actions", actions, (8, 9, 4, 2, 1, 1, 1)[: len(actions)]) for _ in range(players)]
        if target.one_population or draw.choice("square", (True, False), (1, 3)):
            sizes = sizes[:1] * players
        entries = draw_entries(draw, "payoffs", (1 if target.one_population else players, *sizes))
        if sizes == sizes[:1] * 2 and not target.one_population:  # a program may take a short cut for these
            entries[1] = np.where(draw.chance("symmetric", 1 / 4), entries[0].swapaxes(0, 1), entries[1])
        against = entries[0].swapaxes(0, 1) if target.one_population else entries.sum(axis=0)
        entries[-1] -= draw.chance("zero-sum", self.zero_sum) * against
        return entries * draw.pick("scale", self.scales) + draw.pick("level", self.levels)

    def _shares(self, draw: Draw, m: int) -> Array:
        weights = draw.integers("weights", 1, 16, (m,)) + 16 * self.cycle
        depths = draw.pick("depth", self.depths, (m,))
        weights *= 10 ** (depths.min(axis=0) - depths)
        return weights / weights.sum(axis=0)

    def _with_keywords(self, draw: Draw, keywords: Sequence[str], case: Case) -> Case:
        rates = draw_rates(draw, len(case.x0)) if "rates" in keywords else np.ones((len(case.x0), 1, 1))
        if "rates" in keywords:
            case = case.replace(rates=rates)
        if "order" in keywords:
            case = case.replace(order=draw.choice("order", (1, 2, 3, 4, 5, 6), (5, 6, 6, 3, 1, 1)))
        if "power" in keywords:
            case = case.replace(kernel=PowerKernel(draw.pick("power", self.powers)))
        pace = coarse(strongest_pull(case.payoffs, rates) ** (1 / case.order), 1)
        if "friction" in keywords:
            case = case.replace(friction=pace * draw.pick("friction", (0, 1 / 2, 1, 1 / 4, 1 / 16, 2)))
        if "derivatives" in keywords and case.order > 1:
            jets = (draw_bias(draw, case.order, m, pace / 2, rate) for m, rate in zip(case.sizes, rates))
            case = case.replace(derivatives=tuple(jets))
        if "velocity" in keywords:
            speed, velocity = pace * draw.pick("speed", (0, 1 / 2, 1, 1 / 8)), []
            for x in case.x0:
                weights = x ** np.maximum(case.kernel.p / 2, 1)
                push = speed * draw.integers("push", -4, 4, (len(x),)) / 4
                velocity.append(weights * (push - dot(weights, push) / weights.sum(axis=0)))
            case = case.replace(velocity=tuple(velocity))
        return case


def _cycle(draw: Draw, target: Target) -> Array:
    if target.actions not in (None, 3):
        raise NotApplicable("it needs three actions")
    matrix = 4.0 * ((np.arange(3)[:, None] - np.arange(3) + 1) % 3) - 4
    return np.stack([matrix, matrix.T][: 2 - target.one_population])[..., None, None] + np.zeros(draw.count)


def _given(draw: Draw, target: Target) -> Array:
    assert draw.game
    if target.one_population and not is_symmetric(draw.game):
        raise NotApplicable("one population needs a symmetric two-player game")
    return draw.game.payoffs[: 1 if target.one_population else None, ..., None, None].copy()
