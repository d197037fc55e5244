"""Verdicts and diagnoses on the specimens. benchmarks/specimens.py runs them all, over several seeds."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest

from gdcheck import OnePopulation
from gdcheck.generators.draw import RandomDraw
from gdcheck.generators.fixed import fixed
from gdcheck.implementations.checks.questions import accuracy
from gdcheck.implementations.diagnosis.numerical import instability, is_the_solvers
from tests.implementations.in_process import finding_of, session_of
from tests.implementations.specimens import builders, held_out, right, wrong


@pytest.mark.parametrize("name", {kind: name for name, kind in wrong.WRONG.items()}.values())
def test_one_of_each_kind_of_wrong_one_is_caught(name):
    assert finding_of(session_of(getattr(wrong, name), measured=4), 6).verdict == "wrong"


@pytest.mark.parametrize(
    "simulate",
    [right.scores_rk45, right.inertial_rk45, held_out.shares_eight_decimals],
)
def test_right_ones_are_not_accused(simulate):
    assert finding_of(session_of(simulate, measured=4), 0.5) is None


def euler(A, x0, times):
    rows = [x := x0]
    for gap in np.diff(times):
        for _ in range(steps := int(np.ceil(gap / 0.01))):
            x = x + gap / steps * x * (A @ x - x @ A @ x)
            x = x / x.sum()
        rows.append(x)
    return rows


def default_solve_ivp(A, x0, times, speed=1):
    return held_out.ivp(rtol=1e-3)(lambda t, x: speed * x * (A @ x - x @ A @ x / x.sum()), x0, times, None)


@pytest.mark.parametrize("simulate", [euler, default_solve_ivp])
def test_an_ordinary_integrator_is_inexact_and_meets_the_tolerance_that_is_named(simulate):
    finding = finding_of(session_of(simulate), 1)
    assert finding.verdict == "inexact" and 1e-5 < finding.fitting_tolerance < 1e-2
    assert finding_of(session_of(simulate, finding.fitting_tolerance), 1, seed=1) is None


def test_a_step_that_runs_past_the_output_times_is_inexact():
    def overshoots(A, x0, times):
        rows, x, t = [], x0, 0
        for end in times:
            while t < end:
                x, t = x + 0.01 * x * (A @ x - x @ A @ x / x.sum()), t + 0.01
            rows.append(x)
        return rows

    assert finding_of(session_of(overshoots, measured=6), 1, only="agreement.short") is None


def test_equations_that_change_late_are_not_blamed_on_the_solver():
    def freezes(A, x0, times):
        def field(t, x):
            return x * (A @ x - x @ A @ x / x.sum())

        moments, rows = np.unique(np.minimum(times, 50), return_inverse=True)
        return np.array(held_out.ivp(rtol=1e-10, atol=1e-12)(field, x0, moments, None))[rows]

    session = session_of(freezes, measured=4)
    cycle = fixed(OnePopulation([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]), [[0.5, 0.3, 0.2]], [0, 32, 64])
    seen = accuracy(cycle(RandomDraw(np.random.default_rng(0), 1)), session, 1e-6)
    assert seen.failed and not is_the_solvers(seen, session, is_gross=True)


def test_the_side_that_a_field_takes_at_a_jump_is_no_error(cli):
    Path("mine.py").write_text("def field(A, x):\n    u = A @ x\n    return (u == u.max()) / sum(u == u.max()) - x")
    result = cli("test", "mine.py:field", "--dynamics", "best-response", "--seed", 1, "--cases", 1000, "--out", "out")
    assert result.status == 0 and json.loads(Path("out/report.json").read_text())["accuracy"] < 1e-12


def test_a_short_cut_for_symmetric_games_is_found():
    def field(A, B, x, y):
        y = x if np.array_equal(A, B.T) else y
        return builders.replicator(x, A @ y), builders.replicator(y, x @ B)

    assert finding_of(session_of(field), 8).verdict == "wrong"


def test_no_tolerance_excuses_a_rate_that_is_one_percent_off():
    session = session_of(lambda A, x0, times: default_solve_ivp(A, x0, times, 1.01), 1e-2)
    finding = finding_of(session, 1, seconds=600)
    assert (finding.verdict, finding.diagnosis) == ("wrong", "It behaves as if time were scaled by 1.01.")


def test_the_tolerance_is_the_promise():
    session = session_of(held_out.shares_default_atol, 1e-10, measured=6)
    assert 1e-8 < session.settings.met < 1e-5 and finding_of(session, 1, only="agreement.short") is None


def test_an_error_that_no_steps_change_is_not_the_solvers():
    """With the opponents frozen at the start, the equations are right at time 0."""
    assert finding_of(session_of(held_out.frozen_opponents, measured=8), 0.2).verdict == "wrong"


def test_a_repelling_simplex_is_explained():
    def textbook(A, x0, times):
        return held_out.stepper(0.02)(lambda t, x: x * (A @ x - x @ A @ x), x0, times, lambda x: x)

    finding = finding_of(session_of(textbook, measured=4), 0.5)
    assert finding.verdict == "unstable" and "simplex repel" in finding.diagnosis


@pytest.mark.parametrize(("action", "cause"), [("always", "Excess work done"), ("ignore", "gives up between")])
def test_an_integrator_that_runs_out_of_steps_is_unstable_whether_or_not_it_warns(action, cause):
    def simulate(A, x0, times):
        with warnings.catch_warnings(action=action):
            return held_out.lsoda_with_500_steps(lambda t, x: x * (A @ x - x @ A @ x / x.sum()), x0, times, None)

    finding = finding_of(session_of(simulate), 12, only="contract.long_run")
    assert finding.verdict == "unstable" and cause in finding.diagnosis


def test_one_population_that_is_solved_as_two_is_unstable():
    """Hawks and doves mix stably in one population, but between two the least difference grows."""

    def simulate(matrix, x0, times):
        twin = x0 * (1 + 1e-15 * np.sin(1e15 * x0))  # as if it had been summed in another order
        return builders.in_scores()(np.array([matrix, matrix.T]), [x0, twin], times)[0]

    session = session_of(simulate, measured=2)
    case = fixed(OnePopulation([[0, 2], [2, 0]]), [[0.25, 0.75]], [0, 64])(RandomDraw(np.random.default_rng(0), 1))
    failure = accuracy(case, session, 1e-6)
    assert failure.failed and "its own rounding errors grow" in instability(failure, session)


def smith(A, x):
    gain = np.maximum((A @ x)[:, None] - A @ x, 0)
    return gain @ x - x * gain.sum(axis=0)


def logit(A, x, noise=0.25):
    return builders.softmax(A @ x / noise, True) - x


def mutator(A, x):
    return (x * (A @ x)) @ (0.98 * np.eye(len(x)) + 0.02 / len(x)) - x * (x @ A @ x)


def offspring(A, x):
    return x * (A @ x) / (x @ A @ x)


def hedge(A, x0, steps):
    rows = [x0]
    for _ in range(steps):
        rows.append(builders.softmax(np.log(rows[-1] + 1e-320) + 0.2 * A @ rows[-1], x0 > 0))
    return rows


def aliased(A, x0, times):
    x = x0.copy()
    rows = [x]
    for row in default_solve_ivp(A, x0, times)[1:]:
        x[:] = row
        rows.append(x)
    return rows


def floored(A, x0, times):
    def field(t, x):
        return x * (A @ x - x @ A @ x / x.sum())

    return held_out.stepper(0.1)(field, x0, times, lambda x: builders.normalise(np.maximum(x, 1e-8)))


@pytest.mark.parametrize(
    ("simulate", "diagnosis"),
    [
        (wrong.field_transposed, "With 2 players, it behaves as if player 2's matrix were transposed."),
        (wrong.field_mutation, "It behaves as if there were uniform mutation at rate 0.001."),
        (wrong.friction_halved, "It behaves as if friction were multiplied by 0.5."),
        (smith, "give --dynamics smith."),
        (logit, "give --dynamics logit:noise=0.25."),
        (mutator, "give --dynamics replicator-mutator:mutation=0.02."),
        (offspring, "With positive payoffs, it behaves as if its dynamics were discrete-replicator"),
        (lambda A, x: builders.replicator(x, A @ x) / (x @ (A - A.min() + 2) @ x), "least payoff shifted to 2"),
        (aliased, "as when all rows are one array"),
        (floored, "a floor of 1e-08, and renormalised"),
    ],
)
def test_the_fault_is_named_and_the_game_is_small(simulate, diagnosis):
    finding = finding_of(session_of(simulate, measured=4), 4, seconds=600)
    assert finding.verdict == "wrong" and diagnosis in finding.diagnosis
    assert set(finding.seen.case.sizes) == {2}


def test_an_unknown_fault_is_not_named():
    """On any one small game, this looks like scaled time."""
    field = builders.as_field(lambda x, u: builders.replicator(x, u) * (1 + x @ x))
    finding = finding_of(session_of(field), 1, seconds=600)
    assert (finding.verdict, finding.diagnosis) == ("wrong", None)


def smith_orbit(A, x0, times):
    return held_out.TIGHT(lambda t, x: smith(A, x), x0, times, None)


@pytest.mark.parametrize(
    ("simulate", "dynamics", "other"),
    [
        (smith, "smith", "bnn"),
        (smith_orbit, "smith", "bnn"),
        (lambda A, x: logit(A, x), "logit:noise=0.25", "logit:noise=0.251"),
        (offspring, "discrete-replicator", "multiplicative-weights"),
        (hedge, "multiplicative-weights:step=0.2", "multiplicative-weights:step=0.2,optimism=1"),
    ],
)
def test_any_dynamics_is_the_reference(simulate, dynamics, other):
    assert finding_of(session_of(simulate, dynamics=dynamics, measured=4), 1) is None
    assert finding_of(session_of(simulate, dynamics=other, measured=4), 2).verdict == "wrong"


def test_a_field_that_takes_the_time_is_asked_at_several():
    assert finding_of(session_of(lambda t, x, A: builders.replicator(x, A @ x)), 2) is None
    assert finding_of(session_of(lambda t, x, A: 0.99**t * builders.replicator(x, A @ x)), 2).verdict == "wrong"


def test_one_step_cannot_stand_for_a_map_with_memory():
    def step(A, x):
        return hedge(A, x, 1)[1]

    assert finding_of(session_of(step, dynamics="multiplicative-weights:step=0.2"), 1) is None
    with pytest.raises(ValueError, match="test whole orbits"):
        session_of(step, dynamics="multiplicative-weights:step=0.2,optimism=1")


def test_a_parameter_of_the_dynamics_is_passed_by_its_name():
    assert finding_of(session_of(logit, dynamics="logit:noise=2"), 2) is None
