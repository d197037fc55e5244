"""solve.rate, against the orbit that the Taylor solver follows."""

import math
import subprocess
import sys
from dataclasses import dataclass

import mpmath
import numpy as np
import pytest

from gdcheck import Dynamics, HigherOrder, Inertial, InputError, LogKernel, PowerKernel, Solver, generators
from gdcheck.campaign.claim_task import select
from gdcheck.campaign.plan import Plan
from gdcheck.dynamics.names import BUILT_IN, named
from gdcheck.generators.draw import RandomDraw
from gdcheck.generators.fixed import fixed
from gdcheck.maths import dot, maximum
from gdcheck.maths.trees import take
from gdcheck.orbits.field import first_move
from gdcheck.solvers.enclosure import Balls
from gdcheck.solvers.precise import Digits

GAME = [[[3, 1, 2], [1, 4, 2]], [[1, 2, 4], [5, 1, 3]]]
START = [[0.375, 0.625], [0.125, 0.25, 0.625]]


@dataclass(frozen=True)
class Seasonal(Dynamics):
    depth: float = 0.5

    def field(self, t, u, x):
        return x * (u - x @ u) * (1 + self.depth * np.sin(t + 1)) * 2**t


def case_of(dynamics, start=START, game=GAME, **motion):
    return fixed(game, start, [0, 1], dynamics, **motion)(RandomDraw(np.random.default_rng(0), 1))


FLOWS = {name: case_of(name) for name in BUILT_IN if not named(name).discrete} | {
    "seasonal": case_of(Seasonal()),
    "order 3": case_of(HigherOrder(3, [2, 0.5]), derivatives=[[[1, 0], [0, 2]], [[0, 1, 3], [1, 0, 0]]]),
    "face": case_of("replicator", [START[0], [0.25, 0, 0.75]]),
    "kernels": case_of(Inertial([PowerKernel(1.5), LogKernel(0.5)], 0.5), velocity=[[1, -1], [1, 1, -2]]),
}


@pytest.mark.parametrize("name", FLOWS)
def test_the_rates_are_the_taylor_coefficients_of_the_orbit(name):
    solve, h = Solver(Digits(30)), 2.0**-20
    case = solve.lift(FLOWS[name].replace(times=np.array([[0], [h]])))
    series = sum(solve.rate(case, lambda state: state.x[1], n) * h**n / math.factorial(n) for n in range(4))
    assert abs(solve(case).x[1][:, 1:] - series).max() < 1e3 * h**4
    floats = Solver().rate(FLOWS[name], lambda state: state.x[1], 3)
    assert floats == pytest.approx(solve.rate(case, lambda state: state.x[1], 3).astype(float), abs=1e-11)


@pytest.mark.parametrize("name", [name for name in BUILT_IN if named(name).discrete])
def test_of_a_map_it_is_the_forward_difference(name):
    case = case_of(name).replace(times=np.arange(4.0)[:, None])
    assert Solver().rate(case, lambda s: s.x[0], 3) == pytest.approx(np.diff(Solver()(case).x[0], 3, axis=1))


def test_intervals_enclose_it():
    balls, precise = Solver(Balls(30, math.inf)), Solver(Digits(50))
    with balls.arithmetic.precision():
        ball = balls.rate(balls.lift(FLOWS["smith"]), lambda s: s.x[0] @ s.log_x[0], 2).item()
        exact = precise.rate(precise.lift(FLOWS["smith"]), lambda s: s.x[0] @ s.log_x[0], 2).item()
        assert abs(ball - exact).ball < 1e-25 and abs(mpmath.mpmathify(exact)) > 0.1


def test_at_a_kink_it_is_the_derivative_from_the_right():
    case = case_of(HigherOrder(2), [[0.5, 0.5]], [[1, 0]])
    for f in (lambda s: s.x[0].max(), lambda s: maximum(s.x[0][1], s.x[0][0]), lambda s: abs(s.x[0][1] - 0.5)):
        assert [Solver().rate(case, f, n).item() for n in (1, 2)] == pytest.approx([0, 0.25])
    assert Solver().rate(case, lambda s: maximum(0.5, s.x[0][0]), 2).item() == pytest.approx(0.25)


def test_a_batch_may_mix_faces_and_its_function_may_use_the_cases_arrays():
    case = generators.strictly_dominated(RandomDraw(np.random.default_rng(1), 9), orders=[1], actions=[3], players=[2])
    x = case.x0[0].copy()
    x[0, :, ::2] = 0
    case = case.replace(x0=(x / x.sum(axis=0), case.x0[1]))
    together = Solver().rate(case, lambda s: [dot(case.p, s.x[0]), s.t])
    assert together[0] == pytest.approx(dot(case.p, first_move(case)[0])) and (together[1] == 1).all()
    on_face = Solver().rate(take(case, [0]), lambda s: s.log_x[0]).ravel()
    assert np.isnan(on_face).tolist() == [True, False, False]


class Vanishing(Dynamics):
    def field(self, t, u, x):
        return x * (u - x @ u) * (1 / t)


@pytest.mark.parametrize(
    ("dynamics", "arguments", "cause"),
    [
        ("replicator", (lambda s: s.x[0], -1), "whole number"),
        ("replicator", (lambda s: s.x[0], 1.5), "whole number"),
        ("replicator", (lambda s: s.x[0], 99), "over the limit"),
        ("replicator", (np.ones(2),), "a function of the state"),
        ("replicator", (lambda s: None,), "must return"),
        (Vanishing(), (lambda s: s.x[0],), "cannot divide by t"),
    ],
)
def test_misuse_is_refused(dynamics, arguments, cause):
    with pytest.raises(InputError, match=cause):
        Solver().rate(case_of(dynamics), *arguments)


CLAIMS = """
from functools import partial
from gdcheck import at_least, at_most, conjecture, generators

def curvature(case, solve):
    return solve.rate(case, lambda state: state.x[0].max(), 2)

@conjecture(given=partial(generators.one_population, actions=[3], dynamics="smith"))
def convex(case, solve):
    return at_least(curvature(case, solve), 0)

@conjecture(given=partial(generators.one_population, actions=[2]))
def with_an_orbit(case, solve):
    return at_most(solve(case).x[0], 1 + abs(curvature(case, solve)))
"""


def test_a_false_claim_about_kinks_has_a_script_and_a_proof(cli, tmp_path):
    (tmp_path / "mine.py").write_text(CLAIMS)
    assert cli("run", "mine.py:convex", "--cases", 100, "--seed", 1, "-j", 1, "--out", "out").status == 1
    stem = tmp_path / "out/counterexamples/mine.convex"
    (tmp_path / "mine.py").unlink()
    replayed = cli("replay", f"{stem}.json", "--prove")
    assert replayed.status == 1 and "as recorded in this file" in replayed.out
    assert subprocess.run([sys.executable, f"{stem}.py"], capture_output=True).returncode == 1


def test_a_claim_without_orbits_gets_the_largest_batches(tmp_path):
    (tmp_path / "mine.py").write_text(CLAIMS)
    tasks = select([str(tmp_path / "mine.py")], None)
    plan = Plan.of(tasks, None, 1, (10**7, None), (None, None))
    assert [plan.shard(task, 12, 0, None).batch for task in tasks] == [16_000, 2_000]
