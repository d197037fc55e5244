"""The nodes that release 0.1 stored for the two families, where a graph now holds the traced equations."""

from typing import Any

import numpy as np

from gdcheck.counterexamples.solve_nodes import Function, follow
from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import Kernel, LogKernel, PowerKernel
from gdcheck.maths import Array, stack
from gdcheck.maths.trees import rebuilt


def _arrays(per_player: list | None) -> tuple[Array, ...] | None:
    return None if per_player is None else tuple(map(np.array, per_player))


def _higher_order(solve: Any, payoffs: Any, x0: list, times: list, integrands: Function | None, *rest: Any) -> Any:
    rates, derivatives, responses, order = rest

    def response(u: Array, x: Array) -> Array:
        """A response is not told whose it is, so players with as many actions have the same one."""
        return stack(responses[[*map(len, x0)].index(len(u))](u=u, x=x))

    def of_scores(scores: list[Array], **state: Any) -> Any:
        """They were the scores alone, without their derivatives."""
        return integrands and integrands(scores=[jet[0] for jet in scores], **state)

    dynamics = HigherOrder(order, tuple(rates), response if responses else None)
    return follow(solve, payoffs, x0, times, integrands and of_scores, dynamics, derivatives=_arrays(derivatives))


def _inertial(solve: Any, payoffs: Any, x0: list, times: list, integrands: Function | None, *rest: Any) -> Any:
    kernels, friction, velocity = rest
    dynamics = Inertial(tuple(kernels), tuple(friction))
    return follow(solve, payoffs, x0, times, integrands, dynamics, velocity=_arrays(velocity))


def _metric(g: Function, _slope: Function) -> Kernel:
    """It was checked before it was recorded, and holds numbers that the check's floats do not mix with."""
    return rebuilt(Kernel(metric=np.reciprocal), metric=lambda x: g(x=x))


SOLVES: dict[str, Function] = {"higher_order": _higher_order, "inertial": _inertial}
PARTS: dict[str, Function] = {"power_kernel": PowerKernel, "log_kernel": LogKernel, "metric": _metric}
