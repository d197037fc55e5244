"""True claims as users write them. Each can be certified."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gdcheck import (
    Case,
    Dynamics,
    OnePopulation,
    PopulationGame,
    assume,
    at_least,
    at_most,
    conjecture,
    equal,
    expectation,
    generators,
    payoff_vector,
)
from gdcheck.formulas import gaps
from gdcheck.maths import dot, entropy, kl_divergence, largest, maximum, norm, positive_part, smallest, softmax, where

__gdcheck_test__ = False

games = partial(generators.higher_order, players=[2], actions=[2, 3], orders=[1, 2])
first_order = partial(games, orders=[1])
population = partial(generators.one_population, actions=[2, 3])
balls = partial(generators.inertial, players=[2], actions=[2])


def payoffs_of(case, k=0):
    return payoff_vector(case.payoffs, k, case.x0)


def mean_payoff(state):
    return state.x[0] @ state.u[0]


def is_symmetric(case):
    return case.payoffs.matrix == case.payoffs.matrix.swapaxes(0, 1)


@dataclass(frozen=True)
class Damped(Dynamics):
    friction: float = 1.0

    def start(self, x):
        return np.log(x), 0 * x

    def shares(self, y, v):
        return softmax(y)

    def field(self, t, u, y, v):
        return v, u * np.cos(t) - self.friction * v


@conjecture(given=games)
def log_odds(case, solve):
    u = payoffs_of(case)
    return equal(solve.rate(case, lambda s: s.log_x[0][0] - s.log_x[0][1], case.order), case.rates[0] * (u[0] - u[1]))


def symmetric_population(draw, dynamics=None, sign=1):
    case = population(draw, dynamics=dynamics, orders=None if dynamics else [1])
    return case.replace(payoffs=OnePopulation(case.payoffs.matrix + sign * case.payoffs.matrix.swapaxes(0, 1)))


@conjecture(given=symmetric_population)
def fisher(case, solve):
    yield assume(is_symmetric(case))
    yield at_least(solve.rate(case, mean_payoff), 0)


@conjecture(given=lambda draw: (case := first_order(draw)).replace(payoffs=case.payoffs[[0, 0]]))
def common_interest(case, solve):
    yield assume(case.payoffs[0] == case.payoffs[1])
    yield at_least(solve.rate(case, lambda s: expectation(case.payoffs[0], s.x)), 0)


@conjecture(given=partial(generators.strictly_dominated, players=[2, 3], actions=[2, 3], orders=[2]))
def dominance(case, solve):
    least = smallest(gaps(case.payoffs, case.k, case.p - case.q))
    yield assume((least > 0) & (case.p.sum(axis=0) == case.q.sum(axis=0)))
    growth = solve.rate(case, lambda s: dot(case.p - case.q, s.log_x[case.k]), case.order)
    yield at_least(growth, case.rates[case.k] * least)
    yield at_least(growth, 0)


def pennies(draw):
    m = draw.choice("actions", [2, 4])
    table, q = draw.integers("payoffs", -9, 9, (m, m)), np.full((m, 1, 1), 1 / m)
    table -= table.mean(axis=0)
    table -= table.mean(axis=1, keepdims=True)
    return generators.higher_order_case(draw, np.stack([table, -table]), orders=[1], q=(q, q))


@conjecture(given=pennies)
def zero_sum_conserves(case, solve):
    yield assume(case.payoffs[0] == -case.payoffs[1])
    for k, q in enumerate(case.q):
        u = payoff_vector(case.payoffs, k, case.q)
        yield assume((u == u[0]) & (q > 0) & (q.sum(axis=0) == 1))
    change = solve.rate(case, lambda s: sum(kl_divergence(case.q[k], s.log_x[k]) / case.rates[k] for k in (0, 1)))
    yield equal(change, 0)


@conjecture(given=balls)
def energy(case, solve):
    kinetic, power = solve.rate(case, lambda s: norm(s.w[0]) ** 2 / 2), dot(payoffs_of(case), case.velocity[0])
    yield equal(kinetic, power - case.frictions[0] * (case.w0[0] ** 2).sum(axis=0))
    yield at_most(kinetic, power)


@conjecture(given=partial(population, dynamics="bnn"))
def bnn_correlation(case, solve):
    return at_least(dot(solve.rate(case, lambda s: s.x[0]), payoffs_of(case)), 0)


@conjecture(given=partial(symmetric_population, dynamics="smith"))
def smith_potential(case, solve):
    yield assume(is_symmetric(case))
    yield at_least(solve.rate(case, mean_payoff), 0)


@conjecture(given=partial(symmetric_population, dynamics="bnn", sign=-1))
def bnn_lyapunov(case, solve):
    yield assume(case.payoffs.matrix == -case.payoffs.matrix.swapaxes(0, 1))
    yield at_most(solve.rate(case, lambda s: (positive_part(s.u[0] - mean_payoff(s)) ** 2).sum()), 0)


@conjecture(given=partial(symmetric_population, dynamics="logit:noise=0.5"))
def logit_potential(case, solve):
    yield assume(is_symmetric(case))
    x, y = case.x0[0], softmax(payoffs_of(case) / case.noise)
    rise = solve.rate(case, lambda s: mean_payoff(s) / 2 - case.noise * (s.x[0] @ s.log_x[0]))
    yield equal(rise, case.noise * ((y - x) * (np.log(y) - np.log(x))).sum(axis=0))
    yield at_least(rise, 0)


@conjecture(given=partial(population, dynamics="maynard-smith"))
def maynard_smith(case, solve):
    return at_least(dot(solve.rate(case, lambda s: s.x[0]), payoffs_of(case)), 0)


@conjecture(given=partial(population, dynamics="discrete-replicator"))
def map_favours_the_better(case, solve):
    return at_least(dot(solve.rate(case, lambda s: s.x[0]), payoffs_of(case)), 0)


@conjecture(given=first_order)
def weights_step(case, solve):
    step = solve.rate(case.replace(dynamics="multiplicative-weights:step=0.5"), lambda s: s.log_x[0][0] - s.log_x[0][1])
    return equal(step, (payoffs_of(case)[0] - payoffs_of(case)[1]) / 2)


@conjecture(given=partial(generators.higher_order, players=[2], actions=[2, 3], dynamics=Damped(0.5)))
def own_dynamics(case, solve):
    def odds(state):
        return state.log_x[0][0] - state.log_x[0][1]

    u = payoffs_of(case)
    yield equal(solve.rate(case, odds, 2), u[0] - u[1])
    yield equal(solve.rate(case, odds, 3), -case.friction * (u[0] - u[1]))


@conjecture(
    given=lambda draw: population(draw, dynamics="maynard-smith").replace(dynamics="replicator-mutator:mutation=0.25")
)
def mutation_repels_the_boundary(case, solve):
    yield assume(case.payoffs.matrix >= 0)
    mean = dot(case.x0[0], payoffs_of(case))
    yield at_least(solve.rate(case, lambda s: s.x[0]), -case.x0[0] * mean)


def roads(draw):
    a, b = draw.integers("a", 0, 5, (3,)), draw.integers("b", 1, 5, (3,))
    game = PopulationGame(lambda x: -a - b * x**2)
    return Case(game, generators.draw_profile(draw, [3]), np.arange(2.0)[:, None], "replicator", facts={"a": a, "b": b})


@conjecture(given=roads)
def beckmann(case, solve):
    return at_most(solve.rate(case, lambda s: (case.a * s.x[0] + case.b * s.x[0] ** 3 / 3).sum()), 0)


@conjecture(given=first_order)
def the_best_reply_grows(case, solve):
    u = payoffs_of(case)
    return at_least(solve.rate(case, lambda s: s.x[0]), 0, where=u == largest(u))


@conjecture(given=first_order)
def speed_limit(case, solve):
    u = payoffs_of(case)
    return at_most(abs(solve.rate(case, lambda s: s.log_x[0][0])), case.rates[0] * (largest(u) - smallest(u)))


@conjecture(given=first_order)
def guarded_division(case, solve):
    gap = payoffs_of(case)[0] - payoffs_of(case)[1]
    odds = solve.rate(case, lambda s: s.log_x[0][0] - s.log_x[0][1])
    yield equal(odds / gap, case.rates[0], where=gap != 0)
    yield at_least(where(gap > 0, odds / gap, 0), 0)


@conjecture(given=first_order)
def hypothesis_comes_last(case, solve):
    a = case.payoffs[0, 0, 0]
    yield at_least(a + 1 / a, 2)
    yield assume(a > 0)


@conjecture(given=first_order)
def alternatives(case, solve):
    a, b = case.payoffs[:, 0, 0]
    yield assume((a > 1) | (b > 1))
    yield at_least(maximum(a, b), 1)


@conjecture(given=first_order)
def shares_are_spread(case, solve):
    x = case.x0[0]
    yield at_least(len(x) * (x**2).sum(axis=0), 1)
    yield at_most(dot(x, case.log_x0[0]), 0)
    yield at_most(np.sqrt(x[0] * x[1]), 0.5)


@conjecture(given=partial(games, orders=[2], biased=False))
def rest_is_none(case, solve):
    yield assume(case.derivatives is None)
    yield equal(solve.rate(case, lambda s: s.x[0]), 0)


@conjecture(given=partial(population, dynamics="multiplicative-weights:step=0.5"))
def weights_favour_the_better(case, solve):
    return at_least(dot(solve.rate(case, lambda s: s.x[0]), payoffs_of(case)), 0)


@conjecture(given=first_order)
def entropy_and_covariance(case, solve):
    x, u = case.x0[0], payoffs_of(case)
    covariance = dot(x, (u - dot(x, u)) * case.log_x0[0])
    return equal(solve.rate(case, lambda s: entropy(s.x[0])), -case.rates[0] * covariance)


def on_faces(draw):
    case = population(draw, orders=[1])
    return case.replace(x0=generators.draw_face(draw, case.x0))


@conjecture(given=on_faces)
def replicator_on_faces(case, solve):
    x, u = case.x0[0], payoffs_of(case)
    return equal(solve.rate(case, lambda s: s.x[0]), case.rates[0] * x * (u - dot(x, u)))


@conjecture(given=partial(population, orders=[1]))
def functions_made_of_others(case, solve):
    x = case.x0[0][0]
    yield equal(np.exp2(np.log2(x)), x)
    yield equal(np.cosh(x) ** 2 - np.sinh(x) ** 2, 1)
