"""Arrays that exaggerate their rounding errors at random: Monte Carlo arithmetic (Parker, 1997).

A claim that is run on them shows how much of each result is rounding, through any cancellation or underflow, and needs
no change for it.
"""

import contextlib
import functools
import math
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcheck.maths import Array
from gdcheck.solvers.reals import noting_floats

# How far a rounded input or constant may be from the number that was meant: a thousand roundings, since it may be the
# end of a long computation.
ROUNDING = 2.0**-42

_EXACT = {np.abs, np.fabs, np.negative, np.positive, np.sign, np.copysign, np.conjugate, np.floor, np.ceil, np.rint}
_EXACT |= {np.trunc, np.floor_divide, np.maximum, np.minimum, np.fmax, np.fmin}
_ALGEBRAIC = {np.add, np.subtract, np.multiply, np.divide, np.power, np.square, np.sqrt, np.reciprocal, np.matmul}
_SUMMING = frozenset((np.einsum, np.dot, np.tensordot, np.linalg.det, np.linalg.norm, np.linalg.solve))


def underflow(dtype: np.dtype) -> np.floating:
    """Stands for a result that is too small for these floats."""
    return np.finfo(dtype).tiny * 1e18


@functools.lru_cache(16)
def _pool(seed: int, amplitude: float, offset: float) -> np.ndarray:
    values = np.random.default_rng(abs(seed)).random(2**16) - 0.5
    return offset + amplitude * (values + np.copysign(0.5, values)) * np.sign(seed)


@dataclass
class Noise:
    """What happens to the operations on Noisy arrays."""

    amplitude: float = 0  # of the relative error that is added to a result
    float_amplitude: float = 0  # the same, for a result in float64
    nudge: int = 0  # the pattern by which float constants are nudged, where they meet more precise numbers
    seed: int = 1  # -s gives the opposite of s
    casts: int = 0  # how often `astype` has rounded precise numbers to floats
    underflows: bool = False  # in the last operation
    used: int = 0  # of the samples

    def sample(self, shape: tuple[int, ...], amplitude: float = 1, offset: float = 0) -> np.ndarray:
        """From half the amplitude to all of it, either side of the offset.

        It is the same for all cases, so that a case's outcome is not its batch's.
        """
        pool, count = _pool(self.seed, amplitude, offset), math.prod(shape[:-1])
        start = self.used if self.used + count <= len(pool) else 0
        self.used = start + count
        values = pool[start : self.used] if count <= len(pool) else np.resize(pool, count)
        return values.reshape((*shape[:-1], 1) if shape else ())

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        token = _NOISE.set(self)
        try:
            with np.errstate(under="call", call=lambda *_: setattr(self, "underflows", True)):
                yield
        finally:
            _NOISE.reset(token)

    def disturb(self, result: Any, operands: Sequence[Any] = (), ufunc: np.ufunc | None = None) -> None:
        if not isinstance(result, np.ndarray):
            return
        if result.dtype.kind == "f" and self.float_amplitude:
            result *= self.sample(result.shape, self.float_amplitude, 1)
        elif result.dtype == object and self.amplitude and result.size and hasattr(result.flat[0], "_mpf_"):
            change = finite_or_zero(result) * (self.amplitude * self.sample(result.shape))
            # Exact ties must survive, since the claim may branch on them.
            is_algebraic = ufunc and (ufunc in _ALGEBRAIC or "vectorized" in ufunc.__name__)
            result += np.where(_all_plain(result, operands), 0, change) if is_algebraic else change


_NOISE: ContextVar[Noise] = ContextVar("noise", default=Noise())  # noqa: B039 (it does nothing)


