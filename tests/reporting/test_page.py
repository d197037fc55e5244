"""What report.html says, and what `gdcheck report` does with folders that are damaged or not ours."""

import copy
import html
import json
import os
import re

import numpy as np
import pytest

from gdcheck.campaign.claim_task import select
from gdcheck.errors import InputError
from gdcheck.reporting.index import sections
from gdcheck.reporting.views import redraw
from gdcheck_properties._results import RESULTS
from tests.commands import gdcheck
from tests.reporting.folders import VIOLATED, edited, stored_copy, with_claims


def text_of(folder):
    page = redraw(folder).read_text().partition("</style>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", re.sub("</?b>", "", page))).split())


def test_a_stored_report_of_format_1_is_drawn_in_full(tmp_path):
    folder = stored_copy(tmp_path)
    text, failure = text_of(folder), json.loads((folder / VIOLATED).read_text())["failure"]
    in_order = ["1 claim is violated", "Needs attention", "The game, 2", "The start", "The orbit", "The two sides"]
    in_order += [
        f"left side {failure['left']} right side {failure['right']}",
        f"gdcheck replay {VIOLATED}",
        "All claims",
    ]
    in_order += ["by numerical error alone", "What was drawn", "Cases by margin", "The tightest case"]
    in_order += ["in its place: weak_dominance.rate held"]
    assert re.search(".*".join(map(re.escape, in_order)), text)
    assert "cannot be shown" not in text


def test_the_command_draws_the_minimal_report_without_numerical_libraries(tmp_path):
    done = gdcheck("report", with_claims(tmp_path, {}), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert (done.returncode, done.stdout) == (0, f"Report: {tmp_path / 'report.html'}\n")
    assert "jinja2" in done.stderr
    assert not re.search("numba|numpy|matplotlib", done.stderr)
    assert re.search(
        "No counterexample was found .* held extinction.strict 10,000 .3e.14 within error", text_of(tmp_path)
    )


def test_the_command_refuses_a_missing_report_in_one_line(tmp_path):
    done = gdcheck("report", tmp_path / "none")
    assert (done.returncode, done.stderr) == (2, f"gdcheck: {tmp_path / 'none/report.json'}: there is no such file\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("claim", "top", "words"),
    [
        ({}, {"complete": False}, "not everything was decided .* The run did not finish"),
        ({"status": "inconclusive", "reason": "too stiff"}, {}, "Needs attention inconclusive .* too stiff All"),
        ({"status": "not_applicable", "reason": "no potential", "cases": 0}, {}, "Nothing was checked .* no potential"),
        ({"status": "violated"}, {}, "1 claim is violated"),
        ({"status": "doubted", "statement": "It dies."}, {}, "1 limit is doubted .* attention .* Claimed: It dies"),
        ({"status": "doubted", "kind": "refuted", "reason": "it stalls"}, {}, "unexpectedly .* as expected: it stalls"),
        ({"constant": 0.125, "constant_case": None}, {}, "best constant found is 0.125.* No constant below 0.125"),
        ({"status": "refuted", "kind": "refuted", "corrected": "a.b"}, {}, r"unexpectedly .* a.b \(not in this run"),
        ({}, {"verdict": "correct", "diagnosis": None, "target": "scipy"}, "is correct .* Implementation: scipy"),
        ({}, {"verdict": "inconclusive", "doubt": "too slow", "warnings": ["stale"]}, "Why: too slow .* warning stale"),
        ({"status": "violated", "known_failure": True}, {"verdict": "unstable"}, "unstable.* Every failure is on"),
        ({"status": "violated"}, {"verdict": "wrong", "diagnosis": "It is transposed."}, "is wrong.* It is transposed"),
    ],
)
def test_the_verdict_comes_first(tmp_path, claim, top, words):
    text = text_of(with_claims(tmp_path, claim, **top))
    assert re.search(words, text)
    assert "None" not in text


def test_a_failure_is_headed_by_what_was_expected_and_what_was_found(tmp_path):
    check = {"kind": "contract", "status": "violated", "statement": "It is right.", "counterexample": VIOLATED}
    text = text_of(with_claims(stored_copy(tmp_path), check, verdict="wrong"))
    assert re.search(r"Needs attention violated \S+ Expected: It is right. Found: .* should be at least", text)
    assert text.count("It is right.") == text.count("Expected: It is right.") == 3


def test_claims_stand_under_the_results_of_the_works_and_a_users_come_first(tmp_path):
    ours = [task.describe() for task in select((), None)]
    text = text_of(with_claims(tmp_path, *ours, {"id": "extinction.iterated", "source": "my notes"}))
    index, rows = text.split("All claims")
    assert re.search(r"Index extinction 1 held Higher Order Game Dynamics Theorem 4.1 Iteratively .* \d+ held", index)
    assert all(result.name in index for result in RESULTS)
    assert re.search("my notes .* Theorem 4.1 .* Theorem 4.1, .* extinction.strict .* Taylor polynomial", rows)
    assert [claim["id"] for claim in ours if f" {claim['id']} " not in rows] == []
    assert list(sections(ours)) == [
        "Higher Order Game Dynamics",
        "Inertial Game Dynamics",
        "Beside the numbered results",
    ]


def test_each_result_says_what_is_certified_what_is_sampled_and_what_remains_on_paper(tmp_path):
    steps = {step for result in RESULTS for step in result.steps}
    certified = [task.describe() | {"status": "certified"} for task in select((), None) if task.id in steps]
    rows = text_of(with_claims(tmp_path, *certified)).split("All claims")[1]
    for result in (result for result in RESULTS if result.steps):
        section, _, rest = rows.partition(f"{result.name} {result.title}")[2].partition("Remains on paper: ")
        assert all(step in section for step in result.steps)
        assert rest.startswith(f"{result.on_paper} Only sampled, by gdcheck run : {result.sampled[0]}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": 1, "claims": [', "not valid JSON"),
        ("[]", "not a gdcheck report"),
        ('{"format": 2, "claims": []}', "from a later gdcheck"),
        ('{"format": 1, "seed": 1, "seconds": 1, "claims": [{}]}', r'claims\[0\]: "id" is missing'),
        ('{"format": 1, "seed": 1, "seconds": 1, "claims": [], "budget": {"time": "long"}}', "damaged"),
    ],
)
def test_a_damaged_report_is_refused_and_the_old_page_kept(tmp_path, content, cause):
    (tmp_path / "report.json").write_text(content)
    (tmp_path / "report.html").write_text("the old page")
    with pytest.raises(InputError, match=f"report.json: .*{cause}"):
        redraw(tmp_path)
    assert (tmp_path / "report.html").read_text() == "the old page"


def places(value):
    """Every key of the JSON, and the first entry of every list."""
    for key in value if isinstance(value, dict) else range(len(value[:1])) if isinstance(value, list) else ():
        yield from [(key,), *((key, *rest) for rest in places(value[key]))]


@pytest.mark.parametrize("name", ["report.json", VIOLATED])
def test_no_damage_to_one_value_gives_a_traceback_or_markup(tmp_path, name, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)  # a thousand pages need not reach the disk
    folder = stored_copy(tmp_path)
    with edited(folder / "report.json") as report:
        report["claims"] = report["claims"][-1:] if name == "report.json" else report["claims"][:1]
    sound, refused = json.loads((folder / name).read_text()), 0
    sound.pop("expression", None)  # the page does not use it
    for *parents, key in places(sound):
        for wrong in (None, "<blink>", [], {"<blink>": 1}, 1e400, -1):
            damaged = holder = copy.deepcopy(sound)
            for parent in parents:
                holder = holder[parent]
            holder[key] = wrong
            (folder / name).write_text(json.dumps(damaged))
            try:
                assert "<blink>" not in redraw(folder).read_text()
            except InputError:
                refused += 1
    assert bool(refused) == (name == "report.json")  # a damaged counterexample never costs the page


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "there is no such file"), ("{", "not valid JSON"), ('{"format": 1, "case": 3}', "damaged")],
)
def test_a_counterexample_that_cannot_be_read_is_noted(tmp_path, content, cause):
    folder = stored_copy(tmp_path)
    (folder / VIOLATED).write_text(content) if content else (folder / VIOLATED).unlink()
    text = text_of(folder)
    assert f"cannot be shown. {VIOLATED}: {cause}" in text
    assert "1 claim is violated" in text
    assert str(tmp_path) not in text


