"""Walking the arrays inside nested dataclasses, tuples and dicts."""

import dataclasses
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

Tree = TypeVar("Tree")


def map_arrays(function: Callable[[np.ndarray], Any], tree: Tree) -> Tree:
    """A copy with every array replaced. A float counts as an array that all cases share; ints stay as they are."""

    def walk(node: Any) -> Any:
        if isinstance(node, np.ndarray):
            return function(node)
        if isinstance(node, float):
            return function(np.array([[node]]))
        if isinstance(node, tuple | list):
            return tuple([walk(child) for child in node])
        if isinstance(node, dict):
            return {name: walk(child) for name, child in node.items()}
        if dataclasses.is_dataclass(node):
            copy = object.__new__(type(node))  # the new leaves may not be numbers, so nothing is validated again
            vars(copy).update({name: walk(getattr(node, name)) for name in node.__dataclass_fields__})
            return copy
        return node

    return walk(tree)


def flatten(node: Any, leaves: list[np.ndarray]) -> Hashable:
    """Append the arrays to `leaves`, in the order of `map_arrays`. Returns all else but the number of cases."""
    if isinstance(node, float):
        node = np.array([[node]])
    if isinstance(node, np.ndarray):
        leaves.append(node)
        return ("array", *node.shape[:-1])
    if isinstance(node, tuple | list):
        return tuple([flatten(child, leaves) for child in node])
    if isinstance(node, dict):
        return tuple([(name, flatten(child, leaves)) for name, child in node.items()])
    if hasattr(node, "__dataclass_fields__"):
        return type(node), *[flatten(getattr(node, name), leaves) for name in node.__dataclass_fields__]
    return node


def repeat(tree: Tree, copies: int) -> Tree:
    """The whole batch, so many times over: case b of copy i is case i * B + b."""
    return map_arrays(lambda a: a if a.shape[-1] == 1 else np.tile(a, copies), tree)


def take(tree: Tree, cases: Any) -> Tree:
    """Some of the cases of a batch, chosen by a slice or by a list of indices."""
    return map_arrays(lambda a: a if a.shape[-1] == 1 else a[..., cases], tree)
