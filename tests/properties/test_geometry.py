import numpy as np
from scipy.integrate import quad

from gdcheck import Kernel, LogKernel, Solver
from gdcheck.claims.catalogue import built_in
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import HELD
from gdcheck.formulas import coasting, falling
from gdcheck_properties._geometry import psi_rise, time_to_fall, with_blended_kernel
from tests.properties.inertial_samples import batches


def test_interior_runs_stay_inside_and_yet_move():
    change = []
    for case in batches("geometry.inertial_dynamics"):
        growth = np.concatenate([x / x0 for x, x0 in zip(Solver()(case).x, case.x0)])
        assert growth.min() >= 1 / 4
        change.append(np.abs(growth - 1).max(axis=(0, 1)))
    assert np.median(change) > 0.05


def test_the_blend_is_a_users_kernel_with_the_stated_metric():
    for case in batches("geometry.custom_kernel", 3):
        kernel, x = with_blended_kernel(case).kernels[0], case.x0[0]
        assert isinstance(kernel, Kernel)
        np.testing.assert_allclose(kernel.g(x), case.gibbs / x + case.burg / x**2, rtol=1e-12)


def test_very_negative_payoffs_do_not_throw_the_printed_equation_off_the_simplex():
    [claim] = built_in("geometry.inertial_replicator")
    for case in batches(claim.id, 2):
        unit = 2 ** np.floor(np.log2(1 + np.ptp(case.payoffs.reshape(-1, 1, case.count), axis=0)))
        assert (judge(claim, case.replace(payoffs=case.payoffs - 1024 * unit), Solver()).outcomes == HELD).all()


def test_the_rise_of_psi_is_never_overstated_and_is_sharp_for_small_moves():
    kernel = LogKernel(0.75)
    for x0, x in [(0.3, 0.01), (0.01, 0.3), (0.3, 0.2999)]:
        exact = quad(lambda y: y**-2 * (3 - np.log(y)) ** -1.5, x0, x)[0]
        bound = psi_rise(kernel, np.log(x0), np.log(x))
        assert bound <= exact
    assert abs(bound / exact - 1) < 1e-3


def test_the_time_to_fall_is_long_enough():
    rng = np.random.default_rng(0)
    depth, speed, pull, friction = np.exp(rng.uniform(-5, 5, (4, 1000)))
    speed *= rng.choice([-1, 0, 1], 1000)
    t = time_to_fall(depth, speed, pull, friction)
    assert (speed * coasting(friction, t) - pull * falling(friction, t) < -depth).all()
