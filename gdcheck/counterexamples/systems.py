"""The nodes of a graph that call the solver. Each describes one initial value problem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import Kernel, LogKernel, PowerKernel
from gdcheck.dynamics.payoffs import OnePopulation, Potential
from gdcheck.maths import Array, stack
from gdcheck.orbits.case import Case

Function = Callable[..., Any]


class _Gradient(Potential):
    """Recorded after differentiation: `function(x=x)` lists every player's payoff vector."""

    def payoff_vector(self, k: int, x: Sequence[Array]) -> Array:
        return x[k].coerce(self.function(x=x)[k])


@dataclass(frozen=True, eq=False)
class _Metric(Kernel):
    def __post_init__(self) -> None:
        """It was checked before it was recorded, and holds numbers that the check's floats do not mix with."""


def _arrays(per_player: list | None) -> tuple[Array, ...] | None:
    return None if per_player is None else tuple(map(np.array, per_player))


def _follow(solve: Any, payoffs: Any, x0: list, times: list, integrands: Function | None, **start: Any) -> Any:
    case = Case(payoffs, tuple(map(np.array, x0)), np.concatenate(times), **start)
    return solve(case, integrands and (lambda state: integrands(**vars(state))))


def _higher_order(
    solve: Any,
    payoffs: Any,
    x0: list,
    times: list,
    integrands: Function | None,
    rates: list,
    derivatives: list | None,
    responses: list[Function] | None,
    order: int,
) -> Any:
    def response(u: Array, x: Array) -> Array:
        """A response is not told whose it is, so players with as many actions have the same one."""
        return stack((responses or [])[[*map(len, x0)].index(len(u))](u=u, x=x))

    dynamics = HigherOrder(order, tuple(rates), response if responses else None)
    return _follow(solve, payoffs, x0, times, integrands, dynamics=dynamics, derivatives=_arrays(derivatives))


def _inertial(
    solve: Any,
    payoffs: Any,
    x0: list,
    times: list,
    integrands: Function | None,
    kernels: list,
    friction: list,
    velocity: list | None,
) -> Any:
    dynamics = Inertial(tuple(kernels), tuple(friction))
    return _follow(solve, payoffs, x0, times, integrands, dynamics=dynamics, velocity=_arrays(velocity))


def _ode(solve: Any, field: Function, start: list, times: list) -> Any:
    return solve.ode(lambda y: [field(y=y)], [np.array(start)], np.concatenate(times))[0]


def _output(solution: Any, name: str, *index: int) -> Array:
    """One number of a solution. The last index is the time."""
    if name == "y":
        value = solution[index]
    elif name in ("log_x", "scores", "w", "integrals"):
        value = getattr(solution, name)[index[0]][index[1:]]
    else:
        value = {"escape_time": solution.escape_time, "end": solution.end, "status": solution.status}[name]
    return value.reshape(1, 1)


SOLVES: dict[str, Function] = {"higher_order": _higher_order, "inertial": _inertial, "ode": _ode}
PARTS: dict[str, Function] = {
    "game": lambda payoffs: np.array(payoffs),
    "one_population": lambda matrix: OnePopulation(np.array(matrix)),
    "gradient": _Gradient,
    "power_kernel": PowerKernel,
    "log_kernel": LogKernel,
    "metric": lambda g, _slope: _Metric(metric=lambda x: g(x=x)),
    "output": _output,
}
