"""Running an implementation's counterexample again. A file is data: a target that only the file names is never run."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from gdcheck.errors import InputError
from gdcheck.implementations.adapters import BUNDLED, package_of
from gdcheck.implementations.calling.protocol import FORMS, KEYWORDS, Target
from gdcheck.implementations.checks.comparison import Comparison
from gdcheck.implementations.checks.questions import expect_accuracy
from gdcheck.implementations.checks.session import Declined, Session, Settings
from gdcheck.implementations.checks.truth import right_answer
from gdcheck.implementations.diagnosis.witness import in_words
from gdcheck.implementations.runner import Runner
from gdcheck.implementations.targets import open_targets
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_from_json, holds_code
from gdcheck.storage import without_folders

_NOT_RUN = "The implementation was not run: give --target or --command for that."


def stored_calls(stored: dict[str, Any], dynamics: object = None) -> tuple[Case, ...]:
    """The calls that must come first, and then the case. A user's own dynamics must be given."""
    earlier = stored.get("earlier") or []
    if not isinstance(earlier, list):
        raise InputError('the stored case is damaged: "earlier" must be a list')
    cases = [case_from_json(case, dynamics) for case in (*earlier, stored.get("asked", stored.get("case")))]
    return tuple(case.replace(facts={}) for case in cases)


def replay(stored: dict[str, Any], spec: str | None = None, command: str | None = None) -> tuple[bool | None, str]:
    """Whether it still fails (None if that was not decided), and the text to print."""
    *earlier, case = stored_calls(stored)
    try:
        described, tolerance = stored["target"], float(stored["tolerance"])
        dynamics = case.dynamics if described.get("dynamics") else None
        recorded = Target(str(described["name"]), "", (), described["form"], tuple(described["keywords"]), dynamics)
        if recorded.form not in FORMS or set(recorded.keywords) - set(KEYWORDS) or not 1e-12 <= tolerance <= 1e-2:
            raise ValueError("its form, keywords or tolerance are impossible")
        if recorded.takes_times and (
            case.times[0, 0] or np.any(np.diff(case.times[:, 0]) <= 0) or not case.times.any()
        ):
            raise ValueError("its times must increase from 0")
        seen = _recorded(stored, recorded, case, tolerance)
    except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise InputError(f"the stored counterexample is damaged: {type(error).__name__}: {error}") from None
    if not seen:
        return None, "The case is too ill-conditioned to judge an answer to it."

    if spec is None and command is None:
        spec = next((name for name, own in BUNDLED.items() if recorded.name in (t.name for t in own)), None)
        if spec is None or not find_spec(package_of(spec)):
            if seen.observed is None:
                return None, f"{_NOT_RUN} It gave no answer that could be checked without it."
            # A right answer says nothing of, say, modified arguments.
            return seen.failed or None, f"{_NOT_RUN} Its recorded answer {_outcome(seen, recorded)}"
    # What the user had to state the first time is stated again, if this is the same target.
    is_same = spec not in BUNDLED and recorded.name == without_folders(spec or command or "")
    stated = {"form": recorded.form, "keywords": recorded.keywords} if is_same else {}
    own = spec in BUNDLED and holds_code(stored["case"]["dynamics"])
    for target in open_targets(spec, command, dynamics=None if own else dynamics, **stated):  # type: ignore[arg-type]
        with Runner(target) as runner:
            try:
                session = Session(Settings(target), runner)
                observed, outcome = [session.ask(call) for call in (*earlier, case)][-1]
            except Declined:
                continue
        if observed is None or observed.shape == seen.right.shape:
            seen = replace(seen, observed=observed, outcome=outcome)
            return seen.failed, f"{target.name} {_outcome(seen, target)}"
    return None, f"{spec or command} does not take this case."


def _recorded(stored: dict[str, Any], target: Target, case: Case, tolerance: float) -> Comparison | None:
    """The right answer is computed again, unless that would need the user's code."""
    solvable = not holds_code(stored["case"]["dynamics"])
    right = right_answer(case, target.takes_times) if solvable else np.array(stored["right"], float).T
    if "allowance" in stored:
        allowance = np.array(stored["allowance"], float).T / 1.1  # it was rounded up
    else:
        try:
            shortened, _, allowance = expect_accuracy(target, case, tolerance)
        except Declined:
            return None
        if not np.array_equal(shortened.times, case.times):
            allowance = np.where(case.times[:, 0] <= shortened.times.max(), allowance.max(), 0.1)
    observed = None if stored.get("answer") is None else np.array(stored["answer"], float).T
    if observed is not None and observed.shape != right.shape:
        raise ValueError(f"its answer has the shape {observed.T.shape}, not {right.T.shape}")
    return Comparison(case, right, allowance, observed)


def _outcome(seen: Comparison, target: Target) -> str:
    if seen.failed:
        return f"still fails: {in_words(seen, target)}"
    return f"is right on this case: its largest error is {seen.error:.1e}."
