"""One pytest test per check, for the suite of a project that has an implementation."""

import inspect
import math
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pytest

from gdcheck.campaign.progress import Progress
from gdcheck.campaign.shard import Shard, run_shard
from gdcheck.campaign.store import Store
from gdcheck.errors import InputError
from gdcheck.implementations.allowance import TOLERANCE
from gdcheck.implementations.records import KnownFailures, with_records
from gdcheck.implementations.runner import CALL_SECONDS
from gdcheck.implementations.setups import Setup
from gdcheck.implementations.subject import TargetSubject, subjects_for
from gdcheck.implementations.targets import open_targets


def pytest_checks(
    target: str | Callable[..., Any] | None = None,
    *,
    command: str | None = None,
    cases: int = 40,
    seed: int = 0,
    tolerance: float = TOLERANCE,
    known_failures: str | Path | None = None,
    out: str | Path = "reports/pytest",
    form: str | None = None,
    keywords: Sequence[str] | None = None,
    call_time: float = CALL_SECONDS,
) -> Callable[..., None]:
    """A parametrised test: `test_mine = gdcheck.pytest_checks(simulate)`.

    `target` is a function that is defined at the top of a module, or what `gdcheck test` takes; the rest are that
    command's options. A contract gets `cases` cases and a theorem a tenth as many.
    """
    if not (cases >= 1 and seed >= 0 and call_time > 0 and 1e-12 <= tolerance <= 1e-2):
        raise InputError("cases and call_time must be positive, seed not negative, and tolerance from 1e-12 to 0.01")
    spec = _spec(target) if callable(target) else target
    targets = open_targets(spec, command, form=form, keywords=keywords, seconds=call_time)
    known, store = KnownFailures.read(Path(known_failures) if known_failures else None), Store(Path(out).absolute())
    subjects = subjects_for([Setup(each, tolerance, call_time, end_early=False) for each in targets])
    ids = [subject.id for subject in subjects]
    for warning in known.stale(dict.fromkeys(ids, "not run")):
        warnings.warn(warning, stacklevel=2)

    @pytest.mark.parametrize("check", subjects, ids=ids)
    def test(check: TargetSubject) -> None:
        __tracebackhide__ = True
        (subject,), unread = with_records([check], store.folder, known)
        count = cases if check.check.weight >= 0.5 else math.ceil(cases / 10)
        progress, description = Progress(), subject.describe()
        progress.take_in(subject, count, run_shard(Shard(subject, seed, 0, count, 1)), store)
        entry = progress.entry(description)
        for warning in unread + known.stale(dict.fromkeys(ids, "not run") | {subject.id: entry["status"]}):
            if subject.id in warning:
                warnings.warn(warning, stacklevel=1)
        _report(entry, subject, store, essential=check is subjects[0])

    return test


def _report(entry: dict[str, Any], subject: TargetSubject, store: Store, essential: bool) -> None:
    __tracebackhide__ = True
    if entry["status"] == "violated":
        lines = [f"{entry['verdict']}: {entry['witness']}", entry["diagnosis"], store.folder / entry["counterexample"]]
        message = "\n".join(str(line) for line in lines if line)
        if subject.known_failure:
            pytest.xfail(message)
        pytest.fail(message, pytrace=False)
    if entry["status"] == "inconclusive" or (entry["status"] == "not_applicable" and essential):
        pytest.fail(f"inconclusive: {entry['reason']}", pytrace=False)
    if entry["status"] == "not_applicable":
        pytest.skip(entry["reason"])


def _spec(function: Callable[..., Any]) -> str:
    """The child process imports the function by name."""
    module = inspect.getmodule(function)
    name = next((name for name, value in vars(module or object).items() if value is function), None)
    if not (module and name):
        raise InputError(f"{function!r} is not a name at the top of its module: give it as 'FILE.py:NAME'")
    file = getattr(module, "__file__", None) or ""
    return f"{file if file.endswith('.py') else module.__name__}:{name}"
