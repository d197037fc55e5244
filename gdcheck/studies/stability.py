"""The linear stability of a rest point, under any dynamics, in that dynamics' own state space.

A state often has directions that mean nothing: a constant added to all scores, or a step off the simplex. So the
Jacobian is cut down to what a change of the start can reach and the shares can show (Kalman's minimal realisation).
Where zero shares stay zero they have no finite state, and each unused action is let in at a tiny share instead.
"""

import functools
from collections.abc import Callable

import numpy as np

from gdcheck.games.game import Game
from gdcheck.games.restricted import payoff_vectors
from gdcheck.studies.flow import LATER, Flow

STABLE, FROM_REST, UNSTABLE, NEUTRAL = "stable", "stable from rest", "unstable", "neutral"
KINK, TIMED = "kink", "depends on time"
STEP = 1e-6  # of finite differences
UNSEEN = 1e-7  # a coupling that is this much weaker than the strongest is taken for an error of those differences


@np.errstate(all="ignore")
def stability(game: Game, face: Flow, whole: Flow, z: np.ndarray, h: float) -> tuple[str, list[complex]]:
    """Of the state z on a face, with the eigenvalues (a map's multipliers), the leading one first."""
    discrete, x = face.case.discrete, face.shares(z)
    if _depends_on_time(whole):
        return TIMED, []
    verdict, values = _within_face(face, z, x)
    invaders = _invaders(game, whole, x, ~face.in_play, h)
    rates = [rate for rate, _ in invaders if rate is not None]
    values = sorted([*values, *map(complex, rates)], key=lambda v: (-(abs(v) if discrete else v.real), -v.imag))
    if any(growth > 0 for _, growth in invaders):
        return UNSTABLE, values
    if verdict == STABLE and any(growth == 0 for _, growth in invaders):
        return NEUTRAL, values
    return FROM_REST if verdict == STABLE and len(rates) < len(invaders) and whole.depth > 1 else verdict, values


@functools.lru_cache(1)
def _depends_on_time(flow: Flow) -> bool:
    z = flow.start(flow.random_shares(2))
    z = z + 1e-3 * np.random.default_rng(0).uniform(size=z.shape)  # in motion, so that a friction shows
    return not np.array_equal(flow.advance(z), flow.advance(z, 3 * LATER), equal_nan=True)


def _within_face(flow: Flow, z: np.ndarray, x: np.ndarray) -> tuple[str, list[complex]]:
    moves = _along_the_face(flow, x)
    if not moves.size:
        return STABLE, []
    (slopes, bend), (finer, less_bend) = (_differences(flow.advance, z, step) for step in (8 * STEP, STEP))
    size = np.abs(finer).max()
    noise = UNSEEN * np.nanmax(np.r_[size, flow.usual_speeds])
    # Where the field is smooth, the slopes on the two sides draw together with the step. Across a jump, both grow.
    is_bent, jumps = less_bend > max(bend / 3, noise), size > max(1.5 * np.abs(slopes).max(), noise)
    if not np.isfinite(slopes + finer).all() or is_bent or jumps:
        return KINK, []
    reach = flow.start(x + STEP * moves) - flow.start(x - STEP * moves * (x > 0).all(where=flow.in_play[:, None]))
    left, right = _minimal(slopes, reach, _differences(flow.shares, z, STEP)[0])
    values = np.linalg.eigvals(left @ finer @ right)

    def growth(jacobian: np.ndarray) -> float:
        own = np.linalg.eigvals(left @ jacobian @ right)
        return float(np.abs(own).max() - 1 if flow.case.discrete else own.real.max())

    # A repeated eigenvalue moves far under a small error, so the error is tried out, not estimated.
    error = 10 * np.abs(slopes - finer) + 1e-9 * np.abs(finer).max(axis=1, keepdims=True)
    trials = np.random.default_rng(0).normal(size=(8, *error.shape))
    lead = growth(finer)
    doubt = 2 * max(abs(growth(finer + error * trial) - lead) for trial in trials) + 1e-8 * np.abs(values).max()
    values = np.where(abs(values.real) > doubt, values.real, 0) + 1j * np.where(
        abs(values.imag) > doubt, values.imag, 0
    )
    return NEUTRAL if abs(lead) <= doubt else UNSTABLE if lead > 0 else STABLE, values.tolist()


