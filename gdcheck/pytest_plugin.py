"""Makes pytest run each claim as a test: `pytest properties`, or `pytest my_claims.py`.

pytest loads this file in every project that has gdcheck installed, so it imports nothing heavy until it meets a claim.
"""

import importlib.util
import json
import re
import sys
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from gdcheck.errors import InputError

if TYPE_CHECKING:
    from gdcheck.claims.claim import Claim

_DECLARATION = re.compile(rb"^@(\w+\.)?(conjecture|theorem|refuted)\(", re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gdcheck")
    group.addoption("--gdcheck-cases", type=int, default=1000, help="random cases per claim (default 1000)")
    group.addoption("--gdcheck-examples", type=int, default=25, help="Hypothesis examples per claim (default 25)")
    group.addoption("--gdcheck-seed", type=int, default=0, help="seed of both searches (default 0)")
    group.addoption("--gdcheck-call-time", type=float, help="seconds after which a claim counts as hung (default 30)")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    """The catalogue's files are not named test_*.py. One that is named on the command line is collected anyway."""
    if parent.session.isinitpath(file_path) or file_path.suffix != ".py" or file_path.name.startswith("_"):
        return None
    return pytest.Module.from_parent(parent, path=file_path) if _is_in_catalogue(file_path) else None


def _is_in_catalogue(path: Path) -> bool:
    """By content, so that a checkout is recognised even if gdcheck was installed from it rather than into it."""
    if path.parent.name not in ("properties", "gdcheck_properties"):
        return False
    spec, marker = importlib.util.find_spec("gdcheck_properties"), path.with_name("__init__.py")
    return bool(spec and spec.origin and marker.is_file() and Path(spec.origin).read_bytes() == marker.read_bytes())


@pytest.hookimpl(specname="pytest_make_collect_report", tryfirst=True)
def pytest_refuse_a_file_that_hangs(collector: pytest.Collector) -> pytest.CollectReport | None:
    if type(collector) is not pytest.Module or _is_in_catalogue(collector.path):
        return None
    if b"gdcheck" not in (text := collector.path.read_bytes()) or not _DECLARATION.search(text):
        return None
    from gdcheck.campaign.user_claims import require_loading_ends
    from gdcheck.campaign.worker import CALL_SECONDS

    try:
        require_loading_ends(collector.path, text, collector.config.getoption("gdcheck_call_time") or CALL_SECONDS)
    except InputError as error:
        return _refusal(collector, error)
    return None


def _refusal(collector: pytest.Collector, error: InputError) -> pytest.CollectReport:
    return pytest.CollectReport(collector.nodeid, "failed", _shown(error), [])


def _shown(message: object) -> str:
    from gdcheck.terminal import printable

    return printable(message).replace("--call-time", "--gdcheck-call-time")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """Claims are asked of the module, since pytest itself would find only those that have a name at its top."""
    report = yield
    if type(collector) is not pytest.Module or not report.passed or "gdcheck.claims.claim" not in sys.modules:
        return report
    from gdcheck.claims.loading import checked_claims

    module, text = collector.obj, collector.path.read_bytes()
    if b"gdcheck" not in text and not hasattr(module, "__gdcheck_claims__"):
        return report
    try:
        claims = checked_claims(module, text, tests_are_run=True) if getattr(module, "__gdcheck_test__", True) else []
    except InputError as error:
        return _refusal(collector, error)
    report.result += [_test_of(claim, collector) for claim in claims]
    return report


def _test_of(claim: "Claim", module: pytest.Module) -> pytest.Function:
    def test(pytestconfig: pytest.Config) -> None:
        if failure := _failure(claim, pytestconfig, is_users=not _is_in_catalogue(module.path)):
            pytest.fail(_shown(failure), pytrace=False)

    setattr(test, "pytestmark", getattr(claim.check, "pytestmark", []))  # noqa: B010
    return pytest.Function.from_parent(module, name=claim.name, callobj=test)


def _failure(claim: "Claim", config: pytest.Config, is_users: bool) -> str | None:
    """The search and the verdict are those of a campaign's first shard."""
    from gdcheck.campaign.claim_task import ClaimTask, select
    from gdcheck.campaign.progress import Progress
    from gdcheck.campaign.shard import Shard, run_shard
    from gdcheck.campaign.workers import run_apart

    cases, examples, seed, seconds = (
        config.getoption(f"gdcheck_{o}") for o in ("cases", "examples", "seed", "call_time")
    )
    if min(cases, examples, seed) < 0 or not cases + examples:
        raise pytest.UsageError("--gdcheck-cases, -examples and -seed must not be negative, nor both counts 0")
    task = select([claim], None, seconds)[0] if is_users else ClaimTask(claim.id)
    shard = Shard.first(task, seed, cases + examples, examples)
    result = run_apart(shard) if is_users and not config.getoption("trace", False) else run_shard(shard)
    if result.counterexample:
        return None if claim.kind == "refuted" else _described(json.loads(result.counterexample[".json"]), seed)
    (progress := Progress()).take_in(task, shard.cases, result, None)
    entry = progress.entry(task.describe())
    if entry["status"] == "not_applicable":
        pytest.skip(entry["reason"])
    return None if entry["status"] == "held" else f"{claim.id} is {entry['status']}: {entry['reason']}"


def _described(stored: dict[str, Any], seed: int) -> str:
    from gdcheck.counterexamples.wording import case_lines
    from gdcheck.reporting.failure_text import finding
    from gdcheck.reporting.terminal import failure_heading

    heading = failure_heading(stored["claim"] | {"status": "doubted" if "doubt" in stored else "violated"})
    how = f"Confirmed with {stored['digits']} digits. " if stored["digits"] else ""
    exact = f"{how}The seed was {seed}, and the exact case is:\n{json.dumps(stored['case'])}"
    return "\n".join(
        [heading, f"Found: {finding(stored)}", "", *case_lines(stored["case"], stored["solved"]), "", exact]
    )
