"""Putting problems to one target, and comparing its answers with the right ones."""

import contextlib
import math
import secrets
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.campaign.shard import OutOfTime
from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.dynamics.names import named
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.errors import InputError
from gdcheck.generators.draw import Choices
from gdcheck.implementations.calling.functions import Request
from gdcheck.implementations.calling.protocol import INERTIAL, Target
from gdcheck.implementations.checks.accuracy import TOLERANCE
from gdcheck.implementations.checks.truth import distance, tables
from gdcheck.implementations.runner import CALL_SECONDS, Outcome, Runner, make_request
from gdcheck.orbits.case import Case

IDLE_SECONDS = 15  # a cluster's worker outlives the campaign, and its child should not


def reference(target: Target) -> Dynamics:
    """The dynamics that it should solve, before any keywords are drawn."""
    if target.dynamics is None:
        return Inertial() if set(target.keywords) & set(INERTIAL) else HigherOrder()
    if not isinstance(target.dynamics, Dynamics | str):
        raise InputError(f"dynamics: expected a gdcheck.Dynamics or a name, not {target.dynamics!r}")
    return named(target.dynamics) if isinstance(target.dynamics, str) else target.dynamics


def arguments(target: Target, case: Case) -> dict[str, Any]:
    """One case as a Runner takes it. Raises NotImplementedError if the target has no way to express it."""
    single = isinstance(case.payoffs, OnePopulation)
    if single != target.one_population or not isinstance(tables(case), np.ndarray):
        raise NotImplementedError("it is for another kind of game")

    def each(parts: Any) -> Any:
        return parts and [np.reshape(part, np.shape(part)[:-2]) for part in parts] * (1 + single)

    table = tables(case)[..., 0, 0]
    given = {"payoffs": [table[0], table[0].T] if single else table, "x0": each(case.x0), "times": case.times[:, 0]}
    if target.dynamics is not None:
        return given
    if type(case.dynamics) is not type(reference(target)):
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


@dataclass
class Comparison:
    """An answer beside the right one, as (all players' actions, times)."""

    case: Case
    right: np.ndarray
    allowance: np.ndarray
    observed: np.ndarray | None
    outcome: Outcome = field(default_factory=lambda: Outcome("ok"))
    decided: bool = True  # otherwise it is off, and it is not known whether its equations are the cause

    def __post_init__(self) -> None:
        self.allowance = np.broadcast_to(self.allowance + 1e-300, self.right.shape)
        self.errors = self.right * 0 + np.inf if self.observed is None else distance(self.observed, self.right)
        with np.errstate(over="ignore"):
            self.ratios = np.nan_to_num(self.errors / self.allowance, nan=np.inf, posinf=np.inf)

    @property
    def error(self) -> float:
        return math.inf if self.observed is None else float(self.errors.max())

    @property
    def ratio(self) -> float:
        """Of the error to the allowance, where that is largest."""
        return float(self.ratios.max())

    @property
    def failed(self) -> bool:
        return self.decided and (self.ratio > 1 or self.outcome.status != "ok")


@dataclass
class Settings:
    """What the checks of one target share. `found` travels with each shard, so workers learn of others' findings."""

    target: Target
    tolerance: float = TOLERANCE  # that it promises
    call_seconds: float = CALL_SECONDS
    end_early: bool = True  # once it is known to be wrong
    # Measured before the checks begin:
    met: float | None = None  # the promise, or the tolerance that it meets in its place; None if it meets none
    roughest: Choices | None = None  # the problem on which it broke its promise most
    decimals: int | None = None  # to which it rounds its answers
    has_hidden_step: bool = False  # it steps past the output times by a fixed length
    found: dict[str, str] = field(default_factory=dict)  # verdict: the check that gave it first
    key: str = field(default_factory=secrets.token_hex)

    @property
    def rounding(self) -> float:
        return 1e-14 if self.decimals is None else 10.0**-self.decimals

    @contextlib.contextmanager
    def session(self) -> Iterator["Session"]:
        """This process's session with the target, which lasts from shard to shard."""
        with _lock:
            session, timer = _kept.pop(self.key, None) or (Session(self, Runner(self.target)), None)
        if timer:
            timer.cancel()
        self.found, session.settings = session.settings.found | self.found, self
        try:
            yield session
        finally:
            timer = threading.Timer(IDLE_SECONDS, _release, [self.key])
            timer.daemon, _kept[self.key] = True, (session, timer)
            timer.start()


class Declined(Exception):
    """The target does not take this case, or no answer to it could be called wrong."""


@dataclass
class Session:
    settings: Settings
    runner: Runner
    deadline: float = math.inf  # of time.monotonic(); a call in flight may pass it by its own limit
    impatient: bool = False  # the target is known to hang, so a shorter wait will do
    slowest: float = 0.0  # seconds, of the calls that were answered
    seconds: float = 0.1  # that those took, and the time that they covered, from a guess at a slow program
    simulated: float = 1.0
    history: deque[Case] = field(default_factory=lambda: deque(maxlen=24))  # the last calls
    remarks: dict[str, str] = field(default_factory=dict)  # a sample of what it printed and warned of

    @property
    def target(self) -> Target:
        return self.settings.target

    @property
    def cost(self) -> float:
        """Seconds per unit of simulated time."""
        return self.seconds / self.simulated

    def ask(self, case: Case) -> tuple[np.ndarray | None, Outcome]:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime
        try:
            given = arguments(self.target, case)
        except NotImplementedError as reason:
            raise Declined(reason) from None
        limit = max(self.settings.call_seconds, 5 * self.slowest, 10 * self.cost * case.times.max())
        limit = min(limit, 0.5 + 5 * self.slowest) if self.impatient else limit
        self.runner.seconds = min(limit, max(left, self.settings.call_seconds))
        self.history.append(case)
        outcome = self.runner(**given)
        if outcome.status == "hung" and self.runner.seconds < limit:
            raise OutOfTime
        if outcome.status == "declined":
            raise Declined(f"the target declines its cases{': ' * bool(outcome.message)}{outcome.message}")
        if outcome.values is None:
            return None, outcome
        if not outcome.first:  # which includes starting up
            self.slowest, self.seconds = max(self.slowest, outcome.seconds), self.seconds + outcome.seconds
            self.simulated += case.times.max()
        for name, text in (("printed", outcome.output), ("warned", "".join(outcome.warnings[:1]))):
            if text.strip():
                self.remarks.setdefault(name, " ".join(text.split())[:200])
        return np.hstack([np.atleast_2d(part) for part in outcome.values[: len(case.x0)]]).T, outcome


_lock = threading.Lock()
_kept: dict[str, tuple[Session, threading.Timer]] = {}


def _release(key: str) -> None:
    with _lock:
        kept = _kept.pop(key, None)
    if kept:
        kept[0].runner.close()
