"""False claims that between them use everything that a claim can ask of the solver."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gdcheck import (
    Case,
    Dynamics,
    HigherOrder,
    Inertial,
    Kernel,
    LogKernel,
    PopulationGame,
    Potential,
    PowerKernel,
    assume,
    at_least,
    at_most,
    conjecture,
    equal,
    generators,
    maths,
    payoff_vector,
)
from gdcheck.formulas import coasting, gaps
from gdcheck.maths.trees import repeat

small = partial(generators.higher_order, players=[2], actions=[2, 3], orders=[1, 2], reach=8)
balls = partial(generators.inertial, players=[2], actions=[2], reach=4)


def thrown(kernel):
    """One case, since shrinking under a function of the user's takes seconds."""
    payoffs, x0, velocity = [[[2, 1], [0, 0]], [[0, 1], [1, 0]]], [[0.25, 0.75], [0.5, 0.5]], [[0.5, -0.5], [0, 0]]
    return generators.fixed(payoffs, x0, [0, 0.25, 0.5], Inertial(kernel, 0.5), velocity=velocity)


def stays(case, orbit):
    return at_most(orbit.x[0][0], case.x0[0][0] + 0.1, where=orbit.exists)


@conjecture(given=generators.strictly_dominated)
def odds_never_fall(case, solve):
    """The odds of a dominating strategy never fall."""
    yield assume(maths.smallest(gaps(case.payoffs, case.k, case.p - case.q)) > 0)
    odds = maths.dot(case.p - case.q, solve(case).log_x[case.k])
    yield at_least(odds, odds[:1], "log-odds of p over q")


@conjecture(given=small)
def response(case, solve):
    dynamics = replace(case.dynamics, response=lambda u, x: np.tanh(u * case.rates[1]) + x**2 - np.log(x) / 4)
    return stays(case, solve(case.replace(dynamics=dynamics)))


@conjecture(given=thrown(PowerKernel(3)))
def potential(case, solve):
    return stays(case, solve(case.replace(payoffs=Potential(lambda x, y: np.sin(x[1] * y[0]) + x[1] ** 3))))


@conjecture(given=thrown(PowerKernel(2)))
def own_kernel(case, solve):
    return stays(case, solve(case.replace(dynamics=Inertial(Kernel(theta=lambda x: 1 / x - np.log(x)), 0.5))))


@conjecture(given=thrown(LogKernel(0.5)))
def integrals_of_inertial(case, solve):
    orbit = solve(case, integrate=lambda state: [state.w[0] ** 2, state.t * maths.dot(state.u[0], state.v[0])])
    return at_most(orbit.integrals[0][1] + orbit.integrals[1], coasting(case.frictions[0], case.times) / 8)


@conjecture(given=partial(small, orders=[3]))
def integrals_and_scores(case, solve):
    orbit = solve(case, integrate=lambda state: [state.x[0][0] * (state.scores[0][1][0] - state.scores[0][1][1])])
    return at_most(orbit.integrals[0] + orbit.scores[0][2][0] - orbit.scores[0][2][1], 1)


@conjecture(given=partial(balls, kernels=["Shahshahani"]))
def power_escape(case, solve):
    return at_least(solve(case).escape_time, case.times[-1:])


@conjecture(given=small)
def own_system(case, solve):
    position, _ = solve.ode(lambda q, v: [v, -case.rates[0] * np.sin(q)], [case.x0[0], 0 * case.x0[0]], case.times)
    return at_least(position, 0)


@conjecture(given=small)
def restart_and_batch(case, solve):
    later = case.replace(x0=tuple(x[:, -1:] for x in solve(case).x))
    twice = repeat(later, 2)
    x = solve(twice.replace(times=twice.times * np.repeat([1, 2], case.count))).x[0][0]
    return at_most(x[:, case.count :], x[:, : case.count] + 0.01)


def on_a_face(draw):
    case = generators.one_population(draw, actions=[3], orders=[2], reach=8)
    return case.replace(x0=(np.array([0.25, 0, 0.75]).reshape(3, 1, 1),))


@conjecture(given=on_a_face)
def zero_share(case, solve):
    return stays(case, solve(case))


