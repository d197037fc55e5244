"""The structures that a generator draws, the smallest first."""

import dataclasses
import heapq
import itertools
from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np

from gdcheck.certificates.free_case import Structure
from gdcheck.claims.claim import Claim
from gdcheck.generators.draw import STRATA, Choices, Draw, RandomDraw, ReplayDraw

# Several cases are drawn, so a drawn number that stays hidden in a function shows in the shape of a bound.
COUNT = 24
_TRIES = 4  # how often a choice is tried before it is taken to leave the structure alone


class Structures:
    """They are found by random draws, and by moving each choice of a known one on to its next option."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.rng = claim, np.random.default_rng(0)
        self._waiting: list[tuple[int, int, Structure, Choices | None]] = []
        self._seen: set[Hashable] = set()
        self._idle, self._telling = Counter[str](), set[str]()
        self.draws_faces = False
        self._draw(ReplayDraw(Choices({}, {}), COUNT, rng=self.rng))
        for i in range(STRATA):
            self._draw(RandomDraw(self.rng, COUNT, turn=(0, i)))

    def __iter__(self) -> Iterator[Structure]:
        while self._waiting:
            *_, structure, choices = heapq.heappop(self._waiting)
            yield structure
            if choices:
                self._add_neighbours(structure.key(), choices.structure)

    def add_faces(self, interior: Structure) -> None:
        """They come before the next size."""
        if interior.face:
            return
        sizes, size = interior.sample.sizes, interior.size()
        supports = ([used for used in itertools.product((True, False), repeat=m) if any(used)] for m in sizes)
        for face in itertools.islice(itertools.product(*supports), 1, 1_000) if max(sizes) <= 10 else ():
            self._add(dataclasses.replace(interior, face=face, is_extra=not self.draws_faces), size)

    def _add(self, structure: Structure, size: int | None = None, choices: Choices | None = None) -> Hashable:
        if (key := structure.key()) not in self._seen:
            self._seen.add(key)
            heapq.heappush(self._waiting, (size or structure.size(), len(self._seen), structure, choices))
        return key

    def _draw(self, draw: Draw) -> Hashable:
        case = self.claim.generate(draw)
        self.draws_faces |= any((x == 0).any() for x in case.x0)
        key = self._add(structure := Structure(case), choices=Choices(draw.choices.structure, {}))
        if resting := structure.at_rest():
            self._add(resting, structure.size())
        return key

    def _add_neighbours(self, key: Hashable, chosen: dict[str, int]) -> None:
        for name, index in chosen.items():
            if name not in self._telling and self._idle[name] >= _TRIES:
                continue
            for option in range(index + 1, index + 9):
                draw = ReplayDraw(Choices(chosen | {name: option}, {}), COUNT, rng=self.rng)
                if self._draw(draw) != key:
                    self._telling.add(name)
                    break
                if draw.choices.structure[name] < option:  # there is no such option
                    self._idle[name] += option > index + 1
                    break
            else:
                self._idle[name] += 1
