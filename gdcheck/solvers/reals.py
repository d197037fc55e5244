"""mpmath numbers that behave as NumPy's floats do: no operation raises an error or gives a complex number."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

import mpmath

from gdcheck.maths.elementary import PRIMITIVE, add_derived_functions, at_edge

Real = Any  # mpmath makes a class for each context
Function = Callable[..., Real]
_FLOATS: ContextVar[list[float] | None] = ContextVar("floats", default=None)


@functools.cache
def real_context(bits: int) -> mpmath.MPContext:
    """A private context, whose numbers have the methods that NumPy and gdcheck.maths look for."""
    context, plain = mpmath.MPContext(), mpmath.MPContext()  # mpmath's own algorithms need its own rules
    context.prec = plain.prec = bits

    def real(name: str, function: Function) -> Function:
        def method(*arguments: Real) -> Real:
            numbers = [plain.convert(argument) for argument in arguments]
            try:
                value = function(*numbers)
            except (ValueError, ZeroDivisionError):
                value = plain.nan
            if isinstance(value, plain.mpc) or not all(map(plain.isfinite, (value, *numbers))):
                edge = at_edge(name, *map(_alike, numbers)) if name else math.nan
                is_real = isinstance(value, plain.mpf) and not any(map(plain.isnan, numbers))
                value = value if math.isnan(edge) and is_real and (not name or plain.isfinite(value)) else edge
            return +context.convert(value)

        return method

    def cbrt(a: Real) -> Real:
        return plain.cbrt(a) if a >= 0 else -plain.cbrt(-a)

    def lower_gamma(z: Real, a: Real) -> Real:
        if not (z >= 0 and 0 < a < math.inf):
            return plain.inf if a == 0 and z > 0 else plain.nan
        return plain.gamma(a) if z > 2 * (bits + a * plain.log(a + bits)) + a else plain.gammainc(a, 0, z)

    def hyp1f1(z: Real, a: Real, b: Real) -> Real:
        return plain.hyp1f1(a, b, z) if plain.isfinite(z) else plain.exp(z)

    functions = {name: getattr(plain, own) for name, own in PRIMITIVE.items()} | {"cbrt": cbrt, "gamma": plain.gamma}
    for name, function in functions.items():
        setattr(context.mpf, name, real(name, function))
    context.mpf.lower_gamma, context.mpf.hyp1f1 = real("", lower_gamma), real("", hyp1f1)
    add_derived_functions(context.mpf)
    context.mpf.approximately, context.mpf.__float__ = context.mpf.__float__, _noted_float
    for name, operation in {"divide": "truediv", "power": "pow"}.items():
        for reflected in (False, True):
            method = f"__{'r' * reflected}{operation}__"
            setattr(context.mpf, method, _total(context, name, getattr(context.mpf, method), reflected))
    return context


@contextlib.contextmanager
def noting_floats() -> Iterator[list[float]]:
    """Collects the floats that these numbers are rounded to, other than by `approximately`."""
    token = _FLOATS.set(found := list[float]())
    try:
        yield found
    finally:
        _FLOATS.reset(token)


def _noted_float(a: Real) -> float:
    near = a.approximately()
    if (found := _FLOATS.get()) is not None:
        found.append(near)
    return near


def _total(context: mpmath.MPContext, name: str, operation: Function, reflected: bool) -> Function:
    def method(a: Real, b: Real) -> Real:
        try:
            value = operation(a, b)
        except (ValueError, ZeroDivisionError):
            value = context.nan
        if value is NotImplemented or (type(value) is context.mpf and value._mpf_[1]):  # finite, and not 0
            return value
        return context.mpf(at_edge(name, *map(_alike, (b, a) if reflected else (a, b))))

    return method


def _alike(a: Real) -> float:
    """A float on the same side as `a` of 0, 1, -1 and infinity, and whole only if `a` is."""
    near = a.approximately() if hasattr(a, "approximately") else float(a)
    if near == a or math.isnan(near):
        return near
    return math.copysign(0.75 if abs(a) < 1 else 1.5, 1 if a > 0 else -1)
