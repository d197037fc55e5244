"""Stored cases that show a few slips and typos in both works, and why their hypotheses are needed.

Each formula is what fails on the witness, and each docstring says what that shows. docs/errata.md has more.

Dominance is player 1's throughout: p is the better strategy, and q the worse.
"""

from dataclasses import replace

import numpy as np

from gdcheck import Bound, Bounds, Case, Solver, assume, at_least, at_most, equal, payoff_vector, refuted
from gdcheck.formulas import against_action, deviation_losses, gaps
from gdcheck.maths import Array, dot, largest, norm, smallest, softmax, spread, stack
from gdcheck.maths.dual import derivative
from gdcheck_properties import _errata as stored

PAPER, SLIDES = "Higher Order Game Dynamics", "Inertial Game Dynamics"


def at_the_end(case: Case) -> np.ndarray:
    return np.arange(len(case.times))[:, None] == len(case.times) - 1


def weak_dominance_from_rest(case: Case) -> Bounds:
    gap = gaps(case.payoffs, 0, case.p - case.q)
    yield from map(assume, (smallest(gap) >= 0, largest(gap) > 0, case.x0[0] > 0, case.derivatives is None))


def share_halves(case: Case, solve: Solver) -> Bound:
    share, first = dot(case.q, solve(case).x[0]), dot(case.q, case.x0[0])
    return at_most(share, first / 2, "share of the weakly dominated action", where=at_the_end(case))


def odds_never_fall(case: Case, solve: Solver) -> Bound:
    d = case.p - case.q
    return at_least(dot(d, solve(case).log_x[0]), dot(d, case.log_x0[0]), "log-odds of p over q")


def stays_at_equilibrium(case: Case, solve: Solver) -> Bounds:
    for k, x in enumerate(solve(case).x):
        yield assume(spread(payoff_vector(case.payoffs, k, case.x0)) == 0)
        yield equal(x, case.x0[k], f"player {k + 1}'s shares")


def speed_halves(case: Case, solve: Solver) -> Bound:
    orbit = solve(case)
    velocity = [w * np.exp(kernel.log_metric(s) / -2) for kernel, w, s in zip(case.kernels, orbit.w, orbit.log_x)]
    first = norm(np.concatenate(case.velocity or case.w0))
    return at_most(norm(np.concatenate(velocity)), first / 2, "length of the velocity x'", where=at_the_end(case))


@refuted(
    witness=stored.CYCLING_OPPONENT,
    source=f"{PAPER}, Section 6 and Proposition 6.1",
    formula=r"(p - q) \cdot \log x_k(t) \geq (p - q) \cdot \log x_k(0), \quad w = -e^{-2u}",
    corrected="monotonic.convex_extinction",
)
def convex_as_defined(case: Case, solve: Solver) -> Bounds:
    """A slip. The definitions of convex and concave are swapped, so that w = -exp(-2u) would eliminate a pure strategy
    that a mixed one dominates.

    The witness breaks the inequality that the proof rests on, and only illustrates the limit, in which the dominated
    action takes over.
    """
    yield from map(assume, (smallest(gaps(case.payoffs, 0, case.p - case.q)) > 0, case.derivatives is None))
    concave = replace(case.dynamics, response=lambda u, x: -np.exp(-2 * u))
    yield odds_never_fall(case.replace(dynamics=concave), solve)


@refuted(
    witness=stored.FIRST_ORDER,
    source=f"{PAPER}, Proposition 6.1, taken at order 1",
    formula=r"x_{kq}(T) \leq x_{kq}(0)/2, \quad n = 1",
    corrected="monotonic.payoff_weak_extinction",
)
def weak_extinction_at_order_one(case: Case, solve: Solver) -> Bounds:
    """Why a hypothesis is needed. At order 1, payoff-monotonic dynamics need not eliminate weakly dominated strategies.

    The proposition does not repeat n >= 2, which Theorem 4.3 states and Remark 6 after it explains. The finite run only
    illustrates the limit: the share is (1 + e^-t)/(3 + e^-t), which never halves.
    """
    yield from weak_dominance_from_rest(case)
    yield share_halves(case, solve)


