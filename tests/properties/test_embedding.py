import numpy as np

from gdcheck import PowerKernel, Solver
from gdcheck.dynamics.inertial import embedded_velocity
from tests.properties.inertial_samples import batches, margins


def test_thrown_shares_have_a_tangent_velocity_and_all_escape():
    for case in batches("embedding.escape"):
        v = case.velocity[case.k]
        assert (np.abs(v.sum(axis=0)) <= 1e-12 * np.abs(v).max(axis=0)).all()
        assert (Solver()(case).escape_time < case.times[-1]).all()


def test_free_motion_on_the_sphere_sometimes_escapes_and_sometimes_does_not():
    escaped = [Solver()(case).escape_time < np.inf for case in batches("embedding.escape_time")]
    assert 0.1 < np.mean(escaped) < 0.9


def test_borderline_runs_pass_underflow_on_the_well_posed_side_and_escape_on_the_other():
    underflowed = escaped = 0
    for case in batches("embedding.borderline", 20):
        orbit = Solver()(case)
        if np.all(case.kernels[case.k].well_posed):
            assert orbit.exists.all()
            underflowed += np.sum(orbit.x[case.k][case.a, -1] == 0)
        else:
            escaped += np.sum(orbit.escape_time < np.inf)
    assert min(underflowed, escaped) >= 10


def test_the_speed_limit_is_nearly_reached():
    assert np.mean(margins("embedding.speed_limit", "speed") < 1e-6) > 0.1


def test_rounding_in_the_velocity_does_not_become_speed_of_a_tiny_share():
    x, v = (np.array(vector)[:, None, None] for vector in ([0.5, 0.25, 0.25, 1e-60], [0.1, 0.2, -0.3, 1e-120]))
    np.testing.assert_allclose(embedded_velocity(PowerKernel(4), x, v).ravel(), [0.4, 3.2, -4.8, 1])
