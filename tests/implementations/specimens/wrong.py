"""One mistake each. WRONG gives the kind of mistake, and each of its keys is a target: wrong.py:KEY."""

from itertools import count
from math import factorial

import numpy as np

from . import builders as b
from .builders import variant

HIGHER, INERTIAL = b.in_scores(), b.inertial()
FIRST = variant(HIGHER, takes=[])
CALLS = count()


def transposed(payoffs, player):
    """One player's tensor with its first two axes swapped, where the shape lets that go unnoticed."""
    payoffs = payoffs.copy()
    if len(payoffs) > 1 and payoffs.shape[1] == payoffs.shape[2]:
        payoffs[player] = payoffs[player].swapaxes(0, 1).copy()
    return payoffs


def reshaped(c):
    """Player 2's matrix is stored transposed, and reshaped rather than transposed back."""
    return np.array([c.payoffs[0], c.payoffs[1].T.reshape(c.payoffs[1].shape)])


def third_player_uniform(payoffs, x):
    return b.payoff_vectors(payoffs, [b.normalise(np.ones_like(p)) if k == 2 else p for k, p in enumerate(x)])


def floored(shares, floor):
    return [b.normalise(np.maximum(x, floor)) for x in shares]


def each_derivative(change):
    return variant(HIGHER, derivatives=lambda c: [change(d, rate) for d, rate in zip(c.derivatives, c.rates)])


def factorials(derivatives):
    return np.array([factorial(r + 1) for r in range(len(derivatives))]).reshape(-1, 1)


def at_order(order):
    def derivatives(c):
        return [np.vstack([d, 0 * x])[: order(c) - 1] for d, x in zip(c.derivatives, c.x0)]

    return variant(HIGHER, order=order, derivatives=derivatives)


def maynard_smith(x, u):
    return b.replicator(x, u) / max(abs(x @ u), 0.1)


def with_mutation(x, u):
    return b.replicator(x, u) + 1e-3 * (1 / len(x) - x)


def hold_last_row(shares, c):
    return [np.where(np.isnan(x), x[~np.isnan(x[:, 0])][-1], x) for x in shares]


