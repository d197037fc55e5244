"""Whether a recorded orbit stays on the simplex, follows the dynamics, and obeys the theorems that apply."""

from dataclasses import dataclass

import numpy as np

from gdcheck import limits
from gdcheck.games.game import Game
from gdcheck.games.wording import action_name
from gdcheck.implementations.recordings.explanations import explain
from gdcheck.implementations.recordings.tracking import Tracker, track
from gdcheck.implementations.recordings.uncertainty import RAW, SAFETY, Tolerance
from gdcheck.studies.ceilings import Ceiling, ceilings, speed_limits
from gdcheck.studies.orbit_csv import Recording
from gdcheck.studies.setup import Setup

THEOREM_ROWS = 400  # the theorems are tested at this many rows, spread over the file; the dynamics at all
HELD, VIOLATED, UNDECIDED, NOT_APPLICABLE = "held", "violated", "inconclusive", "not_applicable"


@dataclass(frozen=True)
class Finding:
    test: str
    status: str
    detail: str
    time: float | None = None  # and line: of the first row that is wrong
    line: int | None = None


@dataclass(frozen=True)
class Verdict:
    dynamics: str
    findings: list[Finding]
    rows: int
    decided: int  # rows that were compared with the dynamics
    explanation: str | None

    @property
    def first_fault(self) -> Finding | None:
        return min((f for f in self.findings if f.status == VIOLATED), key=lambda f: f.line or 0, default=None)

    @property
    def status(self) -> str:
        return VIOLATED if self.first_fault else HELD if self.decided else UNDECIDED


@np.errstate(all="ignore")
def check(setup: Setup, recording: Recording, tolerance: Tolerance) -> Verdict:
    case = setup.case()
    limits.require_at_most("order x actions, in a check", case.order * sum(case.sizes), limits.TRACKED_VALUES)
    can_escape = case.is_inertial and not np.all(case.kernels[0].well_posed)
    sound, simplex = _on_simplex(setup.game, recording, tolerance, can_escape)
    findings, decided, explanation = [simplex], 0, None
    if sound and np.isfinite(recording.shares[0][0]).all():
        usable = recording.rows(slice(sound))
        tracker = track(setup, usable, tolerance)
        decided = int(np.isfinite(tracker.allowances[: tracker.miss and tracker.miss.row]).sum())
        findings += [_dynamics(setup, usable, tracker), *_theorems(setup, usable, tolerance, tracker.moving)]
        explanation = explain(setup, usable, tolerance, tracker.miss.row) if tracker.miss else None
    return Verdict(setup.name, findings, len(recording.times), decided, explanation)


def _fault(test: str, recording: Recording, row: int, detail: str) -> Finding:
    return Finding(test, VIOLATED, detail, float(recording.times[row]), int(recording.lines[row]))


def _on_simplex(game: Game, recording: Recording, tolerance: Tolerance, can_escape: bool) -> tuple[int, Finding]:
    """How many rows come before the first that is off the simplex."""
    gone = np.isnan(np.hstack(recording.shares)).all(axis=1)
    escaped = can_escape & np.logical_and.accumulate(gone[::-1])[::-1] & ~gone[0]
    faults = []
    for k, (x, resolution) in enumerate(zip(recording.shares, recording.share_resolution)):
        error, total = resolution + tolerance.floor, x.sum(axis=1)
        for row in np.flatnonzero(~np.isfinite(total) & ~escaped)[:1]:
            faults.append((row, f"a share of player {k + 1} is not a finite number"))
        for row, a in np.argwhere(x < -error)[:1]:
            faults.append((row, f"the share of {action_name(game, k, a)} is negative, {x[row, a]:.6g}"))
        for row in np.flatnonzero(np.abs(total - 1) > error.sum(axis=1) + SAFETY * tolerance.drift)[:1]:
            faults.append((row, f"the shares of player {k + 1} sum to {total[row]:.12g}, not 1"))
    if not faults:
        return len(gone), Finding("simplex", HELD, "no share is negative, and each player's shares sum to 1")
    row, detail = min(faults, key=lambda fault: fault[0])
    return int(row), _fault("simplex", recording, row, detail)


