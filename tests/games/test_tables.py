"""Payoffs from CSV, workbooks, .npz and .mat files."""

import io
import zipfile
from fractions import Fraction

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.files import read_game

A, B = np.array([[1, 7], [3, 9], [5, 0.25]]), np.array([[2, 8], [4, 10], [6, -12]])
SQUARE = [[3, 0.5], [-5, 1]]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "game").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_game(tmp_path / "game")

    return read


def saved(save):
    save(stream := io.BytesIO())
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def npz(**arrays):
    return saved(lambda stream: np.savez_compressed(stream, **arrays))


def mat(**arrays):
    return saved(lambda stream: savemat(stream, arrays, do_compression=True))


ONE_POPULATION = {
    "plain": "3,0.5\n-5,1\n",
    "semicolons": "3;0,5\r\n-5;1\r\n",
    "spaces": "# payoffs\n  3   1/2\n \N{MINUS SIGN}5   1\n",
    "title and note": "Game 2\n\n3,50%\n-5,1\n\nfrom my notes",
    "pandas": ",0,1\n0,3,0.5\n1,-5,1\n",
    "pandas without index": "0,1\n3,0.5\n-5,1\n",
    "R write.csv": '"","V1","V2"\n"1",3,0.5\n"2",-5,1\n',
    "R write.table": '"V1" "V2"\n"1" 3 0.5\n"2" -5 1\n',
    "header": "H,D\n3,0.5\n-5,1\n",
    "columns in another order": "me \\ you,D,H\nH,0.5,3\nD,1,-5\n",
    "a gap, and notes": ",H,D,note\nH,3,0.5,sure\n\nD,-5,1,guess\n",
    "numbers as labels": "price,10,20\n10,3,0.5\n20,-5,1\n",
    "json": '{"actions": ["H", "D"], "payoffs": [[3, 0.5], [-5, 1]]}',
    "workbook": workbook(game=[[], [None, None, "H", "D"], [None, "H", 3, 0.5], [None, "D", -5, 1]]),
    "npz": npz(A=SQUARE, x0=[0.5, 0.5], actions=["H", "D"]),
    "mat": mat(A=SQUARE, dt=0.1, name="mine"),
}
TWO_PLAYERS = {
    "stacked": "1,7\n3,9\n5,0.25\n\n2,8\n4,10\n6,-12\n",
    "titled, backwards": "Player 2\n2,8\n4,10\n6,-12\nPlayer 1\n1,7\n3,9\n5,0.25\n",
    "side by side": "A,,,B,\n1,7,,2,8\n3,9,,4,10\n5,0.25,,6,-12\n",
    "each from its own side": ",l,r\nu,1,7\nm,3,9\nd,5,0.25\n\n,d,m,u\nl,6,4,2\nr,-12,10,8\n",
    "quoted pairs": ',l,r\nu,"1,2","7,8"\nm,"3,4","9,10"\nd,"5,6","0.25,-12"\n',
    "bracketed pairs": "(1, 2),(7, 8)\n(3, 4),(9, 10)\n(5, 6),(1/4, -12)\n",
    "pairs between semicolons": "1, 2;7, 8\n3, 4;9, 10\n5, 6;0.25, -12\n",
    "listed": "row,col,u1,u2\nu,l,1,2\nm,l,3,4\nd,l,5,6\nu,r,7,8\nm,r,9,10\nd,r,0.25,-12\n",
    "json pairs": str(np.stack([A, B], axis=-1).tolist()),
    "sheets": workbook(Column=B.tolist(), Row=A.tolist()),
    "npz": npz(B=B, A=A),
    "npz payoffs": npz(payoffs=np.stack([A, B], axis=-1), other=A),
    "mat": mat(u1=A, u2=B.astype(np.int8)),
    "mat pages": mat(U=np.stack([A, B], axis=-1)),
}


@pytest.mark.parametrize("form", ONE_POPULATION)
def test_one_population(read, form):
    game = read(ONE_POPULATION[form])
    assert game.one_population and game.payoffs.tolist() == SQUARE and not game.doubt


