"""Certifying a claim for as many of its generator's structures as time allows."""

import contextlib
import dataclasses
import json
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdcheck.certificates import display, stored
from gdcheck.certificates.free_case import Structure
from gdcheck.certificates.hints import missing_hypotheses
from gdcheck.certificates.prover import NotFound, Prover, certify, leaves
from gdcheck.certificates.ring import EXACTLY, MOST_TEXT, NotAlgebraic, Text, TooLarge
from gdcheck.certificates.structures import Structures
from gdcheck.certificates.wording import in_words, together
from gdcheck.claims.claim import Claim
from gdcheck.claims.evaluation import evaluate, in_any_entry
from gdcheck.orbits.solver import Solver

SECONDS = 10.0  # of processor time, for one claim
MOST_STRUCTURES = 200
_MOST_GIVEN_UP = 3
_MOST_STORED = 8 * 2**20  # characters, for one claim


@dataclass
class Attempt:
    """The claim is certified for `covered`, unless there is a `reason`."""

    reason: str | None = None
    covered: list[Structure] = field(default_factory=list)
    excluded: list[Structure] = field(default_factory=list)  # the claim says nothing of these, or is not defined
    given_up: list[str] = field(default_factory=list)
    caveats: set[str] = field(default_factory=set)
    is_exhaustive: bool = False  # no other structure was found
    proofs: list[dict[str, Any]] = field(default_factory=list)
    shown: dict[str, Any] | None = None

    @property
    def is_complete(self) -> bool:
        return self.is_exhaustive and not self.given_up

    def sizes(self) -> str:
        listed, count = together(self.covered), len(self.covered)
        if excluded := [in_words(structure) for structure in self.excluded if not structure.is_extra]:
            listed += f". It asserts nothing in {len(excluded)} more, such as {excluded[0]}"
        if self.caveats:
            listed += f". This is shown {' and '.join(sorted(self.caveats))}"
        if self.is_complete:
            settings = f"all {count} settings" if count > 1 else "the one setting"
            return f"every case in {settings} that its generator was seen to draw: {listed}"
        return f"every case in {count} of its generator's smallest settings, and not in all. They are among: {listed}"

    def summary(self) -> dict[str, Any]:
        """For report.json."""
        return {
            "sizes": self.sizes(),
            "complete": self.is_complete,
            "structures": [*map(in_words, self.covered)],
            "excluded": [*map(in_words, self.excluded)],
            "given_up": self.given_up,
            "shown": self.shown,
        }


def attempt(claim: Claim, seconds: float = SECONDS, hints: bool = True) -> Attempt:
    """It proves nothing about whether the hypotheses can be met: a drawn case must show that."""
    result, end, stored_size = Attempt(), time.process_time() + seconds, 0
    structures, most_text = Structures(claim), Text.bytes + 2 * MOST_TEXT
    for structure in structures:
        deadline = min(end, time.process_time() + seconds / 2) if result.covered else time.process_time() + seconds
        try:
            stored_size += _cover(result, structures, structure, deadline)
        except TooLarge as cause:
            if result.covered and time.process_time() > end:
                break
            result.given_up.append(f"{in_words(structure)}: {cause}")
        except NotAlgebraic as cause:
            return Attempt(str(cause))
        except NotFound as cause:
            missing = missing_hypotheses(claim, structure, time.process_time() + seconds / 2) if hints else []
            advice = ", ".join(f"assume({condition})" for condition in missing)
            advice = advice and f"a hypothesis seems to be missing, which its generator plants: {advice}. Without it, "
            return dataclasses.replace(result, reason=f"{advice}for {in_words(structure)}: {cause}")
        tried = len(result.covered) + len(result.excluded) / 10
        if (
            time.process_time() > end
            or tried >= MOST_STRUCTURES
            or len(result.given_up) == _MOST_GIVEN_UP
            or stored_size > _MOST_STORED
            or Text.bytes > most_text
        ):
            break
    else:
        result.is_exhaustive = True
    if not result.covered:
        nothing = "its hypotheses contradict each other, or it asserts nothing, in every setting that was tried"
        result.reason = f"it was given up, for {result.given_up[0]}" if result.given_up else nothing
    return result


def _cover(result: Attempt, structures: Structures, structure: Structure, deadline: float) -> int:
    """Returns the size of what is stored."""
    prover = certify(structures.claim, structure, deadline)
    if structures.draws_faces or prover.needs_faces():
        structures.add_faces(structure)
    provers = [prover, *_with_any_kernel(structures.claim, structure, result, deadline)]
    return sum(_take_in(result, each) for each in provers)


def _with_any_kernel(claim: Claim, structure: Structure, result: Attempt, deadline: float) -> list[Prover]:
    """That is more than the generator draws, so it does no harm if it fails."""
    if structure.face or not all(
        rule.motion == "velocity" and hasattr(rule, "kernel") for rule in structure.sample.rules
    ):
        return []
    general = dataclasses.replace(structure, any_kernel=True)
    if not any(other.any_kernel and in_words(other) == in_words(general) for other in result.covered):
        with contextlib.suppress(NotFound, NotAlgebraic, TooLarge):
            return [certify(claim, general, deadline)]
    return []


def _take_in(result: Attempt, prover: Prover) -> int:
    """Returns the size of what is stored."""
    prover.ring.lift_limits()
    if prover.is_partly_undefined or not any(leaves(prover.proof)):
        _require_nothing_asserted(prover)
        result.excluded.append(prover.structure)
        return 0
    proof, bounds = stored.to_json(prover), {leaf.entry.bound for leaf in leaves(prover.proof)}
    # The smallest structure is shown, unless one of the next few has more to say.
    if not result.shown or (len(result.covered) < 12 and len(bounds) > len(result.shown["bounds"])):
        result.shown = display.shown(prover)
    result.covered.append(prover.structure)
    result.caveats.update(*(run.branch.caveats for run in prover.runs.values()))
    result.proofs.append(proof)
    return len(json.dumps(proof))


def _require_nothing_asserted(prover: Prover) -> None:
    """Of the drawn cases of a structure that the algebra has found empty."""
    structure, count = prover.structure, prover.structure.sample.count
    if structure.face or structure.any_kernel or structure.at_rest():
        return
    said = evaluate(prover.claim, structure.sample, Solver())
    met = ~said.unmet(count) & np.all(
        [np.broadcast_to(x[:, 0].all(axis=0), count) for x in structure.sample.x0], axis=0
    )
    if any((met & in_any_entry(np.asarray(bound.where), count)).any() for bound in said.bounds):
        raise NotAlgebraic(f"for {in_words(structure)}, drawn cases meet its conditions only by rounding; {EXACTLY}")