@refuted(
    witness=stored.BETTER_ONLY_SOMETIMES,
    source=f"{PAPER}, Section 2.2 and Theorem 4.3, read without its tacit hypothesis",
    formula=r"(p - q) \cdot \log x_k(t) \geq (p - q) \cdot \log x_k(0)",
    corrected="weak_dominance.rate",
)
def weak_dominance_as_defined(case: Case, solve: Solver) -> Bounds:
    """Why a hypothesis is needed. An action need not die out because another is strictly better against some profiles.

    The definition plainly means that the other is also never worse. The witness breaks (4.12) of the proof, and only
    illustrates the limit, in which q takes over.
    """
    gap = gaps(case.payoffs, 0, case.p - case.q)
    yield from map(assume, (largest(gap) > 0, smallest(gap) <= 0, case.order >= 2, case.derivatives is None))
    yield odds_never_fall(case, solve)


@refuted(
    witness=stored.THROUGH_THE_MIXTURE,
    source=f"{PAPER}, Theorem 4.3, (4.10), taken at early times",
    formula=r"D_{KL}(q \| x_k(t)) \geq \lambda_k c \frac{t^{n-1}}{(n-1)!} > 0, \quad \mathrm{so}\ x_{k1}(t) < q_1",
    corrected="weak_dominance.divergence",
)
def divergence_at_every_time(case: Case, solve: Solver) -> Bounds:
    """Why a hypothesis is needed. KL(q | x(t)) >= c t^(n-1) cannot hold at every time for a mixed q.

    The proof says that t is large. The witness crosses q, where the divergence is 0, whatever c is.
    """
    yield from weak_dominance_from_rest(case)
    yield from map(assume, (case.sizes[0] == 2, case.x0[0][0] < case.q[0]))
    yield at_most(solve(case).x[0][0], case.q[0], "share of player 1's first action")


@refuted(
    witness=stored.PURE_OPPONENT,
    source=f"{PAPER}, Remark 1 after Theorem 4.3, without the theorem's interior play",
    formula=r"x_{kq}(T) \leq x_{kq}(0)/2",
    corrected="weak_dominance.any_opponent_play",
)
def any_opponent_play(case: Case, solve: Solver) -> Bounds:
    """Why a hypothesis is needed. A weakly dominated strategy survives opponents who never play a profile against which
    it is worse.

    The theorem that the remark extends is about interior play, which rules this out. The finite run only illustrates
    the limit: the witness never moves.
    """
    yield from weak_dominance_from_rest(case)
    yield assume(case.order >= 2)
    yield share_halves(case, solve)


@refuted(
    witness=stored.BESIDE_DOMINATED_EQUILIBRIUM,
    source=f"{PAPER}, Remark 5 after Theorem 4.3, without the theorem's interior orbit",
    formula=r"x_{kq}(T) \leq x_{kq}(0)/2",
    corrected="weak_dominance.equilibria_repel",
)
def every_orbit_is_repelled(case: Case, solve: Solver) -> Bounds:
    """Why a hypothesis is needed. An orbit on the boundary need not leave a weakly dominated equilibrium.

    The remark rests on Theorem 4.3, whose orbits are interior. The finite run only illustrates the limit: the witness
    is one of a whole edge of rest points.
    """
    yield from weak_dominance_from_rest(case)
    yield assume(case.order >= 2)
    yield share_halves(case, solve)


@refuted(
    witness=stored.BIASED_AT_EQUILIBRIUM,
    source=f"{PAPER}, Theorem 5.1 I, without its proof's start at rest",
    formula=r"x(t) = x(0)",
    corrected="folk.stationarity",
)
def stationary_with_bias(case: Case, solve: Solver) -> Bounds:
    """Why a hypothesis is needed. An orbit that starts at a restricted equilibrium with a bias leaves it.

    The proof starts the orbit at rest.
    """
    return stays_at_equilibrium(case, solve)


@refuted(
    witness=stored.BESIDE_AN_EDGE,
    source=f"{PAPER}, Theorem 5.1 IV, at points of the boundary",
    formula=r"x_{k1}(t) \geq 1/2",
    corrected="folk.strict_basin",
)
def basin_around_boundary_points(case: Case, solve: Solver) -> Bounds:
    """A slip. A point near a strict equilibrium has a neighbourhood of states that stay near it only if it is interior.

    The proof is for interior points, and footnotes 10 and 12 note what changes at the boundary. The witness is within
    1e-5 of a rest state on an edge, and only illustrates a sequence of escaping states that tends to that rest state.
    """
    for k, x in enumerate(solve(case).x):
        start, bias = case.x0[k], case.jet(k)[1]
        yield assume(deviation_losses(case.payoffs, [0 for _ in case.players], k)[0] > 0)
        yield from map(assume, (start[0] > 0.98, norm(start * (bias - dot(start, bias))) < 2e-5))
        yield at_least(x[0], 1 / 2, f"share of player {k + 1}'s equilibrium action")


