"""One case that is written out in full, such as the witness of a refuted claim."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gdcheck.dynamics.names import DynamicsLike
from gdcheck.errors import InputError, NotApplicable
from gdcheck.generators.draw import Draw
from gdcheck.generators.options import require_facts
from gdcheck.orbits.arguments import Arguments
from gdcheck.orbits.case import Case


def fixed(
    payoffs: Any,
    x0: Any,
    times: Any,
    dynamics: DynamicsLike = "replicator",
    derivatives: Any = None,
    velocity: Any = None,
    **facts: Any,
) -> Callable[[Draw], Case]:
    """A generator that always gives this case. The arguments are those of `gdcheck.solve`, without a batch axis.

    Other keywords become facts. A float, list or array becomes an array of the case. An int or a string stays as it
    is, and a tuple holds several facts, such as one per player.
    """
    for name in ("digits", "tolerance"):
        if name in facts:
            raise InputError(f"{name}: is the solver's, and a campaign chooses it; a case has none")
    require_facts(facts)
    arguments = Arguments(exact=False)
    case = arguments.case(payoffs, x0, times, dynamics, derivatives, velocity)
    if arguments.batch:
        raise InputError(f"{arguments.batch[0]}: has a batch axis, but a fixed case is a single one")
    x0 = tuple(x if abs(x.sum() - 1) < 1e-12 else x / x.sum() for x in case.x0)  # as `solve` reads 0.333 three times
    case = case.replace(x0=x0, **{name: _fact(value) for name, value in facts.items()})

    def generate(draw: Draw) -> Case:
        if draw.game:
            raise NotApplicable("it is about one stored case")
        return case

    return generate


def _fact(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_fact, value))
    return np.asarray(value, float)[..., None, None] if isinstance(value, float | list | np.ndarray) else value
