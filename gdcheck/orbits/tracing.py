"""From a case to the Program of its equations."""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.names import NAME_OF
from gdcheck.errors import InputError
from gdcheck.maths import Array, stack
from gdcheck.maths.symbolic import Symbolic
from gdcheck.maths.trees import flatten
from gdcheck.orbits.case import Case
from gdcheck.orbits.equations import Equations, StateView, problem_of
from gdcheck.orbits.regimes import Regime
from gdcheck.solvers.arithmetic import Arithmetic, Float64
from gdcheck.solvers.program import Program
from gdcheck.solvers.tape import Tape

Integrands = Callable[[StateView], Sequence[Array]]
_KEPT_CODE = 4_000_000  # words, in all


class Request(NamedTuple):
    regime: Regime
    integrate: Integrands | None
    shares_only: bool  # as `gdcheck.solve` asks, whose users' functions hold arrays without the axes (time, case)


class Traced(NamedTuple):
    program: Program
    outputs: list[tuple[str, int]]  # the name of each, and its player or its place among the integrals


class _Programs(dict[Hashable, Traced]):
    words = 0

    def keep(self, key: Hashable, traced: Traced) -> None:
        if self.words > _KEPT_CODE:
            self.clear()
            self.words = 0
        self[key] = traced
        self.words += len(traced.program.code) + 1_000  # the rest of a program takes as much room


_programs = _Programs()


def program_for(case: Case, request: Request, arithmetic: Arithmetic) -> tuple[Traced, list[np.ndarray]]:
    """The program, and its inputs."""
    order = max(rule.order if rule.is_chain else 1 for rule in case.rules)
    problem, inputs = problem_of(case), list[np.ndarray]()
    degree, tables = arithmetic.degree(order), isinstance(arithmetic, Float64)
    key = (flatten(problem, inputs), request, degree, tables)
    is_built_in = all(type(rule) in NAME_OF for rule in case.rules)
    if is_built_in and (traced := _programs.get(key)):
        return traced, inputs
    tape = Tape(degree, order, batched=not request.shares_only, discrete=case.discrete, tables=tables)
    traced = _trace(tape, Equations(problem, request.regime, tape.input), request)
    # A user's function may change between calls, and a Table is worked on while it is traced.
    if is_built_in and len(tape.inputs) == len(inputs) and not (tape.has_tables or _holds_function(key)):
        _programs.keep(key, traced)
    return traced, tape.close()


def _trace(tape: Tape, equations: Equations, request: Request) -> Traced:
    starts = [equations.start(k) for k in equations.players]
    states = [_variables(tape, rule, start, request) for rule, start in zip(equations.rules, starts)]
    for rule, state, slopes in zip(equations.rules, states, equations.advance(tape.time, states)):
        if rule.is_chain:
            state, slopes = state if request.integrate else state[:1], (slopes[-1],) * len(slopes)
        for variable, slope in zip(state, slopes):
            tape.drive(variable, slope)

    outputs = {}
    for k, state in enumerate(states):
        x = equations.shares(k, state)
        # A softmax's logarithm is known where it underflows. Other shares may be 0, or below it in a wrong dynamics.
        knows_logarithm = all(address in tape.logarithms for address in x.addresses.tolist())
        outputs[("log_x", k) if knows_logarithm else ("x", k)] = np.log(x) if knows_logarithm else x
        if equations.resumed is not None:
            outputs["state", k] = stack([entry for part in state for entry in part.ravel()])
        elif type(equations.rules[k]) not in NAME_OF:
            outputs["start error", k] = equations.shares(k, starts[k]) - equations.game.restrict(k, equations.x0[k])
    if not request.shares_only:
        for name, values in equations.quantities(states).items():
            outputs |= {(name, k): value for k, value in enumerate(values) if value is not None}
    if request.integrate:
        for i, integrand in enumerate(map(tape.term, listed(request.integrate(equations.view(tape.time, states))))):
            outputs["integrals", i] = total = tape.variable(0 * integrand, absolute=True)
            tape.drive(total, total + integrand if equations.rules[0].discrete else integrand)
    return Traced(tape.finish([*outputs.values()]), [*outputs])


def listed(integrands: object) -> Sequence[Array]:
    if not isinstance(integrands, list | tuple):
        raise InputError("integrate: must return a list of integrands, as in lambda state: [state.x[0]]")
    return integrands


def _variables(tape: Tape, rule: Dynamics, start: tuple[Symbolic, ...], request: Request) -> tuple[Symbolic, ...]:
    if not rule.is_chain:
        variable = functools.partial(tape.variable, absolute=rule.absolute_error)
        return variable(start[0], ends_at_zero=rule.ends_at_zero), *map(variable, start[1:])
    if request.integrate:  # an integrand needs a series for each derivative, where an output needs only its value
        return tuple(tape.scores(*start[r:]) for r in range(len(start)))
    scores = tape.scores(*start)
    return scores, *(start[r] if request.shares_only else scores.reported_derivative(r) for r in range(1, len(start)))


def _holds_function(key: object) -> bool:
    return any(map(_holds_function, key)) if isinstance(key, tuple) else callable(key) and not isinstance(key, type)
