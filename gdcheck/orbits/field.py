"""A dynamics as a vector field on the shares. It needs no orbit, and so serves for a discontinuous one too."""

import numpy as np
from numpy.typing import ArrayLike

from gdcheck.dynamics.names import DynamicsLike
from gdcheck.maths import Array
from gdcheck.maths.dual import Dual
from gdcheck.maths.pointwise import Pointwise
from gdcheck.maths.symbolic import Symbolic
from gdcheck.maths.trees import take
from gdcheck.orbits import regimes
from gdcheck.orbits.arguments import Arguments
from gdcheck.orbits.case import Case
from gdcheck.orbits.equations import Equations, problem_of


def vector_field(payoffs: object, x: ArrayLike, dynamics: DynamicsLike = "replicator") -> list[np.ndarray]:
    """Each player's x' at time 0 from the shares x or, for a map, the next shares. The shapes are those of `solve`."""
    arguments = Arguments(exact=False)
    found = first_move(arguments.case(payoffs, x, [0], dynamics, None, None))
    return [own[:, 0].T if arguments.batch else own[:, 0, 0] for own in found]


def first_move(case: Case) -> list[Array]:
    """The same for a case, as arrays (m, 1, B)."""
    groups = regimes.split(case)
    parts = [_move(case if cases is None else take(case, cases), regime) for regime, cases in groups]
    return parts[0] if len(parts) == 1 else regimes.joined(parts, [cases for _, cases in groups])


@np.errstate(all="ignore")
def _move(case: Case, regime: regimes.Regime) -> list[Array]:
    equations, moves = Equations(problem_of(case), regime, Pointwise), []
    states = [equations.start(k) for k in case.players]
    for k, after in enumerate(equations.advance(equations.x0[0].coerce(0), states)):
        x = equations.shares(k, after) if case.discrete else equations.shares(k, [*map(Dual, states[k], after)]).slope
        move = Symbolic.owner(equations.game.extend(k, x)).array
        moves.append(np.broadcast_to(move, (*move.shape[:-1], max(move.shape[-1], case.count))))
    return moves