@pytest.mark.parametrize("name", ["../outside.json", "{tmp_path}/outside.json", "link.json", "up/outside.json"])
def test_files_outside_the_folder_are_not_read(tmp_path, name):
    folder = stored_copy(tmp_path)
    with edited((folder / VIOLATED).rename(tmp_path / "outside.json")) as outside:
        outside["diagnosis"] = "private"
    (folder / "link.json").symlink_to(tmp_path / "outside.json")
    (folder / "up").symlink_to(tmp_path)
    text = text_of(with_claims(folder, {"status": "violated", "counterexample": name.format(tmp_path=tmp_path)}))
    assert "leads outside the report's folder" in text
    assert "private" not in text


def test_files_outside_the_folder_are_not_written(tmp_path):
    folder, outside = stored_copy(tmp_path), tmp_path / "thesis.tex"
    outside.write_text("years of work")
    for name in ("report.html", ".report.html.partial"):
        (folder / name).symlink_to(outside)
    assert "violated" in text_of(folder)
    assert outside.read_text() == "years of work"


def test_a_crash_is_shown_without_sides(tmp_path):
    folder = stored_copy(tmp_path)
    with_claims(folder, {"kind": "contract", "status": "violated", "counterexample": VIOLATED}, verdict="crashed")
    with edited(folder / VIOLATED) as stored:
        stored |= {"failure": {"label": "a reply"}, "verdict": "crashed", "diagnosis": "It divided by zero."}
    text = text_of(folder)
    assert re.search(r"implementation crashed .* \(crashed\): It divided by zero. The game.* gdcheck replay", text)
    assert "The two sides" not in text


def test_a_hundred_claims_and_twenty_large_counterexamples_stay_under_a_megabyte(tmp_path):
    folder, rng = stored_copy(tmp_path), np.random.default_rng(0)
    case = {"payoffs": rng.normal(size=(3, 5, 5, 5)).tolist(), "x0": rng.dirichlet([1] * 5, 3).tolist()}
    with edited(folder / VIOLATED) as stored:
        stored["case"] |= case | {"derivatives": None}
        stored["orbit"]["shares"] = rng.dirichlet([50] * 5, (3, 161)).tolist()
    with edited(folder / "report.json") as report:
        violated, held = report["claims"][0], report["claims"][-1] | {"tightest": stored["case"]}
        report["claims"] = [(held if i % 5 else violated) | {"id": f"family{i % 12}.claim{i}"} for i in range(100)]
    assert text_of(folder).count("Shares: Player 3") == 20
    assert (folder / "report.html").stat().st_size < 1_000_000
