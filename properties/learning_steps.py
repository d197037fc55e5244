"""The steps of *Higher Order Game Dynamics* that are facts about derivatives. `gdcheck prove` certifies them.

Each holds at every state, and so all along an orbit. Integrating it is what remains on paper.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from gdcheck import Bounds, Case, Response, Solver, StateView, assume, at_least, at_most, equal, payoff_vector, theorem
from gdcheck.formulas import against_action, gaps
from gdcheck.generators import pure
from gdcheck.maths import Array, determinant, dot, softmax
from gdcheck_properties import _steps as cases
from gdcheck_properties._steps import first, losses, profiles, surviving

PAPER = "Higher Order Game Dynamics"
GAIN = {"c": "what $p$ is assumed to gain over $q$"}


def log_odds(direction: Array, k: int = 0) -> Callable[[StateView], Array]:
    return lambda state: direction @ state.log_x[k]


def relative_scores(k: int = 0) -> Callable[[StateView], Array]:
    return lambda state: against_action(state.log_x[k], 0)


def is_strategy(p: Array) -> Array:
    return (p >= 0) & (p.sum(axis=0) == 1)


@theorem(
    given=partial(cases.any_state, orders=(1, 2, 3, 4)),
    source=f"{PAPER}, (ZD_n)",
    formula=r"z_{ka}^{(n)} = \lambda_k (u_{ka} - u_{k0})",
)
def scores(case: Case, solve: Solver) -> Bounds:
    """The n-th derivative of the log-odds of two actions is the rate times their gap. The lower ones are free."""
    for k in case.players:
        gap = against_action(payoff_vector(case.payoffs, k, case.x0), 0)
        yield equal(solve.rate(case, relative_scores(k), case.order), case.rates[k] * gap, f"player {k + 1}")
    for r, given in enumerate(case.jet(0)):
        yield equal(solve.rate(case, relative_scores(), r), against_action(given, 0), f"derivative {r}")


@theorem(
    given=cases.dominated,
    source=f"{PAPER}, Theorem 4.1, (4.5) and (4.6)",
    formula=r"D \geq c \implies L^{(n)}(t) \geq \lambda_k c, \quad -q \cdot \log x_k \geq L(t)",
    symbols=GAIN,
)
def strict_dominance(case: Case, solve: Solver) -> Bounds:
    """If p pays at least c more than q against every profile, the n-th derivative of their log-odds is at least the
    rate times c. The log-odds are a lower bound on the divergence from q, up to a constant."""
    p, q = case.p, case.q
    yield assume(is_strategy(p) & is_strategy(q))
    yield assume(gaps(case.payoffs, 0, p - q) >= case.c)
    yield at_least(solve.rate(case, log_odds(p - q), case.order), case.rates[0] * case.c, "growth")
    yield at_least(-dot(q, case.log_x0[0]), dot(p - q, case.log_x0[0]), "divergence")


@theorem(
    given=cases.with_removed_actions,
    source=f"{PAPER}, Theorem 4.1, (4.8), and Corollary 4.2",
    formula=r"L^{(n)}(t) \geq \lambda_k \big(c - (c + b) \textstyle\sum_{l \neq k} x_{l,\text{last}}\big)",
    symbols=GAIN | {"b": "the most that $p$ loses to $q$, against any profile"},
)
def later_round(case: Case, solve: Solver) -> Bounds:
    """If p gains c over q once the opponents' last actions are gone, and never loses more than b, then it gains as
    soon as those actions are rare."""
    p, q, found = case.p, case.q, gaps(case.payoffs, 0, case.p - case.q)
    yield assume((p.sum(axis=0) == q.sum(axis=0)) & (case.c + case.b >= 0))
    yield assume(surviving(found) >= case.c)
    yield assume(found >= -case.b)
    removed = sum(x[-1] for x in case.x0[1:])
    growth = solve.rate(case, log_odds(p - q), case.order)
    yield at_least(growth, case.rates[0] * (case.c - (case.c + case.b) * removed), "growth")


@theorem(
    given=partial(cases.dominated, weakly=True, orders=(2, 3)),
    source=f"{PAPER}, Theorem 4.3, (4.11) to (4.13)",
    formula=r"L^{(n)}(t) \geq \lambda_k c \textstyle\prod_{l \neq k} x_{l0} \geq 0",
    symbols=GAIN,
)
def weak_dominance(case: Case, solve: Solver) -> Bounds:
    """If p is never worse than q, and gains c against one profile, the (n-1)-th derivative of their log-odds rises
    with that profile's probability. At rest it starts from 0, like all the lower ones."""
    p, q, found = case.p, case.q, gaps(case.payoffs, 0, case.p - case.q)
    yield assume((p.sum(axis=0) == q.sum(axis=0)) & (first(found) >= case.c))
    yield assume(found >= 0)
    evidence = first(profiles(case.x0[1:]))
    yield at_least(solve.rate(case, log_odds(p - q), case.order), case.rates[0] * case.c * evidence, "growth")
    for r in range(1, case.order):
        yield equal(solve.rate(case.replace(derivatives=None), log_odds(p - q), r), 0, f"derivative {r}, at rest")


