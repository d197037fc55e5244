"""Putting one problem to a target, and comparing its answer with the right one."""

import math
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.dynamics.payoffs import OnePopulation, Potential
from gdcheck.implementations.allowance import TOLERANCE, Expected, expect_field, expect_orbit
from gdcheck.implementations.problems import tensors
from gdcheck.implementations.protocol import Target
from gdcheck.implementations.runner import CALL_SECONDS, Outcome, Runner, make_request
from gdcheck.orbits.case import Case

FULL = 14  # decimal places that count as not rounded


class OutOfTime(Exception):
    """The budget ended first. This says nothing about the target."""


def arguments(target: Target, case: Case) -> dict[str, Any]:
    """One case as a Runner takes it. Raises NotImplementedError if the target has no way to express it."""
    single = isinstance(case.payoffs, OnePopulation)
    if single != target.one_population or isinstance(case.payoffs, Potential):
        raise NotImplementedError("it is for another kind of game")
    if case.is_inertial != (target.family == "inertial") or getattr(case.dynamics, "response", None):
        raise NotImplementedError("it is for other dynamics")

    def each(parts: Any) -> Any:
        return parts and [np.asarray(part)[..., 0, 0] for part in parts] * (1 + single)

    def common(values: list[Any]) -> float:
        if np.ptp(numbers := [np.ravel(value)[0] for value in values]):
            raise NotImplementedError("every player must have the same kernel and friction")
        return numbers[0]

    table = each([case.payoffs.matrix] if single else [*tensors(case)])
    given = {"payoffs": [table[0], table[0].T] if single else table, "x0": each(case.x0), "times": case.times[:, 0]}
    if not case.is_inertial:
        rates = each([np.reshape(rate, (1, 1)) for rate in case.rates])
        return given | {"order": case.order, "rates": rates, "derivatives": each(case.derivatives)}
    if not all(isinstance(kernel, PowerKernel) for kernel in case.kernels):
        raise NotImplementedError("it takes power kernels only")
    power = common([kernel.p for kernel in case.kernels])
    return given | {"power": power, "friction": common(case.frictions), "velocity": each(case.velocity)}


def request(target: Target, case: Case) -> dict[str, Any]:
    """The fields that the target receives."""
    return make_request(target, **arguments(target, case))


def expect(target: Target, case: Case, tolerance: float, keep_times: bool = False) -> Expected | None:
    return expect_field(case, tolerance) if target.is_field else expect_orbit(case, tolerance, keep_times)


def distance(observed: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Entry by entry. Infinite where only one of them has ended."""
    with np.errstate(invalid="ignore"):
        both_ended = np.isnan(right) & np.isnan(observed).any(axis=0)
        return np.where(both_ended, 0, np.nan_to_num(np.abs(observed - right), nan=np.inf, posinf=np.inf))


@dataclass
class Comparison:
    case: Case
    right: np.ndarray  # (all players' actions, times)
    allowance: np.ndarray
    outcome: Outcome
    observed: np.ndarray | None

    def __post_init__(self) -> None:
        self.errors = (
            np.full(self.right.shape, np.inf) if self.observed is None else distance(self.observed, self.right)
        )
        with np.errstate(over="ignore"):
            self.ratios = self.errors / self.allowance

    @property
    def error(self) -> float:
        return float(self.errors.max())

    @property
    def ratio(self) -> float:
        """Of the error to the allowance, where that is largest."""
        return float(self.ratios.max()) if self.outcome.status == "ok" else math.inf

    @property
    def failed(self) -> bool:
        return self.ratio > 1


def _decimal_places(values: np.ndarray) -> int:
    with np.errstate(all="ignore"):
        fits = (d for d in range(FULL) if np.allclose(values.round(d), values, rtol=0, atol=2e-16, equal_nan=True))
        return next(fits, FULL)


def rounding(places: int) -> float:
    """What a target is allowed for printing a fixed number of decimal places."""
    return 10.0 ** -max(places, 6) if places < FULL else 0.0


@dataclass
class Bench:
    runner: Runner
    tolerance: float = TOLERANCE
    call_seconds: float = CALL_SECONDS
    deadline: float = math.inf  # of time.monotonic(); a call in flight may pass it by `call_seconds`
    impatient: bool = False  # the target is known to hang, so a shorter wait will do
    slowest: float = 0.0  # seconds, of the calls that were answered
    calls: int = 0  # that were answered, and the time that they took and covered
    seconds: float = 0.0
    simulated: float = 0.0
    places: int = 0  # the most decimal places in any answer
    history: deque[Case] = field(default_factory=lambda: deque(maxlen=9))  # the last calls
    remarks: dict[str, str] = field(default_factory=dict)  # a sample of what it printed, warned of and declined

    @property
    def target(self) -> Target:
        return self.runner.target

    @property
    def pace(self) -> float:
        """Seconds per unit of simulated time. With no calls to go by, that of a slow program."""
        return (self.seconds + 0.1) / (self.simulated + 1)

    def likely_seconds(self, case: Case) -> float:
        """A game with a clock is faster than the others, so error control takes more steps per unit of time."""
        return self.pace * case.times.max() * (4 if "clock" in case.facts else 1)

    def ask(self, case: Case) -> tuple[Outcome, np.ndarray | None]:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime
        limit = max(self.call_seconds, 5 * self.slowest, 10 * self.likely_seconds(case))
        if self.impatient:
            limit = min(limit, 0.5 + 5 * self.slowest)
        self.runner.seconds = min(limit, max(left, self.call_seconds))
        self.history.append(case)
        outcome = self.runner(**arguments(self.target, case))
        if outcome.status == "hung" and self.runner.seconds < limit:
            raise OutOfTime
        if outcome.status == "declined":
            self.remarks.setdefault("declined", outcome.message)
        if outcome.values is None:
            return outcome, None
        self.slowest = max(self.slowest, outcome.seconds)
        self.calls, self.seconds = self.calls + 1, self.seconds + outcome.seconds
        self.simulated += case.times.max()
        for name, text in (("printed", outcome.output), ("warned", "".join(outcome.warnings[:1]))):
            if text.strip():
                self.remarks.setdefault(name, " ".join(text.split())[:200])
        observed = np.hstack([np.atleast_2d(part) for part in outcome.values[: len(case.x0)]]).T
        self.places = FULL if self.places == FULL else max(self.places, _decimal_places(observed))
        return outcome, observed

    def compare(self, case: Case, keep_times: bool = False) -> Comparison | None:
        """None if the target does not take the case, or if no answer to it could be called wrong."""
        try:
            request(self.target, case)
        except NotImplementedError:
            return None
        facts = {name: fact for name, fact in case.facts.items() if name == "clock"}  # the others are a theorem's
        expected = expect(self.target, case.replace(facts=facts), self.tolerance, keep_times)
        if expected is None:
            return None
        outcome, observed = self.ask(expected.case)
        if outcome.status == "declined":
            return None
        return Comparison(expected.case, expected.values, expected.allowance + rounding(self.places), outcome, observed)
