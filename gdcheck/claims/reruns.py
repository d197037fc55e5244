"""Running a claim again under small changes. How far each side moves is the estimate of its error."""

import dataclasses
import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from gdcheck.claims.claim import Claim
from gdcheck.claims.evaluation import Answer, Evaluation, evaluate, map_solved, statements
from gdcheck.claims.noise import ROUNDING, Noise, finite_or_zero, is_rounded, noisy, nudged
from gdcheck.errors import Undecided
from gdcheck.maths import Array, approximately
from gdcheck.maths.trees import Tree, map_arrays
from gdcheck.orbits.case import Case
from gdcheck.orbits.trajectory import Trajectory
from gdcheck.solvers.arithmetic import Arithmetic
from gdcheck.solvers.program import Program, Solution
from gdcheck.solvers.reals import noting_floats

# In float64, noise is made this much larger than the error that it stands for, and its effect is scaled down again.
# So it stands clear of the real rounding, and a branch that it flips does little harm.
EXAGGERATION = 1e5
ORBIT_ERROR = 10  # in units of the error that the solver aims at in one step


class Rounded(Undecided):
    """The claim rounds precise numbers to floats, where their error cannot be followed."""


@dataclass
class Remembered:
    """A solver that repeats the answers of an earlier run, each with a change."""

    solver: Any
    answers: Iterator[Answer]
    change: Callable[[Answer], Answer]
    read: set[str] = field(default_factory=set)  # the attributes of orbits that the claim asks for

    def __call__(self, *_: Any, **__: Any) -> Any:
        return _Watched(self.change(next(self.answers)), self.read)

    def lift(self, tree: Tree) -> Tree:
        return map_arrays(noisy, self.solver.lift(tree))

    def ode(self, *_: Any, **__: Any) -> Answer:
        return self.change(next(self.answers))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.solver, name)


@dataclass
class _Watched:
    orbit: Answer
    read: set[str]

    def __getattr__(self, name: str) -> Any:
        self.read.add(name)
        return getattr(self.orbit, name)


@dataclass(frozen=True)
class Tampered:
    """An arithmetic that changes what goes into an equation, which no change to the claim's own arrays can reach."""

    arithmetic: Arithmetic
    change_input: Callable[[np.ndarray], np.ndarray]
    change_constant: Callable[..., Any] = lambda value: value
    solved: dict[Hashable, Solution] | None = None  # so far. Exact inputs come out of every nudge the same.

    def run(self, program: Program, inputs: list[np.ndarray], times: np.ndarray, **options: Any) -> Solution:
        literals = {self.change_constant(value): address for value, address in program.literals.items()}
        inputs = [array if i in program.matrices else self.change_input(array) for i, array in enumerate(inputs)]
        solve = partial(self.arithmetic.run, program._replace(literals=literals), inputs, times, **options)
        if self.solved is None:
            return solve()
        numbers = ((array.shape, *array.flat) for array in (times, *inputs, program.inputs, program.outputs))
        key = (program.code.tobytes(), program.layout, *literals.items(), *numbers)
        return self.solved.get(key) or self.solved.setdefault(key, solve())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.arithmetic, name)


