"""Showing that a failure is numerical, by experiments: something that leaves the equations alone must cure it."""

import contextlib
from collections.abc import Callable

import numpy as np

from gdcheck.implementations.checks import truth
from gdcheck.implementations.checks.accuracy import GROSS, PART, unit
from gdcheck.implementations.checks.comparison import Comparison
from gdcheck.implementations.checks.session import Declined, Session
from gdcheck.implementations.checks.truth import at_times, distance, lifted, slowed, tables, with_tables
from gdcheck.implementations.diagnosis.known_faults import REPELS
from gdcheck.orbits.case import Case

Examine = Callable[[Case], Comparison]


def nearby(case: Case, rng: np.random.Generator, least: float, most: float) -> Case:
    """Each share times a random factor, and back on the simplex."""
    x = np.concatenate(case.x0)
    x0 = truth.normalised(case, x * rng.uniform(least, most, x.shape))
    velocity = case.velocity and tuple(v * w / (x + (x == 0)) for v, w, x in zip(case.velocity, x0, case.x0))
    return case.replace(x0=x0, velocity=velocity and tuple(v - x * v.sum(axis=0) for v, x in zip(velocity, x0)))


def breakdown(failure: Comparison, examine: Examine) -> str | None:
    """Why it gave no numbers, if it is right on a tamer problem."""
    case, u = failure.case, tables(failure.case)
    plain = lifted(case)
    tamer = {
        f"when payoffs are {'negative' if u.min() < 0 else 'large'}; adding a constant to them cures it": plain,
        "when payoffs differ much; scaling them down cures it": with_tables(plain, tables(plain) / max(np.ptp(u), 1)),
    }
    if failure.observed is not None:
        tamer["when a share is zero or tiny"] = case.replace(x0=tuple((x + 1 / len(x)) / 2 for x in case.x0))
    for words, other in tamer.items():
        with contextlib.suppress(Declined):
            if not examine(other).failed:
                return f"{symptom(failure)} {words}.{f' {REPELS}' * ('negative' in words and len(case.times) > 1)}"
    return None


def instability(failure: Comparison, session: Session) -> str | None:
    """Why an orbit is far off, although short and easy ones are accurate."""
    case, error, warned = failure.case, min(failure.error, 1), failure.outcome.warnings
    if _off(session.ask(lifted(case))[0], failure.right) < error / 16:
        negative = bool(tables(case).min() < 0)
        cause = f"when payoffs are {'negative' if negative else 'large'}; adding a constant to them cures it."
        return f"{symptom(failure)} {cause}{f' {REPELS}' * negative}"
    if tables(case).max() < 0 and not is_on_simplex(failure):  # where a constant would change the dynamics
        return f"{symptom(failure)} when payoffs are negative. {REPELS}"
    if warned:
        return f"{symptom(failure)}, with the warning: {warned[0]}"
    if _off(_on_finer_grid(case, session), failure.right) < error / 16:
        return f"{symptom(failure)}, and not with more output times: it gives up between two far apart."
    if not is_on_simplex(failure):
        return f"{symptom(failure)}, although it is right over short times."
    rng = np.random.default_rng(0)
    for _ in range(6):  # each has about an even chance to fall on the other side of a saddle
        if _off(session.ask(nearby(case, rng, 1 - 1e-13, 1 + 1e-13))[0], failure.observed) > error / 10:
            return f"{symptom(failure)}, although it is right over short times: its own rounding errors grow."
    return None


def is_the_solvers(failure: Comparison, session: Session, is_gross: bool) -> bool:
    """Whether other steps change the answer by some part of its error. Wrong equations give the same answer."""
    case, times, error = failure.case, failure.case.times[:, 0], min(failure.error, 1)
    if _depends_on_the_clock(case, session):
        return False
    part = 0.02 if is_gross else 0.001
    longer = session.ask(at_times(case, np.r_[times, 2 * times[-1] - times[-2]]))[0]
    for answer in _on_finer_grid(case, session), None if longer is None else longer[:, :-1]:
        if _off(answer, failure.observed) > part * error:
            return True
    if not (slow := slowed(case, 8 if times[-1] <= 16 else 2)):
        return not (is_gross or case.discrete)  # the other two change little for a solver with error control
    answer = session.ask(slow)[0]  # far worse, if its equations depend on the time
    return _off(answer, failure.observed) > part * error and (case.order > 1 or _off(answer, failure.right) < 4 * error)


def _depends_on_the_clock(case: Case, session: Session) -> bool:
    """Whether the orbit's first stretch is right, and plainly off when it is slowed to last as long as the whole.

    That is no harder for any solver, unless higher derivatives then fall below its absolute tolerance.
    """
    if case.order > 1 or case.discrete or not (met := session.settings.met):
        return False
    factor = 2.0 ** np.ceil(np.log2(max(truth.pace(case, case.times.max()) * case.times.max(), 1)))
    stretch = case.replace(times=case.times / factor)
    if not (slow := slowed(stretch, factor)):
        return False
    right, plain = truth.right_answer(stretch), max(GROSS * unit(met), PART)
    return _off(session.ask(stretch)[0], right) < unit(met) and plain < _off(session.ask(slow)[0], right) < np.inf


def _off(answer: np.ndarray | None, other: np.ndarray | None) -> float:
    return np.inf if answer is None or other is None else float(distance(answer, other).max())


def _on_finer_grid(case: Case, session: Session) -> np.ndarray | None:
    times = case.times[:, 0]
    split = 1 if case.discrete else 2 ** max(int(np.log2(1024 / len(times))), 1)
    fine = np.interp(np.arange((len(times) - 1) * split + 1) / split, np.arange(len(times)), times)
    answer = session.ask(at_times(case, fine))[0]
    return None if answer is None else answer[:, ::split]


def is_on_simplex(failure: Comparison) -> bool:
    if failure.observed is None:
        return False
    sums = np.array([x.sum(axis=0) for x in truth.by_player(failure.case, failure.observed)])
    return bool(max(np.abs(sums - 1).max(), -failure.observed.min()) <= failure.allowance.max())


def symptom(failure: Comparison) -> str:
    if failure.observed is None:
        return f"Its equations are right, but it breaks down ({failure.outcome.message})"
    if failure.error == np.inf:
        return "Its equations are right, but it returns NaN or infinite numbers"
    leaves = "leaves the simplex and " * (not is_on_simplex(failure))
    return f"Its equations are right, but it {leaves}errs by {failure.error:.2g}"
