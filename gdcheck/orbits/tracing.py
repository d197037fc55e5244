"""From a case to the Program of its equations."""

from collections.abc import Callable, Hashable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from gdcheck.dynamics.payoffs import Face
from gdcheck.maths import Array, stack
from gdcheck.maths.trees import flatten, map_arrays
from gdcheck.orbits.case import Case
from gdcheck.orbits.regimes import Regime
from gdcheck.solvers.program import Program
from gdcheck.solvers.tape import Tape

Integrands = Callable[[Any], Sequence[Array]]
_programs: dict[Hashable, Program] = {}
_KEPT_CODE = 2_000_000  # words, in all


class Request(NamedTuple):
    """The outputs are each player's log shares, then each one's motion unless `shares_only`, then the integrals."""

    regime: Regime
    integrate: Integrands | None
    shares_only: bool  # as `gdcheck.solve` asks, whose users' functions hold arrays without the axes (time, case)


def program_for(case: Case, request: Request, degree_for: Callable[[int], int]) -> tuple[Program, list[np.ndarray]]:
    """The program, and its inputs."""
    order = 1 if case.is_inertial else case.order
    problem = (case.payoffs, case.x0, case.dynamics, case.velocity if case.is_inertial else case.derivatives)
    inputs: list[np.ndarray] = []
    key = (flatten(problem, inputs), request, degree_for(order))
    if program := _programs.get(key):
        return program, inputs
    tape = Tape(degree_for(order), order, batched=not request.shares_only)
    program = _trace(tape, request, *map_arrays(tape.input, problem))
    if not _holds_function(key):  # a user's function may change between calls
        if len(_programs) > 1_000 or sum(len(kept.code) for kept in _programs.values()) > _KEPT_CODE:
            _programs.clear()
        _programs[key] = program
    return program, tape.inputs


def _trace(tape: Tape, request: Request, payoffs: Any, x0: Sequence[Array], dynamics: Any, motion: Any) -> Program:
    (supports, charts), integrate, shares_only = request
    game = Face(payoffs, supports)
    x0 = [game.restrict(k, x) for k, x in enumerate(x0)]
    if charts:
        velocity = [game.restrict(k, motion[k]) if motion else 0 * x for k, x in enumerate(x0)]
        state = dynamics.equations(tape, game, x0, velocity, charts)
    else:
        bias = [game.restrict(k, motion[k].T).T if motion else [0 * x] * (tape.order - 1) for k, x in enumerate(x0)]
        state = dynamics.equations(tape, game, x0, bias)
    outputs = [np.log(x) for x in state["x"]]
    if not shares_only:
        outputs += state.get("w") or [
            stack([s.reported_derivative(r) for r in range(tape.order)]) for s in state["scores"]
        ]
    if integrate:
        t = tape.variable(0)
        tape.drive(t, 1)
        seen = SimpleNamespace(t=t, **{name: game.extend(vectors) for name, vectors in state.items()})
        seen.u = [game.advantages(k, seen.x) for k in range(len(x0))]
        for integrand in map(tape.term, integrate(seen)):
            outputs.append(tape.variable(0 * integrand))
            tape.drive(outputs[-1], integrand)
    return tape.finish(outputs)


def _holds_function(key: Any) -> bool:
    return any(map(_holds_function, key)) if isinstance(key, tuple) else callable(key) and not isinstance(key, type)
