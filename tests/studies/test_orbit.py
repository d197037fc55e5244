"""`gdcheck orbit`, the options that it shares with `game` and `check`, and an Orbit in a notebook."""

import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import mpmath
import numpy as np
import pytest
from matplotlib.figure import Figure

import gdcheck
from gdcheck.games.classics import CLASSICS
from gdcheck.reporting.orbit_plots import portraits, shares_over_time
from gdcheck.studies import runs
from gdcheck.studies.pictures import over_time, portrait
from gdcheck.studies.runs import run
from gdcheck.studies.setup import Setup
from tests.studies.other_programs import in_scores


def table(result):
    assert result.status == 0, result.err
    return np.loadtxt(io.StringIO(result.out), delimiter=",", skiprows=1)


def test_with_no_options_it_prints_a_first_order_orbit(cli):
    rows = table(cli("orbit", "fig2b"))
    assert np.allclose(rows[:, 1:], in_scores(CLASSICS["fig2b"], [[1 / 3] * 3, [0.5] * 2], rows[:, 0]), atol=1e-8)


def test_a_start_that_never_moves_is_explained(cli):
    moved = cli("orbit", "matching-pennies")
    assert "uniform start is a rest point" in moved.err and np.ptp(table(moved)[:, 1]) > 0.1
    assert "a zero share stays zero" in cli("orbit", "chicken", "--start", "1,0").err
    assert "never moves" in cli("orbit", "matching-pennies", "--start", "uniform").err
    assert cli("orbit", "chicken", "--start", "1,0;0.5,0.5").err == ""


@pytest.mark.parametrize(
    "start",
    [
        ["0.9,0.1;0.5,0.5"],
        [" 0.9 0.1 | .5 .5; "],
        ["9/10, 1 / 10", "1/2,1/2"],
        ["[[0.9, 0.1], [0.5, 0.5]]"],
        ["(90%,10%)(5e-1,5E-1)"],
        ["0.9,0.1,0.5,0.5"],
        ["0.9,0.1;uniform"],
    ],
)
def test_ways_to_write_a_start(cli, start):
    rows = table(cli("orbit", "fig1", "--points", 2, *(f"--start={part}" for part in start)))
    assert np.allclose(rows[0], [0, 0.9, 0.1, 0.5, 0.5])


def test_digits_are_right(cli):
    result = cli("orbit", "fig1", "--order", 2, "--start", "1/3,2/3", "-T", "0.1", "--points", 2, "--digits", 40)
    with mpmath.workdps(50):
        t, top = map(mpmath.mpf, result.out.splitlines()[-1].split(",")[:2])
        assert t == mpmath.mpf("0.1") and abs(top - 1 / (1 + 2 * mpmath.exp(-(t**2) / 2))) < 1e-39
    assert (
        cli("orbit", "fig1", "-T", 1, "--points", 2, "--digits", 3).out.splitlines()[2].startswith("1.0,0.731,0.269,")
    )


def last_row(result):
    assert result.status == 0, result.err
    return result.out.splitlines()[-1].split(",")


def test_numbers_in_a_game_file_mean_what_they_say(cli):
    Path("g.csv").write_text("1/3,1/3\n0.01,0.01\n")
    t, share, _ = last_row(cli("orbit", "g.csv", "--start", "0.01,0.99", "--rates", 0.1, "-T", "1/3", "--digits", 30))
    with mpmath.workdps(40):
        odds = mpmath.exp(mpmath.mpf(97) / 9000) / 99
        assert abs(mpmath.mpf(t) * 3 - 1) < 1e-30 and share == mpmath.nstr(odds / (1 + odds), 30, strip_zeros=False)


NEAR_A_SADDLE = ("orbit", "g.csv", "--start", "0.500000000000001,0.499999999999999", "-T", 70, "--points", 8)


def test_printed_digits_are_right_where_float64_loses_them(cli):
    Path("g.csv").write_text("1,0\n0,1\n")  # (2x - 1)^2/(x (1 - x)) grows like exp(t)
    grown = mpmath.mpf("16e-30") * mpmath.exp(70)
    assert last_row(cli(*NEAR_A_SADDLE))[1] == mpmath.nstr((1 + mpmath.sqrt(grown / (4 + grown))) / 2, 10)


