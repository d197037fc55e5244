"""The arguments for the conjectures of open_questions.py, as facts about derivatives that `gdcheck prove` certifies."""

from gdcheck import Bounds, Case, Solver, StateView, assume, at_least, equal, payoff_vector, theorem
from gdcheck.maths import Array, dot, total
from gdcheck_properties import _steps as cases

PAPER = "Higher Order Game Dynamics"


@theorem(
    given=cases.zero_sum,
    source=f"{PAPER}, Theorem 5.5 (open: orbits that start at rest)",
    formula=r"\frac{d^2}{dt^2} \sum_k \frac{D_{KL}(q_k \| x_k)}{\lambda_k}"
    r" = \sum_k \lambda_k \mathrm{Var}_{x_k}(\dot y_k)",
    symbols={"q_k": "player $k$'s strategy in the equilibrium"},
)
def zero_sum_convexity(case: Case, solve: Solver) -> Bounds:
    """In a zero-sum game the divergence from an interior equilibrium is conserved at order 1. At order 2 it is convex,
    and has no slope at rest, so from rest it never falls."""
    yield assume(case.payoffs[0] == -case.payoffs[1])
    for k, q in enumerate(case.q):
        u = payoff_vector(case.payoffs, k, case.q)
        yield assume((u == u[0]) & (q.sum(axis=0) == 1))

    def divergence(state: StateView) -> Array:  # less a constant
        return -total(case.q[k] @ state.log_x[k] / case.rates[k] for k in case.players)

    yield equal(solve.rate(case.replace(derivatives=None), divergence), 0, "the slope, from rest")
    if case.order == 2:
        variances = 0
        for x, rate, (y,) in zip(case.x0, case.rates, case.derivatives or ()):
            variances += rate * (x * (y - dot(x, y)) ** 2).sum(axis=0)
        curvature = solve.rate(case, divergence, 2)
        yield equal(curvature, variances, "a sum of variances")
        yield at_least(curvature, 0, "convexity")


@theorem(
    given=cases.symmetric_population,
    source=f"{PAPER}, Section 7 (open: one population)",
    formula=r"\dot y = A m \implies \frac{d}{dt} D_{KL}(q \| x) = \lambda \, m \cdot \ddot y",
    symbols={"q": "the equilibrium", "A": "the payoff matrix", "m": "the integral of $x - q$ over time"},
)
def population_energy(case: Case, solve: Solver) -> Bounds:
    """At order 2, with a symmetric matrix A and an interior equilibrium q, the scores' velocity is A m for the integral
    m of x - q. The divergence from q then gains what the kinetic term, -rate m.Am/2, loses."""
    matrix, q, m = case.payoffs.matrix, case.q, case.m
    yield assume((matrix == matrix.swapaxes(0, 1)) & (q.sum(axis=0) == 1) & (m.sum(axis=0) == 0))
    yield assume(dot(q, matrix) == dot(q, matrix)[0])
    moving = case.replace(derivatives=(dot(m, matrix)[None],))
    gain = solve.rate(moving, lambda state: -q @ state.log_x[0])
    yield equal(gain, solve.rate(moving, lambda state: m @ state.log_x[0], 2), "the energy is conserved")


@theorem(
    given=cases.dominated_in_a_population,
    source=f"{PAPER}, Section 7 (open: one population)",
    formula=r"L^{(n)}(t) \geq \lambda D_b x_b \geq 0",
)
def population_weak_dominance(case: Case, solve: Solver) -> Bounds:
    """In one population too, the (n-1)-th derivative of the log-odds of p over a weakly dominated action rises with
    the share of each action against which p is better."""
    gap = dot(case.p, case.payoffs.matrix) - case.payoffs.matrix[0]
    yield assume((gap >= 0) & (case.p.sum(axis=0) == 1))
    growth = solve.rate(case, lambda state: case.p @ state.log_x[0] - state.log_x[0][0], case.order)
    yield at_least(growth, case.rates[0] * gap * case.x0[0], "growth")


@theorem(
    given=cases.near_a_face,
    source=f"{PAPER}, Section 7 (open: sets closed under better replies)",
    formula=r"z_{ka}^{(n)} \leq -\lambda_k \big(c - (c + b) \epsilon\big)",
    symbols={"c": "the least loss against the face", "b": "the most gain", r"\epsilon": "the probability outside it"},
)
def closed_face(case: Case, solve: Solver) -> Bounds:
    """If the last action loses c to the first against a face, its log-odds are pushed down while play is near that
    face, however it moves within it."""
    loss, face = cases.losses(case)[-1], tuple(map(slice, case.inside))
    kept = cases.profiles(case.x0[1:])[face].sum(axis=tuple(range(len(face))))
    yield assume((loss[face] >= case.c) & (case.c + case.b >= 0) & (kept >= 1 - case.eps))
    yield assume(loss >= -case.b)
    growth = solve.rate(case, lambda state: state.log_x[0][0] - state.log_x[0][-1], case.order)
    yield at_least(growth, case.rates[0] * (case.c - (case.c + case.b) * case.eps), "growth")
