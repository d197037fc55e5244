"""Counting distinct cases in bounded memory."""

import base64
import functools
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.maths.trees import flatten
from gdcheck.orbits.case import Case

CAPACITY = 2**14


@functools.lru_cache(256)
def _multipliers(position: int, length: int) -> np.ndarray:
    return np.random.default_rng(position).integers(2**63, size=length, dtype=np.uint64) * 2 + 1


def fingerprints(case: Case) -> np.ndarray:
    """64 bits per case, which are equal for equal cases in whatever batch."""
    leaves: list[np.ndarray] = []
    total = np.array([zlib.crc32(repr(flatten(case, leaves)).encode())], np.uint64)
    for position, leaf in enumerate(leaves):
        bits = (leaf.reshape(-1, leaf.shape[-1]) + 0.0).view(np.uint64)
        bits ^= bits >> 32  # small whole numbers differ only in their top bits
        total = total + np.einsum("i,ij->j", _multipliers(position, len(bits)), bits)
    return (total ^ total >> 29) * 0x9E3779B97F4A7C15


@dataclass
class Seen:
    """The fingerprints whose first `level` bits are 0: all of them at first, and later an even sample.

    So repeats are counted exactly up to CAPACITY cases, and after that without bias: as none, if there are none.
    """

    level: int = 0
    sample: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))

    def count_repeats(self, batch: np.ndarray) -> int:
        """Takes in distinct fingerprints, and says how many of them had been seen before."""
        merged = np.sort(np.concatenate([self.sample, self._sampled(batch)]))
        repeated = np.flatnonzero(merged[1:] == merged[:-1])
        self.sample, repeats = np.delete(merged, repeated), len(repeated) << self.level
        while len(self.sample) > CAPACITY:
            self.level += 1
            self.sample = self._sampled(self.sample)
        return repeats

    def _sampled(self, values: np.ndarray) -> np.ndarray:
        return values[values <= (2**64 - 1) >> self.level]

    def to_json(self) -> dict[str, Any]:
        return {"level": self.level, "sample": base64.b64encode(self.sample.astype("<u8").tobytes()).decode()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Seen":
        return cls(stored["level"], np.frombuffer(base64.b64decode(stored["sample"]), "<u8"))