@dataclass
class Reruns:
    """Of one evaluation. A rerun is None if the claim then fails, or says something of another shape."""

    claim: Claim
    case: Case
    solver: Any
    first: Evaluation
    reads_escape_time: bool = False
    rounds_to_floats: bool = False  # precise numbers
    _solved: dict[Hashable, Solution] = field(default_factory=dict)

    @property
    def digits(self) -> int | None:
        """None for float64."""
        return getattr(self.solver.arithmetic, "digits", None)

    @property
    def exaggeration(self) -> float:
        """With many digits there is room for none, which is safer: an effect need not be in proportion to its cause."""
        return 1 if self.digits else EXAGGERATION

    def with_noise(self, seed: int, floor: float = 0) -> Evaluation | None:
        """On the same orbits, with the errors of the solver and of each operation imitated.

        The solver's error in a value is usually relative. A `floor` of 1 adds the absolute one that it promises.
        """
        amplitude = self.solver.accuracy * self.exaggeration
        noise = Noise(amplitude, ROUNDING if self.digits else amplitude, seed=seed)

        def blur(name: str, values: np.ndarray) -> Array:
            error = ORBIT_ERROR * amplitude * noise.sample(values.shape)
            if name != "log_x":  # it keeps the error that it took on while it was largest
                return noisy(values + (floor + np.maximum.accumulate(np.abs(finite_or_zero(values)), axis=-2)) * error)
            blurred = values * (1 - error / ORBIT_ERROR) + error  # a log share's is absolute, and grows with its depth
            if (is_whole := values > -amplitude).any():  # a share that reads as 1 is below it, unless it is alone
                has_rivals = np.count_nonzero(values > -math.inf, axis=0) > 1
                np.copyto(blurred, values - np.abs(error) * has_rivals, where=is_whole)
            return noisy(blurred)

        case = map_arrays(lambda array: noisy(array.copy()), self.solver.lift(self.case))
        for x in map(np.asarray, case.x0):  # even a share of 1 may be rounded; equal shares stay equal
            floats = approximately(x)
            digits, is_near = np.frexp(floats)[0], is_rounded(floats) | ((floats > 0) & (floats < 2.0**-30))
            x += x * (np.sin(1e3 * digits + abs(seed)) * (amplitude * np.sign(seed) * is_near.any(axis=0)))
        with noise.applied(), noting_floats() as conversions:
            rerun = self._on_same_orbits(case, lambda answer: map_solved(blur, answer))
        self.rounds_to_floats |= bool(noise.casts or conversions)
        if conversions:
            raise Rounded(
                "the claim rounds to floats, as float(), the math module and storing in a float array do; "
                "use NumPy's functions and gdcheck.maths.stack"
            )
        return rerun

    def escaping_at(self, multiple: float) -> Evaluation | None:
        """As if each orbit that has not escaped by its last time did so at this multiple of that time."""

        def change(answer: Answer) -> Answer:
            answer = map_solved(lambda _, array: array.copy(), answer)
            if isinstance(answer, Trajectory):
                late = answer.times[-1:] * multiple
                answer.escape_time = np.where(answer.escape_time == math.inf, late, answer.escape_time)
            return answer

        return self._on_same_orbits(self.solver.lift(map_arrays(np.copy, self.case)), change)

    def with_noisy_equations(self) -> Evaluation | None:
        """In float64, to show what cancels inside a field or an integrand. Unlike a nudge, this breaks ties."""
        noise, amplitude = Noise(), self.solver.accuracy / 10
        arithmetic = Tampered(self.solver.arithmetic, lambda array: array * (1 + amplitude * noise.sample(array.shape)))
        return self._alike(
            lambda: evaluate(self.claim, self.case, dataclasses.replace(self.solver, arithmetic=arithmetic))
        )

    def solved_again(self, pattern: int) -> Evaluation | None:
        """To another accuracy. Unless the pattern is 0, the rounded inputs and constants are nudged as well."""
        arithmetic = self.solver.arithmetic
        if self.digits:
            nudge = partial(nudged, pattern=pattern)
            arithmetic = Tampered(
                dataclasses.replace(arithmetic, digits=(self.digits + 1) // 2), nudge, nudge, self._solved
            )
        else:
            arithmetic = dataclasses.replace(arithmetic, tolerance=arithmetic.tolerance * 10.0 ** -(2 * pattern))
        solver = _Wrapping(
            dataclasses.replace(self.solver, arithmetic=arithmetic), noisy if self.digits else np.asarray, pattern
        )
        with Noise(nudge=pattern).applied():
            return self._alike(lambda: evaluate(self.claim, self.case, solver))

    def _on_same_orbits(self, case: Case, change: Callable[[Answer], Answer]) -> Evaluation | None:
        solver = Remembered(self.solver, iter(self.first.answers), change)
        rerun = self._alike(lambda: statements(self.claim, case, solver))
        self.reads_escape_time |= "escape_time" in solver.read
        return rerun

    def _alike(self, run: Callable[[], Evaluation]) -> Evaluation | None:
        try:
            rerun = run()
        except Exception:  # a claim is anybody's code, and a change may lead it where it has never been
            return None
        return rerun if _form(rerun) == _form(self.first) else None


@dataclass
class _Wrapping:
    """A solver that nudges what it lifts, and hands every array over through a function."""

    solver: Any
    wrap: Callable[[np.ndarray], Array]
    pattern: int

    def lift(self, tree: Tree) -> Tree:
        return map_arrays(self.wrap, self.solver.lift(map_arrays(partial(nudged, pattern=self.pattern), tree)))

    def __call__(self, case: Case, *arguments: Any, **options: Any) -> Trajectory:
        orbit = self.solver(map_arrays(np.asarray, case), *arguments, **options)
        return map_solved(lambda _, array: self.wrap(array), orbit)

    def ode(self, *arguments: Any, **options: Any) -> list[Array]:
        return [*map(self.wrap, self.solver.ode(*arguments, **options))]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.solver, name)


def is_rerun(solver: Any) -> bool:
    """Of the solver that a claim is handed. A rerun is to follow the first run's course, whatever ties it breaks."""
    return isinstance(solver, Remembered) or isinstance(getattr(solver, "solver", None), _Wrapping)


def _form(evaluation: Evaluation) -> list[tuple[str, tuple[int, ...], tuple[int, ...]]]:
    bounds = [*evaluation.bounds, *(ratio.bound for ratio in evaluation.ratios)]
    return [(bound.relation, np.shape(bound.left), np.shape(bound.right)) for bound in bounds]
