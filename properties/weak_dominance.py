"""Theorem 4.3 of *Higher Order Game Dynamics* and its remarks: from rest, weakly dominated strategies die out too.

Throughout, p weakly dominates player k's strategy q by the gap D >= 0, and L = (p - q) . log x_k, so L^(n) = rate * D.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from math import factorial, prod

import numpy as np

from gdcheck import (
    Bounds,
    Case,
    Solver,
    Trajectory,
    assume,
    at_least,
    at_most,
    expectation,
    opponents,
    own_axis_first,
    payoff_vector,
    theorem,
)
from gdcheck.formulas import drift, gaps, push
from gdcheck.formulas.envelopes import WEAK_ROUND, deadline, envelopes
from gdcheck.formulas.weak import flight, lasting_fraction, lifetime
from gdcheck.generators.ladders import ladder
from gdcheck.maths import (
    Array,
    dot,
    entropy,
    kl_divergence,
    largest,
    positive_part,
    smallest,
    softmax,
    spread,
    stack,
    taylor,
)
from gdcheck_properties import _weak_dominance as games
from gdcheck_properties._extinction import above_envelopes
from gdcheck_properties._weak_dominance import first_gap, greatest_impulse, least_impulse

PAPER = "Higher Order Game Dynamics"


def rounding(case: Case, k: int) -> Array:
    """A user's ties may hold only this closely."""
    return 1e-15 * largest(abs(case.payoffs[k]))


def never_worse(case: Case, *, opponents_at_rest: bool = True) -> Bounds:
    yield assume(smallest(gaps(case.payoffs, case.k, case.p - case.q)) >= -rounding(case, case.k))
    if opponents_at_rest:
        yield from (assume(bias == 0) for j in opponents(case.players, case.k) for bias in case.jet(j)[1:])


def top_derivative(case: Case, orbit: Trajectory) -> tuple[Array, Array, Array]:
    """L^(n-1) at the start and along the orbit, and a unit: what it adds to L over half the run."""
    k, d, r = case.k, case.p - case.q, case.order - 1
    return dot(d, case.jet(k)[r]), dot(d, orbit.scores[k][r]), (case.times[-1:] / 2) ** r / factorial(r)


def banked(case: Case, moved: Callable[[Array], Array]) -> Array:
    """A lower sum for the n-fold integral of rate * D, if no profile's log-probability has fallen by over moved(s)."""
    t, gap, parts = case.times, first_gap(case), pairwise([0, 1 / 64, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1])
    weights = [((1 - a) ** case.order - (1 - b) ** case.order) * np.exp(-moved(b * t)) for a, b in parts]
    return push(case, case.k, gap, t) * sum(weights)


@theorem(
    given=games.until_felt,
    source=f"{PAPER}, Theorem 4.3",
    formula=r"(p - q) \cdot \log x_k(t) \geq P(t) + \lambda_k D(x(0))"
    r" \int_0^t \frac{(t-s)^{n-1}}{(n-1)!} e^{-\Lambda s^n/n!} ds",
)
def rate(case: Case, solve: Solver) -> Bounds:
    """If p weakly dominates q and the opponents start at rest, the log-odds of p over q grow at least like t^(n-1)."""
    k, t, d = case.k, case.times, case.p - case.q
    yield from never_worse(case)
    least = drift(case, k, d, t) + push(case, k, first_gap(case), t) * lasting_fraction(case, t)
    yield at_least(dot(d, solve(case).log_x[k]), least, "log-odds of p over q")


@theorem(
    given=partial(games.until_felt, biased=False),
    source=f"{PAPER}, Theorem 4.3, (4.10)",
    formula=r"D_{KL}(q \| x_k(t)) \geq D_{KL}(q \| x_k(0)) - D_{KL}(p \| x_k(0))"
    r" + \lambda_k c \frac{(t - \tau)_+^{n-1}}{(n-1)!}, \quad c = D(x(0)) \tau / e",
)
def divergence(case: Case, solve: Solver) -> Bounds:
    """From an interior rest state and for n >= 2, play diverges from a weakly dominated q at least like t^(n-1), up to
    terms of lower order. tau is the least time in which the opponents can make a profile e times rarer."""
    k, t, n, gap = case.k, case.times, case.order, first_gap(case)
    yield from never_worse(case)
    yield from map(assume, (case.derivatives is None, n >= 2, gap > 0))
    tau, start = lifetime(case, k, gap), kl_divergence(case.q, case.log_x0[k]) - kl_divergence(case.p, case.log_x0[k])
    growth = case.rates[k] * gap * tau / np.e * positive_part(t - tau) ** (n - 1) / factorial(n - 1)
    log_x = solve(case).log_x[k]
    from_q = kl_divergence(case.q, log_x)
    yield at_least(from_q, start + growth, "divergence of play from q")
    yield at_least(from_q, kl_divergence(case.p, log_x) + start + growth, "divergence from q, against that from p")