@conjecture(given=small)
def numpy_branches(case, solve):
    x = solve(case).x[0]
    return at_most(np.max(x[0], axis=0), np.where(x[0][0] > 0.75, 1, 0.9))


@conjecture(given=small)
def special_functions(case, solve):
    x, t = case.x0[0][0], case.times
    matrix = np.array([[x, x / 3], [np.arctan(x), -(abs(-x) ** 1.5)]])
    value = maths.lower_gamma(x + 1, t + 1) - maths.gamma(x + 2) * maths.determinant(matrix) + 2**-x - (x - t) ** 2
    return equal(value + maths.minimum(x, t) / (t - (x - 2)) + maths.kl_divergence(case.x0[0], case.log_x0[0] - 1), 0)


@conjecture(given=small)
def without_time(case, solve):
    return at_most(case.payoffs[0].sum(axis=(0, 1)) / 3, 1 / 7)


@conjecture(given=partial(small, orders=[1], actions=[2]))
def tiny_violation(case, solve):
    """Too small for float64 integration to show."""
    return at_most(1 + solve(case).x[0][0] * 1e-8, 1 + case.x0[0][0] * 1e-8)


@conjecture(given=partial(small, orders=[1], actions=[2]))
def finite_differences(case, solve):
    step = solve.accuracy ** (1 / 3)
    before, after = (solve(case.replace(times=case.times[-1:] + 0.01 + n * step)).x[0][0] for n in (-1, 1))
    return equal((after - before) / (2 * step), 0, error=1e-6)


@dataclass(frozen=True)
class Vanishing(Dynamics):
    friction: float = 1.0

    def start(self, x):
        return np.log(x), 0 * x

    def shares(self, y, vélocité):
        return maths.softmax(y)

    def field(self, t, u, y, vélocité):
        return vélocité, u - self.friction / t * vélocité


class Leaky(HigherOrder):
    def field(self, t, u, s, *derivatives):
        return super().field(t, u - s, s, *derivatives)


@conjecture(given=lambda draw: small(draw).replace(dynamics=Vanishing(draw.uniform("r", 1, 3))))
def own_dynamics(case, solve):
    orbit = solve(case, lambda state: [state.vélocité[0][0] - state.vélocité[0][1]])
    return at_most(orbit.integrals[0] + orbit.y[0][0] - orbit.y[0][1], case.log_x0[0][0] - case.log_x0[0][1] + 1)


@conjecture(given=lambda draw: small(draw, orders=[2]).replace(dynamics=[Leaky(2), "logit"]))
def subclass_beside_a_built_in(case, solve):
    return stays(case, solve(case))


@conjecture(given=on_a_face)
def kinks_from_a_face(case, solve):
    return at_most(solve(case.replace(dynamics="smith")).x[0][1], 0.1)


@conjecture(given=lambda draw: small(draw).replace(dynamics="multiplicative-weights:optimism=1,step=0.5"))
def map_with_sums(case, solve):
    orbit = solve(case, lambda state: [state.x[0][0]])
    return at_most(orbit.integrals[0], (case.x0[0][0] + 0.1) * case.times)


def tolls(draw):
    toll, power = draw.integers("toll", 1, 9, (2,)), draw.choice("power", [2, 3])
    game = PopulationGame(lambda x: -toll * x**power)
    return Case(game, generators.draw_profile(draw, [2], near_faces=False), np.arange(3.0)[:, None], "bnn")


@conjecture(given=tolls)
def population_game(case, solve):
    u = payoff_vector(case.payoffs, 0, solve(case).x)
    return at_most(u[0, 1:], u[0, :-1])


@conjecture(given=generators.fixed([[1, 0]], [[0.5, 0.5]], [0, 50], "smith"))
def tiny_share_as_its_own_state(case, solve):
    return at_least(solve(case).log_x[0][1], -45)


@conjecture(given=generators.fixed([[2, 1, 0]], [[0.25, 0.25, 0.5]], [0, 2], "projection"))
def across_a_jump(case, solve):
    return at_most(solve(case).x[0][0], 0.5)
