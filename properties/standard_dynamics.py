"""Known results on other dynamics, as a check of the interface that they are written on.

Also Theorem 4.1 of *Higher Order Game Dynamics* for a mixed strategy that is only iteratively dominated.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import factorial

import numpy as np

from gdcheck import (
    Bounds,
    Case,
    Draw,
    Dynamics,
    EuclideanKernel,
    MultiplicativeWeights,
    NotApplicable,
    OnePopulation,
    PowerKernel,
    Regularised,
    Solver,
    StateView,
    assume,
    at_least,
    at_most,
    equal,
    generators,
    opponents,
    payoff_vector,
    theorem,
)
from gdcheck.formulas import falling, gaps, payoff_range, push
from gdcheck.generators.equilibria import centred, draw_point
from gdcheck.generators.games import game_of_our_own
from gdcheck.maths import (
    Array,
    dot,
    entropy,
    exprel,
    gamma,
    kl_divergence,
    largest,
    positive_part,
    root,
    smallest,
    softmax,
    total,
)

SANDHOLM = "Sandholm, Population Games and Evolutionary Dynamics (2010)"
STABLE_GAMES = "Hofbauer and Sandholm, Stable games and their dynamics (2009)"
ACCELERATED = (
    "Lotidis, Giannou, Mertikopoulos and Bambos, Accelerated regularized learning in finite N-person games (2024)"
)
BNN, SMITH = "bnn", "smith"


def excess(x: Array, u: Array) -> Array:
    """What each action pays above the mean."""
    return positive_part(u - dot(x, u))


def gains(u: Array) -> Array:
    """[a][b]: what an agent gains by switching from b to a."""
    return positive_part(u[:, None] - u[None])


def at_start(case: Case, solve: Solver) -> Iterator[tuple[Array, Array, Array]]:
    """For each player: x, x' and u, less the first action's payoff."""
    for k, velocity in enumerate(solve.rate(case, lambda state: state.x)):
        u = payoff_vector(case.payoffs, k, case.x0)
        yield case.x0[k], velocity, u - u[0]


@theorem(
    given=partial(generators.higher_order, dynamics=BNN),
    source=f"{SANDHOLM}: positive correlation and Nash stationarity",
    formula=r"\dot x \cdot u = \sum_a e_a^2, \quad |\dot x_a| \leq \sum_b e_b, \quad e = (u - x \cdot u)_+",
)
def bnn_correlation(case: Case, solve: Solver) -> Bounds:
    """Under BNN a population moves towards higher payoffs, and it rests exactly if no action pays above the mean."""
    for x, velocity, u in at_start(case, solve):
        yield equal(dot(velocity, u), dot(excess(x, u), excess(x, u)), "correlation of motion and payoffs")
        yield at_most(abs(velocity), excess(x, u).sum(axis=0), "speed, which is 0 at a best reply")


@theorem(
    given=partial(generators.higher_order, dynamics=SMITH),
    source=f"{SANDHOLM}: positive correlation and Nash stationarity",
    formula=r"\dot x \cdot u = \sum_{a,b} x_b (u_a - u_b)_+^2, \quad |\dot x_c| \leq \sum_{a,b} x_b (u_a - u_b)_+",
)
def smith_correlation(case: Case, solve: Solver) -> Bounds:
    """Under Smith's dynamics a population moves towards higher payoffs, and it rests exactly if no agent can gain."""
    for x, velocity, u in at_start(case, solve):
        yield equal(dot(velocity, u), dot(x, (gains(u) ** 2).sum(axis=0)), "correlation of motion and payoffs")
        yield at_most(abs(velocity), dot(x, gains(u).sum(axis=0)), "speed, which is 0 at a best reply")


@theorem(
    given=partial(generators.stable, dynamics=BNN),
    source=STABLE_GAMES,
    formula=r"\Gamma = \frac12 \sum_a e_a^2, \quad \dot \Gamma \leq -2 \Gamma \sum_a e_a",
)
def bnn_lyapunov(case: Case, solve: Solver) -> Bounds:
    """In a stable game, half the sum of the squared excess payoffs falls under BNN as fast as agents switch."""

    def dissipation(state: StateView) -> list[Array]:
        return [total(e.sum() * (e @ e) for e in map(excess, state.x, state.u))]

    orbit = solve(case, dissipation)
    each = [excess(orbit.x[k], payoff_vector(case.payoffs, k, orbit.x)) for k in case.players]
    lyapunov = total(dot(e, e) / 2 for e in each)
    yield at_most(lyapunov + orbit.integrals[0], lyapunov[:1], "the Lyapunov function, with what was dissipated")


@theorem(
    given=partial(generators.stable, dynamics=SMITH),
    source=STABLE_GAMES,
    formula=r"\Psi = \frac12 \sum_{a,b} x_b (u_a - u_b)_+^2, \quad \dot \Psi \leq 0",
)
def smith_lyapunov(case: Case, solve: Solver) -> Bounds:
    """In a stable game, the agents' mean squared gain from switching never rises under Smith's dynamics."""
    x = solve(case).x
    lyapunov = total(dot(x[k], (gains(payoff_vector(case.payoffs, k, x)) ** 2).sum(axis=0)) / 2 for k in case.players)
    yield at_most(lyapunov[1:], lyapunov[:-1], "the Lyapunov function, against the one before")


