"""The tables, charts and formulas show the stored values, in the right places."""

import re

import numpy as np
import pytest

from gdcheck.reporting.case_sheet import case_sheet
from gdcheck.reporting.charts import BOTTOM, CORNERS, TOP, Axis
from gdcheck.reporting.failure_charts import orbit_charts, side_charts
from gdcheck.reporting.failure_text import sides
from gdcheck.reporting.margins import histogram
from gdcheck.reporting.mathml import inline, typeset


def sheet_of(payoffs, sizes, labels=None, **start):
    case = {"payoffs": payoffs, "x0": [[1 / m] * m for m in sizes], "times": [0.0, 1.0]}
    return case_sheet(case | {"dynamics": {"kind": "higher_order", "order": 3}} | start, labels, room=200, digits=4)


def points_of(chart, style):
    """The vertices of each path of that style, on the page."""
    return [point for name, lines in chart.paths if name == style for line in lines for point in line]


def test_rows_columns_and_tables_are_the_first_second_and_other_players():
    labels = {"players": ["Ann", "Bob", "Cy"], "actions": [["u", "d"], ["l", "m", "r"], ["x", "y"]]}
    first, second = sheet_of(np.arange(36).reshape(3, 2, 3, 2).tolist(), (2, 3, 2), labels).payoffs
    assert (first.caption, second.caption, second.head) == ("Cy plays x", "Cy plays y", ["Ann \\ Bob", "l", "m", "r"])
    assert second.rows[1] == ["d", "7, 19, 31", "9, 21, 33", "11, 23, 35"]


def test_one_population_and_one_player():
    assert sheet_of({"matrix": [[1, 2], [3, 4]]}, (2,)).payoffs[0].rows == [["1", "1", "2"], ["2", "3", "4"]]
    assert sheet_of([[5, 6]], (2,)).payoffs[0].rows == [["1", "5"], ["2", "6"]]


@pytest.mark.parametrize(("sizes", "shown"), [((50, 50), "100 of 2,500"), ((2,) * 8, "24 of 256")])
def test_a_large_game_is_cut_and_says_so(sizes, shown):
    assert f"Shown: {shown} cells" in sheet_of(np.zeros((len(sizes), *sizes)).tolist(), sizes).reading


def test_payoffs_that_differ_look_different():
    assert sheet_of([[1024.001, 1024.002]], (2,)).payoffs[0].rows == [["1", "1024.001"], ["2", "1024.002"]]


def test_each_derivative_of_the_start_has_its_column():
    sheet = sheet_of(None, (2, 2), derivatives=[[[1, 2], [3, 4]], [[5, 6], [7, 8]]])
    assert sheet.start.rows[1] == ["Player 2", "(0.5, 0.5)", "(5, 6)", "(7, 8)"]
    assert not sheet.at_rest
    assert sheet_of(None, (2, 2)).at_rest


def test_the_square_has_the_first_player_across_and_the_second_up():
    orbit = {"times": [0, 1, 2], "shares": [[[0, 1], [1, 0], [1, 0]], [[0, 1], [0, 1], [1, 0]]]}
    (square,) = orbit_charts({"orbit": orbit, "failure": {"time": 1}})
    left, right = square.x.first, square.x.last
    assert points_of(square, "c0") == [(left, BOTTOM), (right, BOTTOM), (right, TOP)]
    assert (points_of(square, "dot start"), points_of(square, "dot worst")) == ([(left, BOTTOM)], [(right, BOTTOM)])


def test_the_simplex_ends_where_the_orbit_escapes():
    (simplex,) = orbit_charts({"orbit": {"times": [0, 1, 2, 3], "shares": [[*np.eye(3).tolist(), [None] * 3]]}})
    assert points_of(simplex, "c0") == list(CORNERS)


