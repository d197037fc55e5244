"""Functions that work alike on float64, on mpmath numbers, on interval balls and while an equation is traced.

NumPy's own `exp`, `log`, `sqrt`, `sin`, ... already do. These are the rest. Vectors run along the first axis.
"""

import functools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from gdcheck.errors import InputError
from gdcheck.maths.symbolic import Symbolic

Array: TypeAlias = np.ndarray  # of floats or of objects; in an equation a Symbolic stands in for one
Operand: TypeAlias = Array | float


def is_float(*values: Operand) -> bool:
    for value in values:  # noqa: SIM110 (twice as fast, and called for most operations)
        if isinstance(value, Symbolic) or np.asarray(value).dtype.hasobject:
            return False
    return True


def _is_traced(*values: Operand) -> bool:
    return any(isinstance(value, Symbolic) for value in values)


def approximately(a: Operand) -> np.ndarray:
    """As floats, to choose a constant by. A proof or a script takes that constant as given, so check it afterwards."""
    if is_float(a):
        return np.asarray(a, float)
    return np.asarray(np.frompyfunc(lambda v: v.approximately() if hasattr(v, "approximately") else v, 1, 1)(a), float)


def _like(value: Any, other: Any) -> Any:
    """A plain number, in the arithmetic of `other`."""
    return type(other)(value) if isinstance(value, int | float) and not isinstance(other, int | float) else value


def _larger(a: Any, b: Any) -> Any:
    a, b = _like(a, b), _like(b, a)
    # Two overlapping balls cannot be compared, but their maximum is still a ball.
    return a.larger(b) if hasattr(a, "larger") else b if b > a or b != b else a  # a NaN stays, as in NumPy


def maximum(a: Operand, b: Operand) -> Array:
    """Entry by entry. In an equation its kink is followed to full accuracy."""
    return np.maximum(a, b) if is_float(a, b) or _is_traced(a, b) else np.frompyfunc(_larger, 2, 1)(a, b)


def minimum(a: Operand, b: Operand) -> Array:
    """Entry by entry."""
    return np.minimum(a, b) if is_float(a, b) else -maximum(-a, -b)


def positive_part(a: Array) -> Array:
    """max(a, 0), entry by entry."""
    return maximum(a, 0)


def where(condition: Operand, a: Operand, b: Operand) -> Array:
    """a where the condition holds, and b elsewhere."""
    if is_float(a, b) or _is_traced(condition, a, b):
        return np.where(condition, a, b)
    return np.frompyfunc(_chosen, 3, 1)(condition, a, b)


def _chosen(condition: Any, a: Any, b: Any) -> Any:
    # A comparison of indeterminates is neither true nor false.
    return condition.select(a, b) if hasattr(condition, "select") else _like(a, b) if condition else _like(b, a)


def _entries(a: Array) -> Array:
    """With one axis for the entries, before those of time and case."""
    if a.ndim == 2 and len(a) > 1:
        raise InputError(
            "largest, smallest and spread act on a vector at each time, and this array has only the axes (time, case); "
            "over all times, write smallest(a[:, None])"
        )
    return a.reshape(-1, *a.shape[-2:]) if a.ndim > 1 else a.reshape(-1)


def largest(a: Array) -> Array:
    """The largest entry of a vector or tensor, at each time and in each case."""
    if _is_traced(a):
        return a.max()
    return _entries(a).max(axis=0) if is_float(a) else functools.reduce(maximum, _entries(a))


def smallest(a: Array) -> Array:
    """The smallest entry of a vector or tensor, at each time and in each case."""
    return _entries(a).min(axis=0) if is_float(a) else -largest(-a)


def spread(a: Array) -> Array:
    """max - min."""
    return largest(a) - smallest(a)


def dot(vector: Array, tensor: Array) -> Array:
    """The sum over a of vector[a] * tensor[a]."""
    if isinstance(vector, Symbolic) or isinstance(tensor, Symbolic):
        owner = Symbolic.owner(vector, tensor)
        vector, tensor = owner.coerce(vector), owner.coerce(tensor)
    elif vector.ndim > tensor.ndim or vector.ndim == 2 < tensor.ndim:
        raise InputError(
            f"dot sums over the first axis, which is not the same axis in shapes {vector.shape} and {tensor.shape}; "
            "to scale a vector by an array with the axes (time, case), write a * b"
        )
    if vector.ndim < tensor.ndim:
        vector = vector.reshape(len(vector), *[1] * (tensor.ndim - vector.ndim), *vector.shape[1:])
    if isinstance(vector, Symbolic):
        return vector.dot_along_first_axis(tensor)
    return np.einsum("a...,a...->...", vector, tensor) if is_float(vector, tensor) else (vector * tensor).sum(axis=0)