def test_rows_that_cannot_be_known_quickly_are_left_out(cli, monkeypatch):
    monkeypatch.setattr(runs, "PATIENCE", 0)
    Path("g.csv").write_text("1,0\n0,1\n")
    result = cli(*NEAR_A_SADDLE)
    assert result.status == 3 and "cannot follow it past t = 50" in result.err
    assert result.out.splitlines()[-1].startswith("50.0,0.500")


@pytest.mark.parametrize("digits", [(), ("--digits", 15)])
def test_a_share_that_has_reached_zero_is_printed_as_zero(cli, digits):
    Path("g.csv").write_text("1,1,1\n0.3,0.3,0.3\n0.1,0.1,0.1\n")  # action 3 is gone at t = 10/11, and action 2 by 1
    rows = table(cli("orbit", "g.csv", "--dynamics", "projection", "-T", 3, "--points", 7, *digits))
    assert rows[1, 1:] == pytest.approx(1 / 3 + (np.array([1, 0.3, 0.1]) - 1.4 / 3) / 2)
    assert (rows[3:, 2:] == 0).all()


def test_a_share_that_only_decays_keeps_its_digits(cli):
    Path("g.csv").write_text("1,1\n0,0\n")
    share = table(cli("orbit", "g.csv", "--dynamics", "smith", "-T", 60, "--points", 2))[1, 2]
    assert share == pytest.approx(np.exp(-60) / 2, rel=1e-9, abs=0)


def test_a_share_below_float64_has_digits_if_they_are_asked_for(cli):
    options = ("orbit", "fig1", "--order", 2, "-T", 50, "--points", 2)
    assert float(last_row(cli(*options))[2]) == 0
    assert last_row(cli(*options, "--digits", 4))[2] == mpmath.nstr(mpmath.exp(-1250), 4)


DAMPED = """
from dataclasses import dataclass
import numpy as np
import gdcheck

@dataclass(frozen=True)
class Damped(gdcheck.Dynamics):
    friction: float = 1.0
    def start(self, x): return np.log(x), 0 * x
    def shares(self, y, v): return gdcheck.maths.softmax(y)
    def field(self, t, u, y, v): return v, u - self.friction * v
"""


@pytest.mark.parametrize(
    ("options", "log_odds"),
    [
        ("--dynamics mine.py:Damped:friction=2", (3 + np.exp(-4)) / 4),
        ("--dynamics mine.py:Damped --friction 2,5", (3 + np.exp(-4)) / 4),
        ("--dynamics regularised --order 2 --friction 2", (3 + np.exp(-4)) / 4),
        ("--dynamics replicator:order=3 --dynamics smith --derivatives 1,0;0,0", 2 + 8 / 6),
        ("--dynamics logit:noise=1/2", np.log(1 / (1 / (1 + np.exp(2)) * (1 - np.exp(-2)) + np.exp(-2) / 2) - 1)),
        ("--dynamics multiplicative-weights:step=0.3", 0.6),
        ("--rates 3 --rates 1", 6),
    ],
)
def test_any_dynamics(cli, options, log_odds):
    Path("mine.py").write_text(DAMPED)
    _, top, bottom, *_ = table(cli("orbit", "fig1", "-T", 2, *options.split()))[-1]  # Top always pays 1 more
    assert np.log(top / bottom) == pytest.approx(log_odds, abs=1e-9)


def test_a_slip_in_a_dynamics_is_told_by_its_line(cli):
    Path("mine.py").write_text(DAMPED.replace("self.friction", "friction"))
    for command in "orbit", "game":
        result = cli(command, "fig1", "--dynamics", "mine.py:Damped")
        assert result.status == 2 and "mine.py, line 11: NameError" in result.err


def test_a_map_has_whole_times(cli):
    assert table(cli("orbit", "stag-hunt", "--dynamics", "discrete-replicator", "-T", 3))[:, 0].tolist() == [0, 1, 2, 3]


