"""Random problems that a target can take, and equivalent forms of a problem."""

from collections.abc import Callable, Sequence
from math import factorial
from typing import Any

import numpy as np

from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.errors import NotApplicable
from gdcheck.generators.draw import Draw
from gdcheck.generators.games import draw_entries
from gdcheck.generators.starts import coarse, draw_bias, draw_face, draw_rates, sizes_of, strongest_pull
from gdcheck.implementations.protocol import Target
from gdcheck.maths import Array, dot
from gdcheck.orbits.case import Case

POWERS = (2, 1, 3, 1.5, 2.5, 4)


def problem(
    draw: Draw,
    target: Target,
    *,
    reach: Sequence[float] = (1, 2, 4),
    longest: float = 2,
    scales: Sequence[float] = (1, 1, 1, 1 / 2, 1 / 4, 2),
    shifts: Sequence[float] = (0,),
    outputs: Sequence[int] = (1, 2, 3, 5, 8),
    start: str = "interior",
    powers: Sequence[float] = POWERS,
    cyclic: bool = False,
) -> Case:
    """No label is special: every player and action is drawn alike.

    reach: how far the strongest pull could move a score; but the run ends by time `longest`.
    start: interior, face or tiny.
    cyclic: half the games are zero-sum, whose orbits can be followed for a long time.
    """
    payoffs = _given(draw, target) if draw.game else _game(draw, target, scales, shifts, cyclic)
    x0 = tuple(_shares(draw, m, start == "tiny") for m in sizes_of(payoffs))
    case = Case(payoffs, draw_face(draw, x0) if start == "face" else x0, np.zeros((1, 1)), HigherOrder())
    case = _inertial(draw, target, case, powers) if target.family == "inertial" else _higher_order(draw, target, case)
    if target.is_field:
        return case
    horizon = np.minimum(coarse(time_to(case, draw.pick("reach", reach))), longest)
    steps = draw.choice("outputs", outputs)
    gaps = 1 + draw.integers("gaps", 0, 7, (min(steps, 8),)) * draw.chance("uneven", 0.6)
    grid = np.cumsum(np.concatenate([0 * gaps[:1], gaps[np.arange(steps) % 8]]), axis=0)[:, 0]
    return case.replace(times=grid / grid[-1] * horizon)


def many_cycles(draw: Draw, target: Target) -> Case:
    """About 45 turns of rock-paper-scissors. No phase can be asked for so late, but the time that has passed can:
    one action has a copy that pays a little less. The fact `clock` names the action and its copy."""
    if draw.game or target.players not in (None, 2):
        raise NotApplicable("it needs a two-player game of its own")
    action = draw.choice("first action", range(4))
    labels, copy = np.roll([0, 1, 2, 0], action), (action + 3) % 4
    matrix = 8.0 * ((labels[:, None] - labels + 1) % 3) + 1
    matrix[copy] -= 1 / 8
    payoffs = np.stack([matrix, matrix.T])[..., None, None] + np.zeros(draw.count)
    weights = [draw.integers("weights", 4, 16, (4,)) for _ in range(2 - target.one_population)]
    x0, times = tuple(w / w.sum(axis=0) for w in weights), np.array([[0.0], [64]])
    game = OnePopulation(payoffs[0]) if target.one_population else payoffs
    return Case(game, x0, times, HigherOrder(1, np.ones((len(x0), 1, 1))), facts={"clock": (action, copy)})


def time_to(case: Case, reach: Array) -> Array:
    """When the strongest pull could have moved a score by this much, from rest."""
    pull = strongest_pull(case.payoffs, None if case.is_inertial else case.rates)
    return (factorial(case.order) * reach / pull) ** (1 / case.order)


def _given(draw: Draw, target: Target) -> Any:
    assert draw.game
    payoffs = draw.game.payoffs
    if target.players not in (None, len(payoffs)):
        raise NotApplicable(f"the target takes {target.players} players only")
    if not target.one_population:
        return payoffs[..., None, None].copy()
    if len(payoffs) != 2 or not np.array_equal(payoffs[0], payoffs[1].T):
        raise NotApplicable("one population needs a symmetric two-player game")
    return OnePopulation(payoffs[0][..., None, None].copy())


def _game(draw: Draw, target: Target, scales: Sequence[float], shifts: Sequence[float], cyclic: bool) -> Any:
    players = 2 if target.one_population else target.players or draw.choice("players", (2, 3, 4, 5), (10, 7, 2, 1))
    actions = (2, 3, 4, 5, 6, 8, 12)[: {2: 7, 3: 4, 4: 3}.get(players, 2)]
    sizes = [draw.choice("actions", actions, (8, 9, 4, 2, 1, 1, 1)[: len(actions)]) for _ in range(players)]
    if target.one_population or draw.choice("square", (True, False), (1, 3)):
        sizes = sizes[:1] * players
    entries = draw_entries(draw, "payoffs", (1 if target.one_population else players, *sizes))
    if cyclic:
        zero_sum = draw.chance("zero-sum", 0.5)
        if target.one_population:
            entries[0] -= zero_sum * entries[0].swapaxes(0, 1)
        else:
            entries[-1] -= zero_sum * entries.sum(axis=0)
    entries = entries * draw.pick("scale", scales) + draw.pick("shift", shifts)
    return OnePopulation(entries[0]) if target.one_population else entries


