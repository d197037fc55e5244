"""A Ball contains its number, and answers only what is certain."""

import operator

import mpmath
import numpy as np
import pytest
from flint import arb

from gdcheck.errors import Undecided
from gdcheck.maths import norm
from gdcheck.solvers.balls import Ball

WIDE = Ball(arb(0, 1e-3))
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


@pytest.mark.parametrize("compare", COMPARISONS)
def test_a_comparison_is_certain_or_raises(compare):
    for a, b in [(1, 2.5), (2.5, 1), (0.1, 0.1), (-np.inf, 0), (np.inf, np.inf)]:
        assert compare(Ball(a), b) is compare(a, Ball(b)) is compare(a, b)
    assert compare(WIDE, 1) is compare(0, 1)
    for unsure in (WIDE, Ball(1) / 3 * 3 - 1, Ball(np.nan), 1 / WIDE):
        with pytest.raises(Undecided):
            compare(np.array([unsure]), 0)


def test_a_ball_never_becomes_a_float_by_rounding():
    assert float(Ball(0.1)) == 0.1
    with pytest.raises(TypeError):
        np.array([Ball(1) / 3]).astype(float)
    with pytest.raises(Undecided):
        bool(WIDE)


@pytest.mark.parametrize(
    "name",
    "exp expm1 log log1p sqrt cbrt sin cos tan sinh cosh tanh arcsin arccos arctan arcsinh arctanh".split(),  # noqa: SIM905
)
def test_numpy_functions_enclose_the_true_value(name):
    [ball] = getattr(np, name)(np.array([Ball(3) / 7]))
    with mpmath.workdps(60):
        assert ball.ball.contains(arb(getattr(mpmath, name.replace("arc", "a"))(mpmath.mpf(3) / 7)))
    assert ball.ball.rad() < 1e-14


def test_logarithms_and_powers_at_zero():
    zero = Ball(0)
    assert zero.log() == -np.inf and zero.log().exp() == 0 and (zero.log() + WIDE).is_infinite
    assert zero**0 == 1 and zero**0.5 == 0 and zero ** (Ball(1) / 3) == 0 and zero.sqrt() == 0
    assert (WIDE**2).ball.contains(0) and WIDE**2 < 1.1e-6 and Ball(-2) ** Ball(3.0) == -8
    assert Ball(-8).cbrt().ball.contains(-2) and WIDE.cbrt().ball.contains(arb(0, 0.0999))


def test_a_norm_near_zero_is_enclosed_but_the_root_of_what_may_be_negative_is_not():
    length = norm(np.array([WIDE, WIDE + 0]))
    assert length.ball.contains(0) and length.ball.contains(1.414e-3) and length < 2e-3
    undefined = [WIDE.sqrt(), WIDE.log(), WIDE**0.5, Ball(0) ** -1, Ball(-1).log(), Ball(np.inf) * 0]
    for value in undefined:
        for result in (value, value * 0, value**0, value - value, value.sin(), abs(value).sqrt(), value.larger(WIDE)):
            assert result.ball.is_nan()


def test_the_larger_of_overlapping_balls_contains_both_possibilities():
    larger = WIDE.larger(Ball(1e-4)).ball
    assert larger.contains(1e-4) and larger.contains(1e-3) and larger > 0