def feeble_twin(draw: Draw) -> Case:
    """Rock-paper-scissors with a loss twice the gain, and a fourth action that pays `handicap` less than scissors."""
    if draw.game:
        raise NotApplicable("it is about one family of games")
    handicap = draw.uniform("handicap", 1 / 1024, 1 / 10)
    table = np.array([[0, -2, 1, 1], [1, 0, -2, -2], [-2, 1, 0, 0], [-2, 1, 0, 0]])[..., None, None]
    game = OnePopulation(table - np.eye(4)[3, :, None, None, None] * handicap)
    return generators.complete(draw, game, dynamics=SMITH, times=[0, 30, 45, 60])


@theorem(
    given=feeble_twin,
    source="Hofbauer and Sandholm, Survival of dominated strategies under evolutionary dynamics (2011); our constants",
    formula=r"\frac{1}{15} \int_{t-15}^{t} x_{\mathrm{twin}} \geq \frac{1}{10}",
)
def smith_survival(case: Case, solve: Solver) -> Bounds:
    """Under Smith's dynamics a strictly dominated twin of scissors survives, with a mean share of a tenth."""
    yield assume(case.payoffs.matrix[2] > case.payoffs.matrix[3])
    yield assume(largest(abs(case.x0[0][:2] - 1 / 3)) > 1 / 16)  # away from the equilibrium, where play would linger
    [total] = solve(case, lambda state: [state.x[0][3]]).integrals
    yield at_least((total[2:] - total[1:-1]) / 15, 0.1, "the twin's mean share")


def zero_sum_around(draw: Draw, dynamics: Dynamics) -> Case:
    """Two players, with the interior equilibrium `q`."""
    sizes = generators.draw_sizes(draw, players=[2])
    q = tuple(draw_point(draw, m, range(m)) for m in sizes)
    table = centred(generators.draw_entries(draw, "payoffs", sizes), *q)
    return generators.complete(draw, np.stack([table, -table]), dynamics=dynamics, near_faces=False, q=q)


def is_zero_sum_around_q(case: Case) -> Bounds:
    yield assume(case.payoffs[0] == -case.payoffs[1])
    yield from (assume(payoff_vector(case.payoffs, k, case.q) == 0) for k in case.players)


def regularised(draw: Draw) -> Case:
    power = draw.choice("power", (1, 2, 3, 0))
    return zero_sum_around(draw, Regularised(PowerKernel(power) if power else EuclideanKernel())).replace(power=power)


@theorem(
    given=regularised,
    source="Mertikopoulos, Papadimitriou and Piliouras, Cycles in adversarial regularized learning (2018)",
    formula=r"\sum_k \left( (x_k - q_k) \cdot y_k - \sum_a \theta(x_{ka}) \right) = \mathrm{const}",
)
def fenchel_coupling(case: Case, solve: Solver) -> Bounds:
    """In a zero-sum game, regularised learning conserves the Fenchel coupling with an interior equilibrium."""
    yield from is_zero_sum_around_q(case)
    orbit, coupling = solve(case), 0 * case.times
    for x, log_x, [y], q in zip(orbit.x, orbit.log_x, orbit.scores, case.q):
        theta = (
            x**2 / 2 if case.power == 0 else x * log_x if case.power == 1 else -log_x if case.power == 2 else 0.5 / x
        )
        coupling = coupling + dot(x - q, y) - theta.sum(axis=0)
    yield equal(coupling, coupling[:1], "the Fenchel coupling")


@theorem(
    given=lambda draw: zero_sum_around(draw, MultiplicativeWeights(draw.uniform("step", 1 / 64, 1 / 2))),
    source="Bailey and Piliouras, Multiplicative weights update in zero-sum games (2018)",
    formula=r"\Delta \sum_k D_{KL}(q_k \| x_k) \geq \sum_k \log \left( 1 + \mathrm{Var}_{x_k}(u_k) \, "
    r"\frac{e^{-\eta R_k} - 1 + \eta R_k}{R_k^2} \right)",
)
def multiplicative_weights_spiral(case: Case, solve: Solver) -> Bounds:
    """In a zero-sum game, each step of multiplicative weights leads away from an interior equilibrium."""
    yield from is_zero_sum_around_q(case)
    step = case.dynamics.step_size
    factors = [step**2 * exprel(-step * payoff_range(case.payoffs, k), 2) for k in case.players]

    def least_gain(state: StateView) -> list[Array]:
        return [total(np.log1p(c * (x @ (u - x @ u) ** 2)) for c, x, u in zip(factors, state.x, state.u))]

    orbit = solve(case, least_gain)
    divergence = total(map(kl_divergence, case.q, orbit.log_x))
    yield at_least(divergence, divergence[:1] + orbit.integrals[0], "the divergence from the equilibrium")


