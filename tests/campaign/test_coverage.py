"""A report says how far the cases reached, and why some were not decided."""

import numpy as np
import pytest

import gdcheck
from gdcheck import at_most, conjecture


def lone_game(draw):
    times = draw.pick("horizon", [1.0, 4.0, 5.0, 6.0], ())[0] * np.array([0, 0.5, 1])[:, None]
    case = gdcheck.generators.higher_order(draw, players=[2], actions=[3], orders=[1])
    return case.replace(times=times, level=draw.uniform("level", 0, 1, ()))


def checked(check, cases=400):
    report = gdcheck.run(conjecture(given=lone_game)(check), cases=cases, seed=1, jobs=1)
    return report, report["claims"][0]


def test_coverage_is_of_the_orbits_that_were_solved_and_of_each_bound():
    def bounds(case, solve):
        x = solve(case.replace(order=3, times=2 * case.times)).x[0]
        yield at_most(x[0], 2, "loose")
        yield at_most(case.level + 0 * case.times, 1, "level", where=case.level > 0.5)
        yield at_most(x[0], -1, "idle", where=case.level > 2)

    report, claim = checked(bounds)
    coverage = claim["coverage"]
    assert coverage["horizon"] == {"least": 2, "median": 8, "most": 12}
    assert (coverage["cases"], coverage["orders"], coverage["players"], coverage["actions"]) == (400, [3], [2], [3])
    assert coverage["steps"] > 1
    assert coverage["bounds"]["loose"] == {"asserted": 400, "tight": 0}
    assert coverage["bounds"]["level"] == pytest.approx({"asserted": 200, "tight": 40}, abs=30)
    for words in ("t up to 12 (median 8+), orders 3", "loose: asserted in 100%, nearly tight in 0%", "idle: NEVER"):
        assert words in str(report)
    assert "What was covered" in (report.folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("side", "cause"),
    [
        (lambda case, solve: np.log(-case.x0[0][0]), "a side of it is not a number"),
        (lambda case, solve: solve.ode(lambda y: [1 / y], [0 * case.level], case.times)[0], "overflows or is not def"),
    ],
)
def test_an_undecided_case_says_why(side, cause):
    def undecided(case, solve):
        return at_most(side(case, solve), 1, "it")

    assert cause in checked(undecided, 3)[1]["reason"]
