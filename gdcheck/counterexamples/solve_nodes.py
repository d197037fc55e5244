"""The nodes of a graph that call the solver. Each describes one initial value problem."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gdcheck.dynamics.interface import Dynamics, State
from gdcheck.maths import Array
from gdcheck.maths.symbolic import Symbolic
from gdcheck.orbits.case import Case

Function = Callable[..., Any]


def player(
    start: list,
    shares: Function | None,
    advance: Function,
    quantities: Function,
    method: str,
    arrays: str,
    names: str,
    escapes: bool,
    ends_at_zero: bool,
    absolute_error: bool,
) -> Dynamics:
    """A dynamics from its traced methods, which take the state by the names in `arrays`."""

    def named(state: Sequence[Array]) -> dict[str, Array]:
        return dict(zip(arrays.split(), state, strict=True))

    def own_quantities(_: Dynamics, *state: Array) -> dict[str, Array]:
        return dict(zip(names.split(), map(Symbolic.owner(*state).coerce, quantities(**named(state))), strict=True))

    def advanced(_: Dynamics, t: Array, u: Array, *state: Array) -> State:
        return tuple(advance(t=t, u=u, **named(state)))

    members: dict[str, object] = {
        {"field": "field", "step": "step"}[method]: advanced,
        "start": lambda _, x: tuple(start),
        "keeps_faces": lambda _, actions: False,
        "quantities": own_quantities,
        "escapes": escapes,
        "ends_at_zero": ends_at_zero,
        "absolute_error": absolute_error,
    }
    if shares:
        members["shares"] = lambda _, *state: shares(**named(state))
    return type("Recorded", (Dynamics,), members)()


def follow(
    solve: Any, payoffs: Any, x0: list, times: list, integrands: Function | None, dynamics: Any, **motion: Any
) -> Any:
    case = Case(payoffs, tuple(map(np.array, x0)), np.concatenate(times), dynamics, **motion)
    return solve(case, integrands and (lambda state: integrands(**vars(state) | {"u": state.u})))


def _ode(solve: Any, field: Function, start: list, times: list) -> Any:
    return solve.ode(lambda y: [field(y=y)], [np.array(start)], np.concatenate(times))[0]


def output(solution: Any, name: str, *index: int) -> Array:
    """One number of a solution. The last index is the time."""
    if name == "y" and isinstance(solution, np.ndarray):
        value = solution[index]
    elif name in ("x", "log_x", "integrals", *solution.quantities):
        value = getattr(solution, name)[index[0]][index[1:]]
    else:
        value = {"escape_time": solution.escape_time, "end": solution.end, "status": solution.status}[name]
    return value.reshape(1, 1)


SOLVES: dict[str, Function] = {"orbit": follow, "ode": _ode}
