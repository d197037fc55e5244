"""A claim: a function of a batch of cases and a solver, with a generator and a statement."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gdcheck.claims.bound import Assumption, Bound
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.errors import InputError, NotApplicable
from gdcheck.generators.draw import Draw
from gdcheck.orbits.case import Case

Generator = Callable[[Draw], Case]
Check = Callable[[Case, Any], Bound | Iterable[Bound | Assumption]]


@dataclass(frozen=True, eq=False)
class Claim:
    id: str
    kind: str  # theorem, conjecture, refuted or contract
    statement: str
    source: str  # its place in the papers
    given: Generator
    check: Check
    formula: str = ""  # LaTeX, without dollar signs
    corrected: str = ""  # of a refuted claim: the id of the claim that holds in its place

    def generate(self, draw: Draw) -> Case:
        case = self.given(draw)
        if not isinstance(case, Case):
            raise InputError(f"{self.id}: its generator must return a Case, not {type(case).__name__}")
        if draw.game and not _is_game(case.payoffs, draw.game.payoffs):
            raise NotApplicable("it is about games of its own making")
        return case


def _is_game(payoffs: Any, game: np.ndarray) -> bool:
    if isinstance(payoffs, OnePopulation):
        payoffs = np.stack([payoffs.matrix, np.swapaxes(payoffs.matrix, 0, 1)])
    return isinstance(payoffs, np.ndarray) and np.array_equal(payoffs, game[..., None, None])


def declare(kind: str, given: Generator, source: str, formula: str, corrected: str = "") -> Callable[[Check], Claim]:
    """The id is `file.function`, and the statement is the docstring."""
    if not callable(given):
        raise InputError(f"given: expected a generator, which is a function of a Draw, not {given!r}")

    def decorate(check: Check) -> Claim:
        name = f"{Path(inspect.getfile(check)).stem}.{check.__name__}"
        return Claim(name, kind, " ".join((check.__doc__ or "").split()), source, given, check, formula, corrected)

    return decorate


def theorem(*, given: Generator, source: str, formula: str = "") -> Callable[[Check], Claim]:
    return declare("theorem", given, source, formula)


def conjecture(*, given: Generator, source: str = "", formula: str = "") -> Callable[[Check], Claim]:
    return declare("conjecture", given, source, formula)


def refuted(
    *, witness: Case | Generator, source: str, formula: str = "", corrected: str = ""
) -> Callable[[Check], Claim]:
    """A statement that is expected to fail: on one stored case, or on some case of a generator."""
    return declare("refuted", witness if callable(witness) else lambda _: witness, source, formula, corrected)
