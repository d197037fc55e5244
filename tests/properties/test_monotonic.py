"""Each response lies in its own class and in no narrower one, and the generators respect the class."""

import numpy as np
import pytest

from gdcheck import Game
from gdcheck.generators.draw import RandomDraw
from gdcheck_properties import _monotonic, monotonic
from gdcheck_properties._monotonic import CLASSES, PARTS


def strategies(rng, mixed):
    return rng.dirichlet(np.ones(3), 4000).T if mixed else np.eye(3)[:, rng.integers(3, size=4000)]


@pytest.mark.parametrize("kind", CLASSES.values(), ids=CLASSES)
@pytest.mark.parametrize("mixed_p", [False, True])
@pytest.mark.parametrize("mixed_q", [False, True])
@pytest.mark.parametrize("family", range(3))
def test_a_response_keeps_the_order_of_exactly_the_pairs_of_its_class(kind, family, mixed_p, mixed_q):
    rng = np.random.default_rng(0)
    u, d = rng.random((3, 4000)), strategies(rng, mixed_p) - strategies(rng, mixed_q)
    w = kind.families[family](u, strategies(rng, True), 1 / 8, rng.random(4000))
    keeps_order = ((d * w).sum(axis=0) > 0)[(d * u).sum(axis=0) > 0].all()
    assert keeps_order == (mixed_p <= kind.mixed_p and mixed_q <= kind.mixed_q)


@pytest.mark.parametrize("kind", CLASSES.values(), ids=CLASSES)
@pytest.mark.parametrize("name", ["extinction", "weak_extinction"])
def test_mixtures_are_drawn_wherever_the_class_allows_them(kind, name):
    rng, claim = np.random.default_rng(0), getattr(monotonic, f"{kind.name}_{name}")
    cases = [claim.generate(RandomDraw(rng, 16)) for _ in range(12)]
    assert any((case.p.max(axis=0) < 1).any() for case in cases) == kind.mixed_p
    assert any((case.q.max(axis=0) < 1).any() for case in cases) == kind.mixed_q


def test_every_part_of_the_folk_theorem_that_applies_is_drawn():
    def parts(game):
        rng = np.random.default_rng(0)
        return {_monotonic.folk_case(RandomDraw(rng, 1, game), CLASSES["payoff"]).part for _ in range(40)}

    assert parts(None) == set(PARTS)
    assert parts(Game([np.eye(2), -np.eye(2)])) == set(PARTS) - {"strict_basin"}
