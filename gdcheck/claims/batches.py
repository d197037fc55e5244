"""Checking a batch: all that float64 can say of it, and then the dearer looks at the few cases that are left open."""

from functools import partial

import numpy as np

from gdcheck.claims.between import look_between
from gdcheck.claims.catalogue import PACKAGE
from gdcheck.claims.checked_batch import CheckedBatch, Violation
from gdcheck.claims.claim import Claim
from gdcheck.claims.close_calls import CloseCalls
from gdcheck.claims.doubts import Doubt, shrunk_doubt
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import FAILED, HELD, SKIPPED, UNDECIDED, UNMET, UNSEEN, Judgement
from gdcheck.claims.long_run import follow
from gdcheck.claims.trends import APPROACHED, SILENT, UNCLEAR
from gdcheck.games.game import Game
from gdcheck.generators.draw import Choices, Draw
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver

CLOSE_CALLS = 16  # that a usual shard settles with more digits
REFINED = 16  # cases of a batch, or of each 500 in it, that are looked at between their outputs


class BatchChecker:
    """For the batches of one shard, which share its allowances."""

    def __init__(
        self,
        claim: Claim,
        game: Game | None = None,
        solver: Solver | None = None,
        close_calls: int = CLOSE_CALLS,
        spot_checks: int = 3,
        turn: int = 0,
    ) -> None:
        self.claim, self.game, self.solver = claim, game, solver or Solver()
        # The looks that only guard against a false "held" are spared on the catalogue's theorems, which have proofs.
        self.is_wary = not (claim.kind == "theorem" and str(claim.function.__module__).startswith(f"{PACKAGE}."))
        self.close_calls = CloseCalls(claim, game, self.solver, close_calls, spot_checks * self.is_wary, turn)
        self.doubts = 4  # how many more cases may be followed to the last effort
        self.sees_some = False  # then a case that is too faint to see is set aside, and another is drawn in its place

    @property
    def trouble(self) -> str | None:
        """Why a case could not be settled."""
        return self.close_calls.trouble

    def check(self, draw: Draw) -> CheckedBatch:
        return self.settle(self.screen(self.claim.generate(draw), draw.choices))

    def screen(self, case: Case, choices: Choices, solver: Solver | None = None) -> CheckedBatch:
        """All the work in float64. A case that is written out is about that very orbit, however chaotic."""
        judged = partial(judge, self.claim, solver=solver or self.solver, is_wary=self.is_wary)
        judgement, retimed = judged(case, trust_orbits=bool(choices.numbers)), {}
        if choices.open_times is not None and np.array_equal(choices.open_times, case.times):
            retimed = look_between(judged, case, judgement, REFINED * max(case.count // 500, 1))
        doubtful = self._follow_limits(case, judgement) if judgement.evaluation.limits else []
        self.sees_some |= HELD in judgement.outcomes
        is_open, is_replaced = judgement.outcomes == FAILED, judgement.unseen & self.sees_some
        outcomes = np.where(is_open, UNDECIDED, np.where(is_replaced, UNSEEN, judgement.outcomes))
        margins = np.where(outcomes == HELD, judgement.margins, np.nan)
        return CheckedBatch(case, choices, outcomes, margins, screening=judgement, retimed=retimed, doubtful=doubtful)

    def _follow_limits(self, case: Case, judgement: Judgement) -> list[int]:
        """Changes the outcomes in place. A case whose limits are unclear is too slow to judge."""
        evaluation, outcomes = judgement.evaluation, judgement.outcomes
        is_open = np.isin(outcomes, (FAILED, UNDECIDED)) & bool(evaluation.bounds)
        chosen = np.flatnonzero(~is_open & ~evaluation.unmet(case.count))
        if not len(chosen):
            return []
        verdicts, horizons = follow(self.claim, take(case, chosen), self.solver, self.is_wary)
        outcomes[chosen] = np.select(
            [verdicts == APPROACHED, verdicts > SILENT, outcomes[chosen] == HELD], [HELD, UNSEEN, HELD], UNMET
        )
        judgement.margins[chosen] = np.fmin(judgement.margins[chosen], 1)
        evaluation.times.append(np.zeros((1, case.count)))  # for the account of how far the cases reached
        evaluation.times[-1][0, chosen] = horizons
        return chosen[verdicts > UNCLEAR].tolist()

    def settle(self, batch: CheckedBatch) -> CheckedBatch:
        """Leaves alone a case that is no longer UNDECIDED."""
        screening, close_calls = batch.screening, self.close_calls
        assert screening
        close_calls.settle(batch, screening)
        close_calls.spot_check(batch, screening)
        self._settle_doubts(batch)
        if batch.violation:  # one is enough
            batch.outcomes[batch.unsettled] = SKIPPED
            return batch
        if screening.constants:
            close_calls.sharpen(batch, screening.constants)
        if np.any(batch.outcomes == UNDECIDED):
            # What stopped float64 is the cause. With more digits, such a case may merely run out of steps.
            first = [] if batch.unconfirmed else screening.evaluation.why_unknown()
            spent = "more cases need more digits than a run can afford" if close_calls.allowance <= 0 else None
            close_calls.trouble = next(filter(None, [*first, close_calls.trouble, *screening.troubles, spent]), None)
        return batch

    def _settle_doubts(self, batch: CheckedBatch) -> None:
        for b in batch.doubtful[:2]:
            if batch.violation or self.doubts <= 0:
                return
            self.doubts -= 1
            case, found = shrunk_doubt(self.claim, batch.one(b), batch.choices.of_case(b), self.game, self.solver)
            if isinstance(found, Doubt):
                with np.errstate(all="ignore"):
                    batch.violation = Violation(case, found.run.inquiry.judgement(), found)
                batch.outcomes[b], batch.margins[b] = FAILED, np.fmin(batch.violation.confirmation.margins[0], 0)
            elif found == APPROACHED:
                batch.outcomes[b], batch.margins[b] = HELD, 1
