"""From a failing case to a finding: shrunk, given a verdict, and explained if a known fault predicts fresh answers."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gdcheck.campaign.distinct import fingerprints
from gdcheck.campaign.shard import OutOfTime
from gdcheck.claims.shrink import Shrinker
from gdcheck.errors import NotApplicable
from gdcheck.games.game import Game
from gdcheck.generators.draw import Choices, RandomDraw, ReplayDraw
from gdcheck.implementations.checks import questions
from gdcheck.implementations.checks.accuracy import GROSS, PART, fitting_tolerance, unit
from gdcheck.implementations.checks.comparison import Comparison
from gdcheck.implementations.checks.contracts import ACCURACY, EQUATIONS, MARGIN, Check, checks_of, near_misses
from gdcheck.implementations.checks.session import Declined, Session
from gdcheck.implementations.checks.truth import by_player, right_answer, tables, with_tables
from gdcheck.implementations.diagnosis import numerical
from gdcheck.implementations.diagnosis.fitting import Fit, fits
from gdcheck.implementations.diagnosis.known_faults import known_faults
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case

FRESH, FRESH_FAILING = 30, 5  # cases to draw, and failures among them that a known fault must predict

_CRASHES = {
    "raised": "It raises an error",
    "hung": "It hangs, or needs a longer --call-time",
    "died": "Its process dies",
    "malformed": "Its answer is malformed",
    "mutated": "It modifies its arguments",
}


@dataclass
class Finding:
    seen: Comparison
    verdict: str  # wrong, crashed, unstable or inexact
    diagnosis: str | None = None
    fitting_tolerance: float | None = None
    earlier: list[Case] = field(default_factory=list)  # calls that must come first for it to fail


@dataclass
class Inquiry:
    check: Check
    session: Session
    game: Game | None = None

    def examine(self, case: Case) -> Comparison:
        return self.check.examine(case, self.session)

    def is_luck(self, seen: Comparison) -> bool:
        """Error control is now and then fooled by one step. That is slight, and nearby cases do not share it."""
        is_measured = self.check.question == ACCURACY and self.session.settings.roughest
        has_solver = self.check.question != EQUATIONS and questions.needs_solver(self.session.target, seen.case)
        if is_measured or not has_solver or seen.ratio > 100 or seen.outcome.status != "ok":
            return False
        rng, failing = np.random.default_rng(0), 0
        for _ in range(4):
            case = numerical.nearby(seen.case, rng, 0.8, 1.25)
            with contextlib.suppress(Declined):
                failing += self.examine(case.replace(times=case.times * rng.integers(15, 18) / 16)).failed
        return failing < 3

    def classify(self, seen: Comparison) -> Finding:
        session, settings, outcome = self.session, self.session.settings, seen.outcome
        is_orbit = self.check.question != EQUATIONS and session.target.takes_times
        no_numbers = seen.error == np.inf and not np.isnan(seen.right).any()
        if no_numbers and outcome.status != "died" and (cause := numerical.breakdown(seen, self.examine)):
            return Finding(seen, "unstable", cause)
        if seen.observed is None or seen.ratio <= 1:
            return Finding(seen, "crashed", f"{_CRASHES[outcome.status]}: {outcome.message}")
        if (
            self.check.question == EQUATIONS
            or np.isnan(seen.right[seen.ratios > 1]).any()
            or self._wrong_on_the_way(seen)
        ):
            return Finding(seen, "wrong")
        # A solver's errors are of one size on all problems. What is far beyond that size has another cause.
        needed = unit(self.check.tolerance(settings)) * seen.ratio
        is_gross = not settings.met or needed > GROSS * unit(settings.met) or seen.error > 1000 * unit(settings.met)
        suspect = no_numbers or (settings.met and (is_gross or outcome.warnings))
        if is_orbit and suspect and (cause := numerical.instability(seen, session)):
            return Finding(seen, "unstable", cause)
        is_plain = seen.error > max(PART, 2 * settings.rounding)
        if is_orbit and is_plain and not numerical.is_the_solvers(seen, session, is_gross):
            return Finding(seen, "wrong")
        is_measured = self.check.question == ACCURACY and settings.roughest
        return Finding(seen, "inexact", None, settings.met if is_measured else fitting_tolerance(MARGIN * needed))

    def _wrong_on_the_way(self, seen: Comparison) -> bool:
        case, short = seen.case, checks_of(self.session.target)[0]
        if not questions.needs_solver(self.session.target, case):
            return False
        for x in right_answer(case.replace(times=np.linspace(0, 0.75, 4)[:, None] * case.times.max())).T:
            piece = case.replace(x0=by_player(case, x[:, None, None]), derivatives=None, velocity=None)
            with contextlib.suppress(Declined):
                found = np.isfinite(x).all() and x.min() > 1e-6 and short.examine(short.posed(piece), self.session)
                if found and found.failed and found.error < np.inf:
                    return True
        return False

    def pursue(self, first: Finding, choices: Choices | None, history: list[Case], seconds: float) -> Finding:
        """`choices` are None for a saved case, which is small already. `history` holds the last calls before it.

        Shrinking gets `seconds`, and so does the search for a known fault.
        """
        session, finding = self.session, first
        if choices:
            session.deadline = time.monotonic() + seconds / (1 if first.verdict == "wrong" else 3)
            small, choices = self._shrunk(first.seen, choices)
            session.deadline = np.inf
            finding = first if small is first.seen else self.classify(small)
            if first.verdict == "inexact" or finding.verdict == "inexact":
                finding = replace(first, seen=small) if finding.verdict == first.verdict else first
        # An orbit that stays on the simplex and is cured by other payoffs may yet have them wrong.
        may_be_wrong = "payoffs are" in (finding.diagnosis or "") and numerical.is_on_simplex(finding.seen)
        is_explained = finding.verdict == "unstable" and not may_be_wrong
        if is_explained or finding.seen.outcome.status not in ("ok", "raised", "mutated"):
            return finding
        if finding.verdict != "inexact" and not self._fails_after([], finding.seen):
            for found, earlier in ((finding, near_misses(finding.seen.case)), (first, history)):
                if self._fails_after(earlier, found.seen):
                    return replace(found, diagnosis="Its answer depends on earlier calls.", earlier=earlier)
            return replace(first, diagnosis="The same call does not always give the same answer.")
        if finding.verdict in ("wrong", "unstable") or (finding.verdict, self.check.question) == ("inexact", ACCURACY):
            session.deadline = time.monotonic() + seconds
            if fault := self._known_fault(finding.seen, choices or Choices({}, {})):
                return Finding(finding.seen, "wrong", fault)
        return finding

    def _shrunk(self, first: Comparison, choices: Choices) -> tuple[Comparison, Choices]:
        tried: dict[int, Comparison | None] = {}
        least_error = min(first.forbidden_error / 4, 0.02)

        def still_fails(case: Case) -> Comparison | None:
            if (key := int(fingerprints(case)[0])) not in tried:
                tried[key] = None
                with contextlib.suppress(OutOfTime, Declined):
                    seen = self.examine(self.check.posed(case, bool(self.game)))
                    # The same kind of failure, and as plain to see: a witness that only just fails convinces nobody.
                    alike = len({(each.outcome.status, each.error < np.inf) for each in (seen, first)}) == 1
                    plain = seen.ratio >= min(first.ratio, 2 * GROSS) and seen.forbidden_error >= least_error
                    tried[key] = seen if seen.failed and alike and plain else None
            return tried[key]

        def fails(case: Case) -> np.ndarray:
            found = np.zeros(case.count, bool)
            for b in range(case.count):
                if time.monotonic() > self.session.deadline:
                    shrinker.budget = 0
                    break
                found[b] = bool(still_fails(take(case, [b])))
            return found

        # Whole payoffs come first, in case a slow target leaves time for little else.
        plain = {name: n for name, n in choices.numbers.items() if not name.startswith(("payoffs grain", "scale"))}
        whole = ReplayDraw(choices._replace(numbers=plain), 1, self.game)
        if still_fails(self.check.generate(whole)):
            choices = whole.choices
        generator: Any = self.check
        shrinker = Shrinker(generator, fails, self.game, fresh=4)
        return tried.get(int(fingerprints(shrinker.shrink(choices))[0])) or first, shrinker.best

    def _fails_after(self, earlier: list[Case], seen: Comparison) -> bool:
        """In a new process."""
        self.session.runner.close()
        for case in earlier:
            self.session.ask(case)
        observed, outcome = self.session.ask(seen.case)
        return replace(seen, observed=observed, outcome=outcome).failed

    def _known_fault(self, failure: Comparison, choices: Choices) -> str | None:
        """`choices` are those of the failing case, whose sizes and order some of the fresh cases share."""
        target, case, fresh = self.session.target, failure.case, self._fresh(choices)
        faults = [*known_faults(case, target.keywords, target.takes_times)]
        found: dict[tuple[int, ...], Iterator[Fit]] = {}
        for scope, inside in _scopes(case):
            cases = sorted((seen for seen in [failure, *fresh] if inside(seen.case)), key=lambda seen: -seen.ratio)
            failing = [seen for seen in cases if seen.failed and seen.error < np.inf]
            if len(failing) < FRESH_FAILING:
                continue
            alike = [seen for seen in failing if (seen.case.sizes, seen.case.order) == (case.sizes, case.order)]
            fitted = (alike if len(alike) > 1 else failing)[:2]
            if (key := tuple(map(id, fitted))) not in found:
                found[key] = fits(faults, fitted, target.takes_times)
            found[key], candidates = itertools.tee(found[key])
            for fit in candidates:
                if all(fit.explains(seen, target.takes_times) for seen in cases if seen.error < np.inf):
                    return f"{scope} behaves as if {fit.words}."
        return None

    def _fresh(self, choices: Choices) -> list[Comparison]:
        rng, found, check = np.random.default_rng(1), list[Comparison](), self.check

        def positive() -> Case:
            case = check.generate(RandomDraw(rng, 1))
            return with_tables(case, np.abs(tables(case)) + 1)

        sources = [
            lambda: check.generate(ReplayDraw(choices, 1, rng=rng)),
            lambda: check.generate(RandomDraw(rng, 1)),
            positive,
        ]
        with contextlib.suppress(OutOfTime, NotApplicable):
            for source in itertools.islice(itertools.cycle(sources), 4 * FRESH):
                with contextlib.suppress(Declined):
                    found.append(self.examine(check.posed(source())))
                is_stuck = found and found[-1].outcome.status in ("hung", "died")
                if is_stuck or (len(found) >= FRESH and sum(seen.failed for seen in found) >= 2 * FRESH_FAILING):
                    break
        return [seen for seen in found if seen.decided]


def _scopes(case: Case) -> Iterator[tuple[str, Callable[[Case], bool]]]:
    """All cases, and then some kinds of case."""
    players, order = len(case.sizes), case.order
    yield "It", lambda c: True
    yield "With positive payoffs, it", lambda c: tables(c).min() > 0
    if players > 2:
        yield f"With {players} or more players, it", lambda c: len(c.sizes) >= players
    yield f"With {players} players, it", lambda c: len(c.sizes) == players
    yield f"From order {order} up, it", lambda c: c.order >= order
    yield f"At order {order}, it", lambda c: c.order == order
    if len(set(case.sizes)) > 1:
        words = f"With {players} players who have different numbers of actions, it"
        yield words, lambda c: len(c.sizes) == players and len(set(c.sizes)) > 1
