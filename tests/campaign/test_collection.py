"""Every claim that a file defines is run, or the file is refused; `over=` makes several."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.campaign.own_files import claim, write
from tests.commands import claims_of

FACTORY = """
def make(name):
    def check(case, solve):
        return at_most(case.x0[0][0], 1)
    check.__name__ = name
    return conjecture(given=small)(check)
def logged(f):
    return functools.wraps(f)(lambda *arguments: f(*arguments))
"""
HIDDEN = f"""
import dataclasses
from factories import imported, logged, make
listed = [make("one"), make("two")]
edited = dataclasses.replace(make("edited"), source="here")
class Group:
{textwrap.indent(claim("in_class"), "    ")}
def define():
{textwrap.indent(claim("in_function"), "    ")}
define()
{claim("wrapped").replace("def ", "@logged" + chr(10) + "def ")}
"""
FOUND = ["one", "two", "edited", "in_class", "in_function", "wrapped"]
LOOP = "for n in (3, 2, 1):\n" + textwrap.indent(claim("same"), "    ")
SWEEP = """
def start(draw, order):
    return generators.higher_order(draw, players=[2], actions=[2], orders=[order])
@conjecture(given=start, over={"order": range(1, 3), "limit": [0.5, 1, 1.5]})
def below(case, solve, limit):
    return at_most(case.x0[0][0] * case.order, 2 * limit)
"""


def test_claims_are_found_wherever_they_were_put(cli):
    write(FACTORY + claim("imported"), "factories.py")
    listed = json.loads(cli("list", write(HIDDEN), "--json").out)
    assert [entry["id"] for entry in listed] == [f"mine.{name}" for name in FOUND]
    assert listed[2]["source"] == "here"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LOOP, "line 5: two claims are both named mine.same"),
        (claim("same") + claim("same"), "line 8: two claims are both named mine.same"),
        (
            claim("fine") + "def main():\n" + textwrap.indent(claim("idle"), "    "),
            "line 9: the claim idle is never made",
        ),
        ("@(lambda f: lambda: f)\n" + claim("outer"), "line 5: @lambda f: lambda: f has no effect"),
        ("@conjecture(given=small)\n" + claim("twice"), "goes once on a function"),
        (SWEEP.replace('"limit"', '"limt"'), "parameter named limt; did you mean limit?"),
        (SWEEP.replace("[0.5, 1, 1.5]", "[]"), "limit has no values"),
        (SWEEP.replace("[0.5, 1, 1.5]", "0.5"), "write [0.5]"),
        (SWEEP.replace("1.5]", "1]"), "has the value 1 twice"),
        (SWEEP.replace("range(1, 3)", "range(10**12)"), "over the limit"),
        (SWEEP.replace("given=start", "given=functools.partial(start, order=1)"), "also fixed by functools.partial"),
    ],
)
def test_what_would_be_ignored_is_refused(cli, text, cause):
    refused = cli("list", write(text))
    assert (refused.status, cause in refused.err) == (2, True), refused.err


def test_a_sweep_is_mapped_selected_and_replayed(cli):
    run = cli("run", write(SWEEP), "--cases", 60, "--seed", 1, "--out", "out")
    table = [line.split() for line in run.out.partition("Where mine.below holds:")[2].splitlines()[1:6]]
    assert table[0] == ["limit", "order", "=", "1", "order", "=", "2"]
    assert table[2:] == [["0.5", "held", "violated"], ["1", "held", "held"], ["1.5", "held", "held"]]
    assert "Where <code>mine.below</code> holds" in Path("out/report.html").read_text()
    assert 'classname="mine"' in Path("out/junit.xml").read_text()

    stored = Path("out", claims_of(Path("out"))["mine.below[order=2,limit=0.5]"]["counterexample"])
    assert cli("replay", stored).status == cli("replay", stored, "--claims", "mine.py").status == 1
    assert len(json.loads(cli("list", "mine.py:below", "--json").out)) == 6
    assert cli("run", "mine.py:below[order=1,limit=0.5]", "--cases", 10).status == 0
    assert "did you mean below?" in cli("run", "mine.py:belwo").err


def test_pytest_runs_and_refuses_the_same_and_leaves_other_suites_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(FACTORY + claim("imported"), "factories.py")
    write(HIDDEN + SWEEP + claim("stuck", before="sum(range(10**15))"), "test_mine.py")
    write(LOOP, "test_loop.py")
    write("os._exit(0)\n" + claim("unseen"), "test_exit.py")
    Path("test_other.py").write_text("odd = eval(\"type('Odd', (), {})\", {})()\ndef test_it(): pass\n")
    options = [
        "-v",
        "--gdcheck-cases=30",
        "--gdcheck-examples=0",
        "--gdcheck-call-time=3",
        "--continue-on-collection-errors",
    ]
    said = subprocess.run([sys.executable, "-m", "pytest", *options], capture_output=True, text=True).stdout
    assert all(f"::{name} PASSED" in said for name in [*FOUND, "test_it", "below[order=1,limit=0.5]"]), said
    assert "::below[order=2,limit=0.5] FAILED" in said
    assert "test_mine.stuck is inconclusive: it hangs" in said
    assert "two claims are both named test_loop.same" in said
    assert "test_exit.py: loading it ends the process" in said
    assert "2 failed, 12 passed, 2 errors" in said
