"""The solver that a claim is handed while it is recorded: its outputs are symbols of the problem that it was set."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gdcheck.counterexamples.recorded_array import RecordedArray
from gdcheck.counterexamples.scalars import Scalar, apply
from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.payoffs import Nonlinear, OnePopulation
from gdcheck.maths import Array
from gdcheck.maths.trees import map_arrays, take
from gdcheck.orbits import rates, regimes
from gdcheck.orbits.case import Case
from gdcheck.orbits.equations import Equations, StateView, problem_of
from gdcheck.orbits.tracing import Integrands, listed
from gdcheck.orbits.trajectory import Trajectory

Shapes = list[tuple[int, ...]]
Quantities = dict[str, list[Any]]  # each player's shape, or None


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
        problems, shapes, quantities = zip(*(_problem(case, integrate, lane) for lane in lanes))
        outputs = functools.partial(_outputs, problems, len(case.times))
        escape_time, end, statuses = (
            [apply("output", [problem], name) for problem in problems] for name in ("escape_time", "end", "status")
        )
        x, log_x = ([outputs((name, k), (m,)) for k, m in enumerate(case.sizes)] for name in ("x", "log_x"))
        own = {
            name: [None if shape is None else outputs((_alias(name), k), shape) for k, shape in enumerate(each)]
            for name, each in quantities[0].items()
        }
        integrals = _split(outputs(("integrals",), (_size(shapes[0]),)), shapes[0])
        escapes, ends = np.array([escape_time], object), np.array(end, object)
        orbit = _Recorded(case.times, log_x, escapes, np.empty(0), ends, own | {"x": x}, integrals)
        orbit.statuses = statuses
        return orbit

    def rate(self, case: Case, f: rates.Observable, n: int = 1) -> Array:
        return rates.rate(case, f, n, self.lift)

    def ode(self, field: Callable[..., Sequence[Array]], start: Sequence[Array], times: Array) -> list[Array]:
        """One case is traced first, to learn how many there are: the field may hold the only batched array."""
        problems: list[Scalar] = []
        lanes = [times.shape[-1]]
        while len(problems) < max(lanes):
            scope = RecordedArray(np.zeros((1, 1)), len(problems), lanes)
            starts = [scope.coerce(value) for value in start]
            shapes = [value.shape for value in starts]
            y = _split(scope.argument(("y",), (_size(shapes),)), shapes)
            slopes = [scope.coerce(slope) + 0 * variable for variable, slope in zip(y, field(*y), strict=True)]
            problems.append(apply("ode", [_function(_flat(slopes)), _flat(starts), _times(times, scope.lane)]))
        return _split(_outputs(problems, len(times), ("y",), (_size(shapes),)), shapes)


def _problem(case: Case, integrate: Integrands | None, lane: int) -> tuple[Scalar, Shapes, Quantities]:
    """The node of one case of a batch, with the shapes of the integrands and of the dynamics' own quantities."""
    scope = RecordedArray(np.zeros((1, 1)), lane, [])
    [(regime, _)] = regimes.split(take(case.replace(facts={}), [lane]))
    equations = Equations(problem_of(case), regime, scope.coerce)

    def vectors(name: str) -> list[RecordedArray]:
        return [scope.argument((name, k), (m,)) for k, m in enumerate(case.sizes)]

    if isinstance(game := equations.game.payoffs, Nonlinear):
        payoffs = apply("gradient", [_function([game.payoff_vector(k, vectors("x")) for k in case.players])])
    else:
        payoffs = apply("one_population", [game.matrix]) if isinstance(game, OnePopulation) else apply("game", [game])
    starts = [equations.start(k) for k in case.players]
    names = [_state_names(rule, start) for rule, start in zip(equations.rules, starts)]
    states = [[scope.argument((name,), y.shape) for name, y in zip(*pair)] for pair in zip(names, starts)]
    quantities = equations.quantities(states, derived=bool(integrate))
    shapes = {name: [None if own is None else own.shape for own in each] for name, each in quantities.items()}
    players = [_player(equations, k, starts[k], states[k], names[k], quantities) for k in case.players]

    integrands = []
    if integrate:
        own = {
            name: [None if shape is None else scope.argument((_alias(name), k), shape) for k, shape in enumerate(each)]
            for name, each in shapes.items()
        }
        t, (x, log_x, u) = scope.argument(("t",), ()), map(vectors, ("x", "log_x", "u"))
        state = StateView(own, lambda: u, t=t, x=x, log_x=log_x)
        integrands = [scope.coerce(value) for value in listed(integrate(state))]
    x0, summed = [*map(scope.coerce, case.x0)], _function(_flat(integrands)) if integrands else None
    problem = apply("orbit", [payoffs, x0, _times(case.times, lane), summed, players])
    return problem, [integrand.shape for integrand in integrands], shapes


def _player(
    equations: Equations,
    k: int,
    start: Sequence[RecordedArray],
    state: list[RecordedArray],
    names: list[str],
    own: Quantities,
) -> Scalar:
    """The rule as it acts on the face that is in play, with u and the shares over all actions."""
    rule, scope, support = equations.rules[k], state[0], equations.game.supports[k]
    x = equations.game.extend(k, equations.shares(k, rule.on_simplex(state)))
    u = equations.in_play(k, rule.incentives(scope.argument(("u",), x.shape), x))
    advanced = rule.advance(scope.argument(("t",), ()), u, rule.on_simplex(state))
    shares = None if type(rule).shares is Dynamics.shares and all(support) else _function(x)
    quantities = {_alias(name): each[k] for name, each in own.items() if each[k] is not None}
    operands = [start, shares, _function(advanced), _function([*quantities.values()])]
    traits = rule.escapes, rule.ends_at_zero, rule.absolute_error
    method = "step" if rule.discrete else "field"
    return apply("player", operands, method, " ".join(names), " ".join(quantities), *traits)


def _state_names(rule: Dynamics, start: Sequence[RecordedArray]) -> list[str]:
    """The author's, where they are letters, which cannot be taken for any other name in a script."""
    given = [*Dynamics.quantities(rule, *start)]
    letters = [name if re.fullmatch("[a-sv-zA-Z]", name) else f"y{i}" for i, name in enumerate(given)]
    return letters + [f"{letters[0] if letters else 'y'}_{i}" for i in range(len(letters), len(start))]


def _alias(name: str) -> str:
    return name if re.fullmatch("[a-zA-Z]|scores", name) else "own_" + re.sub(r"\W", "_", ascii(name)[1:-1])


def _function(body: Any) -> Scalar:
    return apply("function", [body])


def _times(times: Array, lane: int) -> Array:
    return times[:, lane % times.shape[1]]


def _outputs(problems: Sequence[Scalar], rows: int, path: tuple[Any, ...], shape: tuple[int, ...]) -> Array:
    entries = [apply("output", [problem], *path, *index) for index in np.ndindex(*shape, rows) for problem in problems]
    return np.array(entries, object).reshape(*shape, rows, len(problems))


def _flat(parts: list[RecordedArray]) -> list[Scalar]:
    return [entry for part in parts for entry in part.array.flat]


def _size(shapes: Shapes) -> int:
    return sum(int(np.prod(shape)) for shape in shapes)


def _split(vector: Array, shapes: Shapes) -> list[Array]:
    """The inverse of `_flat`."""
    return [
        vector[_size(shapes[:i]) : _size(shapes[: i + 1])].reshape((*shape, *vector.shape[1:]))
        for i, shape in enumerate(shapes)
    ]
