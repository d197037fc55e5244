"""Propositions 5.4 and 6.3 and Theorem 5.5 of *Higher Order Game Dynamics*: the flow preserves volume."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdcheck import Bound, Case, Draw, NotApplicable, Solver, equal, theorem
from gdcheck.generators import ORDERS, higher_order_case, random_game
from gdcheck.maths import Array, determinant, softmax
from gdcheck.maths.trees import repeat

LARGEST_DIMENSION = 40


def short_flow(draw: Draw, orders: Sequence[int] = ORDERS, **options: Any) -> Case:
    """A run so short that the flow's Jacobian is well conditioned. A case costs two orbits per dimension."""
    game = random_game(draw, players=(2, 3), actions=(2, 3, 4))
    fitting = [n for n in orders if 0 < n * sum(m - 1 for m in game.sizes) <= LARGEST_DIMENSION]
    if not fitting:
        raise NotApplicable(f"it needs a phase space of 1 to {LARGEST_DIMENSION} dimensions")
    case = higher_order_case(draw, game.payoffs, orders=fitting, reach=4, **options)
    return case.replace(times=case.times[-1:])


def flow_jacobian(case: Case, solve: Solver) -> Array:
    """Of the map from (z, T z', ..., T^(n-1) z^(n-1)) at time 0 to the same at time T, by central differences."""
    n, count, horizon, step = case.order, case.count, case.times, solve.accuracy ** (1 / 3)
    dimension = n * sum(m - 1 for m in case.sizes)
    nudges = iter(np.hstack([np.eye(dimension), -np.eye(dimension)]).repeat(count, axis=1)[:, None] * step)
    many = repeat(case, 2 * dimension)
    x0, derivatives = [], []
    for k, m in enumerate(case.sizes):
        rows = [[next(nudges) if a else np.zeros((1, 2 * dimension * count)) for a in range(m)] for _ in range(n)]
        jet = [start + np.array(row) / many.times**r for r, (start, row) in enumerate(zip(many.jet(k), rows))]
        x0.append(softmax(jet[0]))
        derivatives.append(np.array(jet[1:]) / many.rates[k] if n > 1 else None)
    orbit = solve(many.replace(x0=tuple(x0), derivatives=tuple(derivatives) if n > 1 else None))
    jets = orbit.scores if n > 1 else [log_x[None] for log_x in orbit.log_x]
    ends = np.concatenate([(s[1:] - s[0]) * many.times**r for jet in jets for r, s in enumerate(jet)])
    ends = ends.reshape(dimension, 2, dimension, 1, count)
    return (ends[:, 0] - ends[:, 1]) / (2 * step) + 0 * horizon


@theorem(
    given=short_flow,
    source="Higher Order Game Dynamics, Proposition 5.4",
    formula=r"\det \frac{\partial (z, \dot z, \ldots, z^{(n-1)})(t)}{\partial (z, \dot z, \ldots, z^{(n-1)})(0)} = 1",
)
def scores(case: Case, solve: Solver) -> Bound:
    """The flow preserves volume in the relative scores and their derivatives."""
    return equal(determinant(flow_jacobian(case, solve)), 1, "determinant of the flow's Jacobian", error=1e-6)
