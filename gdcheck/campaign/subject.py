"""One claim as a campaign sees it, and the work that a worker does on it."""

import hashlib
import inspect
import itertools
import json
import threading
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from gdcheck import limits
from gdcheck.campaign import counterexample
from gdcheck.campaign.distinct import fingerprints
from gdcheck.campaign.tally import Tally
from gdcheck.claims import catalogue
from gdcheck.claims.claim import Claim
from gdcheck.claims.climb import climb
from gdcheck.claims.examiner import Examined, Examiner, Violation
from gdcheck.claims.judge import FAILED
from gdcheck.claims.mistakes import require_separate
from gdcheck.claims.search import with_hypothesis
from gdcheck.errors import InputError, NotApplicable
from gdcheck.games.game import Game
from gdcheck.generators.draw import RandomDraw

_one_shard_at_a_time = threading.Lock()  # a Dask worker has threads, and mpmath's precision is shared between them


@dataclass(frozen=True)
class Shard:
    """Its cases depend on the seed, the claim and the index alone, so it gives the same result wherever it runs."""

    subject: "Subject"
    seed: int
    index: int
    cases: int
    batch: int  # cases that share a structure
    seconds: float | None = None  # under --time: what was left when the shard was handed out
    first_batch: int = 0  # how many the claim's earlier shards hold

    def rng(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(self.subject.id.encode()), self.index])


@dataclass
class ShardResult:
    """Any of counterexample, not_applicable, error and exhausted ends the claim."""

    tally: Tally = field(default_factory=Tally)
    fingerprints: set[int] = field(default_factory=set)
    decided: list[int] = field(default_factory=list)  # the fingerprints of the cases in `tally.cases`
    counterexample: dict[str, str] | None = None  # file ending: text
    not_applicable: str | None = None
    error: str | None = None
    exhausted: bool = False  # the generator has nothing new to give
    trouble: str | None = None  # why a case could not be settled
    notes: dict[str, Any] = field(default_factory=dict)  # for subclasses of Subject; see merge_notes

    def count(self, batch: Examined) -> None:
        new = np.zeros(len(batch.outcomes), bool)
        prints = np.broadcast_to(fingerprints(batch.case), len(new))
        for b, fingerprint in enumerate(prints.tolist()):
            if fingerprint not in self.fingerprints:
                self.fingerprints.add(fingerprint)
                new[b] = True
        self.decided += prints[new & (batch.outcomes <= FAILED)].tolist()
        self.tally.count(batch, new)


@dataclass(frozen=True)
class Subject:
    id: str
    game: Game | None = None
    file: tuple[str, bytes] | None = None  # the path and text of a user's claims

    SHARD_CASES: ClassVar[int] = 2_500

    def claim(self) -> Claim:
        claims = catalogue.from_source(*self.file) if self.file else catalogue.built_in(self.id)
        return next(claim for claim in claims if claim.id == self.id)

    def describe(self) -> dict[str, Any]:
        return counterexample.describe(self.claim())

    def identity(self) -> str:
        """Changes if what is checked does, so that --resume never mixes two campaigns."""
        source = self.file[1] if self.file else Path(inspect.getfile(self.claim().check)).read_bytes()
        return hashlib.sha256(source).hexdigest()

    def merge_notes(self, earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
        """Notes are JSON, and end up in the claim's entry of the report."""
        return earlier | later

    def search(self, shard: Shard, result: ShardResult) -> None:
        claim, rng = self.claim(), shard.rng()
        examiner = Examiner(claim, self.game)
        tightest: Examined | None = None
        turns = ((shard.seed ^ zlib.crc32(self.id.encode()), i) for i in itertools.count(shard.first_batch))

        def report(batch: Examined, climbing: bool = False) -> None:
            if climbing and not batch.violation:
                result.tally.climbed += len(batch.outcomes)
                result.tally.note_margins(batch)
            else:
                result.count(batch)
            result.trouble = result.trouble or examiner.trouble
            if batch.violation:
                result.counterexample = self.counterexample(batch.violation)
                if why := json.loads(result.counterexample[".json"]).get("no_script"):
                    result.notes["reason"] = f"there is no script, since {why}"

        def fill(cases: int) -> None:
            """Unmet and repeated cases are drawn again, within reason."""
            nonlocal tightest
            drawn = 0
            while (missing := cases - result.tally.cases - result.tally.inconclusive) > 0 and drawn < 4 * cases + 20:
                if result.counterexample or result.exhausted:
                    return
                draw = RandomDraw(rng, min(shard.batch, missing), self.game, next(turns))
                report(batch := examiner.examine(draw))
                drawn += max(draw.count, shard.batch // 8)
                result.exhausted = not any(batch.choices)
                if tightest is None or _least(batch) < _least(tightest):
                    tightest = batch

        if self.file and shard.index == 0:
            for attempt in range(4):
                require_separate(claim, claim.generate(RandomDraw(np.random.default_rng(attempt), 16, self.game)))
        # Hypothesis costs a hundred times more per case, so it gets a few examples now and then.
        its_turn = shard.index % 8 == (0 if shard.seconds is None else 3)  # a short --time must get round first
        examples = min(max(shard.cases // 200, 12), shard.cases // 4) if its_turn else 0
        fill(shard.cases - examples)
        if examples and not (result.counterexample or result.exhausted):
            with_hypothesis(examiner, int(rng.integers(2**62)), examples, report)
        fill(shard.cases)
        if (self.file or claim.kind != "theorem") and tightest and not result.counterexample:
            climb(examiner, rng, tightest, shard.cases // (25 if self.file else 250), lambda batch: report(batch, True))

    def counterexample(self, violation: Violation) -> dict[str, str]:
        return counterexample.with_evidence(self.claim(), violation, self.game)


def _least(batch: Examined) -> float:
    return np.fmin.reduce(batch.margins, initial=np.inf)


def run_shard(shard: Shard) -> ShardResult:
    result = ShardResult()
    with _one_shard_at_a_time:
        start = time.perf_counter()
        try:
            shard.subject.search(shard, result)
        except NotApplicable as reason:
            result.not_applicable = str(reason)
        except (Exception, SystemExit) as error:
            result.error = catalogue.describe_error(
                error, shard.subject.file[0] if shard.subject.file else shard.subject.id
            )
        result.tally.seconds = time.perf_counter() - start
    result.fingerprints = set()
    return result


def select(selectors: Sequence[str], game: Game | None) -> list[Subject]:
    """A selector is a claim's id, a family of the catalogue, or a user's FILE.py. None is the whole catalogue."""
    subjects: dict[str, Subject] = {}
    for selector in selectors or catalogue.families():
        path, file = Path(selector), None
        if path.suffix.lower() == ".py":
            if not path.is_file():
                raise InputError(f"{selector}: there is no such file")
            limits.require_at_most(f"{selector}: bytes", path.stat().st_size, limits.FILE_BYTES)
            file = (str(path.resolve()), path.read_bytes())
        for claim in catalogue.from_source(*file) if file else catalogue.built_in(selector):
            if subjects.setdefault(claim.id, Subject(claim.id, game, file)).file != file:
                raise InputError(f"two claims are both named {claim.id}; rename one of their files")
    return list(subjects.values())
