"""One check of one target, as a campaign sees it."""

import contextlib
import dataclasses
import hashlib
import math
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from gdcheck.campaign.shard import Shard, ShardResult, Task
from gdcheck.claims import catalogue
from gdcheck.claims.batches import CheckedBatch
from gdcheck.claims.judge import FAILED, HELD
from gdcheck.errors import NotApplicable
from gdcheck.games.game import Game
from gdcheck.generators.draw import Choices, RandomDraw
from gdcheck.generators.starts import coarse
from gdcheck.implementations import witness
from gdcheck.implementations.bench import Bench, OutOfTime
from gdcheck.implementations.causes import is_fluke
from gdcheck.implementations.contracts import LONG_RUN, Check, Trial, contracts
from gdcheck.implementations.findings import Inquiry, classify
from gdcheck.implementations.problems import tensors
from gdcheck.implementations.protocol import Target
from gdcheck.implementations.setups import Setup
from gdcheck.implementations.theorems import Theorem, suitable
from gdcheck.orbits.case import Case

MOST_UNSUITED = 200  # cases in a row that a target may decline before a check is given up


def check_named(name: str, target: Target) -> Check:
    own = [contract for contract in contracts(target) if contract.id == name]
    return own[0] if own else Theorem(catalogue.built_in(name)[0], target)


