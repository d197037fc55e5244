"""Realistic mistakes in the dynamics, each as a change to the case that the real solver is then given."""

from dataclasses import dataclass, replace
from functools import partial
from math import factorial

import numpy as np

from gdcheck import HigherOrder, Inertial, OnePopulation, PowerKernel, Solver
from gdcheck.maths import dot, softmax

WRONG = {}


@dataclass(frozen=True)
class WrongSolver(Solver):
    mistake: object = None

    def __call__(self, case, *arguments, **options):
        orbit = super().__call__(self.mistake(case), *arguments, **options)
        if "scores" in orbit.quantities:  # as many derivatives as were asked for
            orbit.quantities["scores"] = [np.concatenate([jet, 0 * jet[:1]])[: case.order] for jet in orbit.scores]
        return replace(orbit, times=case.times)

    def rate(self, case, f, n=1):
        return wrong_rate(super().rate, self.mistake, case, f, n)


def wrong_rate(rate, mistake, case, f, n=1):
    """A rate reads no times, so a doubled time is put in as the chain rule has it."""
    return rate(mistake(case), f, n) * (2**n if mistake is WRONG["time_doubled"] else 1)


def mistake(*families):
    def register(change):
        WRONG[change.__name__] = lambda case: change(case) if isinstance(case.dynamics, families) else case
        return change

    return register


def with_dynamics(case, cls=None, **changes):
    return case.replace(dynamics=(cls or type(case.dynamics))(**vars(case.dynamics) | changes))


def with_rates(case, change):
    return with_dynamics(case, rates=tuple(change(rate + 0 * case.x0[0][0]) for rate in case.rates))


def with_derivatives(case, change):
    if case.derivatives is None:
        return case
    return case.replace(derivatives=tuple(change(jet, rate) for jet, rate in zip(case.derivatives, case.rates)))


def with_payoffs(case, change):
    if isinstance(case.payoffs, OnePopulation):
        return case.replace(payoffs=OnePopulation(change(case.payoffs.matrix[None])[0]))
    return case.replace(payoffs=change(case.payoffs)) if isinstance(case.payoffs, np.ndarray) else case


def with_field(case, field):
    """`field(right, t, u, *state)` stands in for the right one."""
    parent = type(case.dynamics)
    members = {"field": lambda self, *arguments: field(partial(parent.field, self), *arguments)}
    return with_dynamics(case, type("Wrong", (parent,), members | {"ignores_common_term": True}))


def with_acceleration(case, acceleration):
    return with_dynamics(
        case, type("Wrong", (Inertial,), {"acceleration": staticmethod(acceleration), "ignores_common_term": True})
    )


@mistake(HigherOrder)
def missing_factorial(case):
    return with_rates(
        with_derivatives(case, lambda jet, _: jet / factorial(case.order)), lambda r: r * factorial(case.order)
    )


@mistake(HigherOrder)
def rate_applied_twice(case):
    return with_rates(case, lambda rate: rate**2)


@mistake(HigherOrder)
def rate_ignored(case):
    return with_dynamics(case, rates=1)


@mistake(HigherOrder)
def rate_taken_for_a_temperature(case):
    return with_rates(case, lambda rate: 1 / rate)


@mistake(HigherOrder)
def rate_off_by_one_percent(case):
    return with_rates(case, lambda rate: rate * 0.99)


@mistake(HigherOrder)
def rate_of_the_first_player(case):
    return with_dynamics(case, rates=(case.rates[0],) * len(case.x0))


@mistake(HigherOrder)
def order_one_too_high(case):
    return case.replace(order=case.order + 1)


@mistake(HigherOrder)
def order_one_too_low(case):
    return case.replace(order=max(case.order - 1, 1))


@mistake(HigherOrder)
def bias_ignored(case):
    return case.replace(derivatives=None)


@mistake(HigherOrder)
def bias_not_scaled_by_the_rate(case):
    return with_derivatives(case, lambda jet, rate: jet / rate)


