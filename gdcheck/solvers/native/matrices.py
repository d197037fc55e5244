"""A large matrix times a vector of series, as one operation on float64 lanes.

The matrix lies outside the lanes' memory, in panels of PANEL rows (see table.py), and a slot holds its address. Each
result is summed in the order of the columns, so both ways of computing it give the same bits.
"""

from collections.abc import Callable

import numpy as np
from numba import float64
from numba.extending import overload

from gdcheck.solvers import primitives
from gdcheck.solvers.native.calling import LIVE, WIDTH
from gdcheck.solvers.native.lanes import LANES, OPTIONS, zero_like
from gdcheck.solvers.native.memory import MemoryType, address_of, pointer_to
from gdcheck.solvers.primitives import Code, anywhere, fma, never_inline, portable, zero
from gdcheck.solvers.program import PANEL, Layout
from gdcheck.solvers.scalars import LaneMemory

_HEAD = 4  # the addresses of an entry before its operands


@overload(primitives.multiply, jit_options=OPTIONS, strict=False)
def _multiply(_code: object, _layout: object, memory: MemoryType, *_: object) -> Callable[..., None]:
    width = memory.width

    def multiply(code: Code, layout: Layout, c: LaneMemory, entry: int, stop: int, k: int, absolute: bool) -> None:
        never_inline()
        table, live = code[entry + 1], 0.0
        for lane in range(width):
            live += c[layout.size + LIVE, lane]
        if live > 2 and not absolute and not anywhere(abs(c[table] - c[table, 0])):
            _across_lanes(code, c, entry, stop, k, layout.degree + 1)
            return
        for lane in range(width):
            if c[layout.size + LIVE, lane]:
                _in_lane(code, c, entry, stop, k, layout.degree + 1, lane, absolute)

    return multiply


@portable
def _across_lanes(code: Code, c: LaneMemory, entry: int, stop: int, k: int, row: int) -> None:
    """Where all lanes have the same matrix."""
    y, rows, vector, columns = code[entry] + k, code[entry + 2], code[entry + 3], stop - entry - _HEAD
    matrix = pointer_to(np.int64(c[code[entry + 1], 0]), float64)
    for j in range(columns):
        c[vector + j] = c[code[entry + _HEAD + j] + k]
    for i in range(0, rows, 4):  # the result has rows up to a multiple of PANEL
        p, q, r, s, at = zero(c), zero(c), zero(c), zero(c), i // PANEL * PANEL * columns + i % PANEL
        for j in range(vector, vector + columns):
            x = c[j]
            p, q = fma(matrix[at], x, p), fma(matrix[at + 1], x, q)
            r, s = fma(matrix[at + 2], x, r), fma(matrix[at + 3], x, s)
            at += PANEL
        c[y + i * row], c[y + (i + 1) * row], c[y + (i + 2) * row], c[y + (i + 3) * row] = p, q, r, s


@portable
def _in_lane(code: Code, c: LaneMemory, entry: int, stop: int, k: int, row: int, lane: int, absolute: bool) -> None:
    """Here a vector holds WIDTH rows. Shares that have died out are passed over."""
    y, rows, free, columns = code[entry] + k, code[entry + 2], code[entry + 3], stop - entry - _HEAD
    matrix, aligned, after = pointer_to(np.int64(c[code[entry + 1], lane]), LANES), (address_of(c, free) | 127) + 1, 0
    sums, results, pairs = pointer_to(aligned, LANES), pointer_to(aligned, float64), pointer_to(aligned + 256, float64)
    for j in range(columns):
        pairs[after], pairs[after + 1] = 2 * j, c[code[entry + _HEAD + j] + k, lane]
        after += 2 * (pairs[after + 1] != 0)
    for i in range(0, rows, PANEL):
        upper, lower, panel = zero_like(sums[0]), zero_like(sums[0]), i // WIDTH * columns
        for pair in range(0, after, 2):
            at, x = panel + np.int64(pairs[pair]), pairs[pair + 1]
            if absolute:
                upper, lower = fma(abs(matrix[at]), abs(x), upper), fma(abs(matrix[at + 1]), abs(x), lower)
            else:
                upper, lower = fma(matrix[at], x, upper), fma(matrix[at + 1], x, lower)
        sums[0], sums[1] = upper, lower
        for j in range(min(PANEL, rows - i)):
            c[y + (i + j) * row, lane] = results[j]
