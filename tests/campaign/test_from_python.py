"""`gdcheck.run` and `gdcheck.sample`."""

import functools
from pathlib import Path

import numpy as np
import pytest

import gdcheck
from gdcheck.campaign import worker
from tests.campaign.own_files import HEAD, claim, write

small = functools.partial(gdcheck.generators.higher_order, players=[2], actions=[2])


def below(limits):
    @gdcheck.conjecture(given=small, over={"limit": limits})
    def share(case, solve, limit):
        return gdcheck.at_most(solve(case).x[0][0], float(limit))

    return share


def test_the_report_can_be_inspected_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    false, true = below([0.75, 1])
    report = gdcheck.run([false, true, "extinction.strict"], cases=40, seed=1)
    assert list(report.statuses.values()) == ["violated", "held", "held"]
    assert (report.exit_status, report["seed"], report.claim("share[limit=1]")["cases"]) == (1, 1, 40)
    case = report.case(false)
    assert (
        gdcheck.solve(case.payoffs, case.x0, case.times, case.dynamics, case.derivatives).shares[0][:, 0].max() > 0.75
    )
    assert report.counterexample(true) is None
    assert "Where test_from_python.share holds" in str(report) and "srcdoc" in report._repr_html_()
    folder = report.folder
    assert (folder / "report.html").exists()
    del report
    assert not folder.exists() and not list(tmp_path.iterdir())


def test_workers_that_are_not_forked_get_the_claim_too(monkeypatch):
    monkeypatch.setattr(worker, "START_METHOD", "spawn")
    assert gdcheck.run(below([1]), cases=3, jobs=1).exit_status == 0


def test_a_file_is_run_with_its_helpers_as_they_are_now(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("import helper\n" + claim("first", "helper.LIMIT"))
    for limit, status in (1, 0), (0.5, 1):
        Path("helper.py").write_text(f"LIMIT = {limit}")
        assert gdcheck.run(Path("mine.py"), cases=20, seed=1, out="out").exit_status == status
    assert gdcheck.read_report("out").statuses == {"mine.first": "violated"}


def test_an_error_in_a_claim_is_raised_with_the_others_results():
    with pytest.raises(gdcheck.InputError, match=r"test_from_python\.py, line \d+") as raised:
        gdcheck.run(below([1, "x"]), cases=5)
    assert list(raised.value.report.statuses.values()) == ["held", "inconclusive"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"claims": []}, "there are none"),
        ({"claims": below}, "decorate it"),
        ({"cases": 0}, "cases: expected"),
        ({"cases": 5, "time": 1}, "in place of cases"),
        ({"seed": 0.5}, "seed: expected"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(gdcheck.InputError, match=cause):
        gdcheck.run(**{"claims": "extinction.strict"} | arguments)


def test_samples_are_seeded_varied_and_ready_to_solve():
    cases, again = (gdcheck.sample(gdcheck.generators.strictly_dominated, 24, seed=3) for _ in range(2))
    assert all(np.array_equal(a.payoffs, b.payoffs) for a, b in zip(cases, again, strict=True))
    assert len({case.payoffs.shape for case in cases}) > 5
    case = cases[0]
    assert gdcheck.solve(case.payoffs, case.x0, [0], case.dynamics).shares[case.k][0].shape == case.p.shape


def test_claims_in_the_cells_of_a_real_kernel(tmp_path):
    manager, client = pytest.importorskip("jupyter_client.manager").start_new_kernel(cwd=str(tmp_path))
    shown = []
    try:
        for cell in (
            HEAD + "import gdcheck\nLIMIT = 1\n" + claim("mine", "LIMIT"),
            "gdcheck.run(mine, cases=20, seed=1, jobs=2)",
            "LIMIT = 0.5\ngdcheck.run(mine, cases=20, seed=1, jobs=2)",
            claim("mine", "nothing") + "gdcheck.run(mine, cases=20)",
        ):
            client.execute_interactive(cell, timeout=200, output_hook=lambda message: shown.append(message))
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    held, violated = (m["content"]["data"]["text/html"] for m in shown if m["msg_type"] == "execute_result")
    assert "1 held" in held and "1 violated" in violated and "notebook.mine" in held
    assert not [m for m in shown if m["msg_type"] == "execute_result" and "\x1b" in m["content"]["data"]["text/plain"]]
    [error] = [m["content"]["evalue"] for m in shown if m["msg_type"] == "error"]
    assert error.startswith("line 4 of its cell: NameError")
