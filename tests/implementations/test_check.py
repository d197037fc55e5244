"""`gdcheck check` accepts right orbits however they were printed, and names the first row of a wrong one."""

import functools
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import odeint

from gdcheck.games.classics import CLASSICS
from gdcheck.games.game import Game
from gdcheck.games.nfg import nfg_text
from tests.studies.other_programs import CHAOTIC, CHAOTIC_START, in_scores, in_shares, inertial, payoffs, saved

TIMES = np.linspace(0, 6, 61)
SKEW = Game(np.random.default_rng(3).normal(size=(2, 3, 3)))
START = [np.array([3, 5, 6]) / 14, np.array([4, 2, 1]) / 7]
PAIRS = [np.array([2, 5]) / 7, np.array([2, 1]) / 3]
CYCLE = Game(np.array([[[0, -1, 2], [2, 0, -1], [-1, 2, 0]], [[1, 3, -2], [-2, 0, 1], [2, -1, 0.0]]]))
FAR = [np.array([0.7, 0.2, 0.1]), np.array([0.1, 0.3, 0.6])]
EUCLIDEAN = "--dynamics", "regularised:kernel=euclidean"


@functools.cache
def right(order):
    return in_scores(SKEW, START, TIMES, order)


@pytest.fixture
def check(cli):
    def run(game, times, shares, *options, form="%.6g", time_form="%.10g"):
        Path("game.nfg").write_text(nfg_text(game))
        result = cli("check", "game.nfg", saved("orbit.csv", times, shares, form, time_form), "--json", *options)
        found = json.loads(result.out)
        assert result.status == {"held": 0, "violated": 1, "inconclusive": 3}[found["status"]]
        return found

    return run


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("form", ["%.3f", "%.3g", "%.17g"])
def test_right_orbits_pass_at_any_printed_digits(check, order, form):
    found = check(SKEW, TIMES, right(order), "--order", order, form=form)
    assert found["status"] == "held" and found["decided"] >= 45


def test_a_chaotic_orbit_is_checked_to_its_end(check):
    form, times = "%.3f", np.linspace(0, 300, 601)
    shares = in_shares(CHAOTIC, CHAOTIC_START, times, method="RK45", rtol=1e-6, atol=1e-6)
    found = check(CHAOTIC, times, shares, form=form)
    assert found["status"] == "held" and found["decided"] == 600
    shares[590] = shares[589]
    assert check(CHAOTIC, times, shares, form=form)["time"] == times[590]


@pytest.mark.parametrize("order", [1, 2])
def test_a_share_printed_as_zero_may_grow_back(check, order):
    game, times = CLASSICS["prisoners-dilemma"], np.linspace(0, 12 / order, 121)
    shares = in_scores(game, [[1 - 1e-5, 1e-5], [0.5, 0.5]], times, order)
    found = check(game, times, shares, "--order", order, form="%.4f")
    assert found["status"] == "held" and found["decided"] >= 10


@pytest.mark.parametrize("order", [1, 2])
def test_a_zero_share_may_not_jump(check, order):
    shares = in_scores(CLASSICS["stag-hunt"], PAIRS, TIMES, order)
    shares[0] = [1, 0, 1, 0]
    assert check(CLASSICS["stag-hunt"], TIMES, shares, "--order", order)["line"] == 3


@pytest.mark.parametrize("order", [1, 3])
def test_a_file_may_start_late_and_round_its_times(check, order):
    times = np.linspace(0, 2 * np.pi, 100)
    shares = in_scores(SKEW, START, times, order)
    assert check(SKEW, times[15:], shares[15:], "--order", order, time_form="%.3f")["decided"] > 50
    assert check(SKEW, times[15:], shares[15:], "--order", order, time_form="%.3f")["status"] == "held"
    assert check(SKEW, 1.05 * times[15:], shares[15:], "--order", order)["status"] == "violated"
    start = ["--order", order, "--start"]
    assert check(SKEW, times[15:], shares[15:], *start, "3/14,5/14,6/14;4/7,2/7,1/7")["status"] == "held"
    assert check(SKEW, times[15:], shares[15:], *start, "uniform")["line"] == 2


