"""Finite-time conjectures on questions that the two works leave open. docs/open-questions.md reports on each.

None of them is the authors' claim. One that fell is kept as a refuted claim, beside a repaired conjecture.
"""

from collections.abc import Sequence
from functools import partial
from math import factorial

import numpy as np

from gdcheck import Bounds, Case, Solver, assume, at_least, at_most, conjecture, payoff_vector, refuted
from gdcheck.formulas import coasting, payoff_range, push
from gdcheck.maths import (
    Array,
    dot,
    kl_divergence,
    largest,
    logsumexp,
    norm,
    positive_part,
    root,
    smallest,
    spread,
    stack,
    total,
)
from gdcheck_properties import _open_questions as cases

CONCLUSION = "Higher Order Game Dynamics, Section 7"
INERTIAL_LIMITS = "Inertial Game Dynamics, An Inertial Folk Theorem (open: Nash limits)"
REGRET = r"\int_0^t (u_{ka} - x_k \cdot u_k) \leq R_k \left(\frac{n! (1 - \log x_{ka}(0))}{\lambda_k R_k}\right)^{1/n}"
STAYS_CLOSE = r"D_{KL}(q \| x(t)) \leq D_{KL}(q \| x(0))"
DISTANCE = r", \quad H = \sum_k D_{KL}(q_k \| x_k) / \lambda_k"
FROM_REST = "Higher Order Game Dynamics, Theorem 5.5 (open: orbits that start at rest)"
MOVES_AWAY = rf"H(t) \geq H(s), \quad t \geq s{DISTANCE}"


def regret_is_bounded(case: Case, solve: Solver) -> Bounds:
    n, gain = case.order, payoff_range(case.payoffs, 0)
    yield assume(case.derivatives is None)
    [regret] = solve(case, integrate=lambda state: [state.u[0] - dot(state.x[0], state.u[0])]).integrals
    limit = root(gain ** (n - 1) * factorial(n) * (1 - case.log_x0[0]) / case.rates[0], n)
    yield at_most(regret, limit, "player 1's regret")


@refuted(
    witness=cases.LURED_AND_DROPPED,
    source=f"{CONCLUSION} (open: consistency)",
    formula=REGRET,
    corrected="open_questions.regret_against_fixed_play",
)
def bounded_regret(case: Case, solve: Solver) -> Bounds:
    """From rest, regret is bounded as at order 1: by the payoff range, times the time it takes to learn an action.

    Our conjecture, which fails at order 2 when the best reply changes.
    """
    return regret_is_bounded(case, solve)


@conjecture(given=cases.against_pure_opponents, source=f"{CONCLUSION} (open: consistency)", formula=REGRET)
def regret_against_fixed_play(case: Case, solve: Solver) -> Bounds:
    """From rest and at any order, regret against opponents who never change their action is bounded."""
    yield from (assume(largest(x) == 1) for x in case.x0[1:])
    yield from regret_is_bounded(case, solve)


def stable_state_holds_orbits(case: Case, solve: Solver) -> Bounds:
    yield from map(assume, (case.order == 2, case.derivatives is None))
    yield assume(spread(payoff_vector(case.payoffs, 0, [case.q])) == 0)
    form = case.payoffs.matrix + case.payoffs.matrix.swapaxes(0, 1)
    form = form[1:, 1:] - form[:1, 1:] - form[1:, :1] + form[0, 0]
    while len(form):  # on tangent vectors it is negative definite, if every pivot is negative
        yield assume(form[0, 0] < 0)
        form = form[1:, 1:] - form[1:, :1] * form[:1, 1:] / form[0, 0]
    divergence, first = (kl_divergence(case.q, log_x[0]) for log_x in (solve(case).log_x, case.log_x0))
    yield at_most(divergence, first, "divergence from the stable state")


@refuted(
    witness=cases.ROCK_PAPER_SCISSORS,
    source=f"{CONCLUSION} (open: one population)",
    formula=STAYS_CLOSE,
    corrected="open_questions.symmetric_stable_state",
)
def stable_state(case: Case, solve: Solver) -> Bounds:
    """At order 2, one population that starts at rest gets no farther from an interior evolutionarily stable state.

    Our conjecture, which fails in rock-paper-scissors.
    """
    return stable_state_holds_orbits(case, solve)


