"""From a failing case to a finding: confirmed, shrunk, classified and diagnosed."""

import contextlib
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.campaign.distinct import fingerprints
from gdcheck.claims.shrink import Shrinker
from gdcheck.games.game import Game
from gdcheck.generators.draw import Choices, ReplayDraw
from gdcheck.implementations.bench import Bench, Comparison, OutOfTime
from gdcheck.implementations.causes import numerical_cause
from gdcheck.implementations.contracts import Check, Trial, near_misses
from gdcheck.implementations.diagnosis import diagnose
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case

_CRASHES = {
    "raised": "It raises an error",
    "hung": "It hangs, or needs a longer --call-time",
    "died": "Its process dies",
    "malformed": "Its answer is malformed",
    "mutated": "It modifies its arguments",
}


@dataclass
class Finding:
    trial: Trial
    verdict: str  # wrong, unstable or crashed
    diagnosis: str | None = None
    earlier: list[Case] = field(default_factory=list)  # calls that must come first for it to fail


def classify(trial: Trial, bench: Bench) -> Finding:
    outcome = trial.worst.outcome
    if cause := numerical_cause(trial.worst, bench):
        return Finding(trial, "unstable", cause)
    if outcome.status != "ok":
        return Finding(trial, "crashed", f"{_CRASHES[outcome.status]}: {outcome.message}")
    return Finding(trial, "wrong")


@dataclass
class Inquiry:
    check: Check
    bench: Bench
    game: Game | None
    seconds: float  # for shrinking, and again for the diagnosis

    def pursue(self, first: Finding, choices: Choices | None, history: list[Case]) -> Finding:
        """`choices` are None for a saved case, which is small already. `history` holds the last calls before it."""
        bench, finding = self.bench, first
        if choices:
            bench.deadline = time.monotonic() + self.seconds
            small, choices = self._shrunk(first.trial, choices)
            bench.deadline = np.inf
            finding = first if small is first.trial else classify(small, bench)
        if finding.verdict == "unstable" or finding.trial.worst.outcome.status not in ("ok", "raised"):
            return finding
        if not self._fails_after([], finding.trial):
            return self._with_history(finding, first, history)
        if finding.verdict == "wrong":
            bench.deadline = time.monotonic() + self.seconds
            finding.diagnosis = diagnose(finding.trial.worst, self.check, choices or Choices({}, {}), bench)
        return finding

    def _shrunk(self, first: Trial, choices: Choices) -> tuple[Trial, Choices]:
        trials: dict[int, Trial | None] = {}

        def still_fails(case: Case) -> Trial | None:
            if (key := int(fingerprints(case)[0])) not in trials:
                trials[key] = None
                with contextlib.suppress(OutOfTime):
                    trial = self.check.examine(case, self.bench)
                    trials[key] = trial if trial and trial.failed and _alike(trial.worst, first.worst) else None
            return trials[key]

        def fails(case: Case) -> np.ndarray:
            if time.monotonic() > self.bench.deadline:
                shrinker.budget = 0
                return np.zeros(case.count, bool)
            return np.array([bool(still_fails(take(case, [b]))) for b in range(case.count)])

        # Whole payoffs come first, in case a slow target leaves time for little else.
        plain = {name: n for name, n in choices.numbers.items() if not name.startswith(("payoffs grain", "scale"))}
        whole = ReplayDraw(choices._replace(numbers=plain), 1, self.game)
        if still_fails(self.check.generate(whole)):
            choices = whole.choices
        generator: Any = self.check
        shrinker = Shrinker(generator, fails, self.game, fresh=4)
        return trials.get(int(fingerprints(shrinker.shrink(choices))[0])) or first, shrinker.best

    def _fails_after(self, earlier: list[Case], trial: Trial) -> bool:
        """In a new process."""
        self.bench.runner.close()
        for case in earlier:
            self.bench.ask(case)
        again = self.bench.compare(trial.worst.case)
        return not again or again.failed

    def _with_history(self, small: Finding, first: Finding, history: list[Case]) -> Finding:
        for finding, earlier in ((small, near_misses(small.trial.worst.case)), (first, history)):
            if self._fails_after(earlier, finding.trial):
                return Finding(finding.trial, finding.verdict, "Its answer depends on earlier calls.", earlier)
        return Finding(first.trial, first.verdict, "The same call does not always give the same answer.")


def _alike(later: Comparison, first: Comparison) -> bool:
    """The same kind of failure, and as plain to see: a witness that only just fails convinces nobody."""
    same_kind = later.outcome.status == first.outcome.status
    return same_kind and later.ratio >= min(first.ratio, 4) and later.error >= min(first.error / 4, 0.01)
