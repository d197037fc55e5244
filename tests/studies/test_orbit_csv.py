import csv
import io

import mpmath
import numpy as np
import openpyxl
import pytest

from gdcheck.errors import InputError
from gdcheck.games.classics import CLASSICS
from gdcheck.games.game import Game
from gdcheck.studies.orbit_csv import read_orbit, write_orbit

GAME = CLASSICS["prisoners-dilemma"]
HEADER = "t,x1[Cooperate],x1[Defect],x2[Cooperate],x2[Defect]"
ROWS = ["0,0.9,0.1,0.25,0.75", "0.5,0.8125,0.1875,0.2,0.8", "2,0.375,0.625,1e-05,0.99999"]
BODY = "\n".join(ROWS) + "\n"
CLEAN = f"{HEADER}\n{BODY}"
VALUES = [[float(cell) for cell in row.split(",")] for row in ROWS]


@pytest.fixture
def read(tmp_path):
    def read(text, game=GAME):
        (tmp_path / "orbit.csv").write_bytes(text.encode())
        return read_orbit(tmp_path / "orbit.csv", game)

    return read


def values(recording):
    return np.column_stack([recording.times, *recording.shares])


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


def reordered(order, text=CLEAN):
    return each_line(lambda line: ",".join(line.split(",")[i] for i in order), text)


def indexed(labels):
    return "".join(f"{label},{row}\n" for label, row in zip(labels, ROWS))


def long(players="12", actions="12", header="t,player,action,share\n"):
    keys = [f"{player},{action}" for player in players for action in actions]
    return header + "".join(f"{t},{key},{x}\n" for t, *row in csv.reader(ROWS) for key, x in zip(keys, row))


def under(header, order=range(5)):
    return f"{header}\n{reordered(order, BODY)}"