@theorem(
    given=games.until_felt,
    source=f"{PAPER}, proof of Theorem 4.3, (4.11) to (4.13)",
    formula=r"L^{(n-1)}(t) \geq L^{(n-1)}(0) + \lambda_k D(x(0)) \int_0^t e^{-\Lambda s^n/n!} ds,"
    r" \quad L = (p - q) \cdot \log x_k",
)
def momentum(case: Case, solve: Solver) -> Bounds:
    """The (n-1)-th derivative of the log-odds of p over a weakly dominated q never falls. So what it gained while the
    opponents still told p from q is kept for ever."""
    yield from never_worse(case)
    t, (start, top, unit) = case.times, top_derivative(case, solve(case))
    gained = case.rates[case.k] * first_gap(case) * t * lasting_fraction(case, t, folds=1)
    yield at_least(top * unit, (start + gained) * unit, "derivative n - 1 of the log-odds")
    yield at_least(top[1:] * unit, top[:-1] * unit, "derivative n - 1 of the log-odds, against its last value")


@theorem(
    given=games.wandering_opponents,
    source=f"{PAPER}, Remark 1 after Theorem 4.3",
    formula=r"(p - q) \cdot \log x_k(t) \geq P(t) + \lambda_k D(x(0)) \int_0^t \frac{(t-s)^{n-1}}{(n-1)!} e^{-v s} ds",
)
def any_opponent_play(case: Case, solve: Solver) -> Bounds:
    """Theorem 4.3 does not need the opponents to learn. It holds against any interior play, here one whose scores trend
    and swing at a speed of at most v, even if the evidence against q has a finite integral."""
    k, d, table = case.k, case.p - case.q, own_axis_first(case.payoffs, case.k)
    yield from never_worse(case, opponents_at_rest=False)
    paths = list(zip(opponents(case.log_x0, k), case.trends, case.swings))

    def field(t: Array, *jet: Array) -> list[Array | float]:
        play = [softmax(t * trend + np.sin(t * case.frequency) * swing + start) for start, trend, swing in paths]
        return [1, *jet[1:], stack([expectation(case.rates[k] * (row - table[0]), play) for row in table])]

    _, scores, *_ = solve.ode(field, [0 * case.frequency, *case.jet(k)], case.times)
    speed = sum(spread(trend) + case.frequency * spread(swing) for _, trend, swing in paths)
    least = drift(case, k, d, case.times) + banked(case, lambda s: speed * s)
    yield at_least(dot(d, scores), least, "log-odds of p over q")


@theorem(
    given=partial(games.until_felt, biased=True),
    source=f"{PAPER}, Remarks 1 and 2 after Theorem 4.3",
    formula=r"(p - q) \cdot \log x_k(t) \geq P(t) + \lambda_k D(x(0)) \int_0^t \frac{(t-s)^{n-1}}{(n-1)!}"
    r" e^{-\Lambda s^n/n! - \sum_{l \neq k} \sum_{r>0} \mathrm{osc}\, s_l^{(r)}(0) s^r/r!} ds",
)
def biased_opponents(case: Case, solve: Solver) -> Bounds:
    """However biased the opponents are at the start, the log-odds of p over a weakly dominated q gain at least a
    multiple of t^(n-1). Their bias only makes the constant smaller."""
    k, d = case.k, case.p - case.q
    yield from never_worse(case, opponents_at_rest=False)
    biases = [sum(spread(case.jet(j)[r]) for j in opponents(case.players, k)) for r in range(1, case.order)]
    moved = partial(taylor, [0, *biases, flight(case, k)])
    yield at_least(
        dot(d, solve(case).log_x[k]), drift(case, k, d, case.times) + banked(case, moved), "log-odds of p over q"
    )