def test_an_implementation_is_drawn_over_time_too_even_far_off_the_simplex():
    true = {"times": [0, 1], "shares": [[[0.5, 0.5], [0.9, 0.1]]] * 2}
    observed = {"times": [0, 1], "shares": [[[0.5, 0.5], [1e200, None]]] * 2}
    charts = orbit_charts({"orbit": true, "observed": observed})
    assert [chart.title for chart in charts] == ["The orbit, in shares", "Shares: Player 1", "Shares: Player 2"]
    assert 0 <= points_of(charts[1], "c0 dashed")[-1][1] < TOP


def test_the_violation_is_marked_on_both_sides_and_below_zero():
    series = {"times": [0, 1, 2], "left": [0, 2, 0], "right": [1, 1, 1], "margins": [0.5, -0.3, 0.5]}
    both, room = side_charts({"row": 1, "series": series})
    assert points_of(both, "dot worst") == [(both.x(1), TOP), (both.x(1), (TOP + BOTTOM) // 2)]
    assert points_of(room, "dot worst")[0][1] > room.y(0)


def test_a_doubted_limit_is_drawn_on_logarithmic_time():
    orbit = {"times": [0.01, 1, 100], "shares": [[[0.5, 0.5]] * 3] * 2, "log_time": True}
    chart, _ = orbit_charts({"orbit": orbit})
    assert [x for x, _ in points_of(chart, "c0")] == [chart.x.first, (chart.x.first + chart.x.last) // 2, chart.x.last]
    assert [text for _, text in chart.x.ticks()] == ["0.01", "0.1", "1", "10", "100"]


def test_a_gap_below_float64_is_still_told():
    told = sides({"failure": {"left": "1.00000000000000000002", "right": "1.00000000000000000001", "relation": "<="}})
    assert told.sentence.endswith("It is too large by 1e\N{MINUS SIGN}20.")
    assert told.tails == {"left side": "2", "right side": "1"}


@pytest.mark.parametrize("values", [[0, 0], [5, 5], [1, 1 + 1e-12], [-1e250, 1e250], [0, 1e-310], [None], [0, 0.3]])
def test_an_axis_has_distinct_ticks_inside_it(values):
    places, texts = zip(*Axis(values, 0, 100).ticks())
    assert 2 <= len(set(places)) == len(set(texts)) <= 7
    assert 0 <= min(places) < max(places) <= 100


def test_only_a_counterexample_lies_beyond_the_failure_line():
    def bars(broken):
        chart = histogram([0, 3, 2500, 7], [-1e-9, -1e-15, 1e-15], broken)
        line, counts = points_of(chart, "when")[0][0], [label.text for label in chart.labels if label.y < 250]
        assert set(chart.legend) == {"bar bad", "bar even", "bar good", "when"}
        return [(style, lines[0][0][0] < line) for style, lines in chart.paths if "bar" in style], counts

    assert bars(False) == ([("bar even", False), ("bar good", False)], ["2.5k", "7"])
    assert bars(True) == ([("bar bad", True), ("bar even", False), ("bar good", False)], ["1", "2.5k", "7"])


def test_a_formula_may_break_between_clauses_and_before_a_relation_but_not_inside_brackets():
    formula = typeset(r"a + b \leq f(x < y) = \mathbf{1} + \mathbb{R}, \quad c > 0")
    texts = [[re.sub("<[^>]*>", "", "".join(side)) for side in clause] for clause in formula.clauses]
    bold = "=\N{MATHEMATICAL BOLD DIGIT ONE}+\N{DOUBLE-STRUCK CAPITAL R},"
    assert texts == [["a+b", "≤f(x&lt;y)", bold], ["c&gt;0"]]


def test_words_in_a_formula_may_hold_a_formula():
    assert re.sub(r"<[^>]*>|\s", "", inline(r"\text{for all $t_{1} \ge 0$, or none}")) == "forallt1≥0,ornone"


@pytest.mark.parametrize(
    "latex", [r"\frac{a}", "x^", "{a", r"\left( a", r"\nosuch x", r"\def\a{\a\a}\a", "{" * 1500 + "}" * 1500]
)
def test_a_formula_that_does_not_parse_is_left_as_text(latex):
    assert typeset(latex) is None
