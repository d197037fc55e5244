"""One check of one target, as a campaign runs it."""

import contextlib
import hashlib
import math
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from gdcheck.campaign.dependencies import is_library
from gdcheck.campaign.shard import OutOfTime, Shard, ShardResult, Task
from gdcheck.claims.batches import CheckedBatch
from gdcheck.claims.judgement import FAILED, HELD, UNDECIDED
from gdcheck.errors import InputError, NotApplicable
from gdcheck.games.game import Game
from gdcheck.generators.draw import Choices, RandomDraw, ReplayDraw
from gdcheck.implementations.calling.protocol import Target
from gdcheck.implementations.checks.comparison import Comparison
from gdcheck.implementations.checks.contracts import ACCURACY, STABILITY, Check, checks_of
from gdcheck.implementations.checks.requests import dynamics_name, intended_dynamics
from gdcheck.implementations.checks.session import Declined, Session, Settings
from gdcheck.implementations.checks.truth import tables
from gdcheck.implementations.diagnosis import witness
from gdcheck.implementations.diagnosis.findings import Inquiry
from gdcheck.implementations.known_failures import KnownFailures
from gdcheck.implementations.replay import stored_calls
from gdcheck.orbits.case import Case
from gdcheck.storage import read_stored, without_folders

MOST_DECLINED = 100  # cases in a row, before a check is given up


