"""Putting problems to one target, and what is learnt of it on the way."""

import contextlib
import math
import secrets
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from gdcheck.campaign.shard import OutOfTime
from gdcheck.generators.draw import Choices
from gdcheck.implementations.calling.protocol import Target
from gdcheck.implementations.checks.accuracy import TOLERANCE
from gdcheck.implementations.checks.requests import arguments
from gdcheck.implementations.runner import CALL_SECONDS, Outcome, Runner
from gdcheck.orbits.case import Case

IDLE_SECONDS = 15  # a cluster's worker outlives the campaign, and its child should not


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