def norm(vector: Array) -> Array:
    """The Euclidean length."""
    return np.sqrt((vector**2).sum(axis=0))


def stack(entries: Sequence[Operand]) -> Array:
    """A vector from its entries, which are broadcast to one shape."""
    if any(isinstance(entry, Symbolic) for entry in entries):
        return Symbolic.owner(*entries).coerce(list(entries))
    return np.stack(np.broadcast_arrays(*entries))


def logsumexp(vector: Array) -> Array:
    """The logarithm of the sum of the exponentials, without overflow."""
    if _is_traced(vector) and vector.ndim == 1:  # smooth, though its usual formula has a maximum
        shares = softmax(vector)
        return dot(shares, vector - np.log(shares))
    if is_float(vector):
        top: Operand = np.where(np.isinf(most := np.maximum.reduce(vector)), 0, most)
    else:
        top = 0 if getattr(vector, "is_exact", False) else functools.reduce(maximum, vector)
    return top + np.log(np.exp(vector - top).sum(axis=0))


def softmax(scores: Array) -> Array:
    """Shares in proportion to exp(scores)."""
    return scores.softmax() if isinstance(scores, Symbolic) else np.exp(scores - logsumexp(scores))


def entropy(p: Array) -> Array:
    """Shannon's, in nats. A zero share adds nothing."""
    return -dot(p, np.log(where(p == 0, 1, p)))


def kl_divergence(q: Array, log_x: Array) -> Array:
    """KL(q | x), from log x, which stays finite where x underflows."""
    return -entropy(q) - dot(q, where(q == 0, 0, log_x))


def taylor(jet: Sequence[Operand], t: Array) -> Array:
    """The polynomial with these derivatives at 0."""
    value: Any = jet[-1] + 0 * t
    for r in reversed(range(1, len(jet))):
        value = jet[r - 1] + value * t / r
    return value


def root(a: Operand, n: int) -> Array:
    """The n-th root, with an exponent that is exact in every arithmetic."""
    return a ** (a**0 / n)


def exprel(z: Array, n: int = 1) -> Array:
    """exp(z) less its first n Taylor terms, over z^n: (e^z - 1)/z, (e^z - 1 - z)/z^2, ... Accurate near z = 0."""
    if not is_float(z):
        return np.frompyfunc(lambda v: v.hyp1f1(1, n + 1), 1, 1)(z) / math.factorial(n)
    near = np.abs(z) < (0.1 if n > 1 else 1e-100)
    safe = np.where(near, 1.0, z)
    far = np.expm1(safe) / safe
    for j in range(1, n):
        far = (far - 1 / math.factorial(j)) / safe
    series = np.polyval([1 / math.factorial(n + j) for j in reversed(range(9))], np.where(near, z, 0)) if n > 1 else 1
    return np.where(near, series, np.where(z == np.inf, z, far))


def lower_gamma(a: Array, z: Array) -> Array:
    """The integral of s^(a-1) exp(-s) from 0 to z."""
    if not is_float(a, z):
        return np.frompyfunc(lambda p, v: _like(v, p).lower_gamma(_like(p, v)), 2, 1)(a, z)
    from scipy import special

    return special.gammainc(a, z) * special.gamma(a)


def gamma(a: Array) -> Array:
    """Euler's gamma function."""
    if not is_float(a):
        return np.frompyfunc(lambda v: v.gamma(), 1, 1)(a)
    from scipy import special

    return np.where((a < 0) & (a == np.floor(a)), np.nan, special.gamma(a))  # an older SciPy gives its poles a sign


def determinant(matrix: Array) -> Array:
    """Of the first two axes."""
    if is_float(matrix):
        return np.linalg.det(np.moveaxis(matrix, (0, 1), (-2, -1)))
    import mpmath

    result = np.empty(matrix.shape[2:], object)
    for index in np.ndindex(result.shape):
        entries = matrix[:, :, *index]
        number = entries.sum()  # of the entries' kind, even if some are plain
        owner = number if hasattr(number, "det") else getattr(number, "context", mpmath.mp)
        result[index] = owner.det(entries.tolist())
    return result


def total(arrays: Iterable[Array]) -> Array:
    """Python's `sum`, for arrays of which there is at least one."""
    return functools.reduce(operator.add, arrays)
