"""False statements over every kind of generator, as a user would write them. Each names its smallest counterexample."""

from functools import partial

import numpy as np

from gdcheck import OnePopulation, at_least, at_most, conjecture, expectation, generators, payoff_vector
from gdcheck.formulas import gaps, push
from gdcheck.maths import dot, largest, norm, smallest

at_rest = partial(generators.higher_order, biased=False)


@conjecture(given=generators.strictly_dominated)
def odds_never_fall(case, solve):
    """2 x 2, order 2."""
    odds = dot(case.p - case.q, solve(case).log_x[case.k])
    return at_least(odds, odds[:1])


@conjecture(given=partial(generators.strictly_dominated, biased=False))
def largest_gap_sets_the_rate(case, solve):
    """2 x 2, order 1."""
    odds = dot(case.p - case.q, solve(case).log_x[case.k])
    return at_least(
        odds - odds[:1], push(case, case.k, largest(gaps(case.payoffs, case.k, case.p - case.q)), case.times)
    )


@conjecture(given=partial(generators.weakly_dominated, biased=False))
def weak_is_as_fast_as_strict(case, solve):
    """2 x 2, order 2."""
    k, d = case.k, case.p - case.q
    odds, first_gap = dot(d, solve(case).log_x[k]), dot(d, payoff_vector(case.payoffs, k, case.x0))
    return at_least(odds - odds[:1], push(case, k, first_gap, case.times))


@conjecture(given=generators.strict_equilibrium)
def equilibrium_is_approached_steadily(case, solve):
    """2 x 2, order 2."""
    share = solve(case).x[0][case.equilibrium[0]]
    return at_least(share, share[:1])


@conjecture(given=generators.inertial)
def speed_never_grows(case, solve):
    """2 x 2."""
    orbit = solve(case)
    return at_most(norm(orbit.w[0]), norm(case.w0[0]), where=orbit.exists)


@conjecture(given=generators.inertial)
def nothing_escapes(case, solve):
    """2 x 2, with an ill-posed kernel."""
    return at_least(solve(case).escape_time, case.times[-1:])


@conjecture(given=partial(generators.one_population, biased=False))
def mean_payoff_rises(case, solve):
    """2 actions, order 1."""
    [x] = solve(case).x
    mean = dot(x, payoff_vector(case.payoffs, 0, [x]))
    return at_least(mean, mean[:1])


def common_interest(draw):
    m = draw.choice("actions", (2, 3, 4, 5))
    table = draw.integers("payoffs", -9, 9, (m, m))
    return generators.higher_order_case(draw, np.stack([table, table]), biased=False)


@conjecture(given=common_interest)
def common_payoff_rises(case, solve):
    """2 x 2, order 2: a heavy ball overshoots."""
    payoff = expectation(case.payoffs[0], solve(case).x)
    return at_least(payoff[1:], payoff[:-1])


@conjecture(given=at_rest)
def third_player_stays(case, solve):
    """2 x 2 x 2, order 1."""
    for x, start in list(zip(solve(case).x, case.x0))[2:]:
        yield at_most(x[0], start[0] + 0.25)


@conjecture(given=generators.higher_order)
def drift_is_linear(case, solve):
    """2 x 2, order 3: a bound that forgets y''(0)."""
    log_x, u, (_, *bias) = solve(case).log_x[0], case.payoffs[0], case.jet(0)
    drift = (bias[0][0] - bias[0][1]) * case.times if bias else 0
    odds = log_x[0] - log_x[1]
    return at_most(odds - odds[:1], drift + push(case, 0, largest(u[0] - u[1]), case.times))


@conjecture(given=at_rest)
def fourth_action_is_never_played(case, solve):
    """Player 2 has 4 actions, order 1."""
    x = solve(case).x[1]
    if len(x) >= 4:
        yield at_most(x[-1], 0.9, where=case.x0[1][-1] < 0.5)


@conjecture(given=partial(generators.higher_order, biased=False, actions=(3, 4, 5, 6), players=(3, 4)))
def last_action_keeps_a_share(case, solve):
    """3 x 3 x 3, order 1."""
    start = smallest(case.x0[-1])
    return at_least(solve(case).x[-1][-1], start / 10, where=start > 0.1)


@conjecture(given=partial(generators.higher_order, biased=False, orders=[1]))
def first_order_is_monotone(case, solve):
    """2 x 2, in which both players' payoffs matter."""
    share = solve(case).x[0][0]
    return at_least((share[-1:] - share[4:5]) * (share[4:5] - share[:1]), -0.01)


def wide_game(draw):
    m = draw.choice("actions", range(2, 31), weights=[0] * 28 + [1])
    matrix = draw.integers("payoffs", -60_000, 60_000, (m, m))
    return generators.higher_order_case(draw, OnePopulation(matrix), orders=[1])


@conjecture(given=wide_game)
def no_jackpot(case, solve):
    """2 actions. Fresh small games hardly ever fail, so the action that matters must be kept."""
    return at_most(case.payoffs.matrix, 59_999)
