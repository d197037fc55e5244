import shlex
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from gdcheck.errors import InputError
from gdcheck.implementations import targets
from gdcheck.implementations.calling.protocol import HIGHER_ORDER, Target
from gdcheck.implementations.runner import Runner, make_request
from gdcheck.implementations.targets import open_targets
from tests.implementations.cases import PENNIES, worst_error

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCE = """
import functools
from sibling import still
def plain(a, b, c, method="RK45"): return still(b, c)
def positional(payoffs, x0, times, order=1, rates=None): return still(x0, times)
def open_ended(payoffs, x0, times=None, *, friction, **rest): return still(x0, times)
def _needs(method, payoffs, x0, times, *, order): return still(x0, times)
partial = functools.partial(_needs, "RK45")
class Simulator:
    def __call__(self, x0, times, payoffs, *, power): return still(x0, times)
instance = Simulator()
def wrapped(*args, **keywords): return plain(*args, **keywords)
def single(payoffs, x0, times, *, order, derivatives): return [x0 + derivatives.sum(axis=0)] * len(times)
def unnamed(p, q): return p * (q @ p - p @ q @ p)
def for_odeint(x, t, A): return x * (A @ x - x @ A @ x)
def optional(payoffs, x0, grid=None): return still(x0, grid)
def both(payoffs, x0, times, order=1, friction=0): return still(x0, times)
def broken(payoffs, x0, times): raise KeyError
def seeded(payoffs, x0, times, seed): pass
number = 3
def flipped(A, x0, times): return [[share] * len(times) for share in x0 + 0 * (A @ x0)]
def counted(A, x0, steps): return [x0] * (steps + 1)
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/sibling.py").write_text("print('hello')\nstill = lambda x0, t: [[x] * len(t) for x in x0]")
    (tmp_path / "src/mine.py").write_text(SOURCE)
    (tmp_path / "typo.py").write_text("def f(:")
    (tmp_path / "aborts.py").write_text("import os; os.abort()")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "overrides", "form", "keywords"),
    [
        ("positional", {}, "orbit", ("order", "rates")),
        ("open_ended", {}, "orbit", ("friction",)),
        ("partial", {}, "orbit", ("order",)),
        ("instance", {}, "orbit", ("power",)),
        ("optional", {}, "orbit", ()),
        ("wrapped", {}, "orbit", ()),
        ("single", {}, "one-population-orbit", ("order", "derivatives")),
        ("unnamed", {}, "one-population-field", ()),
        ("for_odeint", {}, "one-population-field", ()),
        ("both", {"keywords": ["friction"], "form": "orbit"}, "orbit", ("friction",)),
    ],
)
def test_forms_are_recognised(project, name, overrides, form, keywords):
    (target,) = open_targets(f"src/mine.py:{name}", **overrides)
    assert (target.form, target.keywords) == (form, keywords)
    with Runner(target) as runner:
        assert runner(np.ones((2, 2, 2)), [[0.5, 0.5]] * 2, [0, 1]).status == "ok"


def test_a_function_that_always_raises_is_a_finding_only_if_its_form_is_stated(project):
    with pytest.raises(InputError, match=r"(?s)one-population-orbit.*KeyError.*def adapter"):
        open_targets("src/mine.py:broken")
    with Runner(*open_targets("src/mine.py:broken", form="orbit")) as runner:
        outcome = runner(*PENNIES)
    assert (outcome.status, outcome.message) == ("raised", "KeyError")
    assert "mine.py" in outcome.output


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "either"),
        ({"spec": "nashpi"}, "unknown target"),
        ({"spec": "absent.py:f"}, "no such file"),
        ({"spec": "absent:f"}, "No module named 'absent'"),
        ({"spec": "typo.py:f"}, "SyntaxError"),
        ({"spec": "aborts:f"}, "signal 6"),
        ({"spec": "src/mine.py:absent"}, "no attribute 'absent'"),
        ({"spec": "src/mine.py:number"}, "not a function"),
        ({"spec": "src/mine.py:seeded"}, "needs a default"),
        ({"spec": "src/mine.py:flipped"}, r"shape \(3, 5\), and \(5, 3\) was expected: the result is transposed"),
        ({"spec": "src/mine.py:counted"}, "no time step dt"),
        ({"spec": "src/mine.py:plain", "form": "step"}, "say which with --dynamics"),
        ({"spec": "src/mine.py:plain", "dynamics": "smiht"}, "did you mean smith"),
        ({"spec": "scipy", "dynamics": "smith"}, "no such dynamics"),
        ({"spec": "src/mine.py:both"}, "higher order and of inertial"),
        ({"spec": "src/mine.py:plain", "keywords": ["order"]}, "no parameter order"),
        ({"spec": "src/mine.py:plain", "form": "flow"}, "unknown form"),
        ({"spec": "math:log"}, "answers in no form"),
        ({"command": "./absent"}, "No such file"),
        ({"command": "./typo.py"}, "Permission denied"),
        ({"command": "'open"}, "No closing quotation"),
        ({"command": " "}, "empty"),
    ],
)
def test_bad_specs_are_refused(project, given, message):
    with pytest.raises(InputError, match=message):
        open_targets(**given)


def test_without_posix_it_says_so(monkeypatch):
    monkeypatch.setattr(targets, "os", SimpleNamespace(name="nt"))
    with pytest.raises(InputError, match="needs Linux, macOS or WSL"):
        open_targets("scipy")


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(targets, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'gdcheck\[nashpy\]'"):
        open_targets("nashpy")


def test_a_case_that_needs_a_missing_feature_is_declined():
    assert make_request(Target("f"), *PENNIES, order=1, rates=[1, 1]).keys() == {"payoffs", "x0", "times"}
    assert Runner(Target("f"))(*PENNIES, order=2).status == "declined"
    assert Runner(Target("f", form="one-population-orbit"))(*PENNIES).status == "declined"


@pytest.mark.parametrize(
    ("package", "spec", "tolerance"),
    [
        ("scipy", "scipy", 1e-15),
        ("open_spiel", "open_spiel", 1e-6),
        ("egttools", "egttools", 1e-6),
    ],
)
def test_real_packages_agree_with_the_reference(package, spec, tolerance):
    pytest.importorskip(package)
    for target in open_targets(spec):
        with Runner(target) as runner:
            assert worst_error(runner) < tolerance


def test_a_compiled_function_without_a_signature_shows_its_fault():
    pytest.importorskip("egttools")
    matrix = np.array([[1, 1], [0, 0]])
    with Runner(*open_targets("egttools.numerical.numerical_:replicator_equation")) as runner:
        assert runner([matrix, matrix.T], [[0.5, 0.5]] * 2).values[0].tolist() == [0.25, 0.25]


def test_the_c_example(tmp_path):
    program = tmp_path / "replicator"
    subprocess.run(["cc", "-O1", "-o", program, EXAMPLES / "replicator.c", "-lm"], check=True)
    (target,) = open_targets(command=shlex.quote(str(program)))
    assert target.keywords == HIGHER_ORDER
    with Runner(target) as runner:
        assert worst_error(runner) < 1e-7
        assert runner(*PENNIES[:2], [0, 1e9]).status == "declined"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(f"Rscript {shlex.quote(str(EXAMPLES / 'replicator.R'))}", marks=needs("Rscript")),
        pytest.param(f"octave-cli --quiet {shlex.quote(str(EXAMPLES / 'replicator.m'))}", marks=needs("octave-cli")),
    ],
    ids=["R", "Octave"],
)
def test_the_examples_in_other_languages_are_correct(cli, command):
    if (
        command.startswith("R")
        and subprocess.run(["Rscript", "-e", "library(jsonlite)"], capture_output=True).returncode
    ):
        pytest.skip("R's jsonlite is not installed")
    ran = cli("test", "--command", command, "--cases", 1, "--seed", 1, "-j", 1)
    assert ran.status == 0 and "Verdict: correct" in ran.out


@needs("octave-cli")
def test_a_program_that_reads_ahead_is_told_from_a_slow_one(tmp_path):
    path = tmp_path / "ahead.m"
    path.write_text("while ischar(fgetl(stdin))\n disp('[0, 0, 0]'); fflush(stdout);\nend")
    with pytest.raises(InputError, match=r'once its input is closed.*input\("", "s"\)'):
        open_targets(command=f"octave-cli --quiet {shlex.quote(str(path))}", form="one-population-field", seconds=1)


def test_a_slow_first_call_is_no_hang(project):
    source = "import functools, time\nwarm = functools.cache(lambda: time.sleep(0.6))\n"
    Path("slow.py").write_text(f"{source}def f(A, x): warm(); return 0 * x")
    with Runner(*open_targets("slow.py:f", seconds=0.3), seconds=0.3) as runner:
        assert runner(np.ones((2, 2, 2)), [[0.5, 0.5]] * 2).status == "ok"
