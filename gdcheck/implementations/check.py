"""`gdcheck check`: the verdict on one recorded answer."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gdcheck.dynamics.payoffs import payoff_vector
from gdcheck.errors import InputError, SolverError
from gdcheck.games.wording import action_name
from gdcheck.implementations.checks.accuracy import LOOSEST, PART, TOLERANCE, Tolerance, fitting_tolerance, unit
from gdcheck.implementations.checks.comparison import Comparison
from gdcheck.implementations.checks.follower import FAIR_PART, Follower, off_simplex
from gdcheck.implementations.checks.truth import at_times
from gdcheck.implementations.diagnosis.euler import euler_step
from gdcheck.implementations.diagnosis.fitting import UNEXPLAINED, Fit, fits
from gdcheck.implementations.diagnosis.known_faults import REPELS, Fault, known_faults
from gdcheck.orbits.case import Case
from gdcheck.studies.orbit_csv import Recording
from gdcheck.studies.setup import Setup

HELD, VIOLATED, UNDECIDED = "held", "violated", "inconclusive"


@dataclass(frozen=True)
class Result:
    test: str
    status: str
    detail: str
    time: float | None = None  # and line: of the first row that is off
    line: int | None = None


@dataclass(frozen=True)
class Checked:
    verdict: str
    dynamics: str
    findings: list[Result]
    rows: int
    decided: int  # rows that were compared with the dynamics
    explanation: str | None = None
    fitting_tolerance: float | None = None

    @property
    def first_fault(self) -> Result | None:
        return min((f for f in self.findings if f.status == VIOLATED), key=lambda f: f.line or 0, default=None)

    @property
    def status(self) -> str:
        return {"correct": HELD, "inconclusive": UNDECIDED}.get(self.verdict, VIOLATED)


@dataclass(frozen=True)
class _Evidence:
    setup: Setup
    case: Case  # with the recording's times
    recording: Recording
    atol: float | None
    reached: Callable[[int], None]  # is told each row that the check comes to

    def tolerance(self, relative: float) -> Tolerance:
        return Tolerance(relative, min(relative, TOLERANCE) if self.atol is None else self.atol)

    def off_simplex(self, relative: float) -> tuple[int, int, int | None] | None:
        return off_simplex(self.recording, self.tolerance(relative), self.case.rules[0].escapes)

    def follower(self, relative: float, moving: bool = False) -> Follower | None:
        """Of the rows before the first that is off the simplex. A file that starts late is caught in mid-flight."""
        setup, sound = self.setup, slice((self.off_simplex(relative) or [None])[0])
        if sound.stop == 0:
            return None
        told = any(given is not None for given in (setup.x0, self.case.derivatives, self.case.velocity))
        case, moving = at_times(self.case, times := self.case.times[sound, 0]), moving or (times[0] != 0 and not told)
        return Follower(case, self.recording.rows(sound), self.tolerance(relative), setup.x0 is not None, moving)

    def follow(self, relative: float, moving: bool = False) -> Follower | None:
        return (follower := self.follower(relative, moving)) and follower.run(self.reached)

    def fitting(self, relative: float, moving: bool = False) -> Follower | None:
        followed = None if self.off_simplex(relative) else self.follow(relative, moving)
        return followed if followed and not followed.miss and followed.decided.any() else None


@np.errstate(all="ignore")
def check(
    setup: Setup, recording: Recording, tolerance: float, atol: float | None, stage: Callable[[str], None]
) -> Checked:
    def reached(row: int) -> None:
        stage(f"{doing}, row {row:,} of {len(recording.times):,}")

    evidence = _Evidence(setup, at_times(setup.case, recording.times), recording, atol, reached)
    if evidence.case.discrete and (recording.times % 1).any():
        raise InputError(f"{setup.name} is a map, so the times must be whole numbers")
    # Whether the equations are right does not depend on what is promised, so faults are sought at a tight tolerance.
    tight = min(tolerance, TOLERANCE)
    doing = "following the orbit"
    followed = evidence.follow(tight)
    doing = "looking for a cause"
    met, error = _least_tolerance(evidence, tight, followed)
    step = followed and followed.miss and euler_step(followed)
    fault = followed and followed.miss and not step and _known_fault(evidence, followed, tight, met or LOOSEST, error)
    used = tight if fault else tolerance
    followed = followed if used == tight else evidence.follow(used)
    findings = [_simplex(evidence, used), *([_dynamics(evidence, followed)] if followed else [])]
    decided = int(followed.decided.sum()) if followed else 0
    found = Checked("wrong", setup.name, findings, len(recording.times), decided)
    if fault:
        return replace(found, explanation=f"It behaves as if {fault.words}.")
    if not (first := found.first_fault):
        # A tolerance so loose that it leaves most rows undecided does not excuse the rows that are off.
        return replace(found, verdict="correct" if decided and met else "inconclusive")
    if _repels(evidence, tolerance):
        return replace(found, verdict="unstable", explanation=f"It leaves the simplex. {REPELS}")
    others = recording.lines != first.line
    without = replace(evidence, case=at_times(evidence.case, recording.times[others]), recording=recording.rows(others))
    if others[0] and (rest := without.fitting(tolerance)) and not _is_worst_of_many(followed, rest):
        return replace(found, explanation=f"Without line {first.line}, the recording fits.")
    if (
        (motion := evidence.case.rules[0].motion)
        and evidence.case.order > 1
        and evidence.fitting(tolerance, moving=True)
    ):
        return replace(found, explanation=f"It behaves as if it started with another motion: see --{motion}.")
    if not (met or step) or (evidence.case.discrete and error > PART):  # a map has no solver to blame
        return found
    words = "No known fault explains its errors, and a looser solver could make them."
    words = f"Its errors are those of Euler's method, with a step of about {step:.1g}." if step else words
    words += f" It fits --tolerance {met:g}." if met else f" No tolerance up to {LOOSEST:g} fits."
    if not step:
        words += " Equations that are slightly off look the same: their errors stay when the solver is made tighter."
    return replace(found, verdict="inexact", explanation=words, fitting_tolerance=met)


def _is_worst_of_many(followed: Follower | None, rest: Follower) -> bool:
    """A loose solver's worst row may be the only one that is off. It is then just off, and others come near it."""
    if not (miss := followed and followed.miss):
        return False
    return miss.excess < 5 and miss.stretch.errors[:, miss.column].max() < 100 * rest.errors[rest.decided].max()


