"""What the captions assert, on the very orbits that are drawn."""

import numpy as np
import pytest
from PIL import Image

from gdcheck.cli.main import main
from gdcheck.games.classics import CLASSICS
from gdcheck.reporting import figures
from gdcheck.studies import figure_orbits as orbits


def ends(game, order, starts):
    """The final share of each player's first action."""
    return np.stack([x[:, -1, 0] for x in orbits.on_square(game, order, starts).shares], axis=-1)


def test_every_orbit_of_fig1_reaches_the_rational_solution():
    assert ends("fig1", 2, orbits.SOLVABLE_STARTS) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(("order", "score"), [(1, lambda t: t), (2, lambda t: t**2 / 2)])
def test_divergence_is_linear_at_order_1_and_quadratic_at_order_2(order, score):
    t, divergence = orbits.extinction(order)
    assert divergence == pytest.approx(np.logaddexp(0, score(t) - np.log(9)), abs=1e-10)


def test_fight_dies_out_at_order_2_but_not_at_order_1():
    assert ends("fig2a", 2, np.r_[orbits.ENTRY_STARTS, orbits.HIGHLIGHTED])[:, 1].min() > 0.999
    [[enter, share]] = ends("fig2a", 1, orbits.HIGHLIGHTED)
    assert enter < 1e-6 and share < 0.5


def test_fight_is_only_iteratively_weakly_dominated_with_the_outside_option():
    first, second = CLASSICS["fig2b"].payoffs
    assert (first[1] > first[2]).all()
    assert list(np.sign(second[:, 0] - second[:, 1])) == [1, 0, -1]


def test_fight_survives_just_where_the_outside_option_starts_common():
    first, second = orbits.outside_option().shares
    assert first[:, -1, 2].max() < 1e-12
    assert second[:, -1, 1] == pytest.approx(1.0 * (first[:, 0, 2] > 0.5), abs=1e-3)


@pytest.mark.parametrize("order", [1, 2])
def test_coordination_ends_at_the_nearer_strict_equilibrium(order):
    starts = orbits.COORDINATION_STARTS
    nearer = 1.0 * (starts.sum(axis=1, keepdims=True) > [1, 1])
    assert ends("fig3", order, starts) == pytest.approx(nearer, abs=1e-9)


def test_the_shaded_region_is_the_basin():
    z = np.array([-8.0, -4, -1, 1, 4, 8])
    for offset in (-0.05, 0.05):
        scores, _ = orbits.symmetric_coordination(z, orbits.separatrix(z) + offset)
        assert (scores[:, -1] * np.sign(offset) > 5).all()


def test_states_near_q_escape_in_shares_but_not_in_scores():
    z, bias = np.array([-8.0, -12, -16]), np.full(3, 7.0)
    assert (np.exp(z) * bias < [1e-2, 1e-4, 1e-6]).all()  # x' tends to 0
    assert (orbits.symmetric_coordination(z, bias)[0][:, -1] > 5).all()
    bounded_bias, _ = orbits.symmetric_coordination(z, np.full(3, 2.0))
    assert (bounded_bias.max(axis=1) < z + 2.1).all() and (bounded_bias[:, -1] < -30).all()


def test_the_drawn_velocities_conserve_energy():
    z, dz = orbits.symmetric_coordination(np.array([-5.0, -5]), np.array([2.0, 3]))
    assert np.ptp((dz**2 / 2 - 2 * np.log(np.cosh(z / 2)))[:, 1:-1], axis=1).max() < 1e-3


def test_orbits_escape_from_the_sphere_but_not_from_the_log_barrier():
    sphere, barrier = orbits.inertial(1), orbits.inertial(2)
    assert (sphere.escape_time < sphere.times[-1]).all()
    assert np.nanmin(sphere.shares[0], axis=(1, 2)).max() < 1e-3
    assert np.isinf(barrier.escape_time).all() and np.isfinite(barrier.log_shares[0]).all()
    assert barrier.shares[0].min(axis=(1, 2)).max() < 0.01  # each runs past the cut


def test_one_command_draws_four_small_pictures(tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["figures", "--out", str(tmp_path / "new" / "folder")])
    paths = sorted((tmp_path / "new" / "folder").iterdir())
    assert [path.name for path in paths] == ["fig1.png", "fig2.png", "fig3.png", "inertial.png"]
    assert capsys.readouterr().out.splitlines() == [*map(str, paths)]
    assert sum(path.stat().st_size for path in paths) < 600_000
    for path in paths:
        with Image.open(path) as picture:
            pixels = np.asarray(picture.convert("RGB"), int)
        assert (pixels[0, 0] == 255).all()
        for panel in np.array_split(pixels, 2, axis=1):
            assert np.sum(panel[..., 2] - panel[..., 0] > 60) > 500  # blue orbits


def test_a_file_in_place_of_the_folder_is_refused(tmp_path, capsys):
    (tmp_path / "taken").write_text("kept")
    with pytest.raises(SystemExit, match="2"):
        main(["figures", "--out", str(tmp_path / "taken")])
    assert "is a file" in capsys.readouterr().err and (tmp_path / "taken").read_text() == "kept"


def test_a_picture_that_is_replaced_is_kept(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(figures, "figure_files", lambda orbits: {"fig1.png": b"new"})
    (tmp_path / "fig1.png").write_bytes(b"mine")
    assert "kept in" in cli("figures", "--out", tmp_path).out
    assert "kept in" not in cli("figures", "--out", tmp_path).out
    assert [path.read_bytes() for path in sorted(tmp_path.rglob("fig1.png"))] == [b"mine", b"new"]
