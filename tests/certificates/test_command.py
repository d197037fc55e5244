import json

from tests.certificates.checker import Checker

CLAIMS = """
from functools import partial
from gdcheck import OnePopulation, assume, at_least, at_most, conjecture, generators

def symmetric(draw):
    table = draw.integers("payoffs", -9, 9, (2, 2))
    return generators.complete(draw, OnePopulation(table + table.swapaxes(0, 1)), orders=[1], times=[0, 1])

def rise(case, solve):
    return solve.rate(case, lambda state: state.x[0] @ state.u[0])

@conjecture(given=symmetric)
def fisher(case, solve):
    yield assume(case.payoffs.matrix == case.payoffs.matrix.swapaxes(0, 1))
    yield at_least(rise(case, solve), 0, "<b>rise</b>")

@conjecture(given=symmetric)
def forgetful(case, solve):
    return at_least(rise(case, solve), 0)

@conjecture(given=partial(generators.one_population, actions=[2], orders=[1]))
def false(case, solve):
    return at_least(rise(case, solve), 0)

@conjecture(given=symmetric)
def orbit(case, solve):
    return at_most(solve(case).x[0], 1)

@conjecture(given=symmetric)
def impossible(case, solve):
    a, b = case.payoffs.matrix[0]
    yield assume((a**2 + b**2 < 1) & (a * b > 1))
    yield at_least(a * b, 0)
"""


def proved(cli, tmp_path, name, text=CLAIMS):
    (tmp_path / "mine.py").write_text(text)
    done = cli(
        "prove", f"mine.py:{name}", "--out", "out", "--cases", 200 if name == "false" else 8, "--seed", 1, "-j", 1
    )
    [entry] = json.loads((tmp_path / "out/report.json").read_text())["claims"]
    return done, entry


def test_a_certificate_is_stored_and_shown_until_the_claim_loses_it(cli, tmp_path):
    done, entry = proved(cli, tmp_path, "fisher")
    assert (done.status, entry["status"]) == (0, "certified") and "one population with 2 actions" in done.out
    file = tmp_path / "out" / entry["certificate"]["file"]
    assert [Checker(each).check() for each in json.loads(file.read_text())["certificates"]] == [1]
    assert "u_{1,1}" in entry["certificate"]["shown"]["bounds"][0]["latex"]
    page = (tmp_path / "out/report.html").read_text()
    assert "<math" in page.partition('class="certificate"')[2] and "<b>rise" not in page
    assert cli("report", "out").status == 0

    done, entry = proved(
        cli, tmp_path, "fisher", CLAIMS.replace("yield assume(case.payoffs.matrix ==", "yield assume(9e9 >=")
    )
    assert done.status == 3 and "certificate" not in entry and not file.exists()


def test_a_counterexample_is_proved(cli, tmp_path):
    done, entry = proved(cli, tmp_path, "false")
    assert (done.status, entry["status"], entry["proved"]) == (1, "violated", True)
    assert cli("replay", f"out/{entry['counterexample']}", "--prove").status == 1
    assert (tmp_path / "out" / entry["counterexample"]).with_suffix(".py").exists()


def test_what_is_undecided_says_why(cli, tmp_path):
    for name, words in (
        ("forgetful", "assume(case.payoffs.matrix == case.payoffs.matrix.swapaxes(0, 1))"),
        ("orbit", "solves an orbit"),
        ("impossible", "contradict"),
    ):
        done, entry = proved(cli, tmp_path, name)
        assert (done.status, entry["status"]) == (3, "inconclusive") and words in entry["reason"]
