"""Making a failing case small, by editing the numbers that it was generated from. Candidates are tried in batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from gdcheck.claims.claim import Claim
from gdcheck.games.game import Game
from gdcheck.generators.draw import OPEN_HORIZON, Choices, Numbers, ReplayDraw
from gdcheck.generators.times import OUTPUTS, PER_DOUBLING, SPAN
from gdcheck.maths.trees import flatten, take
from gdcheck.orbits.case import Case

Edit = tuple[str, slice, np.ndarray]  # new values for some entries of a flattened array


@dataclass
class Shrinker:
    claim: Claim
    fails: Callable[[Case], np.ndarray]  # which cases of a batch still fail clearly
    game: Game | None = None
    fresh: int = 256  # random cases tried at each smaller size
    budget: int = 60_000  # usual cases in all
    restarts: int = 2  # from other failing cases of the final size, since greedy edits end in local minima

    def shrink(self, choices: Choices) -> Case:
        """`choices` are those of one failing case."""
        self.best, self.rng = choices, np.random.default_rng(0)
        self.tried: set[tuple[int, ...]] = set()
        reserve, found = 0.8 * self.budget, [self._descend()]
        for _ in range(self.restarts):
            if self.budget > reserve and len(self._attempt(ReplayDraw(self.best, self.fresh, self.game, self.rng))):
                found.append(self._descend())
        return min(found, key=_complexity)

    def _descend(self) -> Case:
        self._shorten()
        while self._simplify_structure():
            self._shorten()
        while self._simplify_numbers() | self._simplify_structure():
            pass
        self._shorten()
        return take(self.claim.generate(ReplayDraw(self.best, 1, self.game)), [0])

    def _shorten(self) -> None:
        """A long run makes every other attempt costly, and so too its confirmation. It is halved while it will go."""
        for name, numbers in self.best.numbers.items():
            if name.startswith(OPEN_HORIZON) and (now := numbers.values.item()) > 0:
                shorter = np.arange((now - 1) // PER_DOUBLING, -1, -1)[:, None] * PER_DOUBLING
                self._attempt(self._edited(self.best, [(name, slice(None), h) for h in shorter], together=False))

    def _attempt(self, draw: ReplayDraw) -> np.ndarray:
        """The failing cases of a batch; the last of them, or the plainest of fresh ones, becomes the best."""
        if self.budget <= 0:
            return np.empty(0, int)
        try:
            case = self.claim.generate(draw)
            self.budget -= draw.count * _length(draw.choices) * len(case.times) // (OUTPUTS + 1) + 32
            failing = np.flatnonzero(np.broadcast_to(self.fails(case), draw.count))
        except Exception:  # a claim that cannot cope with a degenerate case must not lose the failure in hand
            return np.empty(0, int)
        if len(failing):
            self.best = draw.choices.of_case(failing[np.argmin(_oddities(draw)[failing]) if draw.fresh else -1])
        return failing

    def _simplify_structure(self) -> bool:
        """Fewer times, players or actions, a lower order: with the same numbers if they still fail, or new ones."""
        for name, index in sorted(self.best.structure.items(), key=lambda item: not item[0].startswith(SPAN)):
            for lower in sorted({0, 1, 2, 3, index - 1} & set(range(index))):
                smaller = self.best._replace(structure=self.best.structure | {name: lower})
                cropped = ReplayDraw(smaller, 1, self.game)
                if len(self._attempt(cropped)) or self._crop_elsewhere(smaller, cropped.choices):
                    return True
                if (key := tuple(smaller.structure.values())) not in self.tried:
                    self.tried.add(key)
                    if len(self._attempt(ReplayDraw(smaller, self.fresh, self.game, self.rng))):
                        return True
        return False

    def _crop_elsewhere(self, smaller: Choices, cropped: Choices) -> bool:
        """Cropping drops the last actions, which may be the ones that matter. So move each other one to the end."""
        cut = {
            name: [axis for axis, (a, b) in enumerate(zip(old.values.shape, new.values.shape)) if a > b]
            for name, new in cropped.numbers.items()
            if (old := smaller.numbers.get(name)) and old.values.ndim == new.values.ndim
        }
        turns = max((smaller.numbers[name].values.shape[axis] for name in cut for axis in cut[name]), default=0)
        if turns < 2:
            return False
        numbers = {
            name: n._replace(values=np.concatenate([_rolled(n.values, i, cut.get(name)) for i in range(1, turns)], -1))
            for name, n in smaller.numbers.items()
        }
        return bool(len(self._attempt(ReplayDraw(Choices(smaller.structure, numbers), turns - 1, self.game))))

    def _simplify_numbers(self) -> bool:
        improved = False
        for whole_arrays in (True, False):
            for move in _MOVES:
                improved |= self._apply(list(_edits(self.best, move, whole_arrays))[:512])
        return improved

    def _apply(self, edits: list[Edit]) -> bool:
        """Try each edit alone, and then as many together as will go."""
        start = self.best
        harmless = [edits[i] for i in self._attempt(self._edited(start, edits, together=False))] if edits else []
        if len(harmless) > 1:
            self._attempt(self._edited(start, harmless, together=True))
        return bool(harmless)

    def _edited(self, start: Choices, edits: list[Edit], together: bool) -> ReplayDraw:
        numbers = {name: n._replace(values=n.values.repeat(len(edits), axis=-1)) for name, n in start.numbers.items()}
        for i, (name, entries, values) in enumerate(edits):
            numbers[name].values.reshape(-1, len(edits))[entries, i : None if together else i + 1] = values[:, None]
        return ReplayDraw(Choices(start.structure, numbers), len(edits), self.game)


def _length(choices: Choices) -> int:
    """Of the runs, in units of a usual one."""
    horizons = [n.values for name, n in choices.numbers.items() if name.startswith(OPEN_HORIZON)]
    return max([1, *(int(np.exp2(values / PER_DOUBLING - 6).mean()) for values in horizons)])


def _oddities(draw: ReplayDraw) -> np.ndarray:
    """How many of each case's switches, such as the kind of its game, are on. No small edit turns one off."""
    switches = [n for n in draw.choices.numbers.values() if n.values.ndim == 1 and n.high - n.low < 64]
    return sum((np.abs(n.values - n.simplest) > (n.high - n.low) / 2 for n in switches), np.zeros(draw.count))


