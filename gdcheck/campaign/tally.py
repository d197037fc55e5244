"""What is known of one claim so far. A tally is plain JSON, and its size does not grow with the number of cases."""

import functools
import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.campaign.coverage import Coverage, added, how_many
from gdcheck.claims.batches import CheckedBatch
from gdcheck.claims.confirm import payoff_entries
from gdcheck.claims.judgement import FAILED, HELD, UNDECIDED, UNMET, UNSEEN
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_to_json

# histogram[i] counts the margins from MARGIN_EDGES[i - 1] up to MARGIN_EDGES[i].
MARGIN_EDGES = [*(-(10.0**-e) for e in (3, 6, 9, 12, 15)), *(10.0**-e for e in (15, 12, 9, 6, 4, 3, 2, 1))]
_COUNTS = ("cases", "inconclusive", "unconfirmed", "unmet", "unseen", "shortened", "close_calls", "climbed", "seconds")
_STORED_PAYOFFS = 600  # entries; a larger tightest case is stored without its game


@dataclass
class Tally:
    cases: int = 0  # distinct, met the hypotheses, and decided
    inconclusive: int = 0
    unconfirmed: int = 0  # of those: failed in float64, and could not be settled
    unmet: int = 0  # did not meet the hypotheses
    unseen: int = 0  # too faint or too slow to judge, and replaced by others
    shortened: int = 0  # drawn with a horizon that the step budget then cut
    close_calls: int = 0  # left open by float64, and cleared at 50 digits
    climbed: int = 0  # tried by the climbing search, besides `cases`
    seconds: float = 0.0
    worst_margin: float | None = None
    tightest: dict[str, Any] | None = None  # the case with the worst margin
    histogram: list[int] = field(default_factory=lambda: [0] * (len(MARGIN_EDGES) + 1))
    drawn: dict[str, dict[str, int]] = field(default_factory=dict)  # feature: value: cases
    sharpest: dict[str, Any] = field(default_factory=dict)  # of `best_constant`: the constant, its case and its time
    coverage: Coverage = field(default_factory=Coverage)

    def count(self, batch: CheckedBatch, new: np.ndarray) -> None:
        """Take in the cases of a batch that had not been drawn before."""
        decided = new & (batch.outcomes <= FAILED)
        counts = np.bincount(batch.outcomes[new], minlength=UNSEEN + 1).tolist()
        self.cases += counts[HELD] + counts[FAILED]
        self.inconclusive += counts[UNDECIDED]
        self.unmet += counts[UNMET]
        self.unseen += counts[UNSEEN]
        self.coverage.merge(Coverage.of(batch, decided))
        bins = np.bincount(np.searchsorted(MARGIN_EDGES, batch.margins[decided]), minlength=len(self.histogram))
        self.histogram = (bins + self.histogram).tolist()
        self._add_drawn(_features(batch.case, decided))
        self.note_margins(batch)

    def note_margins(self, batch: CheckedBatch) -> None:
        self.unconfirmed += batch.unconfirmed
        self.close_calls += batch.close_calls
        if found := batch.sharpest:
            self._note_constant(
                {"constant": found.constant, "constant_case": _stored(found.case), "constant_time": found.time}
            )
        b = int(np.argmin(np.where(batch.outcomes <= FAILED, batch.margins, np.inf)))
        if batch.outcomes[b] <= FAILED and self._is_worst(batch.margins[b]):
            self.worst_margin = float(batch.margins[b]) + 0.0
            self.tightest = _stored(batch.violation.case if batch.violation else batch.one(b))

    def merge(self, other: "Tally") -> None:
        for name in _COUNTS:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.histogram = [a + b for a, b in zip(self.histogram, other.histogram)]
        self._add_drawn(other.drawn)
        self.coverage.merge(other.coverage)
        self._note_constant(other.sharpest)
        if other.worst_margin is not None and self._is_worst(other.worst_margin):
            self.worst_margin, self.tightest = other.worst_margin, other.tightest

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"coverage": vars(self.coverage)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Tally":
        parts: dict[str, Any] = {"coverage": Coverage(**stored["coverage"])}
        return cls(**stored | parts)

    def entry(self) -> dict[str, Any]:
        """As report.json has it."""
        counts = {name: value for name, value in vars(self).items() if name != "sharpest"}
        return counts | {"seconds": round(self.seconds, 4), "coverage": self.coverage.entry()} | self.sharpest

    def _note_constant(self, other: dict[str, Any]) -> None:
        self.sharpest = max(self.sharpest, other, key=lambda found: found.get("constant", -math.inf))

    def _is_worst(self, margin: float) -> bool:
        return self.worst_margin is None or margin < self.worst_margin

    def _add_drawn(self, drawn: dict[str, dict[str, int]]) -> None:
        for feature, counts in drawn.items():
            self.drawn[feature] = dict(sorted(added(self.drawn.get(feature, {}), counts).items()))


def _stored(case: Case) -> dict[str, Any]:
    too_large = payoff_entries(case) > _STORED_PAYOFFS
    return case_to_json(case.replace(payoffs=None) if too_large else case)


def _features(case: Case, chosen: np.ndarray) -> dict[str, dict[str, int]]:
    total = how_many(chosen)
    least = functools.reduce(np.minimum, (x.min(axis=0)[0] for x in case.x0))
    on_face, near_face = how_many(chosen & (least == 0)), how_many(chosen & (least < 1e-6))
    moving = np.zeros(len(chosen), bool)
    for motion in (*(case.velocity or ()), *(case.derivatives or ())):
        moving |= motion is not None and motion.reshape(-1, motion.shape[-1]).any(axis=0)
    in_motion = how_many(moving & chosen)
    features = {
        "players": {str(len(case.sizes)): total},
        "most actions": {str(max(case.sizes)): total},
        "start": {"interior": total - near_face, "near a face": near_face - on_face, "on a face": on_face},
        "motion": {"at rest": total - in_motion, "moving": in_motion},
    }
    for feature, values in case.rules[0].features().items():
        features[feature] = (
            Counter(values[chosen].tolist()) if (values := np.ravel(values)).size > 1 else {values.item(): total}
        )
    return features
