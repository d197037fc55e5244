"""The generators as ordinary Hypothesis strategies, with values of the shapes that `gdcheck.solve` takes.

Keyword options are those of the generator in `gdcheck.generators`.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from gdcheck import generators
from gdcheck.generators.given import require_sound
from gdcheck.generators.hypothesis_draw import HypothesisDraw
from gdcheck.generators.kernels import Kernels
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import plain


@st.composite
def from_generator(draw: st.DrawFn, generator: Callable[..., Any], **options: Any) -> Any:
    """A strategy from any function of a Draw."""
    drawn = generator(HypothesisDraw(draw), **options)
    if isinstance(drawn, Case):
        require_sound(drawn, 1)
    return plain(drawn)


def games(**options: Any) -> st.SearchStrategy[np.ndarray]:
    """Payoff arrays (players, m_1, ..., m_N). Options: players, actions."""
    return from_generator(generators.random_game, **options).map(lambda game: game[0])


def zero_sum_games(**options: Any) -> st.SearchStrategy[np.ndarray]:
    """Payoff arrays whose players' payoffs sum to 0."""
    return from_generator(generators.zero_sum_game, **options).map(lambda game: game[0])


def symmetric_games(**options: Any) -> st.SearchStrategy[np.ndarray]:
    """Payoff arrays [A, A.T], or their like for more players."""
    return from_generator(generators.symmetric_game, **options).map(lambda game: game[0])


def potential_games(**options: Any) -> st.SearchStrategy[tuple[np.ndarray, np.ndarray]]:
    """Pairs (payoffs, V), where V falls by what a player gains from a change of action."""
    return from_generator(generators.potential_game, **options).map(lambda drawn: (drawn[0][0], drawn[1]))


def kernels(families: Kernels = generators.KERNELS) -> st.SearchStrategy[Any]:
    """`generators.WELL_POSED` and `generators.ILL_POSED` name the families on each side of the boundary."""
    return from_generator(generators.draw_kernel, families=families)


def starts(sizes: Sequence[int], *, near_faces: bool = True) -> st.SearchStrategy[tuple[np.ndarray, ...]]:
    """Interior profiles for players with these numbers of actions."""
    return from_generator(generators.draw_profile, sizes=sizes, near_faces=near_faces)


def higher_order_cases(**options: Any) -> st.SearchStrategy[Case]:
    """Cases with payoffs, x0, times, dynamics and derivatives."""
    return from_generator(generators.higher_order, **options)


def inertial_cases(**options: Any) -> st.SearchStrategy[Case]:
    """Cases with payoffs, x0, times, dynamics and velocity."""
    return from_generator(generators.inertial, **options)


def one_population_cases(**options: Any) -> st.SearchStrategy[Case]:
    """Cases whose payoffs are a `OnePopulation`."""
    return from_generator(generators.one_population, **options)


def stable_cases(**options: Any) -> st.SearchStrategy[Case]:
    """Cases in a stable game: (y - x) . (u(y) - u(x)) <= 0."""
    return from_generator(generators.stable, **options)


def congestion_cases(**options: Any) -> st.SearchStrategy[Case]:
    """Cases in a congestion game."""
    return from_generator(generators.congestion, **options)


def strictly_dominated(**options: Any) -> st.SearchStrategy[Case]:
    """Higher order cases in which player `case.k`'s strategy `case.q` is strictly dominated by `case.p`."""
    return from_generator(generators.strictly_dominated, **options)


def weakly_dominated(**options: Any) -> st.SearchStrategy[Case]:
    """Higher order cases in which player `case.k`'s strategy `case.q` is weakly dominated by `case.p`."""
    return from_generator(generators.weakly_dominated, **options)


def strict_equilibria(**options: Any) -> st.SearchStrategy[Case]:
    """Higher order cases that start in the basin of the strict equilibrium `case.equilibrium`."""
    return from_generator(generators.strict_equilibrium, **options)
