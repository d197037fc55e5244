"""What a distance does in the long run, as far as three windows of logarithmic time show it."""

from typing import NamedTuple

import numpy as np

from gdcheck.claims.entries import Entries, excess

# From best to worst. The last three are grounds for doubt.
APPROACHED, SILENT, UNCLEAR, STALLS, CYCLES, DIVERGES = range(6)
WORDS = {STALLS: "stalls", CYCLES: "cycles", DIVERGES: "diverges"}

# From window to window, a power law changes its logarithm by equal amounts, and even 1/log t keeps more than this part
# of the last change. What settles at another value soon keeps none.
SUSTAINED = 0.7
CLEAR_CHANGE, NO_CHANGE, ROUNDING_DRIFT = 0.1, 0.003, 1e-6  # of the logarithm, in one window


class Trend(NamedTuple):
    verdicts: np.ndarray  # (B,)
    gaps: np.ndarray  # (T, B): by how much the bound is broken, beyond its error
    level: np.ndarray  # (B,): the gap that stands for the last window


def in_windows(rows: np.ndarray, length: int) -> np.ndarray:
    """(..., 3, length, B), from the last rows."""
    return rows[..., -3 * length :, :].reshape(*rows.shape[:-2], 3, length, rows.shape[-1])


def trend(kind: str, entries: Entries, length: int) -> Trend:
    def by_row(array: np.ndarray) -> np.ndarray:
        return np.broadcast_to(array, entries.asserted.shape).reshape(-1, *entries.asserted.shape[-2:])

    asserted = by_row(entries.asserted)
    gaps = np.where(asserted, np.maximum(by_row(np.asarray(-entries.room - entries.error, float)), 0), 0).max(axis=0)
    said = np.asarray(asserted.any(axis=0))
    if kind == "repeatedly":
        first, second, last = levels = in_windows(np.where(said, gaps, np.inf), length).min(axis=1)
    else:
        first, second, last = levels = in_windows(gaps, length).max(axis=1)
    earlier_fall, fall = -np.diff(np.log(levels), axis=0)
    is_sustained = (np.abs(fall) >= SUSTAINED * np.abs(earlier_fall)) & (fall * earlier_fall > 0)

    approached = (last == 0) & (second == 0 if kind == "eventually" else (first == 0) | (second == 0))
    if kind != "tends_to":
        approached &= ~_may_yet_break(entries, length)
    else:
        decays = is_sustained & (fall >= CLEAR_CHANGE) & (4 * last <= np.fmax.reduce(gaps))
        approached = (last == 0) | decays

    sides = np.where(asserted, by_row(np.asarray(excess(entries.bound), float)), 0)[:, -2 * length :]
    travel, span = np.abs(np.diff(sides, axis=1)).sum(axis=1), np.ptp(sides, axis=1)
    swings = (travel - np.abs(sides[:, -1] - sides[:, 0])).max(axis=0) > NO_CHANGE * last
    # One late excursion is no cycle, and nor is a last step down a stall.
    is_passing = np.where(swings, (travel < 3 * span).all(axis=0), gaps[-1] < last / 2)
    grows = is_sustained & (-fall > np.where(swings, np.log(2), NO_CHANGE))
    # A swing's least gap is a matter of luck, which only the same value in every window rules out.
    rise = NO_CHANGE if kind == "repeatedly" else np.inf
    is_level = (np.maximum(fall, fall + earlier_fall) < NO_CHANGE) & (np.maximum(-fall, -earlier_fall) < rise)
    creeps = is_sustained & (np.abs(fall) > ROUNDING_DRIFT)
    verdicts: np.ndarray = np.select(
        [
            ~said[-length:].any(axis=0),
            np.isnan(levels).any(axis=0),
            approached,
            grows,
            ~is_level | is_passing,
            swings,
            creeps,
        ],
        [SILENT, UNCLEAR, APPROACHED, DIVERGES, UNCLEAR, CYCLES, UNCLEAR],
        STALLS,
    )
    return Trend(verdicts, gaps, last)


def _may_yet_break(entries: Entries, length: int) -> np.ndarray:
    """Its room keeps shrinking by as much in each window, or it was broken until its sides underflowed."""
    room = np.where(entries.asserted, np.asarray(entries.room, float), np.inf).reshape(-1, *entries.asserted.shape[-2:])
    earlier_loss, loss = np.moveaxis(-np.diff(in_windows(room, length)[..., -1, :], axis=-2), -2, 0)
    is_steady = (np.diff(room[:, -3 * length :], axis=1) < 0).all(axis=1)
    is_seen = ~np.broadcast_to(entries.underflows, entries.asserted.shape).reshape(room.shape)
    last_seen = room.shape[1] - 1 - is_seen[:, ::-1].argmax(axis=1)
    was_broken = np.take_along_axis(entries.broken.reshape(room.shape), last_seen[:, None], axis=1)[:, 0]
    return np.asarray(((is_steady & (loss >= SUSTAINED * earlier_loss)) | (was_broken & ~is_seen[:, -1])).any(axis=0))


def is_brewing(log_x: np.ndarray, length: int) -> np.ndarray:
    """Whether a share is rising ever faster on this scale of time: however small, it will come to matter."""
    late = in_windows(log_x, length)[..., 1:, :, :]
    rises = late[..., -1, :] - late[..., 0, :]
    steady = (np.diff(late, axis=-2) >= 0).all(axis=(-2, -3))
    return (steady & (rises[..., 1, :] > np.maximum(1.2 * rises[..., 0, :], ROUNDING_DRIFT))).any(axis=0)


def is_turning(log_x: np.ndarray, times: np.ndarray, length: int, order: int) -> np.ndarray:
    """Whether a plunging share is being pulled back. From order 2 a faint pull beats any start, but takes its time."""
    turning, is_open = np.zeros(log_x[:, 0].shape, bool), log_x[:, -1] < np.minimum(2 * log_x[:, -length], -100)
    for degree in range(order, 1, -1):  # the highest derivative that is not 0 wins
        rows = np.linspace(-length, -1, degree + 1).astype(int)
        t = times[rows] / times[-1]
        weights = 1 / np.prod(t[:, None] - t + np.eye(degree + 1)[..., None], axis=1)  # of the divided difference
        terms = weights * log_x[:, rows]
        derivative, error = terms.sum(axis=1), np.abs(terms).sum(axis=1) * 1e-11
        turning |= is_open & (derivative > error)
        is_open &= np.abs(derivative) <= error
    return np.asarray(turning.any(axis=0))


def rarest_share(log_x: np.ndarray, length: int) -> np.ndarray:
    """The least share that may yet matter. One that lingers counts at its late size, one that dies at its top."""
    late = in_windows(log_x, length)
    before, now = late[:, 1].max(axis=1), late[:, 2].max(axis=1)
    is_dying = before - now > CLEAR_CHANGE + NO_CHANGE * np.abs(now)
    size = np.where(is_dying | (now == -np.inf), np.fmax.reduce(log_x, axis=1), np.maximum(before, now))
    return np.exp(np.where(size == -np.inf, 0, size).min(axis=0))
