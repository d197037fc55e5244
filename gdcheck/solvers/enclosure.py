"""The Taylor method on Arb balls, with a rigorous remainder: every value returned contains the true one.

Each step guesses a box for the state, and takes each series' last coefficient from an expansion around the whole box,
which makes it Lagrange's remainder for as long as the orbit stays in the box. If the series then maps the step into the
box's interior, the orbit can never reach its edge, so it exists and is enclosed (Corliss and Rihm's high-order test).
The choice of box and step affects only how tight the result is.
"""

import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
from flint import arb, ctx

from gdcheck.errors import Undecided
from gdcheck.solvers.balls import Ball, to_arb
from gdcheck.solvers.precise import load, report
from gdcheck.solvers.primitives import Code, every, records
from gdcheck.solvers.program import (
    DISTANCE,
    FINISHED,
    FRICTION,
    NOW,
    ONE,
    SWITCH,
    Layout,
    Program,
    Solution,
    degree_for,
    require_whole_times,
)
from gdcheck.solvers.progress import report_progress
from gdcheck.solvers.scalars import Number
from gdcheck.solvers.taylor import expand, iterate, move


class OutOfReach(Undecided):
    """More digits would not help."""


class Variable(NamedTuple):
    address: int
    order: int
    last: int  # the index of its last Taylor coefficient
    is_distance: bool


