import numpy as np

from gdcheck import Solver
from gdcheck.maths.dual import gradient
from gdcheck_properties._energy import valley, valley_gradient, well
from tests.properties.inertial_samples import batches, margins


def test_the_well_is_strongly_convex_in_its_ball():
    rng = np.random.default_rng(0)
    for case in batches("energy.local_minimiser"):
        ends = rng.normal(size=(2, case.sizes[0], 20, case.count))
        x, y = case.minimiser + case.radius * ends / np.linalg.norm(ends, axis=1, keepdims=True)
        sag = (well(case, x) + well(case, y)) / 2 - well(case, (x + y) / 2)
        assert (sag / case.mu >= ((x - y) ** 2).sum(axis=0) / 8 - 1e-12).all()


def test_minimisers_lie_inside_and_on_faces_and_some_are_only_local():
    cases = batches("energy.local_minimiser", 20)
    assert {all(case.support) for case in cases} == {True, False}
    rng = np.random.default_rng(0)
    assert any((well(case, rng.dirichlet(np.ones(case.sizes[0]), 200).T[..., None]) < 0).any() for case in cases)


def test_some_starts_come_close_to_the_bound_on_the_distance():
    assert margins("energy.local_minimiser", "squared distance").min() < 1e-4


def test_the_valleys_gradient_is_its_gradient():
    for case in batches("energy.heavy_ball", 6):
        [x] = case.x0
        np.testing.assert_allclose(valley_gradient(case, x), gradient(lambda y, c=case: valley(c, y), x), atol=1e-12)


def test_orbits_that_slow_down_have_been_moving():
    fastest = [
        np.nanmax(np.abs(np.concatenate(Solver()(case).w)), axis=(0, 1)) for case in batches("energy.slowing_down", 5)
    ]
    assert np.median(fastest) > 0.1
