"""What `gdcheck check` found, in words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gdcheck.implementations.check import Checked, Result


def verdict_text(checked: "Checked", tolerance: float) -> str:
    width = max(len(result.test) for result in checked.findings)
    lines = [f"{result.test:<{width}}  {_outcome(result)}: {result.detail}" for result in checked.findings]
    asked = f"{checked.dynamics}, for a solver tolerance of {tolerance:g}"
    if fault := checked.first_fault:
        lines.append(f"The orbit is first off at {_place(fault)}. It does not fit {asked}.")
    elif checked.verdict == "correct":
        partly = checked.decided < checked.rows - 1  # the first row is the start
        lines.append(f"The orbit fits {asked}{f', in the {checked.decided:,} rows that could be decided' * partly}.")
    else:
        lines.append(f"Too little of the orbit could be tested against {asked}.")
    return "\n".join([*lines, f"Verdict: {checked.verdict}. {checked.explanation or ''}".strip()])


def _place(result: "Result") -> str:
    return f"t = {result.time:.12g} (line {result.line})"


def _outcome(result: "Result") -> str:
    return result.status if result.line is None else f"off at {_place(result)}"