@mistake(HigherOrder)
def derivatives_in_reverse_order(case):
    return with_derivatives(case, lambda jet, _: jet[::-1])


@mistake(HigherOrder)
def response_ignored(case):
    return with_dynamics(case, response=None)


@mistake(HigherOrder)
def payoffs_weighted_by_own_shares(case):
    return with_field(case, lambda right, t, u, s, *rest: right(t, softmax(s) * u, s, *rest))


@mistake(HigherOrder)
def scores_decay(case):
    return with_field(case, lambda right, t, u, s, *rest: right(t, u - s / 16, s, *rest))


@mistake(HigherOrder, Inertial)
def tensor_transposed(case):
    def transposed(payoffs):
        square = payoffs.ndim > 4 and payoffs.shape[1] == payoffs.shape[2]
        return np.concatenate([payoffs[:-1], payoffs[-1:].swapaxes(1, 2)]) if square else payoffs

    return with_payoffs(case, transposed)


@mistake(HigherOrder, Inertial)
def payoffs_of_the_next_player(case):
    return with_payoffs(case, lambda payoffs: np.roll(payoffs, 1, axis=0))


@mistake(HigherOrder, Inertial)
def payoffs_minimised(case):
    return with_field(case, lambda right, t, u, *state: right(t, -u, *state))


@mistake(HigherOrder, Inertial)
def third_player_taken_as_uniform(case):
    if len(case.sizes) < 3:
        return case
    payoffs = case.payoffs.copy()
    for k in case.players:
        payoffs[k] = payoffs[k].mean(axis=tuple(j for j in case.players[2:] if j != k), keepdims=True)
    return case.replace(payoffs=payoffs)


@mistake(HigherOrder, Inertial)
def floor_on_shares(case):
    floored = [x + 1e-9 for x in case.x0]
    return case.replace(x0=tuple(x / x.sum(axis=0) for x in floored))


@mistake(HigherOrder, Inertial)
def time_doubled(case):
    return case.replace(times=2 * case.times)


@mistake(Inertial)
def friction_with_the_wrong_sign(case):
    return with_acceleration(case, lambda frame, u, w, eta: Inertial.acceleration(None, frame, u, w, -eta / 8))


@mistake(Inertial)
def friction_ignored(case):
    return with_dynamics(case, friction=0)


@mistake(Inertial)
def friction_doubled(case):
    return with_dynamics(case, friction=tuple(2 * eta for eta in case.frictions))


@mistake(Inertial)
def velocity_ignored(case):
    return case.replace(velocity=None)


@mistake(Inertial)
def velocity_reversed(case):
    return case.replace(velocity=case.velocity and tuple(-v for v in case.velocity))


@mistake(Inertial)
def power_off_by_one(case):
    return with_dynamics(case, kernel=tuple(PowerKernel(k.p + 1) if hasattr(k, "p") else k for k in case.kernels))


@mistake(Inertial)
def always_shahshahani(case):
    return with_dynamics(case, kernel=PowerKernel(1))


@mistake(Inertial)
def velocity_term_without_its_half(case):
    """As in the second order replicator equation. In w, the extra term is the old one, projected."""

    def acceleration(frame, u, w, eta):
        extra = frame.ddx * w**2 / frame.dx**2
        return Inertial.acceleration(None, frame, u + extra, w, eta)

    return with_acceleration(case, acceleration)


@mistake(Inertial)
def arithmetic_mean_for_the_harmonic(case):
    def acceleration(frame, u, w, eta):
        return frame.dx * (u - u.mean() - dot(frame.ddx, w**2) / dot(frame.dx, frame.dx)) - eta * w

    return with_acceleration(case, acceleration)


@mistake(Inertial)
def constraint_force_missing(case):
    return with_acceleration(
        case, lambda frame, *rest: Inertial.acceleration(None, frame._replace(ddx=0 * frame.ddx), *rest)
    )
