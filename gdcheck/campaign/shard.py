"""A task, the shards that it is cut into, and a shard's result."""

import abc
import math
import time
import zlib
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from gdcheck.campaign.dependencies import MISSING
from gdcheck.campaign.distinct import fingerprints
from gdcheck.campaign.tally import Tally
from gdcheck.claims.advice import describe_error
from gdcheck.claims.batches import CheckedBatch
from gdcheck.claims.judgement import FAILED
from gdcheck.errors import NotApplicable
from gdcheck.games.game import Game
from gdcheck.generators.draw import STRATA
from gdcheck.storage import without_folders


class OutOfTime(BaseException):
    """Ends a shard with what it has. It passes through a search's own handlers."""


@dataclass(frozen=True)
class Task(abc.ABC):
    """What a campaign does for one line of its report: a claim, or a check of a target. It is sent to the workers."""

    id: str
    game: Game | None = None
    call_seconds: float | None = None  # when one `worker.timed_call` counts as hung; None is never

    SHARD_CASES: ClassVar[int] = 2_500

    @abc.abstractmethod
    def describe(self) -> dict[str, Any]:
        """The start of its entry in the report."""

    @abc.abstractmethod
    def identity(self) -> str:
        """Changes if what is checked does, so that --resume never mixes two campaigns."""

    @abc.abstractmethod
    def search(self, shard: "Shard", result: "ShardResult") -> None:
        """Spends the shard's budget, and fills in the result."""

    def default_cases(self, usual: int) -> int:
        """How many cases it gets when the user has set no budget."""
        return usual

    def growth(self) -> int:
        """How many times larger than usual its shards and batches become in a long run."""
        return 1

    def merge_notes(self, earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
        """Notes are JSON, and end up in its entry of the report."""
        return earlier | later

    def current_digest(self, dependency: str) -> str:
        """Of one of the `dependencies` that its shards report, as it is here and now."""
        return MISSING

    def expected_digest(self, dependency: str) -> str:
        """As it was when the task was loaded, if it was read then."""
        return self.current_digest(dependency)

    def explain(self, error: BaseException) -> str:
        return describe_error(error, self.id)


@dataclass(frozen=True)
class Shard:
    """Its cases depend on the seed, the claim and the index alone, so it gives the same result wherever it runs."""

    task: Task
    seed: int
    index: int
    cases: int
    batch: int  # cases that share a structure
    seconds: float | None = None  # under --time: what was left when the shard was handed out
    first_batch: int = 0  # how many the claim's earlier shards hold
    examples: int | None = None  # how many of its cases Hypothesis supplies, if the user has said
    growth: int = 1  # how many times larger than usual it and its batches are

    @classmethod
    def first(cls, task: Task, seed: int, cases: int, examples: int) -> "Shard":
        """A whole search in one shard."""
        return cls(task, seed, 0, cases, batch_size(cases), examples=examples)

    @property
    def key(self) -> int:
        return zlib.crc32(self.task.id.encode())

    def after(self, waited: float) -> "Shard":
        return self if self.seconds is None else replace(self, seconds=self.seconds - waited)

    def rng(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.key, self.index])


def batch_size(cases: int) -> int:
    """The cases of a batch share their sizes and order, so a claim must have several."""
    return min(math.ceil(cases / STRATA), 500)


@dataclass
class ShardResult:
    """Any of counterexample, not_applicable, error, lost and exhausted ends the claim."""

    tally: Tally = field(default_factory=Tally)
    fingerprints: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))  # in order
    decided: list[int] = field(default_factory=list)  # the fingerprints of the cases in `tally.cases`
    counterexample: dict[str, str] | None = None  # file ending: text
    not_applicable: str | None = None
    error: str | None = None
    lost: str | None = None  # why it did not come back: it hung, or its worker died
    exhausted: bool = False  # the generator has nothing new to give
    trouble: str | None = None  # why a case could not be settled
    notes: dict[str, Any] = field(default_factory=dict)  # for subclasses of Task; see merge_notes
    dependencies: dict[str, str] = field(default_factory=dict)  # the digest of each module and file that was read
    deadline: float = math.inf  # on the worker's clock

    def stop_if_late(self) -> None:
        """To be called between batches, when no failure is being pursued."""
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def count(self, batch: CheckedBatch) -> None:
        prints = np.broadcast_to(fingerprints(batch.case), len(batch.outcomes))
        known, (distinct, firsts) = self.fingerprints, np.unique(prints, return_index=True)
        places = np.searchsorted(known, distinct)
        is_new = known.take(places, mode="clip") != distinct if len(known) else np.ones(len(distinct), bool)
        self.fingerprints = np.sort(np.concatenate([known, distinct[is_new]]), kind="stable")  # merges two runs
        new = np.zeros(len(prints), bool)
        new[firsts[is_new]] = True
        self.decided += prints[new & (batch.outcomes <= FAILED)].tolist()
        self.tally.count(batch, new)


def run_shard(shard: Shard) -> ShardResult:
    result = ShardResult(deadline=time.monotonic() + (math.inf if shard.seconds is None else shard.seconds))
    start = time.perf_counter()
    try:
        shard.task.search(shard, result)
    except OutOfTime:
        pass
    except NotApplicable as reason:
        result.not_applicable = without_folders(str(reason))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # such as sys.exit or pytest.fail, in a claim
        result.error = shard.task.explain(error)
    result.tally.seconds = time.perf_counter() - start
    result.fingerprints = result.fingerprints[:0].copy()
    result.trouble = result.trouble and without_folders(result.trouble)
    return result
