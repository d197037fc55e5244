"""One case in plain text, for the terminal."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import plain

_MOST_PROFILES = 100


def printable(text: object) -> str:
    """A stored file's text must not move the cursor, or pass for a line of ours."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def numerals(value: Any) -> str:
    if isinstance(value, tuple | list) or np.ndim(value):
        entries = [*map(numerals, value[:12]), *["..."] * (len(value) > 12)]
        return f"({', '.join(entries)})"
    return f"{value + 0:.10g}" if isinstance(value, float) else str(value)


def case_lines(case: Case) -> Iterator[str]:
    one = plain(case)
    yield from _game(one.payoffs, case.sizes)
    yield "Inertial dynamics." if case.is_inertial else f"Higher order dynamics, of order {case.order}."
    for k in case.players:
        start = {"x(0)": one.x0[k]}
        if case.is_inertial:
            kernel = plain(case.kernels[k])
            start |= {"x'(0)": one.velocity[k]} if one.velocity else {}
            start |= {"power kernel p": kernel.p} if isinstance(kernel, PowerKernel) else {"log kernel s": kernel.s}
            start["friction"] = plain(case.frictions[k])
        else:
            jet = one.derivatives[k] if one.derivatives else ()
            start |= {"y" + "'" * r + "(0)": y for r, y in enumerate(jet, 1)} | {"rate": plain(case.rates[k])}
        yield f"  player {k + 1}: {_assignments(start)}"
    if one.facts:
        yield f"Facts, in which players and actions count from 0: {_assignments(dict(sorted(one.facts.items())))}"


def _assignments(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {numerals(value)}" for name, value in values.items())


def _game(payoffs: Any, sizes: tuple[int, ...]) -> Iterator[str]:
    """Player 1 has the rows and player 2 the columns, in one table for each profile of the others."""
    alone = isinstance(payoffs, OnePopulation)
    tensor = payoffs.matrix[None] if alone else payoffs if len(sizes) > 1 else payoffs[..., None]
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