@pytest.mark.parametrize(("recorded", "claimed"), [(1, 2), (3, 2)])
def test_another_order_is_recognised(check, recorded, claimed):
    found = check(SKEW, TIMES, right(recorded), "--order", claimed, form="%.4f")
    assert found["time"] <= 0.3 and found["explanation"].endswith(f"give --order {recorded}.")


@pytest.mark.parametrize("order", [1, 3])
def test_a_rate_that_is_one_percent_off_is_measured(check, order):
    shares = in_scores(SKEW, START, TIMES, order, rate=1.01)
    assert check(SKEW, TIMES, shares, "--order", order)["explanation"].endswith("multiplied by 1.01.")
    assert check(SKEW, TIMES, shares, "--order", order, "--rates", "1.01")["status"] == "held"


def test_a_transposed_table_is_recognised(check):
    shares = in_shares(Game(np.array([SKEW.payoffs[0], SKEW.payoffs[1].T])), START, TIMES)
    assert "player 2's matrix were transposed" in check(SKEW, TIMES, shares)["explanation"]


@pytest.mark.parametrize("order", [1, 2])
def test_one_corrupted_row_is_named(check, order):
    shares = right(order).copy()
    shares[17, :2] += [2e-3, -2e-3]
    found = check(SKEW, TIMES, shares, "--order", order)
    assert (found["time"], found["line"], found["explanation"]) == (1.7, 19, "Without line 19, the recording fits.")


@pytest.mark.parametrize(
    ("row", "words"),
    [([0.6, 0.3, 0.11], "sum to 1.01"), ([1.01, -0.01, 0], "negative"), ([np.nan] * 3, "not a finite")],
)
def test_leaving_the_simplex_is_named(check, row, words):
    shares = right(1).copy()
    shares[40, :3] = row
    found = check(SKEW, TIMES, shares)
    assert found["line"] == 42 and words in found["findings"][0]["detail"]


def test_a_loose_solver_passes_at_its_own_tolerance(check):
    times = np.linspace(0, 30, 61)
    shares = in_shares(CLASSICS["matching-pennies"], PAIRS, times, method="RK45", rtol=1e-3, atol=1e-6)
    found = check(CLASSICS["matching-pennies"], times, shares)
    assert found["verdict"] == "inexact"
    for tolerance in 1e-3, found["fitting_tolerance"]:
        assert check(CLASSICS["matching-pennies"], times, shares, "--tolerance", tolerance)["verdict"] == "correct"


def test_a_tight_tolerance_sees_small_errors(check):
    shares = in_scores(SKEW, START, TIMES, rate=1 + 1e-6)
    assert check(SKEW, TIMES, shares, form="%.17g")["status"] == "held"
    assert check(SKEW, TIMES, shares, "--tolerance", "1e-10", form="%.17g")["status"] == "violated"


def test_no_tolerance_excuses_a_rate_that_is_one_percent_off(check):
    found = check(SKEW, TIMES, in_scores(SKEW, START, TIMES, rate=1.01), "--tolerance", "1e-2")
    assert found["verdict"] == "wrong" and "1.01" in found["explanation"]


@pytest.mark.parametrize(("step", "rows", "every"), [(0.01, 11, 1), (0.01, 61, 10), (0.2, 41, 1)])
def test_eulers_method_is_not_taken_for_a_wrong_rate(check, step, rows, every):
    shares = [np.concatenate(START)]
    for _ in range(rows * every):
        x = np.split(shares[-1], 2)
        shares.append(np.concatenate([own + step * own * (u - own @ u) for own, u in zip(x, payoffs(SKEW, x))]))
    found = check(
        SKEW, step * every * np.arange(rows), np.array(shares)[::every][:rows], "--tolerance", 1e-8, form="%.9g"
    )
    assert found["verdict"] == "inexact" and f"Euler's method, with a step of about {step}" in found["explanation"]


