"""Judging a stored case again. Nothing that the file holds or names is run."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gdcheck.claims import catalogue
from gdcheck.claims.claim import Claim
from gdcheck.claims.confirm import DIGITS, MOST_DIGITS, confirm
from gdcheck.claims.doubts import Doubt, doubt
from gdcheck.claims.judgement import FAILED, HELD, UNMET, Judgement
from gdcheck.claims.proof import prove
from gdcheck.claims.trends import APPROACHED, SILENT, UNCLEAR, WORDS
from gdcheck.counterexamples.doubts import followed_again, stored_doubt, summary
from gdcheck.counterexamples.failure import worst_failure
from gdcheck.counterexamples.solved import differences, solved_cases
from gdcheck.counterexamples.stored_claim import stored_claim
from gdcheck.counterexamples.wording import case_lines
from gdcheck.errors import InputError, NotApplicable, cause_of, if_damaged
from gdcheck.generators.draw import RandomDraw
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_from_json, holds_code
from gdcheck.orbits.solver import Solver
from gdcheck.terminal import printable_line
from gdcheck.wording import failing_part

_RECORDED = "as recorded in this file"


@dataclass
class Replayed:
    fails: bool | None  # None: not decided, or the hypotheses are not met
    lines: list[str]
    # What was found now, where the file may hold what was found before it was edited.
    found: dict[str, Any] = field(default_factory=dict)  # by the keys of a stored file; empty without a failure
    claim: Claim | None = None  # unless it is the recorded one
    solved: list[Case] = field(default_factory=list)


def replay(stored: dict[str, Any], digits: int, rigorous: bool = False, own: list[Claim] | None = None) -> Replayed:
    """`own` are the claims of a file that the user named, one of which is then used."""
    described, case = stored.get("claim"), case_from_json(stored["case"])
    if not isinstance(described, dict) or not isinstance(described.get("id"), str):
        raise InputError("it does not say which claim it is about")
    trouble = None
    if stored.get("digits") in range(DIGITS + 1, MOST_DIGITS + 1):  # its comparisons were recorded with so many
        digits = max(digits, int(stored["digits"]))
    for claim, origin in _claims(stored, case, own):
        try:
            if origin != _RECORDED:
                case = _with_code_of(claim, stored["case"])
            if "doubt" in stored:
                verdict = _followed(claim, case, stored["doubt"] if origin == _RECORDED else None, rigorous)
            else:
                judgement = confirm(claim, case, digits)
                verdict = _proved(claim, case, judgement) if rigorous else _judged(judgement, case)
            verdict.solved, verdict.claim = solved_cases(claim, case), None if origin == _RECORDED else claim
            # A recording holds its equations as arithmetic, so their names are those that were stored beside it.
            changed = (
                stored["solved"] if origin == _RECORDED and "solved" in stored else differences(verdict.solved, case)
            )
            verdict.found |= {"solved": changed} if verdict.found else {}
            lines = [*case_lines(stored["case"], changed)]
        except (ArithmeticError, NotApplicable) as reason:
            verdict = Replayed(None, [f"Undecided: {str(reason) or type(reason).__name__}."])
            lines = [*case_lines(stored["case"], stored.get("solved"))]
        except Exception as error:  # the file may have been edited, or the claim may now ask for other facts
            trouble = trouble or f"{claim.id}, {origin}, cannot be evaluated on this case: {cause_of(error)}"
            continue
        source = f", {claim.source}" if claim.source else ""
        heading = [f"{claim.id} ({origin}{source})", f"  {claim.statement}", ""]
        return replace(verdict, lines=[*map(printable_line, [*heading, *lines, "", *verdict.lines])])
    if trouble:
        raise InputError(printable_line(trouble))
    unknown = f"Undecided: the file does not hold the claim {described['id']}; give it with --claims FILE.py."
    return Replayed(None, [*map(printable_line, [*case_lines(stored["case"], stored.get("solved")), "", unknown])])


def stored_orbit(stored: dict[str, Any]) -> Case:
    """The first orbit that the claim of a counterexample solves, ready for a Solver; the case, if it solves none."""
    first = stored["case"] | (stored.get("asked") or {}) | next(iter(stored.get("solved") or ()), {}) | {"facts": {}}
    if not stored.get("expression") or ("solved" in stored and not holds_code(first)):
        return case_from_json(first)
    case = case_from_json(stored["case"])
    with if_damaged("the stored claim"):
        return next(iter(solved_cases(stored_claim(stored["claim"], stored["expression"], case), case)), case)


def _with_code_of(claim: Claim, stored: dict[str, Any]) -> Case:
    """A stored case names the user's dynamics and functions, and the claim's generator shows what they are."""
    draws = [RandomDraw(np.random.default_rng(seed), 1) for seed in range(50 * holds_code(stored))]
    return case_from_json(stored, like=[*map(claim.generate, draws)])


def _claims(stored: dict[str, Any], case: Case, own: list[Claim] | None) -> Iterator[tuple[Claim, str]]:
    """The candidates, best first. The recorded expression outlives a claim's name."""
    name = stored["claim"]["id"]
    if own:
        yield _named(own, name), "from your file"
        return
    if stored.get("in_catalogue", True):
        with contextlib.suppress(InputError):
            yield from ((claim, "from the catalogue") for claim in catalogue.built_in(name) if claim.id == name)
    if stored.get("expression"):
        yield stored_claim(stored["claim"], stored["expression"], case), _RECORDED


