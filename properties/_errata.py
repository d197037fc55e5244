"""The stored cases that break the claims of errata.py. Every number is a short binary fraction, so it is exact."""

import numpy as np

from gdcheck import HigherOrder, Inertial, OnePopulation, PowerKernel
from gdcheck.generators.fixed import fixed

EVEN, FIRST, SECOND = [1 / 2, 1 / 2], [1, 0], [0, 1]
ORDER_2, BURG = HigherOrder(2), PowerKernel(2)

COORDINATION = [[[1, 0], [0, 1]], [[1, 0], [0, 1]]]
# Player 1's second action is worse only against player 2's second action, which is strictly dominated.
FADING_EVIDENCE = [[[1, 1], [1, 0]], [[1, 0], [1, 0]]]
BOWL = OnePopulation([[-4, 0], [0, -4]])  # u = -dV for V = 2 |x|^2, which is least at the centre


def until(horizon: float) -> np.ndarray:
    return np.linspace(0, horizon, 9)


def _safe_action_against_a_cycle() -> np.ndarray:
    """Player 1 bets 4 on player 2's action, or takes 1. Player 2 wants to match player 3, who wants to differ."""
    a, b, c = np.indices((3, 2, 2))
    return np.array([np.where(a == 2, 1, 4 * (a == b)), b == c, b != c])


CYCLING_OPPONENT = fixed(
    _safe_action_against_a_cycle(),
    [[1 / 4, 1 / 4, 1 / 2], [63 / 64, 1 / 64], EVEN],
    until(1),
    HigherOrder(1, rates=4),
    p=[1 / 2, 1 / 2, 0],
    q=[0, 0, 1],
)
FIRST_ORDER = fixed(FADING_EVIDENCE, [EVEN, EVEN], until(8), p=FIRST, q=SECOND)
PURE_OPPONENT = fixed(FADING_EVIDENCE, [EVEN, FIRST], until(8), ORDER_2, p=FIRST, q=SECOND)
BESIDE_DOMINATED_EQUILIBRIUM = fixed(FADING_EVIDENCE, [[1 / 64, 63 / 64], FIRST], until(8), ORDER_2, p=FIRST, q=SECOND)
THROUGH_THE_MIXTURE = fixed(FADING_EVIDENCE, [[1 / 4, 3 / 4], EVEN], until(4), ORDER_2, p=FIRST, q=EVEN)
BETTER_ONLY_SOMETIMES = fixed(COORDINATION, [[1 / 4, 3 / 4]] * 2, until(2), ORDER_2, p=FIRST, q=SECOND)

BESIDE_AN_EDGE = fixed(
    COORDINATION, [[63 / 64, 1 / 64], [1 - 2**-20, 2**-20]], until(4), ORDER_2, derivatives=[[[0, 0]], [[0, 8]]]
)
BIASED_AT_EQUILIBRIUM = fixed(COORDINATION, [EVEN, EVEN], until(1), ORDER_2, derivatives=[[[0, 1]], [[0, 0]]])
UNEQUAL_LOSSES = fixed([[[1, 1], [0, 0]], [[2, 0], [2, 0]]], [[15 / 16, 1 / 16]] * 2, [1, 2, 3, 4], ORDER_2)
HYPERCYCLE = fixed(OnePopulation([[0, 1, 0], [0, 0, 1], [1, 0, 0]]), [1 / 2, 1 / 4, 1 / 4], until(2))
DOUBLE_RATE = fixed([[0, 1]], [EVEN], until(2), HigherOrder(2, rates=2))
COASTING = fixed([[0, 0]], [EVEN], until(1), ORDER_2, derivatives=[[[0, 1]]])

MOVING_AT_EQUILIBRIUM = fixed(COORDINATION, [EVEN, EVEN], until(1), Inertial(BURG), velocity=[[-1 / 4, 1 / 4], [0, 0]])
SWING_FROM_CENTRE = fixed(BOWL, EVEN, until(6.25), Inertial(BURG), velocity=[[1 / 16, -1 / 16]])
SWING_FROM_REST = fixed(BOWL, [9 / 16, 7 / 16], until(6.25), Inertial(BURG))
DAMPED_PENNIES = fixed(
    [[[4, 0], [0, 4]], [[0, 4], [4, 0]]],
    [EVEN, EVEN],
    until(5),
    Inertial(BURG, friction=1),
    velocity=[[1 / 16, -1 / 16], [0, 0]],
)
THROWN_UPHILL = fixed([[0, 1]], [EVEN], until(2), Inertial(BURG), velocity=[[1 / 2, -1 / 2]])
AT_REST = fixed([[0, 0]], [EVEN], until(1), Inertial(BURG))
