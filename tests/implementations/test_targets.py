import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

from gdcheck.errors import InputError
from gdcheck.implementations import targets
from gdcheck.implementations.protocol import HIGHER_ORDER, Target
from gdcheck.implementations.runner import Runner, make_request
from gdcheck.implementations.targets import open_targets
from tests.implementations.cases import PENNIES, worst_error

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


def test_a_function_that_always_raises_is_a_finding_not_bad_input(project):
    with Runner(*open_targets("src/mine.py:broken")) as runner:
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
        ({"spec": "src/mine.py:seeded"}, "needs seed"),
        ({"spec": "src/mine.py:both"}, "both families"),
        ({"spec": "src/mine.py:plain", "keywords": ["order"]}, "no parameter order"),
        ({"spec": "src/mine.py:plain", "form": "flow"}, "unknown form"),
        ({"spec": "math:log"}, "no signature|must take"),
        ({"command": "./absent"}, "No such file"),
        ({"command": "./typo.py"}, "Permission denied"),
        ({"command": "'open"}, "No closing quotation"),
        ({"command": " "}, "empty"),
    ],
)
def test_bad_specs_get_one_line(project, given, message):
    with pytest.raises(InputError, match=message) as caught:
        open_targets(**given)
    assert "\n" not in str(caught.value)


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
    subprocess.run(["cc", "-O1", "-o", program, Path(__file__).parents[2] / "examples/replicator.c", "-lm"], check=True)
    (target,) = open_targets(command=shlex.quote(str(program)))
    assert target.keywords == HIGHER_ORDER
    with Runner(target) as runner:
        assert worst_error(runner) < 1e-7
        assert runner(*PENNIES[:2], [0, 1e9]).status == "declined"
