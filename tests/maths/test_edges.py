"""Every function agrees with NumPy and SciPy at the edges of its domain, in every arithmetic."""

import itertools
import math
import operator

import numpy as np
import pytest

from gdcheck import maths
from gdcheck.errors import InputError
from gdcheck.maths.elementary import ELEMENTARY
from gdcheck.maths.numpy_functions import IN_EQUATIONS
from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.enclosure import Balls
from gdcheck.solvers.precise import Digits
from gdcheck.solvers.tape import Tape

FINITE = [0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 2.5, -2.5, 1e-17, -1e-17, 100, -100]
EDGES = [*FINITE, math.inf, -math.inf, math.nan]
FUNCTIONS = {name: (getattr(np, name), getattr(np, name).nin) for name in ELEMENTARY} | {
    "divide": (operator.truediv, 2),
    "power": (operator.pow, 2),
    "abs": (abs, 1),
    "maximum": (maths.maximum, 2),
    "minimum": (maths.minimum, 2),
    "gamma": (maths.gamma, 1),
    "lower_gamma": (maths.lower_gamma, 2),
    "exprel": (maths.exprel, 1),
    "exprel 3": (lambda z: maths.exprel(z, 3), 1),
    "root": (lambda a: maths.root(a, 3), 1),
    "logsumexp": (lambda a, b: maths.logsumexp(maths.stack([a, b])), 2),
}


def disagreements(function, arguments, found, may_be_unknown=False):
    with np.errstate(all="ignore"):
        expected = function(*arguments)
    agrees = np.isclose(found, expected, rtol=1e-12, atol=1e-15, equal_nan=True) | (may_be_unknown & np.isnan(found))
    return [(*arguments[:, i], found[i], expected[i]) for i in np.flatnonzero(~agrees)]


@pytest.mark.parametrize("arithmetic", [Digits(50), Balls(30)], ids=["digits", "balls"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_numbers(name, arithmetic):
    function, count = FUNCTIONS[name]
    arguments = np.array([*itertools.product(EDGES, repeat=count)]).T
    with np.errstate(all="ignore"), Balls(30).precision():
        found = maths.approximately(function(*arithmetic.lift(arguments)))
    # Of two arguments that are not both finite, the result may be left unknown, which decides nothing.
    excused = (count > 1) & ~np.isfinite(arguments).all(axis=0)
    if isinstance(arithmetic, Balls) and name in ("divide", "power"):  # nothing is proved from a division by 0
        excused |= arguments[int(name == "divide")] == 0
    assert [tuple(map(float, row)) for row in disagreements(function, arguments, found, excused)] == []


@pytest.mark.parametrize("arithmetic", [Float64(), Digits(30)], ids=["float", "digits"])
@pytest.mark.parametrize("name", [*IN_EQUATIONS, "divide", "abs", "maximum", "minimum"])
def test_in_an_equation(name, arithmetic):
    function, count = FUNCTIONS[name]
    arguments = np.array([*itertools.product(FINITE, repeat=count)], float).T
    tape = Tape(1, 1, batched=False, discrete=True)
    y = [tape.variable(values) for values in arguments]
    for variable in y:
        tape.drive(variable, variable)
    values = arithmetic.run(tape.finish([function(*y)]), tape.inputs, np.zeros((1, 1))).values
    found = np.array([*map(float, values.flat)])
    assert [tuple(map(float, row)) for row in disagreements(function, arguments, found)] == []


def test_numbers_beyond_float64_are_not_taken_for_an_edge():
    tiny, one = Digits(50).lift(np.array([1e-300, 1.0]))
    tiny *= tiny
    assert (tiny / 0, (-tiny).log() != (-tiny).log(), tiny**-1 < math.inf) == (math.inf, True, True)
    assert np.isnan(float((one + 1e-40).arctanh()))


@pytest.mark.parametrize("reduce", [maths.largest, maths.smallest, maths.spread])
def test_an_array_with_no_vector_axis_is_not_passed_through(reduce):
    series = np.array([[1.0, 5.0], [4.0, 2.0]])
    with pytest.raises(InputError, match=r"smallest\(a\[:, None\]\)"):
        reduce(series)
    assert reduce(series[:, None]).tolist() == [[reduce(series[:, 0]), reduce(series[:, 1])]]
    assert maths.smallest(series[:, 1]) == 2


@pytest.mark.parametrize("shapes", [[(3, 1, 2), (3, 2)], [(3, 2), (3, 3, 2)]])
def test_actions_are_not_summed_against_times(shapes):
    with pytest.raises(InputError, match="not the same axis"):
        maths.dot(*map(np.ones, shapes))
