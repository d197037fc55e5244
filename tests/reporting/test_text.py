"""What the terminal and pytest say."""

from gdcheck.pytest_plugin import _described
from gdcheck.reporting.coverage_text import bound_lines, reach_text
from tests.counterexamples.finding import stored_of

COVERAGE = {
    "cases": 100,
    "horizon": None,
    "orders": [],
    "players": [2, 3],
    "actions": [2, 3, 4, 8, 11, 12],
    "bounds": {f"share of player {k}": {"asserted": 100 // k, "tight": 0} for k in range(1, 5)}
    | {"share of player 5": {"asserted": 0, "tight": 0}, "speed": {"asserted": 50, "tight": 5}},
}


def test_many_bounds_share_lines_but_one_that_was_never_asserted_stands_out():
    never = "share of player 5: NEVER asserted"
    assert bound_lines(COVERAGE) == [
        "share of player 1-4: asserted in 25% to 100%, nearly tight in 0%",
        never,
        "speed: asserted in 50%, nearly tight in 5%",
    ]
    assert bound_lines(COVERAGE, brief=True) == ["5 bounds: asserted in 25% to 100%, nearly tight in 0% to 5%", never]
    assert reach_text(COVERAGE) == "no orbit, players 2-3, actions 2-4/8/11-12"


def test_pytest_says_what_was_claimed_and_what_was_found():
    heading, found, *rest = _described(stored_of("odds_never_fall"), 7).splitlines()
    assert (
        heading == "varied_claims.odds_never_fall is violated. Claimed: The odds of a dominating strategy never fall."
    )
    assert found.startswith("Found: At t = ") and "Game, 2 x 2" in rest[1] and "seed was 7" in rest[-2]