def _rolled(values: np.ndarray, shift: int, axes: list[int] | None) -> np.ndarray:
    return np.roll(values, shift, axes) if axes else values


def _complexity(case: Case) -> tuple[int, int, int, int, float]:
    """Players, actions, order, the digits that it takes to write the case down, and time."""
    arrays: list[np.ndarray] = []
    flatten(case.replace(times=None, x0=tuple(x * len(x) for x in case.x0)), arrays)
    values, counts = np.unique(np.concatenate([array.ravel() for array in arrays], dtype=float), return_counts=True)
    digits = sum(count * len(f"{abs(value):.8g}") for value, count in zip(values, counts) if value)
    return len(case.sizes), sum(case.sizes), case.order, digits, case.times.max()


def _edits(choices: Choices, move: Callable[[np.ndarray, Numbers], np.ndarray], whole_arrays: bool) -> Iterator[Edit]:
    """Every move leaves a number fewer binary digits, or as many and a smaller size, so shrinking ends."""
    for name, numbers in choices.numbers.items():
        if name.startswith(OPEN_HORIZON) and numbers.values.item() > 0 and move not in (_to_simplest, _halved):
            continue
        offsets = numbers.values.ravel() - numbers.simplest
        moved = numbers.simplest + np.sign(offsets) * move(np.abs(offsets), numbers)
        moved = np.where((numbers.low <= moved) & (moved <= numbers.high), moved, numbers.values.ravel())
        changed = np.flatnonzero(moved != numbers.values.ravel())
        if whole_arrays and len(changed):
            yield name, slice(None), moved
        elif len(offsets) > 1:
            yield from ((name, slice(i, i + 1), moved[i : i + 1]) for i in changed)


def _to_simplest(size: np.ndarray, _: Numbers) -> np.ndarray:
    return 0 * size


def _to_one(size: np.ndarray, numbers: Numbers) -> np.ndarray:
    return np.minimum(size, 1) if _is_short(numbers) else size


def _rounded_down(size: np.ndarray, _: Numbers, bits: int) -> np.ndarray:
    dropped = np.maximum(np.frexp(size)[1] - bits, 0)
    return size >> dropped << dropped


def _rounded_up(size: np.ndarray, numbers: Numbers, bits: int) -> np.ndarray:
    """For a failure that needs a large value: 0.98 becomes 1."""
    dropped = np.maximum(np.frexp(size)[1] - bits, 0)
    return size if _is_short(numbers) else -(-size >> dropped << dropped)


def _halved(size: np.ndarray, numbers: Numbers) -> np.ndarray:
    """Stops well above the finest grid: 1/16 reads better than 1/65536."""
    return np.where(size > (numbers.high - numbers.low) // 16, size // 2, size)


def _one_nearer(size: np.ndarray, numbers: Numbers) -> np.ndarray:
    return np.maximum(size - 1, 0) if _is_short(numbers) else size


def _is_short(numbers: Numbers) -> bool:
    return numbers.high - numbers.low < 63


_MOVES = (
    _to_simplest,
    _to_one,
    partial(_rounded_down, bits=1),
    _halved,
    partial(_rounded_down, bits=3),
    partial(_rounded_up, bits=1),
    partial(_rounded_up, bits=3),
    partial(_rounded_down, bits=7),
    _one_nearer,
)
