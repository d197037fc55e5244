"""`gdcheck run` and `gdcheck list`, as a user sees them."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.commands import claims_of, gdcheck

SAMPLES = Path(__file__).with_name("sample_claims.py")
NAMED = [
    "extinction.strict",
    "weak_dominance.rate",
    "folk.strict_basin",
    "volume.scores",
    "energy.balance",
    "embedding.no_escape",
]


def results(folder):
    return {name: claim | {"seconds": None} for name, claim in claims_of(folder).items()}


def test_the_named_claims_hold_and_the_number_of_workers_changes_nothing(tmp_path):
    for jobs in (1, 3):
        run = gdcheck("run", *NAMED, "--cases", 2600, "--seed", 7, "-j", jobs, "--out", tmp_path / str(jobs))
        assert run.returncode == 0, run.stderr
    assert "seed 7" in run.stdout
    assert results(tmp_path / "1") == results(tmp_path / "3")
    for claim in claims_of(tmp_path / "1").values():
        assert (claim["status"], claim["cases"], claim["inconclusive"], claim["counterexample"]) == (
            "held",
            2600,
            0,
            None,
        )
        assert sum(claim["histogram"]) == sum(claim["drawn"]["players"].values()) == 2600
    assert len(ElementTree.parse(tmp_path / "1/junit.xml").findall("testsuite/testcase")) == 6


def test_each_outcome_is_reported_as_what_it_is(tmp_path):
    run = gdcheck("run", SAMPLES, "--cases", 300, "--seed", 1, "--out", tmp_path)
    claims = {name.partition(".")[2]: claim for name, claim in claims_of(tmp_path).items()}
    assert run.returncode == 1
    assert {name: claim["status"] for name, claim in claims.items()} == {
        "true": "held",
        "false": "violated",
        "false_only_in_float64": "held",
        "never_a_number": "inconclusive",
        "never_applies": "inconclusive",
        "few_cases": "held",
        "expected_to_fail_and_does_not": "inconclusive",
        "kills_its_worker_once": "held",
    }
    assert (claims["never_a_number"]["cases"], claims["never_a_number"]["inconclusive"]) == (0, 300)
    assert claims["never_applies"]["cases"] == 0
    assert claims["few_cases"]["cases"] == 5

    stored = json.loads((tmp_path / claims["false"]["counterexample"]).read_text())
    assert (stored["format"], stored["digits"], len(stored["case"]["x0"])) == (1, 50, 2)
    assert float(stored["failure"]["left"]) < float(stored["failure"]["right"])
    assert [path.name for path in tmp_path.glob("counterexamples/*.json")] == ["sample_claims.false.json"]
    statement = "The odds of <b>p</b> over [red]q & co never fall."
    assert statement in run.stdout
    assert ElementTree.parse(tmp_path / "junit.xml").find("testsuite/testcase/failure").text == statement


def test_a_users_game_is_checked_where_claims_apply(cli, tmp_path):
    (tmp_path / "game.nfg").write_text('NFG 1 R "[/bold] dilemma" { "A" "B" } { 2 2 }\n3 3 5 0 0 5 1 1\n')
    run = cli("run", *NAMED, "--game", "game.nfg", "--cases", 100)
    claims = claims_of(tmp_path / "reports/latest")
    assert run.status == 0, run.err
    assert claims.pop("weak_dominance.rate")["status"] == "not_applicable"
    assert "weakly" in run.out
    assert {claim["status"] for claim in claims.values()} == {"held"}
    assert claims["extinction.strict"]["tightest"]["payoffs"] == [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game.nfg", "reports"]


def test_a_run_that_checked_nothing_does_not_pass(cli, tmp_path):
    assert cli("run", "extinction.strict", "--game", "matching-pennies", "--out", tmp_path).status == 3


def test_a_time_budget_ends_the_run(cli, tmp_path):
    assert cli("run", *NAMED[:2], "--time", 1, "-j", 2, "--out", tmp_path).status == 0
    assert all(claim["cases"] >= 100 for claim in claims_of(tmp_path).values())


def test_an_error_in_a_users_claim_names_its_line_and_spares_the_rest(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import gdcheck\n@gdcheck.conjecture(given=gdcheck.generators.higher_order)\n"
        "def oops(case, solve):\n    return case.nope\n"
    )
    run = cli("run", "mine.py", "extinction.strict", "--cases", 20, "--out", "out")
    assert run.status == 2
    assert "mine.py, line 4" in run.err
    assert claims_of(tmp_path / "out")["extinction.strict"]["status"] == "held"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "extinction.strikt"], "did you mean extinction.strict"),
        (["run", "missing.py"], "no such file"),
        (["run", "--cases", "0"], "--cases"),
        (["run", "--cases", "5", "--time", "5"], "not both"),
        (["run", "--time", "nan"], "--time"),
        (["run", "--seed", "-1"], "--seed"),
        (["run", "-j", "none"], "-j"),
        (["run", "--game", "missing.nfg"], "missing.nfg"),
        (["run", "extinction.strict", "--out", __file__], "--out"),
        (["walk"], "walk"),
    ],
)
def test_bad_usage_is_one_line(cli, tmp_path, arguments, cause):
    run = cli(*arguments)
    assert run.status == 2
    assert cause in run.err
    assert len(run.err.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_list_gives_every_claim_with_its_statement_and_source():
    claims = json.loads(gdcheck("list", "--json").stdout)
    assert set(NAMED) <= {claim["id"] for claim in claims}
    assert all(claim["statement"] and claim["source"] and claim["kind"] for claim in claims)


def test_the_catalogue_page_is_current():
    page = Path(__file__).parents[2] / "docs/catalogue.md"
    assert page.read_text() == gdcheck("list", "--markdown").stdout, "run `make docs`"


def test_a_default_run_draws_every_order_and_number_of_players(tmp_path):
    assert gdcheck("run", "extinction.strict", "--out", tmp_path).returncode == 0
    drawn = claims_of(tmp_path)["extinction.strict"]["drawn"]
    assert {"2", "3", "4"} < set(drawn["players"])
    assert all(drawn["order"][order] > 40 for order in "123456")
