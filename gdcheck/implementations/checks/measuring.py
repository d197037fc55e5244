"""What is measured of a target before its checks begin."""

import contextlib

import numpy as np

from gdcheck.errors import NotApplicable
from gdcheck.games.game import Game
from gdcheck.generators.draw import Choices, RandomDraw
from gdcheck.implementations.checks import questions
from gdcheck.implementations.checks.accuracy import fitting_tolerance, unit
from gdcheck.implementations.checks.comparison import Comparison
from gdcheck.implementations.checks.contracts import MARGIN, checks_of
from gdcheck.implementations.checks.session import Declined, Session


def measure(session: Session, game: Game | None = None, cases: int = 32) -> None:
    """Finds how the target rounds and which tolerance it meets, on easy problems that are the same in every run."""
    settings = session.settings
    check, rng, found = checks_of(settings.target)[1], np.random.default_rng(0), list[tuple[Comparison, Choices]]()
    settings.met = settings.tolerance
    with contextlib.suppress(NotApplicable):
        for number in range(100):
            with contextlib.suppress(Declined):
                draw = RandomDraw(rng, 1, game)
                found.append((check.examine(check.posed(check.generate(draw), bool(game)), session), draw.choices))
            is_stuck = found and found[-1][0].outcome.status in ("hung", "died")
            patience = 10 if any(seen.failed for seen, _ in found) else 1  # seconds; a loose target is worth more
            if is_stuck or len(found) >= cases or (number >= 8 and session.seconds > patience):
                break
    found = [(seen, choices) for seen, choices in found if seen.error < np.inf]
    if len(found) < 2:
        return
    with contextlib.suppress(Declined):
        solved = [seen.case for seen, _ in found[:5] if questions.needs_solver(settings.target, seen.case)]
        settings.has_hidden_step = sum(questions.has_hidden_step(case, session) for case in solved) > len(solved) / 2
    numbers = np.concatenate([seen.observed.ravel() for seen, _ in found if seen.observed is not None])
    rounded = (d for d in range(3, 14) if np.allclose(numbers.round(d), numbers, 2e-16, 0, equal_nan=True))
    settings.decimals = next(rounded, None)
    slack = min(settings.rounding, 1e-6)
    ratios = [(np.maximum(seen.errors - slack, 0) / seen.allowance).max() for seen, _ in found]
    if (second := sorted(ratios)[-2]) > 1:  # error control is now and then fooled by one step
        settings.met = fitting_tolerance(MARGIN * unit(settings.tolerance) * min(max(ratios), 4 * second))
        settings.roughest = found[ratios.index(second)][1]
