"""The last word on one case: its judgement at 50 digits, or at as many more as it takes."""

from gdcheck.claims.claim import Claim
from gdcheck.claims.judge import FAILED, UNDECIDED, Judgement, judge
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.precise import Digits

DIGITS = 50
MOST_DIGITS = 200
STEPS = 3_000


def confirm(claim: Claim, case: Case, digits: int = DIGITS, steps: int = STEPS) -> Judgement:
    """Doubling the digits makes a step about four times dearer, so it leaves a quarter of the steps."""
    if 2 * digits > MOST_DIGITS:
        return judge(claim, case, Solver(Digits(digits, steps)))
    try:
        judgement = judge(claim, case, Solver(Digits(digits, steps)))
    except ZeroDivisionError:  # by a difference, perhaps, that more digits resolve
        return confirm(claim, case, 2 * digits, steps // 4)
    if judgement.outcomes[0] == FAILED or not judgement.imprecise or judgement.evaluation.unfinished(1)[0]:
        return judgement
    finer = confirm(claim, case, 2 * digits, steps // 4)
    return judgement if finer.outcomes[0] == UNDECIDED and finer.evaluation.unfinished(1)[0] else finer
