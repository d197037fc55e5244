"""What a claim asserts: inequalities between arrays that end in the axes (time, case)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any, Literal, NoReturn, TypedDict, Unpack

import numpy as np

from gdcheck.errors import InputError
from gdcheck.maths import Array, Operand


class Statement:
    """Something that a claim yields."""

    def __bool__(self) -> NoReturn:
        raise InputError("a bound is not true or false, so `and`, `or`, `if` and `assert` lose it; yield each bound")


@dataclass(frozen=True, eq=False)
class Bound(Statement):
    """left <= right, or left >= right, or left = right.

    label: names it in reports.
    where: the times and cases at which it is asserted.
    scale: the size of terms that cancel out of gdcheck's sight, as inside an integrand or a generator.
    error: the tolerance, if a side comes from finite differences or quadrature. Such a bound is never proved false.
    """

    left: Array
    relation: str
    right: Array
    label: str = ""
    where: Any = True  # an array, or one value for all
    scale: Any = 0
    error: float | None = None

    def excess(self) -> Array:
        """By how much the side that should be the larger is so. For an equality, right - left."""
        return self.left - self.right if self.relation == ">=" else self.right - self.left

    def room(self) -> Array:
        """What there is to spare. Negative where the bound is broken."""
        return -np.abs(self.excess()) if self.relation == "=" else self.excess()


@dataclass(frozen=True, eq=False)
class Assumption(Statement):
    condition: Array


@dataclass(frozen=True, eq=False)
class Limit(Statement):
    """What becomes of a bound as time grows. For "tends_to" it is an equality, which is approached."""

    kind: Literal["tends_to", "eventually", "repeatedly"]
    bound: Bound


@dataclass(frozen=True, eq=False)
class Ratio(Statement):
    """Asks for the least constant by which the bound's right side must be multiplied."""

    bound: Bound


class Rational(float):
    """A side that was given as a Fraction, which only a certificate can take exactly."""

    def __init__(self, exact: Fraction) -> None:
        self.exact = exact


class Options(TypedDict, total=False):
    where: Operand
    scale: Operand
    error: float | None


Bounds = Iterator[Statement]


def at_most(left: Operand, right: Operand, label: str = "", **options: Unpack[Options]) -> Bound:
    """left <= right in every entry. The options are `where`, `scale` and `error`, as in `Bound`."""
    return _checked("at_most", left, "<=", right, label, options)


def at_least(left: Operand, right: Operand, label: str = "", **options: Unpack[Options]) -> Bound:
    """left >= right in every entry, with the options of `at_most`."""
    return _checked("at_least", left, ">=", right, label, options)


def equal(left: Operand, right: Operand, label: str = "", **options: Unpack[Options]) -> Bound:
    """left = right in every entry, with the options of `at_most`."""
    return _checked("equal", left, "=", right, label, options)


def assume(condition: object) -> Assumption:
    """A hypothesis, which must hold in every entry. A case that breaks it is set aside, and is not counted as checked.

    Generators plant hypotheses. Stating them again keeps an edited file from passing as a counterexample.
    """
    return Assumption(_mask("assume", condition))


def tends_to(value: Operand, limit: Operand, label: str = "", **options: Unpack[Options]) -> Limit:
    """As time grows, each entry of `value` tends to that of `limit`, which may be infinite.

    Call `solve(case)` as usual: gdcheck lengthens `case.times`.
    """
    return Limit("tends_to", _checked("tends_to", value, "=", limit, label, options))


def eventually(bound: Bound) -> Limit:
    """The bound holds from some time on."""
    return Limit("eventually", _one_bound("eventually", bound))


def repeatedly(bound: Bound) -> Limit:
    """The bound holds again and again, in all its entries at once."""
    return Limit("repeatedly", _one_bound("repeatedly", bound))


def best_constant(left: Operand, right: Operand, label: str = "", *, where: Operand = True) -> Ratio:
    """Asks for the least C with left <= C * right, wherever right > 0. A claim has one C, however often it asks."""
    return Ratio(_checked("best_constant", left, "<=", right, label, {"where": where}))


def _one_bound(name: str, bound: Bound) -> Bound:
    if not isinstance(bound, Bound):
        raise InputError(f"{name}: takes one bound, as in {name}(at_most(x, 0.1)), not a {type(bound).__name__}")
    return bound


def _checked(name: str, left: Operand, relation: str, right: Operand, label: str, options: Options) -> Bound:
    """Refuses whatever NumPy would read otherwise than it was meant."""
    if unknown := options.keys() - Options.__annotations__:
        raise InputError(f"{name}: has no option {min(unknown)}; it has label, where, scale and error")
    if not isinstance(label, str):
        raise InputError(f"{name}: the third argument is a label; write where=MASK, or error=TOLERANCE")
    error = options.get("error")
    if not (error is None or (isinstance(error, Real) and 0 <= error < math.inf)):
        raise InputError(f"{name}: error must be one finite number that is not negative; add an array to a side")
    where = _mask(f"{name}: where", options.get("where", True))
    left, right, scale = (_numbers(name, side) for side in (left, right, options.get("scale", 0)))
    shapes = [getattr(array, "shape", ()) for array in (left, right, where, scale)]
    try:
        np.broadcast_shapes(*shapes)
    except ValueError:
        named = zip(("left", "right", "where", "scale"), shapes)
        listed = ", ".join(f"{part} {shape}" for part, shape in named if shape)
        raise InputError(f"{name}: the shapes do not fit together: {listed}. Arrays end in (time, case)") from None
    return Bound(left, relation, right, label, where, scale, error or None)


def _numbers(name: str, side: Operand) -> Any:
    if isinstance(side, (list, tuple)):
        raise InputError(f"{name}: a side is a list; take one player's array, as in orbit.x[k], or use maths.stack")
    if isinstance(side, int) or getattr(side, "dtype", None) == np.float64:
        return side
    if side is None or isinstance(side, str | Statement | Iterator) or callable(side) or np.iscomplexobj(side):
        raise InputError(f"{name}: a side must be real numbers, not {getattr(side, 'dtype', type(side).__name__)}")
    if isinstance(side, Fraction):
        return Rational(side)
    return side * 1 if getattr(side, "dtype", None) == np.bool_ else side


def _mask(name: str, condition: object) -> Any:
    if isinstance(condition, bool):
        return condition
    mask = np.asanyarray(condition)
    if mask.dtype == object and any(hasattr(entry, "select") for entry in mask.flat):
        return condition  # comparisons of indeterminates stay open
    if mask.dtype != bool and not (mask.dtype == object and all(isinstance(v, bool | np.bool_) for v in mask.flat)):
        found = "numbers" if mask.dtype.kind in "iuf" else f"a {type(condition).__name__}"
        raise InputError(f"{name}: expected a comparison, such as gap > 0 or (a > 0) & (b > 0), not {found}")
    return mask.astype(bool, copy=False)