@dataclass(frozen=True)
class Balls:
    digits: int = 20  # each step adds about 10^-digits to the radius
    deadline: float = math.inf  # on the clock time.process_time

    rounding = 0.0  # it is inside the balls

    @property
    def tolerance(self) -> float:
        return 10.0 ** -min(self.digits, 300)

    def precision(self) -> AbstractContextManager[Any]:
        """Arb's precision is global. Outside this context, sums of Balls are still rigorous, but wider."""
        return ctx.workprec(math.ceil(self.digits * math.log2(10)) + 64)

    def degree(self, order: int) -> int:
        return degree_for(-self.digits * math.log(10), order)

    def lift(self, array: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return array if array.dtype == bool else np.frompyfunc(Ball, 1, 1)(array)

    def run(self, program: Program, inputs: list[np.ndarray], times: np.ndarray) -> Solution:
        """Raises Undecided unless every orbit is enclosed up to its last time."""
        count = max(array.shape[-1] for array in [times, *inputs])
        values = np.empty((len(program.outputs), len(times), count), object)
        if program.layout.discrete:
            require_whole_times(times)
        follow = self._iterate if program.layout.discrete else self._follow
        with self.precision():
            for case in range(count):
                wanted = [to_arb(t) for t in times[:, case % times.shape[1]].tolist()]
                for i, outputs in enumerate(follow(program, load(program, inputs, case, to_arb), wanted)):
                    values[:, i, case] = outputs
        return Solution(values, np.full(count, FINISHED), np.broadcast_to(times[-1], count), np.zeros(count, int))

    def _iterate(self, program: Program, c: list[Any], times: list[arb]) -> Iterator[list[Ball]]:
        code, now = program.code.tolist(), 0
        for wanted in times:
            while now < wanted:
                if time.process_time() > self.deadline:
                    raise OutOfReach(f"time ran out with the orbit enclosed up to t = {now}")
                expand(code, program.layout, c, c[ONE])
                if iterate(code, program.layout, c):
                    raise Undecided(f"the orbit's enclosure is lost at t = {now}")
                if _meets_kink(code, program.layout, c):
                    raise Undecided(f"the orbit may be on a kink of the map at t = {now}")
                now += 1
            yield [*map(Ball, report(program, code, c))]

    def _follow(self, program: Program, c: list[Any], times: list[arb]) -> Iterator[list[Ball]]:
        if not all(t.is_finite() for t in times):
            raise Undecided("the claim asks for the orbit at a time that is not known to be finite")
        code, layout = program.code.tolist(), program.layout
        variables, tolerance = list(_variables(code, layout)), arb(10) ** -self.digits
        now, step = arb(0), max(float(times[-1]), 1e-300) / 8
        if times[-1] != 0 and any(kind == FRICTION for kind, _ in _instructions(code, layout)):
            raise OutOfReach("a friction r/t is infinite at t = 0, where no step can be enclosed")
        while times:
            if not all(c[v.address + NOW].rad() < 1e-3 * (1 + c[v.address + NOW].abs_lower()) for v in variables):
                raise Undecided(f"the orbit's enclosure is lost at t = {float(now):.6g}")
            report_progress(float(now) / (float(times[-1]) or 1))
            expand(code, layout, c, c[ONE])  # Arb's exponents are unbounded, so time needs no scaling
            while True:
                if time.process_time() > self.deadline:
                    raise OutOfReach(f"time ran out with the orbit enclosed up to t = {float(now):.6g}")
                if step <= 1e-9 * float(now) or step < 1e-305:
                    cause = "meet a kink" if layout.switches else "escape"
                    raise OutOfReach(f"no step past t = {float(now):.6g} can be enclosed; the orbit may {cause} there")
                due = next((i for i, t in enumerate(times) if t - now > step), len(times))
                span = arb(0) if due == len(times) else arb(0).union(step)
                for t in times[:due]:
                    span = span.union(t - now)
                verified, change = _attach_remainder(code, layout, variables, c, span, tolerance)
                if verified:
                    break
                step *= min(change, 0.8)
            for t in times[:due]:
                _move(code, layout, c, t - now, layout.reported)
                yield [*map(Ball, report(program, code, c))]
            _move(code, layout, c, arb(step), layout.order)
            times, now, step = times[due:], now + step, step * change


def _move(code: Code, layout: Layout, c: list[Any], offset: arb, derivatives: int) -> None:
    move(code, layout, c, c[ONE], cast(Number, offset), derivatives)


def _variables(code: Code, layout: Layout) -> Iterator[Variable]:
    for kind, first, stop, width in records(code, layout.variables):
        for i in every(first, stop, width):
            yield Variable(code[i], width - 1, layout.degree + width - 2, kind == DISTANCE)


def _instructions(code: Code, layout: Layout) -> Iterator[tuple[int, int]]:
    """The kind and the result of each of the field's."""
    for kind, first, stop, width in records(code, layout.field):
        yield from ((kind, code[i]) for i in every(first, stop, width))


def _meets_kink(code: Code, layout: Layout, c: list[Any]) -> bool:
    """Whether the state's balls leave a branch of the field open."""
    results = _instructions(code, layout) if layout.switches else ()
    return any(kind == SWITCH and not c[result].is_exact() for kind, result in results)


def _attach_remainder(
    code: Code, layout: Layout, variables: list[Variable], c: list[Any], span: arb, tolerance: arb
) -> tuple[bool, float]:
    """Try to make the series in c valid at every offset in `span`, an interval that contains 0.

    Returns whether they now are, and the factor by which the step should change.
    """
    reach, around = span.abs_upper(), c.copy()
    if reach.is_zero():
        return True, 1
    _move(code, layout, around, span, layout.order)
    box = {}
    tolerances = [tolerance * c[v.address].abs_upper() if v.is_distance else tolerance for v in variables]
    for v, allowed in zip(variables, tolerances):
        for r in range(v.order):
            guess = around[slot := v.address + NOW - r]
            slack = guess.rad() / 16 + 4 * allowed * ((v.last / reach) ** r + guess.abs_upper())
            box[slot] = around[slot] = guess + slack * arb(0, 1)
    expand(code, layout, around, c[ONE])
    if _meets_kink(code, layout, around):
        return False, 0.25

    excess, trial = arb(0), c.copy()
    for v, allowed in zip(variables, tolerances):
        trial[v.address + v.last] = remainder = around[v.address + v.last]
        if not remainder.is_finite() or (v.is_distance and not box[v.address + NOW] > 0):
            return False, 0.25
        excess = excess.max(remainder.abs_upper() * reach**v.last / allowed)
    # A longer step also widens the box, so the remainder grows faster than the step's power alone.
    log_excess = float((excess.upper() * 100).log()) if excess > 0 else -math.inf
    change = math.exp(min(max(-log_excess / (1.5 * layout.degree), -1.4), 0.7))
    _move(code, layout, trial, span, layout.order)
    if not (excess < 1 and all(ball.is_finite() and ball.contains_interior(trial[slot]) for slot, ball in box.items())):
        return False, change
    c[:] = trial
    return True, change