@theorem(
    given=games.slightly_biased,
    source=f"{PAPER}, Remark 2 after Theorem 4.3, and footnote 7",
    formula=r"L^{(n-1)}(t) \geq L^{(n-1)}(0) + C (1 - e^{-(t/\tau)^n}),"
    r" \quad C = \lambda_k D(x(0)) \tau \Gamma(1 + 1/n) > -L^{(n-1)}(0)",
)
def small_bias(case: Case, solve: Solver) -> Bounds:
    """A weakly dominated q still dies out if its player's bias towards it is below C: the (n-1)-th derivative of the
    log-odds of p over q turns positive, whatever the lower ones are. C shrinks with the initial gap."""
    yield from never_worse(case)
    (start, top, unit), impulse = top_derivative(case, solve(case)), least_impulse(case)
    yield assume(start + impulse > 0)
    spent = 1 - np.exp(-((case.times / lifetime(case, case.k, first_gap(case))) ** case.order))
    yield at_least(top * unit, (start + impulse * spent) * unit, "derivative n - 1 of the log-odds")


def evidence_fades(case: Case) -> Bounds:
    """p beats q only against one action of one opponent, and that action is strictly dominated."""
    j, telling, _ = case.fading
    yield from never_worse(case)
    yield assume(games.fading_gaps(case) > 0)
    by_action = games.gaps_by_action(case.payoffs, case.k, case.p - case.q, j)
    yield from (assume(gap <= rounding(case, case.k)) for gap in opponents(by_action, telling))


def odds_lag(case: Case, solve: Solver) -> Bounds:
    k, t, d, n = case.k, case.times, case.p - case.q, case.order
    yield from evidence_fades(case)
    most = drift(case, k, d, t) + greatest_impulse(case) * t ** (n - 1) / factorial(n - 1)
    yield at_most(dot(d, solve(case).log_x[k]), most, "log-odds of p over q")


@theorem(
    given=games.strongly_biased,
    source=f"{PAPER}, Remark 2 after Theorem 4.3",
    formula=r"L^{(n-1)}(t) \leq L^{(n-1)}(0) + \lambda_k \max D \, \frac{x_{la}(0)}{x_{lb}(0)}"
    r" \left(\frac{n!}{\lambda_l \gamma}\right)^{1/n} \Gamma(1 + 1/n) < 0",
)
def large_bias(case: Case, solve: Solver) -> Bounds:
    """With a large bias a weakly dominated q can take over from p. If p is better only against an action a, which b
    strictly dominates by gamma, all the evidence that will ever come may be too little to turn the bias."""
    yield from evidence_fades(case)
    (start, top, unit), impulse = top_derivative(case, solve(case)), greatest_impulse(case)
    yield assume(start + impulse < 0)
    yield at_most(top * unit, (start + impulse) * unit, "derivative n - 1 of the log-odds")


@theorem(
    given=partial(games.fading_evidence, orders=[1]),
    source=f"{PAPER}, the paragraph before Theorem 4.3, and Remark 6 after it",
    formula=r"(p - q) \cdot \log x_k(t) \leq (p - q) \cdot \log x_k(0)"
    r" + \frac{\lambda_k \max D}{\lambda_l \gamma} \frac{x_{la}(0)}{x_{lb}(0)}",
)
def survival_first_order(case: Case, solve: Solver) -> Bounds:
    """At order 1 a weakly dominated q can survive. If p is better only against an action a, which b strictly dominates
    by gamma, the odds of p over q stay bounded for ever."""
    yield assume(case.order == 1)
    yield from odds_lag(case, solve)


@theorem(
    given=games.fading_evidence,
    source=f"{PAPER}, Remark 6 after Theorem 4.3",
    formula=r"(p - q) \cdot \log x_k(t) \leq P(t) + \lambda_k \max D \, \frac{x_{la}(0)}{x_{lb}(0)}"
    r" \left(\frac{n!}{\lambda_l \gamma}\right)^{1/n} \Gamma(1 + 1/n) \frac{t^{n-1}}{(n-1)!}",
)
def one_order_slower(case: Case, solve: Solver) -> Bounds:
    """The order t^(n-1) of Theorem 4.3 cannot be improved. If p is better only against an action a, which b strictly
    dominates by gamma, the log-odds of p over q grow no faster."""
    yield from odds_lag(case, solve)


