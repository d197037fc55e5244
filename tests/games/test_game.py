import dataclasses
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import gdcheck
from gdcheck.errors import InputError
from gdcheck.games.game import Game, as_game, payoff_array

A, B = [[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 250]]


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32, np.longdouble, object])
def test_any_real_array_becomes_float64(dtype):
    payoffs = payoff_array([np.array(A, dtype), np.array(B, dtype)])
    assert payoffs.dtype == np.float64 and payoffs.tolist() == [A, B]


def test_fractions():
    assert payoff_array([[Fraction(1, 3), 2]]).tolist() == [[1 / 3, 2]]


def test_a_float_batch_is_not_copied():
    batch = np.zeros((7, 2, 3, 2))
    assert payoff_array(batch) is batch


def test_nashpy_game():
    nashpy = pytest.importorskip("nashpy")
    assert as_game(nashpy.Game(A, B)).payoffs.tolist() == [A, B]


def test_open_spiel_games():
    pyspiel = pytest.importorskip("pyspiel")
    assert as_game(pyspiel.create_matrix_game(A, B)).payoffs.tolist() == [A, B]
    tensors = np.arange(72.0).reshape(3, 2, 3, 4)
    assert as_game(pyspiel.create_tensor_game(list(tensors))).payoffs.tolist() == tensors.tolist()
    assert as_game(pyspiel.load_game("matrix_rps")).shape == (3, 3)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([A, np.transpose(B)], r"\(3, 2\).*\(2, 3\).*transpose"),
        ([[[1, 2], [3]], [[1, 2], [3, 4]]], "not rectangular"),
        ([[1j, 2]], "complex"),
        ([[Fraction(1), 1j]], "complex"),
        ([["1", "2"]], "text"),
        ([[None, 2]], "NoneType"),
        ([[10**400, 2]], "float64"),
        ([[1, np.nan]], r"\[0, 1\] is nan"),
        ([[1, 2, 3], [4, 5, 6]], "one population a square matrix"),
        (np.zeros((3, 2, 2)), r"\(3, 2, 2\)"),
        (np.zeros((2, 2, 0)), "needs an action"),
        (np.zeros((17,) + (1,) * 17), "players: 17"),
        (np.broadcast_to(np.uint8(0), (2, 10**6, 10**6)), "payoff entries"),
    ],
)
def test_bad_payoffs(source, message):
    with pytest.raises(InputError, match=message):
        as_game(source)


def test_a_game_cannot_change_and_survives_pickling():
    source = np.array([A, B], dtype=float)
    game = Game(source, "Title", ["Row", ""], [["a", "b", "c"], []])
    source[:] = 0
    copy = pickle.loads(pickle.dumps(game))
    for each in game, copy:
        assert each.payoffs.tolist() == [A, B] and not each.payoffs.flags.writeable
        assert (each.players, each.actions) == (("Row", "Player 2"), (("a", "b", "c"), ("1", "2")))
    assert len({game, copy}) == 2 and as_game(game) is game and repr(game) == "<Game 'Title', 3x2>"
    assert as_game(game, "Other").actions == game.actions


def test_labels_must_fit():
    with pytest.raises(InputError, match="actions of player 2: expected a list of 2"):
        Game([A, B], actions=[[], ["only"]])


@pytest.mark.parametrize("shape", [(2,), (3, 2), (2, 2, 2), (300, 300), (2,) * 12])
def test_html_is_escaped_and_short(shape):
    payoffs = np.arange(len(shape) * np.prod(shape)).reshape(-1, *shape)
    page = Game(payoffs, "<i>", ["<i>"] * len(shape), [["<i>"] * size for size in shape])._repr_html_()
    assert "<i>" not in page and len(page) < 10_000
    assert f"<td>{', '.join(map(str, payoffs.reshape(len(shape), -1)[:, 0]))}</td>" in page
    assert ("in part" in page) == (payoffs.size > 100)


def test_reading_a_game_does_not_import_scipy():
    script = "import sys, gdcheck.games.files; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_square_matrix_is_one_population():
    game = pickle.loads(pickle.dumps(Game([[3, 0], [5, 1]], actions=[["C", "D"]])))
    assert game.one_population and game.shape == (2,) and not game.payoffs.flags.writeable
    assert game.strategic_form.payoffs.tolist() == [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]
    alone = gdcheck.solve(game, [0.9, 0.1], [0, 1])
    both = gdcheck.solve(game.strategic_form, [[0.9, 0.1]] * 2, [0, 1])
    assert len(alone.shares) == 1 and np.allclose(alone.shares[0], both.shares[1], rtol=1e-10, atol=0)


def test_fractions_stay_exact():
    game = Game([[Fraction(1, 3), 0.1]])
    assert game.exact_payoffs.tolist() == [[Fraction(1, 3), Fraction(0.1)]]
    assert dataclasses.replace(game, payoffs=-game.payoffs).exact_payoffs[0, 0] == Fraction(-1 / 3)
