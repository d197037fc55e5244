"""The orbits in the figures. The games are the authors'; the starting points are ours."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.games.classics import CLASSICS
from gdcheck.orbits.orbit import Orbit
from gdcheck.orbits.solve import solve

SAMPLES = 600
# On a square, a start holds the share of each player's first action.
SOLVABLE_STARTS = np.array([*product((0.1, 0.3, 0.5, 0.7, 0.9), repeat=2)])
ENTRY_STARTS = np.array([*product((0.1, 0.45), (0.1, 0.3)), *product((0.1, 0.45, 0.8), (0.55, 0.8))])
HIGHLIGHTED = np.array([[0.3, 0.2]])
_NEARER_A = np.array([[0.95, 0.3], [0.8, 0.35], [0.63, 0.48]])
COORDINATION_STARTS = np.r_[_NEARER_A, _NEARER_A[:, ::-1], 1 - _NEARER_A, 1 - _NEARER_A[:, ::-1]]


@dataclass
class FigureOrbits:
    portraits: dict[tuple[str, int], Orbit]  # by game and order
    highlighted: dict[int, Orbit]  # by order
    extinction: dict[int, tuple[np.ndarray, np.ndarray]]  # by order
    outside_option: Orbit
    phases: tuple[np.ndarray, np.ndarray]
    separatrix: tuple[np.ndarray, np.ndarray]
    inertial: dict[int, Orbit]  # by the kernel's power


def figure_orbits() -> FigureOrbits:
    starts = {"fig1": SOLVABLE_STARTS, "fig2a": ENTRY_STARTS, "fig3": COORDINATION_STARTS}
    edge, slopes = np.linspace(-12, 12, 401), np.array([0.6, 0.85, 0.96, 1.03, 1.12]) * separatrix(np.array(-5.0))
    return FigureOrbits(
        {(game, order): on_square(game, order, starts[game]) for game in starts for order in (1, 2)},
        {order: on_square("fig2a", order, HIGHLIGHTED) for order in (1, 2)},
        {order: extinction(order) for order in (1, 2)},
        outside_option(),
        symmetric_coordination(np.repeat([-5.0, 5.0], len(slopes)), np.r_[slopes, -slopes]),
        (edge, separatrix(edge)),
        {power: inertial(power) for power in (1, 2)},
    )


def _shares(first: np.ndarray) -> np.ndarray:
    return np.stack([first, 1 - first], axis=-1)


def _times(horizon: float) -> np.ndarray:
    return horizon * np.linspace(0, 1, SAMPLES) ** 2  # orbits do most of their turning early


def on_square(game: str, order: int, starts: np.ndarray, horizon: float = 60) -> Orbit:
    """From rest in a 2 x 2 game."""
    return solve(CLASSICS[game], [*map(_shares, starts.T)], _times(horizon), HigherOrder(order))


def extinction(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Fig. 1(b): times, and the divergence of player 1's shares from the dominated action."""
    orbit = on_square("fig1", order, np.array([[0.1, 0.5]]), horizon=8)
    return orbit.times, -orbit.log_shares[0][0, :, 1]


def outside_option() -> Orbit:
    """Fig. 2(b): order 2, from rest. The outside option starts rare in some orbits, and common in others."""
    starts = [
        ([(1 - outside) * enter, (1 - outside) * (1 - enter), outside], [1 - fight, fight])
        for outside, enter in ((0.1, 0.2), (0.1, 0.8), (0.8, 0.5))
        for fight in (0.2, 0.45, 0.7)
    ]
    return solve(CLASSICS["fig2b"], [*zip(*starts)], _times(40), HigherOrder(2))


def symmetric_coordination(z: np.ndarray, slope: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fig. 3(b): z and z' along the orbits on which both players start with these, for z = log(x_B/x_A)."""
    shares, bias = _shares(1 / (1 + np.exp(z))), np.stack([0 * slope, slope], axis=-1)[:, None]
    orbit = solve(CLASSICS["fig3"], [shares] * 2, _times(12), HigherOrder(2), [bias] * 2)
    scores = orbit.log_shares[0] @ [-1, 1]
    return scores, np.gradient(scores, orbit.times, axis=1)


def separatrix(z: np.ndarray) -> np.ndarray:
    """The z' below which those orbits end at A, since z'^2/2 - 2 log cosh(z/2) is constant along them."""
    return -np.sign(z) * 2 * np.sqrt(np.log(np.cosh(z / 2)))


def inertial(power: int) -> Orbit:
    """One population that plays rock-paper-scissors, from rest near the equilibrium and without friction."""
    starts = [np.roll(shares, turn) for shares in ([0.36, 0.32, 0.32], [0.3, 0.35, 0.35]) for turn in range(3)]
    game = OnePopulation(CLASSICS["rock-paper-scissors"].payoffs[0])
    return solve(game, [starts], np.linspace(0, 30, 4 * SAMPLES), Inertial(PowerKernel(power)))
