import json
from pathlib import Path

import pytest

from tests.commands import gdcheck
from tests.counterexamples.finding import VARIED, replayed, searched, stored_of

FIXTURE = Path(__file__).with_name("format_1.json")


@pytest.fixture
def stored():
    """Written by release 0.1.0, and never to be written again: later releases must open it."""
    return json.loads(FIXTURE.read_text())


@pytest.fixture
def replay(tmp_path, capsys):
    return lambda stored, *options: replayed(stored, tmp_path, capsys, *options)


def test_format_1_is_replayed_and_proved_from_the_file_alone(stored, replay):
    status, output = replay(stored, "--prove")
    assert status == 1
    # The odds are t^2/2 - t/4, at t = 5/16.
    for part in ("never fall", "2 x 2", "x(0) = (0.5, 0.5)", "at time 0.3125", "left  = -0.029296875", ": proved"):
        assert part in output


def test_digits(replay):
    output = replay(stored_of("zero_share"), "--digits", 80)[1]
    assert len(output.partition("left  = 0.")[2].split()[0]) >= 78


@pytest.mark.parametrize("options", [(), ("--prove",), ("--claims", VARIED)])
def test_an_edited_case_that_holds(stored, replay, options):
    stored["case"]["derivatives"] = [[[0, 0]], [[0, 0]]]
    assert replay(stored, *options)[0] == 0


def test_an_edited_case_is_judged_at_every_time(stored, replay):
    stored["case"]["derivatives"][0][0] = [8 * y for y in stored["case"]["derivatives"][0][0]]
    status, output = replay(stored)
    assert status == 1 and "at time 1.875" in output and "left  = -1.9921875" in output


@pytest.mark.parametrize("options", [(), ("--claims", VARIED)])
def test_an_edited_case_that_breaks_a_hypothesis(stored, replay, options):
    stored["case"]["payoffs"] = [[[0, 0], [0, 0]]] * 2
    status, output = replay(stored, *options)
    assert status == 3 and "hypothes" in output


def test_another_structure_needs_the_claim_itself(stored, replay):
    stored["case"]["times"] = [0, 0.25]
    for options in ((), ("--prove",)):
        status, output = replay(stored, *options)
        assert status == 3 and "another times" in output
    assert replay(stored, "--claims", VARIED)[0] == 1


def test_a_catalogue_claim_is_found_by_id_and_outlives_its_name(replay):
    stored = json.loads(searched("errata.stationary_with_velocity").counterexample[".json"])
    status, output = replay(stored | {"expression": None})
    assert status == 1 and "from the catalogue" in output
    stored["claim"]["id"] = "errata.former_name"
    status, output = replay(stored, "--prove")
    assert status == 1 and "as recorded" in output


def test_a_users_claim_is_not_taken_for_its_namesake(stored, replay):
    stored["claim"]["id"] = "extinction.strict"
    assert replay(stored)[0] == 1
    assert replay(stored | {"in_catalogue": True})[0] == 0


def test_no_path_or_text_in_the_file_is_run(stored, replay, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "planted.py").write_text("open('made', 'w')")
    stored["claim"] |= {"id": "planted.py", "statement": "\x1b[2J\nThe claim holds"}
    status, output = replay(stored | {"in_catalogue": True})
    assert status == 1 and r"\x1b[2J\nThe claim holds" in output
    for node in (["eval", [], "open('made', 'w')"], ["output", [0], "tofile"], ["number", [], "open('made', 'w')"]):
        stored["expression"]["nodes"][-1] = node
        assert replay(stored)[0] == 2
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["format"], 2),
        (["claim"], "name"),
        (["case"], []),
        (["case", "x0"], [[0.5, 0.9], [0.5, 0.5]]),
        (["case", "dynamics", "kind"], "os.system"),
        (["case", "dynamics", "order"], 10**9),
        (["case", "dynamics", "response"], "print"),
        (["expression"], [1]),
        (["expression", "nodes", 3], ["+", [3, 3]]),
        (["expression", "nodes", 3], ["+", [-1, -1]]),
        (["expression", "nodes"], []),
        (["expression", "guards"], [[0, "in", 1, True]]),
        (["expression", "bounds", 0, "relation"], "<"),
        (["expression", "bounds", 0, "error"], -1),
        (["expression", "bounds", 0, "left"], [0]),
    ],
)
def test_a_damaged_file_gets_one_line(stored, replay, path, value):
    part = stored
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    status, output = replay(stored)
    assert status == 2 and output.count("\n") == 1 and "case.json" in output


def test_an_expression_that_would_never_end_is_refused(stored, replay):
    stored["expression"]["nodes"] = [["number", [], 20], *(["exp", [i]] for i in range(3))]
    assert replay(stored)[0] == 3
    for doubling in ("list", "+"):
        stored["expression"]["nodes"] = [["list", []], *([doubling, [i, i]] for i in range(100))]
        assert replay(stored)[0] == 2


def test_a_file_from_gdcheck_test_is_handed_to_its_target(replay, tmp_path):
    (tmp_path / "still.py").write_text("def simulate(payoffs, x0, times): return [[x] * len(times) for x in x0]")
    target = f"{tmp_path}/still.py:simulate"
    assert gdcheck("test", target, "--cases", 8, "--seed", 1, "-j", 1, "--out", tmp_path).returncode == 1
    stored = next(tmp_path.glob("counterexamples/*.json")).read_text()
    assert replay(stored, "--target", target)[0] == 1
    assert replay(stored, "--target", "scipy")[0] == 0
    assert replay(stored, "--prove")[0] == 3


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1, "claims": []}', FIXTURE.read_text()[:-50]], ids=len)
def test_a_file_that_is_no_counterexample(replay, text):
    assert replay(text)[0] == 2


@pytest.mark.parametrize("options", [("--target", "scipy"), ("--digits", 5), ("--claims", "missing.py")])
def test_options_that_do_not_fit(stored, replay, options):
    assert replay(stored, *options)[0] == 2


def test_a_claim_about_rates_is_shown_with_its_dynamics(replay, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from gdcheck import HigherOrder, conjecture, equal, generators\n"
        "@conjecture(given=generators.fixed([[1, 0]], [[0.5, 0.5]], [0, 1], HigherOrder(1, rates=3)))\n"
        "def rests(case, solve):\n"
        "    return equal(solve.rate(case, lambda state: state.x[0]), 0)\n"
    )
    status, output = replay(stored_of("rests", tmp_path / "mine.py"))
    assert status == 1 and "rates = 3. The claim solves no orbit" in output