@pytest.mark.parametrize("form", TWO_PLAYERS)
def test_two_players(read, form):
    game = read(TWO_PLAYERS[form])
    assert game.payoffs.tolist() == [A.tolist(), B.tolist()] and not game.doubt


def test_labels(read):
    assert read(ONE_POPULATION["columns in another order"]).actions == (("H", "D"),)
    assert read(TWO_PLAYERS["listed"]).actions == (("u", "m", "d"), ("l", "r"))
    assert read(ONE_POPULATION["pandas"]).actions == (("1", "2"),)


def test_what_is_ambiguous_is_said(read):
    cells = "[[[3,3],[0,5]],[[5,0],[1,1]]]"
    assert "ambiguous" in read(cells).doubt and read(cells).payoffs[0].tolist() == [[3, 3], [0, 5]]
    assert read(f'{{"cells": {cells}}}').payoffs[0].tolist() == [[3, 0], [5, 1]]
    assert not read(f'{{"format": 1, "payoffs": {cells}}}').doubt
    assert "'Zoe', 'Bob'" in read(npz(Zoe=A, Bob=B)).doubt


@pytest.mark.parametrize("text", ["0.01,1/3\n1e-400,2", '[[0.01, "1/3"], [1e-999999999, 2]]'])
def test_numbers_mean_what_they_say(read, text):
    assert read(text).exact_payoffs.tolist() == [[Fraction(1, 100), Fraction(1, 3)], [0, 2]]


def bomb():
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("[Content_Types].xml", bytes(limits.UNPACKED_BYTES + 1))
    return stream.getvalue()


REFUSALS = {
    "line 2: a payoff is missing": "1,2,3\n4,,6\n7,8,9",
    "line 2: 'O' is not a payoff": "1,2,3\n4,O,6\n7,8,9",
    "line 3: a payoff is missing": "1,2,3\n4,5,6\n7,8",
    "line 3: 'O' is not a payoff": '"1,2","3,4"\n"5,6","7,8"\n"1,2","O,4"',
    "name different actions": "O,1,2\n3,4,5\n6,7,8",
    "4x2 payoffs.*an empty line": "1,2\n3,4\n5,6\n7,8",
    "may be a pair of payoffs, or have a decimal comma": "3,3;0,5\n5,0;1,1",
    "one decimal mark": "1.000;2,5\n3;4",
    "thousands separator": '"1,000",2\n3,4',
    "is 3x2 but that at line 5 is 2x3": "1,7\n3,9\n5,0.25\n\n2,4,6\n8,10,-12",
    "more than two tables": "1,2\n3,4\n\n" * 3,
    "one table of 1x2": "1,2",
    "lines: 100,001 is over": "1,2\n" * 100_001,
    "found no payoffs": "hello",
    "one array per player": npz(A=A, B=B, C=A),
    "holds object": npz(A=np.array([[1, None]])),
    "the archive is damaged": npz(A=A)[:-9],
    "the .mat file is damaged": mat(A=A)[:-9],
    "MATLAB 7.3": b"MATLAB 7.3 MAT-file",
    "old .xls": b"\xd0\xcf\x11\xe0",
    "unpacked bytes: .* over the limit": bomb,
    "unpacked, the file is over the limit": lambda: mat(A=np.zeros((9000, 9000), np.uint8)),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(read, message):
    content = REFUSALS[message]
    with pytest.raises(InputError, match=f"game: .*{message}"):
        read(content() if callable(content) else content)


@pytest.mark.parametrize(
    "form", ["titled, backwards", "side by side", "quoted pairs", "listed", "each from its own side"]
)
def test_damage_gives_a_game_or_our_own_error(read, form):
    rng, junk, refused = np.random.default_rng(2), [*'",;\t \n#.-e0()/%', "", "nan", "1e999", "²"], 0
    for _ in range(200):
        text = TWO_PLAYERS[form]
        for at in rng.integers(len(text), size=rng.integers(1, 4)):
            text = text[:at] + junk[rng.integers(len(junk))] + text[at + rng.choice([0, 1, 5, 40]) :]
        try:
            game = read(text)
            assert (game.exact_payoffs.astype(float) == game.payoffs).all()
        except InputError:
            refused += 1
    assert 0 < refused < 200
