"""Following a recording row by row, with the set of states that a right program could be in.

The set is an ellipsoid. It starts as wide as the first row's rounding, is carried along by the dynamics, and is widened
by a solver's errors as it goes, so it grows as those errors do. A row outside it is wrong. Whenever a row says more
than the set does, the set shrinks to agree, as in a Kalman filter; that is how chaotic orbits are checked to the end.
If it grows too wide all the same, the rows are undecided until some fix a state again.
"""

from dataclasses import dataclass

import numpy as np

from gdcheck.implementations.recordings.fitting import states_through
from gdcheck.implementations.recordings.flow import Flow
from gdcheck.implementations.recordings.uncertainty import SAFETY, States, Tolerance, with_solver_errors
from gdcheck.studies.orbit_csv import Recording
from gdcheck.studies.setup import Setup, restricted

WIDEST = 0.1  # of a share's allowance, for a row to count as decided
LEGS = 2_000  # the set is renewed once per unit of 1/pace, but about this often at most
LEG_VALUES = 2_000_000
EXACT = 1e-15  # an action that is left out may cause an escape, unless its zeros are this precise
UNIQUE = 3  # in units of 1/pace: rows further apart than this may be joined by several orbits


@dataclass(frozen=True)
class Miss:
    row: int
    column: int  # among all players' shares
    expected: float  # NaN if the orbit has escaped
    allowance: float


