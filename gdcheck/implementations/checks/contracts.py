"""What is asked of every target: kinds of problem, each with one of the two questions."""

from dataclasses import dataclass

import numpy as np

from gdcheck.generators.draw import Draw
from gdcheck.generators.starts import coarse
from gdcheck.implementations.calling.protocol import Target
from gdcheck.implementations.checks import questions
from gdcheck.implementations.checks.accuracy import LOOSEST
from gdcheck.implementations.checks.comparison import Comparison
from gdcheck.implementations.checks.problems import Problems
from gdcheck.implementations.checks.session import Session, Settings
from gdcheck.implementations.checks.truth import at_times, pace, tables, with_tables
from gdcheck.orbits.case import Case

EQUATIONS, ACCURACY, STABILITY = "equations", "accuracy", "stability"
FASTEST = 6  # the pace up to which a tolerance is promised: no fixed step keeps one in a game of any speed
MARGIN = 4  # between the largest error that was measured and what the tolerance that fits allows


@dataclass(frozen=True)
class Check:
    """Stability is accuracy on hard problems, at the tolerance that the target meets on easy ones."""

    id: str
    statement: str  # what is expected
    question: str
    weight: float  # its part of the time
    problems: Problems
    target: Target

    def generate(self, draw: Draw) -> Case:
        return self.problems(draw, self.target)

    def posed(self, case: Case, own_game: bool = False, affordable: float = np.inf) -> Case:
        """A drawn case in real time."""
        if not self.target.takes_times:
            return case
        speed, longest = pace(case, 128), min(self.problems.longest, affordable)
        if case.discrete:
            steps = 2 if self.question == EQUATIONS else min(case.times.max() / speed, 16 * longest)
            return at_times(case, np.arange(len(case.times)) * np.ceil(steps / (len(case.times) - 1)))
        if self.question == EQUATIONS:  # so short that not even the payoffs' level can matter
            level = (4 / (np.abs(tables(case)).max() + 1e-300)) ** (1 / case.order)
            return at_times(case, [0, coarse(min(case.order / 2 / speed, level, longest), 1)])
        if speed > FASTEST and not own_game:
            case = with_tables(case, tables(case) / 2 ** (case.order * np.ceil(np.log2(speed / FASTEST))))
            speed = pace(case, 128)
        return case.replace(
            times=case.times / case.times.max() * coarse(min(case.order * case.times.max() / speed, longest))
        )

    def tolerance(self, settings: Settings) -> float:
        return (settings.met or LOOSEST) if self.question == STABILITY else settings.tolerance

    def examine(self, case: Case, session: Session) -> Comparison:
        """Raises Declined if the case does not suit the target."""
        if self.question != EQUATIONS:
            return questions.accuracy(case, session, self.tolerance(session.settings))
        for earlier in near_misses(case) if self.id == "contract.no_state" else ():
            session.ask(earlier)
        return questions.equations(case, session)


def near_misses(case: Case) -> list[Case]:
    """Calls that a cache with too short a key would take for this one, and then the call itself."""
    other_game = with_tables(case, tables(case) + np.indices(tables(case).shape).sum(axis=0) % 2)
    other_start = case.replace(x0=tuple((x + np.eye(len(x))[0, :, None, None]) / 2 for x in case.x0))
    return [other_game, other_start, case]


LEVELS = (16, -16, 64, -64, 128, 1024, -1024, 10_000, -4096)
# What is expected, the question, its part of the time, and its problems. The first two are known by their places.
_CHECKS = {
    "agreement.short": ("Short orbits should follow the equations.", EQUATIONS, 5, Problems()),
    "agreement.field": ("The field, or the step, should be that of the equations.", EQUATIONS, 5, Problems()),
    "agreement.accuracy": (
        "Errors on easy problems should be within the tolerance.",
        ACCURACY,
        2,
        Problems((1, 2, 4, 8), 4),
    ),
    "contract.faces": ("The equations should hold where shares are zero.", EQUATIONS, 1, Problems(depths=(0, 0, 400))),
    "contract.tiny_shares": (
        *("A tiny share should be neither raised to a floor nor rounded to zero.", EQUATIONS, 1),
        Problems(depths=(0, 0, 0, 0, 0, 0, 4, 8, 10, 12, 20, 60), powers=(2, 3, 2.5)),
    ),
    "agreement.large": (
        *("The equations should hold for large and small payoffs, of either sign.", EQUATIONS, 1.5),
        Problems(scales=(1, 1 / 64, 4, 16, 64, 2048), levels=(0, 0, 0, 0, *LEVELS)),
    ),
    "contract.no_state": ("An answer should not depend on earlier calls.", EQUATIONS, 0.5, Problems()),
    "agreement.orbits": (
        *("Orbits should stay accurate while shares change by orders of magnitude.", STABILITY, 2),
        Problems(reach=(8, 16, 32), longest=8, scales=(1, 1, 1, 1 / 4, 1 / 64)),
    ),
    "contract.simplex": (
        *("Orbits should stay on the simplex when all payoffs are negative.", STABILITY, 1),
        Problems(reach=(32, 64, 128), longest=8, scales=(1, 1 / 2, 1 / 16), levels=(-5, -8, -16)),
    ),
    "contract.shift": (
        *("Orbits should stay accurate when a large constant is added to the payoffs.", STABILITY, 1),
        Problems(scales=(1, 1 / 4, 1 / 8), levels=LEVELS, outputs=(16, 24)),
    ),
    "contract.grid": (
        *("Orbits should be accurate on any grid of output times: dense, sparse or uneven.", STABILITY, 1),
        Problems(outputs=(1, 3, 40, 150, 1100)),
    ),
    "agreement.long": (
        *("Long orbits should stay accurate, also with few output times.", STABILITY, 2),
        Problems((32, 64, 128, 512), 128, scales=(1, 1, 1, 1 / 4, 1 / 16), outputs=(1, 2, 12, 60), zero_sum=0.5),
    ),
    "contract.long_run": (
        *("An orbit should stay accurate over many cycles between two output times.", STABILITY, 0.25),
        Problems(reach=(1024,), longest=256, outputs=(1,), cycle=True),
    ),
    "contract.escape": (
        *("An orbit that reaches the boundary should be NaN from then on.", STABILITY, 1),
        Problems(reach=(16,), longest=8, powers=(1, 1.5), outputs=(8,)),
    ),
}


def checks_of(target: Target) -> list[Check]:
    left_out = [f"agreement.{'field' if target.takes_times else 'short'}"]
    left_out += ["contract.escape"] * ("power" not in target.keywords)
    return [
        Check(name, *entry, target)
        for name, entry in _CHECKS.items()
        if name not in left_out and (target.takes_times or entry[1] != STABILITY)
    ]
