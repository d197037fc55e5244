"""Makes pytest run each claim as a test: `pytest properties`, or `pytest my_claims.py`.

pytest loads this file in every project that has gdcheck installed, so it imports nothing heavy until it meets a claim.
"""

import importlib.util
import json
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gdcheck")
    group.addoption("--gdcheck-cases", type=int, default=1000, help="random cases per claim (default 1000)")
    group.addoption("--gdcheck-examples", type=int, default=25, help="Hypothesis examples per claim (default 25)")
    group.addoption("--gdcheck-seed", type=int, default=0, help="seed of both searches (default 0)")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    """The catalogue's files are not named test_*.py. One that is named on the command line is collected anyway."""
    if file_path.parent.name not in ("properties", "gdcheck_properties") or parent.session.isinitpath(file_path):
        return None
    spec = importlib.util.find_spec("gdcheck_properties")
    ours = (
        spec is not None
        and spec.origin is not None
        and _same_text(Path(spec.origin), file_path.with_name("__init__.py"))
    )
    if ours and file_path.suffix == ".py" and not file_path.name.startswith("_"):
        return pytest.Module.from_parent(parent, path=file_path)
    return None


def _same_text(installed: Path, other: Path) -> bool:
    """By content, so that a checkout is recognised even if gdcheck was installed from it rather than into it."""
    return other.is_file() and installed.read_bytes() == other.read_bytes()


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: Any) -> pytest.Item | None:
    if type(obj).__module__ != "gdcheck.claims.claim" or not obj.id.startswith(f"{collector.path.stem}."):
        return None

    def test(pytestconfig: pytest.Config) -> None:
        __tracebackhide__ = True
        check_claim(obj, *(pytestconfig.getoption(f"gdcheck_{option}") for option in ("cases", "examples", "seed")))

    return pytest.Function.from_parent(collector, name=name, callobj=test)


def check_claim(claim: Any, cases: int, examples: int, seed: int) -> None:
    __tracebackhide__ = True
    import numpy as np

    from gdcheck.claims.batches import BatchChecker, CheckedBatch
    from gdcheck.claims.judge import HELD, UNDECIDED
    from gdcheck.claims.search import in_bulk, with_hypothesis
    from gdcheck.orbits.plain import case_to_json

    checker, batches = BatchChecker(claim), list[CheckedBatch]()
    with_hypothesis(checker, seed, max(examples, 1), batches.append)
    if not batches[-1].violation:
        in_bulk(checker, np.random.default_rng(seed), cases, 50, batches.append)
    violation, outcomes = batches[-1].violation, np.concatenate([batch.outcomes for batch in batches])
    held, undecided = np.sum(outcomes == HELD), np.sum(outcomes == UNDECIDED)
    if claim.kind == "refuted":
        if not violation:
            pytest.fail(f"{claim.id} should fail, and did not", pytrace=False)
    elif violation:
        found = f"margin {violation.confirmation.margins[0]:.3g} at 50 digits, seed {seed}"
        message = f"{claim.id} is violated ({found}): {claim.statement}\n{json.dumps(case_to_json(violation.case))}"
        pytest.fail(message, pytrace=False)
    elif not held or undecided > held / 100:
        pytest.fail(f"{claim.id} is inconclusive: {held} cases held, {undecided} could not be decided", pytrace=False)
