"""How far a campaign has come with one claim. Shards are taken in in order, so results do not depend on timing."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.campaign.distinct import Seen
from gdcheck.campaign.shard import ShardResult, Task
from gdcheck.campaign.store import Store
from gdcheck.campaign.tally import Tally

# A claim with a larger share of undecided cases is itself inconclusive.
MOST_INCONCLUSIVE = 0.01
MOST_UNSEEN = 3  # cases for each that was decided; a start of 1e-60 may need more time than there is


@dataclass
class Progress:
    shards: int = 0
    attempted: int = 0  # cases that those shards were asked for
    ended: bool = False  # before its budget was spent
    counterexample: str | None = None
    doubt: str | None = None  # in words, if the counterexample is a limit that is not approached
    not_applicable: str | None = None
    error: str | None = None
    lost: str | None = None
    trouble: str | None = None
    dependencies: dict[str, str] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)
    tally: Tally = field(default_factory=Tally)
    seen: Seen = field(default_factory=Seen)

    def take_in(self, task: Task, cases: int, result: ShardResult, store: Store | None) -> None:
        if result.counterexample:
            self.counterexample = store.save_counterexample(task.id, result.counterexample) if store else "not saved"
            self.doubt = json.loads(result.counterexample[".json"]).get("doubt", {}).get("summary")
        result.tally.cases -= self.seen.count_repeats(np.array(result.decided, np.uint64))
        self.tally.merge(result.tally)
        self.shards, self.attempted = self.shards + 1, self.attempted + cases
        self.not_applicable, self.error, self.trouble = (
            result.not_applicable,
            result.error,
            self.trouble or result.trouble,
        )
        self.lost, self.dependencies = result.lost, self.dependencies | result.dependencies
        self.notes = task.merge_notes(self.notes, result.notes)
        self.ended = bool(
            result.counterexample or result.not_applicable or result.error or result.lost or result.exhausted
        )

    def entry(self, description: dict[str, Any]) -> dict[str, Any]:
        """The claim's entry in report.json."""
        status, reason = self._status(description["kind"])
        outcome = {"status": status, "reason": reason, "counterexample": self.counterexample}
        return description | outcome | self.tally.entry() | self.notes

    def _status(self, kind: str) -> tuple[str, str | None]:
        tally, why = self.tally, f": {self.trouble}" if self.trouble else ""
        if self.doubt:
            return "doubted", self.doubt
        if self.counterexample:
            return "refuted" if kind == "refuted" else "violated", None
        if self.not_applicable and not (tally.cases or tally.inconclusive):
            return "not_applicable", self.not_applicable
        undecided = f"{tally.inconclusive:,} {'case was' if tally.inconclusive == 1 else 'cases were'} not decided{why}"
        doubts = (
            (self.error, self.error),
            (self.lost, self.lost),
            (not self.shards, "the run ended before its turn"),
            (tally.unconfirmed, f"{tally.unconfirmed:,} float64 failures could not be settled{why}"),
            (tally.inconclusive > MOST_INCONCLUSIVE * tally.cases, undecided),
            (
                tally.unseen > MOST_UNSEEN * tally.cases,
                f"{tally.unseen:,} of its cases were too faint or too slow to judge",
            ),
            (not tally.cases, "no case met its hypotheses, or had anything asserted after time 0"),
            (kind == "refuted", "it is expected to fail, and did not"),
        )
        remark = (
            f"stopped early: {self.not_applicable}"
            if self.not_applicable
            else undecided
            if tally.inconclusive
            else None
        )
        return next((("inconclusive", reason) for doubt, reason in doubts if doubt), ("held", remark))

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"tally": self.tally.to_json(), "seen": self.seen.to_json()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Progress":
        parts: dict[str, Any] = {"tally": Tally.from_json(stored["tally"]), "seen": Seen.from_json(stored["seen"])}
        return cls(**stored | parts)