@theorem(
    given=games.outside_option,
    source=f"{PAPER}, Remark 2 after Theorem 4.3, and Fig. 2b",
    formula=r"\dot z(t) \geq \dot z(t_1) - e^{y(t_1)} \sqrt{\lambda \pi / \tanh(z(t_1)/2)} > 0 \quad (t \geq t_1)",
)
def survival_iterated(case: Case, solve: Solver) -> Bounds:
    """An action that is only iteratively weakly dominated can take over, even from rest. In the outside option game the
    log-odds z of "fight" soon rise faster than all future entry, whose log-odds y fall, can undo."""
    t, orbit = case.times, solve(case)
    (y, dy), (z, dz) = (s[:, a] - s[:, 1 - a] for a, s in enumerate(orbit.scores))
    yield at_least(z[:1], 1, "log-odds of fighting, at the first time")
    yield at_most(dy[:1], 0, "growth of the log-odds of entering, at the first time")
    tanh = 1 - 2 / (1 + np.exp(z[:1]))
    surplus = dz[:1] - np.exp(y[:1]) * np.sqrt(case.rates[0] * np.pi / abs(tanh))
    yield at_least(surplus, np.sqrt(case.rates[0]), "growth that entry cannot undo")
    yield at_least(dz, surplus, "growth of the log-odds of fighting")
    yield at_least(z[1:], z[:1] + surplus * (t[1:] - t[:1]), "log-odds of fighting")


@theorem(
    given=partial(ladder, weak_first=True),
    source=f"{PAPER}, Remark 3 after Theorem 4.3",
    formula=r"-\log x_{ka}(t) \geq E_{ka}(t) \to \infty, \quad E_{ka}(t) = H(p) + L(0)"
    r" + \frac{\lambda_k D(x(0))}{e} \frac{t^n - (t - \tau)_+^n}{n!} \ \mathrm{in\ the\ weak\ round}",
)
def dekel_fudenberg(case: Case, solve: Solver) -> Bounds:
    """From an interior rest state and for n >= 2, the dynamics remove the weakly dominated actions and then all that
    are iteratively strictly dominated: the procedure of Dekel and Fudenberg."""
    yield from map(assume, (case.derivatives is None, case.order >= 2))
    curves = envelopes(case, case.eliminations)
    yield from (assume(e.gap >= -rounding(case, e.player) if e.round == WEAK_ROUND else e.gap > 0) for e in curves)
    yield from above_envelopes(case, solve(case), curves)


@theorem(
    given=games.dominated_equilibrium,
    source=f"{PAPER}, Remark 5 after Theorem 4.3",
    formula=r"D_{KL}(q_k \| x_k(t)) \geq q_{ka} E_{ka}(t) - H(q_k) \to \infty",
)
def equilibria_repel(case: Case, solve: Solver) -> Bounds:
    """A Nash equilibrium q that uses a weakly dominated action a repels interior orbits that start at rest near it.
    They diverge from q, and after a known time the share of a, which is at least 1/2 at q, stays below 1/4."""
    t, q = case.times, case.equilibrium
    yield from never_worse(case)
    yield from map(assume, (case.derivatives is None, case.order >= 2))
    for j in case.players:
        u = payoff_vector(case.payoffs, j, q)
        yield assume(largest(u) <= dot(q[j], u) + rounding(case, j))
    [e], orbit = envelopes(case, case.eliminations), solve(case)
    own, log_x = q[e.player], orbit.log_x[e.player]
    yield from above_envelopes(case, orbit, [e])
    yield at_least(kl_divergence(own, log_x), own[e.action] * e(t) - entropy(own), "divergence from the equilibrium")
    yield at_most(orbit.x[e.player][e.action], 1 / 4, "share of the dominated action", where=t >= deadline([e], 1 / 4))


@theorem(
    given=games.lasting_evidence,
    source=f"{PAPER}, Proposition 4.4, (4.14)",
    formula=r"D_{KL}(q \| x_k(t)) \geq H(p) - H(q) + P(t) + \epsilon \lambda_k D(a_{-k}) \frac{t^n}{n!}",
)
def persistent_evidence(case: Case, solve: Solver) -> Bounds:
    """If a profile against which p beats a weakly dominated q keeps probability eps, then q dies out like exp(-t^n), as
    if strictly dominated. This holds at every order, and with any bias of q's player."""
    k, t, d = case.k, case.times, case.p - case.q
    yield from never_worse(case)

    def least_share(j: int, action: int) -> Array:
        """Up to time t. A dominant action keeps its initial share."""
        table = own_axis_first(case.payoffs, j)
        return case.x0[j][action] * np.exp(-push(case, j, largest(table - table[action]), t))

    eps = prod(map(least_share, opponents(case.players, k), case.telling))
    least, log_x = (
        drift(case, k, d, t) + push(case, k, eps * gaps(case.payoffs, k, d)[case.telling], t),
        solve(case).log_x,
    )
    yield at_least(dot(d, log_x[k]), least, "log-odds of p over q")
    yield at_least(
        kl_divergence(case.q, log_x[k]), entropy(case.p) - entropy(case.q) + least, "divergence of play from q"
    )
