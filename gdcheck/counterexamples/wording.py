"""A stored case in plain text, for the terminal."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gdcheck.wording import dynamics_words, fact_words, game_words, numerals

_MOST_PROFILES = 100


def case_lines(case: dict[str, Any], solved: list[dict[str, Any]] | None) -> Iterator[str]:
    """`solved` holds the fields in which each orbit of the claim is not the case; None if that is not known."""
    first = case | (solved[0] if solved else {})
    yield from _game(first["payoffs"], [len(x) for x in first["x0"]])
    yield dynamics_words(first["dynamics"]) + " The claim solves no orbit of these." * (solved == [])
    yield from _starts(first)
    for changed in (solved or [])[1:]:
        other = case | changed
        yield f"It also solves an orbit with other {', '.join(name for name in other if other[name] != first[name])}:"
        if other["payoffs"] != first["payoffs"]:
            yield from _game(other["payoffs"], [len(x) for x in other["x0"]])
        yield f"  {dynamics_words(other['dynamics'])}"
        yield from _starts(other) if [*_starts(other)] != [*_starts(first)] else ()
    if case["facts"]:
        yield f"Also given: {_assignments(dict(sorted(fact_words(case['facts']).items())))}"


def _starts(case: dict[str, Any]) -> Iterator[str]:
    for k, x in enumerate(case["x0"]):
        velocity, jet = (case[name] and case[name][k] for name in ("velocity", "derivatives"))
        motion = {"x'(0)": velocity} if velocity else {"y" + "'" * r + "(0)": y for r, y in enumerate(jet or (), 1)}
        yield f"  player {k + 1}: {_assignments({'x(0)': x} | motion)}"


def _assignments(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {numerals(value)}" for name, value in values.items())


def _game(payoffs: Any, sizes: list[int]) -> Iterator[str]:
    """Player 1 has the rows and player 2 the columns, in one table for each profile of the others."""
    alone = isinstance(payoffs, dict)
    if alone and "matrix" not in payoffs:
        yield game_words(payoffs)
        return
    tensor = np.array([payoffs["matrix"]] if alone else payoffs)
    tensor = tensor if alone or len(sizes) > 1 else tensor[..., None]
    name = f"One population, {sizes[0]} actions" if alone else f"Game, {' x '.join(map(str, sizes))}"
    if math.prod(tensor.shape[1:]) > _MOST_PROFILES:
        yield f"{name}: the payoffs are in the file."
        return
    yield f"{name}:" if alone else f"{name}; player 1 chooses the row:"
    for rest in np.ndindex(tensor.shape[3:]):
        if rest:
            yield "  if " + ", ".join(f"player {k} plays action {a + 1}" for k, a in enumerate(rest, 3))
        cells = [[", ".join(map(numerals, cell)) for cell in row] for row in tensor[:, :, :, *rest].transpose(1, 2, 0)]
        width = max(len(cell) for row in cells for cell in row)
        yield from ("    " + "    ".join(cell.rjust(width) for cell in row) for row in cells)
