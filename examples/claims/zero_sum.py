"""Four dynamics in zero-sum games whose equilibrium is at the centre."""

from functools import partial

import numpy as np

from gdcheck import Dynamics, HigherOrder, at_least, at_most, conjecture, generators
from gdcheck.maths import softmax


def centred(draw, **options):
    table = draw.integers("payoffs", -5, 5, (draw.choice("actions", [2, 4]),) * 2)
    table = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean(axis=(0, 1))
    return generators.complete(draw, np.stack([table, -table]), **options)


def divergence(orbit):
    """From the centre, up to a constant."""
    return -sum(log_x.sum(axis=0) / len(log_x) for log_x in orbit.log_x)


@conjecture(given=partial(centred, dynamics="multiplicative-weights"))
def weights_spiral_out(case, solve):
    """True: under multiplicative weights the divergence never falls."""
    h = divergence(solve(case))
    return at_least(h[1:], h[:-1])


@conjecture(given=partial(centred, dynamics="multiplicative-weights:optimism=1", times=range(30)))
def optimism_spirals_in(case, solve):
    """False: with optimism it never rises, after the first step."""
    h = divergence(solve(case))
    return at_most(h[2:], h[1:-1])


@conjecture(given=partial(centred, dynamics=[HigherOrder(2), HigherOrder(1)], biased=False))
def mixed_orders(case, solve):
    """False: if one player is of order 2 and starts at rest, it never falls below its first value."""
    h = divergence(solve(case))
    return at_least(h, h[:1])


class Anticipatory(Dynamics):
    """Players add the recent change of their payoffs to them."""

    def start(self, x, u):
        return np.log(x), u

    def shares(self, y, recent):
        return softmax(y)

    def field(self, t, u, y, recent):
        return 2 * u - recent, u - recent


@conjecture(given=partial(centred, dynamics=Anticipatory()))
def anticipation_spirals_in(case, solve):
    """False: with anticipation it never rises."""
    h = divergence(solve(case))
    return at_most(h[1:], h[:-1])
