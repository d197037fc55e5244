"""`gdcheck game` and `gdcheck.analyse`. Every prediction is checked against a solved orbit."""

import json
from pathlib import Path

import numpy as np
import pytest

import gdcheck
from gdcheck.games.classics import CLASSICS
from gdcheck.games.nfg import nfg_text
from gdcheck.generators.equilibria import basin_radius

MIXED = [[[3, 0], [0, 3], [1, 1]], [[1, 0], [1, 0], [0, 5]]]  # half and half beats row 3; then column 2 and row 2 fall
DYNAMICS = [*map(gdcheck.HigherOrder, (1, 2, 3)), gdcheck.HigherOrder(2, (0.5, 2)), gdcheck.Inertial(friction=0.1)]


def test_dominance_comes_with_its_mixtures(cli):
    Path("g.json").write_text(json.dumps(MIXED))
    found = json.loads(cli("game", "g.json", "--json").out)
    assert [(d["player"], d["action"], d["mixture"]) for d in found["strictly_dominated"]] == [(0, 2, [0.5, 0.5, 0])]
    assert [(d["round"], d["player"], d["action"]) for d in found["iterated"]] == [(2, 1, 1), (3, 0, 1)]
    assert [prediction["limit"] for prediction in found["predictions"]] == [[0, 0]] * 3
    assert "1/2 action 1 + 1/2 action 2" in cli("game", "g.json").out


def test_weak_dominance_needs_order_two_and_rest():
    analysis = gdcheck.analyse("fig2a")
    assert [(d.player, d.action) for d in analysis.weakly_dominated] == [(1, 1)]
    assert [prediction.limit for prediction in analysis.predictions] == [None, (0, 0), (0, 0)]
    assert not gdcheck.analyse("fig2a", dynamics=2, derivatives=[[[0, 0]], [[0, 9]]]).predictions[0].deadlines


def test_basins_and_potential_of_the_stag_hunt(cli):
    found = json.loads(cli("game", "stag-hunt", "--json").out)
    assert [(b["profile"], b["radius"]) for b in found["strict_equilibria"]] == [([0, 0], 0.25), ([1, 1], 0.75)]
    assert found["potential"] == [[0, -1], [-1, 2]]
    assert json.loads(cli("game", "matching-pennies", "--json").out)["potential"] is None


def test_basins_are_those_of_the_generators():
    payoffs = np.random.default_rng(4).normal(size=(3, 3, 2, 2))
    basins = gdcheck.analyse(payoffs, dynamics=1).strict_equilibria
    assert basins and all(
        b.radius == pytest.approx(basin_radius(payoffs[..., None, None], b.profile).item()) for b in basins
    )


def test_mixed_equilibria_are_listed(cli):
    assert "(1/2, 1/2); (1/2, 1/2)   mixed" in cli("game", "matching-pennies").out
    assert json.loads(cli("game", "matching-pennies", "--json").out)["nash"] == [[[0.5, 0.5], [0.5, 0.5]]]
    assert "a corner of continuum 1" in cli("game", "fig2a", "--order", 1).out
    assert "(2/3, 1/3)   mixed, evolutionarily stable" in cli("game", "hawk-dove").out


def test_the_table_that_was_read_is_shown(cli):
    Path("g.json").write_text("[[[3,3],[0,5]],[[5,0],[1,1]]]")
    text = cli("game", "g.json", "--order", 1).out
    assert "3, 5   3, 0" in text and "ambiguous" in text and "ambiguous" in cli("orbit", "g.json").err


def test_one_population_has_predictions_and_observed_times():
    [prediction] = gdcheck.analyse([[3, 3], [1, 1]], [0.9, 0.1], dynamics=2).predictions
    [deadline] = prediction.deadlines
    assert prediction.limit == (0,) and deadline.observed == pytest.approx(np.sqrt(np.log(999_999 / 9)), rel=1e-4)
    assert deadline.observed < deadline.time


