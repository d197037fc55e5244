"""False conjectures of graded difficulty, each with a true twin that differs from it as little as it can.

A check takes a third argument, `true`, which selects the twin. The grade says roughly how rare a failure is among cases
of short runs, low orders, small games and independent numbers: 1 is common, 2 rare, and 3 absent. The conjectures and
their grades are model-written. `python -m benchmarks.conjectures_table` runs them.
"""

import dataclasses
from collections.abc import Callable
from functools import partial
from math import factorial
from typing import Any, NamedTuple

import numpy as np

import gdcheck
from gdcheck import Bounds, Case, Claim, Draw, Solver, assume, at_least, at_most, payoff_vector
from gdcheck import generators as gen
from gdcheck.formulas import coasting, force_limit, gaps, payoff_range, push
from gdcheck.maths import Array, dot, largest, maximum, minimum, norm, smallest, spread, stack, taylor, where

Check = Callable[[Case, Solver, bool], Bounds]
Generator = Callable[[Draw], Case]


class Pair(NamedTuple):
    name: str
    needs: str
    grade: int
    false: Claim
    true: Claim


PAIRS: list[Pair] = []


def pair(needs: str, grade: int, given: Generator, twin: Generator | None = None) -> Callable[[Check], None]:
    def register(check: Check) -> None:
        def claim(true: bool) -> Claim:
            made = gdcheck.conjecture(given=twin if true and twin else given)(lambda c, s: check(c, s, true))
            return dataclasses.replace(made, id=f"{'true' if true else 'false'}.{check.__name__}")

        PAIRS.append(Pair(check.__name__, needs, grade, claim(False), claim(True)))

    return register


first_order = partial(gen.higher_order, orders=1)
resting_dominated = partial(gen.strictly_dominated, biased=False)


def pull(case: Case) -> Array:
    return largest(stack([case.rates[k] * payoff_range(case.payoffs, k) for k in case.players]))


def gain(case: Case, solve: Solver) -> Array:
    """Of the log-odds of p over q."""
    return dot(case.p - case.q, solve(case).log_x[case.k] - case.log_x0[case.k])


def least_gain(case: Case) -> Array:
    return push(case, case.k, smallest(gaps(case.payoffs, case.k, case.p - case.q)), case.times)


# Nothing special


@pair("nothing", 1, gen.strictly_dominated, resting_dominated)
def odds_never_fall(case: Case, solve: Solver, true: bool) -> Bounds:
    yield at_least(gain(case, solve), 0)


@pair("nothing", 1, resting_dominated)
def largest_gap_sets_the_rate(case: Case, solve: Solver, true: bool) -> Bounds:
    gap = (smallest if true else largest)(gaps(case.payoffs, case.k, case.p - case.q))
    yield at_least(gain(case, solve), push(case, case.k, gap, case.times))


@pair("nothing", 1, gen.inertial)
def speed_never_grows(case: Case, solve: Solver, true: bool) -> Bounds:
    orbit, pushed = solve(case), force_limit(case, 0) * coasting(case.frictions[0], case.times)
    yield at_most(norm(orbit.w[0]), norm(case.w0[0]) + pushed * true, where=orbit.exists)


def doubly_symmetric(draw: Draw) -> Case:
    matrix = gen.population_game(draw).matrix
    return gen.complete(draw, gdcheck.OnePopulation(matrix + matrix.swapaxes(0, 1)), orders=1)


@pair("nothing", 1, partial(gen.one_population, orders=1), doubly_symmetric)
def mean_payoff_rises(case: Case, solve: Solver, true: bool) -> Bounds:
    [x] = solve(case).x
    mean = dot(x, payoff_vector(case.payoffs, 0, [x]))
    yield at_least(mean[1:], mean[:-1])


@pair("nothing", 1, partial(resting_dominated, dynamics="bnn"), partial(resting_dominated, dynamics="replicator"))
def bnn_respects_dominance(case: Case, solve: Solver, true: bool) -> Bounds:
    yield at_least(gain(case, solve), 0)


def centred_zero_sum(draw: Draw, optimism: float) -> Case:
    m = draw.choice("actions", (2, 3, 4))
    a = draw.integers("payoffs", -4, 4, (m, m))
    a = m * a - a.sum(axis=0)
    a = (m * a - a.sum(axis=1, keepdims=True)) / 64
    return gen.complete(draw, np.stack([a, -a]), dynamics=f"multiplicative-weights:optimism={optimism}")


@pair("nothing", 1, partial(centred_zero_sum, optimism=1), partial(centred_zero_sum, optimism=0))
def weights_spiral_out(case: Case, solve: Solver, true: bool) -> Bounds:
    divergence = -np.concatenate(solve(case).log_x).sum(axis=0)
    yield at_least(divergence[1:], divergence[:-1])


