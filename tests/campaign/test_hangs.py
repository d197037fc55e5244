"""A claim that hangs or crashes is named, and the others are still checked."""

from pathlib import Path

import pytest

from tests.campaign.own_files import FIRST_LINE, claim, write
from tests.commands import claims_of

HOLDS_THE_INTERPRETER = "sum(range(10**15))"


def test_it_ends_as_inconclusive(cli):
    lines = ["time.sleep(1e6)", HOLDS_THE_INTERPRETER, "os._exit(0)", "os.kill(os.getpid(), signal.SIGKILL)", "pass"]
    write("".join(claim(name, before=line) for name, line in zip("abcde", lines)))
    assert cli("run", "mine.py", "--cases", 1, "-j", 2, "--call-time", 2, "--out", "out").status == 3
    assert [claim["reason"] for claim in claims_of(Path("out")).values()] == [
        "it hangs: no answer within 2 s, at mine.py, line 6; if it is only slow, raise --call-time",
        "it hangs: no answer within 2 s, at mine.py, line 10; if it is only slow, raise --call-time",
        "its worker died 3 times: exit status 0",
        "its worker died 3 times: Killed",
        None,
    ]


def test_a_time_budget_is_kept_and_shared(cli):
    write(claim("stuck", before="time.sleep(1e6)") + claim("fine"))
    assert cli("run", "mine.py", "--time", 0.3, "-j", 2, "--out", "out").status == 3
    claims = claims_of(Path("out"))
    assert "no answer within 2 s" in claims["mine.stuck"]["reason"]
    assert claims["mine.fine"]["status"] == "held"


def test_resuming_tries_a_slow_claim_again(cli):
    write(claim("slow", before="while os.path.exists('slow'): time.sleep(0.1)"))
    Path("slow").touch()
    assert cli("run", "mine.py", "--cases", 5, "--call-time", 1).status == 3
    Path("slow").unlink()
    assert cli("run", "mine.py", "--resume").status == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (HOLDS_THE_INTERPRETER, f"loading it hangs: no answer within 1 s, at mine.py, line {FIRST_LINE}"),
        ("os._exit(0)", "loading it ends the process"),
    ],
)
def test_so_is_a_file_that_does_not_load(cli, line, cause):
    run = cli("run", write(f"{line}\n{claim('fine')}"), "--call-time", 1)
    assert (run.status, cause in run.err) == (2, True)