@conjecture(given=cases.symmetric_stable_population, source=f"{CONCLUSION} (open: one population)", formula=STAYS_CLOSE)
def symmetric_stable_state(case: Case, solve: Solver) -> Bounds:
    """At order 2, a population at rest gets no farther from an interior stable state, if its matrix is symmetric."""
    yield assume(case.payoffs.matrix == case.payoffs.matrix.swapaxes(0, 1))
    yield from stable_state_holds_orbits(case, solve)


@conjecture(
    given=cases.weakly_dominated_in_population,
    source=f"{CONCLUSION} (open: one population)",
    formula=r"(p - q) \cdot \log \frac{x(t)}{x(0)} \geq \frac{\lambda D(x(0))}{e} \frac{t^n - (t - \tau)_+^n}{n!},"
    r" \quad \lambda R \tau^n = n!",
)
def population_weak_dominance(case: Case, solve: Solver) -> Bounds:
    """In one population too, from rest, the log-odds of p over a weakly dominated q grow at least like t^(n-1)."""
    n, t, d = case.order, case.times, case.p - case.q
    gap = dot(d, case.payoffs.matrix)
    yield from map(assume, (smallest(gap) >= 0, largest(gap) > 0, case.derivatives is None))
    tau = root(factorial(n) / (case.rates[0] * payoff_range(case.payoffs, 0)), n)
    lasting = dot(case.x0[0], gap) / np.exp(1 + 0 * tau)
    least = dot(d, case.log_x0[0]) + push(case, 0, lasting, t) - push(case, 0, lasting, positive_part(t - tau))
    yield at_least(dot(d, solve(case).log_x[0]), least, "log-odds of p over q")


@conjecture(
    given=cases.closed_under_better_replies,
    source=f"{CONCLUSION} (open: sets closed under better replies)",
    formula=r"\mathrm{logit}\, x_k(B_k^c; t) \leq \mathrm{logit}\, x_k(B_k^c; 0) - \lambda_k M_k \frac{t^n}{n!}",
)
def closed_under_better_replies(case: Case, solve: Solver) -> Bounds:
    """A face that is closed under better replies attracts the rest states near it, at the rate exp(-t^n)."""
    orbit = solve(case)
    yield assume(case.derivatives is None)
    for k, kept in enumerate(case.inside):
        if kept == case.sizes[k]:
            continue
        on_face, anywhere = cases.exit_losses(case.payoffs, case.inside, k)
        loss = on_face - (on_face - anywhere) * (1 - (1 - case.eps) ** (len(case.inside) - 1))
        yield from map(assume, (loss > 0, case.x0[k][kept:].sum(axis=0) < case.eps))
        odds, first = (logsumexp(s[kept:]) - logsumexp(s[:kept]) for s in (orbit.log_x[k], case.log_x0[k]))
        yield at_most(odds, first - push(case, k, loss, case.times), f"log-odds that player {k + 1} leaves the face")


def zero_sum_from_rest(case: Case) -> Bounds:
    yield from map(assume, (case.payoffs.sum(axis=0) == 0, len(case.x0) == 2, case.derivatives is None))
    yield from (assume(spread(payoff_vector(case.payoffs, k, case.q)) == 0) for k in case.players)


def distance(case: Case, log_x: Sequence[Array]) -> Array:
    """H, which the first order dynamics conserve."""
    return total(kl_divergence(q, s) / rate for q, s, rate in zip(case.q, log_x, case.rates))


def discrete_distance(case: Case) -> Array:
    """H along the scheme (3.14), whose steps are the case's times."""
    chains, path = [case.jet(k) for k in case.players], [case.log_x0]
    for h in case.times[1:] - case.times[:-1]:
        x = [np.exp(s) for s in path[-1]]
        for k, chain in enumerate(chains):
            slopes = [*chain[1:], case.rates[k] * payoff_vector(case.payoffs, k, x)]
            chains[k] = [s + h * slope for s, slope in zip(chain, slopes)]
        path.append([chain[0] - logsumexp(chain[0]) for chain in chains])
    return distance(case, [stack(own)[:, :, 0].swapaxes(0, 1) for own in zip(*path)])


def never_falls(values: Array, label: str) -> Bounds:
    yield at_least(values, np.concatenate([values[:1], values[:-1]]), f"{label}, against its previous value")