@dataclass(frozen=True, kw_only=True)
class TargetSubject(Task):
    name: str  # of the check; the id also tells a package's several targets apart
    setup: Setup
    share: float  # of the time that is left, for one shard
    known_failure: bool = False
    saved: tuple[Case, ...] = ()  # the calls of an earlier counterexample, ending with its case

    SHARD_CASES: ClassVar[int] = 250

    @property
    def check(self) -> Check:
        return check_named(self.name, self.setup.target)

    def describe(self) -> dict[str, Any]:
        return self.check.describe() | {"id": self.id}

    def identity(self) -> str:
        target, tolerance = self.setup.target, self.setup.tolerance
        paths = [Path(target.directory or "", word) for word in (target.source.rpartition(":")[0], *target.command)]
        digest = hashlib.sha256(repr((dataclasses.replace(target, startup=0), tolerance)).encode())
        for path in paths:
            with contextlib.suppress(OSError, ValueError):
                digest.update(path.read_bytes() if path.is_file() else b"")
        return digest.hexdigest()

    def merge_notes(self, earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
        if "verdict" in later and not self.known_failure:
            self.setup.found.setdefault(later["verdict"], self.id)
        errors = [notes["largest_error"] for notes in (earlier, later) if "largest_error" in notes]
        return earlier | later | ({"largest_error": max(errors)} if errors else {})

    def search(self, shard: Shard, result: ShardResult) -> None:
        with self.setup.bench() as bench:
            if self.setup.end_early and "wrong" in self.setup.found:
                raise NotApplicable(f"the run ended at the fault that {self.setup.found['wrong']} found")
            self._search(shard, bench, result)
            self.merge_notes({}, result.notes)  # this worker may have more shards waiting

    def _search(self, shard: Shard, bench: Bench, result: ShardResult) -> None:
        left = math.inf if shard.seconds is None else shard.seconds
        bench.deadline, bench.impatient, bench.remarks = time.monotonic() + left, False, {}
        check, unsuited, turn, turn_ends = self.check, 0, left * self.share, math.inf
        is_theorem, per_call = isinstance(check, Theorem), bench.seconds / max(bench.calls, 1)
        if is_theorem and shard.index and turn < per_call:  # a slow target's time goes to the contracts
            return
        cases = shard.cases if shard.seconds is None else math.ceil(shard.cases * check.weight)
        if check.id == LONG_RUN:  # each takes as long as many others, and they are all alike
            cases = math.ceil(shard.cases / 10)
        with contextlib.suppress(OutOfTime):
            for case, choices in self._cases(shard, bench, turn):
                if trial := check.examine(case, bench):
                    self._take_in(trial, choices, bench, result)
                unsuited, result.tally.unmet = 0 if trial else unsuited + 1, result.tally.unmet + (not trial)
                if unsuited >= MOST_UNSUITED // (16 if is_theorem else 1):
                    raise NotApplicable(_why_unsuited(bench))
                turn_ends = min(turn_ends, time.monotonic() + turn)  # from now, since the child may have had to start
                late = time.monotonic() > turn_ends and (result.tally.cases or shard.index)
                if result.counterexample or result.tally.cases >= cases or late:
                    break
        result.notes |= {name: text for name, text in bench.remarks.items() if name != "declined"}

    def _cases(self, shard: Shard, bench: Bench, turn: float) -> Iterator[tuple[Case, Choices | None]]:
        if self.saved and not shard.index:
            for case in self.saved[:-1]:
                bench.compare(case)
            yield self.saved[-1], None
        rng, check = shard.rng(), self.check
        for number in range(MOST_UNSUITED + 20 * shard.cases):
            draw = RandomDraw(rng, 1, self.game)
            case = check.generate(draw)
            # With fixed steps, one long orbit could take the whole budget.
            affordable = max(2 * turn / bench.pace, 2)
            if "clock" in case.facts:  # it is of no use if shortened, so the first may take longer than its turn
                first = not (shard.index or number)
                if bench.likely_seconds(case) > ((bench.deadline - time.monotonic()) / 2 if first else turn):
                    return
            elif case.times.max() > affordable and not isinstance(check, Theorem):
                case = case.replace(times=case.times / case.times.max() * coarse(affordable))
            yield case, draw.choices

    def _take_in(self, trial: Trial, choices: Choices | None, bench: Bench, result: ShardResult) -> None:
        history, cleared = list(bench.history)[:-1], trial.failed and is_fluke(trial.worst, bench)
        failed = trial.failed and not cleared
        outcomes, margins = np.array([FAILED if failed else HELD]), np.array([trial.margin])
        result.count(CheckedBatch(trial.case, Choices({}, {}), outcomes, margins, close_calls=int(cleared)))
        if not failed:
            if self.name.startswith("agreement"):
                result.notes["largest_error"] = max(result.notes.get("largest_error", 0), _error(trial, bench))
            return
        left, bench.deadline = bench.deadline - time.monotonic(), math.inf
        bench.impatient = trial.worst.outcome.status == "hung"
        first = classify(trial, bench)
        seen_before = self.known_failure or first.verdict in self.setup.found
        spare = left if first.verdict == "wrong" else left / 4  # after any other fault, the run goes on
        seconds = 0.7 if seen_before else 10 if left == math.inf else min(max(spare, 2), 5)
        finding = Inquiry(self.check, bench, self.game, seconds).pursue(first, choices, history)
        result.counterexample = witness.files(finding, self.describe() | {"check": self.name}, bench, self.game)
        worst = finding.trial.worst
        result.notes |= {
            "verdict": finding.verdict,
            "diagnosis": finding.diagnosis,
            "witness": f"with {witness.game_in_words(worst.case)}: {witness.in_words(worst, bench.target)}",
        }


def _error(trial: Trial, bench: Bench) -> float:
    """Of a share; or of a field, relative to the largest payoff."""
    worst = trial.worst
    return worst.error / ((bench.target.is_field and float(np.abs(tensors(worst.case)).max())) or 1)


def _why_unsuited(bench: Bench) -> str:
    if "declined" in bench.remarks:
        return f"the target declines its cases{': ' * bool(bench.remarks['declined'])}{bench.remarks['declined']}"
    return "none of its cases suits this target and tolerance"


def subjects_for(setups: Sequence[Setup], game: Game | None = None) -> list[TargetSubject]:
    """Every target's first check, then every target's second, and so on."""
    ranked = []
    for setup in setups:
        part = re.sub(r"\W+", "_", setup.target.name.partition("(")[2].rstrip(")")) + "." if len(setups) > 1 else ""
        checks: list[Check] = [*contracts(setup.target), *suitable(setup.target)]
        ranked += [(rank, part, check, setup) for rank, check in enumerate(checks)]
    total = sum(check.weight for _, _, check, _ in ranked)
    return [
        TargetSubject(part + check.id, game, name=check.id, setup=setup, share=0.7 * check.weight / total)
        for _, part, check, setup in sorted(ranked, key=lambda entry: entry[0])
    ]
