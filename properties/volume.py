"""Propositions 5.4 and 6.3 and Theorem 5.5 of *Higher Order Game Dynamics*: the flow preserves volume."""

from functools import partial
from math import comb
from typing import Any

import numpy as np

from gdcheck import Bound, Bounds, Case, Solver, assume, at_least, at_most, equal, payoff_vector, theorem
from gdcheck.generators import ORDERS
from gdcheck.maths import Array, Operand, determinant, dot, kl_divergence, largest, maximum, norm, stack, total
from gdcheck_properties import _volume
from gdcheck_properties._folk import pace, responding
from gdcheck_properties._volume import flow_jacobian, payoff_adjusted, responsive_flow, short_flow, wavy

DIFFERENCES = 1e-6  # the error allowed to central differences
JACOBIAN = r"\det \frac{\partial (z, \dot z, \ldots, z^{(n-1)})(t)}{\partial (z, \dot z, \ldots, z^{(n-1)})(0)}"
DENSITY = (
    r"\det \frac{\partial (x, \dot x, \ldots, x^{(n-1)})(t)}{\partial (x, \dot x, \ldots, x^{(n-1)})(0)}"
    r" = \prod_{k,a} \left( \frac{x_{ka}(t)}{x_{ka}(0)} \right)^n"
)
STRETCH = r"\prod_i |D\Phi_t(q) \, e_i| \geq 1"


def volume_grows_by(factor: Operand, case: Case, solve: Solver, response: Any = None) -> Bound:
    growth = determinant(flow_jacobian(case, solve, response))
    return equal(growth, factor, "determinant of the flow's Jacobian", error=DIFFERENCES)


def density_is_invariant(case: Case, solve: Solver, response: Any = None) -> Bound:
    volume = _volume.weighted_share_volume(case, solve, response)
    return equal(volume[1:] / volume[:1], 1, "growth of the weighted volume", error=DIFFERENCES)


def some_direction_is_not_contracted(case: Case, solve: Solver, response: Any = None) -> Bound:
    stretch = np.log(norm(flow_jacobian(case, solve, response))).sum(axis=0)
    return at_least(stretch, 0, "sum of the log stretches of the coordinate directions", error=DIFFERENCES)


@theorem(given=short_flow, source="Higher Order Game Dynamics, Proposition 5.4", formula=JACOBIAN + " = 1")
def scores(case: Case, solve: Solver) -> Bound:
    """The flow preserves volume in the relative scores and their derivatives."""
    return volume_grows_by(1, case, solve)


@theorem(given=partial(short_flow, reach=1), source="Higher Order Game Dynamics, Proposition 5.4", formula=DENSITY)
def shares(case: Case, solve: Solver) -> Bound:
    """In the shares and their derivatives, the flow preserves the volume whose density is the product of all x^-n."""
    return density_is_invariant(case, solve)


@theorem(given=_volume.at_mixed_equilibrium, source="Higher Order Game Dynamics, Theorem 5.5", formula=STRETCH)
def no_attractor(case: Case, solve: Solver) -> Bound:
    """A mixed restricted equilibrium does not draw in the states around it, even on its own face: the stretches of the
    coordinate directions multiply to at least 1.
    """
    return some_direction_is_not_contracted(case, solve)


@theorem(
    given=_volume.with_sample,
    source="Higher Order Game Dynamics, Theorem 5.5",
    formula=r"\mathrm{vol}(B_1 \cap \Phi_t^{-1} B_{1/4}) \leq 4^{-d} \, \mathrm{vol}(B_1)",
)
def counting(case: Case, solve: Solver) -> Bound:
    """Of the states in a box of dimension d around a mixed equilibrium, at most the fraction 4^-d is later in the box a
    quarter as wide. A random sample is counted, with an allowance that chance exceeds less than once in 10^15 times.
    """
    d, size = case.sample.shape[:2]
    allowed = sum(comb(size, j) * 4.0 ** (-d * j) > 1e-15 for j in range(1, size + 1))
    ends = _volume.states(_volume.neighbours(case, solve, case.sample))[:, :, 1:]
    centre = _volume.states([stack(case.jet(k))[:, support] for k, support in enumerate(_volume.supports(case))])
    inside = (abs(ends - centre[:, None]) <= 1 / 4).all(axis=0).sum(axis=0)
    return at_most(inside + 0 * ends[0, 0], allowed, "sampled states in the small box")


