"""The last word on one case: its judgement at 50 digits, or at as many more as it takes."""

import math

import numpy as np

from gdcheck.claims.claim import Claim
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import FAILED, UNDECIDED, Judgement
from gdcheck.maths.trees import flatten
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.precise import Digits

DIGITS = 50
MOST_DIGITS = 200
STEPS = 3_000  # for two players with two actions


def payoff_entries(case: Case) -> int:
    return len(case.sizes) * math.prod(case.sizes) if len(case.sizes) > 1 else case.sizes[0] ** 2


def step_cost(case: Case) -> float:
    """With many digits, against two players with two actions."""
    return max((payoff_entries(case) + 8 * sum(case.sizes)) / 40, 1)


def affordable_steps(case: Case) -> int:
    """So many take about ten seconds at 50 digits."""
    return max(int(STEPS / step_cost(case)), 64)


def _span(case: Case) -> float:
    """The decades from the smallest payoff to the largest."""
    arrays: list[np.ndarray] = []
    flatten(case.payoffs, arrays)
    sizes = np.abs(np.concatenate([np.zeros(1), *(np.ravel(array) for array in arrays)]))
    return float(np.ptp(np.log10(sizes[sizes > 0]))) if sizes.any() else 0


def confirm(claim: Claim, case: Case, digits: int = DIGITS, steps: int | None = None) -> Judgement:
    """Doubling the digits makes a step about four times dearer, so it leaves a quarter of the steps."""
    steps = affordable_steps(case) if steps is None else steps
    if digits / 2 < _span(case) and 2 * digits <= MOST_DIGITS:  # both precisions would lose a payoff alike, and agree
        return confirm(claim, case, 2 * digits, steps // 4)
    judgement = judge(claim, case, Solver(Digits(digits, steps)))
    is_final = judgement.outcomes[0] == FAILED or not judgement.imprecise or judgement.evaluation.unfinished(1)[0]
    if is_final or 2 * digits > MOST_DIGITS:
        return judgement
    finer = confirm(claim, case, 2 * digits, steps // 4)
    return judgement if finer.outcomes[0] == UNDECIDED and finer.evaluation.unfinished(1)[0] else finer
