"""The two questions that are asked of a target: are its equations right, and how accurate is it?

A solver's error vanishes as the time or the step goes to 0. That of a wrong equation stays the same part of the
motion, however the problem is put. So the first question needs no tolerance.
"""

import contextlib
from dataclasses import replace

import numpy as np

from gdcheck.implementations.calling.protocol import Target
from gdcheck.implementations.checks.accuracy import PART, expect_orbit, rounding_noise, unit
from gdcheck.implementations.checks.comparison import Comparison
from gdcheck.implementations.checks.session import Declined, Session
from gdcheck.implementations.checks.truth import at_times, pace, right_answer, slowed, tables
from gdcheck.orbits.case import Case

SLACK = 1e-4  # of a share: an error that is no sign of anything, however little the share moves
TINY = 1e-6  # a share that error control does not see
SHORTER = (1, 2**-4, 2**-8, 2**-12)  # what the payoffs do, against what they do in the whole problem


def needs_solver(target: Target, case: Case) -> bool:
    return target.takes_times and not case.discrete


def expect_accuracy(target: Target, case: Case, tolerance: float) -> tuple[Case, np.ndarray, np.ndarray]:
    """The case, shortened if need be, its right answer and the allowance."""
    if not target.takes_times:
        case, right, _ = expect_equations(target, case)
        size = max(np.abs(right).max(), 0 if case.discrete else np.abs(tables(case)).max())
        jumps = rounding_noise(case, False) > PART * size
        return case, right, unit(tolerance) / 8 * size + np.where(jumps, np.inf, 0)
    if not (expected := expect_orbit(case, tolerance, pace(case, max(case.times.max(), 2)))):
        raise Declined("none of its cases can be judged at this tolerance")
    return expected[0], right_answer(expected[0]), expected[1]


def accuracy(case: Case, session: Session, tolerance: float) -> Comparison:
    case, right, allowance = expect_accuracy(session.target, case, tolerance)
    return Comparison(case, right, allowance + min(session.settings.rounding, 1e-6), *session.ask(case))


def expect_equations(target: Target, case: Case) -> tuple[Case, np.ndarray, np.ndarray]:
    """Each share may be off by a small part of its own motion, or of the others' if that is scaled to its size."""
    right, x = right_answer(case, target.takes_times), np.concatenate(case.x0)[..., 0]
    if not np.isfinite(right).all() or (target.takes_times and right.min() < -1e-15):
        raise Declined("the dynamics are not defined on its cases, or leave the simplex")
    motion = np.abs(right - x * (target.takes_times or case.discrete))
    unseen = SLACK * x + (x < TINY) * x / 4
    noise = unseen if needs_solver(target, case) else rounding_noise(case, target.takes_times)
    return case, right, PART * (motion + x * motion.max()) + noise


def equations(case: Case, session: Session) -> Comparison:
    """The case is a short one. The comparison fails only if no way of putting it makes the error vanish or change."""
    case, right, allowance = expect_equations(session.target, case)
    rounding = session.settings.rounding * max(1, np.abs(tables(case)).max() * (session.settings.decimals is None))
    first = Comparison(case, right, allowance + rounding, *session.ask(case))
    if not (needs_solver(session.target, case) and first.failed and first.outcome.status in ("ok", "mutated")):
        return first
    x, horizon = np.concatenate(case.x0)[..., 0], case.times.max()
    allowed = allowance[:, -1:] - SLACK * x
    if first.ratios[:, -1].max() <= 1:  # only its first row is off, or it changed its arguments
        return first

    def ask(problem: Case, part: float) -> Comparison:
        problem = at_times(problem, [0, problem.times.max() * part ** (1 / case.order)])
        return Comparison(problem, right_answer(problem), part * allowed + rounding, *session.ask(problem))

    ladder = []
    for part in (part for part in SHORTER if part == 1 or part * allowed.max() > 4 * rounding):
        ladder.append(ask(case, part) if part < 1 else first)
        if ladder[-1].ratio <= 1:
            return ladder[-1]
    best = min(ladder, key=lambda rung: rung.ratio)
    shown = next(rung for rung in ladder if rung.ratio <= 1.5 * best.ratio)  # the longest is the plainest to see
    if (answer := best.observed) is None or best.ratio == np.inf:
        return shown

    def changed(times: np.ndarray, row: int) -> Comparison | None:
        """The answer at the same time among other times, if that is another answer."""
        observed, outcome = session.ask(at_times(case, best.case.times.max() * times))
        other = replace(best, observed=observed if observed is None else observed[:, [0, row]], outcome=outcome)
        return None if replace(other, right=answer).ratio < best.ratio / 4 else other

    if changed(np.arange(2), 1):  # it keeps state, which no solver does
        return shown
    others = [changed(np.arange(4), 1), changed(np.linspace(0, 1, 65), 64)]
    if others[1].ratio > 1 if others[1] else len(ladder) < 3:  # rounding may have cut the ladder short
        with contextlib.suppress(Declined):
            others.append(changed(np.linspace(0, 1, 4097), 4096))
    # A step that ignores the output times goes to 0 only if the game is slowed.
    if session.settings.has_hidden_step and not any(other and other.ratio <= 1 for other in others):
        slow = slowed(case, max(2 ** np.ceil(np.log2(32 / horizon)), 8))
        if slow and (again := ask(slow, 1)).ratio < best.ratio / 4:
            others.append(again)
        elif not slow and ladder[-1].ratio > 1.5 * best.ratio:  # no limit is to be seen
            others.append(best)
    least = min(filter(None, others), key=lambda other: other.ratio, default=None)
    if least is None:
        return shown
    # The error is the solver's. In a share that error control does not see, it is then no floor and no cut.
    least = replace(least, allowance=least.allowance + TINY * (x < TINY))
    return replace(least, decided=least.ratio <= 1)


def has_hidden_step(case: Case, session: Session) -> bool:
    """Whether it draws a straight line, or none, over a time that is shorter than any usual step."""
    case = at_times(case, np.r_[0, 2**-20 + np.arange(3) / 2**11])
    answer, bend = session.ask(case)[0], np.diff(right_answer(case)[:, 1:], 2)
    return answer is not None and np.abs(np.diff(answer[:, 1:], 2)).max() < np.abs(bend).max() / 10 > 1e-12
