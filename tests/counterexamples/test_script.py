import ast
import json
import re
import subprocess
import sys

import mpmath
import pytest

from gdcheck.campaign.claim_task import select
from gdcheck.campaign.store import Store
from tests.counterexamples.finding import VARIED, files_of, replayed, searched, stored_of

NAMES = [task.id.partition(".")[2] for task in select([str(VARIED)], None)]
HEADER = "import numpy as np\nfrom gdcheck import *\nfrom gdcheck import generators\n"


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs a script in this process, which saves importing SciPy each time. Gives its status and its two sides."""
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)

    def run(script):
        with mpmath.workdps(15), pytest.raises(SystemExit) as stop:
            exec(script, {})
        sides = re.findall(r"^  (?:left |right) = (\S+)$", capsys.readouterr().out, re.MULTILINE)
        return stop.value.code, [*map(float, sides)]

    return run


def sides_of(stored):
    return pytest.approx([float(stored["failure"][side]) for side in ("left", "right")], rel=1e-7, abs=1e-12)


@pytest.mark.parametrize("name", NAMES)
def test_script_and_recorded_expression_both_give_the_claims_sides(name, run, tmp_path, capsys):
    stored = stored_of(name)
    assert stored["no_script"] is None
    assert run(files_of(name)[".py"]) == (1, sides_of(stored))
    status, output = replayed(stored, tmp_path, capsys, "--digits", 20)
    assert status == 1 and "as recorded in this file" in output
    assert [*map(float, re.findall(r"(?:left |right) = (\S+)$", output, re.MULTILINE))] == sides_of(stored)


def test_a_tiny_violation_is_integrated_by_mpmath():
    assert "odefun" in files_of("tiny_violation")[".py"]


def test_the_script_computes_from_its_inputs(run):
    script = files_of("odds_never_fall")[".py"]
    at_rest = re.sub(r"(?m)^derivatives = .*", "derivatives = np.zeros((2, 1, 2))", script)
    status, (left, right) = run(at_rest)
    assert status == 0 and left > right
    not_dominated = re.sub(r"(?m)^(payoffs = .*)", r"\1 * -1", script)
    status, (left, right) = run(not_dominated)
    assert status == 0 and left < right
    assert run(re.sub(r"(?m)^right = .*", "right = mp.nan", script))[0] == 2


def test_a_script_that_cannot_run_does_not_report_a_failure(tmp_path):
    (tmp_path / "mpmath.py").write_text("raise ImportError('not installed')")
    (tmp_path / "script.py").write_text(files_of("without_time")[".py"])
    assert subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True).returncode == 2


def test_users_text_stays_text_and_gdcheck_is_not_needed(tmp_path):
    text = "\"\"\"''' {{ 1 }} {x} \\N{ é\nopen('made', 'w') #\r\x00" * 4
    path = tmp_path / "it's\n{odd}.py"
    path.write_text(f"""{HEADER}
def given(draw):
    return generators.higher_order(draw, **{{{text!r}: draw.integers("a", 1, 2), "print": draw.integers("b", 1, 2)}})
def check(case, solve):
    sys = numbers = case.facts[{text!r}] * case.print + 1
    return at_most(sys * sys, 0, {text!r})
check.__doc__ = {text!r}
check = conjecture(given=given, source={text!r})(check)
""")
    script = searched(path).counterexample[".py"]
    (tmp_path / "script.py").write_text(script, encoding="ascii")
    done = subprocess.run([sys.executable, "-X", "utf8", "script.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 1 and text.encode() in done.stdout and b"left  = 4.0" in done.stdout
    assert not (tmp_path / "made").exists()
    imports = [node for node in ast.walk(ast.parse(script)) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {getattr(node, "module", node.names[0].name) for node in imports} == {"os", "sys", "numpy", "mpmath"}


def test_a_claim_that_cannot_be_recorded_is_saved_with_the_reason(tmp_path, capsys):
    path = tmp_path / "floats.py"
    path.write_text(f"""{HEADER}
@conjecture(given=generators.higher_order)
def cast(case, solve):
    return at_most(solve(case).x[0].astype(float), 0.9)
""")
    result, store = searched(path), Store(tmp_path)
    assert "turns a value into a float" in result.notes["reason"]
    store.save_counterexample("floats.cast", files_of("without_time"))
    stored = json.loads((tmp_path / store.save_counterexample("floats.cast", result.counterexample)).read_text())
    assert not (tmp_path / "counterexamples/floats.cast.py").exists()
    status, output = replayed(stored, tmp_path, capsys)
    assert status == 3 and "--claims" in output
    assert replayed(stored, tmp_path, capsys, "--claims", path)[0] == 1


def test_a_claim_about_the_arbitrary_term_of_the_scores_is_told_so(tmp_path):
    (path := tmp_path / "raw.py").write_text(f"""{HEADER}
@conjecture(given=generators.fixed([[3, 1, 0]], [[0.25, 0.25, 0.5]], [0, 1]))
def rise(case, solve):
    return at_least(solve(case).scores[0][0], -1.5)
""")
    assert "common to all of a player's scores" in searched(path).notes["reason"]


def test_a_large_games_script_and_a_branch_that_float64_would_miss(run, tmp_path, capsys):
    (path := tmp_path / "two.py").write_text(f"""{HEADER}
table = np.random.default_rng(0).integers(-9, 10, (2, 20, 15))

@conjecture(given=generators.fixed(table, [np.ones(20) / 20, np.ones(15) / 15], [0, 0.25]))
def large(case, solve):
    return at_most(solve(case).x[0], 0.05)

@conjecture(given=generators.fixed([[1, 0]], [[0.5, 0.5]], [0, 1, 50]))
def near_a_vertex(case, solve):
    x = solve(case).x[0][0]
    return at_most(x, 0.6, where=(x < 1) & (case.times < 2))
""")
    assert run(files_of("large", path)[".py"]) == (1, sides_of(stored_of("large", path)))
    assert replayed(stored_of("near_a_vertex", path), tmp_path, capsys)[0] == 1
