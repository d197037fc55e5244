"""Starts that head for the boundary of the simplex."""

import numpy as np

from gdcheck import Case, Draw, NotApplicable
from gdcheck.formulas import payoff_range
from gdcheck.generators import ILL_POSED, KERNELS, draw_profile, inertial, inertial_case, random_game, strongest_pull
from gdcheck.maths import Array
from gdcheck_properties._geometry import initial_velocity, metric, zero_game

# No output time is the escape time itself, at which it would be a matter of rounding whether the orbit exists.
PAST_THE_DEADLINE = np.array([0, 1 / 9, 1 / 3, 4 / 9, 2 / 3, 8 / 9, 10 / 9])[:, None]


def any_inertial(draw: Draw) -> Case:
    """A quarter of the games are zero, where a small share that moves alone travels as far as the bound allows."""
    case = inertial(draw)
    return case if draw.game else case.replace(payoffs=case.payoffs * draw.chance("payoffs matter", 0.75))


def resistance(case: Case) -> Array:
    """A: the hardest that payoffs can push the thrown share back, in embedded units, while it is below its start."""
    k = case.k
    return payoff_range(case.payoffs, k) / np.sqrt(metric(case.kernels[k], case.x0[k][case.a]))


def thrown(case: Case, speed: Array) -> Case:
    """The embedded share of the action `a` falls at this speed, and the player's others gain in proportion."""
    k, a = case.k, case.a
    velocity = initial_velocity(case)
    falling = speed / np.sqrt(metric(case.kernels[k], case.x0[k][a]))
    velocity[k] = falling * case.x0[k] / (1 - case.x0[k][a])
    velocity[k][a] = -falling
    return case.replace(velocity=tuple(velocity))


def _with_small_share(draw: Draw, payoffs: Array, kernels: tuple[str, ...], moving: bool) -> Case:
    """The share of action `a` of player `k` is below a half, and sometimes far below."""
    x0 = list(draw_profile(draw, payoffs.shape[1:-2], near_faces=False))
    choosers = [k for k, x in enumerate(x0) if len(x) > 1]
    if not choosers:
        raise NotApplicable("no player has two actions")
    k = draw.choice("player", choosers)
    a = draw.choice("action", range(len(x0[k])))
    x0[k][a] = np.minimum(x0[k][a], 1 - x0[k][a]) * 2 ** -draw.pick("depth", (0, 0, 2, 6, 20))
    x0[k] /= x0[k].sum(axis=0)
    return inertial_case(draw, payoffs, kernels=kernels, x0=x0, moving=moving, k=k, a=a)


def thrown_at_the_boundary(draw: Draw) -> Case:
    """Any game with an ill-posed kernel, and a share that falls too fast for payoffs and friction to stop it."""
    case = _with_small_share(draw, random_game(draw).payoffs, ILL_POSED, moving=True)
    k = case.k
    distance = case.kernels[k].distance(case.log_x0[k][case.a])
    enough = 2 * case.frictions[k] * distance + 2 * np.sqrt(resistance(case) * distance)
    brisk = distance * np.sqrt(strongest_pull(case.payoffs)) / 4
    speed = np.maximum(enough, brisk) * draw.pick("haste", (65 / 64, 2, 16))
    return thrown(case, speed).replace(times=PAST_THE_DEADLINE * 2 * distance / speed)


def sliding_down_an_edge(draw: Draw) -> Case:
    """Two actions and no payoffs. The path is often long enough for the share to underflow, or to reach zero."""
    case = _with_small_share(draw, zero_game(draw, actions=(2,)), KERNELS, moving=False)
    kernel, log_x = case.kernels[case.k], case.log_x0[case.k][case.a]
    length = 64 + 0 * log_x if np.all(kernel.well_posed) else kernel.distance(log_x)
    speed = length * draw.pick("speed", (1, 1 / 4, 1 / 32)) / 2
    return thrown(case, speed).replace(times=PAST_THE_DEADLINE * 7 / 2 + 0 * speed)