@theorem(
    given=_volume.with_fastest_mode,
    source="Higher Order Game Dynamics, Theorem 5.5 and the end of Section 6",
    formula=r"A v = \gamma^n v \ \Rightarrow \ \delta z(t) = \mathrm{Re}(v e^{\gamma t}),"
    r" \quad \mathrm{Re} \, \gamma \geq 0, \quad d \, (2d)^n (\mathrm{Re} \, \gamma)^{2n} \geq |\mathrm{tr} A^2|"
    r" \ (n \geq 2)",
)
def instability(case: Case, solve: Solver) -> Bounds:
    """Near a mixed equilibrium, perturbations grow like exp(gamma t), for the n-th roots gamma of the eigenvalues of a
    matrix A of trace zero. One of them does not decay, and from order 2 one grows, unless A is nilpotent.
    """
    n, end, (growth, turning) = case.order, case.times[-1:], case.exponent
    slowness = 1 / maximum(pace(case), 1e-30)  # the unit of time, so that rounding errors are of one size
    matrix, modes = _volume.linearisation(case) * slowness**n, [case.mode]
    for _ in range(n):  # gamma^r v, as its real and imaginary parts
        real, imaginary = modes[-1]
        modes.append((growth * real - turning * imaginary, growth * imaginary + turning * real))
    for v, image in zip(case.mode, modes[n]):
        yield assume(largest(abs(dot(v, matrix.swapaxes(0, 1)) - image * slowness**n)) <= 1e-10)
    players = np.cumsum([len(support) - 1 for support in _volume.supports(case)])[:-1]

    def state(part: int) -> Array:
        jet = stack([mode[part] * end**r for r, mode in enumerate(modes[:n])])
        return np.concatenate([row for own in np.split(jet, players, axis=1) for row in own])[:, None]

    expected = np.exp(growth * end) * (state(0) * np.cos(turning * end) - state(1) * np.sin(turning * end))
    perturbation = _volume.stretched(case, solve, state(0))
    yield equal(perturbation, expected, "perturbation", scale=largest(abs(expected)), error=DIFFERENCES)
    yield at_least(growth * slowness, 0, "largest real part of an exponent", scale=1)  # the eigenvalue's own error
    if n > 1:
        d, trace = len(matrix), (matrix * matrix.swapaxes(0, 1)).sum(axis=(0, 1))
        yield at_least(d * (2 * d) ** n * (growth * slowness) ** (2 * n), abs(trace), "power of that real part")


@theorem(
    given=partial(responsive_flow, orders=ORDERS[1:]),
    source="Higher Order Game Dynamics, Proposition 6.3",
    formula=JACOBIAN + r" = 1, \quad y^{(n)} = w(x), \ n \geq 2",
)
def imitative(case: Case, solve: Solver) -> Bound:
    """From order 2, the flow preserves volume in the scores whatever smooth observable w(x) drives them."""
    return volume_grows_by(1, case, solve, wavy)


@theorem(
    given=partial(responsive_flow, orders=ORDERS[1:], reach=1),
    source="Higher Order Game Dynamics, Proposition 6.3",
    formula=DENSITY,
)
def imitative_shares(case: Case, solve: Solver) -> Bound:
    """From order 2, every smooth imitative dynamics preserves the volume in shares whose density is prod x^-n."""
    return density_is_invariant(case, solve, wavy)


@theorem(given=_volume.crowded_equilibrium, source="Higher Order Game Dynamics, Proposition 6.3", formula=STRETCH)
def imitative_no_attractor(case: Case, solve: Solver) -> Bound:
    """From order 2, a mixed rest point does not draw in the states around it, even if crowded actions are penalised."""
    return some_direction_is_not_contracted(case, solve, _volume.crowded)