def _along_the_face(flow: Flow, x: np.ndarray) -> np.ndarray:
    """As columns: moves from each player's largest share to each other one in play, in proportion to that one."""
    moves, first = [], 0
    for m in flow.case.sizes:
        top = first + int(x[first : first + m].argmax())
        for a in range(first, first := first + m):
            if a != top and flow.in_play[a]:
                moves.append(np.bincount([a, top], [1, -1], len(x)) * (x[a, 0] or 1))
    return np.array(moves).T


def _differences(f: Callable[[np.ndarray], np.ndarray], z: np.ndarray, step: float) -> tuple[np.ndarray, float]:
    """The Jacobian, and how far the slopes on the two sides differ."""
    steps = step * np.maximum(np.abs(z[:, 0]), 1)
    values = f(np.hstack([z, z + np.diag(steps), z - np.diag(steps)]))
    ahead, behind = np.split((values[:, 1:] - values[:, :1]) / np.r_[steps, -steps], 2, axis=1)
    return (ahead + behind) / 2, np.abs(ahead - behind).max()


def _minimal(jacobian: np.ndarray, reach: np.ndarray, shown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Matrices that cut the Jacobian down from the left and from the right."""
    right = _invariant_span(jacobian, reach)
    right = right @ _invariant_span((right.T @ jacobian @ right).T, (shown @ right).T)
    return right.T, right


def _invariant_span(matrix: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the least space that holds the vectors and that the matrix maps to itself."""
    basis, scale = np.zeros((len(matrix), 0)), 1.0
    vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=0), 1e-300)
    while vectors.size and len(basis.T) < len(basis):
        directions, sizes, _ = np.linalg.svd(vectors - basis @ (basis.T @ vectors), full_matrices=False)
        fresh = directions[:, sizes > 100 * UNSEEN * scale]
        basis, vectors = np.hstack([basis, fresh]), matrix @ fresh
        scale = float(np.linalg.norm(np.abs(matrix) @ np.abs(fresh)))
    return basis


def _invaders(game: Game, whole: Flow, x: np.ndarray, unused: np.ndarray, h: float) -> list[tuple[float | None, int]]:
    """For each unused action, its eigenvalue if it has one, and whether it grows (1), dies out (-1) or neither (0)."""
    if not unused.any():
        return []
    shares = np.split(x[:, 0], np.cumsum(game.shape)[:-1])
    gaps = np.concatenate([u - u @ own for u, own in zip(payoff_vectors(game, shares), shares)])
    tied = np.abs(gaps) <= 1e-12 * np.abs(game.payoffs).max()
    z = whole.settled(x + unused[:, None] * np.array([1e-12, 1e-15, 1e-18, 1e-4]), h)
    before, discrete = np.log(whole.shares(z)), whole.case.discrete
    pushed = np.log(whole.steps(z, h)) - before
    if discrete:
        rates = np.log(whole.shares(whole.advance(z))) - before
    else:
        move = 1e-4 * h * whole.advance(z)
        rates = np.log(whole.shares(z + move) / whole.shares(z - move)) / (2e-4 * h)
    found: list[tuple[float | None, int]] = []
    for a in np.flatnonzero(unused):
        rate, rarer = rates[a, :2]
        is_visible = abs(rate) > (faint := 1e-8 / (1 if discrete else h))
        trends = [_trend(rates[a], faint), *(_trend(step, 1e-8) for step in pushed[:, a] if not is_visible)]
        if trend := next(filter(None, trends), 0):
            found.append((None, trend))
        elif is_visible and abs(rate - rarer) < 1e-3 * abs(rate):
            found.append((np.exp(rarer) if discrete else rarer, int(np.sign(rate))))
        elif tied[a] and not is_visible:
            found.append((float(discrete), 0))
        else:  # it has no rate of its own, so the first step that moves it tells
            moved = [rate] if is_visible else [step for step in pushed[:, a, -1] if abs(step) > 1e-14]
            found.append((None, int(np.sign(moved[0])) if moved else 0))
    return found


def _trend(growth: np.ndarray, faint: float) -> int:
    """At ever rarer shares: 1 if it rises without bound, as a term in log x makes it, -1 if it so falls, and else 0."""
    first, second = np.diff(growth[:3])
    return int(np.sign(second)) if abs(second) > max(abs(first) / 2, faint) else 0
