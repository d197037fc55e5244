"""Each planted hypothesis, confirmed without gdcheck's own game theory."""

import functools

import numpy as np
import pytest
from scipy.optimize import linprog

from gdcheck import PowerKernel, generators, payoff_vector
from tests.generators.sampling import SOURCES, in_bulk, through_hypothesis

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
every_source = pytest.mark.parametrize("source", SOURCES)


def table(case, k):
    """Player k's payoffs, [own action, opponents' profile], without a shift and at unit scale."""
    rows = np.moveaxis(case.payoffs[k], k, 0).reshape(len(case.x0[k]), -1)
    return (rows - rows[0]) / 2.0 ** np.frexp(np.ptp(rows, axis=0).max())[1]


def best_worst_gain(rows, q):
    """The largest e such that some mixture beats q by e against every profile."""
    m, profiles = rows.shape
    bounds = [(0, 1)] * m + [(None, None)]
    return -linprog([0] * m + [-1], np.c_[-rows.T, np.ones(profiles)], -q @ rows, [[1] * m + [0]], [1], bounds).fun


def best_total_gain(rows, q):
    """The most that a mixture which is never worse than q gains over all profiles."""
    return -linprog(-rows.sum(axis=1), -rows.T, -q @ rows, [[1] * len(rows)], [1]).fun - q @ rows.sum(axis=1)


def gap(case):
    return (case.p - case.q) @ table(case, case.k)


def assert_on_simplex(*vectors):
    assert all(x.min() >= 0 and abs(x.sum() - 1) < 1e-15 for x in vectors)


@every_source
def test_strictly_dominated(source):
    for case in source(generators.strictly_dominated):
        assert_on_simplex(case.p, case.q, *case.x0)
        assert best_worst_gain(table(case, case.k), case.q) > 0.99 * gap(case).min() > 0


@every_source
def test_weakly_dominated_with_opponents_at_rest(source):
    for case in source(generators.weakly_dominated):
        assert_on_simplex(case.p, case.q, *case.x0)
        assert gap(case).min() == 0 and best_total_gain(table(case, case.k), case.q) > 0.99 * gap(case).sum() > 0
        assert case.order >= 2 and not any(y.any() for k, y in enumerate(case.derivatives) if k != case.k)


def test_pure_strategies_on_request():
    for generator in (generators.strictly_dominated, generators.weakly_dominated):
        for case in in_bulk(functools.partial(generator, mixed_p=False, mixed_q=False), 10):
            assert case.p.max() == case.q.max() == 1


@every_source
def test_a_strict_equilibrium_stays_best_throughout_its_neighbourhood(source):
    for case in source(generators.strict_equilibrium):
        assert 0 < case.eps < 1
        for k, action in enumerate(case.equilibrium):
            assert case.x0[k][action] > 1 - case.eps and case.x0[k].min() > 0
            # Payoffs are multilinear, so the corners of the neighbourhood decide.
            payoffs = np.moveaxis(case.payoffs[k], k, 0)
            payoffs = payoffs[action] - np.delete(payoffs, action, axis=0)
            for axis, other in enumerate(np.delete(case.equilibrium, k), 1):
                payoffs = case.eps * payoffs + (1 - case.eps) * payoffs.take([other], axis)
            assert payoffs.min() > 0


@every_source
def test_zero_sum_and_potential_games(source):
    assert not any(game[0].sum(axis=0).any() for game in source(generators.zero_sum_game))
    for (payoffs, _), potential in source(generators.potential_game):
        assert not any(np.diff(own + potential, axis=k).any() for k, own in enumerate(payoffs))


@every_source
def test_inertial_starts_are_interior_and_tangent(source):
    for case in source(generators.inertial):
        assert_on_simplex(*case.x0)
        assert all(x.min() > 0 and abs(v.sum()) <= 1e-13 * abs(v).sum() for x, v in zip(case.x0, case.velocity))


def boundary_is_infinitely_far(kernel):
    return kernel.p >= 2 if isinstance(kernel, PowerKernel) else kernel.s <= 1


@every_source
@pytest.mark.parametrize(("families", "expected"), [(generators.WELL_POSED, True), (generators.ILL_POSED, False)])
def test_kernels_lie_on_the_side_that_was_asked_for(source, families, expected):
    kernels = source(functools.partial(generators.draw_kernel, families=families))
    assert {boundary_is_infinitely_far(kernel) for kernel in kernels} == {expected}


plenty = pytest.mark.parametrize(
    "source", [lambda g: in_bulk(g, 100), lambda g: through_hypothesis(g, 300)], ids=["bulk", "hypothesis"]
)


def assert_drawn(cases, **kinds):
    """Each kind is at least 1% of the sample. The rarest, everybody at rest, is about 3% of what is drawn."""
    shares = {name: np.mean([bool(is_kind(case)) for case in cases]) for name, is_kind in kinds.items()}
    assert min(shares.values()) >= 0.01, shares