@theorem(
    given=cases.with_evidence,
    source=f"{PAPER}, Proposition 4.4",
    formula=r"\textstyle\prod_{l \neq k} x_{l0} \geq \epsilon \implies L^{(n)}(t) \geq \lambda_k c \epsilon",
    symbols=GAIN | {r"\epsilon": "the least probability of that profile"},
)
def persistent_evidence(case: Case, solve: Solver) -> Bounds:
    """While a profile against which p gains c over a weakly dominated q keeps probability eps, q is as good as
    strictly dominated by c eps."""
    p, q, found = case.p, case.q, gaps(case.payoffs, 0, case.p - case.q)
    yield assume((p.sum(axis=0) == q.sum(axis=0)) & (first(found) >= case.c) & (case.c >= 0))
    yield assume((found >= 0) & (first(profiles(case.x0[1:])) >= case.eps))
    yield at_least(solve.rate(case, log_odds(p - q), case.order), case.rates[0] * case.c * case.eps, "growth")


@theorem(
    given=cases.on_a_face,
    source=f"{PAPER}, Theorem 5.1 I",
    formula=r"x_{ka}^{(n)} = \lambda_k x_{ka} (u_{ka} - x_k \cdot u_k) \quad \text{at rest}",
)
def rest_points(case: Case, solve: Solver) -> Bounds:
    """At rest, on any face, the first derivative of the shares that can differ from 0 is the n-th. It is the
    replicator field, which vanishes exactly at the restricted equilibria."""
    at_rest, x, u = case.replace(derivatives=None), case.x0[0], payoff_vector(case.payoffs, 0, case.x0)
    for r in range(case.order + 1):
        expected = x if r == 0 else case.rates[0] * x * (u - dot(x, u)) if r == case.order else 0
        yield equal(solve.rate(at_rest, lambda state: state.x[0], r), expected, f"derivative {r}")


@theorem(
    given=cases.near_a_point,
    source=f"{PAPER}, Theorem 5.1 II and III",
    formula=r"x_{-k} \geq r q_{-k} \implies -z_{k1}^{(n)} \geq \lambda_k \big(r D(q) - (1 - r) b\big)",
    symbols={
        "q": "a mixed profile",
        "r": "how near play is to $q$",
        "D": "what the first action pays more than the second",
        "b": "the most that it pays less",
    },
)
def better_reply(case: Case, solve: Solver) -> Bounds:
    """If the first action gains D(q) over the second against q, and never loses more than b, it still gains while
    play is near q. So an interior orbit cannot stay near a point that is not Nash."""
    gap, now, then = losses(case)[0], profiles(case.x0[1:]), profiles(case.q)
    yield assume((gap >= -case.b) & (now >= case.r * then))
    yield from (assume(q.sum(axis=0) == 1) for q in case.q)
    over_profiles = tuple(range(gap.ndim - 2))
    growth = -solve.rate(case, relative_scores(), case.order)[0] / case.rates[0]
    least = case.r * (gap * then).sum(axis=over_profiles) - (1 - case.r) * case.b
    yield equal(growth - least, ((gap + case.b) * (now - case.r * then)).sum(axis=over_profiles), "the room to spare")
    yield at_least(growth, least, "growth")