def test_a_counterexample_is_solved_as_it_was_stored(cli):
    Path("claims.py").write_text(
        "from gdcheck import *\n"
        "from gdcheck.generators.fixed import fixed\n"
        "game = fixed(load_game('fig1'), [[0.2, 0.8], [0.5, 0.5]], [0, 0.7, 3])\n"
        "@conjecture(given=game)\n"
        "def stays(case, solve): return at_most(solve(case.replace(order=2)).x[0][0], 0.5)\n"
    )
    assert cli("run", "claims.py", "--cases", 1, "-j", 1, "--out", "out").status == 1
    path = "out/counterexamples/claims.stays.json"
    rows = table(cli("orbit", path))
    assert 0.7 in rows[:, 0] and np.log(rows[-1, 1] / rows[-1, 2]) == pytest.approx(np.log(1 / 4) + 9 / 2)
    _, top, bottom, *_ = table(cli("orbit", path, "--order", 3, "-T", 1))[-1]
    assert np.log(top / bottom) == pytest.approx(np.log(1 / 4) + 1 / 6)


def test_a_recorded_response_is_solved_without_its_code(cli):
    path = Path(__file__).parents[2] / "reports/errata/counterexamples/errata.convex_as_defined.json"
    stored = json.loads(path.read_text())["orbit"]
    rows = table(cli("orbit", path, "-T", stored["times"][-1], "--points", 2))
    assert np.allclose(rows[-1, 1:], np.concatenate([np.array(x)[-1] for x in stored["shares"]]), atol=1e-4)


def test_a_portrait_marks_equilibria_on_the_simplex():
    zeeman = Setup(gdcheck.Game([[0, 6, -4], [-3, 0, 5], [-1, 3, 0]]), gdcheck.HigherOrder())
    [axes] = portraits([portrait(run(zeeman, np.linspace(0, 1, 5)))]).axes
    stable = [
        line.get_xydata()[0]
        for line in axes.lines
        if line.get_markerfacecolor() == "black" and line.get_marker() == "o"
    ]
    assert np.allclose(stable, [[0, 0], [0.5, 0.866 / 3]])
    assert sum(line.get_markersize() == 12 for line in axes.lines) == 3


