"""Claims with known outcomes, which the tests hand to `gdcheck run`."""

import os
import signal
from pathlib import Path

import numpy as np

from gdcheck import assume, at_least, at_most, conjecture, equal, generators, refuted
from gdcheck.generators.draw import Choices, ReplayDraw
from gdcheck.maths import dot


def small(draw):
    return generators.higher_order(draw, players=[2], actions=[2, 3])


@conjecture(given=small)
def true(case, solve):
    """Shares sum to 1."""
    return equal(solve(case).x[0].sum(axis=0), 1)


@conjecture(given=generators.strictly_dominated)
def false(case, solve):
    """The odds of <b>p</b> over [red]q & co never fall."""
    odds = dot(case.p - case.q, solve(case).log_x[case.k])
    return at_least(odds, odds[:1])


@conjecture(given=small)
def false_only_in_float64(case, solve):
    """Adding and taking away a large number changes nothing."""
    share = case.x0[0][0]
    large = 2.0**30 * ((np.abs(share - 0.3) < 0.004) + 0 * share)
    return equal(share + large - large, share)


@conjecture(given=small)
def never_a_number(case, solve):
    return at_most(np.log(-case.x0[0][0]), 0)


@conjecture(given=small)
def never_applies(case, solve):
    yield assume(case.x0[0][0] > 2)
    yield at_most(case.x0[0][0], -1)


def one_of_five(draw):
    return small(ReplayDraw(Choices({}, {}), 1)).replace(value=draw.integers("value", 1, 5))


@conjecture(given=one_of_five)
def few_cases(case, solve):
    return at_least(case.value, 1)


@refuted(witness=small, source="nowhere")
def expected_to_fail_and_does_not(case, solve):
    return at_most(case.x0[0][0], 1)


@conjecture(given=small)
def kills_its_worker_once(case, solve):
    if (fuse := os.environ.get("FUSE")) and Path(fuse).exists():
        Path(fuse).unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    return at_most(solve(case).x[0][0], 1)