def test_an_even_grid_may_be_printed_with_one_decimal(check):
    times = np.arange(25) / 4
    assert (
        check(SKEW, times, in_scores(SKEW, START, times, rate=0.2), "--rates", 0.2, time_form="%.1f")["status"]
        == "held"
    )


def test_a_repelling_simplex_is_explained(check):
    game, times = Game(SKEW.payoffs - 5), np.linspace(0, 9, 46)

    def textbook(_, y):
        x = np.split(y, 2)
        return np.concatenate([own * (u - own @ u) for own, u in zip(x, payoffs(game, x))])

    found = check(game, times, odeint(textbook, np.concatenate(START), times, tfirst=True), form="%.15g")
    assert found["verdict"] == "unstable" and "simplex repel" in found["explanation"]


@pytest.mark.parametrize(
    "dynamics", ["smith", "logit:noise=0.3", "replicator-mutator:mutation=0.05", "multiplicative-weights:step=0.2"]
)
def test_other_dynamics_are_checked_and_named(cli, dynamics):
    Path("game.json").write_text("[[3, 1, 4], [4, 3, 1], [1, 5, 3]]")
    cli(
        "orbit",
        "game.json",
        "--dynamics",
        dynamics,
        "--start",
        "0.6,0.3,0.1",
        "-T",
        20,
        "--points",
        21,
        "-o",
        "own.csv",
    )
    assert cli("check", "game.json", "own.csv", "--dynamics", dynamics).status == 0
    assert f"give --dynamics {dynamics}." in cli("check", "game.json", "own.csv").out


def test_a_users_dynamics_with_memory_and_a_clock(cli, check):
    Path("own.py").write_text(
        "import numpy as np, gdcheck\nclass Fading(gdcheck.Dynamics):\n def start(self, x): return np.log(x), 0 * x\n"
        " def shares(self, y, v): return gdcheck.maths.softmax(y)\n"
        " def field(self, t, u, y, v): return v, u - 3 / t * v"
    )
    own, times = ("--dynamics", "own.py:Fading"), np.linspace(0, 30, 151)
    cli("orbit", "matching-pennies", *own, "--start", "0.8,0.2;0.4,0.6", "-T", 30, "--points", 151, "-o", "own.csv")
    shares = np.loadtxt("own.csv", delimiter=",", skiprows=1)[:, 1:]
    for first in 0, 20:
        found = check(CLASSICS["matching-pennies"], times[first:], shares[first:], *own)
        assert found["verdict"] == "correct" and found["decided"] > 120
    shares[140] = shares[139]
    assert check(CLASSICS["matching-pennies"], times, shares, *own)["time"] == times[140]


def test_a_large_games_own_orbit_is_accepted(cli):
    np.save("game.npy", np.random.default_rng(1).normal(size=(2, 70, 70)))
    cli("orbit", "game.npy", "-o", "own.csv")
    found = json.loads(cli("check", "game.npy", "own.csv", "--json").out)
    assert (found["verdict"], found["decided"]) == ("correct", 200)


def test_inertial_orbits(check):
    shares = inertial(SKEW, START, TIMES, power=2, friction=0.5)
    assert check(SKEW, TIMES, shares, "--kernel", "log-barrier", "--friction", "1/2")["status"] == "held"
    assert check(SKEW, TIMES[9:], shares[9:], "--power", 2, "--friction", 0.5)["status"] == "held"
    assert check(SKEW, TIMES, shares, "--power", 2, "--friction", 0.45)["status"] == "violated"
    assert "power 2" in check(SKEW, TIMES, shares, "--power", 3, "--friction", 0.5)["explanation"]


def own_orbit(cli, game, times, *options, start):
    Path("game.nfg").write_text(nfg_text(game))
    shares = ";".join(",".join(map(repr, own.tolist())) for own in start)
    cli("orbit", "game.nfg", *options, "--start", shares, "-T", times[-1], "--points", len(times), "-o", "own.csv")
    return np.loadtxt("own.csv", delimiter=",", skiprows=1)[:, 1:]


