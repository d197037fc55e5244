"""Counterexamples as a campaign's worker makes them."""

import functools
import json
from pathlib import Path

import pytest

from gdcheck.campaign.claim_task import select
from gdcheck.campaign.shard import Shard, run_shard
from gdcheck.cli.main import main

VARIED = Path(__file__).with_name("varied_claims.py")


def searched(selector, name=None, cases=400):
    [task] = [s for s in select([str(selector)], None) if name is None or s.id.endswith(f".{name}")]
    return run_shard(Shard(task, 1, 0, cases, 100))


@functools.cache
def files_of(name, selector=VARIED):
    result = searched(selector, name)
    assert result.counterexample, result.error or result.trouble
    return result.counterexample


def stored_of(name, selector=VARIED):
    return json.loads(files_of(name, selector)[".json"])


def replayed(stored, folder, capsys, *options):
    """The exit status and all the output of `gdcheck replay`."""
    path = folder / "case.json"
    path.write_text(stored if isinstance(stored, str) else json.dumps(stored))
    with pytest.raises(SystemExit) as stop:
        main(["replay", str(path), *map(str, options)])
    return stop.value.code, "".join(capsys.readouterr())
