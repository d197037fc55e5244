"""What a project keeps from run to run: its list of known failures, and saved counterexamples."""

import dataclasses
import fnmatch
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.implementations.subject import TargetSubject
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_from_json
from gdcheck.storage import read_stored


@dataclasses.dataclass(frozen=True)
class KnownFailures:
    """One check's id per line, or a pattern with `*`. A comment starts with #."""

    path: Path | None = None
    lines: dict[int, str] = dataclasses.field(default_factory=dict)

    @classmethod
    def read(cls, path: Path | None) -> "KnownFailures":
        if path is None:
            return cls()
        try:
            limits.require_at_most(f"{path}: bytes", path.stat().st_size, limits.FILE_BYTES)
            text = path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except UnicodeError:
            raise InputError(f"{path}: not UTF-8 text") from None
        patterns = {number: line.partition("#")[0].strip() for number, line in enumerate(text.splitlines(), 1)}
        if spaced := [number for number, pattern in patterns.items() if len(pattern.split()) > 1 or "\0" in pattern]:
            raise InputError(f"{path}, line {spaced[0]}: expected one check's id in UTF-8; a comment starts with #")
        return cls(path, {number: pattern for number, pattern in patterns.items() if pattern})

    def __contains__(self, name: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in self.lines.values())

    def stale(self, statuses: dict[str, str]) -> list[str]:
        """A warning for each line that names no check, or only checks that held."""
        warnings = []
        for number, pattern in self.lines.items():
            found = {status for name, status in statuses.items() if fnmatch.fnmatchcase(name, pattern)}
            if found <= {"held"}:
                why = "did not fail in this run" if found else "is not one of this target's checks"
                warnings.append(f"{self.path}, line {number} is stale: {pattern} {why}")
        return warnings


def stored_calls(stored: dict[str, Any]) -> tuple[Case, ...]:
    """The calls that must come first, and then the case."""
    earlier = stored.get("earlier") or []
    if not isinstance(earlier, list):
        raise InputError('the stored case is damaged: "earlier" must be a list')
    return tuple(map(case_from_json, [*earlier, stored.get("case")]))


def with_records(
    subjects: Sequence[TargetSubject], folder: Path, known: KnownFailures
) -> tuple[list[TargetSubject], list[str]]:
    """The subjects, with those first that have a saved counterexample; and a warning for each that cannot be read."""
    prepared, warnings = [], []
    for subject in subjects:
        path, saved = folder / "counterexamples" / f"{subject.id}.json", tuple[Case, ...]()
        if path.is_file() and not subject.game:
            try:
                saved = stored_calls(read_stored(path, "counterexample", "case"))
            except InputError as error:
                warnings.append(f"the saved counterexample to {subject.id} was not run: {error}")
        prepared.append(dataclasses.replace(subject, saved=saved, known_failure=subject.id in known))
    return sorted(prepared, key=lambda subject: not subject.saved), warnings
