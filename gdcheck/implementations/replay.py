"""Running an implementation's counterexample again. A file is data: a target that only the file names is never run."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from gdcheck.errors import InputError
from gdcheck.implementations.bench import Bench, Comparison, expect, request, rounding
from gdcheck.implementations.protocol import FORMS, KEYWORDS, Target
from gdcheck.implementations.records import stored_calls
from gdcheck.implementations.runner import Outcome, Runner
from gdcheck.implementations.targets import BUNDLED, open_targets
from gdcheck.implementations.witness import in_words
from gdcheck.orbits.case import Case

_RECORDED = "The implementation was not run: give --target or --command for that."


def replay(stored: dict[str, Any], spec: str | None = None, command: str | None = None) -> tuple[bool | None, str]:
    """Whether it still fails (None if that was not decided), and the text to print."""
    try:
        described, tolerance, places = stored["target"], float(stored["tolerance"]), int(stored["decimal_places"])
        recorded = Target(str(described["name"]), form=described["form"], keywords=tuple(described["keywords"]))
        if recorded.form not in FORMS or set(recorded.keywords) - set(KEYWORDS) or not 1e-12 <= tolerance <= 1e-2:
            raise ValueError("its form, keywords or tolerance are impossible")
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the stored target is damaged: {type(error).__name__}: {error}") from None
    *earlier, case = stored_calls(stored | {"case": stored.get("asked")})
    if case.times[0, 0] != 0 or not (recorded.is_field or (np.all(np.diff(case.times[:, 0]) > 0) and case.times.any())):
        raise InputError("the stored case is damaged: its times must increase from 0")

    if spec is None and command is None:
        spec = next((name for name, own in BUNDLED.items() if recorded.name in (t.name for t in own)), None)
        if spec is None or not find_spec(spec):
            return _from_record(stored, recorded, case, tolerance, places)
    # What the user had to state the first time is stated again, if this is the same target.
    same = spec not in BUNDLED and recorded.name in (spec, command)
    stated = {"form": recorded.form, "keywords": recorded.keywords} if same else {}
    for target in open_targets(spec, command, **stated):  # type: ignore[arg-type]
        with Runner(target) as runner:
            bench = Bench(runner, tolerance, places=places)
            for call in earlier:
                bench.compare(call)
            if found := bench.compare(case):
                return found.failed, f"{target.name} {_outcome(found, target)}"
    return None, f"{spec or command} does not take this case."


def _from_record(
    stored: dict[str, Any], target: Target, case: Case, tolerance: float, places: int
) -> tuple[bool | None, str]:
    if stored.get("answer") is None:
        return None, f"{_RECORDED} It gave no answer that could be checked without it."
    try:
        request(target, case)
        observed = np.array(stored["answer"], float).T
    except (NotImplementedError, TypeError, ValueError) as error:
        raise InputError(f"the stored answer is damaged: {error}") from None
    expected = expect(target, case, tolerance)
    if expected is None or not np.array_equal(expected.case.times, case.times):
        return None, f"{_RECORDED} The case is too ill-conditioned to judge its recorded answer."
    if observed.shape != expected.values.shape:
        raise InputError(
            f"the stored answer is damaged: its shape is {observed.T.shape}, not {expected.values.T.shape}"
        )
    found = Comparison(case, expected.values, expected.allowance + rounding(places), Outcome("ok"), observed)
    text = f"{_RECORDED} Its recorded answer was checked against gdcheck's solver, and {_outcome(found, target)}"
    return found.failed or None, text  # a right answer says nothing of, say, modified arguments


def _outcome(found: Comparison, target: Target) -> str:
    if found.failed:
        return f"still fails: {in_words(found, target)}"
    return f"is right on this case: its largest error is {found.error:.1e}."
