from gdcheck import at_most, conjecture, generators


def from_rest(draw, order):
    return generators.congestion(draw, orders=[order], biased=False)


@conjecture(given=from_rest, over={"order": [1, 2, 3]})
def potential_stays_low(case, solve):
    """True at order 1 only: from rest, Beckmann's potential stays below its first value."""
    potential = case.payoffs.potential(solve(case).x[0])
    return at_most(potential, potential[:1])