@theorem(
    given=cases.near_a_vertex,
    source=f"{PAPER}, Theorem 5.1 IV, Proposition 5.3 and Appendix A",
    formula=r"\big|z_{ka}^{(n)} + \lambda_k (u_{k0} - u_{ka})(q)\big| \leq \lambda_k b \epsilon",
    symbols={
        "q": "the profile of everybody's first actions",
        r"\epsilon": "the most probability that the opponents put elsewhere",
        "b": "how far a deviation's loss can differ from that at $q$",
    },
)
def near_a_vertex(case: Case, solve: Solver) -> Bounds:
    """While the opponents play a pure profile q with probability 1 - eps, the n-th derivative of a deviation's
    log-odds is within eps b of what its loss at q gives. At a strict equilibrium it is therefore negative."""
    yield assume((case.b >= 0) & (first(profiles(case.x0[1:])) >= 1 - case.eps))
    for loss in losses(case):
        yield assume((loss - first(loss) <= case.b) & (first(loss) - loss <= case.b))
    at_vertex = np.stack([*map(first, losses(case))])
    fall = -solve.rate(case, relative_scores(), case.order)
    yield at_least(fall, case.rates[0] * (at_vertex - case.eps * case.b), "at least")
    yield at_most(fall, case.rates[0] * (at_vertex + case.eps * case.b), "at most")


@theorem(
    given=cases.with_scores,
    source=f"{PAPER}, Lemma 5.2",
    formula=r"\log (G^*_a(z) / G^*_0(z)) = z_a, \quad \det \frac{\partial x}{\partial z} = \textstyle\prod_a x_a",
)
def gibbs_map(case: Case, solve: Solver) -> Bounds:
    """The log-odds invert the reduced Gibbs map, whose Jacobian is the product of the shares and so never 0."""
    shares, m = softmax(np.concatenate([0 * case.z[:1], case.z])), case.sizes[0]
    yield equal(against_action(np.log(shares), 0), case.z, "inverse")
    pushed = (case.replace(rates=1, derivatives=(pure(a, m)[None],)) for a in range(1, m))
    jacobian = np.stack([solve.rate(each, lambda state: state.x[0][1:]) for each in pushed])
    yield equal(determinant(jacobian), case.x0[0].prod(axis=0), "Jacobian")


def diagonal_is_zero(case: Case, solve: Solver) -> Bounds:
    """No block (z, z', ...) of the first player's state enters its own equation."""
    yield assume((case.other > 0) & (case.other.sum(axis=0) == 1))
    for r in range(case.order):
        if r == 0:
            moved = case.replace(x0=(case.other, *case.x0[1:]))
        else:
            own, *others = case.derivatives or ()
            moved = case.replace(
                derivatives=(np.stack([y + case.change * (j == r) for j, y in enumerate(own, 1)]), *others)
            )
        before, after = (solve.rate(each, relative_scores(), r + 1) for each in (case, moved))
        yield equal(after, before, f"the equation of derivative {r}")


DIAGONAL = r"\frac{\partial z_k^{(r+1)}}{\partial z_k^{(r)}} = 0"


@theorem(given=cases.with_another_state, source=f"{PAPER}, Proposition 5.4 and Theorem 5.5", formula=DIAGONAL)
def no_divergence(case: Case, solve: Solver) -> Bounds:
    """A player's relative scores, or one of their derivatives, can be changed without changing their own rate of
    change. So the field's divergence is 0."""
    return diagonal_is_zero(case, solve)