def _named(claims: list[Claim], name: str) -> Claim:
    """By the function's name, since the file may have been renamed."""
    for claim in claims:
        if name.endswith(f".{claim.name}"):
            return claim
    raise InputError(printable_line(f"is about {name}, and --claims defines no claim of that name"))


def _judged(judgement: Judgement, case: Case) -> Replayed:
    outcome, digits = judgement.outcomes[0], judgement.digits
    if outcome == UNMET:
        return Replayed(None, ["The hypotheses are not met, or the claim asserts nothing here after time 0."])
    if outcome not in (HELD, FAILED):
        cause = next(iter(judgement.troubles), "a side is not a number, or an orbit was not finished")
        return Replayed(None, [f"Undecided: at {digits} digits {cause}."])
    worst = worst_failure(judgement, case)
    when = "" if worst["time"] is None else f", at time {worst['time']:.10g}"
    return Replayed(
        bool(outcome == FAILED),
        [
            f"Claimed: left {worst['relation']} right ({failing_part(worst)}{when})",
            f"  left  = {worst['left']}",
            f"  right = {worst['right']}",
            f"The claim {'still fails' if outcome == FAILED else 'holds in this case'} at {digits} digits,"
            f" with a margin of {worst['margin'] + 0:.3g}.",
        ],
        {"failure": worst, "digits": digits} if outcome == FAILED else {},
    )


def _followed(claim: Claim, case: Case, recorded: dict[str, Any] | None, rigorous: bool) -> Replayed:
    """A limit that is not approached stays undecided."""
    found = int(followed_again(claim, case, recorded).verdicts[0]) if recorded else doubt(claim, case, Solver())
    lines = ["Interval arithmetic: undecided. No finite run decides a limit."] * rigorous
    if isinstance(found, Doubt):
        return Replayed(None, [f"Still doubted. {summary(found)}", *lines], stored_doubt(found))
    if found == APPROACHED:
        return Replayed(None if rigorous else False, ["The limit is approached in this case.", *lines])
    words = {
        SILENT: "The hypotheses are not met, or the orbit escapes.",
        UNCLEAR: "Undecided: the limit is neither clearly approached nor clearly not.",
    }
    return Replayed(
        None, [words.get(found) or f"Still doubted: the limit is not approached, and the value {WORDS[found]}.", *lines]
    )


def _proved(claim: Claim, case: Case, judgement: Judgement) -> Replayed:
    judged, proof = _judged(judgement, case), prove(claim, case, confirmation=judgement)
    enclosures = [f"  {name:5} in {getattr(proof, name)}" for name in ("left", "right") if getattr(proof, name)]
    fails = {"proved": True, "disproved": False}.get(proof.verdict)
    lines = [*judged.lines, "", f"Interval arithmetic: {proof.verdict}. {proof.reason}", *enclosures]
    return replace(judged, fails=fails, lines=lines)