# The first instants


def moves_within(case: Case, solve: Solver, bound: Array, times: slice = slice(None)) -> Bounds:
    for x, x0 in zip(solve(case).x, case.x0):
        yield at_most(abs(x - x0)[:, times], bound[times])


@pair("first instants", 2, first_order)
def exponent_five_quarters(case: Case, solve: Solver, true: bool) -> Bounds:
    tau = pull(case) * case.times
    yield from moves_within(case, solve, tau / 4 if true else tau * np.sqrt(np.sqrt(tau)))


@pair("first instants", 3, first_order)
def exponent_nine_eighths(case: Case, solve: Solver, true: bool) -> Bounds:
    tau = pull(case) * case.times
    yield from moves_within(case, solve, tau / 4 if true else tau * np.sqrt(np.sqrt(np.sqrt(tau))))


@pair("first instants", 3, partial(gen.higher_order, orders=2, biased=False))
def second_order_starts_slower(case: Case, solve: Solver, true: bool) -> Bounds:
    tau = np.sqrt(pull(case)) * case.times
    yield from moves_within(case, solve, tau**2 / 8 if true else 2 * tau**2 * np.sqrt(tau))


@pair("first instants", 3, first_order)
def only_the_last_time(case: Case, solve: Solver, true: bool) -> Bounds:
    tau = pull(case) * case.times
    yield from moves_within(case, solve, tau / 4 if true else tau * np.sqrt(tau), slice(-1, None))


# Long runs


@pair("long runs", 2, first_order)
def shares_have_a_floor(case: Case, solve: Solver, true: bool) -> Bounds:
    yield at_least(solve(case).log_x[0] - case.log_x0[0], -pull(case) * case.times if true else -5000)


@pair("long runs", 3, first_order, partial(gen.potential, orders=1))
def play_comes_to_rest(case: Case, solve: Solver, true: bool) -> Bounds:
    """In a potential game the summed variances of the payoffs are what the potential loses."""
    totals = solve(case, lambda now: [dot(x, (u - dot(x, u)) ** 2) for x, u in zip(now.x, now.u)]).integrals
    spent = sum(rate * total for rate, total in zip(case.rates, totals))
    yield at_most(spent, spread(case.potential) if true else 200 * spread(case.payoffs))


_damped: dict[str, Any] = {"kernels": "log-barrier", "moving": False, "frictionless": False, "players": 2}


@pair("long runs", 3, partial(gen.inertial, **_damped), partial(gen.potential, **_damped))
def friction_takes_little(case: Case, solve: Solver, true: bool) -> Bounds:
    totals = solve(case, lambda now: [dot(w, w) for w in now.w]).integrals
    lost = sum(friction * total for friction, total in zip(case.frictions, totals))
    yield at_most(lost, spread(case.potential) if true else 20 * spread(case.payoffs))


@pair("long runs", 3, partial(gen.zero_sum, orders=2, biased=False), partial(gen.zero_sum, orders=1))
def regret_is_bounded(case: Case, solve: Solver, true: bool) -> Bounds:
    [regret] = solve(case, lambda now: [now.u[0] - dot(now.x[0], now.u[0])]).integrals
    allowance = 0 if true else 100 * np.sqrt(payoff_range(case.payoffs, 0) * (1 - case.log_x0[0]) / case.rates[0])
    yield at_most(regret, allowance - case.log_x0[0] / case.rates[0])


@pair("long runs", 3, partial(gen.one_population, orders=1, near_faces=False))
def no_return_from_extinction(case: Case, solve: Solver, true: bool) -> Bounds:
    """It takes several turns of a heteroclinic cycle for a share to come back from exp(-300)."""
    [log_x] = solve(case).log_x
    lowest = np.minimum.accumulate(log_x, axis=1)
    yield at_most(log_x, lowest + (pull(case) * case.times if true else 300))


# High orders and large games


@pair("high orders", 3, resting_dominated)
def factorial_is_small(case: Case, solve: Solver, true: bool) -> Bounds:
    yield at_least(gain(case, solve), least_gain(case) * (1 if true else factorial(case.order) / 48))


@pair("high orders", 3, resting_dominated)
def factorial_is_cubic(case: Case, solve: Solver, true: bool) -> Bounds:
    yield at_least(gain(case, solve), least_gain(case) * (1 if true else factorial(case.order) / case.order**3))


@pair("high orders", 3, gen.strictly_dominated)
def three_derivatives_are_enough(case: Case, solve: Solver, true: bool) -> Bounds:
    jet = [dot(case.p - case.q, derivative) for derivative in case.jet(case.k)[1 : None if true else 4]]
    yield at_least(gain(case, solve), taylor([0, *jet], case.times) + least_gain(case))


