"""The catalogue's claims, run unchanged on a target's shares."""

import contextlib
import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.campaign.counterexample import describe
from gdcheck.claims import catalogue
from gdcheck.claims.claim import Claim
from gdcheck.claims.judge import FAILED, HELD, judge
from gdcheck.errors import NotApplicable
from gdcheck.generators.draw import Draw, Option, RandomDraw, Shape
from gdcheck.generators.kernels import POWERS
from gdcheck.implementations.bench import Bench, Comparison, request
from gdcheck.implementations.contracts import Trial
from gdcheck.implementations.protocol import Target
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.orbits.trajectory import Trajectory

MOST_ORBITS = 4  # per case
LONGEST = 4  # the target is asked about times up to this


class Fitted(Draw):
    """Passes on to another Draw, without the options that the target lacks or that no tolerance could judge."""

    def __init__(self, draw: Draw, target: Target) -> None:
        super().__init__(draw.count, draw.game)
        self.draw, self.choices = draw, draw.choices
        needs = {"order": 1, "rates": 1, "derivatives": 0, "friction": 0, "velocity": 0, "power": "log-barrier"}
        names = {"derivatives": "bias strength", "velocity": "speed", "power": "kernel"}
        self.allowed: dict[str, Sequence[Any]] = {
            "kernel": POWERS,
            "kernel per player": (False,),
            "scale": (0, 1, -1),
            "shift": (0, 1, -1, 4),
            "depth": (0,),
        } | {names.get(name, name): (plain,) for name, plain in needs.items() if name not in target.keywords}
        if target.players:
            self.allowed["players"] = (target.players,)

    def _kept(self, name: str, options: Sequence[Any]) -> Sequence[Any]:
        """If none is left, the case is drawn all the same, and the target declines it."""
        return [option for option in options if name in self.allowed and option in self.allowed[name]] or options

    def choice(self, name: str, options: Sequence[Option], weights: Sequence[float] | None = None) -> Option:
        kept = self._kept(name, options)
        return self.draw.choice(name, kept, weights if len(kept) == len(options) else None)

    def pick(self, name: str, values: Sequence[float], shape: Shape = ()) -> np.ndarray:
        if name == "friction":  # a target has one for all players
            return self.draw.pick(name, self._kept(name, values)) + np.zeros(shape)[..., None, None]
        return self.draw.pick(name, self._kept(name, values), shape)

    def _record(self, name: str, low: int, high: int, shape: Shape, usual: tuple[int, int] | None = None) -> np.ndarray:
        return self.draw._record(name, low, high, shape, usual)


@dataclass
class SharesOf:
    """A solver whose shares are the target's, each moved towards the right value by at most its allowance."""

    target: Target
    compare: Callable[[Case], Comparison | None]
    compared: list[Comparison] = field(default_factory=list)
    orbits: int = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(Solver(), name)

    def __call__(self, case: Case, integrate: Any = None, **_: Any) -> Trajectory:
        case = case.replace(facts={})
        self.orbits += case.count
        if integrate or self.orbits > MOST_ORBITS:
            raise NotApplicable("it needs more than the shares of a few orbits")
        singles = [take(case, [b]) for b in range(case.count)]
        try:
            for one in singles:
                request(self.target, one)
        except NotImplementedError as reason:
            raise NotApplicable(str(reason)) from None
        orbit = Solver()(case, shares_only=True)
        log_x = np.concatenate(orbit.log_x)
        for b, one in enumerate(singles):
            times = one.times[:, 0]
            grid = np.union1d(0, times[times <= LONGEST])
            if len(grid) > 1 and (found := self.compare(one.replace(times=grid[:, None]))):
                self.compared.append(found)
                for column in np.flatnonzero(found.ratios.max(axis=0) > 1) if found.observed is not None else ():
                    log_x[:, times == grid[column], b] = np.log(_moved(found, int(column)))[:, None]
        return dataclasses.replace(orbit, log_x=np.split(log_x, np.cumsum(case.sizes)[:-1]))


def _moved(found: Comparison, column: int) -> np.ndarray:
    assert found.observed is not None
    observed, allowance = found.observed[:, column], found.allowance[:, column]
    return np.maximum(found.right[:, column].clip(observed - allowance, observed + allowance), 1e-300)


@dataclass(frozen=True, eq=False)
class Theorem:
    claim: Claim
    target: Target
    weight: float = 0.1  # they are many, and each shows less than a contract

    @property
    def id(self) -> str:
        return self.claim.id

    def describe(self) -> dict[str, str]:
        return describe(self.claim)

    def generate(self, draw: Draw) -> Case:
        return self.claim.generate(Fitted(draw, self.target))

    def examine(self, case: Case, bench: Bench) -> Trial | None:
        solve = SharesOf(self.target, lambda one: bench.compare(one, keep_times=True))
        try:
            judgement = judge(self.claim, case, solve)
        except NotApplicable:
            return None
        if not solve.compared:
            return None
        worst, outcome = max(solve.compared, key=lambda comparison: comparison.ratio), judgement.outcomes[0]
        if worst.ratio == np.inf:  # it gave no shares to judge
            return Trial(case, worst, True, -1.0)
        if outcome == HELD or (outcome == FAILED and worst.failed):  # only the target's own error counts against it
            return Trial(case, worst, outcome == FAILED, float(judgement.margins[0]), judgement)
        return None


def suitable(target: Target) -> list[Theorem]:
    """The theorems that ask for nothing but shares of orbits that this target can compute. Found by trying them."""
    candidates = [Theorem(claim, target) for claim in catalogue.catalogue() if claim.kind == "theorem"]
    return [] if target.is_field else [theorem for theorem in candidates if _runs(theorem)]


def _runs(theorem: Theorem) -> bool:
    rng = np.random.default_rng(0)
    for _ in range(3):
        solve = SharesOf(theorem.target, lambda _: None)
        with contextlib.suppress(NotApplicable, AttributeError):  # it may need more than shares
            outcome = judge(theorem.claim, theorem.generate(RandomDraw(rng, 1)), solve).outcomes[0]
            if solve.orbits and outcome == HELD:
                return True
    return False
