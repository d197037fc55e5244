"""Earlier runs are kept, and results come from the code that the user has now."""

import json
from pathlib import Path

import pytest

from gdcheck.campaign import plan, user_claims
from gdcheck.storage import file_stem, without_folders
from tests.campaign.own_files import claim, write
from tests.commands import claims_of

LATEST = Path("reports/latest")
LONG = ["run", "mine.py", "--cases", 50, "--seed", 1, "-j", 1]
# The second claim presses Ctrl-C, and waits for it to arrive.
INTERRUPTING = claim(
    "second", before="os.path.exists('stop') and (os.kill(os.getppid(), signal.SIGINT), time.sleep(9))"
)


def interrupted(cli, first):
    write(first + INTERRUPTING)
    Path("stop").touch()
    assert "--resume" in cli(*LONG).out
    Path("stop").unlink()
    user_claims.forget()
    return claims_of(LATEST)["mine.first"]


def test_an_unfinished_run_outlives_trials_and_is_resumed_by_its_own_command(cli):
    first = interrupted(cli, claim("first", 0.5))
    counterexample = (LATEST / first["counterexample"]).read_bytes()
    write(claim("first", 0.25), "trial/mine.py")
    trial = cli("run", "trial/mine.py", "--cases", 10)
    [kept] = LATEST.glob("earlier/*")
    assert f"kept in {kept}. It is unfinished" in trial.out
    assert (kept / first["counterexample"]).read_bytes() == counterexample
    of_trial = (LATEST / first["counterexample"]).read_bytes()
    assert of_trial != counterexample
    cli("run", "mine.py", "--cases", 10)

    assert cli("run", "mine.py", "--resume").status == 1
    assert claims_of(LATEST)["mine.first"] == first
    assert claims_of(LATEST)["mine.second"]["cases"] == 50
    assert (LATEST / first["counterexample"]).read_bytes() == counterexample
    assert of_trial in [path.read_bytes() for path in LATEST.glob(f"earlier/*/{first['counterexample']}")]
    assert [len(claims_of(folder)) for folder in sorted(LATEST.glob("earlier/*"))] == [1, 2]


def test_an_edited_script_is_kept_when_its_claim_fails_again(cli):
    write(claim("first", 0.5))
    cli(*LONG)
    cli("run", "extinction.strict", "--cases", 5)
    (LATEST / "counterexamples/mine.first.py").write_text("my notes")
    cli(*LONG)
    assert "my notes" in [path.read_text() for path in LATEST.glob("earlier/*/counterexamples/*.py")]


def test_there_must_be_something_to_resume(cli):
    refused = cli("run", "extinction.strict", "--resume")
    assert (refused.status, "no run is saved" in refused.err, LATEST.exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("first", "edited", "named"),
    [
        ("import helper\n" + claim("first", "helper.LIMIT"), "helper.py", "module helper"),
        (claim("first", "LIMIT", before="from parts.limit import LIMIT"), "parts/limit.py", "module parts.limit"),
        ("import runpy\n" + claim("first", "runpy.run_path('code.py')['LIMIT']"), "code.py", "file code.py"),
        ("TEXT = open('data.txt').read()\n" + claim("first", "float(TEXT[8:])"), "data.txt", "file data.txt"),
        (claim("first", "float(open(__file__[:-2] + 'txt').read()[8:])"), "mine.txt", "file mine.txt"),
    ],
)
def test_resuming_is_refused_once_what_a_claim_reads_has_changed(cli, first, edited, named):
    Path("parts").mkdir()
    Path(edited).write_text("LIMIT = 1")
    assert interrupted(cli, first)["status"] == "held"
    assert not [path for path in LATEST.rglob("*") if path.is_file() and str(Path.cwd()) in path.read_text()]
    Path(edited).write_text("LIMIT = 0.5")
    refused = cli(*LONG, "--resume")
    assert (refused.status, f"{named} has changed" in refused.err) == (2, True)
    Path(edited).write_text("LIMIT = 1")
    user_claims.forget()
    assert cli(*LONG, "--resume").status == 0


def test_resuming_is_refused_once_gdcheck_has_changed(cli, monkeypatch):
    interrupted(cli, claim("first"))
    monkeypatch.setattr(plan, "own_code", lambda: "another")
    assert "gdcheck itself has changed" in cli(*LONG, "--resume").err


def test_a_log_that_a_claim_writes_is_no_dependency(cli):
    Path("log").touch()
    interrupted(cli, claim("first", before="open('log').read(); open('log', 'a').write('.')"))
    assert cli(*LONG, "--resume").status == 0


def test_two_folders_helpers_are_not_confused(cli):
    for folder, limit in ("a", 1), ("b", 0.5):
        write("import helper\n" + claim("first", "helper.LIMIT"), f"{folder}/{folder}.py")
        Path(folder, "helper.py").write_text(f"LIMIT = {limit}")
    assert "b.py imports helper, and gets a/helper.py" in cli("run", "a/a.py", "b/b.py").err


def test_stored_files_hold_no_absolute_path(cli):
    write(claim("false", 0.5) + claim("broken", before="open(__file__ + '.missing')"))
    cli("run", Path("mine.py").absolute(), "--cases", 20, "--out", LATEST.absolute())
    assert "'mine.py.missing'" in claims_of(LATEST)["mine.broken"]["reason"]
    assert not [path for path in LATEST.rglob("*") if path.is_file() and str(Path.cwd()) in path.read_text()]


def test_folders_are_taken_out_of_messages_and_fractions_are_not():
    assert without_folders("no '/home/a b/c.csv' (/x/y.py), 1/2/3, a / b") == "no 'c.csv' (y.py), 1/2/3, a / b"


def test_any_id_has_a_file_name_of_its_own():
    ids = ["a.b[x=../c]", "a.b[x=.._c]", "a.b[x=A]", "a.b[x=a]", "a" * 300, "a" * 301, "a.b[x=\n]"]
    stems = {file_stem(name).lower() for name in ids}
    assert len(stems) == len(ids) and all(len(stem) < 200 and not set(stem) & set("/[]\n ") for stem in stems)
    assert file_stem("errata.any_opponent_play") == "errata.any_opponent_play"


def test_control_characters_are_spelt_out(cli, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    write(
        claim("false", 0.5, before=r'"a \x1b]0;title\x07 \x9b2J"')
        + claim("bad", before=r"raise KeyError(1) if 0 else ValueError('\x1b]0;')")
    )
    stored = LATEST / "counterexamples/mine.false.json"
    for arguments in (["list", "mine.py"], ["list", "mine.py", "--markdown"], LONG, ["replay", stored]):
        shown = cli(*arguments).out
        assert r"a \x1b]0;title\x07 \x9b2J" in shown and not {"\x07", "\x9b"} & set(shown) and "\x1b]" not in shown
    assert r"\x1b]0;" in cli("run", "mine.py:bad").err
    assert "\x07" in json.loads(stored.read_text())["claim"]["statement"]
