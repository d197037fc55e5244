"""What is asked of every implementation. A contract is a kind of problem to answer within the allowance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from gdcheck.claims.judge import Judgement
from gdcheck.generators.draw import Draw
from gdcheck.generators.starts import coarse
from gdcheck.implementations.allowance import OURS
from gdcheck.implementations.bench import Bench, Comparison
from gdcheck.implementations.problems import many_cycles, problem, relabelled, shifted, with_payoffs
from gdcheck.implementations.protocol import Target
from gdcheck.orbits.case import Case

LONG_RUN = "contract.long_run"


@dataclass
class Trial:
    """What came of one case of a check."""

    case: Case
    worst: Comparison  # of the calls that were made
    failed: bool
    margin: float
    judgement: Judgement | None = None  # of a theorem


class Check(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def weight(self) -> float:
        """Its part of the time."""

    def describe(self) -> dict[str, str]: ...

    def generate(self, draw: Draw) -> Case: ...

    def examine(self, case: Case, bench: Bench) -> Trial | None:
        """None if the case does not suit the target."""


def _alone(case: Case) -> Iterator[Case]:
    yield case


@dataclass(frozen=True, eq=False)
class Contract:
    id: str
    statement: str
    target: Target
    weight: float
    problems: Callable[[Draw, Target], Case]
    calls: Callable[[Case], Iterator[Case]] = _alone

    def describe(self) -> dict[str, str]:
        blank = dict.fromkeys(("source", "formula", "corrected"), "")
        return {"id": self.id, "kind": "contract", "statement": self.statement} | blank

    def generate(self, draw: Draw) -> Case:
        return self.problems(draw, self.target)

    def examine(self, case: Case, bench: Bench) -> Trial | None:
        compared = []
        for call in self.calls(case):
            if not (comparison := bench.compare(call)):
                return None
            compared.append(comparison)
            if comparison.failed:
                break
        if not compared:
            return None
        worst = max(compared, key=lambda comparison: comparison.ratio)
        return Trial(worst.case, worst, worst.failed, max(1 - worst.ratio, -1.0))


def _and(change: Callable[[Case], Case]) -> Callable[[Case], Iterator[Case]]:
    return lambda case: iter((case, change(case)))


def _regridded(case: Case) -> Iterator[Case]:
    yield case
    yield case.replace(times=case.times[-1] * np.array([[0], [2**-20], [1 / 64], [63 / 64], [1]]))


def near_misses(case: Case) -> list[Case]:
    """Calls that a cache with too short a key would take for this one, and then the call itself."""
    other_game = with_payoffs(case, lambda u: u + np.indices(u.shape).sum(axis=0) % 2)
    other_start = case.replace(x0=tuple((x + np.eye(len(x))[0, :, None, None]) / 2 for x in case.x0))
    return [other_game, other_start, case]


def _repeated(case: Case) -> Iterator[Case]:
    return iter([*near_misses(case), case])


def _across_escape(case: Case) -> Iterator[Case]:
    escape = OURS(case, shares_only=True).escape_time
    if escape[0, 0] < np.inf:
        yield case.replace(times=coarse(escape, 5) * np.array([[0], [0.25], [0.5], [1.5], [2]]))


def contracts(target: Target) -> list[Contract]:
    """Short orbits come first: there a wrong formula cannot hide behind a tolerance."""

    def contract(name: str, statement: str, weight: float = 1, calls: Any = _alone, **options: Any) -> Contract:
        return Contract(name, statement, target, weight, partial(problem, **options), calls)

    first = ("agreement.field", "The vector field is right.")
    if not target.is_field:
        first = ("agreement.short", "Short orbits are right.")
    everyone = [
        contract(*first, 6),
        contract(
            "contract.faces",
            "A zero share stays zero, and the others move as in the smaller game.",
            start="face",
        ),
        contract(
            "contract.tiny_shares",
            "A tiny share is neither raised to a floor nor rounded to zero.",
            start="tiny",
            reach=(1 / 4, 1 / 16),
            powers=(2, 3, 2.5),
        ),
        contract(
            "agreement.large",
            "Large payoffs, of either sign, give the right answer.",
            1.5,
            scales=(1, 1, 1 / 4, 1 / 8, 4, 16, 64, 2048),
            shifts=(0, 0, 16, -16, 64, -64, 128, 1024, -1024, 10_000, -4096),
            outputs=(16, 24),
        ),
        contract(
            "contract.relabelling",
            "The answer is right before and after players and actions are relabelled.",
            calls=_and(relabelled),
        ),
        contract(
            "contract.shift",
            "The answer is right before and after a term that ignores a player's own action is added to the payoffs.",
            calls=_and(shifted),
        ),
        contract("contract.no_state", "The answer does not depend on earlier calls.", 0.5, _repeated),
    ]
    if target.is_field:
        return everyone
    orbits = [
        contract(
            "agreement.orbits",
            "Orbits are right while shares change by orders of magnitude, and when payoffs are small.",
            2,
            reach=(8, 16, 32),
            longest=8,
            scales=(1, 1, 1, 1 / 4, 1 / 64, 2, 4),
        ),
        contract(
            "contract.simplex",
            "Orbits stay on the simplex, and right, when all payoffs are negative.",
            reach=(32, 64, 128),
            longest=8,
            scales=(1, 1 / 2),
            shifts=(-5, -8, -16),
        ),
        contract(
            "contract.grid",
            "The orbit is right on any grid of output times: dense, sparse or uneven.",
            calls=_regridded,
            outputs=(1, 3, 40, 150, 1100),
        ),
        contract(
            "agreement.long",
            "Long orbits are right, also with few output times.",
            2,
            reach=(32, 64, 128, 512),
            longest=128,
            scales=(1, 1, 1, 2, 1 / 4, 1 / 16),
            outputs=(1, 2, 12, 60),
            cyclic=True,
        ),
    ]
    if target.family != "inertial":
        statement = "A run of many cycles, with no output time on the way, reaches its last time."
        orbits.append(Contract(LONG_RUN, statement, target, 0.25, many_cycles))
    if "power" in target.keywords:
        statement = "An orbit that reaches the boundary is NaN from then on."
        orbits.append(
            contract("contract.escape", statement, 1, _across_escape, reach=(64,), longest=4, powers=(1, 1.5))
        )
    return everyone + orbits
