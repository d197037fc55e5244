"""One pytest test per check, for the suite of a project that has an implementation."""

import inspect
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pytest

from gdcheck.campaign.progress import Progress
from gdcheck.campaign.shard import Shard, run_shard
from gdcheck.campaign.store import Store
from gdcheck.dynamics.interface import Dynamics
from gdcheck.errors import InputError
from gdcheck.implementations.checks.accuracy import TOLERANCE
from gdcheck.implementations.checks.measuring import measure
from gdcheck.implementations.checks.session import Settings
from gdcheck.implementations.known_failures import KnownFailures
from gdcheck.implementations.runner import CALL_SECONDS
from gdcheck.implementations.targets import open_targets
from gdcheck.implementations.task import CheckTask, tasks_for
from gdcheck.implementations.verdict import inexact_words
from gdcheck.terminal import printable


def pytest_checks(
    target: str | Callable[..., object] | None = None,
    *,
    command: str | None = None,
    dynamics: Dynamics | str | None = None,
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

    `target` is a function or class that is defined at the top of a module, or what `gdcheck test` takes; the rest are
    that command's options.
    """
    if not (cases >= 1 and seed >= 0 and call_time > 0 and 1e-12 <= tolerance <= 1e-2):
        raise InputError("cases and call_time must be positive, seed not negative, and tolerance from 1e-12 to 0.01")
    spec = _spec(target) if callable(target) else target
    targets = open_targets(spec, command, form=form, keywords=keywords, dynamics=dynamics, seconds=call_time)
    known, store = KnownFailures.read(Path(known_failures) if known_failures else None), Store(Path(out).absolute())
    everyone = [Settings(each, tolerance, call_time, end_early=False) for each in targets]
    tasks, unread = tasks_for(everyone, None, store.folder, known)
    tasks.sort(key=lambda task: task.id)  # xdist's workers must agree, whatever is saved meanwhile
    ids, measured = [task.id for task in tasks], set[str]()
    for warning in unread + known.stale(dict.fromkeys(ids, "not run")):
        warnings.warn(warning, stacklevel=2)

    @pytest.mark.parametrize("check", tasks, ids=ids)
    def test(check: CheckTask) -> None:
        __tracebackhide__ = True
        if check.settings.key not in measured:
            with check.settings.session() as session:
                measure(session)
            measured.add(check.settings.key)
        progress = Progress()
        progress.take_in(check, cases, run_shard(Shard(check, seed, 0, cases, 1)), store)
        entry = progress.entry(check.describe())
        for warning in known.stale(dict.fromkeys(ids, "not run") | {check.id: entry["status"]}):
            if check.id in warning:
                warnings.warn(warning, stacklevel=1)
        _report(entry, check, store)

    return test


def _report(entry: dict[str, Any], task: CheckTask, store: Store) -> None:
    __tracebackhide__ = True
    if entry["status"] == "violated":
        inexact = entry["verdict"] == "inexact" and inexact_words(entry["fitting_tolerance"], task.settings.decimals)
        lines = [
            f"{entry['verdict']}: {entry['witness']}",
            inexact or entry["diagnosis"],
            store.folder / entry["counterexample"],
        ]
        message = printable("\n".join(str(line) for line in lines if line))
        if task.known_failure:
            pytest.xfail(message)
        pytest.fail(message, pytrace=False)
    is_essential = task.check.id in ("agreement.short", "agreement.field")
    if entry["status"] == "inconclusive" or (entry["status"] == "not_applicable" and is_essential):
        pytest.fail(printable(f"inconclusive: {entry['reason']}"), pytrace=False)
    if entry["status"] == "not_applicable":
        pytest.skip(printable(entry["reason"]))


def _spec(function: Callable[..., object]) -> str:
    """The child process imports the function by name."""
    module = inspect.getmodule(function)
    name = next((name for name, value in vars(module or object).items() if value is function), None)
    if not (module and name):
        raise InputError(f"{function!r} is not a name at the top of its module: give it as 'FILE.py:NAME'")
    file = getattr(module, "__file__", None) or ""
    return f"{file if file.endswith('.py') else module.__name__}:{name}"