@theorem(
    given=partial(responsive_flow, orders=(1,)),
    source="Higher Order Game Dynamics, remark after Proposition 6.3 (corrected)",
    formula=r"\frac{\partial w_k}{\partial x_k} = 0 \ \Rightarrow \ \det \frac{\partial z(t)}{\partial z(0)} = 1",
)
def first_order(case: Case, solve: Solver) -> Bound:
    """At order 1 volume is preserved if each player's observables depend on none of that player's own shares."""
    return volume_grows_by(1, case, solve, _volume.wavy_in_payoffs)


@theorem(
    given=_volume.short_flow_of_one_population,
    source="Higher Order Game Dynamics, remark after Proposition 6.3",
    formula=r"\log \det D\Phi_t = \lambda \int_0^t \sum_a x_a (U_{aa} - (Ux)_a)"
    r" \ \mathrm{if} \ n = 1, \ \mathrm{else} \ 0",
)
def one_population(case: Case, solve: Solver) -> Bound:
    """In one population the dynamics change volume at order 1, at a known rate, and preserve it from order 2."""
    if case.order > 1:
        return volume_grows_by(1, case, solve)
    diagonal = stack([row[a] for a, row in enumerate(case.payoffs.matrix)])
    [divergence] = solve(case, lambda now: [dot(now.x[0], diagonal - payoff_vector(case.payoffs, 0, now.x))]).integrals
    return volume_grows_by(np.exp(case.rates[0] * divergence), case, solve)


@theorem(
    given=partial(responsive_flow, reach=4),
    source="Higher Order Game Dynamics, last paragraph of Section 6",
    formula=r"\log \det D\Phi_t = -\int_0^t \sum_k \lambda_k \frac{\mathrm{Var}_{x_k} u_k}{(x_k \cdot u_k)^2}"
    r" \ \mathrm{if} \ n = 1, \ \mathrm{else} \ 0",
)
def maynard_smith(case: Case, solve: Solver) -> Bound:
    """Maynard Smith's dynamics, which divide payoffs by their mean, lose volume at order 1 but not from order 2."""
    if case.order > 1:
        return volume_grows_by(1, case, solve, payoff_adjusted)
    adjusted = responding(case, payoff_adjusted(case))

    def variances(now: Any) -> list[Array]:
        fitness = [case.unit + payoff_vector(adjusted.payoffs, k, now.x) for k in case.players]
        return [dot(x, (u / dot(x, u) - 1) ** 2) for x, u in zip(now.x, fitness)]

    loss = case.unit * sum(rate * total for rate, total in zip(case.rates, solve(adjusted, variances).integrals))
    return volume_grows_by(np.exp(-loss), case, solve, payoff_adjusted)


@theorem(
    given=_volume.pennies,
    source="Higher Order Game Dynamics, last paragraph of Section 6",
    formula=r"\frac{d}{dt} \sum_k \frac{D_{KL}(q_k \| x_k)}{\lambda_k} = -\frac{2 v^2}{c^2 - v^2},"
    r" \quad x_k \cdot u_k = c \pm v",
)
def maynard_smith_pennies(case: Case, solve: Solver) -> Bounds:
    """At order 1, Maynard Smith's dynamics approach the mixed equilibrium of matching pennies: the divergence from it
    falls whenever a player is ahead on average.
    """

    def fall(now: Any) -> list[Array]:
        v = case.stake * (now.x[0][0] - now.x[0][1]) * (now.x[1][0] - now.x[1][1])
        return [case.unit * 2 * v**2 / ((case.unit + case.stake) ** 2 - v**2)]

    def divergence(log_x: list[Array]) -> Array:
        return total(kl_divergence(0 * x + 1 / 2, own) / rate for x, own, rate in zip(case.x0, log_x, case.rates))

    yield assume(case.order == 1)
    orbit = solve(responding(case, payoff_adjusted(case)), fall)
    now = divergence(orbit.log_x)
    yield equal(now + orbit.integrals[0], divergence(case.log_x0), "divergence from the equilibrium, plus its fall")
    yield at_most(now[1:], now[:-1], "divergence from the equilibrium")
