import numpy as np

from gdcheck import Solver, payoff_vector
from gdcheck.formulas import other_actions
from gdcheck_properties._geometry import harmonic_average, metric
from gdcheck_properties._inertial_folk import basin_pull, shortfall
from tests.properties.inertial_samples import batches, margins


def below_average(case, k, x):
    u = payoff_vector(case.payoffs, k, x)
    return harmonic_average(metric(case.kernels[k], x[k]), u) - u


def test_the_worst_action_falls_short_throughout_the_ball():
    rng = np.random.default_rng(0)
    for case in batches("inertial_folk.exit_time"):
        steps = [rng.dirichlet(np.ones(len(q)) / 2, (20, case.count)).transpose(2, 0, 1) - q for q in case.point]
        x = [q + d * np.minimum(case.radius / np.linalg.norm(d, axis=0), 1) for q, d in zip(case.point, steps)]
        assert (below_average(case, case.k, x)[case.worst] >= shortfall(case)(case.radius)).all()


def test_orbits_really_leave_the_ball_by_the_deadline():
    for case in batches("inertial_folk.exit_time"):
        orbit = Solver()(case.replace(times=np.linspace(0, 1, 33)[:, None] * case.times[-1:]))
        distances = [np.linalg.norm(x - q, axis=0) for x, q in zip(orbit.x, case.point)]
        assert (np.max(distances, axis=(0, 1)) > case.radius).all()


def test_the_bound_inside_the_ball_is_asserted_in_most_cases():
    for claim_id in ("inertial_folk.exit_time", "inertial_folk.motion"):
        assert np.isfinite(margins(claim_id, "worst action")).mean() > 0.9


def test_deviations_fall_short_throughout_the_basin():
    rng = np.random.default_rng(0)
    for case in batches("inertial_folk.strict_basin"):
        x = []
        for action, m in zip(case.equilibrium, case.sizes):
            away = case.eps * rng.dirichlet(np.ones(m - 1), (20, case.count)).transpose(2, 0, 1)
            x.append(np.insert(away, action, 1 - away.sum(axis=0), axis=0))
        for k, action in enumerate(case.equilibrium):
            slack = other_actions(below_average(case, k, x), action) - basin_pull(case, k, case.eps)
            assert (slack >= -1e-12 * np.abs(case.payoffs).max()).all()


def test_some_stationary_points_are_mixed_and_some_are_not_nash():
    cases = batches("inertial_folk.stationarity")
    assert any(case.x0[0].max() < 1 for case in cases)
    payoffs = [(payoff_vector(case.payoffs, 0, case.x0), case.x0[0]) for case in cases]
    assert any((u > (q * u).sum(axis=0) + 0.01).any() for u, q in payoffs)
