"""Reading a report's folder. It may come from anyone, so nothing outside it is opened."""

import os
from pathlib import Path
from typing import Any

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.reporting.summary import STATUSES, Report
from gdcheck.storage import read_stored

_NUMBER = int | float
_OF_REPORT = {"seed": int, "seconds": _NUMBER, "claims": list}
_OF_CLAIM = {"id": str, "kind": str, "status": str, "cases": int, "inconclusive": int, "seconds": _NUMBER}
_OF_CLAIM_IF_ANY = {"worst_margin": _NUMBER | None, "counterexample": str | None}


def folder_of(path: Path) -> Path:
    """A user may name the report.json in it."""
    return path.parent if path.name == "report.json" and path.is_file() else path


def read_report(folder: Path) -> Report:
    report, path = _read(folder, "report.json", "report", "claims"), folder / "report.json"
    _require(report, _OF_REPORT, str(path))
    for index, claim in enumerate(report["claims"]):
        _require(claim, _OF_CLAIM | _OF_CLAIM_IF_ANY, place := f"{path}: claims[{index}]")
        if claim["status"] not in STATUSES:
            raise InputError(f"{place}: its status is not one of {', '.join(STATUSES)}")
    return report


def read_counterexample(folder: Path, name: str) -> dict[str, Any]:
    return _read(folder, name, "counterexample", "case")


def is_inside(folder: Path, name: str) -> bool:
    """By its spelling, since pages link to it, and after following links."""
    if Path(name).anchor or ".." in Path(name).parts or not name.isprintable():
        return False
    return Path(os.path.realpath(folder / name)).is_relative_to(os.path.realpath(folder))


def _read(folder: Path, name: str, what: str, key: str) -> dict[str, Any]:
    path = folder / name
    if not is_inside(folder, name):
        raise InputError(f"{path}: leads outside the report's folder, and was not read")
    if not os.path.isfile(path):  # noqa: PTH113  Path.is_file raises on a name that is too long
        raise InputError(f"{path}: there is no such file")
    limits.require_at_most(f"{path}: bytes", path.stat().st_size, limits.FILE_BYTES)
    return read_stored(path, what, key)


def _require(entry: Any, types: dict[str, Any], place: str) -> None:
    for key, expected in types.items():
        if not isinstance(entry, dict) or not isinstance(entry.get(key), expected):
            raise InputError(f'{place}: "{key}" is missing or of the wrong type')