def zero_sum_moves_away(case: Case, solve: Solver) -> Bounds:
    yield from zero_sum_from_rest(case)
    yield from never_falls(distance(case, solve(case).log_x), "divergence from equilibrium")


@refuted(
    witness=cases.LATE_COMEBACK,
    source=FROM_REST,
    formula=MOVES_AWAY,
    corrected="open_questions.zero_sum_repels_at_low_orders",
)
def zero_sum_repels(case: Case, solve: Solver) -> Bounds:
    """In a zero-sum game, an orbit of order 2 or more moves from rest ever away from an interior equilibrium.

    Our conjecture, which fails at order 5.
    """
    return zero_sum_moves_away(case, solve)


@conjecture(
    given=partial(cases.zero_sum_with_interior_equilibrium, orders=(2, 3, 4)), source=FROM_REST, formula=MOVES_AWAY
)
def zero_sum_repels_at_low_orders(case: Case, solve: Solver) -> Bounds:
    """In a zero-sum game, an orbit of order 2, 3 or 4 moves from rest ever away from an interior equilibrium."""
    yield assume(2 <= case.order <= 4)
    yield from zero_sum_moves_away(case, solve)


@refuted(
    witness=cases.OVERSHOOTING_STEPS,
    source=f"{CONCLUSION} (open: discrete time)",
    formula=rf"H_{{j+1}} \geq H_j{DISTANCE}",
    corrected="open_questions.discrete_zero_sum_keeps_away",
)
def discrete_zero_sum_repels(case: Case, solve: Solver) -> Bounds:
    """In a zero-sum game, the scheme (3.14) moves from rest ever away from an interior equilibrium, whatever its step.

    Our conjecture, which fails at order 3 with a long step.
    """
    yield from zero_sum_from_rest(case)
    yield from never_falls(discrete_distance(case), "divergence from equilibrium")


@conjecture(
    given=cases.zero_sum_in_steps, source=f"{CONCLUSION} (open: discrete time)", formula=rf"H_j \geq H_0{DISTANCE}"
)
def discrete_zero_sum_keeps_away(case: Case, solve: Solver) -> Bounds:
    """In a zero-sum game, the scheme (3.14) from rest is never nearer to an interior equilibrium than at first."""
    yield from zero_sum_from_rest(case)
    distances, moved = discrete_distance(case), np.arange(len(case.times))[:, None] >= case.order
    yield at_least(distances, distances[:1], "divergence from equilibrium", where=moved)


def dominant_action_coasts(case: Case, solve: Solver, speed: Array) -> Bounds:
    table, kernel, friction = case.payoffs[0], case.kernels[0], case.frictions[0]
    yield from map(assume, (table[0] > table[1:], friction > 0, kernel.well_posed))
    floor = kernel.phi(case.log_x0[0][0]) - speed * coasting(friction, case.times)
    yield at_least(kernel.phi(solve(case).log_x[0][0]), floor, "embedded share of the dominant action")


@refuted(
    witness=cases.OVERTAKEN,
    source=INERTIAL_LIMITS,
    formula=r"\phi(x_a(t)) \geq \phi(x_a(0)) - \|\dot x(0)\| \frac{1 - e^{-\eta t}}{\eta}",
    corrected="open_questions.dominant_action_floor",
)
def dominant_action_keeps_ground(case: Case, solve: Solver) -> Bounds:
    """With friction, a strictly dominant action loses no more ground than its player's initial speed can cover.

    Our conjecture, which fails for a lone player who starts at rest: the second best action overtakes the best.
    """
    return dominant_action_coasts(case, solve, norm(case.w0[0]))


@conjecture(
    given=cases.dominant_action,
    source=INERTIAL_LIMITS,
    formula=r"\phi(x_a(t)) \geq \phi(x_a(0)) - \sqrt{\|\dot x(0)\|^2 + 2R}\, \frac{1 - e^{-\eta t}}{\eta}",
)
def dominant_action_floor(case: Case, solve: Solver) -> Bounds:
    """With friction, a strictly dominant action's share has a positive floor, so no orbit's limit leaves it out."""
    speed = np.sqrt(dot(case.w0[0], case.w0[0]) + 2 * payoff_range(case.payoffs, 0))
    return dominant_action_coasts(case, solve, speed)
