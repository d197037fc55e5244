"""The instruments of the volume claims, against flows whose answers are known."""

from dataclasses import replace

import numpy as np

from gdcheck import HigherOrder, Solver, payoff_vector
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import FAILED
from gdcheck.generators.draw import RandomDraw
from gdcheck.maths import determinant
from gdcheck_properties import _volume, volume
from tests.mutants.wrong_dynamics import WrongSolver


def cases(given, batches=6, count=8, **options):
    rng = np.random.default_rng(0)
    return [given(RandomDraw(rng, count), **options) for _ in range(batches)]


def test_linearisation_is_the_slope_of_a_very_short_flow():
    for case in cases(_volume.at_mixed_equilibrium, orders=(1,)):
        t = case.times / 2**12
        jacobian = _volume.flow_jacobian(case.replace(times=t), Solver())
        slope = (jacobian - np.eye(len(jacobian))[..., None, None]) / t
        assert np.allclose(slope * case.times, _volume.linearisation(case) * case.times, atol=0.01)


def test_crowded_starts_are_rest_points_that_lose_volume_at_order_one():
    for case in cases(_volume.crowded_equilibrium):
        for k, support in enumerate(_volume.supports(case)):
            w = _volume.crowded(case)(payoff_vector(case.payoffs, k, case.x0), case.x0[k])
            assert not np.ptp(w[support], axis=0).any()
        first = case.replace(dynamics=replace(case.dynamics, order=1), times=1 / case.crowding)
        assert (determinant(_volume.flow_jacobian(first, Solver(), _volume.crowded)) < 0.99).all()


def test_the_responses_matter_at_order_one():
    for response in (_volume.wavy, _volume.payoff_adjusted):
        drawn = cases(_volume.responsive_flow, orders=(1,))
        growth = [determinant(_volume.flow_jacobian(case, Solver(), response)) for case in drawn]
        assert np.median(np.abs(np.log(growth))) > 1e-3


def test_counting_notices_an_attractor():
    def attracted(case):
        class Damped(HigherOrder):
            def field(self, t, u, s, *derivatives):
                return super().field(t, u - 16 * (s - next(centres)) / case.times[-1:] / self.rates, s, *derivatives)

        equilibrium = [np.tile(np.log(q[q[:, 0, 0] > 0]), _volume.SAMPLE) for q in start.x0]
        centres = iter(equilibrium)
        return case.replace(dynamics=Damped(**vars(case.dynamics)))

    start = next(case for case in cases(_volume.with_sample, 20) if case.order == 1)
    assert (judge(volume.counting, start, WrongSolver(mistake=attracted)).outcomes == FAILED).all()