class Noisy(np.ndarray):
    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        noise, operands = _NOISE.get(), [a.view(np.ndarray) if type(a) is Noisy else a for a in inputs]
        options = options and unwrapped(options)
        if noise.nudge and any(getattr(operand, "dtype", None) == np.object_ for operand in operands):
            operands = [nudged(operand, noise.nudge) for operand in operands]
        if noise.amplitude < noise.float_amplitude and ufunc in (np.equal, np.not_equal) and method == "__call__":
            operands = _merged(operands[0], operands[1], 1e3 * noise.amplitude)
        noise.underflows = False
        result = ufunc(*operands, **options) if method == "__call__" else getattr(ufunc, method)(*operands, **options)
        if noise.underflows and method == "__call__" and isinstance(result, np.ndarray) and result.dtype.kind == "f":
            lost = np.abs(result) < np.finfo(result.dtype).tiny
            for operand in operands:
                lost &= np.isfinite(operand) & (operand != 0)
            result[lost] = underflow(result.dtype)
        if ufunc not in _EXACT:
            noise.disturb(result, operands, ufunc)
        return noisy(result)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if not all(issubclass(kind, np.ndarray) for kind in types):
            return NotImplemented
        if function not in _SUMMING:  # NumPy's own code calls the ufuncs, but may drop the subclass at the end
            return noisy(super().__array_function__(function, types, arguments, options))
        result = function(*unwrapped(arguments), **unwrapped(options))
        _NOISE.get().disturb(result)
        return noisy(result)

    def astype(self, dtype: Any, *arguments: Any, **options: Any) -> Any:
        with noting_floats() as floats:
            result = self.view(np.ndarray).astype(dtype, *arguments, **options)
        if floats:
            _NOISE.get().casts += 1
            _NOISE.get().disturb(result)
        return noisy(result)


def noisy(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(Noisy) if value.dtype.kind in "fO" else value.view(np.ndarray)
    return type(value)(map(noisy, value)) if type(value) in (list, tuple) else value


def finite_or_zero(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) < np.inf, values, 0)


def _merged(a: Array, b: Array, closeness: float) -> list[Array]:
    """Precise numbers that differ only by noise may be equal, which noise alone would never show."""
    if np.object_ not in (getattr(a, "dtype", None), getattr(b, "dtype", None)):
        return [a, b]
    return [np.where(np.abs(a - b) < closeness * np.abs(b), b, a), b]


def unwrapped(value: Any, kind: type[np.ndarray] = Noisy) -> Any:
    """The arguments of a NumPy function, with ordinary arrays in place of those of this kind."""
    if isinstance(value, kind):
        return value.view(np.ndarray)
    if type(value) is dict:
        return {name: unwrapped(entry, kind) for name, entry in value.items()}
    return type(value)([unwrapped(entry, kind) for entry in value]) if type(value) in (list, tuple) else value


def _is_plain(number: Any) -> bool:
    """Short, and of moderate size. Sums and products of those are exact at 50 digits, or do not come out plain."""
    if not hasattr(number, "_mpf_"):
        return number == 0 or 2.0**-30 < abs(number) < 2.0**30
    _, mantissa, exponent, bits = number._mpf_
    return not mantissa or (bits <= 106 and abs(exponent + bits) <= 30)


def _all_plain(result: np.ndarray, operands: Sequence[Any]) -> np.ndarray:
    """Per entry of the result. An operand that was summed over counts as a whole."""
    plain = np.asarray(np.frompyfunc(_is_plain, 1, 1)(result), bool)
    for operand in operands if plain.any() else ():
        own = np.asarray(np.frompyfunc(_is_plain, 1, 1)(operand), bool)
        fits = own.ndim <= plain.ndim and all(a in (1, b) for a, b in zip(own.shape[::-1], plain.shape[::-1]))
        plain = plain & (own if fits else own.all())
    return plain


def _digits(value: Array) -> np.ndarray:
    return np.array(value, ndmin=1).view(np.uint64) & np.uint64(2**52 - 1)


def is_rounded(floats: Array) -> np.ndarray:
    """Too long to be exact: 3 and 5/8 are exact, and 0.1 is not."""
    return _digits(floats) & np.uint64(2**21 - 1) != 0


def nudged(value: Array, pattern: int) -> Array:
    """Floats, each moved by up to ROUNDING if it `is_rounded`.

    The move depends on the binary digits alone, so ties and symmetries are kept. Pattern -p is the opposite of p.
    """
    if not (isinstance(value, float) or getattr(value, "dtype", None) == np.float64):
        return value
    mixed = (_digits(value) * np.uint64(0x9E3779B97F4A7C15 * (2 * abs(pattern) + 1) % 2**64)) >> np.uint64(40)
    move = mixed / 2**24 - 0.5
    move = (move + np.copysign(0.5, move)) * is_rounded(value) * np.sign(pattern)
    moved = value * (1 + ROUNDING * move.reshape(np.shape(value)))
    return moved if isinstance(value, np.ndarray) else float(moved)
