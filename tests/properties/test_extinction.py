import numpy as np
import pytest

from gdcheck import HigherOrder, NotApplicable, Solver
from gdcheck.claims.catalogue import built_in
from gdcheck.claims.evaluation import evaluate
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import HELD
from gdcheck.claims.proof import prove
from gdcheck.counterexamples.recording import record
from gdcheck.counterexamples.stored_claim import stored_claim
from gdcheck.errors import Undecided
from gdcheck.formulas.envelopes import WEAK_ROUND, as_eliminations, envelopes, time_above
from gdcheck.games import dominance
from gdcheck.games.classics import CLASSICS
from gdcheck.games.game import Game
from gdcheck.generators.draw import RandomDraw
from gdcheck.generators.fixed import fixed
from gdcheck.generators.ladders import ladder
from gdcheck.solvers.precise import Digits

# Row 2 loses to row 1; then column 2 loses to column 1, although it gains 1 against row 2.
TWO_ROUNDS = [[[1, 1], [0, 0]], [[1, 0], [0, 1]]]


def draws(batches, count, game=None):
    rng = np.random.default_rng(0)
    return (RandomDraw(rng, count, game) for _ in range(batches))


def even_start(payoffs, order, weak_first=False):
    case = fixed(payoffs, [[0.5, 0.5]] * 2, [1], HigherOrder(order))(next(draws(1, 1)))
    return case, as_eliminations(dominance.iterated(payoffs, weak_first))


@pytest.mark.parametrize("options", [{}, {"solvable": True}, {"weak_first": True}, {"mixed_p": False}])
def test_the_linear_program_finds_what_a_ladder_plants(options):
    rounds = set()
    for draw in draws(25, 1):
        case = ladder(draw, **options)
        found = dominance.iterated(case.payoffs[..., 0, 0], "weak_first" in options)
        planted = {(k, action) for _, k, action, _ in case.eliminations}
        assert planted <= {(d.player, d.action) for d in found} or "weak_first" in options
        assert "solvable" not in options or len(planted) == sum(case.sizes) - len(case.sizes)
        assert "mixed_p" not in options or all(p.max() == 1 for *_, p in case.eliminations)
        curves = envelopes(case, case.eliminations)
        assert all(e.gap == 0 if e.round == WEAK_ROUND else e.gap > 0 for e in curves)
        assert (curves[0].round == WEAK_ROUND) == ("weak_first" in options)
        rounds.add(len({e.round for e in curves}))
    assert {2, 3, 4} <= rounds


def test_envelopes_of_two_rounds_match_a_calculation_on_paper():
    first, second = envelopes(*even_start(TWO_ROUNDS, 1))
    switch = np.log(4)  # E_1 = t, and the level is log(2 (1 + 1)/1)
    assert first(np.array([[3.0]])) == 3
    assert switch <= second.switch <= switch * 1.01
    assert time_above([second], 5).item() == pytest.approx(3 * switch + 10, rel=0.01)


def test_slopes_scale_gains_and_losses():
    _, second = envelopes(*even_start(TWO_ROUNDS, 1), slopes=(1 / 2, 3))
    assert second.switch.item() == pytest.approx(2 * np.log(4), rel=0.01)
    assert (second.start[-1], second.final) == (-3, 1 / 4)


def test_a_weak_round_has_no_deadline_at_order_one():
    game = [[[1, 1], [1, 0]], [[0, 0], [0, 0]]]
    assert time_above(envelopes(*even_start(game, 1, True)), 5) == np.inf
    assert time_above(envelopes(*even_start(game, 2, True)), 5) < 100


def test_envelopes_stay_above_the_level_from_the_time_found():
    for draw in draws(12, 50):
        case = ladder(draw)
        for e in envelopes(case, case.eliminations):
            assert (e(time_above([e], 7) * np.geomspace(1, 1000, 40)[:, None]) >= 7).all()


def test_runs_reach_the_deadline_and_the_later_rounds():
    [solvable], [rate] = built_in("extinction.dominance_solvable"), built_in("extinction.iterated_rate")
    for claim in (solvable, rate):
        last = [judge(claim, solvable.generate(draw), Solver()).evaluation.bounds[-1] for draw in draws(6, 50)]
        assert np.mean([bound.where[-1].mean() for bound in last]) > 0.7


def test_a_given_game_is_used_or_refused():
    [claim] = built_in("extinction.dominance_solvable")
    for draw in draws(4, 20, Game(np.array(TWO_ROUNDS))):
        assert (judge(claim, claim.generate(draw), Solver()).outcomes == HELD).all()
    with pytest.raises(NotApplicable, match="not dominance-solvable"):
        claim.generate(next(draws(1, 1, CLASSICS["fig2b"])))
    with pytest.raises(NotApplicable, match="no action that is strictly dominated"):
        claim.generate(next(draws(1, 1, CLASSICS["matching-pennies"])))


def test_a_claim_with_a_deadline_is_proved_on_intervals_and_recorded_with_a_guard_on_the_deadline():
    [claim], solver = built_in("extinction.dominance_solvable"), Solver(Digits(20))
    case, eliminations = even_start(TWO_ROUNDS, 1)
    case = case.replace(times=np.array([[0.0], [40]]), eliminations=eliminations)
    assert prove(claim, case).verdict == "disproved"
    recorded = stored_claim({}, record(claim, case, solver).to_json(), case)
    assert judge(recorded, case, solver).outcomes == HELD
    with pytest.raises(Undecided, match="another branch"):
        evaluate(recorded, case.replace(payoffs=case.payoffs / 2), solver)