def _least_tolerance(evidence: _Evidence, tolerance: float, followed: Follower | None) -> tuple[float | None, float]:
    """The least tolerance at which no row is off while a fair part of them is decided, and the largest error."""
    looser: float | None = tolerance
    while looser and (evidence.off_simplex(looser) or not followed or followed.miss):
        miss = followed and followed.miss
        excess = miss.excess if miss else 1
        looser = fitting_tolerance(unit(looser) * max(excess, 1.01))
        followed = evidence.follow(looser) if looser else None
    if followed and followed.has_decided_enough:
        return looser, followed.errors[followed.decided].max()
    return None, np.inf


def _known_fault(evidence: _Evidence, followed: Follower, tight: float, met: float, error: float) -> Fit | None:
    """One that is fitted to the stretch where the orbit goes wrong, and leaves the whole file far smaller errors."""
    assert followed.miss
    first, seen, case, moving = followed.miss.row, followed.miss.stretch, evidence.case, followed.moving
    finite = np.flatnonzero(np.isfinite(seen.errors + seen.allowance).all(axis=0))
    rows = np.unique(np.r_[0, finite[:: len(finite) // 30 + 1], finite[-1:]])
    assert seen.observed is not None
    shown = at_times(seen.case, seen.case.times[rows, 0])
    seen = Comparison(shown, seen.right[:, rows], seen.allowance[:, rows], seen.observed[:, rows])
    takes = {*case.rules[0].parameters, case.rules[0].motion or ""} - {"order"}
    within, roughly = max(tight, fitting_tolerance(2 * UNEXPLAINED * unit(met)) or tight), None

    def holds(fit: Fit, tolerance: float) -> bool:
        with contextlib.suppress(InputError, SolverError, ValueError, IndexError):  # if it makes no sense for this game
            again = replace(evidence, case=fit.fault.change(case, *fit.c)).follower(tolerance)
            if again and moving and again.layers > max(followed.layers + 1, 3):  # so much fitted motion fits anything
                return False
            again = again and again.run(evidence.reached, lambda right, case: fit.fault.after(right, case, *fit.c))
            if again and not again.miss and again.decided[first:].mean() >= FAIR_PART:
                return again.errors[again.decided].max() <= error / 3 + 2 * again.printing.max()
        return False

    @functools.cache
    def needs_a_fault(tolerance: float) -> bool:
        return tolerance > tight and not holds(Fit(Fault("")), tolerance)

    has_many_rows = len(case.times) > 4  # a constant can be fitted to any few rows, and any fault fits them roughly
    for fit in fits(known_faults(case, takes, True, recorded=True), [seen] * (len(rows) > 1), True, hidden=moving):
        # A factor very near 1 is what a solver's error in the phase looks like.
        size = np.abs(np.log(fit.c)).max() if fit.c and fit.fault.is_slip else 1
        size *= not fit.c or has_many_rows
        if size > 3 * PART and holds(fit, tight):
            return fit
        if (
            size > 8 * PART
            and has_many_rows
            and not roughly
            and any(needs_a_fault(each) and holds(fit, each) for each in (within / 10, within))
        ):
            roughly = fit
    return roughly


def _repels(evidence: _Evidence, tolerance: float) -> bool:
    """Whether the sum of some shares goes off, and stays off, after their mean payoff has been negative for long."""
    if not (off := evidence.off_simplex(tolerance)) or off[2] is not None or off[0] < 2:
        return False
    (row, k, _), shares = off, evidence.recording.shares
    x = [own[:row].T[..., None] for own in shares]
    mean = (x[k] * payoff_vector(evidence.case.payoffs, k, x)).sum(axis=0)[:, 0]
    growth = np.cumsum((-mean * np.diff(evidence.recording.times[: row + 1]))[::-1]).max()
    drift = np.abs(shares[k][row : row + 2].sum(axis=1) - 1)
    return bool(growth > 5 and not drift[-1] < drift[0] / 10)


def _fault(test: str, recording: Recording, row: int, detail: str) -> Result:
    return Result(test, VIOLATED, detail, float(recording.times[row]), int(recording.lines[row]))


def _simplex(evidence: _Evidence, tolerance: float) -> Result:
    if not (off := evidence.off_simplex(tolerance)):
        return Result("simplex", HELD, "no share is negative, and each player's shares sum to 1")
    row, k, a = off
    x = evidence.recording.shares[k][row]
    detail = f"the shares of player {k + 1} sum to {x.sum():.12g}, not 1"
    if not np.isfinite(x).all():
        detail = f"a share of player {k + 1} is not a finite number"
    elif a is not None:
        detail = f"the share of {action_name(evidence.setup.game, k, a)} is negative, {x[a]:.6g}"
    return _fault("simplex", evidence.recording, row, detail)


def _dynamics(evidence: _Evidence, followed: Follower) -> Result:
    game, recording, decided = evidence.setup.game, evidence.recording, followed.decided
    if miss := followed.miss:
        seen, entry = miss.stretch, int(miss.stretch.ratios[:, miss.column].argmax())
        found = followed.x[entry, miss.row]
        right, allowed = seen.right[entry, miss.column], seen.allowance[entry, miss.column]
        digits = int(np.clip(2 - np.log10(allowed + 1e-17), 3, 17))
        whose = action_name(game, *[(k, a) for k, m in enumerate(game.shape) for a in range(m)][entry])
        detail = f"the share of {whose} is {found:.{digits}g}, but should be {right:.{digits}g} +/- {allowed:.2g}"
        if np.isnan(right):
            detail = "the orbit has reached the boundary and ended by then, but the row is inside the simplex"
        elif np.isnan(found):
            detail = "the row has no shares, but the orbit is still far from the boundary"
        return _fault("dynamics", recording, miss.row, detail)
    if not decided.any():
        cause = "the rows are too few, too far apart or too coarsely printed for this tolerance"
        if followed.moving and (followed.layers > 1 or followed.unknown.any()):
            cause = (
                "the file starts after time 0, and its rows do not show the rest of the state, such as the motion. "
                "That takes a few close rows in which no share is near 0; or give the shares at time 0 with --start"
            )
        return Result("dynamics", UNDECIDED, f"no row could be decided: {cause}")
    error, allowed = followed.errors[decided].max(), followed.allowances[decided].max()
    detail = f"{decided.sum():,} of {len(decided):,} rows agree, to {error:.2g}; up to {allowed:.2g} was allowed"
    if followed.fitted:
        detail += f"; the motion was fitted, from t = {recording.times[followed.fitted[0]]:.6g} on"
    if len(open_rows := followed.undecided_rows):
        detail += f"; {len(open_rows):,} could not be decided, the first at t = {recording.times[open_rows[0]]:.6g}"
    return Result("dynamics", HELD if followed.has_decided_enough else UNDECIDED, detail)
