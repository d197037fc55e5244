"""Interruptions, dead workers, full disks, shared folders and clusters."""

import contextlib
import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from tests.commands import COMMAND, claims_of, gdcheck

LONG = ["run", "extinction.strict", "folk.strict_basin", "--cases", "30000", "--seed", "5"]
SAMPLES = Path(__file__).with_name("sample_claims.py")


def results(folder):
    return {name: claim | {"seconds": None} for name, claim in claims_of(folder).items()}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def started(command, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def under_way(arguments, folder):
    with started([*COMMAND, *map(str, arguments), "--out", folder]) as process:
        wait_for((folder / "report.json").exists)
        yield process


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_resuming_after_ctrl_c_and_after_a_kill_gives_the_unbroken_results(tmp_path):
    assert gdcheck(*LONG, "--out", tmp_path / "whole").returncode == 0

    folder = tmp_path / "broken"
    with under_way([*LONG, "-j", 1], folder) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 3
    report = json.loads((folder / "report.json").read_text())
    assert not report["complete"]
    assert 0 < sum(claim["cases"] for claim in report["claims"]) < 60000
    assert all(sum(claim["histogram"]) == claim["cases"] for claim in report["claims"])

    (folder / "report.json").unlink()
    with under_way([*LONG, "--resume", "-j", 1], folder) as process:
        workers = psutil.Process(process.pid).children()
        process.kill()
        assert workers
        wait_for(lambda: all(map(is_gone, workers)))

    other = gdcheck(*LONG[:-1], "6", "--resume", "--out", folder)
    assert (other.returncode, "seed" in other.stderr) == (2, True)
    assert gdcheck(*LONG[:3], "--resume", "--out", folder).returncode == 0
    assert results(folder) == results(tmp_path / "whole")


def test_a_dead_worker_costs_a_retry(tmp_path):
    (fuse := tmp_path / "fuse").touch()
    for name in ("killed", "calm"):
        gdcheck(
            "run",
            SAMPLES,
            "--cases",
            40,
            "--seed",
            1,
            "-j",
            1,
            "--out",
            tmp_path / name,
            env=os.environ | {"FUSE": str(fuse)},
        )
        assert not fuse.exists()
    assert results(tmp_path / "killed") == results(tmp_path / "calm")
    assert claims_of(tmp_path / "killed")["sample_claims.kills_its_worker_once"]["cases"] == 40


def test_a_second_run_on_the_same_folder_is_refused(tmp_path):
    with under_way(["run", "extinction.strict", "--time", 200, "--seed", 1, "-j", 1], tmp_path) as process:
        second = gdcheck("run", "volume.scores", "--out", tmp_path)
        assert process.poll() is None
    assert (second.returncode, "another run" in second.stderr) == (2, True)
    assert list(claims_of(tmp_path)) == ["extinction.strict"]


def test_a_failed_write_is_a_clear_error_and_damages_nothing(tmp_path):
    arguments = ["run", "extinction.strict", "--cases", 3000, "--out", tmp_path]
    assert gdcheck(*arguments).returncode == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    full = gdcheck(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert (full.returncode, len(full.stderr.splitlines()), "cannot write" in full.stderr) == (2, 1, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before
    assert gdcheck(*arguments, "--resume").returncode == 0


@pytest.mark.parametrize(("claim", "status"), [("extinction.strict", 0), (f"{SAMPLES}:false", 1)])
def test_a_closed_pipe_changes_neither_the_files_nor_the_exit_status(tmp_path, claim, status):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "run", claim, "--cases=50", "--out", tmp_path], stdout=writer, stderr=writer)
    os.close(writer)
    assert run.returncode == status
    assert f'failures="{status}"' in (tmp_path / "junit.xml").read_text()
    assert ("is violated" in (tmp_path / "report.html").read_text()) == status


def test_other_peoples_files_are_left_alone(tmp_path):
    theirs = [tmp_path / "notes.txt", tmp_path / "counterexamples/mine.json", tmp_path / "junit.xml"]
    theirs[1].parent.mkdir()
    for path in theirs:
        path.write_text("precious")
    arguments = ["run", "extinction.strict", "--cases", 10, "--out", tmp_path]
    refused = gdcheck(*arguments)
    assert (refused.returncode, "junit.xml" in refused.stderr) == (2, True)
    theirs[2] = theirs[2].rename(tmp_path / "their-junit.xml")
    assert gdcheck(*arguments).returncode == 0
    assert [path.read_text() for path in theirs] == ["precious"] * 3


def test_a_local_run_opens_no_port(tmp_path):
    with under_way(["run", "extinction.strict", "--time", 200], tmp_path) as process:
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        assert len(family) > 1
        assert not [connection for member in family for connection in member.net_connections("inet")]
