"""Walking the arrays inside nested dataclasses, tuples and dicts."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

Tree = TypeVar("Tree")
_SEQUENCES, _PLAIN = (tuple, list), (type(None), int, str)


class Record:
    """An object whose attributes are walked, whether or not it is a dataclass."""


def attributes(node: object) -> dict[str, Any] | None:
    """Of a Record or a dataclass; None for anything else."""
    if isinstance(node, Record):
        return vars(node)
    names = getattr(type(node), "__dataclass_fields__", None)
    return None if names is None else {name: getattr(node, name) for name in names}


def rebuilt(node: Tree, **changes: object) -> Tree:
    """A copy that is not validated again, since its new parts may be symbols and not numbers."""
    copy = object.__new__(type(node))
    vars(copy).update(attributes(node) or {}, **changes)
    return copy


def map_arrays(function: Callable[[np.ndarray], Any], tree: Tree) -> Tree:
    """A copy with every array replaced. A float counts as an array that all cases share; ints stay as they are."""
    return _mapped(function, tree)


def _mapped(function: Callable[[np.ndarray], Any], node: Any) -> Any:
    if isinstance(node, np.ndarray):
        return function(node)
    if isinstance(node, _SEQUENCES):
        return tuple([_mapped(function, child) for child in node])
    if isinstance(node, _PLAIN):
        return node
    if isinstance(node, float):
        return function(np.array([[node]]))
    if isinstance(node, dict):
        return {name: _mapped(function, child) for name, child in node.items()}
    if (parts := attributes(node)) is None:
        return node
    copy = object.__new__(type(node))
    vars(copy).update(_mapped(function, parts))
    return copy


def flatten(node: object, leaves: list[np.ndarray]) -> Hashable:
    """Append the arrays to `leaves`, in the order of `map_arrays`. Returns all else but the number of cases."""
    if isinstance(node, float):
        node = np.array([[node]])
    if isinstance(node, np.ndarray):
        leaves.append(node)
        return ("array", *node.shape[:-1])
    if isinstance(node, _SEQUENCES):
        return tuple([flatten(child, leaves) for child in node])
    if isinstance(node, _PLAIN):
        return node
    if isinstance(node, dict):
        return tuple([(name, flatten(child, leaves)) for name, child in node.items()])
    if (parts := attributes(node)) is None:
        return node
    return type(node), *[flatten(child, leaves) for child in parts.values()]


def repeat(tree: Tree, copies: int) -> Tree:
    """The whole batch, so many times over: case b of copy i is case i * B + b."""
    return map_arrays(lambda a: a if a.shape[-1] == 1 else np.tile(a, copies), tree)


def take(tree: Tree, cases: slice | Sequence[int] | np.ndarray) -> Tree:
    """Some of the cases of a batch, chosen by a slice or by a list of indices."""
    return map_arrays(lambda a: a if a.shape[-1] == 1 else a[..., cases], tree)


def has_case_axes(value: object) -> bool:
    """Whether it is an array that ends in the axes (1, case)."""
    return isinstance(value, np.ndarray) and value.shape[-2:-1] == (1,)