def test_ctrl_c_ends_a_long_orbit():
    script = "import sys; from gdcheck.cli.main import main; from gdcheck.studies import runs; solve = runs.run\n"
    script += "runs.run = lambda *given: print(flush=True) or solve(*given)\nmain(sys.argv[1:])"
    command = [sys.executable, "-c", script, "orbit", "chicken", "--friction", "1e9", "--digits", "500"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("gdcheck: interrupted\n", 130)


def test_several_orders_go_to_one_file_each(cli):
    assert cli("orbit", "fig1", "--order", "1-2", "--order", 4, "-o", "out/x.csv").status == 0
    assert sorted(path.name for path in Path("out").iterdir()) == [f"x-order{n}.csv" for n in (1, 2, 4)]


@pytest.mark.parametrize(
    ("options", "magic"),
    [
        ("fig1 --order 1,2 --log --plot x.PNG", b"\x89PNG"),
        ("fig2b --portrait --power 1 -o x.pdf", b"%PDF"),
        ("hawk-dove --portrait --dynamics multiplicative-weights -o x.svg", b"<?xml"),
        ("chicken --portrait --start 1,0 -o x.svg", b"<?xml"),
    ],
)
def test_plots(cli, options, magic):
    assert cli("orbit", *options.split()).status == 0
    assert Path(options.split()[-1]).read_bytes().startswith(magic)


def test_the_bound_is_drawn_above_the_share():
    times = np.linspace(0, 5, 400)
    figure = shares_over_time([over_time(run(Setup(CLASSICS["fig1"], gdcheck.HigherOrder(2)), times))], log=False)
    _, share, bound = (line.get_ydata() for line in figure.axes[0].lines)
    assert np.allclose(bound[1:], np.exp(-(times[1:] ** 2) / 2)) and (share[1:] < bound[1:]).all()


def test_the_game_is_never_overwritten(cli):
    Path("game.csv").write_text(text := "[[[1,0],[0,1]],[[1,0],[0,1]]]")
    Path("link.csv").symlink_to("game.csv")
    for name in "game.csv", "link.csv", "new/../game.csv":
        assert "the game's own file" in cli("orbit", "game.csv", "-o", name).err
    assert Path("game.csv").read_text() == text


REFUSED = {
    "--start 0.3,0.3": "--start of player 1: the shares sum to 0.6",
    "--start 0.5,0.5;1.1,-0.1": "--start of player 2: has a negative share",
    "--start nan,1": "'nan' is not a finite",
    "--start 1e999999999,1": "is not a finite",
    "--start 1/0,1": "is not a finite",
    "--start 1,0,0": "player 1 needs 2 numbers",
    "--start 1,0;1,0;1,0": "3 lists for 2 players",
    "--order 13": "over the limit of 12",
    "--order 0": "--order: must be a whole number from 1",
    "--order 1.5": "expected whole numbers",
    "--order 1,2": "holds one orbit",
    "--order 2 --friction 1": "choose one",
    "--derivatives 1,0": "order 1 has none",
    "--rates 0": "--rates: must be positive",
    "--rates 1,2,3": "one for each of 2 players",
    "--rates 1e200": "must lie between",
    "--velocity 0.1,0.1": "leaves the simplex",
    "--friction -1": "--friction: must be finite and not negative",
    "--power 0.5": "--power: must be at least 1",
    "--kernel cosine": "choose from log-barrier",
    "--horizon inf": "is not a finite",
    "--horizon 0": "must be positive",
    "--points 1000001": "over the limit",
    "--digits 1001": "over the limit",
    "--digits 1000 --points 1000000": "over the limit",
    "--dynamics smith --order 2": "--order: does not apply to smith",
    "--dynamics logit --kernel burg": "--kernel: does not apply to logit, which has only noise",
    "--dynamics inertial:friction=1 --friction 2": "gives the friction too",
    "--dynamics smith --velocity 1,-1": "smith takes none",
    "--dynamics smyth": "did you mean smith",
    "--dynamics smith --dynamics bnn --dynamics bnn": "once for each of 2 players",
    "--dynamics replicator:order=2 --dynamics smith --derivatives 1,0": "player 2's dynamics takes 0 numbers",
    "--dynamics multiplicative-weights -T 2.5": "whole steps",
    "--dynamics multiplicative-weights -T 5 --points 9": "whole number from 8 up",
    "--out x.png --plot y.png": "both name a picture",
    "--plot x.gif": "must end in",
    "--portrait": "give --plot",
    "--out .": "not a regular file",
    "--out other.nfg": "named like a game file",
}


@pytest.mark.parametrize(("options", "words"), REFUSED.items())
def test_bad_input_gets_one_line(cli, options, words):
    result = cli("orbit", "fig1", *options.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1) and words in result.err


def test_refusals_come_before_numba_is_loaded(tmp_path):
    commands = [["orbit", "fig1", *options.split()] for options in REFUSED]
    commands += [["check", "fig1", "missing.csv"], ["game", "fig1", "--share", "nan"]]
    script = f"""
import sys
from gdcheck.cli.main import main
for command in {commands}:
    try:
        main(command)
    except SystemExit as stop:
        assert stop.code == 2, command
assert not {{"numba", "matplotlib"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_an_orbit_displays_itself():
    game = CLASSICS["fig2b"]
    orbit = gdcheck.solve(game, [[0.2, 0.3, 0.5], [0.5, 0.5]], np.linspace(0, 2, 1001))
    assert repr(orbit) == "<Orbit: 3x2 actions, 1,001 times from 0 to 2>"
    assert orbit._repr_html_().count("<tr>") == 12 and f"{orbit.shares[1][-1, 0]:.6g}" in orbit._repr_html_()
    first, _ = orbit.plot(game, axes=Figure().subplots(2))
    assert np.allclose(first.lines[2].get_ydata(), orbit.shares[0][:, 2])
    assert [text.get_text() for text in first.get_legend().get_texts()] == list(game.actions[0])


@pytest.mark.parametrize("digits", [None, 20])
def test_a_batch_with_escapes_displays_itself(digits):
    x0, dynamics = [[[0.5, 0.5], [0.9, 0.1]], [0.5, 0.5]], gdcheck.Inertial(gdcheck.PowerKernel(1))
    orbit = gdcheck.solve(CLASSICS["fig1"], x0, [0, 1, 9], dynamics, digits=digits)
    assert repr(orbit) == "<Orbit: a batch of 2, 2x2 actions, 3 times from 0 to 9, 2 escaping>"
    assert "nan" in orbit._repr_html_() and len(orbit.plot(log=True, axes=Figure().subplots(2))[0].lines) == 4