class Tracker:
    """With `moving`, the first row's motion is not the setup's but is found from the rows that follow."""

    def __init__(self, setup: Setup, recording: Recording, tolerance: Tolerance, moving: bool) -> None:
        case, told = setup.case(), setup.x0 is not None and not moving
        # An action that is always printed as 0 is left out. What it may hide is one more error in all the others.
        used = [(x > 0).any(axis=0) | (told & (x0[:, 0, 0] > 0)) for x, x0 in zip(recording.shares, case.x0)]
        used = [mask | ~mask.any() for mask in used]
        self.flow, self.columns = Flow(restricted(case, [*map(np.flatnonzero, used)])), np.flatnonzero(np.hstack(used))
        x, resolution = np.hstack(recording.shares).T, np.hstack(recording.share_resolution).T
        self.x, self.resolution = x[self.columns], resolution[self.columns]
        self.unseen = float(np.nanmax(np.delete(resolution - x, self.columns, axis=0).sum(axis=0)))
        self.start = np.maximum(np.concatenate(case.x0)[self.columns, 0, 0], 1e-300) if told else None
        self.times, self.slips = recording.times, np.where(recording.times == 0, 0, recording.time_resolution)
        self.tolerance, self.moving = tolerance, moving and case.order > 1
        self.noise = self.resolution + tolerance.floor + 2 * tolerance.drift * np.abs(self.x) + self.unseen
        self.visible = self.x > 4 * self.noise
        self.leg = max(1 / self.flow.pace, (self.times[-1] - self.times[0]) / LEGS)
        self.allowances = np.full(len(self.times), np.nan)  # of the rows that were decided
        self.fitted: set[int] = set()
        self.knows_start = False
        self.miss: Miss | None = None

    @np.errstate(all="ignore")
    def run(self) -> "Tracker":
        """Up to the first wrong row."""
        row, states = 0, None
        if self.start is not None:
            centre = self.flow.state_at(self.start)
            states = States(0, 0, centre, np.zeros((centre.size, 0)))
            self.leg, self.knows_start = max(self.leg, self.times[-1] / LEGS), True
        while row < len(self.times) and not self.miss:
            if states:
                row, states = self._follow(states, row)
            elif self.flow.order == 1 or (row == 0 and not self.moving and self._shows_start()):
                row, states, self.knows_start = row + 1, self._at_row(row), True
            else:
                row, states = self._fit(row)
        self.allowances[list(self.fitted)] = self.allowances[self.times == 0] = np.nan  # these tested no motion
        return self

    def _shows_start(self) -> bool:
        return bool(
            np.all(self.x[:, 0] > 1.9 * self.resolution[:, 0]) if self.times[0] == 0 else self.visible[:, 0].all()
        )

    def _at_row(self, row: int) -> States:
        noise = self.resolution[:, row] + self.unseen if self.times[row] == 0 else self.noise[:, row]
        x = np.maximum(self.x[:, row], noise)
        centre = self.flow.state_at(x)
        moved = np.transpose([self.flow.state_at(x + error) - centre for error in np.diag(noise)], (1, 2, 0))
        return States(self.times[row], self.slips[row], centre, moved.reshape(centre.size, -1))

    def _fit(self, first: int) -> tuple[int, States | None]:
        """The states that pass through as many rows as the order, from the next row at which all shares are seen."""
        flow, n = self.flow, self.flow.order
        seen = first + np.flatnonzero(self.visible[:, first:].all(axis=0))
        spans = (self.times[seen[n - 1 :]] - self.times[seen[: max(len(seen) - n + 1, 0)]]) * flow.pace
        if not (spans <= UNIQUE).any():
            return len(self.times), None
        seen = seen[np.argmax(spans <= UNIQUE) :]
        reach = max(n, min(self.times[seen].searchsorted(self.times[seen[0]] + 1 / flow.pace), len(seen) // 2))
        rows = seen[np.linspace(0, reach - 1, n).round().astype(int)]
        x, noise = self.x[:, rows], self.noise[:, rows]
        if not (states := states_through(flow, self.times[rows], self.slips[rows], x, noise)):
            return rows[-1], None
        self.fitted |= set(rows.tolist())
        return rows[0] + 1, states

    def _follow(self, states: States, first: int) -> tuple[int, States | None]:
        """One leg. Returns the next row to check, and the states before it, unless they are lost."""
        flow, size = self.flow, states.centre.size
        most = first + max(LEG_VALUES // (2 * size * size), 1)
        rows = np.arange(first, min(int(self.times.searchsorted(states.time + 1.01 * self.leg, "right")), most))
        times = self.times[rows] if len(rows) else np.array([states.time + self.leg])
        t, slips = times - states.time, states.slip + (self.slips[rows] if len(rows) else 0)
        centre, axes = with_solver_errors(states, flow, self.tolerance, t[-1], self.unseen)
        # Copies: the centre on time, early and late, and then both ends of each axis.
        copies = centre[..., None] + SAFETY * np.c_[np.zeros((size, 3)), axes, -axes].reshape(*centre.shape, -1)
        grid = np.repeat(t[:, None], copies.shape[-1], axis=1)
        grid[:, 1], grid[:, 2] = np.maximum(t - slips, 0), t + slips
        paths, escapes = flow(copies, np.maximum.accumulate(grid))
        log_x, moved = paths[0, ..., 0], np.abs(paths[0] - paths[0, ..., :1])
        late, spread = moved[..., 1:3].max(axis=2), np.linalg.norm(np.maximum(*np.split(moved[..., 3:], 2, 2)), axis=2)
        tracked = np.logical_and.accumulate(self._widths(log_x, spread).max(axis=0) <= WIDEST)
        if len(rows):
            self._judge(rows, np.exp(log_x), self._widths(log_x, spread + late), tracked)
        if flow.can_escape and not self.miss and np.isfinite(escapes).all():
            self._judge_escape(first, states.time + escapes.max() + SAFETY * np.ptp(escapes) + np.max(slips))
        if not tracked[-1] or not np.isfinite(paths[:, :, -1]).all():
            return first + min(int(tracked.sum()), len(rows)), None
        ends, leaders = paths[:, :, -1], flow.leaders(log_x[:, -1])
        ends[: 1 if flow.case.is_inertial else None] -= ends[: 1 if flow.case.is_inertial else None, leaders]
        ahead, behind = np.split((ends[..., 3:] - ends[..., :1]).reshape(size, -1) / (2 * SAFETY), 2, axis=1)
        states = States(times[-1], states.slip, ends[..., 0], np.c_[ahead - behind, 2 * (ahead + behind)])
        return first + len(rows), self._informed(states, rows[-1], late[:, -1], leaders) if len(rows) else states

    def _widths(self, log_x: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """How far each share may be off. The largest is 1 less the others."""
        widths = []
        for logs, error in zip(self.flow.split(log_x), self.flow.split(spread)):
            own = np.exp(np.minimum(logs + error, 0)) - np.exp(logs)
            largest = np.arange(len(logs))[:, None] == logs.argmax(axis=0)
            widths.append(np.where(largest, np.where(largest, 0 * own, own).sum(axis=0), own))
        return np.concatenate(widths)

    def _judge(self, rows: np.ndarray, expected: np.ndarray, widths: np.ndarray, tracked: np.ndarray) -> None:
        allowance = widths + np.nan_to_num(self.noise[:, rows])
        excess = np.abs(self.x[:, rows] - expected) / allowance
        escaped = np.isnan(self.x[:, rows]).all(axis=0)
        inside = (expected > 2 * allowance + self.tolerance.floor).all(axis=0) & (self.unseen < EXACT)
        excess[:, escaped & inside] = np.inf
        decided = tracked & ~escaped & (allowance.max(axis=0) <= WIDEST)
        self.allowances[rows[decided]] = allowance.max(axis=0)[decided]
        if (wrong := tracked & (excess > 1).any(axis=0)).any():
            i = wrong.argmax()
            a = np.nanargmax(excess[:, i])
            self.miss = Miss(int(rows[i]), int(self.columns[a]), expected[a, i], allowance[a, i])

    def _judge_escape(self, first: int, latest: float) -> None:
        """Rows after an escape are empty, or stay on the boundary."""
        after = np.flatnonzero((self.times > latest) & (np.arange(len(self.times)) >= first))
        inside = self.visible[:, after].all(axis=0)
        self.allowances[after] = 0
        if inside.any():
            self.miss = Miss(int(after[inside.argmax()]), 0, np.nan, 0)

    def _informed(self, states: States, row: int, late: np.ndarray, leaders: np.ndarray) -> States:
        """The states that also agree with a row. Only shares that the row knows better are taken from it."""
        x, spread = self.x[:, row], np.linalg.norm(states.axes[: len(leaders)], axis=1)
        if self.flow.order == 1:
            known = np.exp(self.flow.normalised(states.centre[0])) * np.expm1(spread) <= 2 * self.noise[:, row]
            return states if known.all() else self._at_row(row)
        error = self.noise[:, row] / x + late
        error += error[leaders]
        taken = np.flatnonzero(self.visible[:, row] & self.visible[leaders, row] & (spread > error))
        surprise = (np.log(x / x[leaders]) - states.centre[0])[taken] / error[taken]
        seen = states.axes[taken] / error[taken, None]
        gain = np.linalg.solve(seen @ seen.T + np.eye(len(taken)), seen @ states.axes.T).T
        centre = states.centre + (gain @ surprise).reshape(states.centre.shape)
        return States(states.time, states.slip, centre, np.c_[states.axes - gain @ seen, gain])


def track(setup: Setup, recording: Recording, tolerance: Tolerance, moving: bool = False) -> Tracker:
    """A file that starts at another time than 0 is caught in mid-flight, unless the setup says how it started."""
    told = any(given is not None for given in (setup.x0, setup.derivatives, setup.velocity))
    return Tracker(setup, recording, tolerance, moving or (recording.times[0] != 0 and not told)).run()