@pytest.mark.parametrize(("kernel", "end"), [("log-barrier", 11.4), ("power:3", 3), ("log:0.5", 3)])
def test_a_late_inertial_file_is_fitted_with_a_velocity_along_the_simplex(cli, check, kernel, end):
    times, options = np.linspace(0, end, 61), ("--kernel", kernel, "--friction", 0.3)
    shares = own_orbit(cli, CYCLE, times, *options, start=FAR)
    found = check(CYCLE, times[20:], shares[20:], *options)
    assert found["verdict"] == "correct" and found["decided"] >= 35


def test_a_late_inertial_file_with_another_friction_is_caught(check):
    shares = inertial(SKEW, START, TIMES, power=2, friction=0.5)
    assert check(SKEW, TIMES[20:], shares[20:], "--power", 2, "--friction", 0.45)["status"] == "violated"


def test_a_users_state_that_the_rows_leave_open_is_not_guessed(cli, check):
    Path("own.py").write_text(
        "import numpy as np, gdcheck\nclass Ball(gdcheck.Dynamics):\n def start(self, x): return np.log(x), 0 * x\n"
        " def shares(self, c, w): return gdcheck.maths.softmax(c)\n def field(self, t, u, c, w):\n"
        "  x = self.shares(c, w)\n  return w, x * (u - x @ (x * u + w**2) / (x @ x))"
    )
    game = CLASSICS["matching-pennies"]
    shares = inertial(game, [np.array([0.8, 0.2]), np.array([0.4, 0.6])], TIMES, power=2, friction=0)
    late = game, TIMES[20:], shares[20:], "--dynamics", "own.py:Ball"
    assert check(*late, form="%.12g")["verdict"] == "inconclusive"
    assert check(*late, "--start", "0.8,0.2;0.4,0.6", form="%.12g")["verdict"] == "correct"


def test_the_score_of_an_action_that_is_out_of_play_in_a_late_file_is_found_when_it_returns(cli, check):
    times = np.linspace(0, 12, 121)
    shares = own_orbit(cli, CYCLE, times, *EUCLIDEAN, start=FAR)
    assert shares[38].min() == 0
    found = check(CYCLE, times[38:], shares[38:], *EUCLIDEAN)
    assert found["verdict"] == "correct" and found["decided"] >= 75
    # Under projection, an action returns as soon as it pays.
    shares = own_orbit(cli, CYCLE, times, "--dynamics", "projection", start=FAR)
    assert "--dynamics projection" in check(CYCLE, times[38:], shares[38:], *EUCLIDEAN)["explanation"]


def test_one_row_that_is_just_off_among_exact_ones_is_wrong(cli, check):
    times = np.linspace(0, 12, 121)
    shares = own_orbit(cli, CYCLE, times, *EUCLIDEAN, start=FAR)
    shares[90, :2] += [0.01, -0.01]
    found = check(CYCLE, times, shares, *EUCLIDEAN, form="%.8f")
    assert (found["verdict"], found["explanation"]) == ("wrong", "Without line 92, the recording fits.")


def test_a_late_file_that_hides_its_motion_asks_for_the_start(check):
    times = np.linspace(0, 12, 121)
    found = check(CYCLE, times[40:], in_scores(CYCLE, FAR, times, 2)[40:], "--order", 2, form="%.8f")
    assert found["verdict"] == "inconclusive" and "--start" in found["findings"][1]["detail"]


def test_an_escape_must_come_on_time(cli, check):
    game = CLASSICS["prisoners-dilemma"]
    cli("orbit", "prisoners-dilemma", "--power", 1, "--horizon", 6, "--points", 61, "-o", "own.csv")
    shares = np.loadtxt("own.csv", delimiter=",", skiprows=1)[:, 1:]
    end = np.isnan(shares[:, 0]).argmax()
    assert 10 < end < 50 and check(game, TIMES, shares, "--power", 1)["status"] == "held"
    early, bounced = shares.copy(), shares.copy()
    early[end - 5 :], bounced[end:] = np.nan, shares[end - 5]
    assert check(game, TIMES, early, "--power", 1)["line"] == end - 5 + 2
    assert check(game, TIMES, bounced, "--power", 1)["line"] == end + 2