def _dynamics(setup: Setup, recording: Recording, tracker: Tracker) -> Finding:
    if miss := tracker.miss:
        actions = [(k, a) for k, m in enumerate(setup.game.shape) for a in range(m)]
        found = np.hstack([x[miss.row] for x in recording.shares])[miss.column]
        digits = int(np.clip(2 - np.log10(miss.allowance + 1e-17), 3, 17))
        if np.isnan(miss.expected):
            detail = "the orbit has reached the boundary and ended by then, but the row is inside the simplex"
        elif np.isnan(found):
            detail = "the row has no shares, but the orbit is still far from the boundary"
        else:
            detail = (
                f"the share of {action_name(setup.game, *actions[miss.column])} is {found:.{digits}g}, "
                f"but should be {miss.expected:.{digits}g} +/- {miss.allowance:.2g}"
            )
        return _fault("dynamics", recording, miss.row, detail)
    decided = np.isfinite(tracker.allowances)
    if not decided.any():
        cause = "the rows are too few, too far apart or too coarsely printed for this tolerance"
        return Finding("dynamics", UNDECIDED, f"no row could be decided: {cause}")
    detail = f"{decided.sum():,} of {len(decided):,} rows agree, each to within {np.nanmax(tracker.allowances):.2g}"
    if not tracker.knows_start:
        detail += f"; the motion was fitted, from t = {recording.times[min(tracker.fitted, default=0)]:.6g} on"
    ended = np.isnan(recording.shares[0][:, 0])
    open_rows = [row for row in np.flatnonzero(~decided) if row and row not in tracker.fitted and not ended[row]]
    if open_rows:
        detail += f"; {len(open_rows):,} could not be decided, the first at t = {recording.times[open_rows[0]]:.6g}"
    return Finding("dynamics", HELD, detail)


def _theorems(setup: Setup, recording: Recording, tolerance: Tolerance, moving: bool) -> list[Finding]:
    """One finding for each theorem that puts a ceiling on some share, counting time from the first row."""
    if moving or (setup.x0 is not None and recording.times[0] != 0 and setup.case().order > 1):
        return [Finding("theorems", NOT_APPLICABLE, "they need the motion at the first row")]
    sample = recording.rows(np.unique(np.linspace(0, len(recording.times) - 1, THEOREM_ROWS).astype(int)))
    t, slip = sample.times - sample.times[0], sample.time_resolution + sample.time_resolution[0]
    early_and_late = np.r_[np.maximum(t - slip, 0), t + slip]
    findings: dict[str, Finding] = {}
    for ceiling in _ceilings(setup, recording, tolerance):
        curves, k, a = ceiling.log_share(early_and_late), ceiling.player, ceiling.action
        highest = (curves[:, 0] + 2 * np.maximum(curves[:, 1:] - curves[:, :1], 0).sum(axis=1)).reshape(2, -1).max(0)
        most = np.exp(highest + RAW * SAFETY * tolerance.drift * (1 + np.abs(highest)))
        over = np.flatnonzero(sample.shares[k][:, a] > most + sample.share_resolution[k][:, a] + tolerance.floor)
        found = findings.setdefault(ceiling.theorem, Finding(ceiling.theorem, HELD, "no share is above its bound"))
        if over.size and (found.line is None or sample.lines[over[0]] < found.line):
            share = f"the share of {action_name(setup.game, k, a)} is {sample.shares[k][over[0], a]:.6g}"
            detail = f"{share}, above its bound of {most[over[0]]:.6g} ({ceiling.reason})"
            findings[ceiling.theorem] = _fault(ceiling.theorem, sample, over[0], detail)
    return list(findings.values()) or [Finding("theorems", NOT_APPLICABLE, "none bounds a share from this start")]


def _ceilings(setup: Setup, recording: Recording, tolerance: Tolerance) -> list[Ceiling]:
    """From the first row, which is case 0, and from that row with an error in one share at a time."""
    case, first = setup.case(), recording.rows(slice(1))
    x0, cuts = np.hstack(first.shares)[0], np.cumsum(case.sizes)[:-1]
    error = np.hstack(first.share_resolution)[0] + tolerance.drift * np.abs(x0)
    error += tolerance.floor * (first.times[0] != 0 or case.order == 1)
    highest = (np.maximum(x0, 0) + error)[:, None, None]
    found = [] if case.is_inertial else speed_limits(case.replace(x0=tuple(np.split(highest, cuts))))
    if np.all(x0 > 1.5 * error):  # the other theorems need an interior start
        starts = np.split(x0[:, None] + np.c_[0 * x0, np.diag(error), -np.diag(error)], cuts)
        found += ceilings(setup.game, case.replace(x0=tuple((x / x.sum(axis=0))[:, None] for x in starts)))
    return found
