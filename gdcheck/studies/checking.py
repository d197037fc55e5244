"""Whether a recorded orbit stays on the simplex, follows the dynamics, and obeys the theorems that apply."""

from dataclasses import dataclass, replace

import numpy as np

from gdcheck.games.game import Game
from gdcheck.games.wording import action_name
from gdcheck.orbits.case import Case
from gdcheck.studies.ceilings import ceilings
from gdcheck.studies.explanations import explain
from gdcheck.studies.orbit_csv import Recording
from gdcheck.studies.setup import Setup
from gdcheck.studies.tracking import SAFETY, Tolerance, Tracker, track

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
    can_escape = case.is_inertial and not np.all(case.kernels[0].well_posed)
    sound, simplex = _on_simplex(setup.game, recording, tolerance, can_escape)
    findings, decided, explanation = [simplex], 0, None
    if sound and np.isfinite(recording.shares[0][0]).all():
        usable = recording.rows(slice(sound))
        tracker = track(setup, usable, tolerance)
        decided = int(np.isfinite(tracker.allowances[: tracker.miss and tracker.miss.row]).sum())
        findings += [_dynamics(setup, usable, tracker), *_theorems(setup, case, usable, tolerance, tracker.moving)]
        explanation = tracker.miss and explain(setup, usable, tolerance, tracker.miss.row)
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
    if tracker.moving:
        detail += "; the motion at the first row was fitted"
    open_rows = [row for row in np.flatnonzero(~decided) if row and row not in tracker.fitted]
    if open_rows:
        detail += f"; {len(open_rows):,} could not be decided, the first at t = {recording.times[open_rows[0]]:.6g}"
    return Finding("dynamics", HELD, detail)


def _theorems(setup: Setup, case: Case, recording: Recording, tolerance: Tolerance, moving: bool) -> list[Finding]:
    """Each ceiling is raised by as much as the start's errors, one share at a time, can raise it."""
    x0, resolution = np.hstack([x[0] for x in recording.shares]), np.hstack([r[0] for r in recording.share_resolution])
    error = resolution + tolerance.floor * (recording.times[0] != 0 or case.order == 1) + tolerance.drift * x0
    motion_is_known = not moving and (setup.x0 is None or recording.times[0] == 0 or case.order == 1)
    if not motion_is_known or not np.all(x0 > 1.5 * error):
        unknown = "has a share that cannot be told from 0" if motion_is_known else "does not show its motion"
        return [Finding("theorems", NOT_APPLICABLE, f"they need an interior start, and the first row {unknown}")]
    starts = np.split((x0[:, None] + np.c_[0 * x0, np.diag(error), -np.diag(error)]), np.cumsum(case.sizes)[:-1])
    case = case.replace(x0=tuple((x / x.sum(axis=0))[:, None] for x in starts))
    sample = recording.rows(np.unique(np.linspace(0, len(recording.times) - 1, THEOREM_ROWS).astype(int)))
    t, slip = sample.times - sample.times[0], sample.time_resolution + sample.time_resolution[0]
    both = np.r_[np.maximum(t - slip, 0), t + slip]
    findings: dict[str, Finding] = {}
    for ceiling in ceilings(setup.game, case):
        curves, k, a = ceiling.log_share(both), ceiling.player, ceiling.action
        highest = (curves[:, 0] + 2 * np.maximum(curves[:, 1:] - curves[:, :1], 0).sum(axis=1)).reshape(2, -1).max(0)
        most = np.exp(highest + 30 * SAFETY * tolerance.drift * (1 + np.abs(highest)))
        over = np.flatnonzero(sample.shares[k][:, a] > most + sample.share_resolution[k][:, a] + tolerance.floor)
        found = findings.setdefault(ceiling.theorem, Finding(ceiling.theorem, HELD, ""))
        name = action_name(setup.game, k, a)
        if over.size and (found.line is None or sample.lines[over[0]] < found.line):
            share = sample.shares[k][over[0], a]
            detail = f"the share of {name} is {share:.6g}, above its bound of {most[over[0]]:.6g} ({ceiling.reason})"
            findings[ceiling.theorem] = _fault(ceiling.theorem, sample, over[0], detail)
        elif found.status == HELD:
            detail = (
                "every action that it dooms stays under its bound" if found.detail else f"{name} stays under its bound"
            )
            findings[ceiling.theorem] = replace(found, detail=detail)
    reason = "no action is doomed by dominance, and the start is in no certified basin"
    return list(findings.values()) or [Finding("theorems", NOT_APPLICABLE, reason)]
