"""Arrays of Numbers, as a claim is handed them."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from gdcheck.certificates.numbers import BRANCH, Condition, Number


def _on_numbers(operation: Callable[..., Any], operands: int = 2) -> np.ufunc:
    return np.frompyfunc(lambda *values: operation(*map(Number, values)), operands, 1, identity=None)


as_numbers = _on_numbers(Number, 1)
_ALL, _ANY = (
    np.frompyfunc(lambda *pair, r=r: Condition.joined(r, pair), 2, 1, identity=r == "all") for r in ("all", "any")
)
_NOT = np.frompyfunc(lambda value: ~Condition.of(value), 1, 1)
_SELECT = np.frompyfunc(lambda mask, a, b: Condition.of(mask).select(a, b), 3, 1)
_UFUNCS: dict[np.ufunc, np.ufunc] = {
    np.greater: _on_numbers(operator.gt),
    np.greater_equal: _on_numbers(operator.ge),
    np.less: _on_numbers(operator.lt),
    np.less_equal: _on_numbers(operator.le),
    np.equal: _on_numbers(operator.eq),
    np.not_equal: _on_numbers(operator.ne),
    np.isfinite: _on_numbers(lambda a: a == a, 1),
    np.maximum: _on_numbers(Number.larger),
    np.minimum: _on_numbers(lambda a, b: -(-a).larger(-b)),
    np.logical_and: _ALL,
    np.bitwise_and: _ALL,
    np.logical_or: _ANY,
    np.bitwise_or: _ANY,
    np.logical_not: _NOT,
    np.invert: _NOT,
}


class Indeterminates(np.ndarray):
    """An object array whose comparisons stay open. On a plain one, NumPy would ask for the truth of each."""

    is_exact = True  # so `logsumexp` takes out no maximum, which would be one more indeterminate

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(hasattr(value, "coerce") for value in inputs):
            return NotImplemented
        operands = [np.asarray(value) for value in inputs]
        options |= {"out": tuple(map(np.asarray, options["out"]))} if "out" in options else {}
        if ufunc in _UFUNCS:
            ufunc, options = _UFUNCS[ufunc], {name: value for name, value in options.items() if name != "dtype"}
        elif method in ("reduce", "accumulate") or ufunc.nin == 1:
            operands[0] = as_numbers(operands[0])
        return indeterminates(getattr(ufunc, method)(*operands, **options))

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if not all(issubclass(kind, np.ndarray) for kind in types):
            return NotImplemented
        if function is np.where and len(arguments) == 3:
            return indeterminates(_SELECT(*map(np.asarray, arguments)))
        return indeterminates(super().__array_function__(function, types, arguments, options))

    def restrict_to(self, allowed: Callable[[np.ndarray], np.ndarray]) -> None:
        """A dynamics states the range of a parameter, which is a hypothesis only while the case is being made."""
        if (branch := BRANCH.get()).is_defining:
            branch.assume(allowed(self), "the range of a parameter")


def indeterminates(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(Indeterminates if value.dtype == object else np.ndarray)
    return type(value)(map(indeterminates, value)) if type(value) in (list, tuple) else value
