"""What NumPy's functions do when they are handed a Symbolic. One that is not listed here runs on its entries."""

import functools
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from gdcheck.errors import InputError
from gdcheck.maths.elementary import ELEMENTARY

Function = Callable[..., Any]
Symbolic = Any  # the class in symbolic.py, which builds on this module
IN_EQUATIONS = [name for name in ELEMENTARY if name not in ("arcsin", "arccos", "arctan", "arctan2")]
_UFUNCS: dict[str, Function] = {name: lambda a, *b, name=name: getattr(a, name)(*b) for name in IN_EQUATIONS}
_UFUNCS |= {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
    "float_power": operator.pow,
    "matmul": operator.matmul,
    "negative": operator.neg,
    "positive": operator.pos,
    "square": lambda a: a * a,
    "reciprocal": lambda a: 1 / a,
    "absolute": abs,
    "fabs": abs,
    "sign": lambda a: (a > 0) - (a < 0),
    "heaviside": lambda a, at_zero: (a > 0) + (a == 0) * at_zero,
    "maximum": lambda a, b: a.maximum(a.coerce(b)),
    "minimum": lambda a, b: a.minimum(a.coerce(b)),
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "not_equal": operator.ne,
    **dict.fromkeys(["logical_and", "bitwise_and"], operator.and_),
    **dict.fromkeys(["logical_or", "bitwise_or"], operator.or_),
    **dict.fromkeys(["logical_not", "invert"], operator.invert),
}
_DEPTH = operator.attrgetter("depth")
_REDUCTIONS = {"add": "sum", "multiply": "prod", "maximum": "max", "minimum": "min"}


class NumpyOperand:
    """The side of a Symbolic that NumPy sees."""

    depth = 0  # of two operands, the deeper one takes the other in

    @staticmethod
    def owner(*operands: object) -> Any:
        found = [value for value in operands if isinstance(value, NumpyOperand)]
        return found[0] if len(found) == 1 else max(found, key=_DEPTH)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **options: object) -> Any:
        if "out" in options:
            self.__setitem__()
        return _call_ufunc(ufunc.__name__, method, inputs, options)

    def __array_function__(self, function: Function, _: object, arguments: tuple, options: dict[str, Any]) -> Any:
        return _call_function(self, function, arguments, options)

    def __setitem__(self, *_: object) -> NoReturn:
        raise InputError("an equation cannot change an array in place; build a new one, such as numpy.array([a, b])")


def _call_ufunc(name: str, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    owner = NumpyOperand.owner(*inputs)
    first, others = owner.coerce(inputs[0]), inputs[1:]
    if name in _UFUNCS and method == "__call__" and not options:
        return _UFUNCS[name](first, *others)
    if name in _UFUNCS and method == "outer" and not options:
        second = owner.coerce(others[0])
        return _UFUNCS[name](first.reshape(first.shape + (1,) * second.ndim), second)
    if name in _REDUCTIONS and method == "reduce":
        return getattr(first, _REDUCTIONS[name])(**{"axis": 0} | options)
    called = name if method == "__call__" else f"{name}.{method}"
    raise InputError(
        f"numpy.{called} cannot be used in an equation{f' with {next(iter(options))}=' if options else ''}; "
        f"use + - * / ** @, comparisons, abs, maximum, minimum, where, {', '.join(IN_EQUATIONS)}"
    )


def _where(condition: Any, a: Any, b: Any) -> Symbolic:
    coerce = NumpyOperand.owner(condition, a, b).coerce
    return coerce(condition).select(coerce(a), coerce(b))


def _filled(like: Symbolic, fill_value: Any, dtype: object = None) -> Symbolic:
    return like.coerce(fill_value).rearranged(lambda a: np.broadcast_to(a, like.shape))


def _norm(x: Symbolic, ord: float | None = None, axis: int | None = None, keepdims: bool = False) -> Symbolic:
    if ord is not None and axis is None and x.ndim > 1:
        raise TypeError("a matrix has only its Frobenius norm")
    if ord in (None, 2):
        return (x * x).sum(axis, keepdims=keepdims).sqrt()
    if ord == np.inf:
        return abs(x).max(axis, keepdims=keepdims)
    total = (abs(x) ** ord).sum(axis, keepdims=keepdims)
    return total if ord == 1 else total ** (1 / x.coerce(ord))


def _on_entries(owner: Symbolic, function: Function, *arguments: Any, **options: Any) -> Any:
    def opened(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(opened, value))
        if not isinstance(value, NumpyOperand):
            return value
        array: Symbolic = value
        entries = np.empty(array.shape, object)
        for index in np.ndindex(array.shape):
            entries[index] = array[index]
        return entries

    def closed(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(closed, value))
        if isinstance(value, np.ndarray) and value.dtype == object:
            return owner.coerce(value.ravel().tolist()).reshape(value.shape)
        return value

    return closed(function(*opened(arguments), **{name: opened(value) for name, value in options.items()}))


_METHODS = {name: name for name in ("sum", "mean", "prod", "max", "min", "clip")} | {"amax": "max", "amin": "min"}
_REARRANGEMENTS = {
    *("broadcast_to", "delete", "diagonal", "expand_dims", "flip", "moveaxis", "ravel", "repeat", "reshape", "roll"),
    *("squeeze", "swapaxes", "take", "tile", "transpose"),
}
_FUNCTIONS: dict[str, Function] = {
    "where": _where,
    "norm": _norm,
    "full_like": _filled,
    "zeros_like": functools.partial(_filled, fill_value=0),
    "ones_like": functools.partial(_filled, fill_value=1),
    "outer": lambda a, b: np.multiply.outer(np.ravel(a), np.ravel(b)),
    "shape": lambda a: a.shape,
    "ndim": lambda a: a.ndim,
    "copy": operator.pos,
}


def _call_function(owner: Symbolic, function: Function, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    name = function.__name__
    try:
        if name in _FUNCTIONS:
            return _FUNCTIONS[name](*arguments, **options)
        if name in _METHODS:
            bounds = {key.removeprefix("a_"): value for key, value in options.items()}
            return getattr(owner.coerce(arguments[0]), _METHODS[name])(*arguments[1:], **bounds)
        if name in _REARRANGEMENTS and arguments[0] is owner:
            return owner.rearranged(lambda a: function(a, *arguments[1:], **options))
        if name == "dot" and all(np.ndim(a) in (1, 2) for a in arguments):
            return owner.coerce(arguments[0]) @ arguments[1]
        return _on_entries(owner, function, *arguments, **options)
    except (InputError, TypeError, AttributeError) as error:
        if isinstance(error, InputError) and name in _FUNCTIONS:  # our own, which says why
            raise
        hint = "; for the best replies, write u >= u.max()" if name in ("argmax", "argmin") else ""
        raise InputError(f"{function.__module__}.{name} cannot be used like this in an equation{hint}") from error
