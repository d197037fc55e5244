"""The public strategies feed `gdcheck.solve`, and cases survive being stored."""

import json

import numpy as np
import pytest
from hypothesis import strategies as st

from gdcheck import Inertial, InputError, Solver, generators, solve, strategies
from gdcheck.generators.draw import RandomDraw, ReplayDraw
from gdcheck.maths.trees import flatten, take
from gdcheck.orbits.plain import case_from_json, case_to_json
from tests.generators.sampling import examples

GENERATORS = [
    generators.higher_order,
    generators.inertial,
    generators.one_population,
    generators.strictly_dominated,
    generators.weakly_dominated,
    generators.strict_equilibrium,
]


def assert_starts_at(orbit, x0):
    for shares, x in zip(orbit.shares, x0, strict=True):
        np.testing.assert_allclose(shares[0], x, rtol=1e-10)
        assert (np.isnan(shares).any(axis=1) == (orbit.times > orbit.escape_time)).all()


@pytest.mark.parametrize(
    "strategy",
    [
        strategies.higher_order_cases(),
        strategies.higher_order_cases(players=[1], actions=[1, 3], orders=[5], biased=False),
        strategies.inertial_cases(),
        strategies.inertial_cases(kernels=generators.WELL_POSED, moving=False),
        strategies.strictly_dominated(),
        strategies.weakly_dominated(),
        strategies.strict_equilibria(),
        strategies.from_generator(generators.one_population),
    ],
)
def test_cases_feed_solve(strategy):
    for case in examples(strategy, 15):
        assert_starts_at(
            solve(case.payoffs, case.x0, case.times, case.dynamics, case.derivatives, case.velocity), case.x0
        )


@pytest.mark.parametrize(
    "games", [strategies.games(), strategies.zero_sum_games(), strategies.potential_games().map(lambda pair: pair[0])]
)
def test_games_starts_and_kernels_feed_solve(games):
    problems = games.flatmap(lambda u: st.tuples(st.just(u), strategies.starts(u.shape[1:]), strategies.kernels()))
    for payoffs, x0, kernel in examples(problems, 15):
        assert_starts_at(solve(payoffs, x0, [0, 0.01], Inertial(kernel)), x0)


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_stored_case_is_the_same_case(generator):
    for seed in range(15):
        case = take(generator(RandomDraw(np.random.default_rng(seed), 3)), [1])
        stored = case_to_json(case)
        again = case_from_json(json.loads(json.dumps(stored, allow_nan=False)))
        assert case_to_json(again) == stored
        assert flatten(again.facts, []) == flatten(case.facts, [])
        for a, b in zip(Solver()(case).log_x, Solver()(again).log_x, strict=True):
            np.testing.assert_array_equal(a, b)


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_case_is_a_function_of_its_own_choices_alone(generator):
    for seed in range(10):
        draw = RandomDraw(np.random.default_rng(seed), 5)
        in_batch, alone = [], []
        shape = flatten(take(generator(draw), [3]), in_batch)
        assert flatten(generator(ReplayDraw(draw.choices.of_case(3), 1)), alone) == shape
        for a, b in zip(in_batch, alone, strict=True):
            np.testing.assert_allclose(a, b, rtol=1e-9, atol=1e-15 * abs(a).max())


@pytest.mark.parametrize(
    "damage",
    [
        {"x0": 3},
        {"times": None},
        {"payoffs": {"kind": "os.system"}},
        {"dynamics": {"kind": "higher_order", "order": 2, "response": "print"}},
        {"facts": {"p": {"array": [[1], [2, 3]]}}},
        {"facts": []},
        {"times": [[0, 1], [0, 2]]},
    ],
    ids=str,
)
def test_a_damaged_case_gives_our_own_error(damage):
    stored = case_to_json(generators.strictly_dominated(RandomDraw(np.random.default_rng(0), 1)))
    with pytest.raises(InputError):
        case_from_json(stored | damage)
