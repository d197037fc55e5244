"""How far a claim's decided cases reached: the orbits that it really solved, and the use made of each bound."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.claims.batches import CheckedBatch

NEARLY_TIGHT = 0.1  # a margin: the room to spare is under a tenth of the larger side
_MOST_BOUNDS = 64  # a claim may put a number into its labels


@dataclass
class Coverage:
    """Plain JSON. A horizon is the last time that a case's orbits reached."""

    cases: int = 0
    shortest: float | None = None
    longest: float | None = None
    octaves: dict[str, int] = field(default_factory=dict)  # floor(log2(horizon)): cases
    steps: int = 0  # the most in one orbit
    orders: list[int] = field(default_factory=list)
    players: list[int] = field(default_factory=list)
    actions: list[int] = field(default_factory=list)
    asserted: dict[str, int] = field(default_factory=dict)  # by the bound's label: cases
    tight: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, batch: CheckedBatch, chosen: np.ndarray) -> "Coverage":
        if not (batch.screening and chosen.any()):
            return cls()
        evaluation, count = batch.screening.evaluation, len(chosen)
        ends = [np.asarray(times, float).max(axis=0) for times in evaluation.times]
        for index, answer in enumerate(evaluation.answers):
            ends[index] = np.fmin(ends[index], np.ravel(getattr(answer, "escape_time", np.inf)))
        horizons = _most_per_case(ends, count)[chosen]
        horizons = horizons[horizons > 0]
        octaves = Counter(np.frexp(horizons)[1].tolist())
        solved = evaluation.cases or [batch.case]
        return cls(
            how_many(chosen),
            float(horizons.min()) if len(horizons) else None,
            float(horizons.max()) if len(horizons) else None,
            {str(exponent - 1): octaves[exponent] for exponent in sorted(octaves)},
            int(
                _most_per_case([orbit.steps for orbit in evaluation.orbits if orbit.steps is not None], count)[
                    chosen
                ].max()
            ),
            sorted(
                {rule.order for case in solved for rule in case.rules if rule.order > 1 or "order" in rule.parameters}
            ),
            sorted({len(case.sizes) for case in solved}),
            sorted({size for case in solved for size in case.sizes}),
            {label: how_many(chosen & (each < np.inf)) for label, each in batch.bound_margins.items()},
            {label: how_many(chosen & (each < NEARLY_TIGHT)) for label, each in batch.bound_margins.items()},
        )

    def merge(self, other: "Coverage") -> None:
        self.cases, self.steps = self.cases + other.cases, max(self.steps, other.steps)
        horizons = [each for each in (self.shortest, self.longest, other.shortest, other.longest) if each]
        self.shortest, self.longest = min(horizons, default=None), max(horizons, default=None)
        self.octaves = added(self.octaves, other.octaves)
        for name in ("orders", "players", "actions"):
            setattr(self, name, sorted({*getattr(self, name), *getattr(other, name)}))
        for label in other.asserted:
            if label in self.asserted or len(self.asserted) < _MOST_BOUNDS:
                self.asserted[label] = self.asserted.get(label, 0) + other.asserted[label]
                self.tight[label] = self.tight.get(label, 0) + other.tight[label]

    def entry(self) -> dict[str, Any] | None:
        """As report.json has it."""
        if not self.cases:
            return None
        return {
            "cases": self.cases,
            "horizon": self.shortest and {"least": self.shortest, "median": self._median(), "most": self.longest},
            **{name: getattr(self, name) for name in ("steps", "orders", "players", "actions")},
            "bounds": {
                label: {"asserted": self.asserted[label], "tight": self.tight[label]} for label in self.asserted
            },
        }

    def _median(self) -> float:
        """Rounded down to a power of 2."""
        octaves = sorted(map(int, self.octaves))
        so_far = np.cumsum([self.octaves[str(octave)] for octave in octaves])
        return max(2.0 ** octaves[np.searchsorted(so_far, so_far[-1] / 2, "right")], self.shortest or 0)


def how_many(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))


def added(counts: dict[str, int], more: dict[str, int]) -> dict[str, int]:
    return counts | {key: counts.get(key, 0) + count for key, count in more.items() if count}


def _most_per_case(arrays: list[np.ndarray], count: int) -> np.ndarray:
    """A claim may solve several copies of its batch at once. An orbit that is no case's own counts for all."""
    most = np.zeros(count)
    for array in map(np.ravel, arrays):
        most = np.maximum(most, array.min() if len(array) % count else array.reshape(-1, count).max(axis=0))
    return most
