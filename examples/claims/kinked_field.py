from functools import partial

from gdcheck import Dynamics, at_least, conjecture, generators
from gdcheck.maths import maximum


class Excess(Dynamics):
    def field(self, t, u, x):
        excess = maximum(u - x @ u, 0)
        return excess - x * excess.sum()


@conjecture(given=partial(generators.one_population, dynamics=Excess()))
def stays_inside(case, solve):
    """True: under the dynamics of Brown, von Neumann and Nash, no share turns negative."""
    return at_least(solve(case).x[0], 0)