def _shares(draw: Draw, m: int, tiny: bool) -> Array:
    weights = draw.integers("weights", 1, 16, (m,))
    if tiny:
        depths = draw.pick("depth", (0, 0, 0, 0, 0, 0, 4, 8, 10, 12, 20, 60), (m,))
        weights *= 10 ** (depths.min(axis=0) - depths)
    return weights / weights.sum(axis=0)


def _higher_order(draw: Draw, target: Target, case: Case) -> Case:
    order = draw.choice("order", (1, 2, 3, 4, 5, 6), (5, 6, 6, 3, 1, 1)) if "order" in target.keywords else 1
    rates = draw_rates(draw, len(case.x0)) if "rates" in target.keywords else np.ones((len(case.x0), 1, 1))
    case = case.replace(dynamics=HigherOrder(order, rates))
    if order == 1 or "derivatives" not in target.keywords:
        return case
    pace = strongest_pull(case.payoffs, rates) ** (1 / order) / 2
    return case.replace(derivatives=tuple(draw_bias(draw, order, m, pace, rate) for m, rate in zip(case.sizes, rates)))


def _inertial(draw: Draw, target: Target, case: Case, powers: Sequence[float]) -> Case:
    power = draw.pick("power", powers if "power" in target.keywords else (2,))
    pace = coarse(np.sqrt(strongest_pull(case.payoffs)), 1)
    friction = pace * draw.pick("friction", (0, 1 / 2, 1, 1 / 4, 1 / 16, 2) if "friction" in target.keywords else (0,))
    case = case.replace(dynamics=Inertial(PowerKernel(power), friction))
    if "velocity" not in target.keywords:
        return case
    speed, velocity = pace * draw.pick("speed", (0, 1 / 2, 1, 1 / 8)), []
    for x in case.x0:
        weights, push = x ** np.maximum(power / 2, 1), speed * draw.integers("push", -4, 4, (len(x),)) / 4
        velocity.append(weights * (push - dot(weights, push) / weights.sum(axis=0)))
    return case.replace(velocity=tuple(velocity))


def tensors(case: Case) -> Array:
    """(populations, m_1, ..., m_N, 1, B)."""
    return case.payoffs.matrix[None] if isinstance(case.payoffs, OnePopulation) else case.payoffs


def with_payoffs(case: Case, change: Callable[[Array], Array]) -> Case:
    changed = change(tensors(case))
    return case.replace(payoffs=OnePopulation(changed[0]) if isinstance(case.payoffs, OnePopulation) else changed)


def lifted(case: Case) -> Case:
    """The same orbit, with each player's least payoff at 0."""
    return with_payoffs(case, lambda u: u - u.min(axis=tuple(range(1, u.ndim)), keepdims=True))


def shifted(case: Case) -> Case:
    """The same orbit: a player's payoffs move by a term that depends on another player's action alone."""

    def shift(u: Array) -> Array:
        axes = np.indices(u.shape[1:])
        others = [axes[1]] if len(u) < u.ndim - 3 else [axes[(k + 1) % len(u)] for k in range(len(u))]
        return u + np.array([(-1) ** k * (3 - 2 * (action % 3)) + 2 for k, action in enumerate(others)])

    return with_payoffs(case, shift)


def relabelled(case: Case) -> Case:
    """The same orbit, with the players in reverse order and each one's last action first."""

    def relabel(u: Array) -> Array:
        actions = tuple(range(1, u.ndim - 2))
        u = np.roll(u, 1, actions)
        return u if len(u) < len(actions) else u[::-1].transpose(0, *actions[::-1], -2, -1)

    def vectors(parts: Any) -> Any:
        return parts and tuple(np.roll(part, 1, axis=-3) for part in parts[::-1])

    case = with_payoffs(case, relabel)
    if not case.is_inertial:
        case = case.replace(dynamics=HigherOrder(case.order, tuple(case.rates[::-1])))
    return case.replace(x0=vectors(case.x0), derivatives=vectors(case.derivatives), velocity=vectors(case.velocity))


def slowed(case: Case, factor: float) -> Case:
    """The same orbit, run through more slowly."""
    case = with_payoffs(case, lambda u: u / factor**case.order).replace(times=case.times * factor)
    if case.is_inertial:
        velocity = case.velocity and tuple(v / factor for v in case.velocity)
        return case.replace(dynamics=Inertial(case.kernels[0], case.frictions[0] / factor), velocity=velocity)
    powers = factor ** np.arange(1.0, case.order)[:, None, None, None]
    return case.replace(derivatives=case.derivatives and tuple(d / powers for d in case.derivatives))
