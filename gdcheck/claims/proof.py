"""Deciding one case of a claim by interval arithmetic."""

import dataclasses
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gdcheck.claims.bound import CONFIRMATION, TOLERANCE, Bound
from gdcheck.claims.claim import Claim
from gdcheck.claims.judge import Evaluation, evaluate
from gdcheck.errors import InputError, Undecided
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.balls import Ball
from gdcheck.solvers.enclosure import Balls, OutOfReach

PROVED, DISPROVED, UNDECIDED = "proved", "disproved", "undecided"
DIGITS = (20, 40, 80, 160, 320)  # intervals widen along an orbit, and more digits make up for it
SECONDS = 60
ALLOWANCE = TOLERANCE * CONFIRMATION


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
    margin: Ball
    left: Ball
    right: Ball


def prove(claim: Claim, case: Case, seconds: float = SECONDS) -> Proof:
    """Whether one case violates a claim, raising the precision for up to so many seconds of processor time."""
    if case.count != 1:
        raise InputError(f"case: a proof is about one case, not a batch of {case.count}")
    if not starts_on_simplex(case):
        return Proof(UNDECIDED, "The start is off the simplex by more than rounding, which alone could break a bound.")
    deadline = time.process_time() + seconds
    for digits in DIGITS:
        balls = Balls(digits, deadline)
        try:
            with balls.precision():
                proof, final = _decide(evaluate(claim, case, Solver(balls)), balls)
        except Undecided as error:
            proof, final = Proof(UNDECIDED, f"At {digits} digits, {error}."), isinstance(error, OutOfReach)
        except Exception as error:  # a claim is anybody's code, and may use tools that only floats have
            cause = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
            proof, final = Proof(UNDECIDED, f"The claim cannot be evaluated on intervals ({cause})."), True
        if final or time.process_time() > deadline:
            break
    return dataclasses.replace(proof, digits=digits)


def starts_on_simplex(case: Case) -> bool:
    """The solver rescales shares such as three times 0.333, but a claim's own formulas take them as they are."""
    shares = all(abs(x.sum() - 1) <= ALLOWANCE / 10 for x in case.x0)
    return shares and all(abs(v.sum()) <= ALLOWANCE / 10 * abs(v).sum() for v in case.velocity or ())


def _decide(evaluation: Evaluation, balls: Balls) -> tuple[Proof, bool]:
    """The verdict at this precision, and whether it is final."""
    if not all(np.asarray(assumption.condition, bool).all() for assumption in evaluation.assumptions):
        return Proof(DISPROVED, "The case breaks a hypothesis of the claim, so it is not a counterexample."), True
    entries = [entry for bound in evaluation.bounds for entry in _entries(bound)]
    if not entries:
        return Proof(DISPROVED, "The claim asserts nothing about this case, so it is not a counterexample."), True

    exact = [entry for entry in entries if entry.bound.error is None]
    # Comparisons of Arb's own balls are true only if they are certain.
    if broken := [entry for entry in exact if entry.margin.ball < -ALLOWANCE]:
        reason = f"The stated hypotheses hold, and a bound is certainly broken by a margin of more than {ALLOWANCE:g}."
        return _proof(PROVED, reason, broken), True
    if unsettled := [entry for entry in exact if not entry.margin.ball >= -ALLOWANCE]:
        reason = f"At {balls.digits} digits, a margin is not known to lie on either side of {-ALLOWANCE:g}."
        return _proof(UNDECIDED, reason, unsettled), False
    if len(exact) < len(entries):
        return Proof(UNDECIDED, "A bound has an `error`, from an approximation that intervals do not cover."), True
    return _proof(DISPROVED, f"Every bound holds at the case's times, to within {ALLOWANCE:g}.", exact), True


def _entries(bound: Bound) -> Iterator[Entry]:
    *numbers, asserted = np.broadcast_arrays(bound.left, bound.right, bound.scale, np.asarray(bound.where, bool))
    left, right, scale = (np.frompyfunc(Ball, 1, 1)(array[asserted]) for array in numbers)
    with np.errstate(all="ignore"):
        margins = dataclasses.replace(bound, left=left, right=right, scale=scale).margin()
    for margin, a, b in zip(margins, left, right):
        room = a - b if bound.relation == ">=" else b - a
        if room.is_infinite and bound.relation != "=":  # one side is infinite, and the comparison is still clear
            margin = Ball(1 if room > 0 else -1)
        yield Entry(bound, margin, a, b)


def _proof(verdict: str, reason: str, entries: list[Entry]) -> Proof:
    bound, margin, left, right = min(entries, key=lambda entry: float(entry.margin.ball))
    return Proof(verdict, reason, margin.enclosure(), left.enclosure(), bound.relation, right.enclosure(), bound.label)
