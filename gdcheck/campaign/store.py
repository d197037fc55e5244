"""The output folder. Every write is atomic, one run holds it at a time, and only our own files are replaced."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock

from gdcheck.errors import InputError
from gdcheck.storage import FORMAT, read_stored, write_atomically

_REPORTS = ("report.json", "report.html", "junit.xml")


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def _state(self) -> Path:
        return self.folder / ".gdcheck"

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        if not (self._state / "plan.json").exists():
            self._refuse_foreign_reports()
        try:
            self._state.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(self._state / "lock")
            lock.acquire(timeout=1)  # the workers of a killed run take a moment to go
        except filelock.Timeout:
            raise InputError(f"--out {self.folder}: another run is using this folder") from None
        except OSError as error:
            raise InputError(f"--out {self.folder}: {error.strerror}") from None
        try:
            yield
        finally:
            lock.release()

    def _refuse_foreign_reports(self) -> None:
        with contextlib.suppress(InputError):
            read_stored(self.folder / "report.json", "report", "claims")
            return
        for name in _REPORTS:
            if (self.folder / name).exists():
                raise InputError(f"--out {self.folder}: holds a {name} that is not gdcheck's; choose another folder")

    def saved_plan(self) -> dict[str, Any] | None:
        path = self._state / "plan.json"
        return read_stored(path, "plan", "run") if path.exists() else None

    def begin(self, plan: dict[str, Any]) -> None:
        write_atomically(self._state / "plan.json", json.dumps({"format": FORMAT} | plan))
        for path in self._state.glob("*.progress"):
            path.unlink()

    def saved_progress(self, claim_id: str) -> dict[str, Any] | None:
        path = self._state / f"{claim_id}.progress"
        return read_stored(path, "progress file", "run") if path.exists() else None

    def save_progress(self, claim_id: str, progress: dict[str, Any]) -> None:
        write_atomically(self._state / f"{claim_id}.progress", json.dumps({"format": FORMAT} | progress))

    def save_counterexample(self, claim_id: str, files: dict[str, str]) -> str:
        """Returns the path of the JSON, relative to the folder."""
        for ending in {".py", ".nfg"} - set(files):  # an earlier run's would pass for this counterexample's
            (self.folder / "counterexamples" / f"{claim_id}{ending}").unlink(missing_ok=True)
        for ending, text in files.items():
            write_atomically(self.folder / "counterexamples" / f"{claim_id}{ending}", text)
        return f"counterexamples/{claim_id}.json"

    def save_report(self, report: dict[str, Any]) -> None:
        write_atomically(self.folder / "report.json", json.dumps(report, allow_nan=False) + "\n")