@refuted(
    witness=stored.UNEQUAL_LOSSES,
    source=f"{PAPER}, Proposition 5.3, read as an exact rate",
    formula=r"c_1 = c_2, \quad c_k = \frac{n!}{t^n} (z_k(0) - z_k(t))",
    corrected="folk.two_sided_rate",
)
def one_rate_for_all_players(case: Case, solve: Solver) -> Bounds:
    """Why a hypothesis is needed. Near a strict equilibrium, one constant c bounds every player's rate exp(-c t^n/n!),
    but is not every player's exact rate.

    The proof gives the bound. A finite run only illustrates a rate, but the witness has the rates 1 and 2 at every
    time.
    """
    yield from map(assume, (case.sizes == (2, 2), case.order == 2, case.derivatives is None))
    yield from (assume(deviation_losses(case.payoffs, (0, 0), k)[0] > 0) for k in case.players)
    fallen = [against_action(start - log_x, 0)[0] for start, log_x in zip(case.log_x0, solve(case).log_x)]
    first, second = (2 * z / case.times**2 for z in fallen)
    yield equal(first, second, "player 1's rate, against player 2's")


@refuted(
    witness=stored.DOUBLE_RATE,
    source=f"{PAPER}, (5.1) and (GM*)",
    formula=r"x_k = G^*_k(z_k), \quad z_{k\mu} = y_{k\mu} - y_{k0}",
    corrected="equivalence.reduced_gibbs",
)
def reduced_gibbs_without_rate(case: Case, solve: Solver) -> Bound:
    """A typo. The reduced Gibbs map lacks the learning rate: z must be rate * (y - y_0).

    No conclusion changes.
    """
    orbit = solve(case)
    y = orbit.scores[0][0] / case.rates[0]
    return equal(softmax(y - y[0]), orbit.x[0], "shares by the reduced Gibbs map")


@refuted(
    witness=stored.HYPERCYCLE,
    source=f"{PAPER}, remark after Proposition 6.3",
    formula=r"\sum_a \frac{\partial w_a}{\partial y_a} = \lambda \sum_a x_a (U_{aa} - w_a) = 0, \quad w = Ux",
    corrected="volume.first_order",
)
def first_order_divergence(case: Case, solve: Solver) -> Bounds:
    """A slip. At order 1, the scores' field need not be divergence-free when no observable w_a depends on its own share
    x_a.

    A score moves all of its player's shares, so w must depend on none of them. The witness has w_a = x_(a+1), and an
    interior attractor.
    """
    matrix = case.payoffs.matrix
    diagonal = stack([row[a] for a, row in enumerate(matrix)])
    yield from map(assume, (diagonal == 0, case.order == 1))
    x = solve(case).x
    yield equal(case.rates[0] * dot(x[0], diagonal - payoff_vector(case.payoffs, 0, x)), 0, "divergence of the field")


@refuted(
    witness=stored.COASTING,
    source=f"{PAPER}, (3.12), in the text that we extracted",
    formula=r"\dot x = \dot Z \frac{e^Z}{1 + e^Z} \frac{1 - e^Z}{1 + e^Z}",
    corrected="equivalence.initial_velocity",
)
def initial_velocity_factor(case: Case, solve: Solver) -> Bound:
    """A typo. With two actions, the last factor of x' is 1/(1 + e^Z), and not (1 - e^Z)/(1 + e^Z).

    It may come from our extraction of the text. The right side of (3.12) is correct.
    """
    z, dz = (s[1] - s[0] for s in solve(case).scores[0][:2])
    printed = dz * np.exp(z) / (1 + np.exp(z)) * (1 - np.exp(z)) / (1 + np.exp(z))
    return equal(printed, dz * derivative(lambda score: 1 / (1 + np.exp(-score)))(z), "x' as printed")


@refuted(
    witness=stored.SWING_FROM_CENTRE,
    source=f"{SLIDES}, Energy, Damping and Convergence, without the heavy ball's friction",
    formula=r"|\dot x(T)| \leq |\dot x(0)|/2, \quad \eta = 0",
    corrected="energy.slowing_down",
)
def slowing_without_friction(case: Case, solve: Solver) -> Bound:
    """Why a hypothesis is needed. Without friction, the velocity need not tend to 0.

    The slides take friction to be positive when they introduce the heavy ball. The finite run only illustrates the
    limit: it is one period of a periodic orbit.
    """
    return speed_halves(case, solve)