@dataclass(frozen=True)
class VanishingFriction(Dynamics):
    friction: float = 3.0

    order, ignores_common_term, absolute_error = 2, True, True

    def start(self, x: Array) -> tuple[Array, Array]:
        return np.log(x), 0 * x

    def shares(self, y: Array, v: Array) -> Array:
        return softmax(y)

    def field(self, t: Array, u: Array, y: Array, v: Array) -> tuple[Array, Array]:
        return v, u - self.friction / t * v


def between_gaps(case: Case, solve: Solver, distance: Array) -> Bounds:
    """`distance` is what a unit gap adds to the log-odds."""
    table = gaps(case.payoffs, case.k, case.p - case.q)
    yield assume(smallest(table) > 0)
    gain = dot(case.p - case.q, solve(case).log_x[case.k] - case.log_x0[case.k])
    yield at_least(gain, smallest(table) * distance, "gain in the log-odds of p over q")
    yield at_most(gain, largest(table) * distance, "the same, from above")


@theorem(
    given=partial(
        generators.strictly_dominated, dynamics=lambda draw: Regularised(order=2, friction=draw.uniform("r", 0, 2))
    ),
    source=ACCELERATED,
    formula=r"\ddot y = u - r \dot y: \quad L(t) - L(0) \geq \min D \, \frac{rt - 1 + e^{-rt}}{r^2}",
)
def constant_friction(case: Case, solve: Solver) -> Bounds:
    """With a constant friction, a dominated strategy dies out only exponentially, as at first order."""
    yield from between_gaps(case, solve, falling(case.dynamics.friction, case.times))


@theorem(
    given=partial(generators.strictly_dominated, dynamics=lambda draw: VanishingFriction(draw.uniform("r", 0, 4))),
    source=ACCELERATED,
    formula=r"\ddot y = u - \frac{r}{t} \dot y: \quad L(t) - L(0) \geq \min D \, \frac{t^2}{2(r + 1)}",
)
def vanishing_friction(case: Case, solve: Solver) -> Bounds:
    """With a friction r/t, a dominated strategy dies out like exp(-t^2), as with none."""
    yield from between_gaps(case, solve, case.times**2 / (2 * (case.dynamics.friction + 1)))


def mixture_in_second_round(draw: Draw) -> Case:
    """Player j's action b is dominated by c. Only without it is k's strategy q dominated by p."""
    game = game_of_our_own(draw)
    k = draw.choice("player", range(len(game.sizes)))
    j = draw.choice("opponent", opponents(range(len(game.sizes)), k))
    first = generators.draw_gaps(draw, "first gaps", opponents(game.sizes, j))
    pure = generators.plant_dominance(draw, game, j, first, mixed_p=False, mixed_q=False)
    b = int(pure["q"][:, 0, 0].argmax())
    second = generators.draw_gaps(draw, "second gaps", opponents(game.sizes, k))
    second.swapaxes(0, j - (j > k))[b] *= -1
    facts = generators.plant_dominance(draw, game, k, second, mixed_p=True, mixed_q=True)
    return generators.higher_order_case(draw, game.payoffs, biased=False, j=j, b=b, c=pure["p"], **facts)


@theorem(
    given=mixture_in_second_round,
    source="Higher Order Game Dynamics, Theorem 4.1",
    formula=r"D_{KL}(q \| x_k(t)) \geq H(p) - H(q) + L(0) + \lambda_k \delta \frac{t^n}{n!} - \lambda_k (\delta + B) "
    r"\frac{x_{jb}(0)}{x_{jc}(0)} \Gamma(1 + 1/n) \tau \frac{t^{n-1}}{(n-1)!}",
)
def iteratively_dominated_mixture(case: Case, solve: Solver) -> Bounds:
    """From rest, a mixed strategy that is dominated once a dominated action b is gone dies out at order t^n."""
    k, j, b, n, t = case.k, case.j, case.b, case.order, case.times
    first = smallest(gaps(case.payoffs, j, case.c - generators.pure(b, case.sizes[j])))
    table = gaps(case.payoffs, k, case.p - case.q).swapaxes(0, j - (j > k))
    gap, deficit = smallest(np.delete(table, b, axis=0)), positive_part(-smallest(table))
    yield from map(assume, (case.derivatives is None, first > 0, gap > 0))
    odds = np.exp(case.log_x0[j][b] - dot(case.c, case.log_x0[j]))
    lifetime = odds * gamma(1 + (0 * gap + 1) / n) * root(factorial(n) / (case.rates[j] * first), n)  # integral of x_jb
    lost = case.rates[k] * (gap + deficit) * lifetime * t ** (n - 1) / factorial(n - 1)
    start = entropy(case.p) - entropy(case.q) + dot(case.p - case.q, case.log_x0[k])
    yield at_least(kl_divergence(case.q, solve(case).log_x[k]), start + push(case, k, gap, t) - lost, "divergence of q")
