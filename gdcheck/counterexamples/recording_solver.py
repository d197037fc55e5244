"""The solver that a claim is handed while it is recorded: its outputs are symbols of the problem that it was set."""

import functools
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from gdcheck.counterexamples.scalars import Formula, Scalar, apply, in_lane
from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import Kernel, LogKernel, PowerKernel
from gdcheck.dynamics.payoffs import OnePopulation, Potential
from gdcheck.errors import InputError
from gdcheck.maths import Array
from gdcheck.maths.dual import derivative
from gdcheck.maths.trees import map_arrays
from gdcheck.orbits.case import Case
from gdcheck.orbits.tracing import Integrands
from gdcheck.orbits.trajectory import Trajectory

Shapes = list[tuple[int, ...]]


class _Recorded(Trajectory):
    """The status is whole numbers, so reading it adds guards."""

    statuses: list[Scalar]
    status = property(lambda self: np.array([*map(int, self.statuses)]), lambda self, _: None)


class RecordingSolver:
    @property
    def accuracy(self) -> Scalar:
        return apply("accuracy", [])

    def lift(self, tree: Any) -> Any:
        return map_arrays(np.frompyfunc(Scalar, 1, 1), tree)

    def __call__(self, case: Case, integrate: Integrands | None = None, *, shares_only: bool = False) -> Trajectory:
        lanes = range(case.replace(facts={}).count)
        problems, shapes = zip(*(_problem(case, integrate, lane) for lane in lanes))
        outputs = functools.partial(_outputs, problems, len(case.times))
        name, leading = ("w", ()) if case.is_inertial else ("scores", (case.order,))
        escape_time, end, statuses = (
            [apply("output", [problem], name) for problem in problems] for name in ("escape_time", "end", "status")
        )
        orbit = _Recorded(
            case.times,
            [outputs(("log_x", k), (m,)) for k, m in enumerate(case.sizes)],
            np.array([escape_time], object),
            np.empty(0),
            np.array(end, object),
            [outputs((name, k), (*leading, m)) for k, m in enumerate(case.sizes)],
            _split(outputs(("integrals",), (_size(shapes[0]),)), shapes[0]),
        )
        orbit.statuses = statuses
        return orbit

    def ode(self, field: Callable[..., Sequence[Array]], start: Sequence[Array], times: Array) -> list[Array]:
        """One case is traced first, to learn how many there are: the field may hold the only batched array."""
        problems: list[Scalar] = []
        lanes = [times.shape[-1]]
        while len(problems) < max(lanes):
            scope = Formula(0, len(problems), lanes)
            starts = [scope.coerce(value) for value in start]
            shapes = [value.shape for value in starts]
            y = _split(scope.argument(("y",), (_size(shapes),)), shapes)
            slopes = [scope.coerce(slope) + 0 * variable for variable, slope in zip(y, field(*y), strict=True)]
            problems.append(apply("ode", [_function(_flat(slopes)), _flat(starts), _times(times, scope.lane)]))
        return _split(_outputs(problems, len(times), ("y",), (_size(shapes),)), shapes)


def _problem(case: Case, integrate: Integrands | None, lane: int) -> tuple[Scalar, Shapes]:
    """The node of one case of a batch, and the shapes of the integrands."""
    scope, dynamics = Formula(0, lane, []), case.dynamics

    def each(per_player: Sequence[Array] | None) -> list[Any] | None:
        return None if per_player is None else [in_lane(value, lane) for value in per_player]

    def vectors(name: str) -> list[Formula]:
        return [scope.argument((name, k), (m,)) for k, m in enumerate(case.sizes)]

    if isinstance(case.payoffs, Potential):
        payoffs = apply("gradient", [_function([case.payoffs.payoff_vector(k, vectors("x")) for k in case.players])])
    elif isinstance(case.payoffs, OnePopulation):
        payoffs = apply("one_population", [in_lane(case.payoffs.matrix, lane)])
    else:
        payoffs = apply("game", [in_lane(case.payoffs, lane)])
    names = ("x", "u", "v", "w") if case.is_inertial else ("x", "u", "scores")
    state = SimpleNamespace(t=scope.argument(("t",), ()), **{name: vectors(name) for name in names})
    integrands = [scope.coerce(value) for value in integrate(state)] if integrate else []
    common = [payoffs, each(case.x0), _times(case.times, lane), _function(_flat(integrands)) if integrands else None]

    if type(dynamics) is Inertial:
        kernels = [_kernel(kernel, scope) for kernel in case.kernels]
        problem = apply("inertial", [*common, kernels, each(case.frictions), each(case.velocity)])
    elif type(dynamics) is HigherOrder:
        arguments = [[scope.argument((name,), (m,)) for name in "ux"] for m in case.sizes]
        responses = dynamics.response and [_function(0 * u + dynamics.response(u, x)) for u, x in arguments]
        derivatives = each(case.derivatives) if case.order > 1 else None
        problem = apply("higher_order", [*common, each(case.rates), derivatives, responses], case.order)
    else:
        raise InputError(f"it solves dynamics of its own class, {type(dynamics).__name__}; use solve.ode for those")
    return problem, [integrand.shape for integrand in integrands]


def _kernel(kernel: Any, scope: Formula) -> Scalar:
    if type(kernel) is PowerKernel:
        return apply("power_kernel", [in_lane(kernel.p, scope.lane)])
    if type(kernel) is LogKernel:
        return apply("log_kernel", [in_lane(kernel.s, scope.lane)])
    if type(kernel) is not Kernel:
        raise InputError(f"it uses a kernel of its own class, {type(kernel).__name__}; use Kernel(metric=...)")
    x = scope.argument(("x",), ())
    return apply("metric", [_function(kernel.g(x)), _function(derivative(kernel.g)(x))])


def _function(body: Any) -> Scalar:
    return apply("function", [body])


def _times(times: Array, lane: int) -> Array:
    return times[:, lane % times.shape[1]]


def _outputs(problems: Sequence[Scalar], rows: int, path: tuple[Any, ...], shape: tuple[int, ...]) -> Array:
    entries = [apply("output", [problem], *path, *index) for index in np.ndindex(*shape, rows) for problem in problems]
    return np.array(entries, object).reshape(*shape, rows, len(problems))


def _flat(formulas: list[Formula]) -> list[Scalar]:
    return [entry for formula in formulas for entry in formula.entries.flat]


def _size(shapes: Shapes) -> int:
    return sum(int(np.prod(shape)) for shape in shapes)


def _split(vector: Array, shapes: Shapes) -> list[Array]:
    """The inverse of `_flat`."""
    return [
        vector[_size(shapes[:i]) : _size(shapes[: i + 1])].reshape((*shape, *vector.shape[1:]))
        for i, shape in enumerate(shapes)
    ]
