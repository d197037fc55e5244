"""`gdcheck test`, `export`, replay and the pytest entry, as a user runs them."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.special import softmax

from gdcheck.errors import InputError
from gdcheck.games.files import read_game
from gdcheck.implementations import reference
from gdcheck.implementations.calling.protocol import HIGHER_ORDER, INERTIAL
from gdcheck.implementations.checks.session import Settings
from gdcheck.implementations.export import export
from gdcheck.implementations.known_failures import KnownFailures
from gdcheck.implementations.replay import replay
from gdcheck.implementations.targets import described
from gdcheck.implementations.task import tasks_for
from tests.commands import claims_of, gdcheck
from tests.implementations.test_isolation import running, wait_until

SOURCE = """
import os, time
import numpy as np

def right(A, x):
    open("ran", "a").write(f"{x.tolist()}\\n")
    return x * (A @ x - x @ A @ x)

def mine(A, x):
    return right(A if os.path.exists("fixed") else A.T, x)

def declines(A, x):
    raise NotImplementedError("not yet")

def hangs(A, x):
    open("pids", "a").write(f"{os.getpid()} ")
    time.sleep(600 * (len(x) > 3))
    return right(A, x)

def shouts(A, x):
    print("\\x1b[2J", __file__)
    raise ValueError("\\x1b]0;title\\x07 in " + __file__)

def remembers(A, x, games={}):
    return right(games.setdefault(len(x), A), x)
