import multiprocessing
import os
import pickle
import shlex
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from gdcheck.implementations.calling.protocol import Target
from gdcheck.implementations.runner import Runner
from gdcheck.implementations.targets import open_targets
from tests.implementations.cases import PENNIES, THREE_PLAYERS
from tests.implementations.specimens import misbehaving

STILL = "[[x] * len(times) for x in x0]"


def function(tmp_path, body):
    path = tmp_path / "mine.py"
    path.write_text(
        f"import ctypes, os, subprocess, sys, warnings\ndef f(payoffs, x0, times):\n {body}\n return {STILL}"
    )
    return Target("mine", f"{path}:f")


@pytest.mark.parametrize(("name", "status"), misbehaving.MISBEHAVING.items())
def test_a_bad_call_gets_an_outcome_and_the_next_one_works(name, status):
    with Runner(Target(name, f"{misbehaving.__file__}:{name}"), 0.3 if status == "hung" else 30) as runner:
        outcome = runner(*THREE_PLAYERS)
        assert outcome.status == status
        assert outcome.message
        assert len(outcome.output) < 5000
        assert ("Segmentation" in outcome.message) == (name == "segfaults")
        runner.seconds = 30
        assert runner(*PENNIES).status == "ok"


def test_prints_and_warnings_are_captured_call_by_call(tmp_path):
    body = "print('x' * 10**7); ctypes.CDLL(None).puts(b'[[1]]'); warnings.warn('stiff'); assert not sys.stdin.read()"
    with Runner(function(tmp_path, body), 30) as runner:
        for _ in range(2):
            outcome = runner(*PENNIES)
            assert (outcome.status, outcome.warnings) == ("ok", ("UserWarning: stiff",))
            assert outcome.output.endswith("xx\n[[1]]\n")


def test_the_child_is_lean(tmp_path):
    with Runner(function(tmp_path, "assert not {'numba', 'hypothesis', 'scipy'} & set(sys.modules)")) as runner:
        assert runner(*PENNIES).status == "ok"


def test_requests_and_replies_larger_than_a_pipe_arrive_exactly(tmp_path):
    x0 = np.random.default_rng(0).dirichlet(np.ones(150), 2)
    with Runner(function(tmp_path, "pass")) as runner:
        assert (runner(np.ones((2, 150, 150)), x0, range(400)).values[1] == x0[1]).all()


def running(pid):
    return Path(f"/proc/{pid}").exists()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can follow a process into a new session")
@pytest.mark.parametrize("ending", ["closed", "crashed", "parent killed"])
def test_no_process_is_left_behind(tmp_path, ending):
    record = tmp_path / "pids"
    last = {"closed": "pass", "crashed": "os.abort()", "parent killed": "sum(range(10**18))"}[ending]
    target = function(
        tmp_path,
        "pids = [subprocess.Popen(['sleep', '60'], start_new_session=new).pid for new in (False, True)];"
        f"os.write(os.open({str(record)!r}, os.O_CREAT | os.O_WRONLY), b'%d %d %d' % (os.getpid(), *pids)); {last}",
    )
    if ending == "parent killed":
        script = f"from gdcheck.implementations.runner import Runner, Target; Runner({target!r}, 60)(*{PENNIES})"
        with subprocess.Popen([sys.executable, "-c", script]) as parent:
            wait_until(lambda: record.exists() and record.read_text())
            parent.kill()
        wait_until(lambda: not any(map(running, record.read_text().split())))
    else:
        with Runner(target) as runner:
            assert runner(*PENNIES).status == ("ok" if ending == "closed" else "died")
    assert [running(pid) for pid in record.read_text().split()] == [False] * 3


def test_it_works_in_a_daemonic_worker(tmp_path):
    with Runner(function(tmp_path, "pass")) as runner, multiprocessing.get_context("spawn").Pool(1) as pool:
        runner(*PENNIES)
        assert pool.apply(runner, PENNIES).status == "ok"


def test_a_forked_copy_leaves_the_original_child_alone(tmp_path):
    with Runner(function(tmp_path, "print(os.getpid())")) as runner:
        before = runner(*PENNIES).output
        if not (pid := os.fork()):
            try:
                runner(*PENNIES)
                runner.close()
            finally:
                os._exit(0)
        os.waitpid(pid, 0)
        assert runner(*PENNIES).output == before


def program(tmp_path, reply, loop="sys.stdin"):
    path = tmp_path / "my program.py"
    path.write_text(
        f"import json, sys\nfor line in {loop}:\n globals().update(json.loads(line)); still = {STILL}\n"
        f" print({reply}, flush=True)"
    )
    (target,) = open_targets(command=shlex.join([sys.executable, "-S", str(path)]), form="orbit")
    return Runner(pickle.loads(pickle.dumps(target)))


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("still", "ok"),
        ("json.dumps({'time': 1, 'shares': still, 'error': None})", "ok"),
        ("'[info] hello\\n[1, 2]\\n{}\\n' + 'x' * 3000000 + json.dumps({'shares': still})", "ok"),
        ("json.dumps({'declined': 'no'})", "declined"),
        ("json.dumps({'error': 'singular'})", "raised"),
        ("still[0]", "malformed"),
        ("'[[[nan, nan]]]'", "malformed"),
        ("'{\"shares\": [[['", "malformed"),
        ("sys.exit(3)", "died"),
    ],
)
def test_replies_of_a_program(tmp_path, reply, status):
    with program(tmp_path, reply) as runner:
        assert runner.target.keywords == ()
        assert [runner(*PENNIES).status for _ in range(2)] == [status] * 2


def test_a_program_may_answer_once_and_leave_and_null_is_nan(tmp_path):
    with program(tmp_path, "json.dumps([[[None] * len(x)] * len(times) for x in x0])", "[input()]") as runner:
        for _ in range(3):
            assert np.isnan(runner(*PENNIES).values).all()