_BY_KIND = {
    "time scaled": {
        "rate_one_percent_high": variant(HIGHER, rates=lambda c: 1.01 * c.rates),
        "first_order_one_percent_slow": variant(FIRST, payoffs=lambda c: 0.99 * c.payoffs),
        "time_doubled": variant(HIGHER, times=lambda c: 2 * c.times),
        "inertial_one_percent_strong": variant(INERTIAL, payoffs=lambda c: 1.01 * c.payoffs),
        "field_one_percent_fast": b.as_field(lambda x, u: 1.01 * b.replicator(x, u)),
        "one_population_half_speed": b.one_population(speed=0.5),
    },
    "transposed": {
        "second_player_transposed": variant(FIRST, payoffs=lambda c: transposed(c.payoffs, -1)),
        "first_player_transposed": variant(HIGHER, payoffs=lambda c: transposed(c.payoffs, 0)),
        "field_transposed": b.as_field(pay=lambda u, x: b.payoff_vectors(transposed(u, -1), x)),
        "one_population_transposed": lambda x, matrix: b.replicator(x, x @ matrix),
    },
    "only some cases": {
        "third_player_taken_as_uniform": b.in_scores(pay=third_player_uniform),
        "three_players_rate": variant(HIGHER, when=lambda c: len(c.x0) == 3, rates=lambda c: 1.05 * c.rates),
        "order_three_rate": variant(HIGHER, when=lambda c: c.order == 3, rates=lambda c: 1.05 * c.rates),
        "non_square_reshaped": variant(
            FIRST, when=lambda c: len(c.x0) == 2 and len(c.x0[0]) != len(c.x0[1]), payoffs=reshaped
        ),
    },
    "rates": {
        "rates_ignored": variant(HIGHER, rates=lambda c: None),
        "rates_applied_twice": variant(HIGHER, rates=lambda c: c.rates**2),
        "rates_of_the_wrong_player": variant(HIGHER, rates=lambda c: np.roll(c.rates, 1)),
        "first_rate_for_all": variant(HIGHER, rates=lambda c: np.full_like(c.rates, c.rates[0])),
        "rates_as_temperatures": variant(HIGHER, rates=lambda c: 1 / c.rates),
    },
    "derivatives": {
        "derivatives_ignored": each_derivative(lambda d, rate: 0 * d),
        "derivatives_not_scaled_by_rate": each_derivative(lambda d, rate: d / rate),
        "derivatives_reversed": each_derivative(lambda d, rate: d[::-1]),
        "derivatives_negated": each_derivative(lambda d, rate: -d),
        "only_first_derivative": each_derivative(lambda d, rate: d * (factorials(d) == 1)),
    },
    "factorial": {
        "derivatives_without_factorial": each_derivative(lambda d, rate: d * factorials(d)),
        "payoffs_without_factorial": variant(HIGHER, payoffs=lambda c: c.payoffs * factorial(c.order)),
    },
    "order": {
        "order_ignored": at_order(lambda c: 1),
        "order_one_too_high": at_order(lambda c: c.order + 1),
        "order_at_most_two": at_order(lambda c: min(c.order, 2)),
    },
    "floor": {
        "output_floored": variant(FIRST, after=lambda shares, c: floored(shares, 1e-3)),
        "zero_share_revived": variant(HIGHER, x0=lambda c: [b.normalise(x + 1e-9 * (x == 0)) for x in c.x0]),
        "start_floored": variant(FIRST, x0=lambda c: [b.normalise(np.maximum(x, 1e-4 * (x > 0))) for x in c.x0]),
    },
    "mutation": {"mutation": b.in_shares(law=with_mutation), "field_mutation": b.as_field(with_mutation)},
    "payoffs altered": {
        "payoffs_clipped": variant(HIGHER, payoffs=lambda c: c.payoffs.clip(-10, 10)),
        "payoffs_absolute": variant(FIRST, payoffs=lambda c: abs(c.payoffs)),
        "payoffs_float16": variant(FIRST, payoffs=lambda c: c.payoffs.astype(np.float16).astype(float)),
        "payoffs_truncated": variant(HIGHER, payoffs=lambda c: np.trunc(c.payoffs)),
        "payoffs_negated": variant(FIRST, payoffs=lambda c: -c.payoffs),
        "zero_sum_assumed": variant(
            FIRST, when=lambda c: len(c.x0) == 2, payoffs=lambda c: np.array([c.payoffs[0], -c.payoffs[0]])
        ),
    },
    "time grid": {
        "uniform_grid_assumed": variant(HIGHER, times=lambda c: np.linspace(0, c.times[-1], len(c.times))),
        "one_step_late": variant(FIRST, after=lambda shares, c: [np.vstack([x[:1], x[:-1]]) for x in shares]),
    },
    "state kept": {"drifts_between_calls": variant(FIRST, payoffs=lambda c: c.payoffs * (1 + next(CALLS) % 7 / 50))},
    "other dynamics": {
        "maynard_smith": b.in_shares(law=maynard_smith),
        "field_unweighted_mean": b.as_field(lambda x, u: x * (u - u.mean())),
    },
    "friction": {
        "friction_negated": variant(INERTIAL, friction=lambda c: -c.friction),
        "friction_halved": variant(INERTIAL, friction=lambda c: c.friction / 2),
        "friction_ignored": variant(INERTIAL, friction=lambda c: 0.0),
    },
    "geometry": {
        "velocity_term_without_half": b.inertial(half=1),
        "arithmetic_mean": b.inertial(mean_power=1),
    },
    "power": {"power_ignored": variant(INERTIAL, power=lambda c: 2.0)},
    "velocity": {
        "velocity_ignored": variant(INERTIAL, velocity=lambda c: None),
        "velocity_halved": variant(INERTIAL, velocity=lambda c: [v / 2 for v in c.velocity]),
    },
    "escape": {
        "bounces_after_escape": b.inertial(bounce=True),
        "frozen_after_escape": variant(INERTIAL, after=hold_last_row),
    },
}
globals().update({name: simulate for group in _BY_KIND.values() for name, simulate in group.items()})
WRONG = {name: kind for kind, group in _BY_KIND.items() for name in group}