"""
FIELD = ("--form", "one-population-field", "--seed", 1, "--out", "out")


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(SOURCE)
    monkeypatch.chdir(tmp_path)


def report():
    return json.loads(Path("out/report.json").read_text())


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=300)


def test_a_fault_is_found_shown_replayed_and_run_first(project):
    ran = gdcheck("test", "mine.py:mine", "--cases", 50, "-j", 1, *FIELD)
    assert ran.returncode == 1
    assert "Verdict: wrong. It behaves as if the matrix were transposed." in ran.stdout
    assert [claim["status"] for claim in report()["claims"]].count("violated") == 1
    assert "transposed" in Path("out/report.html").read_text()
    path = Path("out", report()["claims"][0]["counterexample"])
    stored = json.loads(path.read_text())
    assert read_game(path.with_suffix(".nfg")).shape == (2, 2)
    assert "outside the allowance" in python(path.with_suffix(".py")).stdout
    assert replay(stored, "mine.py:mine")[0] is True
    assert not [file for file in Path("out").rglob("*.*") if file.is_file() and str(Path.cwd()) in file.read_text()]

    Path("fixed").touch()
    Path("ran").unlink()
    still_fails, text = replay(stored)
    assert still_fails and "was not run" in text and not Path("ran").exists()
    assert gdcheck("test", "mine.py:mine", "--cases", 5, "-j", 1, "--keywords", "", *FIELD).returncode == 0
    assert str(stored["case"]["x0"][0]) in Path("ran").read_text().splitlines()
    assert report()["verdict"] == "correct" and report()["accuracy"] < 1e-14
    assert replay(stored, "mine.py:mine")[0] is False
    assert python(path.with_suffix(".py")).returncode == 0
    for damage in ({"target": 3}, {"case": {}}, {"answer": [[1]]}, {"tolerance": 0}, {"earlier": 1}):
        with pytest.raises(InputError, match="damaged"):
            replay(stored | damage)


def test_a_saved_case_of_another_form_is_not_run(project):
    Path("out/counterexamples").mkdir(parents=True)
    saved = Path(__file__).with_name("format_1_field.json").read_text()
    Path("out/counterexamples/contract.faces.json").write_text(saved)
    for form, count in ("one-population-field", 1), ("one-population-orbit", 0):
        tasks, _ = tasks_for([Settings(described(form, ()))], None, Path("out"), KnownFailures())
        assert sum(len(task.saved) for task in tasks) == count


def test_known_failures_are_excused_and_stale_lines_are_named(project):
    Path("known.txt").write_bytes(b"\xef\xbb\xbfagreement.*  # later\r\n\r\ncontract.*\r\ngone\r\n")
    ran = gdcheck("test", "mine.py:mine", "--cases", 5, "-j", 1, "--known-failures", "known.txt", *FIELD)
    assert (ran.returncode, report()["verdict"]) == (0, "wrong")
    assert "line 4 is stale" in ran.stdout and ran.stdout.count("is stale") == 1
    assert not ElementTree.parse("out/junit.xml").findall(".//failure")
    assert len(KnownFailures.read(Path("known.txt")).stale({"agreement.field": "held", "gone": "violated"})) == 2


def test_a_target_that_declines_everything_is_inconclusive(project):
    ran = gdcheck("test", "mine.py:declines", "--cases", 1, "-j", 1, *FIELD)
    assert (ran.returncode, report()["verdict"]) == (3, "inconclusive")
    assert "not yet" in ran.stdout


def test_a_hang_is_a_finding_and_the_other_checks_go_on(project):
    ran = gdcheck("test", "mine.py:hangs", "--cases", 2, "--call-time", 0.5, *FIELD)
    assert (ran.returncode, report()["verdict"]) == (1, "crashed")
    assert "hangs" in report()["diagnosis"]
    assert all(claim["cases"] for claim in report()["claims"])
    wait_until(lambda: not any(map(running, Path("pids").read_text().split())))


def test_state_between_calls_is_shown_with_the_calls_that_cause_it(project):
    assert gdcheck("test", "mine.py:remembers", "--cases", 20, "-j", 1, *FIELD).returncode == 1
    assert report()["diagnosis"] == "Its answer depends on earlier calls."
    path = Path("out", claims_of(Path("out"))[report()["fault"]]["counterexample"])
    assert replay(json.loads(path.read_text()), "mine.py:remembers")[0] is True


def test_nashpy_is_unstable(project):
    pytest.importorskip("nashpy")
    assert gdcheck("test", "nashpy", "--cases", 2, "--seed", 1, "-j", 1, "--out", "out").returncode == 1
    assert report()["verdict"] == "unstable" and "negative" in report()["diagnosis"]
    claims = claims_of(Path("out"))
    script = Path("out", claims["one_population.contract.simplex"]["counterexample"]).with_suffix(".py")
    assert "gdcheck" not in script.read_text()
    assert "outside the allowance" in python(script).stdout


def test_one_line_gives_a_test_per_check_under_xdist(project):
    Path("known.txt").write_text("contract.faces\n")
    Path("test_mine.py").write_text(
        "import gdcheck, mine\n"
        "test_right = gdcheck.pytest_checks(mine.right, cases=3, known_failures='known.txt', out='a')\n"
        "test_mine = gdcheck.pytest_checks('mine.py:mine', cases=9, known_failures='known.txt', out='b')\n"
    )
    ran = python("-m", "pytest", "-n", 2, "-k", "field or faces", "-p", "no:cacheprovider", "test_mine.py")
    assert "1 failed, 2 passed, 1 xfailed" in ran.stdout
    assert "transposed" in ran.stdout and "is stale" in ran.stdout


@pytest.mark.parametrize(
    ("keywords", "simulate", "count"), [(HIGHER_ORDER, reference.higher_order, 3), (INERTIAL, reference.inertial, 12)]
)
def test_exported_answers_agree_with_scipy(keywords, simulate, count):
    cases = json.loads(export(described(None, keywords), count, 0, 20, 1e-6))["cases"]
    assert len(cases) == count
    for case in cases:
        shares = np.hstack(case["shares"]).astype(float)
        assert shares == pytest.approx(np.hstack(simulate(**case["request"])), abs=1e-8, nan_ok=True)
        before_escape = [row for row in case["exact"][0] if None not in row]
        assert abs(sum(map(Fraction, before_escape[-1])) - 1) < 1e-18


def test_export_does_not_overwrite_another_file(project):
    ran = gdcheck("export", "mine.py")
    assert (ran.returncode, Path("mine.py").read_text()) == (2, SOURCE)


def test_what_a_target_says_reaches_neither_the_terminal_as_control_nor_a_file_as_a_path(project):
    ran = gdcheck("test", f"{Path.cwd()}/mine.py:shouts", "--cases", 1, "-j", 1, *FIELD)
    assert report()["verdict"] == "crashed" and "title" in ran.stdout and "\x1b" not in ran.stdout
    assert not [file for file in Path("out").rglob("*.*") if file.is_file() and str(Path.cwd()) in file.read_text()]


def test_a_users_own_dynamics_is_the_reference_and_replays_without_its_file(project):
    Path("own.py").write_text(
        "import gdcheck\nclass Double(gdcheck.Dynamics):\n def field(self, t, u, x): return 2 * x * (u - x @ u)"
    )
    assert (
        gdcheck("test", "mine.py:right", "--dynamics", "own.py:Double", "--cases", 2, "-j", 1, *FIELD).returncode == 1
    )
    assert report()["diagnosis"] == "It behaves as if its dynamics were replicator: give --dynamics replicator."
    Path("own.py").unlink()
    stored = json.loads(Path("out", report()["claims"][0]["counterexample"]).read_text())
    assert replay(stored)[0] is True and replay(stored, "mine.py:right")[0] is True


@pytest.mark.parametrize("name", ["field", "orbit"])
def test_counterexamples_of_the_first_release_replay(name):
    stored = json.loads(Path(__file__).with_name(f"format_1_{name}.json").read_text())
    assert replay(stored)[0] is True


@pytest.mark.parametrize(
    ("form", "dynamics", "answer"),
    [
        ("one-population-field", "logit:noise=2", lambda u, x: softmax(u / 2) - x),
        ("one-population-step", "discrete-replicator", lambda u, x: x * u / (x @ u)),
    ],
)
def test_other_dynamics_are_exported(form, dynamics, answer):
    for case in json.loads(export(described(form, (), dynamics), 6, 0, 20, 1e-6))["cases"]:
        matrix, x = (np.array(case["request"][name]) for name in ("payoffs", "x0"))
        assert [*map(float, case["exact"])] == pytest.approx(answer(matrix @ x, x), abs=1e-11)


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        *((name, "correct") for name in ("nashpy-fictitious-play", "egttools-compiled-groups")),
        ("open_spiel-boltzmann-q", "unstable"),
    ],
)
def test_bundled_adapters(cli, name, verdict):
    pytest.importorskip(name.partition("-")[0])
    assert f"Verdict: {verdict}" in cli("test", name, "--cases", 3, "--seed", 1, "-j", 1).out
