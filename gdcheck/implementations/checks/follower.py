"""Following a recorded orbit. It is cut into stretches, and each is compared as a target's answer would be.

A stretch ends when its allowance has grown, and the next starts from the rows themselves; that is how a chaotic orbit
is checked to its end. What the rows do not show, such as a velocity, is carried on and corrected as in a Kalman filter.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdcheck import limits
from gdcheck.implementations.checks.accuracy import PART, Doubt, Spread, Tolerance, grid_for, output_error, spread, unit
from gdcheck.implementations.checks.comparison import Comparison
from gdcheck.implementations.checks.hidden_state import (
    carried,
    fitted_motion,
    fitted_return,
    hides_scores,
    in_states,
    may_visit,
    sunk,
)
from gdcheck.implementations.checks.truth import OURS, at_times, normalised, pace, right_answer
from gdcheck.orbits.case import Case, Resumed
from gdcheck.studies.orbit_csv import Recording

WIDEST = 0.1  # of an allowance, for a row to count as decided
FAIR_PART = 1 / 4  # of the rows, which must be decided for a recording to pass
GROWTH = 30  # of the allowance over one stretch
SAMPLED = 24  # rows of a stretch at which it can end
UNIQUE = 3  # in units of 1/pace: rows further apart than this may be joined by several orbits
Edit = Callable[[np.ndarray, Case], np.ndarray]


@dataclass
class Miss:
    row: int
    stretch: Comparison  # from the row or the state that it starts at
    column: int  # of the row in it

    @property
    def excess(self) -> float:
        """In allowances."""
        return float(self.stretch.ratios[:, self.column].max())


class Follower:
    """`case` holds the recording's times. If `told`, its x0 is the start at time 0; otherwise the first row is.

    With `moving`, the first row's motion is not the case's, and is found from the rows that follow. So is the score of
    an action that is out of play there: it is `unknown`, and kept out of play, until the rows show the action again.
    """

    def __init__(self, case: Case, recording: Recording, tolerance: Tolerance, told: bool, moving: bool) -> None:
        self.case, self.times, self.told, self.moving = case, case.times[:, 0], told and not moving, moving
        self.x, resolution = np.hstack(recording.shares).T, np.hstack(recording.share_resolution).T
        # An action that is always printed as 0 is left out. What it may hide is one more error in all the others.
        self.used = (self.x > 0).any(axis=1) | (self.told & (np.concatenate(case.x0)[:, 0, 0] > 0))
        self.unseen = float(np.nanmax(resolution[~self.used].sum(axis=0)))
        self.tolerance = tolerance._replace(relative=tolerance.relative + self.unseen / 8)
        first = self._from_row(0, np.nan_to_num(resolution[:, 0]))
        self.pace = pace(first, max(self.times[-1] - min(self.times[0], 0), 1e-300))
        speed = np.nan_to_num(np.abs(np.gradient(self.x, self.times, axis=1))) if len(self.times) > 1 else 0
        slips = np.where(self.times == 0, 0, recording.time_resolution) * (not case.discrete)
        self.printing = np.nan_to_num(resolution + slips * np.maximum(2 * speed, self.pace * self.x)) + self.unseen
        self.noise = self.printing + np.nan_to_num(output_error(self.x, tolerance)) * (self.times != 0) / 3
        self.least = np.nan_to_num(resolution) + unit(tolerance.absolute)  # a share up to this may be 0
        self.size = sum(len(state) for state in OURS(at_times(first, [0])).state)
        self.layers = -(-self.size // int(self.used.sum())) if self.size > len(self.x) * (not self.used.all()) else 1
        self.layers = max(self.layers, case.order)
        limits.require_at_most("state values, in a check", self.size * (self.layers > 1), limits.TRACKED_VALUES)
        self.hides, self.unknown = hides_scores(first), np.zeros(len(self.x), bool)
        self.copies = 16 + self.size * (self.layers > 1 or bool(self.hides.any()))
        self.allowances = np.full(len(self.times), np.nan)  # of the rows that were decided
        self.errors = self.allowances.copy()
        self.fitted: list[int] = []
        self.miss: Miss | None = None

    @property
    def decided(self) -> np.ndarray:
        return np.isfinite(self.allowances)

    @property
    def undecided_rows(self) -> np.ndarray:
        """But for those that cannot test a motion: the first, those that were fitted, and those after an escape."""
        return np.setdiff1d(np.flatnonzero(~self.decided & ~np.isnan(self.x[0])), [0, *self.fitted])

    @functools.cached_property
    def has_decided_enough(self) -> bool:
        """After `run`. A row that could not have been faulted still counts if it lies on the orbit of the start."""
        decided, rows = int(self.decided.sum()), self.undecided_rows
        lacking = FAIR_PART * (decided + len(rows)) - decided
        if not decided or lacking <= 0 or self.moving:
            return decided > 0 and lacking <= 0
        start, now = (self.case, 0) if self.told else (self._pinned(0)[0], self.times[0])
        errors = np.abs(self.x[:, rows] - right_answer(at_times(start, self.times[rows] - now)))
        return bool((errors <= PART + self.printing[:, rows]).all(axis=0).sum() >= lacking)

    @np.errstate(all="ignore")
    def run(self, reached: Callable[[int], None], edit: Edit = lambda right, _: right) -> "Follower":
        """Up to the first wrong row, saying which is `reached`. `edit` changes each stretch's right answer."""
        start: tuple[Case, Doubt | None] | None = None
        row, length, skip = int(not self.told), 8 / self.pace, 1
        if self.told:
            start = self.case, None
        elif not self.moving:
            start = self._pinned(0)
        while row < len(self.times) and not self.miss:
            reached(row)
            if not start:
                row, start = self._found_again(row - 1)
                continue
            case, doubt = start
            now = case.resumed.time.item() if case.resumed else 0
            end = int(np.clip(self.times.searchsorted(now + length, "right"), row + 1, row + 2e6 // len(self.x) + 1))
            returns = (self.x[self.unknown, row:end] > self.least[self.unknown, row:end]).any(axis=0)
            if returns[0]:
                start = self._returned(case, doubt, row)
                row += not start
                continue
            end = row + int(returns.argmax()) if returns.any() else end
            ahead = self.times[row:end] - now
            sampled = np.unique(np.linspace(0, len(ahead) - 1, SAMPLED).round().astype(int))
            grid = grid_for(case, ahead[sampled])
            errors = spread(
                at_times(case, grid), self.tolerance, self.pace, doubt, asked=grid.searchsorted(ahead[sampled])
            )
            allowance = errors.allowance[grid.searchsorted(ahead)]
            count = self._judge(at_times(case, np.r_[0, ahead]), row, allowance, edit)
            if self.miss and self._is_excused(case, row - 1, self.miss.row):
                row, start, self.miss = self.miss.row + 1, None, None
                continue
            # A stretch that starts in much doubt is kept short, so that the next can start in less.
            widest = GROWTH * min(allowance[0], GROWTH * self.noise[:, row].max())
            tight = ((allowance <= min(WIDEST, max(widest, allowance[0]))) & (allowance > 0))[sampled]
            if count == len(ahead) and not allowance[-1]:  # it has ended, and so must all the rows to come
                length, skip = np.inf, len(self.times)
                if end == len(self.times):
                    break
            elif tight[0]:
                last = sampled[np.logical_and.accumulate(tight)]
                if self.miss or row + last[-1] + 1 == len(self.times):
                    break
                start = self._informed(case, errors, grid.searchsorted(ahead[last]), row + last)
                row, length, skip = row + last[-1] + 1, (2 if tight.all() else 1.25) * ahead[last[-1]] or length, 1
            else:  # ever further, so that a long file that can be decided nowhere is soon done with
                row, start, skip, length = row + skip, None, skip + skip // 4 + (skip < 4) * (row > 400), 8 / self.pace
        self.allowances[self.fitted] = self.allowances[self.times == 0] = np.nan  # these tested no motion
        return self

    def _judge(self, case: Case, row: int, allowance: np.ndarray, edit: Edit) -> int:
        rows = np.r_[max(row - 1, 0), row : row + len(allowance)]
        observed, right = self.x[:, rows], right_answer(case)
        allowed = np.r_[np.inf, np.where(allowance <= WIDEST, allowance, np.inf)] + self.printing[:, rows]
        if self.case.rules[0].escapes:  # rows after an escape are empty or on the boundary, and may be early
            ended = np.isnan(right[0]) & (observed[self.used] <= 4 * self.noise[self.used][:, rows]).any(axis=0)
            near = (right <= 2 * allowed)[self.used | (self.unseen > 1e-15)].any(axis=0)
            observed, allowed = np.where(ended, np.nan, observed), np.where(np.isnan(observed) & near, np.inf, allowed)
        answers = edit(right, case).reshape(-1, *right.shape)
        right = answers[0] if len(answers) == 1 else np.clip(observed, answers.min(axis=0), answers.max(axis=0))
        seen = Comparison(case, right, allowed, observed)
        wrong, widest = ((seen.ratios > 1) & np.isfinite(allowed)).any(axis=0), allowed.max(axis=0)
        count = int(wrong.argmax()) if wrong.any() else len(rows)
        decided = (widest <= WIDEST) & (np.arange(len(rows)) < count)
        self.allowances[rows[decided]], self.errors[rows[decided]] = widest[decided], seen.errors.max(axis=0)[decided]
        if wrong.any():
            self.miss = Miss(int(rows[count]), seen, count)
            self.allowances[self.miss.row :] = np.nan
        return count - 1

    def _from_row(self, row: int, noise: np.ndarray) -> Case:
        """A share that is printed as 0 may be anything below the last digit."""
        x = np.maximum(self.x[:, row], noise / 2 + 1e-300) * self.used
        resumed = Resumed(np.array([[self.times[row]]]))
        return self.case.replace(x0=normalised(self.case, x[:, None, None]), resumed=resumed)

    def _out_of_play(self, row: int) -> np.ndarray:
        """The actions whose scores this row does not show."""
        return self.hides & (self.x[:, row] <= self.least[:, row])

    def _pinned(self, row: int) -> tuple[Case, Doubt]:
        return self._from_row(row, self.printing[:, row]), Doubt(self.noise[:, row], np.zeros((1, self.copies)))

    def _informed(self, case: Case, errors: Spread, at: np.ndarray, rows: np.ndarray) -> tuple[Case, Doubt]:
        """The start of the next stretch, at the last of these rows of this one."""
        x, state = errors.x[:, at[-1]], errors.states[:, at[-1]]
        if self.layers == 1:
            pinned, doubt = self._pinned(rows[-1])
            if not (out := self._out_of_play(rows[-1])).any():
                return pinned, doubt
            case, axes = carried(pinned, out, x, state, errors.deviations(at[-1:])[1][:, : errors.doubts])
            return sunk(case, self.unknown), doubt._replace(states=self._doubt(axes).states)
        at, rows = at[-8:], rows[-8:]
        (moved, axes), noise = errors.deviations(at), self.noise[:, rows] + 1e-15
        linear = np.linalg.norm(moved, axis=-1) < 0.3 * errors.x[:, at]
        seen, surprise = (moved / noise[..., None])[linear], ((self.x[:, rows] - errors.x[:, at]) / noise)[linear]
        n = seen.shape[1]  # least squares for the copies' weights, which are expected to be small
        r = np.asarray(np.linalg.qr(np.block([[seen, surprise[:, None]], [np.eye(n, n + 1)]]), mode="r"))[:n]
        axes = np.linalg.solve(r[:, :n].T, axes.T).T
        x = np.maximum(x, 1e-300) * self.used
        case = case.replace(x0=normalised(case, x[:, None, None]), resumed=Resumed(np.array([[self.times[rows[-1]]]])))
        return in_states(case, state + axes @ r[:, n], x), self._doubt(axes)

    def _returned(self, case: Case, doubt: Doubt | None, row: int) -> tuple[Case, Doubt] | None:
        """The same start, with the scores of the unknown actions that are back in play in this row."""
        back, gap = self.unknown & ~self._out_of_play(row), np.diff(self.times[row - 1 : row + 1])
        if gap * self.pace > UNIQUE or self._is_excused(case, row - 1, row):  # several scores could lead to this row
            return None
        shown = (values[back, row] for values in (self.x, self.noise, self.least))
        if not (found := fitted_return(at_times(case, gap), back, *shown)):
            return None
        assert doubt
        self.unknown = self.unknown & ~back
        self.fitted.append(row)
        axes = np.c_[found[1], np.broadcast_to(doubt.states, (self.size, self.copies)) / self.copies**0.5]
        return found[0], doubt._replace(states=self._doubt(axes).states)

    def _is_excused(self, case: Case, first: int, last: int) -> bool:
        """Whether an action with an unknown score may have been in play between these rows."""
        rows = slice(first, last + 1)
        x = np.nan_to_num(self.x[:, rows])
        return bool(self.unknown.any()) and may_visit(case, self.unknown, x, self.times[rows])

    def _doubt(self, axes: np.ndarray) -> Doubt:
        """Samples whose covariance is exactly that of the axes, each in a random direction."""
        root = np.transpose(np.linalg.qr(axes.T, mode="r"))
        return Doubt(np.zeros(len(self.x)), root @ self._directions[: root.shape[1]] * self.copies**0.5)

    @functools.cached_property
    def _directions(self) -> np.ndarray:
        return np.linalg.qr(np.random.default_rng(0).normal(size=(self.copies, self.size))).Q.T

    def _found_again(self, first: int) -> tuple[int, tuple[Case, Doubt] | None]:
        """The next row to judge, and a start before it: with memory, the state whose orbit meets a few rows."""
        n, visible = self.layers, (self.x > 4 * self.noise)[self.used, first:].all(axis=0)
        if n == 1:
            self.unknown = self._out_of_play(first)
            case, doubt = self._pinned(first)
            return first + 1, (sunk(case, self.unknown), doubt)
        seen = first + np.flatnonzero(visible)
        close = (
            self.times[seen[n - 1 :]] - self.times[seen[: max(len(seen) - n + 1, 0)]]
        ) * self.pace <= UNIQUE * n / 2
        if not close.any():
            return len(self.times), None
        seen = seen[close.argmax() :]
        reach = min(self.times[seen].searchsorted(self.times[seen[0]] + 1 / self.pace), len(seen) // 2)
        case = self._from_row(seen[0], self.noise[:, seen[0]]).replace(derivatives=None, velocity=None)
        case = sunk(case, self.hides & ~self.used)
        # A row shows one value less than a state array has, so a state may need more rows than it has arrays.
        for count in (n, 2 * n)[: 1 + (len(seen) > 2 * n)]:
            rows = seen[np.linspace(0, max(count, reach) - 1, count).round().astype(int)]
            shown = at_times(case, self.times[rows] - self.times[rows[0]])
            if found := fitted_motion(shown, self.used, self.x[self.used][:, rows], self.noise[self.used][:, rows]):
                self.fitted += rows.tolist()
                return rows[0] + 1, (found[0], self._doubt(found[1]))
        return seen[max(n, reach) - 1] + 1, None


def off_simplex(recording: Recording, tolerance: Tolerance, can_escape: bool) -> tuple[int, int, int | None] | None:
    """The first row that is off the simplex, the player, and the action if it is a negative share."""
    gone = np.isnan(np.hstack(recording.shares)).all(axis=1)
    escaped = can_escape & np.logical_and.accumulate(gone[::-1])[::-1] & ~gone[0]
    faults: list[tuple[int, int, int | None]] = []
    for k, (x, resolution) in enumerate(zip(recording.shares, recording.share_resolution)):
        error = resolution + output_error(x, tolerance)
        faults += [(row, k, a) for row, a in np.argwhere(x < -error)[:1].tolist()]
        off = ~(np.abs(x.sum(axis=1) - 1) <= error.sum(axis=1) + unit(tolerance.relative)) & ~escaped
        faults += [(row, k, None) for row in np.flatnonzero(off)[:1].tolist()]
    return min(faults, key=lambda fault: fault[0], default=None)
