"""When iteratively dominated actions die out: the induction in the proof of Theorem 4.1, with its constants.

Each eliminated action gets an envelope, a curve with -log x_ka(t) >= E(t) at all t >= 0. Until the opponents' actions
of earlier rounds are rare, its gap may be as bad as the payoffs allow. From then on at least half the gap counts.

    for envelope in envelopes(case, as_eliminations(dominance.iterated(game))):
        print(envelope.player, envelope.action, time_above([envelope], -np.log(1e-6)))
"""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from gdcheck.dynamics.payoffs import expectation, opponents
from gdcheck.formulas import gaps
from gdcheck.formulas.weak import lifetime
from gdcheck.games.dominance import Domination
from gdcheck.maths import (
    Array,
    Operand,
    approximately,
    dot,
    entropy,
    is_float,
    minimum,
    positive_part,
    smallest,
    stack,
    taylor,
    where,
)
from gdcheck.orbits.case import Case

WEAK_ROUND = 0
# (round, player, action, the mixture p that dominates it): a plain tuple, so that a case can store it. Strict rounds
# count from 1, and each may rely on those before it.
Elimination = tuple[int, int, int, Array]


def as_eliminations(dominations: Iterable[Domination]) -> tuple[Elimination, ...]:
    """From what `gdcheck.games.dominance.iterated` finds."""
    found = [(d.round if d.strict else WEAK_ROUND, d.player, d.action, d.mixture[:, None, None]) for d in dominations]
    return tuple(sorted(found, key=lambda elimination: elimination[0]))


@dataclass(frozen=True, eq=False)
class Envelope:
    """E(t) <= H(p) + (p - e_a) . log x_k(t) <= -log x_ka(t). Its n-th derivative changes once, at `switch`."""

    round: int
    player: int
    action: int
    mixture: Array  # p
    direction: Array  # p - e_a
    gap: Array  # the least gap against the profiles that are left
    deficit: Array  # the most that p loses to the action, against any profile
    earlier: list["Envelope"]  # of the opponents' actions that went in earlier rounds
    start: list[Array]  # E, E', ..., E^(n) at time 0
    switch: Array
    final: Array  # E^(n) after the switch

    def __call__(self, t: Array) -> Array:
        before = minimum(t, self.switch)
        return taylor(self.leaving(before), t - before)

    def leaving(self, t: Array) -> list[Array]:
        """E, E', ..., E^(n) just after a switch at time t."""
        return [*(taylor(self.start[r:], t) for r in range(len(self.start) - 1)), self.final]


def envelopes(
    case: Case, eliminations: Sequence[Elimination], slopes: tuple[Operand, Operand] = (1, 1)
) -> list[Envelope]:
    """One for each elimination, for an interior start. A weak round needs the opponents to start at rest.

    slopes: (k1, k2), for a response that multiplies every payoff gap by between k1 and k2.
    """
    found: list[Envelope] = []
    gentlest, steepest = slopes

    @functools.lru_cache(1)  # a player's actions that go in one round follow each other
    def before(number: int, k: int) -> tuple[list[Envelope], tuple[Array, ...], Callable[[Array], np.ndarray] | None]:
        """The opponents' earlier envelopes, their profiles that are left, and `time_above` for those envelopes."""
        earlier = [e for e in found if e.round < number and e.player != k]
        gone = {(e.player, e.action) for e in earlier}
        left = [[a for a in range(case.sizes[j]) if (j, a) not in gone] for j in opponents(case.players, k)]
        return earlier, np.ix_(*left), _time_above(earlier) if earlier else None

    for number, k, action, p in eliminations:
        d = p - (np.arange(len(p)) == action).astype(int)[:, None, None]
        table = gaps(case.payoffs, k, d)
        earlier, left, when_above = before(number, k)
        gap, deficit = smallest(table[left]), positive_part(-smallest(table))
        rate, zero = case.rates[k], 0 * case.x0[k][0]
        if number == WEAK_ROUND:  # until the switch, every profile keeps 1/e of its probability
            felt = gentlest * expectation(table, opponents(case.x0, k))
            first, final = rate * felt / np.exp(zero + 1), zero
            switch = lifetime(case, k, felt, steepest)
        elif when_above:
            level = np.log(2 * len(earlier) * (gap + deficit) / gap)
            first, final = -rate * steepest * deficit, rate * gentlest * gap / 2
            switch = zero + when_above(level)
        else:
            first = final = rate * gentlest * gap
            switch = zero
        start = [*(dot(d, derivative) for derivative in case.jet(k)), first]
        start[0] = start[0] + entropy(p)
        found.append(Envelope(number, k, action, p, d, gap, deficit, earlier, start, switch, final))
    return found


def time_above(curves: Sequence[Envelope], level: Array) -> np.ndarray:
    """A time from which all these envelopes stay above the level, as floats (1, B); infinite if there is none.

    Past its switch an envelope is a polynomial, which can only rise once no derivative is negative. That time is found
    by bisection in floats, and rounded up by far more than the rounding error. Other arithmetics then check it.
    """
    return _time_above(curves)(level)


def _time_above(curves: Sequence[Envelope]) -> Callable[[Array], np.ndarray]:
    with np.errstate(all="ignore"):
        switch = stack([e.switch for e in curves])
        value, *slopes = map(stack, zip(*(e.leaving(e.switch) for e in curves)))

    @np.errstate(all="ignore")
    def when(level: Array) -> np.ndarray:
        rows = [value - level, *slopes]
        times = (approximately(switch) + _rising_from([approximately(row) for row in rows])) * (1 + 2**-20)
        if not is_float(switch, *rows):
            wait = where(times < inf, times, 0) - where(times < inf, switch, 0)
            for needed in [wait, *(taylor(rows[r:], wait) for r in range(len(rows)))]:
                times = np.where(needed >= 0, times, inf)
        return np.where(times < inf, times, inf).max(axis=0)

    return when


def _rising_from(jet: list[np.ndarray]) -> np.ndarray:
    """When the polynomial with these derivatives at 0, and each of its derivatives, is no longer negative."""
    rows, n = np.broadcast_arrays(*jet), len(jet) - 1
    padded = np.array([*rows, *np.zeros_like(rows[1:])])
    derivatives = [padded[j : j + n + 1] for j in range(n + 1)]  # one Taylor series for each

    def rising(exponent: Array) -> Array:
        return np.logical_and.reduce(taylor(derivatives, np.exp2(exponent)) >= 0)

    exponent = np.full(rows[0].shape, 512.0)
    reached = rising(exponent)
    for step in 2.0 ** np.arange(9, -9, -1):
        exponent -= step * rising(exponent - step)
    return np.where(reached, np.exp2(exponent), inf)


def deadline(curves: Sequence[Envelope], share: float) -> np.ndarray:
    """A time from which the shares of these actions add up to at most `share`."""
    return time_above(curves, np.log(len(curves) / share))