@dataclass(frozen=True, kw_only=True)
class CheckTask(Task):
    check: Check  # the task's id also tells a package's several targets apart
    settings: Settings
    share: float  # of the time that is left, for one shard
    out: Path
    known_failure: bool = False
    saved: tuple[Case, ...] = ()  # the calls of an earlier counterexample, ending with its case

    SHARD_CASES: ClassVar[int] = 250

    def describe(self) -> dict[str, Any]:
        blank = dict.fromkeys(("source", "formula", "corrected"), "")
        return {"id": self.id, "kind": "contract", "statement": self.check.statement} | blank

    def identity(self) -> str:
        target, named = self.settings.target, dynamics_name(self.settings.target)
        words = [target.source.rpartition(":")[0], *target.command, f"{target.dynamics}".partition(":")[0]]
        words += [file for file in target.imported if not is_library(file)]
        digest = hashlib.sha256(repr((replace(target, dynamics=named), self.settings.tolerance)).encode())
        for path in (Path(target.directory or "", word) for word in words):
            with contextlib.suppress(OSError, ValueError):
                digest.update(path.read_bytes() if path.is_file() else b"")
        return digest.hexdigest()

    def merge_notes(self, earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
        if "verdict" in later and not self.known_failure:
            self.settings.found.setdefault(later["verdict"], self.id)
        errors = [notes["largest_error"] for notes in (earlier, later) if "largest_error" in notes]
        return earlier | later | ({"largest_error": max(errors)} if errors else {})

    def search(self, shard: Shard, result: ShardResult) -> None:
        with self.settings.session() as session:
            if self.settings.end_early and "wrong" in self.settings.found:
                raise NotApplicable(f"the run ended at the fault that {self.settings.found['wrong']} found")
            if self.check.question == STABILITY and not self.settings.met:
                raise NotApplicable("the target's errors on easy problems are too large already")
            session.deadline, session.impatient, session.remarks = result.deadline, False, {}
            with contextlib.suppress(OutOfTime):
                self._search(shard, session, result)
            result.notes |= session.remarks
            self.merge_notes({}, result.notes)  # this worker may have more shards waiting

    def _search(self, shard: Shard, session: Session, result: ShardResult) -> None:
        turn, turn_ends, declined = (math.inf if shard.seconds is None else shard.seconds) * self.share, math.inf, 0
        # Under --cases every check gets as many, except one whose cases are long and all alike.
        weight = self.check.weight if shard.seconds else 1 if self.check.weight >= 0.5 else 0.1
        for case, choices in self._cases(shard, session, turn):
            try:
                self._take_in(self.check.examine(case, session), choices, session, result)
                declined = 0
            except Declined as reason:
                declined, result.tally.unmet = declined + 1, result.tally.unmet + 1
                if declined >= MOST_DECLINED or (declined >= 8 and time.monotonic() > turn_ends and shard.index > 1):
                    raise NotApplicable(str(reason)) from None
            turn_ends = min(turn_ends, time.monotonic() + turn)  # from now, since the child may have had to start
            late = time.monotonic() > turn_ends and (result.tally.cases or declined >= 8)
            if result.counterexample or result.tally.cases + result.tally.inconclusive >= shard.cases * weight or late:
                break

    def _cases(self, shard: Shard, session: Session, turn: float) -> Iterator[tuple[Case, Choices | None]]:
        check, rng, roughest = self.check, shard.rng(), self.settings.roughest
        if self.saved and not shard.index:
            for case in self.saved[:-1]:
                with contextlib.suppress(Declined):
                    session.ask(case)
            yield self.saved[-1], None
        if check.question == ACCURACY and roughest and not shard.index:
            yield check.posed(check.generate(ReplayDraw(roughest, 1, self.game)), bool(self.game)), roughest
        for number in range(MOST_DECLINED + 20 * shard.cases):
            draw = RandomDraw(rng, 1, self.game)
            # With fixed steps, one long orbit could take the whole budget. The first may take more than its turn.
            seconds = 2 * turn if shard.index or number else turn / self.share / 8
            yield check.posed(check.generate(draw), bool(self.game), max(seconds / session.cost, 2)), draw.choices

    def _take_in(self, seen: Comparison, choices: Choices | None, session: Session, result: ShardResult) -> None:
        check, settings, inquiry = self.check, self.settings, Inquiry(self.check, session, self.game)
        history = list(session.history)[:-1]
        cleared = seen.failed and inquiry.is_luck(seen)
        failed = seen.failed and not cleared
        outcomes = np.array([FAILED if failed else HELD if seen.decided else UNDECIDED])
        margins = np.array([max(1 - seen.ratio, -1.0) if seen.decided else np.nan])
        result.count(CheckedBatch(seen.case, Choices({}, {}), outcomes, margins, close_calls=int(cleared)))
        if not seen.decided:
            result.trouble = "its solver's errors hide its equations there; give it tighter tolerances or shorter steps"
        if check.question == ACCURACY and seen.error < math.inf:  # of a field: relative to the largest payoff
            size = 1 if session.target.takes_times else float(np.abs(tables(seen.case)).max()) or 1
            error = float(seen.errors.max(where=seen.allowance < math.inf, initial=0))  # at a jump any side is right
            result.notes["largest_error"] = max(result.notes.get("largest_error", 0), error / size)
        if not failed:
            return
        left, session.deadline = session.deadline - time.monotonic(), math.inf
        session.impatient = seen.outcome.status == "hung"
        first = inquiry.classify(seen)
        seen_before = self.known_failure or first.verdict in settings.found
        seconds = 0.5 if seen_before else 10 if left == math.inf else min(max(left, 2), 5)
        finding = inquiry.pursue(first, choices, history, seconds)
        shown, claim = finding.seen, self.describe() | {"check": check.id}
        result.counterexample = witness.files(finding, claim, session, self.game, self.out)
        result.notes |= {
            "verdict": finding.verdict,
            "diagnosis": finding.diagnosis,
            "witness": f"with {witness.game_in_words(shown.case)}: {witness.in_words(shown, session.target)}",
        } | ({"fitting_tolerance": finding.fitting_tolerance} if finding.verdict == "inexact" else {})


def tasks_for(
    everyone: Sequence[Settings], game: Game | None, out: Path, known: KnownFailures
) -> tuple[list[CheckTask], list[str]]:
    """Every target's first check, then every target's second, and so on; but those with a saved counterexample first.

    With them comes a warning for each counterexample that cannot be read.
    """
    ranked = [(rank, check, settings) for settings in everyone for rank, check in enumerate(checks_of(settings.target))]
    total, tasks, warnings = sum(check.weight for _, check, _ in ranked), [], []
    for _, check, settings in sorted(ranked, key=lambda entry: entry[0]):
        part = re.sub(r"\W+", "_", settings.target.name.partition("(")[2].rstrip(")"))
        name = f"{part}.{check.id}" if len(everyone) > 1 else check.id
        task = CheckTask(name, game, check=check, settings=settings, share=0.7 * check.weight / total, out=out)
        try:
            task = replace(task, saved=() if game else _saved(out / "counterexamples" / f"{name}.json", check.target))
        except InputError as error:
            warnings.append(f"the saved counterexample to {name} was not run: {without_folders(str(error))}")
        tasks.append(replace(task, known_failure=name in known))
    return sorted(tasks, key=lambda task: not task.saved), warnings


def _saved(path: Path, target: Target) -> tuple[Case, ...]:
    stored = read_stored(path, "counterexample", "case") if path.is_file() else {}
    told = stored["target"] if isinstance(stored.get("target"), dict) else {}
    is_alike = (told.get("form"), told.get("dynamics")) == (target.form, dynamics_name(target))
    return stored_calls(stored, intended_dynamics(target)) if is_alike else ()
