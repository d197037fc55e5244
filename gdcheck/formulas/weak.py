"""How much of a weakly dominated strategy's handicap lasts (Theorem 4.3 of *Higher Order Game Dynamics*).

Opponents who start at rest leave every profile at least exp(-Lambda t^n/n!) of its initial probability.
"""

from math import comb, factorial

from gdcheck.dynamics.payoffs import opponents
from gdcheck.formulas import payoff_range
from gdcheck.maths import Array, Operand, lower_gamma, maximum, root, total
from gdcheck.orbits.case import Case


def flight(case: Case, k: int) -> Array:
    """Lambda: the sum of rate * R over k's opponents, which limits how fast they can abandon a profile."""
    return sum((case.rates[j] * payoff_range(case.payoffs, j) for j in opponents(case.players, k)), 0 * case.x0[k][0])


def lifetime(case: Case, k: int, gap: Array, steepest: Operand = 1) -> Array:
    """tau: every profile keeps at least exp(-(t/tau)^n) of its probability. k's own gap keeps tau finite."""
    return root(factorial(case.order) / maximum(steepest * flight(case, k), case.rates[k] * gap), case.order)


def lasting_fraction(case: Case, t: Array, steepest: Operand = 1, *, k: int | None = None, folds: int = 0) -> Array:
    """J(t)/(t^n/n!), where J is the n-fold integral of exp(-Lambda t^n/n!), for player k or else `case.k`.

    steepest: multiplies Lambda, for a response that stretches payoff differences by at most this factor.
    folds: integrate only this often, and divide by t^folds/folds!.
    """
    n, folds = case.order, folds or case.order
    z = maximum(steepest * flight(case, case.k if k is None else k) * t**n / factorial(n), 1e-100)
    exponents = [(0 * z[:1] + j + 1) / n for j in range(folds)]
    terms = (comb(folds - 1, j) * (-1) ** j * lower_gamma(a, z) / z**a for j, a in enumerate(exponents))
    return total(terms) * folds / n