def test_a_share_too_small_to_print_may_cause_an_escape(cli, check):
    cli("orbit", "fig1", "--power", 1, "--start", "1,1e-8;0.5,0.5", "-T", 6, "--points", 61, "-o", "own.csv")
    shares = np.loadtxt("own.csv", delimiter=",", skiprows=1)[:, 1:]
    assert np.isnan(shares[-1]).all()
    assert check(CLASSICS["fig1"], TIMES, shares, "--power", 1, form="%.5f")["status"] == "held"


@pytest.mark.parametrize(("rows", "form"), [(1, "%.6f"), (61, "%.1f")])
def test_nothing_decidable_is_inconclusive(check, rows, form):
    assert check(SKEW, TIMES[:rows], right(1)[:rows], form=form)["status"] == "inconclusive"


@pytest.mark.parametrize(
    "options",
    [
        "fig1",
        "matching-pennies --order 2 --horizon 40",
        "rock-paper-scissors --order 3 --digits 4",
        "shapley --horizon 200 --points 11",
        "fig2b --order 2 --start 0,0.3,0.7;0.5,0.5 --rates 2,1/2",
        "chicken --start 1,0;0,1",
        "chicken --order 2 --start 1,0;0,1",
        "stag-hunt --order 3 --derivatives 1,0,0,2;0,1 --points 11 --digits 20",
        "three-player-pennies --power 3 --friction 0.1 --start 0.2,0.8 --velocity 0.1,-0.1",
        "fig2a --kernel log:1",
        "fig2a --kernel shahshahani",
    ],
)
def test_what_orbit_writes_is_accepted(cli, options):
    game, *words = options.split()
    assert cli("orbit", game, *words, "-o", "own.csv").status == 0
    pairs = [pair for pair in zip(words[::2], words[1::2]) if pair[0] not in ("--horizon", "--points", "--digits")]
    for kept in pairs, [pair for pair in pairs if pair[0] != "--start"]:
        result = cli("check", game, "own.csv", *sum(kept, ()))
        assert result.status == 0 and "The orbit fits" in result.out, result.out


def test_the_option_that_is_advised_can_be_given(cli):
    cli("orbit", "fig1", "-o", "own.csv")
    advised = cli("check", "fig1", "own.csv", "--dynamics", "boltzmann-q").out.rpartition("give ")[2].rstrip(".\n")
    assert advised.startswith("--dynamics") and cli("check", "fig1", "own.csv", *advised.split()).status == 0


def test_the_text_names_the_time_the_line_and_the_likely_cause(cli):
    cli("orbit", "fig1", "--order", 2, "-o", "own.csv")
    assert cli("check", "fig1", "own.csv").out.splitlines()[-2:] == [
        "The orbit is first off at t = 0.05 (line 3). It does not fit order 1, for a solver tolerance of 1e-06.",
        "Verdict: wrong. It behaves as if its order were 2: give --order 2.",
    ]
    cli("orbit", "fig1", "--order", 2, "--derivatives", "1,0", "-o", "own.csv")
    assert "see --derivatives" in cli("check", "fig1", "own.csv", "--order", 2).out


def test_a_few_decided_rows_do_not_pass_a_recording(check):
    game, times = Game(np.random.default_rng(1).normal(size=(2, 12, 12))), np.linspace(0, 120, 61)
    shares = in_scores(game, [np.full(12, 1 / 12)] * 2, times[:4], 2)
    frozen = np.r_[shares, np.tile(shares[-1], (57, 1))]
    frozen[4:] = np.eye(12)[[0, 0]].ravel()
    found = check(game, times, frozen, "--order", 2, form="%.17g")
    assert found["verdict"] == "inconclusive" and found["decided"] > 0