def test_the_theorems_are_not_applied_to_other_dynamics():
    class Contrary(gdcheck.HigherOrder):
        def field(self, t, u, s):
            return -u

    others = [Contrary(), "smith", gdcheck.HigherOrder(response=lambda u, x: -u), ("replicator", "smith")]
    assert not any(p.deadlines or p.limit for p in gdcheck.analyse("fig1", dynamics=others).predictions)


def starts():
    yield from ((CLASSICS[name].payoffs, None) for name in ("fig1", "fig2a", "fig2b", "stag-hunt"))
    yield MIXED, None
    yield CLASSICS["fig2b"].payoffs, [[0.9, 0.05, 0.05], [0.95, 0.05]]
    yield CLASSICS["fig2b"].payoffs, [[0.5, 0, 0.5], [1, 0]]
    yield CLASSICS["fig3"].payoffs, [[0.55, 0.45], [0.8, 0.2]]
    yield np.random.default_rng(1).normal(size=(3, 2, 2, 2)) + 3 * np.indices((2, 2, 2)), [[0.1, 0.9]] * 3


@pytest.mark.parametrize(("payoffs", "x0"), list(starts()))
def test_every_prediction_comes_true(payoffs, x0):
    dynamics = DYNAMICS if len(payoffs) == 2 else DYNAMICS[:3]
    analysis = gdcheck.analyse(payoffs, x0, dynamics, share=1e-4)
    assert any(prediction.deadlines for prediction in analysis.predictions)
    for one, prediction in zip(dynamics, analysis.predictions):
        for deadline in prediction.deadlines:
            orbit = gdcheck.solve(payoffs, analysis.start, deadline.time * np.array([1, 1.1, 2]), one)
            assert orbit.shares[deadline.player][:, deadline.action].max() <= 1e-4


def test_a_constant_gap_makes_the_prediction_sharp():
    for order, prediction in enumerate(gdcheck.analyse("fig1").predictions, start=1):
        orbit = gdcheck.solve(
            CLASSICS["fig1"], [[0.5, 0.5]] * 2, [0.99 * prediction.deadlines[0].time], DYNAMICS[order - 1]
        )
        assert orbit.shares[0][0, 1] > 1e-6


@pytest.mark.parametrize("shape", [(50, 50), (2,) * 8, (1, 1), (3,)])
def test_large_and_degenerate_games_stay_readable(cli, shape):
    np.save("g.npy", np.indices(shape) + np.random.default_rng(0).uniform(size=(len(shape), *shape)) / 2)
    result = cli("game", "g.npy", "--order", 2)
    lines = result.out.splitlines()
    assert result.status == 0 and len(lines) < 90 and max(map(len, lines)) <= 120
    assert len(json.loads(cli("game", "g.npy", "--order", 2, "--json").out)["strictly_dominated"]) == sum(shape) - len(
        shape
    )


def test_too_many_actions_to_analyse_are_refused():
    with pytest.raises(ValueError, match="actions, in an analysis: 5,001 is over the limit"):
        gdcheck.analyse(np.zeros((2, 2, 5_001)))


def test_labels_stay_text(cli):
    labels = ["<script>[red]$x$", "a\x1b[2J\nb"]
    game = gdcheck.Game(CLASSICS["fig1"].payoffs, "<b>", ["<i>", "_"], [labels[::-1], labels])
    Path("g.nfg").write_text(nfg_text(game))
    text, page = cli("game", "g.nfg").out, gdcheck.analyse(game)._repr_html_()
    assert labels[0] in text and "\x1b" not in text
    assert "&lt;script&gt;" in page and "<script>" not in page and "<i>" not in page
    assert cli("orbit", "g.nfg", "-o", "g.svg").status == 0
    assert "<script>" not in Path("g.svg").read_text()


def test_a_report_displays_itself():
    report = gdcheck.read_report(Path(__file__).parents[1] / "reporting/format1")
    assert "violated" in repr(report) and len(repr(report)) < 200
    assert all(claim["id"] in report._repr_html_() for claim in report["claims"])
