"""Every option takes effect, or is refused with what to write."""

import random
from functools import partial

import numpy as np
import pytest

import gdcheck
from gdcheck import Game, HigherOrder, Inertial, InputError, NotApplicable, PowerKernel, Solver, strategies
from gdcheck import generators as gen
from gdcheck.dynamics.names import BUILT_IN
from gdcheck.generators.draw import RandomDraw
from gdcheck.generators.given import require_repeatable, require_sound
from tests.generators.sampling import examples

WHOLE = [
    *(gen.higher_order, gen.inertial, gen.zero_sum, gen.symmetric, gen.potential, gen.stable, gen.congestion),
    *(gen.strictly_dominated, gen.weakly_dominated, gen.strict_equilibrium),
]


def drawn(seed=0, game=None):
    return RandomDraw(np.random.default_rng(seed), 5, game)


def batches(generator, count=6, **options):
    cases = [generator(drawn(seed), **options) for seed in range(count)]
    for case in cases:
        require_sound(case, 5)
    return cases


@pytest.mark.parametrize("generator", WHOLE)
def test_every_generator_takes_sizes_and_dynamics(generator):
    for case in batches(generator, players=[3], actions=2, dynamics="logit:noise=0.25"):
        assert case.sizes == (2, 2, 2) and type(case.dynamics) is BUILT_IN["logit"] and case.noise == 0.25
    for case in batches(generator, dynamics=[HigherOrder(3), "smith", Inertial()]):
        assert [rule.order for rule in case.rules] == [3, 1, 2]
    for case in batches(generator, players=2, dynamics=lambda draw: HigherOrder(2, draw.uniform("rate", 5, 6))):
        assert all(((rate >= 5) & (rate <= 6)).all() and np.ptp(rate) > 0 for rate in case.rates)


@pytest.mark.parametrize("name", sorted(BUILT_IN.keys() - {"projection", "best-response"}))
def test_cases_suit_each_built_in_dynamics(name):
    for generator in (gen.strictly_dominated, gen.one_population):
        for case in batches(generator, 2, dynamics=name, actions=[2, 3], reach=4):
            assert case.times[0].max() == 0 and (np.diff(case.times, axis=0) > 0).all()
            assert not case.discrete or case.times.max() <= 4
            assert not case.dynamics.needs_positive_payoffs or getattr(case.payoffs, "matrix", case.payoffs).min() > 0
            orbit = Solver()(case)
            assert (np.isfinite(orbit.x[0]) | ~orbit.exists).all()


def at_rest(motion):
    return [own is None or not own.any() for own in motion or [None, None]]


@pytest.mark.parametrize(
    ("generator", "options", "holds"),
    [
        (gen.strictly_dominated, {"orders": 5}, lambda c: c.order == 5),
        (gen.weakly_dominated, {"orders": np.array([1])}, lambda c: c.order == 1),
        (gen.higher_order, {"rates": [2, 3]}, lambda c: [r.item() for r in c.rates] == [2, 3]),
        (gen.inertial, {"friction": 0}, lambda c: not np.any(c.frictions)),
        (gen.inertial, {"kernels": "burg"}, lambda c: all(k.p == 2 for k in c.kernels)),
        (gen.inertial, {"kernels": ["power:3"]}, lambda c: all(k.p == 3 for k in c.kernels)),
        (gen.inertial, {"kernels": PowerKernel(3)}, lambda c: all(k.p == 3 for k in c.kernels)),
        (gen.inertial, {"kernels": ["log:1/2"]}, lambda c: all(k.s == 0.5 for k in c.kernels)),
        (gen.inertial, {"kernels": "Steep-Power"}, lambda c: all((k.p > 2).all() for k in c.kernels)),
        (gen.strictly_dominated, {"kernels": "burg"}, lambda c: isinstance(c.dynamics, Inertial)),
        (gen.inertial, {"players": 2, "biased": False}, lambda c: c.velocity is None),
        (gen.inertial, {"players": 2, "moving": [1]}, lambda c: at_rest(c.velocity)[0]),
        (gen.higher_order, {"moving": np.False_}, lambda c: c.derivatives is None),
        (gen.strict_equilibrium, {"players": 2, "orders": 2, "biased": [0]}, lambda c: at_rest(c.derivatives)[1]),
        (gen.weakly_dominated, {"dynamics": "inertial"}, lambda c: all(np.delete(at_rest(c.velocity), c.k))),
        (gen.higher_order, {"times": [0, 1, 7]}, lambda c: c.times.tolist() == [[0], [1], [7]]),
        (gen.weakly_dominated, {"actions": 2, "x0": [[0.25, 0.75]] * 2}, lambda c: c.x0[1][0] == 0.25),
        (gen.higher_order, {"near_faces": False}, lambda c: min(x.min() for x in c.x0) > 1e-3),
        (gen.inertial, {"reach": 3, "pace": 1}, lambda c: 1 / 8 < c.times[-1].min() <= c.times.max() <= 3),
        (gen.strictly_dominated, {"r": 0.5, "eta": "word"}, lambda c: (c.r, c.eta) == (0.5, "word")),
    ],
)
def test_an_option_takes_effect(generator, options, holds):
    assert all(holds(case) for case in batches(generator, **options))