FORMS = {
    "clean": CLEAN,
    "no header": BODY,
    "mark and CRLF": "\ufeff" + BODY.replace("\n", "\r\n"),
    "decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": BODY.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": BODY.replace(",", " ").replace(".", ","),
    "MATLAB ascii": "".join("".join(f"{v:16.7e}" for v in row) + "\n" for row in VALUES),
    "Fortran": BODY.replace("e-", "D-"),
    "quoted decimal commas": each_line(lambda line: '"' + line.replace(",", '","').replace(".", ",") + '"'),
    "spaces after commas": CLEAN.replace(",", ", "),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "title": "Run 3, 2024\n2024\n\n" + CLEAN,
    "units": reordered([0, 2, 1, 3, 4], f"{HEADER}\ns,-,-,-,-\n{BODY}"),
    "comments": "% 1,2,3,4,5\n" + CLEAN.replace("\n", "\n# 1,2,3,4,5\n"),
    "NumPy header": "# " + reordered([4, 3, 2, 1, 0]).replace(",", " "),
    "pandas index": f",{HEADER}\n" + indexed([0, 10, 20]),
    "pandas without names": ",0,1,2,3,4\n" + indexed("012"),
    "pandas without names or index": "0,1,2,3,4\n" + BODY,
    "pandas indexed by time": ",a,b,c,d\n" + BODY,
    "R write.csv": '"","time","1","2","3","4"\n' + indexed(['"1"', '"2"', '"3"']),
    "R write.table": ('"V1","V2","V3","V4","V5"\n' + indexed(['"1"', '"2"', '"3"'])).replace(",", " "),
    "R names": reordered([0, 2, 1, 4, 3]).replace("[", ".").replace("]", "."),
    "index without header": indexed("123"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "empty first column": each_line(lambda line: "," + line, BODY),
    "reordered": reordered([3, 1, 0, 4, 2]),
    "an empty column of notes": reordered([0, 2, 1, 3, 4]).replace("\n", ",\n").replace(",\n", ",notes\n", 1),
    "time last": reordered([1, 2, 3, 4, 0], "Time (s),a,b,c,d\n" + BODY),
    "action labels": reordered([0, 2, 1, 3, 4], "t,Cooperate,Defect,Cooperate,Defect\n" + BODY),
    "numbered actions": "t,1,2,1,2\n" + BODY,
    "long": long(),
    "long without a header": long("01", "01", header=""),
    "long with words, backwards": reordered([1, 2, 0, 3], long(["Row", "Col"], GAME.actions[0])),
    "long with player 2 first": long().split("\n")[0]
    + "\n"
    + "".join(sorted(long(header="").splitlines(True), key=lambda line: line.split(",")[1] == "1")),
    "melted": long("xy", header="time,variable,value\n").replace("x,", "x").replace("y,", "y"),
    "an extra column": each_line(lambda line: line + ",0.37", BODY),
    "a column of text": each_line(lambda line: line + ",ok", under("t,a,b,c,d")),
    "second player first": under("t,y1,y2,x1,x2", [0, 3, 4, 1, 2]),
    "interleaved": under("t,x1,y1,x2,y2", [0, 1, 3, 2, 4]),
    "numbers are players": under("t,x1,y1,x2,y2"),
    "counted backwards": under("t,x_2,x_1,y_2,y_1", [0, 2, 1, 4, 3]),
    "numbered throughout": under("t,x3,x4,x1,x2", [0, 3, 4, 1, 2]),
    "players and labels": under("t,P2 Defect,P2 Cooperate,P1 Defect,P1 Cooperate", [0, 4, 3, 2, 1]),
    "initials": under("t,row_D,col_D,row_C,col_C", [0, 2, 4, 1, 3]),
    "pandas repeats": under("t,Defect,Cooperate,Defect.1,Cooperate.1", [0, 2, 1, 4, 3]),
    "unused rows": CLEAN + "NaN,NaN,NaN,NaN,NaN\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_orbit(read, form):
    assert values(read(FORMS[form])).tolist() == VALUES


@pytest.mark.parametrize(
    "text",
    [
        reordered([0, 1, 3], BODY),
        under("t,x,y", [0, 1, 3]),
        under("t,y,x", [0, 3, 1]),
        under("t,Defect,Cooperate", [0, 2, 3]),
        reordered([0, 4, 1]),
    ],
)
def test_a_share_of_each_player_may_be_left_out(read, text):
    recording = read(text)
    assert np.allclose(values(recording), VALUES, rtol=0, atol=1e-15)
    assert (recording.share_resolution[0] > 1e-6).all()


def test_a_reading_that_is_not_plain_is_told(read):
    assert read(CLEAN).remark == ""
    assert read(FORMS["an extra column"]).remark == "not read as shares: column 6"
    assert "'y1' is Player 2's Cooperate" in read(FORMS["second player first"]).remark


@pytest.mark.parametrize("text", ["t,Dove,Hawk\n0,0.1,0.9\n1,0.2,0.8", "0,0.9\n1,0.8", "t,x\n0,0.9\n1,0.8"])
def test_one_population(read, text):
    assert np.allclose(values(read(text, CLASSICS["hawk-dove"])), [[0, 0.9, 0.1], [1, 0.8, 0.2]])


def test_what_excel_saves(tmp_path):
    game = Game(GAME.payoffs, actions=[["Coopérer", "Trahir"]] * 2)
    text = under("t,Trahir,Coopérer,Coopérer,Trahir", [0, 2, 1, 3, 4])
    for encoding in "cp1252", "utf-16", "utf-8-sig":
        (tmp_path / "orbit").write_text(text, encoding)
        assert values(read_orbit(tmp_path / "orbit", game)).tolist() == VALUES
    book = openpyxl.Workbook()
    for row in HEADER.split(","), *VALUES:
        book.active.append(row)
    book.save(tmp_path / "orbit")
    assert values(read_orbit(tmp_path / "orbit", GAME)).tolist() == VALUES


@pytest.mark.parametrize("missing", ["nan", "NaN", "NA", "", "#N/A", "missing"])
def test_rows_after_an_escape(read, missing):
    recording = read(f"Title\n{CLEAN}\n3{f',{missing}' * 4}\n")
    np.testing.assert_array_equal(values(recording), [*VALUES, [3, *[np.nan] * 4]])
    assert recording.lines.tolist() == [3, 4, 5, 7]


def test_shares_off_the_simplex_are_read(read):
    assert values(read("0,-0.5,7,Inf,0\n")).tolist() == [[0, -0.5, 7, np.inf, 0]]


REFUSALS = {
    "line 3, column 2: 'O.8125' is not a number": CLEAN.replace("0.8125", "O.8125"),
    "line 1, column 1: 'O' is not a number": "O" + BODY[1:],
    "line 5: expected 5 columns, found 3": CLEAN + "3,0.1,0.9",
    "line 5: expected 5 columns, found 6": CLEAN + "3,0.1,0.9,0.1,0.9,7",
    r"line 1: 4 columns, but this game \(2x2\) needs 5": reordered([0, 1, 2, 3], BODY),
    "these shares add up to 1": reordered([0, 1, 2], BODY),
    "'x2' may be a last share": "t,x2,y2\n" + reordered([0, 2, 4], BODY),
    "an order in which the shares do not sum to 1": "t,V1,V3,V2,V4\n" + BODY,
    "more than one column could be the time": "step,Zeit,a,b,c,d\n" + indexed([0, 10, 20]),
    "line 10: '2 2' has no share at time '2'": long().removesuffix("2,2,2,0.99999\n"),
    "line 14: '1 1' has a second share": long() + "0,1,1,0.5",
    "line 1: 6 columns, but": reordered([0, 1, 2, 3, 4, 4], BODY),
    "one row per time": "0,0.5,1,2,3,4,5\n" + "0.5,0.5,0.5,0.5,0.5,0.5,0.5\n" * 4,
    "row numbers or times": ",a,b,c,d\n0,0.5,0.5,0.5,0.5\n1,0.5,0.5,0.5,0.5\n",
    "line 4: the time 0 is not after 2": BODY + BODY,
    "line 4: the time 2 is not after 2": BODY + ROWS[2],
    "line 4: the time is missing": BODY + ",0.5,0.5,0.5,0.5",
    "line 1 has '0.9' but line 4 has '1,000'": BODY + '"1,000",0.5,0.5,0.5,0.5',
    "line 2, column 1: '#DIV/0!' is not": CLEAN.replace("\n0,", "\n#DIV/0!,"),
    "line 3, column 2: a share is missing": CLEAN.replace("0.8125", ""),
    "6 columns, but this": "0,0.2,0.3,0.5,0.5,0.5\n1,0.4,0.3,0.3,0.5,0.5\n",
    "far more than 5 columns": "0.5," * 2000,
    "out of place": "t,Defect,b,c,d\n" + BODY,
    "names a share twice": reordered([0, 1, 2, 3, 4, 4]),
    "no row of 5 numbers": HEADER,
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(read, message):
    with pytest.raises(InputError, match=f"orbit.csv: .*{message}"):
        read(REFUSALS[message])


def excel(value):
    return f"{value:.5E}" if 0 < value < 1e-4 else f"{value:.9f}".rstrip("0").rstrip(".")


@pytest.mark.parametrize(
    ("text", "at_a_half"),
    [
        (repr, 1e-16),
        ("{:g}".format, 5e-7),
        ("{:.15g}".format, 5e-16),
        ("{:.3f}".format, 5e-4),
        ("{:.7e}".format, 5e-9),
        (lambda value: repr(round(value, 4)), 5e-5),
        (excel, 5e-10),
    ],
)
def test_resolution_covers_the_printing_error_and_no_more(read, text, at_a_half):
    times = np.arange(60) / 3
    x = 1 / (1 + np.exp(times))
    truth = np.column_stack([times, x, 1 - x, 0 * x, 0 * x + 1])
    recording = read("".join(",".join(map(text, row)) + "\n" for row in truth.tolist()))
    resolution = np.column_stack([recording.time_resolution, *recording.share_resolution])
    assert (np.abs(values(recording) - truth) <= resolution + np.spacing(truth)).all()
    assert at_a_half / 2 <= resolution[0, 1] <= at_a_half * 1.01
    assert resolution[:, 1:].max() <= at_a_half * 10.1


def test_short_numbers_that_are_exact(read):
    recording = read("0,0.5,0.5,1,0\n0.1,0.5,0.5,1,0\n")
    assert np.max([recording.time_resolution, *np.hstack(recording.share_resolution).T]) < 2e-16
    assert read("0,0.5,0.5,1,0\n10,0.123456789,0.876543211,1,0\n").time_resolution.max() < 1e-7
    assert read("0,0.33,0.67,1,0\n1,0.33,0.67,1,0\n").share_resolution[0] == pytest.approx(0.005)


def test_times_may_be_coarser_than_shares(read):
    recording = read("".join(f"{t},0.123456789,0.876543211,1,0\n" for t in ["0", "0.333", "0.667", "1"]))
    assert recording.time_resolution[1] == pytest.approx(5e-4)


def written(*arguments, **options):
    stream = io.StringIO()
    write_orbit(stream, *arguments, **options)
    return stream.getvalue()


def test_round_trip_with_hostile_labels(read):
    game = Game(np.zeros((2, 4, 2)), actions=[["=1+1", 'a;=b,"c"\n@d', "1/2", "Zoë"], ["same", "same"]])
    rng = np.random.default_rng(0)
    times, shares = np.arange(5) / 7, [rng.dirichlet([0.1] * size, 5) for size in game.shape]
    shares[0][-1] = shares[1][-1] = np.nan
    text = written(times, shares, game)
    for separator in ",;\t":
        assert all(cell[0] in "tx" for cell in next(csv.reader(io.StringIO(text), delimiter=separator)))
    for copy in text, reordered(range(6, -1, -1), text):
        np.testing.assert_array_equal(values(read(copy, game)), np.column_stack([times, *shares]))


def test_fifty_digits(read):
    with mpmath.workdps(60):
        shares = np.array([[mpmath.mpf(1) / 3, mpmath.mpf(2) / 3]])
    text = written([0.1], [shares, shares], GAME, digits=50)
    assert text.splitlines()[1].startswith("0.1,0." + "3" * 50 + ",")
    assert read(text).shares[0].tolist() == [[1 / 3, 2 / 3]]


def test_shares_of_another_game_are_not_written():
    with pytest.raises(InputError, match=r"\(1, 3\)"):
        written([0], [np.zeros((1, 3)), np.zeros((1, 1))], GAME)


@pytest.mark.parametrize("form", ["clean", "decimal commas", "R write.table", "pandas without names"])
def test_damage_gives_an_orbit_or_our_own_error(read, form):
    rng, junk, refused = np.random.default_rng(2), [*'",;\t \n#.-e0', "", "nan", "1e999", "0e999", "²", "٣"], 0
    for _ in range(300):
        text = FORMS[form]
        for at in rng.integers(len(text), size=rng.integers(1, 4)):
            text = text[:at] + junk[rng.integers(len(junk))] + text[at + rng.choice([0, 1, 5, 40]) :]
        try:
            assert (np.diff(read(text).times) > 0).all()
        except InputError:
            refused += 1
    assert 0 < refused < 300