@theorem(given=partial(cases.with_another_state, orders=(2, 3)), source=f"{PAPER}, Proposition 6.3", formula=DIAGONAL)
def no_divergence_of_imitation(case: Case, solve: Solver) -> Bounds:
    """From order 2 the divergence is 0 even for observables that depend on a player's own shares, as here."""
    return diagonal_is_zero(case.replace(response=lambda u, x: u * (1 + x) - (x @ u) * x**2), solve)


def monotonic_growth(case: Case, solve: Solver, response: Response, direction: Array) -> tuple[Array, Array]:
    """The n-th derivative of the log-odds along a direction, and what it would be without the response."""
    growth = solve.rate(case.replace(response=response), log_odds(direction), case.order)
    return growth, case.rates[0] * dot(direction, payoff_vector(case.payoffs, 0, case.x0))


@theorem(
    given=partial(cases.with_a_strategy, positive=True),
    source=f"{PAPER}, Proposition 6.1 (aggregate-monotonic)",
    formula=r"w_a = u_a / (x \cdot u) \implies L^{(n)}(t) = \lambda_k D(x) / (x \cdot u)",
)
def aggregate_monotonic(case: Case, solve: Solver) -> Bounds:
    """Dividing positive payoffs by their mean scales every gap by one positive factor."""
    yield assume((case.payoffs > 0) & (case.p.sum(axis=0) == 1))
    direction = case.p - pure(0, case.sizes[0])
    growth, plain = monotonic_growth(case, solve, lambda u, x: u / (x @ u), direction)
    yield equal(growth, plain / dot(case.x0[0], payoff_vector(case.payoffs, 0, case.x0)), "growth")


@theorem(
    given=cases.with_a_strategy,
    source=f"{PAPER}, Proposition 6.1 (convex and concave)",
    formula=r"w_a = \pm e^{\pm u_a} \implies L^{(n)}(t) \geq \lambda_k e^{\pm u_0} D(x)",
)
def convex_monotonic(case: Case, solve: Solver) -> Bounds:
    """A convex response passes on the gain of a mixed strategy over a pure one, and a concave response that of a pure
    strategy over a mixed one, by Jensen's inequality."""
    yield assume(is_strategy(case.p))
    direction, own = case.p - pure(0, case.sizes[0]), payoff_vector(case.payoffs, 0, case.x0)[0]
    growth, plain = monotonic_growth(case, solve, lambda u, x: np.exp(u), direction)
    yield at_least(growth, np.exp(own) * plain, "convex")
    growth, plain = monotonic_growth(case, solve, lambda u, x: -np.exp(-u), -direction)
    yield at_least(growth, np.exp(-own) * plain, "concave")


@theorem(
    given=partial(cases.any_state, sizes=cases.SIZES[:5]),
    source=f"{PAPER}, Propositions 6.1 and 6.2 (payoff-monotonic)",
    formula=r"w_a = u_a + u_a^3 \implies z_{k1}^{(n)} = \lambda_k (u_{k1} - u_{k0}) \, f, \quad f \geq 1",
    symbols={"f": "the factor by which the response multiplies the gap"},
)
def payoff_monotonic(case: Case, solve: Solver) -> Bounds:
    """An increasing response that is neither convex nor concave multiplies the gap between two actions by 1 or more.
    So rest points, and the signs in the folk theorem, are those of the replicator dynamics."""
    (a, b, *_), m = payoff_vector(case.payoffs, 0, case.x0), case.sizes[0]
    growth, plain = monotonic_growth(case, solve, lambda u, x: u + u**3, pure(1, m) - pure(0, m))
    excess = (a**2 + b**2 + (a + b) ** 2) / 2
    yield equal(growth, plain * (1 + excess), "growth")
    yield at_least(excess, 0, "the factor")