@plenty
def test_games_and_starts_have_the_advertised_variety(source):
    cases = source(generators.higher_order)
    assert {len(case.x0) for case in cases} >= {2, 3, 4} and {case.order for case in cases} >= {1, 2, 3, 4}
    assert {m for case in cases for m in case.sizes} >= {2, 3, 4, 5, 6}
    assert np.mean([np.ptp(case.payoffs) == 0 for case in cases]) < 0.25
    assert_drawn(
        cases,
        not_square=lambda c: len(set(c.sizes)) > 1,
        ties=lambda c: np.ptp(c.payoffs) > 0 and (np.diff(c.payoffs[0], axis=0) == 0).any(),
        no_ties=lambda c: len(np.unique(c.payoffs)) == c.payoffs.size,
        negative=lambda c: c.payoffs.max() < 0,
        shifted=lambda c: abs(c.payoffs).min() > 5 * np.ptp(c.payoffs) > 0,
        small=lambda c: 0 < np.ptp(c.payoffs) < 0.05,
        large=lambda c: np.ptp(c.payoffs) > 1000,
        interior=lambda c: min(map(min, c.x0)) > 0.01,
        near_a_face=lambda c: min(map(min, c.x0)) < 1e-20,
        at_rest=lambda c: c.order > 1 and not any(y.any() for y in c.derivatives),
        biased=lambda c: c.order > 1 and all(y.any() for y in c.derivatives),
        unequal_rates=lambda c: np.ptp(c.dynamics.rates) > 0,
    )


@plenty
def test_inertial_cases_have_the_advertised_variety(source):
    def parameters(case):
        return [getattr(kernel, "p", None) or 3 - kernel.s for kernel in case.kernels]  # the boundary is at 2

    assert_drawn(
        source(generators.inertial),
        log_barrier=lambda c: getattr(c.kernels[0], "p", 0) == 2,
        shahshahani=lambda c: getattr(c.kernels[0], "p", 0) == 1,
        logarithmic=lambda c: hasattr(c.kernels[0], "s"),
        just_ill_posed=lambda c: any(1.9 < p < 2 for p in parameters(c)),
        just_well_posed=lambda c: any(2 < p < 2.1 for p in parameters(c)),
        mixed_kernels=lambda c: len(set(parameters(c))) > 1,
        frictionless=lambda c: not c.dynamics.friction.any(),
        damped=lambda c: c.dynamics.friction.all(),
        at_rest=lambda c: not c.velocity[0].any(),
        moving=lambda c: c.velocity[0].any(),
    )


@plenty
def test_the_tight_cases_are_drawn(source):
    assert_drawn(
        source(generators.strictly_dominated),
        constant_gap=lambda c: np.ptp(gap(c)) == 0,
        varying_gap=lambda c: np.ptp(gap(c)) > 0,
        mixed_q=lambda c: c.q.max() < 1,
        only_a_mixture_dominates=lambda c: (table(c, c.k) - c.q @ table(c, c.k)).min(axis=1).max() <= 0,
        not_the_first_action=lambda c: c.q[0] == 0 and c.k > 0,
    )
    assert_drawn(
        source(generators.weakly_dominated),
        one_profile_of_evidence=lambda c: (gap(c) > 0).sum() == 1 < len(gap(c)) - 1,
        not_strictly=lambda c: not (table(c, c.k) - c.q @ table(c, c.k) > 0).any(axis=0).all(),
    )
    assert_drawn(
        source(generators.strict_equilibrium),
        at_the_edge=lambda c: 1 - c.x0[0][c.equilibrium[0]] > 0.99 * c.eps,
        constant_losses=lambda c: not np.ptp(table(c, 0), axis=1).any(),
        biased=lambda c: c.order > 1 and c.derivatives[0].any(),
    )


@every_source
def test_symmetric_games(source):
    for payoffs, _ in source(functools.partial(generators.symmetric_game, players=[2, 3])):
        np.testing.assert_array_equal(payoffs[0], payoffs[1].swapaxes(0, 1))
        np.testing.assert_array_equal(payoffs[0], payoffs[-1].swapaxes(0, -1))


@every_source
@pytest.mark.parametrize("players", [1, 3])
def test_stable_games(source, players):
    rng, forms = np.random.default_rng(0), []
    for game in source(functools.partial(generators.stable_game, players=players)):
        table = getattr(game, "matrix", game)
        x, y = ([rng.dirichlet(np.ones(m)) for m in table.shape[1:]] for _ in range(2))
        form = sum((y[k] - x[k]) @ (payoff_vector(game, k, y) - payoff_vector(game, k, x)) for k in range(players))
        forms.append(form / (np.abs(table).max() or 1))
    assert max(forms) < 1e-14 and (min(forms) < -1e-3) == (players == 1)


@every_source
def test_congestion_games(source):
    for game in source(generators.congestion_game):
        assert game.costs.min() >= 0 and set(game.routes.flat) <= {0, 1} and game.routes.any(axis=1).all()
    for payoffs in source(functools.partial(generators.congestion_game, players=2, actions=[2, 3])):
        # A potential game's players see the same mixed differences, and nobody likes company.
        np.testing.assert_allclose(*np.diff(np.diff(payoffs, axis=1), axis=2), atol=1e-9 * np.abs(payoffs).max())
        assert (payoffs[0].diagonal()[:, None] <= payoffs[0]).all()