@pytest.mark.parametrize(
    ("generator", "options", "advice"),
    [
        (gen.strictly_dominated, {"order": 1}, "orders"),
        (gen.inertial, {"kernel": "burg"}, "kernels"),
        (gen.higher_order, {"player": 2, "dynamic": "bnn"}, "players|dynamics"),
        (gen.higher_order, {"horizon": 100}, "reach or times"),
        (gen.higher_order, {"symmetric": True}, "no option"),
        (gen.higher_order, {"mixed_p": False}, "mixed_p"),
        (gen.higher_order, {"friction": 1}, "inertial"),
        (gen.inertial, {"orders": [3]}, "higher_order"),
        (gen.inertial, {"kernels": ["steep powers"]}, "steep power"),
        (gen.inertial, {"kernels": ["euclidean"]}, "PowerKernel"),
        (gen.inertial, {"kernels": [3]}, "PowerKernel"),
        (gen.inertial, {"kernels": []}, "nothing"),
        (gen.inertial, {"friction": 0, "frictionless": False}, "rules out"),
        (gen.inertial, {"frictionless": "no"}, "True or False"),
        (gen.inertial, {"dynamics": "inertial", "kernels": "burg"}, "both"),
        (gen.higher_order, {"dynamics": HigherOrder(2), "orders": [2, 3]}, "function of the draw"),
        (gen.higher_order, {"dynamics": HigherOrder}, r"HigherOrder\(\)"),
        (gen.higher_order, {"dynamics": ["bnn", "smith"], "players": [3]}, "each of 2"),
        (gen.higher_order, {"dynamics": "bnn", "biased": True}, "at rest"),
        (gen.higher_order, {"dynamics": "multiplicative-weights", "times": [0, 0.5]}, "whole"),
        (gen.higher_order, {"orders": "12"}, "whole numbers"),
        (gen.higher_order, {"orders": iter([1, 2])}, "used up"),
        (gen.higher_order, {"actions": [(2, 3)]}, "whole numbers"),
        (gen.higher_order, {"players": [16], "actions": [6]}, "limit"),
        (gen.higher_order, {"biased": 0}, "list of players"),
        (gen.higher_order, {"biased": [True, False]}, "list of players"),
        (gen.higher_order, {"players": 2, "biased": [1, 2]}, "counted from 0"),
        (gen.higher_order, {"biased": True, "moving": False}, "disagree"),
        (gen.higher_order, {"reach": -1}, "positive"),
        (gen.higher_order, {"reach": [1, 100]}, "positive"),
        (gen.higher_order, {"reach": 5, "times": [0, 1]}, "both"),
        (gen.higher_order, {"times": [0, 2, 1]}, "increase"),
        (gen.higher_order, {"times": 10}, "linspace"),
        (gen.higher_order, {"actions": 2, "x0": [[1, 1], [1, 1]]}, "sum to 2"),
        (gen.higher_order, {"actions": 3, "x0": [[0.5, 0.5]] * 2}, "in a game of"),
        (gen.one_population, {"players": 2}, "symmetric"),
        (gen.strictly_dominated, {"k": 0}, "plants"),
        (gen.strictly_dominated, {"actions": [1, 2]}, "at least 2"),
        (gen.strictly_dominated, {"mixed_p": "no"}, "True or False"),
        (gen.strict_equilibrium, {"x0": [[0.5, 0.5]] * 2}, "plants"),
        (gen.strict_equilibrium, {"dynamics": "inertial", "moving": True}, "only higher order"),
        (gen.congestion, {"dynamics": "maynard-smith"}, "positive"),
    ],
)
def test_an_option_is_refused(generator, options, advice):
    with pytest.raises(InputError, match=advice):
        generator(drawn(), **options)


def test_fixed_and_strategies_refuse_too():
    with pytest.raises(InputError, match="order"):
        gen.fixed([[0, 1]], [[0.5, 0.5]], [0, 1], order=2)
    with pytest.raises(InputError, match="digits"):
        gen.fixed([[0, 1]], [[0.5, 0.5]], [0, 1], digits=30)
    with pytest.raises(InputError, match="orders"):
        examples(strategies.strictly_dominated(order=1), 1)
    assert gen.fixed([[0, 1, 2]], [[0.333] * 3], [0, 1])(drawn()).x0[0].sum() == pytest.approx(1, abs=1e-15)