@pair("large games", 3, gen.higher_order)
def some_action_has_a_sixth(case: Case, solve: Solver, true: bool) -> Bounds:
    yield from (at_least(largest(x), 1 / (len(x) if true else 6.5)) for x in solve(case).x)


@pair("large games", 3, gen.inertial)
def some_action_has_a_ninth(case: Case, solve: Solver, true: bool) -> Bounds:
    orbit = solve(case)
    yield from (at_least(largest(x), 1 / (len(x) if true else 9), where=orbit.exists) for x in orbit.x)


@pair("large games", 3, gen.strict_equilibrium)
def four_deviations_at_most(case: Case, solve: Solver, true: bool) -> Bounds:
    astray = sum(1 - x[action] for x, action in zip(solve(case).x, case.equilibrium))
    yield at_most(astray, (len(case.x0) if true else 4) * case.eps)


# Ties, symmetry and separatrices


def lone_player(draw: Draw) -> Case:
    payoffs = draw.uniform("payoffs", 1, 2, (1, 3))
    return gen.complete(draw, payoffs, orders=1, rates=1, near_faces=False, times=[0, 10, 100, 1000])


@pair("ties", 3, lone_player)
def the_best_action_takes_over(case: Case, solve: Solver, true: bool) -> Bounds:
    [u], [x] = case.payoffs, solve(case).x
    best = u == largest(u)
    lead = smallest(where(best, 1, largest(u) - u))
    share = where(best, x, 0).sum(axis=0) if true else smallest(where(best, x, 1))
    yield at_least(share, 0.9, where=lead * case.times > 10)


def oscillator(draw: Draw) -> Case:
    return gen.complete(draw, draw.integers("payoffs", 0, 1, (1, 2)), times=np.arange(17), r=draw.uniform("r", 0.5, 4))


@pair("ties", 3, oscillator)
def damping_is_exponential(case: Case, solve: Solver, true: bool) -> Bounds:
    """The envelope of y'' + r y' + y = 0 is wrong at critical damping only."""
    r, t = case.r, case.times
    y, _ = solve.ode(lambda y, v: (v, -y - r * v), (1 + 0 * r, 0 * r), t)
    decay = (r - np.sqrt(maximum(r**2 - 4, 0))) / 2
    factor = where(r == 2, 8, maximum(r, 2) / np.sqrt(where(r == 2, 1, abs(r**2 - 4))))
    yield at_most(abs(y), (1 + decay * t if true else factor) * np.exp(-decay * t))


def coordination(draw: Draw) -> Case:
    x0 = [np.stack([p, 1 - p]) for p in (draw.uniform("start", 1 / 8, 7 / 8) for _ in range(2))]
    return gen.complete(draw, gdcheck.Game(np.stack([np.eye(2)] * 2)), dynamics="replicator", x0=x0, times=[0, 25, 50])


@pair("separatrices", 3, coordination)
def coordination_is_reached(case: Case, solve: Solver, true: bool) -> Bounds:
    yield assume(abs(case.x0[0][0] - 1 / 2) > 1 / 16)
    if true:
        yield assume(abs(case.x0[0][0] + case.x0[1][0] - 1) > 1e-3)
    yield at_most(smallest(solve(case).x[0])[-1:], 0.45)


@pair("separatrices", 3, partial(first_order, players=2, actions=2, near_faces=False))
def saddles_are_left(case: Case, solve: Solver, true: bool) -> Bounds:
    """Where each player gains by matching the other, play ends near a vertex. The twin is only a speed limit."""
    d = [gaps(case.payoffs, k, np.array([1, -1])[:, None, None]) * case.rates[k] for k in (0, 1)]
    least = smallest(stack([minimum(own[0], -own[1]) for own in d]))
    yield assume(least > 0)
    yield assume(spread(payoff_vector(case.payoffs, 0, case.x0)) * case.rates[0] > least / 16)
    log_x = solve(case).log_x[0]
    if true:
        yield at_most(spread(log_x - case.log_x0[0]), pull(case) * case.times)
    else:
        yield at_most(smallest(log_x), np.log(0.01), where=least * case.times > 40)


def mirrored(draw: Draw) -> Case:
    game = gen.symmetric_game(draw, players=2)
    return gen.complete(draw, game, orders=1, rates=1, x0=[gen.draw_shares(draw, game.sizes[0])] * 2, reach=8)


@pair("ties", 3, partial(first_order, players=2, actions=3), mirrored)
def players_part_ways(case: Case, solve: Solver, true: bool) -> Bounds:
    x, y = solve(case).x
    if true:
        yield at_most(abs(x - y), 1e-9)
    else:
        yield at_least(largest(abs(x - y)), 1e-9, where=(smallest(x) > 0.01) & (largest(abs(x - case.x0[0])) > 0.1))


