"""A new user's mistakes: each works, or gets one line that says what to do."""

import pytest

from gdcheck.errors import InputError
from tests.counterexamples.finding import searched

CLAIM = """import gdcheck, math, numpy as np, scipy.special
from gdcheck import assume, at_least, at_most, conjecture, equal, generators, strategies
@conjecture(given={given})
def mine(case, solve):
    x = solve(case).x[0]
    {body}
"""


def outcome(
    folder, body, given="lambda draw: generators.higher_order(draw, players=[2], actions=[2], reach=8)", cases=30
):
    (folder / "mine.py").write_text(CLAIM.format(body=body, given=given))
    try:
        result = searched(folder / "mine.py", cases=cases)
    except InputError as error:
        return str(error)
    return result.error or result.trouble or ("violated" if result.counterexample else "held")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return x[0] <= 0.9", "must return or yield at_most"),
        ("assert (x <= 0.9).all()", "line 6: AssertionError; a claim does not assert"),
        ("assume(x[0] < 0.5); return at_most(x[0], 0.9)", "line 6: assume(...) has no effect unless it is yielded"),
        ("return at_most(np.min(x), 1e-3)", "another result alone than in a batch"),
        ("return at_most(x[0], 0.9 if np.all(x[0] < 0.5) else 2 * x.max())", "another result alone than in a batch"),
        ("return at_most(x[0], 0.9 if x[0] < 0.5 else 1)", "use where="),
        ("return at_most(math.exp(x[0]), 2)", "use numpy.exp"),
        ("return at_most(scipy.special.erf(x[0]), 0.8)", "gdcheck.maths"),
        ("return equal(x.sum(axis=-1), 1)", "(time, case)"),
        ("return at_most(gdcheck.maths.smallest(x[0]), 0.9)", "write smallest(a[:, None])"),
        ("return at_most(gdcheck.maths.smallest(x[0][:, None]), 1)", "held"),
        ("return at_most(abs(x[:, -1] - case.x0[0]), 1)", "lost its axis of time"),
        ("return at_most(x.max(axis=1), 1 + case.x0[0])", "lost its axis of time"),
        ("return at_most(abs(x[:, -1] - x[:, 0]), 1)", "held"),
        ("return at_most(x, 0.9, tol=1e-3)", "at_most: has no option tol"),
        ("return at_most(x, 0.9, x < 0.5)", "the third argument is a label"),
        ("return at_most(x, 0.9, where=case.times)", "expected a comparison"),
        ("return at_most(x[:, 1:], 0.9, where=case.times > 1)", "the shapes do not fit together"),
        ("return at_most(x, 0.9, error=-1)", "error must be"),
        ("return at_most(solve(case).x, 0.9)", "a side is a list"),
        ("return at_most(x, 0.9) and at_most(x, 1)", "yield each bound"),
        ("yield assume(y > 0.5 for y in x); yield at_most(x, 0.9)", "not a generator"),
        ("yield at_most(x, 1); return at_most(x, 0.9)", "violated"),
        ("yield (at_most(y, 0.9) for y in x)", "violated"),
        ("unused = at_most(x, 0.9); return at_most(x, 1)", "has no effect unless it is yielded"),
        ("[at_most(y, 0.9) for y in x]; return at_most(x, 1)", "has no effect unless it is yielded"),
        ("def low(y): yield at_most(y, 0.9)\n    low(x); return at_most(x, 1)", "low(...) has no effect"),
        ("for y in x: return at_most(y, 1)", "ends the loop in its first turn"),
        ("x *= 2; return at_most(x, 2)", "held"),
        ("return at_most(np.asarray(x, float), 0.9)", "the claim rounds to floats"),
        ("return at_most(x.astype(float), 0.9)", "violated"),
        ("return at_most(solve.rate(case, lambda now: now.x[0][0]), 0)", "violated"),
        ("return equal(solve.rate(case, lambda now: now.x[0].sum(), 2), 0)", "held"),
        ("return at_most(x[0], 0.9", "line 6"),
        ("print(x.shape); return at_most(np.max(x, axis=0), 1)", "held"),
        ("import beside; return at_most(x[0], beside.LIMIT)", "violated"),
    ],
)
def test_in_the_claim(tmp_path, body, expected):
    (tmp_path / "beside.py").write_text("LIMIT = 0.9")
    said = outcome(tmp_path, body)
    assert expected in said and "\n" not in said


@pytest.mark.parametrize(
    "given", ["strategies.higher_order_cases()", "strategies.higher_order_cases", "generators.higher_order(orders=[1])"]
)
def test_in_the_generator(tmp_path, given):
    assert "pass the generator itself" in outcome(tmp_path, "return at_most(x, 1)", given)


RARELY_LOW = (
    "lambda draw: generators.higher_order(draw, players=[2], actions=[2], times=np.linspace(0, 1, 17), "
    "w=draw.integers('w', 0, 1, (9,)))"
)


@pytest.mark.parametrize(
    "body",
    [
        "return at_most(x[0], case.w.max())",
        "return at_most(-case.w.min(), x[0])",
        "return at_most(x[0], np.any(np.where(case.w > 0, True, False)) * 1)",
        "return at_most(x[0], gdcheck.maths.largest(case.w.max(axis=0)[0]))",
        "return at_most(*solve(case, lambda now: [now.x[0][0], case.w.max()]).integrals)",
        "yield assume(np.all(case.w.max(axis=0) > 0)); yield at_most(x[0], 1)",
    ],
)
def test_a_reduction_over_the_cases_is_refused_though_only_a_rare_case_shows_it(tmp_path, body):
    said = outcome(tmp_path, body, RARELY_LOW, cases=5_000)
    assert "another result alone than in a batch" in said or "write largest(" in said


@pytest.mark.parametrize(
    "body",
    [
        "return at_most(x[0], case.w.max(axis=0) + 1)",
        "yield assume(np.all(case.x0[0] > 0)); yield at_most(x[0], 1 if np.all(case.w < 2) else 0)",
        "if (case.w > 0).any(): yield at_most(x[0], 1, where=case.w[0] > 0)\n    yield at_least(x[0], 0)",
        "e = np.exp(x - x.max()); return equal((e / e.sum(axis=0)).sum(axis=0), 1)",
        "m = case.w.max() * 0.7; return at_most(0 * x[0] + (0.1 + m) - m - 0.1, 2)",
        "return at_most(x[0].T.max(axis=-1), 1)",  # over 17 times
        "while (x > 0.1).any(): x = np.where(x > 0.1, x / 2, x)\n    return at_most(x, 0.1)",
        "if (case.w > 1).any(): yield at_most(x[0], 0, where=case.w > 1)\n    yield at_most(x[0], 1)",
    ],
)
def test_a_reduction_that_changes_no_result_is_let_be(tmp_path, body):
    assert outcome(tmp_path, body, RARELY_LOW, cases=500) == "held"


def test_a_drawn_array_that_is_hidden_from_the_case_is_named_as_a_cause(tmp_path):
    given = "lambda draw: (globals().update(a=draw.uniform('a', 1, 2)), generators.higher_order(draw))[1]"
    assert "pass it as a fact of the case" in outcome(tmp_path, "return at_most(case.x0[0][0], a)", given)