@pytest.mark.parametrize("generator", [gen.higher_order, gen.symmetric, gen.one_population, gen.strictly_dominated])
def test_sizes_that_rule_out_the_users_game_make_a_claim_inapplicable(generator):
    dilemma = Game([[[3, 0], [5, 1]], [[3, 5], [0, 1]]])
    assert set(generator(drawn(game=dilemma), actions=[2, 3]).sizes) == {2}
    with pytest.raises(NotApplicable, match="3 actions"):
        generator(drawn(game=dilemma), actions=[3])
    with pytest.raises(NotApplicable, match="positive"):
        generator(drawn(game=dilemma), dynamics="discrete-replicator")


@pytest.mark.parametrize(
    "call",
    [
        lambda draw: draw.choice("kernel", "burg"),
        lambda draw: draw.choice("m", {2, 3}),
        lambda draw: draw.choice("m", 3),
        lambda draw: draw.choice("m", [2, 3, 4], [1, 1]),
        lambda draw: draw.choice("m", [2, 3], [1, 1, 9]),
        lambda draw: draw.choice("m", [2, 3], [-1, 2]),
        lambda draw: draw.integers("a", 0.5, 2.5),
        lambda draw: draw.integers("a", 0, 2**60),
        lambda draw: draw.uniform(0, 1, 2),
        lambda draw: draw.uniform("a", 0, np.inf),
        lambda draw: draw.uniform("a", 0, np.arange(5)),
        lambda draw: draw.uniform("a", 0, 1, (2.5,)),
        lambda draw: draw.pick("a", ["1", "2"]),
        lambda draw: draw.pick("a", [[1, 2], [3, 4]]),
        lambda draw: draw.chance("a", 30),
    ],
)
def test_a_draw_is_refused(call):
    with pytest.raises(InputError, match="draw"):
        call(drawn())


def test_draws_mean_what_they_say():
    draw = RandomDraw(np.random.default_rng(0), 100_000)
    assert 60 < draw.chance("rare", 0.001).sum() < 140
    assert draw.integers("vector", 0, 1, 3).shape == (3, 1, 100_000)
    assert 0.3 <= (values := draw.uniform("odd range", 0.3, 1)).min() < 0.301 and 0.999 < values.max() <= 1
    first, second = draw.uniform("each its own", 0, np.ones((2, 1, 1)))
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.02


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"q": np.array([0.5, 0.5])}, "the fact q.*None, None"),
        ({"q": (np.eye(2),)}, "the fact q"),
        ({"x0": (np.ones((2, 1, 1)),) * 2}, "sum to 2"),
        ({"x0": (np.array([2.0, -1])[:, None, None],) * 2}, "-1"),
        ({"times": np.array([[1.0], [0]])}, "increase"),
        ({"payoffs": np.full((2, 2, 2, 1, 1), np.nan)}, "NaN"),
        ({"velocity": (np.ones((2, 1, 1)),) * 2}, "leaves the simplex"),
    ],
)
def test_a_case_that_a_generator_has_spoiled_is_refused(changes, advice):
    with pytest.raises(InputError, match=advice):
        require_sound(gen.inertial(drawn(), players=2, actions=2).replace(**changes), 5)


@pytest.mark.parametrize("source", [lambda: np.random.rand(1, 1), lambda: random.getrandbits(60)])
def test_randomness_must_come_from_the_draw(source):
    require_repeatable(partial(gen.inertial, kernels=gdcheck.Kernel(metric=lambda x: x**-2)), drawn())
    with pytest.raises(InputError, match="all randomness"):
        require_repeatable(lambda draw: gen.higher_order(draw, a=source()), drawn())


def test_a_campaign_refuses_with_the_line_of_the_claim(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import functools, gdcheck\n\n"
        "@gdcheck.conjecture(given=functools.partial(gdcheck.generators.higher_order, order=1))\n"
        "def slip(case, solve): return gdcheck.at_most(case.x0[0], 1)\n"
    )
    with pytest.raises(InputError, match=r"line 3.*did you mean `orders`"):
        gdcheck.run(str(tmp_path / "mine.py"), cases=10, jobs=1)


@pytest.mark.parametrize(("actions", "most_players"), [([10], 3), ([2, 100], 7), ([40], 2), ([2, 3, 4], 7)])
def test_the_players_that_are_left_to_us_suit_the_actions_that_are_given(actions, most_players):
    rng = np.random.default_rng(0)
    games = [gen.draw_sizes(RandomDraw(rng, 1), actions=actions) for _ in range(500)]
    assert {m for sizes in games for m in sizes} == set(actions) and max(map(len, games)) == most_players
    assert all(len(sizes) == 2 or np.prod(sizes) <= 1296 for sizes in games)
