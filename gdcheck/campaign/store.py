"""The output folder. One run holds it at a time, and what a run replaces there is first kept under `earlier`."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock

from gdcheck.errors import InputError
from gdcheck.storage import FORMAT, file_stem, new_earlier_folder, read_stored, write_atomically

_VIEWS = ("report.html", "junit.xml")
_REPORTS = ("report.json", *_VIEWS)
_ENDINGS = (".json", ".py", ".nfg")  # of a counterexample's files
_PLAN = ".gdcheck/plan.json"


@dataclass(frozen=True)
class Store:
    folder: Path

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        if not (self.folder / _PLAN).exists():
            self._refuse_foreign_reports()
        try:
            (self.folder / ".gdcheck").mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(self.folder / ".gdcheck/lock")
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
        for name in () if self._report() else _REPORTS:
            if (self.folder / name).exists():
                raise InputError(f"--out {self.folder}: holds a {name} that is not gdcheck's; choose another folder")

    def _report(self) -> dict[str, Any]:
        try:
            return read_stored(self.folder / "report.json", "report", "claims")
        except InputError:
            return {}

    def saved_plan(self) -> dict[str, Any] | None:
        path = self.folder / _PLAN
        return read_stored(path, "plan", "run") if path.exists() else None

    def is_finished(self) -> bool:
        return bool(self._report().get("complete"))

    def has_progress(self) -> bool:
        return any(self.folder.glob(".gdcheck/*.progress"))

    def saved_progress(self, task_id: str) -> dict[str, Any] | None:
        path = self.folder / ".gdcheck" / f"{file_stem(task_id)}.progress"
        return read_stored(path, "progress file", "run") if path.exists() else None

    def save_progress(self, task_id: str, progress: dict[str, Any]) -> None:
        path = self.folder / ".gdcheck" / f"{file_stem(task_id)}.progress"
        write_atomically(path, json.dumps({"format": FORMAT} | progress))

    def save_report(self, report: dict[str, Any]) -> None:
        write_atomically(self.folder / "report.json", json.dumps(report, allow_nan=False) + "\n")

    def save_counterexample(self, task_id: str, texts: dict[str, str]) -> str:
        """Returns the path of the JSON, relative to the folder."""
        stem = f"counterexamples/{file_stem(task_id)}"
        self._replace_counterexample(stem, {end: text.encode(errors="backslashreplace") for end, text in texts.items()})
        return f"{stem}.json"

    def _replace_counterexample(self, stem: str, contents: dict[str, bytes]) -> None:
        old = self._read([stem + ending for ending in _ENDINGS])
        replaced = {name: content for name, content in old.items() if content != contents.get(name.removeprefix(stem))}
        if replaced and not any(run._read(list(old)) == old for run in self.earlier_runs()):  # edited, or from pytest
            Store(new_earlier_folder(self.folder))._write(old)
        self._remove([stem + ending for ending in _ENDINGS if ending not in contents])
        self._write({stem + ending: content for ending, content in contents.items()})

    def earlier_runs(self) -> list["Store"]:
        """The newest first. Each is an output folder in its own right."""
        return [Store(folder) for folder in sorted(self.folder.glob("earlier/*/"), reverse=True)]

    def begin(self, plan: dict[str, Any]) -> "Store | None":
        """Returns where the run that was here has gone."""
        kept = self._set_aside()
        write_atomically(self.folder / _PLAN, json.dumps({"format": FORMAT} | plan))
        return kept

    def resume(self, run: "Store") -> "Store | None":
        """Goes on with this folder's run, or brings an earlier one back in exchange for it."""
        if run == self:
            self._remove(list(_VIEWS))
            return None
        with run.held():
            kept, state, stems = self._set_aside(), run._state(), run._counterexample_stems()
            for stem in stems:
                contents = run._read([stem + ending for ending in _ENDINGS])
                self._replace_counterexample(stem, {name.removeprefix(stem): text for name, text in contents.items()})
            self._write(run._read(["report.json", *state]))
            run._remove([*reversed(state), *_REPORTS, *(stem + end for stem in stems for end in _ENDINGS)])
        run._remove([".gdcheck/lock"])
        for folder in (run.folder / ".gdcheck", run.folder / "counterexamples", run.folder):
            with contextlib.suppress(OSError):  # somebody has put a file of their own there
                folder.rmdir()
        return kept

    def _set_aside(self) -> "Store | None":
        """Copies first, so that a crash loses nothing. Counterexamples also stay, since `gdcheck test` tries them."""
        state, kept = self._state(), None
        if self.has_progress() or self._report():
            counterexamples = [stem + ending for stem in self._counterexample_stems() for ending in _ENDINGS]
            kept = Store(new_earlier_folder(self.folder))
            for name in [*counterexamples, *_REPORTS, *([] if self.is_finished() else state)]:
                kept._write(self._read([name]))
        self._remove([*reversed(state), *reversed(_REPORTS)])
        return kept

    def _state(self) -> list[str]:
        """The plan is last, since the others count only beside it."""
        return [*(f".gdcheck/{path.name}" for path in self.folder.glob(".gdcheck/*.progress")), _PLAN]

    def _counterexample_stems(self) -> list[str]:
        """Those of this folder's run. A killed run's report may lag behind its progress."""
        entries = list(self._report().get("claims") or ())
        for name in [] if self.is_finished() else self._state()[:-1]:
            with contextlib.suppress(InputError):
                entries.append(read_stored(self.folder / name, "progress file", "progress")["progress"])
        names = {
            str(entry["counterexample"]) for entry in entries if isinstance(entry, dict) and entry.get("counterexample")
        }
        return [f"counterexamples/{Path(name).stem}" for name in sorted(names)]

    def _read(self, names: list[str]) -> dict[str, bytes]:
        paths = {name: self.folder / name for name in names}
        return {name: path.read_bytes() for name, path in paths.items() if path.is_file() and not path.is_symlink()}

    def _write(self, contents: dict[str, bytes]) -> None:
        for name, content in contents.items():
            write_atomically(self.folder / name, content)

    def _remove(self, names: list[str]) -> None:
        for name in names:
            (self.folder / name).unlink(missing_ok=True)
