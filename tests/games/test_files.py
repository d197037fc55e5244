import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.classics import CLASSICS
from gdcheck.games.files import load_game, read_game
from gdcheck.games.game import Game
from gdcheck.games.nfg import nfg_text, parse_nfg

EDGE = Path(__file__).parent / "edge"
PAYOFFS = [[[1, 7], [3, 9], [5, 0.25]], [[2, 8], [4, 10], [6, -12]]]
LABELS = '"Café" { "Zoë" "Bob" }\n{ { "a" "b" "ç" } { "d" "e" } }\n'
TEXTS = [
    f"NFG 1 R {LABELS}1 2 3 4 5 6\n7 8 9 10 1/4 -12\n",
    f'NFG 1 D {LABELS}""\n{{ {{ "}}" 3, 4 }} {{"" 1 2}} {{ "" 5,6 }} {{ "" 7, 8 }}\n{{ "" 9 10 }} {{ "" .25 -12 }} }}\n'
    "2 1 3 4 5 6\n",
    '{"format": 1, "title": "Café", "players": ["Zoë", "Bob"], "actions": [["a", "b", "ç"], ["d", "e"]],\n'
    '"payoffs": [[[1, 7], [3, 9], [5, "1/4"]], [[2, 8], [4, 10], [6, -12]]]}\n',
]
HEAD = 'NFG 1 R "" { "" "" } '
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@pytest.fixture
def read(tmp_path):
    def read(content, name="game"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_game(tmp_path / name)

    return read


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.mark.parametrize(("name", "expected"), json.loads((EDGE / "expected.json").read_text()).items())
def test_edge_files(name, expected):
    if "error" in expected:
        with pytest.raises(InputError, match=f"{name}: line 2: "):
            read_game(EDGE / name)
    else:
        assert read_game(EDGE / name).payoffs.tolist() == expected["payoffs"]


@pytest.mark.parametrize("text", TEXTS, ids=["payoffs", "outcomes", "json"])
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("", "\r\n"), ("\n ", "\r")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_as_people_save_it(read, text, mark, newline, encoding):
    game = read((mark + text.replace("\n", newline)).encode(encoding), "GAME.NFG.TXT")
    assert game.payoffs.tolist() == PAYOFFS
    assert (game.title, game.players, game.actions) == ("Café", ("Zoë", "Bob"), (("a", "b", "ç"), ("d", "e")))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(PAYOFFS),
        json.dumps({"format": 1, "claim": "extinction.strict", "case": {"payoffs": PAYOFFS, "order": 2}}),
        npy(np.array(PAYOFFS)),
        npy(np.asfortranarray(PAYOFFS, dtype=">f4")),
    ],
    ids=["list", "counterexample", "npy", "fortran"],
)
def test_files_without_labels(read, content):
    assert read(content).payoffs.tolist() == PAYOFFS


