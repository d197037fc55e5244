"""Deciding one case of a claim by interval arithmetic."""

import dataclasses
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gdcheck.claims.bound import Bound
from gdcheck.claims.claim import Claim
from gdcheck.claims.confirm import confirm
from gdcheck.claims.entries import Entries, sides
from gdcheck.claims.evaluation import Evaluation, evaluate
from gdcheck.claims.judge import UNKNOWN_ESCAPE
from gdcheck.claims.judgement import Judgement
from gdcheck.claims.noise import ROUNDING
from gdcheck.claims.reruns import Rounded
from gdcheck.errors import InputError, Undecided, cause_of
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.balls import Ball
from gdcheck.solvers.enclosure import Balls, OutOfReach

PROVED, DISPROVED, UNDECIDED = "proved", "disproved", "undecided"
DIGITS = (20, 40, 80, 160, 320)  # intervals widen along an orbit, and more digits make up for it
SECONDS = 60
ZERO = 1e-50


@dataclass(frozen=True)
class Proof:
    """The strings margin, left and right are intervals that contain the true values, or None if no bound was reached.

    They belong to the entry with the least margin.
    """

    verdict: str  # proved: the case violates the claim. disproved: it does not. Or undecided.
    reason: str
    margin: str | None = None
    left: str | None = None
    relation: str | None = None
    right: str | None = None
    label: str | None = None
    digits: int | None = None


class Entry(NamedTuple):
    """One asserted inequality between two numbers."""

    bound: Bound
    left: Ball
    right: Ball
    room: Ball
    allowance: Ball  # what rounding explains
    is_suspect: bool  # broken by more than that at 50 digits or more

    def margin(self) -> Ball:
        left, right, room = self.left, self.right, self.room
        if room.is_infinite:
            return Ball(1 if room > 0 else -1)
        return room / (abs(left).larger(abs(right)) + int(left.ball.contains(0) or right.ball.contains(0)))


def prove(claim: Claim, case: Case, seconds: float = SECONDS, confirmation: Judgement | None = None) -> Proof:
    """Whether one case violates a claim, raising the precision for up to so many seconds of processor time.

    `confirmation` is what `confirm` says of the case, if that is at hand.
    """
    if case.count != 1:
        raise InputError(f"case: a proof is about one case, not a batch of {case.count}")
    deadline = time.process_time() + seconds
    for digits in DIGITS:
        balls = Balls(digits, deadline)
        try:
            with balls.precision():
                evaluation = evaluate(claim, case, Solver(balls))
                if evaluation.unmet(1)[0]:
                    reason = "The case breaks a hypothesis of the claim, so it is not a counterexample."
                    proof, final = Proof(DISPROVED, reason), True
                else:
                    confirmation = confirmation or confirm(claim, case)
                    proof, final = _decide(evaluation, confirmation, digits)
        except Undecided as error:
            proof, final = Proof(UNDECIDED, f"At {digits} digits, {error}."), isinstance(error, OutOfReach | Rounded)
        except Exception as error:  # a claim is anybody's code, and may use tools that only floats have
            cause = cause_of(error).rstrip(".")
            proof, final = Proof(UNDECIDED, f"The claim cannot be evaluated on intervals ({cause})."), True
        if final or time.process_time() > deadline:
            break
    return dataclasses.replace(proof, digits=digits)


def _decide(evaluation: Evaluation, confirmation: Judgement, digits: int) -> tuple[Proof, bool]:
    """The verdict at this precision, and whether it is final."""
    if confirmation.rounds_to_floats:
        return Proof(UNDECIDED, "The claim rounds to floats, and intervals do not cover what follows."), True
    pairs = zip(evaluation.bounds, confirmation.entries, strict=True)
    entries = [entry for bound, judged in pairs for entry in _entries(bound, judged)]
    if not entries:
        return Proof(DISPROVED, "The claim asserts nothing about this case, so it is not a counterexample."), True

    exact = [entry for entry in entries if entry.bound.error is None]
    # Comparisons of Arb's own balls are true only if they are certain.
    if broken := [entry for entry in exact if entry.is_suspect and entry.room.ball < -entry.allowance.ball]:
        reason = "The stated hypotheses hold, and a bound is certainly broken, by more than rounded inputs explain."
        return _proof(PROVED, reason, broken), True
    if UNKNOWN_ESCAPE in confirmation.troubles:
        return Proof(UNDECIDED, f"The claim cannot be decided: {UNKNOWN_ESCAPE}."), True
    if unsettled := [entry for entry in exact if not entry.room.ball >= -entry.allowance.ball]:
        if all(entry.room.ball < -entry.allowance.ball for entry in unsettled):
            reason = "A bound is broken for the stored numbers, but their rounding may explain that."
            return _proof(UNDECIDED, reason, unsettled), True
        return _proof(UNDECIDED, f"At {digits} digits, the intervals do not settle a bound.", unsettled), False
    if len(exact) < len(entries):
        return Proof(UNDECIDED, "A bound has an `error`, from an approximation that intervals do not cover."), True
    return _proof(DISPROVED, "Every bound holds at the case's times, but for what rounded inputs explain.", exact), True


def _entries(bound: Bound, judged: Entries) -> Iterator[Entry]:
    allowance = np.where(judged.unknown | judged.blind, judged.size * ROUNDING, judged.error)
    # Two sides that are both 0 stay intervals around it for ever.
    allowance = np.where((judged.size == 0) & (allowance == 0), ZERO, allowance)
    *columns, asserted = np.broadcast_arrays(*sides(bound), allowance, judged.broken, np.asarray(bound.where, bool))
    for left, right, allowed, is_suspect in zip(*(column[asserted] for column in columns)):
        left, right = Ball(left), Ball(right)
        room = Ball(dataclasses.replace(bound, left=np.array(left), right=np.array(right)).room())
        yield Entry(bound, left, right, room, Ball(allowed), is_suspect)


def _proof(verdict: str, reason: str, entries: list[Entry]) -> Proof:
    worst = min(entries, key=lambda entry: entry.margin().approximately())
    left, relation, right = worst.left.enclosure(), worst.bound.relation, worst.right.enclosure()
    return Proof(verdict, reason, worst.margin().enclosure(), left, relation, right, worst.bound.label)
