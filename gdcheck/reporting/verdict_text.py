"""What `gdcheck check` found, in words."""

from gdcheck.implementations.recordings.checking import HELD, NOT_APPLICABLE, VIOLATED, Finding, Verdict


def verdict_text(verdict: Verdict, tolerance: float) -> str:
    width = max(len(finding.test) for finding in verdict.findings)
    lines = [f"{finding.test:<{width}}  {_outcome(finding)}: {finding.detail}" for finding in verdict.findings]
    asked = f"{verdict.dynamics}, for a solver tolerance of {tolerance:g}"
    if fault := verdict.first_fault:
        lines.append(f"The orbit first goes wrong at {_place(fault)}. It does not fit {asked}.")
    elif verdict.status == HELD:
        partly = verdict.decided < verdict.rows - 1  # the first row is the start
        lines.append(f"The orbit fits {asked}{f', in the {verdict.decided:,} rows that could be decided' * partly}.")
    else:
        lines.append(f"Inconclusive: the orbit could not be tested against {asked}.")
    return "\n".join([*lines, *filter(None, [verdict.explanation])])


def _place(finding: Finding) -> str:
    return f"t = {finding.time:.12g} (line {finding.line})"


def _outcome(finding: Finding) -> str:
    if finding.status == VIOLATED:
        return f"violated at {_place(finding)}"
    return "not applicable" if finding.status == NOT_APPLICABLE else finding.status
