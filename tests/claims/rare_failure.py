"""An orbit inequality that fails with a probability below 1e-7.

From rest, player k's log-odds, over the rate, grow by at most max D_k * t^n/n!, where D_k lists the payoff differences
between the two actions (Theorem 4.1). So a failure needs an entry of D_1 and one of D_2 that sum to more than 4 - 0.04.
There are four such pairs, and each sum is of four independent numbers that are uniform on [-1, 1]. The probability is
therefore at most 4 * (0.04/2)^4/4! = 2.7e-8.
"""

from math import factorial

from gdcheck import at_most, conjecture, generators


def unit_payoffs(draw):
    return generators.higher_order_case(draw, draw.uniform("payoffs", -1, 1, (2, 2, 2)), biased=False)


@conjecture(given=unit_payoffs)
def speed_limit(case, solve):
    """With payoffs in [-1, 1], the two players' log-odds together grow by at most 3.96 t^n/n!."""
    odds = sum((log_x[0] - log_x[1]) / rate for log_x, rate in zip(solve(case).log_x, case.rates))
    return at_most(odds - odds[:1], 3.96 * case.times**case.order / factorial(case.order))
