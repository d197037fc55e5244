"""What a target is meant to solve, and a case in the words of the protocol."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.dynamics.names import named, spelling
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.errors import InputError
from gdcheck.implementations.calling.functions import Request
from gdcheck.implementations.calling.protocol import INERTIAL, Target
from gdcheck.implementations.checks.truth import tables
from gdcheck.implementations.runner import make_request
from gdcheck.orbits.case import Case


def intended_dynamics(target: Target) -> Dynamics:
    """The dynamics that it should solve, before any keywords are drawn."""
    if target.dynamics is None:
        return named("inertial" if set(target.keywords) & set(INERTIAL) else "replicator")
    if not isinstance(target.dynamics, Dynamics | str):
        raise InputError(f"dynamics: expected a gdcheck.Dynamics or a name, not {target.dynamics!r}")
    return named(target.dynamics) if isinstance(target.dynamics, str) else target.dynamics


def dynamics_name(target: Target) -> str | None:
    return None if target.dynamics is None else spelling(intended_dynamics(target))


def arguments(target: Target, case: Case) -> dict[str, Any]:
    """One case as a Runner takes it. Raises NotImplementedError if the target has no way to express it."""
    single = isinstance(case.payoffs, OnePopulation)
    if single != target.one_population or not isinstance(tables(case), np.ndarray):
        raise NotImplementedError("it is for another kind of game")

    def each(parts: Sequence[np.ndarray] | None) -> list[np.ndarray] | None:
        return [np.reshape(part, np.shape(part)[:-2]) for part in parts] * (1 + single) if parts else None

    table = tables(case)[..., 0, 0]
    given = {"payoffs": [table[0], table[0].T] if single else table, "x0": each(case.x0), "times": case.times[:, 0]}
    if target.dynamics is not None:
        return given
    if type(case.dynamics) is not type(intended_dynamics(target)):
        raise NotImplementedError("it is for other dynamics")
    parameters = [rule.parameters for rule in case.rules]
    given |= {"derivatives": each(case.derivatives), "velocity": each(case.velocity)}
    if "rates" in parameters[0]:
        return given | {"order": case.order, "rates": each([own["rates"] for own in parameters])}
    if not all(isinstance(own["kernel"], PowerKernel) for own in parameters):
        raise NotImplementedError("it takes power kernels only")
    common = {(np.ravel(own["kernel"].p)[0], np.ravel(own["friction"])[0]) for own in parameters}
    if len(common) > 1:
        raise NotImplementedError("every player must have the same kernel and friction")
    return given | dict(zip(("power", "friction"), common.pop()))


def request(target: Target, case: Case) -> Request:
    """The fields that the target receives."""
    return make_request(target, **arguments(target, case))