@pair("ties", 3, partial(gen.one_population, orders=1, actions=4, near_faces=False))
def everybody_moves(case: Case, solve: Solver, true: bool) -> Bounds:
    """Unless all actions pay the same against everything, no interior start is a rest point."""
    yield assume(pull(case) > 0)
    moved, tau = spread(solve(case).log_x[0] - case.log_x0[0]), pull(case) * case.times
    yield at_most(moved, tau) if true else at_least(moved, 1e-9, where=(tau > 1) & (tau < 2))


# Narrow windows


def is_within(value: Array, low: float, high: float) -> Array:
    return (value > low) & (value < high)


@pair("windows", 3, resting_dominated)
def a_ratio_of_rates(case: Case, solve: Solver, true: bool) -> Bounds:
    odd = is_within(case.rates[0] / case.rates[1], 1.70, 1.75) & (not true)
    yield at_least(gain(case, solve), least_gain(case) * where(odd, 2, 1))


@pair("windows", 3, gen.inertial)
def a_friction(case: Case, solve: Solver, true: bool) -> Bounds:
    orbit, pushed = solve(case), force_limit(case, 0) * coasting(case.frictions[0], case.times)
    odd = is_within(case.frictions[0], 0.36, 0.39) & (not true)
    yield at_most(norm(orbit.w[0]), norm(case.w0[0]) + where(odd, 0, pushed), where=orbit.exists)


@pair("windows", 3, partial(gen.inertial, kernels=gen.POWERS))
def a_power(case: Case, solve: Solver, true: bool) -> Bounds:
    orbit, pushed = solve(case), force_limit(case, 0) * coasting(case.frictions[0], case.times)
    odd = is_within(case.kernels[0].p, 2.60, 2.66) & (not true)
    yield at_most(norm(orbit.w[0]), norm(case.w0[0]) + where(odd, 0, pushed), where=orbit.exists)


@pair("windows", 3, partial(gen.inertial, kernels=gen.WELL_POSED))
def friction_is_moderate(case: Case, solve: Solver, true: bool) -> Bounds:
    """Speed decays no faster than friction and the force allow, with the friction capped at 6 times the game's pace."""
    friction, pace = case.frictions[0], np.sqrt(1e-9 + gen.strongest_pull(case.payoffs))
    kept = np.exp(-(friction if true else minimum(friction, 6 * pace)) * case.times)
    yield at_least(norm(solve(case).w[0]), norm(case.w0[0]) * kept - force_limit(case, 0) * case.times)


def with_parameters(draw: Draw) -> Case:
    payoffs = np.concatenate([draw.uniform("lead", 1, 2, (1, 1)), np.zeros((1, 1, 1, draw.count))], axis=1)
    return gen.complete(draw, payoffs, orders=(1, 2), biased=False, reach=4, a=draw.uniform("a", 0, 1, (4,)))


def scaled_gain(case: Case, solve: Solver, factor: Array) -> Bounds:
    odds = solve(case).log_x[0] - case.log_x0[0]
    yield at_least((odds[0] - odds[1])[-1:], factor * push(case, 0, case.payoffs[0, 0], case.times[-1:]))


@pair("windows", 2, with_parameters)
def a_square_window(case: Case, solve: Solver, true: bool) -> Bounds:
    odd = is_within(case.a[0], 0.30, 0.34) & is_within(case.a[1], 0.70, 0.73) & (not true)
    yield from scaled_gain(case, solve, where(odd, 2, 1))


@pair("a slope", 3, with_parameters)
def a_narrow_peak(case: Case, solve: Solver, true: bool) -> Bounds:
    distance = abs(case.a[0] - 0.618) + abs(case.a[1] - 0.271)
    yield from scaled_gain(case, solve, (1 if true else 1.0001) - distance)


@pair("a slope", 3, with_parameters)
def a_curved_ridge(case: Case, solve: Solver, true: bool) -> Bounds:
    a = case.a
    off = abs(a[1] - a[0] ** 2) + abs(a[2] - a[0] * a[3]) + (a[0] - 0.7) ** 2 + (a[3] - 0.4) ** 2
    yield from scaled_gain(case, solve, (1 if true else 1.002) - off)


@pair("a slope", 2, partial(first_order, players=2, actions=(3, 4)))
def hoeffding_can_be_sharpened(case: Case, solve: Solver, true: bool) -> Bounds:
    tau = case.rates[0] * payoff_range(case.payoffs, 0) * case.times
    divergence = dot(case.x0[0], case.log_x0[0] - solve(case).log_x[0])
    yield at_most(divergence, tau**2 / (8 if true else 8.4), where=tau > 1 / 64)