REFUSALS = {
    "payoff entries": HEAD + "{ 1000000 1000000 } 1 2",
    "players: over the limit of 16": 'NFG 1 R "" {' + ' ""' * 17 + "}",
    "needs an action": HEAD + "{ 0 2 }",
    "after the actions of 2 players": HEAD + "{ 1 1 1 } 1 2",
    "line 3: the payoff '1e999999999'": HEAD + "{ 1 1 }\n1\n1e999999999",
    "the payoff '9999": HEAD + "{ 1 1 } 1 " + "9" * 10**6 + "/7",
    "the payoff '1/0'": HEAD + "{ 1 1 } 1 1/0",
    "the payoff 'nan'": HEAD + "{ 1 1 } 1 nan",
    "promises 2 payoffs": HEAD + "{ 1 1 } 1,5 2,5",
    "not an outcome number from 0 to 1": HEAD + '{ 1 1 } { { "" 1 2 } } -1',
    "one payoff for each of 2": HEAD + '{ 1 1 } { { "" 1 2 3 } } 1',
    "the title in quotes": 'NFG 1 R "' + '\\"' * 10**5,
    "version 1": "NFG 2 R",
    "extensive form": 'EFG 2 R "tree"',
    "empty": " \n",
    "save the file as UTF-8": TEXTS[0].encode("utf-16-le"),
    'write "actions"': '{"payoffs": [[1]], "Action": [["a"]]}',
    "nested too deeply": "[" * 10**5,
    "too deep": "[" * 100 + "]" * 100,
    "JSON values": "[" + "1," * 5 * 10**6 + "1]",
    "is not a finite": "[[1, " + "9" * 10**6 + "]]",
    "found true": "[[1, true]]",
    "line 2, column 1: not valid JSON": "[[1, 2]\n[",
    "format is '2'": '{"format": 2, "case": {"payoffs": [[1]]}}',
    "given twice": '{"payoffs": [[1]], "payoffs": [[2]]}',
    'expected "payoffs"': '{"A": [[1]]}',
    r"\(1, 2\).*\(2, 1\)": "[[[1, 2]], [[1], [2]]]",
    "holds object": npy(np.array([[1, None]])),
    "found complex": npy(np.array([[1j]])),
    "2,000,000,000,000 is over": npy(np.zeros((2, 1, 1))).replace(b"1, 1), }" + b" " * 12, b"1000000, 1000000), }"),
    "promises 96 bytes": npy(np.array(PAYOFFS))[:-1],
    "header is damaged": npy(np.array(PAYOFFS))[:30],
    "UTF-8": pickle.dumps(PAYOFFS),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_name_the_file_and_cause(read, message):
    with pytest.raises(InputError, match=f"game: .*{message}") as error:
        read(REFUSALS[message])
    assert "\n" not in str(error.value) and len(str(error.value)) < 300


def test_a_file_past_the_limit(read):
    with pytest.raises(InputError, match="over the limit"):
        read(b" " * (limits.FILE_BYTES + 1))


def test_names_and_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_game("Prisoner's Dilemma") is CLASSICS["prisoners-dilemma"]
    Path("chicken").write_text("[[1, 2]]")
    assert load_game("chicken").shape == (2,)
    for name, message in ("chiken", "built-in game.*chicken"), ("a.nfg", "No such file"), (".", r"^\.: "):
        with pytest.raises(InputError, match=message):
            load_game(name)


@st.composite
def games(draw):
    shape = draw(st.lists(st.integers(1, 3), min_size=1, max_size=4))
    finite = st.floats(allow_nan=False, allow_infinity=False)
    label = st.text('"\\{}, \né1', max_size=4)
    players, *actions = (draw(st.lists(label, min_size=size, max_size=size)) for size in [len(shape), *shape])
    payoffs = draw(arrays(float, (len(shape), *shape), elements=finite, fill=st.nothing() if len(shape) < 4 else None))
    return Game(payoffs, draw(st.text()), players, actions)


@seeded
@given(games())
def test_round_trip(game):
    copy = parse_nfg(nfg_text(game))
    assert copy.shape == game.shape and copy.payoffs.tobytes() == game.payoffs.tobytes()
    assert (copy.title, copy.players, copy.actions) == (game.title, game.players, game.actions)


@pytest.mark.parametrize("original", [*map(str.encode, TEXTS), npy(np.array(PAYOFFS))], ids=range(4))
def test_damage_gives_a_game_or_our_own_error(read, original):
    rng = np.random.default_rng(1)
    junk = [*(bytes([byte]) for byte in b'{}[]()"\\,:/-.0 9e\n\0\xff'), b"", b"null", b"1e999", b"9" * 40, "²".encode()]
    refused = 0
    for _ in range(600):
        data = original
        for at in rng.integers(len(original), size=rng.integers(1, 4)):
            data = data[:at] + junk[rng.integers(len(junk))] + data[at + rng.choice([0, 1, 5, 40]) :]
        try:
            assert np.isfinite(read(data).payoffs).all()
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert 300 < refused < 600
