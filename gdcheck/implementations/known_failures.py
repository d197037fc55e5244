"""The list of checks that a project expects to fail."""

import dataclasses
import fnmatch
from pathlib import Path

from gdcheck import limits
from gdcheck.errors import InputError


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