@refuted(
    witness=stored.DAMPED_PENNIES,
    source=f"{SLIDES}, Energy, Damping and Convergence, without that slide's potential",
    formula=r"|\dot x(T)| \leq |\dot x(0)|/2, \quad \eta > 0",
    corrected="energy.slowing_down",
)
def slowing_without_potential(case: Case, solve: Solver) -> Bounds:
    """Why a hypothesis is needed. Without a potential, the velocity need not tend to 0, even with friction.

    The slide is about one player with a potential. The finite run only illustrates the limit: in matching pennies the
    players keep switching, more rarely but no more slowly.
    """
    yield from (assume(friction > 0) for friction in case.frictions)
    yield speed_halves(case, solve)


@refuted(
    witness=stored.SWING_FROM_REST,
    source=f"{SLIDES}, Energy, Damping and Convergence, without the heavy ball's friction",
    formula=r"|x(T) - q| \leq |x(0) - q|/2, \quad \eta = 0",
    corrected="energy.local_minimiser",
)
def minimiser_without_friction(case: Case, solve: Solver) -> Bounds:
    """Why a hypothesis is needed. Without friction, an orbit that starts slowly near a minimiser of V need not converge
    to it.

    The slides take friction to be positive when they introduce the heavy ball. The finite run only illustrates the
    limit: it is one period of a periodic orbit.
    """
    q = 0 * case.x0[0] + 1 / 2
    yield assume(spread(payoff_vector(case.payoffs, 0, [q])) == 0)
    distance, first = norm(solve(case).x[0] - q), norm(case.x0[0] - q)
    yield at_most(distance, first / 2, "distance to the minimiser", where=at_the_end(case))


@refuted(
    witness=stored.MOVING_AT_EQUILIBRIUM,
    source=f"{SLIDES}, An Inertial Folk Theorem, I, without a start at rest",
    formula=r"x(t) = x(0)",
    corrected="inertial_folk.stationarity",
)
def stationary_with_velocity(case: Case, solve: Solver) -> Bounds:
    """Why a hypothesis is needed. An inertial orbit that starts at a restricted equilibrium with a velocity leaves it.

    A start at rest is plainly meant, as in the proof of the paper's Theorem 5.1 I.
    """
    return stays_at_equilibrium(case, solve)


@refuted(
    witness=stored.THROWN_UPHILL,
    source=f"Our own strengthening of {SLIDES}, An Inertial Folk Theorem, II",
    formula=r"\frac{1}{2} \|\dot x(t)\|^2 \leq (u_2 - u_1) x_2(t)",
    corrected="inertial_folk.exit_time",
)
def limits_are_nash(case: Case, solve: Solver) -> Bounds:
    """Not the authors' statement. The limit of an interior inertial orbit need not be a Nash equilibrium, so the slides
    are right to say "restricted".

    Without friction, a lone player who heads for the worse of two actions turns back only if the kinetic energy is
    below the payoff that is left to lose; the witness has more.
    """
    worse, better = case.payoffs[0]
    yield from map(assume, (case.sizes == (2,), worse < better, case.frictions[0] == 0, case.w0[0][0] > 0))
    orbit = solve(case)
    yield at_most(dot(orbit.w[0], orbit.w[0]) / 2, (better - worse) * orbit.x[0][1], "kinetic energy")


@refuted(
    witness=stored.AT_REST,
    source=f"{SLIDES}, Well-posedness of the Inertial Dynamics, in the text that we extracted",
    formula=r"\ddot\xi_a = x_a (u_a - \bar u) - x_a \frac{\sum_b x_b \xi_b^2}{\sum_b x_b^2} - \eta \dot\xi_a,"
    r" \quad \xi = \log x",
    corrected="embedding.equation",
)
def embedded_equation_as_printed(case: Case, solve: Solver) -> Bounds:
    """A typo. In the Euclidean variables, the constraint force has terms in (xi_b')^2, and not in xi_b^2.

    Our extraction of the text may have lost the dot. Without it, a point at rest in a game without payoffs leaves the
    simplex; here for the log-barrier.
    """
    yield from map(assume, (case.payoffs == 0, case.frictions[0] == 0, case.kernels[0].p == 2))

    def printed(xi: Array, w: Array) -> tuple[Array, Array]:
        x = np.exp(xi)
        return w, -x * dot(x, xi**2) / dot(x, x)

    xi, _ = solve.ode(printed, (case.log_x0[0], case.w0[0]), case.times)
    yield equal(np.exp(xi), solve(case).x[0], "shares by the printed equation")
