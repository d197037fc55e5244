"""Verdicts and diagnoses on the specimens. benchmarks/specimens.py runs them all, over several seeds."""

import warnings
from dataclasses import replace

import numpy as np
import pytest

from gdcheck import OnePopulation
from gdcheck.generators.draw import RandomDraw
from gdcheck.generators.fixed import fixed
from gdcheck.implementations.bench import Bench
from gdcheck.implementations.causes import numerical_cause
from gdcheck.implementations.script import script
from tests.implementations.in_process import InProcess, bench_of, finding_of
from tests.implementations.specimens import builders, held_out, right, wrong


@pytest.mark.parametrize("name", wrong.WRONG)
def test_every_wrong_one_is_caught(name):
    assert finding_of(bench_of(wrong, name), 8).verdict == ("unstable" if name == "coarse_euler" else "wrong")


@pytest.mark.parametrize(
    ("module", "name"),
    [
        *((right, name) for name in ("scores_rk45", "inertial_rk45", "float32_output", "one_population_field")),
        *((held_out, name) for name in ("shares_default_atol", "shares_eight_decimals", "reduced")),
    ],
)
def test_right_ones_are_not_accused(module, name):
    assert finding_of(bench_of(module, name), 2) is None


@pytest.mark.parametrize(
    ("name", "cause"), [("plain_rk45", "payoffs are negative"), ("euler", "too coarse"), ("softmax_overflows", "")]
)
def test_numerical_failures_are_told_from_wrong_equations(name, cause):
    finding = finding_of(bench_of(held_out, name), 3)
    assert finding.verdict == "unstable"
    assert cause in finding.diagnosis


@pytest.mark.parametrize(("action", "cause"), [("always", "Excess work done"), ("ignore", "gives up after so many")])
def test_an_integrator_that_runs_out_of_steps_is_unstable_whether_or_not_it_warns(action, cause):
    def simulate(payoffs, x0, times):
        with warnings.catch_warnings(action=action):
            return held_out.first_order(held_out.lsoda_with_500_steps)(payoffs, x0, times)

    finding = finding_of(Bench(InProcess(simulate)), 1)
    assert finding.verdict == "unstable" and cause in finding.diagnosis


def test_one_population_that_is_solved_as_two_is_unstable():
    """Hawks and doves mix stably in one population, but between two the least difference grows."""

    def simulate(matrix, x0, times):
        twin = x0 * (1 + 1e-15 * np.sin(1e15 * x0))  # as if it had been summed in another order
        return builders.in_scores()(np.array([matrix, matrix.T]), [x0, twin], times)[0]

    bench = Bench(InProcess(simulate, "one_population"))
    game = OnePopulation([[0, 2], [2, 0]])
    failure = bench.compare(fixed(game, [[0.25, 0.75]], [0, 64])(RandomDraw(np.random.default_rng(0), 1)))
    assert failure.failed and "its own rounding errors grow" in numerical_cause(failure, bench)


def test_the_tolerance_is_the_promise():
    loose = held_out.first_order(held_out.ivp(rtol=1e-3, atol=1e-3))
    assert finding_of(Bench(InProcess(loose), tolerance=1e-3), 1) is None
    assert finding_of(bench_of(held_out, "shares_default_atol", tolerance=1e-10), 1).verdict == "unstable"


@pytest.mark.parametrize(
    ("name", "diagnosis"),
    [
        ("first_order_one_percent_slow", "It behaves as if time were scaled by 0.99."),
        ("field_transposed", "With 2 players, it behaves as if player 2's matrix were transposed."),
        ("field_mutation", "It behaves as if there were uniform mutation at rate 0.001."),
        ("friction_halved", "It behaves as if friction were multiplied by 0.5."),
    ],
)
def test_the_mistake_is_named_and_the_game_is_small(name, diagnosis):
    finding = finding_of(bench_of(wrong, name), 8, seconds=600)
    payoffs = finding.trial.case.payoffs
    assert finding.diagnosis == diagnosis
    assert finding.trial.case.sizes == (2, 2)
    assert (payoffs == payoffs.round()).all()


def test_an_unknown_mistake_is_not_named():
    """On any one small game, this looks like scaled time."""
    field = builders.as_field(lambda x, u: builders.replicator(x, u) * (1 + x @ x))
    finding = finding_of(Bench(InProcess(field)), 1, seconds=600)
    assert (finding.verdict, finding.diagnosis) == ("wrong", None)


@pytest.mark.parametrize("name", ["derivatives_ignored", "friction_halved", "field_transposed"])
def test_the_script_solves_the_same_equations_without_gdcheck(name, capsys):
    bench = bench_of(wrong, name)
    finding, variables = finding_of(bench, 8), {}
    bench.runner.target = replace(bench.target, source=f"{wrong.__name__}:{name}", directory=".")
    text = script(finding, bench).replace("faulthandler.", "# ")  # pytest has its own
    with pytest.raises(SystemExit, match="1"):
        exec(text, variables)
    assert variables["right"].ravel() == pytest.approx(finding.trial.worst.right.T.ravel(), abs=1e-8, nan_ok=True)
