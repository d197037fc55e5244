"""An outcome for each case of a batch, in one arithmetic. Each entry of a bound is judged against its own error.

The error has two parts. Rounding, in the solver and in the claim's own formulas, shows in a rerun with noise. What the
orbit makes of small errors shows when it is solved again, which only a case that seems to fail is worth.
"""

import contextlib
import dataclasses
import functools
import math
from typing import Any

import numpy as np

from gdcheck.claims.bound import Bound
from gdcheck.claims.claim import Claim
from gdcheck.claims.constants import constants
from gdcheck.claims.entries import RESOLVED, Entries, distance, sides
from gdcheck.claims.evaluation import Evaluation, evaluate, in_any_entry, of_own_cases, paths
from gdcheck.claims.judgement import BLIND, FAILED, FAINT, HELD, SUSPECT, UNDECIDED, UNMET, Judgement
from gdcheck.claims.noise import ROUNDING
from gdcheck.claims.reruns import ORBIT_ERROR, Reruns
from gdcheck.errors import InputError
from gdcheck.maths import Array
from gdcheck.maths.trees import take
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.solvers.arithmetic import Float64
from gdcheck.solvers.float_orbits import LongDoubles
from gdcheck.solvers.program import ESCAPED

UNKNOWN_ESCAPE = "all that is known of the escape is that it is after the last time; use orbit.exists, or a minimum"
_MISSHAPEN = (
    "Either a side does not end in the axes (time, case), or a drawn array is kept where gdcheck cannot cut it to "
    "fewer cases, as in a global or an object: pass it as a fact of the case, or as a field of your Dynamics"
)
_UNSTABLE = "the orbit is so unstable that the rounding of its inputs could explain the difference"
_ROUNDED = "the claim rounds to floats, with astype, and their errors may explain the difference"
_BLIND = "the sides are too small to tell from rounding; compare logarithms, such as orbit.log_x"


def judge(claim: Claim, case: Case, solver: Any, *, trust_orbits: bool = True, is_wary: bool = True) -> Judgement:
    """With `trust_orbits`, a bound that holds on a float64 orbit holds: even a chaotic one is some start's orbit.

    Unless it `is_wary`, the looks that only guard against a false "held" are spared: the rerun with noise, if nothing
    is broken or underflows, and judging in long doubles a case whose sides leave the range of float64.
    """
    with np.errstate(all="ignore"):
        inquiry = Inquiry(claim, case, solver, is_wary or not trust_orbits)
        if inquiry.reruns.digits or not trust_orbits:
            return inquiry.in_depth(trust_orbits=False)
        judgement = inquiry.judgement()
        if not isinstance(solver, Solver):
            return judgement
        suspects = np.flatnonzero(judgement.outcomes == FAILED)
        if len(suspects) == case.count:
            judgement = inquiry.in_depth(trust_orbits)
        elif len(suspects):
            judgement.take_in(suspects, Inquiry(claim, take(case, suspects), solver).in_depth(trust_orbits))
        if is_wary and type(solver.arithmetic) is Float64 and len(beyond := inquiry.out_of_range(judgement)):
            wide = dataclasses.replace(solver, arithmetic=LongDoubles(**vars(solver.arithmetic)))
            with contextlib.suppress(TypeError):  # SciPy and np.linalg refuse them
                judgement.take_in(beyond, judge(claim, take(case, beyond), wide))
    return judgement


class Inquiry:
    """A claim's entries on a batch. Their errors start with one rerun's noise, and grow with each further look."""

    def __init__(self, claim: Claim, case: Case, solver: Any, is_wary: bool = True) -> None:
        self.first, self.count = evaluate(claim, case, solver), case.count
        self.reruns = reruns = Reruns(claim, case, solver, self.first)
        self.imprecise, self.troubles = False, list[str]()
        least_error = ROUNDING if reruns.digits else ORBIT_ERROR * reruns.solver.accuracy
        self.entries = [Entries.of(bound, self._after_start(bound), least_error) for bound in self.first.bounds]
        self._doubt_unsolved()
        self.noisy: list[Evaluation] = []
        if self.first.ratios or any(is_wary or entries.is_in_doubt for entries in self.entries):
            self.add_noise(seed=1)
        if reruns.reads_escape_time:
            self._doubt_escapes()

    def _doubt_unsolved(self) -> None:
        """Where the solver gave up, a comparison turns its NaN into a plain False, which is no evidence."""
        for orbit in (orbit for orbit in self.first.orbits if orbit.status.max() > ESCAPED):
            unsolved = (orbit.log_x[0] != orbit.log_x[0]).any(axis=0) & (orbit.status > ESCAPED)
            for entries in self.entries:
                rows = _at_rows([of_own_cases(unsolved, self.count)], entries.room.shape[-2])
                entries.unknown = entries.unknown | (entries.asserted & rows)

    def _after_start(self, bound: Bound) -> Array | bool:
        """Which rows of a bound come after time 0. A claim that solves nothing is about the start by design."""
        shape = np.broadcast_shapes((1, 1), *map(np.shape, (bound.left, bound.right, bound.where)))
        if shape[-1] not in (1, self.count):
            raise InputError(f"a bound has the shape {shape} in a batch of {self.count}. {_MISSHAPEN}")
        asked = [np.asarray(times) for times in self.first.times if np.shape(times)[-1] in (1, self.count)]
        for times in asked:
            if len(times) == shape[-2] > 1:
                return times > 0
        return np.any(np.broadcast_arrays(*(times[-1:] > 0 for times in asked)), axis=0) if asked else True

    def add_noise(self, seed: int, floor: float = 0) -> None:
        """In float64 a rerun that goes wrong only leaves more suspects. At the last instance it leaves no verdict."""
        rerun, is_last_instance = self.reruns.with_noise(seed, floor), bool(self.reruns.digits)
        if rerun is None and is_last_instance:
            self._set_aside([e.broken for e in self.entries], "the claim takes another course if a last digit changes")
        self.noisy += [rerun] if rerun else []
        for entries, bound in zip(self.entries, rerun.bounds if rerun else ()):
            entries.take_in_noise(bound, self.reruns.exaggeration)
        if rerun and is_last_instance:
            self._doubt_comparisons(rerun)

    def _doubt_comparisons(self, rerun: Evaluation) -> None:
        """With any number of digits a share can read as 1. A verdict must not hang on a comparison like that."""
        met, doubts = ~rerun.unmet(self.count), []
        for entries, bound in zip(self.entries, rerun.bounds):
            entries.unknown = entries.unknown | (entries.asserted & (entries.error == math.inf))
            doubts.append(entries.shaky | (entries.broken & ~(met & np.asarray(bound.where, bool))))
            entries.asserted = entries.asserted | entries.shaky
        self.imprecise |= self._set_aside(doubts, "a comparison in the claim hangs on the last digit")

    def _doubt_escapes(self) -> None:
        """An orbit that outlasts its times may escape at any time after. An entry must hold, or fail, for all."""
        readings = [self.reruns.escaping_at(multiple) for multiple in (1 + 2.0**-40, 1 + 2.0**-10, 4)]
        if not (known := [reading for reading in readings if reading]) or len(known) < len(readings):
            self._set_aside([e.broken for e in self.entries], UNKNOWN_ESCAPE)
            return
        doubts, met = [], ~known[0].unmet(self.count)
        for index, entries in enumerate(self.entries):
            soon, *later = (Entries.of(reading.bounds[index], True, ROUNDING) for reading in known)
            holds = np.all([other.room >= -entries.error - other.error for other in (soon, *later)], axis=0)
            fails = soon.asserted & met & (soon.room < -entries.error - soon.error)
            for other in later:
                fails &= other.room <= soon.room + soon.error
            doubts.append(~np.where(entries.broken, fails, holds))
        self._set_aside(doubts, UNKNOWN_ESCAPE)

    def out_of_range(self, judgement: Judgement) -> np.ndarray:
        """The cases with an entry that underflows, or with one that is undecided and infinite."""
        found = np.zeros(self.count, bool)
        for entries in self.entries if np.any((judgement.faint >= BLIND) | (judgement.outcomes == UNDECIDED)) else ():
            left, right = sides(entries.bound)
            found |= in_any_entry(entries.shaky & ((entries.size == 0) | ~entries.asserted), self.count)
            found |= in_any_entry(
                entries.underflows | (entries.unknown & (np.isinf(left) | np.isinf(right))), self.count
            )
        return np.flatnonzero(found & (judgement.outcomes != FAILED) & ~self.first.unmet(self.count))

    def in_depth(self, trust_orbits: bool) -> Judgement:
        """A failure must survive another accuracy, and the rounding of the inputs and of the claim's constants."""
        digits = self.reruns.digits
        seemed_broken = [entries.broken for entries in self.entries]
        self.add_noise(seed=-1)  # a kink hides the noise of one sign
        self.add_noise(seed=2, floor=1)
        is_drowned = any((mask & ~entries.broken).any() for entries, mask in zip(self.entries, seemed_broken))
        terms = [entries.terms(self.reruns.solver.accuracy) for entries in self.entries]
        suspected = [entries.broken if trust_orbits else entries.asserted for entries in self.entries]
        if not digits and any(mask.any() for mask in suspected):
            self._add_noise_of_equations(suspected)
        for pattern in (0, 1, -1, 2) if digits else (1, -1):
            is_required = not trust_orbits and (pattern == 0 or not digits)
            if is_required or any(entries.broken.any() for entries in self.entries):
                doubted = self._add_drift(pattern, terms, suspected)
                self.imprecise |= doubted and pattern == 0
            if pattern == 0:
                suspected = [entries.broken for entries in self.entries]
        judgement = self.judgement()
        for entries, mask in zip(self.entries, seemed_broken):
            judgement.faint[np.broadcast_to(in_any_entry(mask & entries.later, self.count), self.count)] = SUSPECT
        judgement.imprecise |= is_drowned
        return judgement

    def _add_noise_of_equations(self, suspected: list[np.ndarray]) -> None:
        """An orbit that this noise leads astray may rest on an exact tie, so there it says nothing."""
        if rerun := self.reruns.with_noisy_equations():
            lost = lost_from(self.first, rerun, self.count)
            for entries, bound, mask in zip(self.entries, rerun.bounds, suspected):
                entries.take_in_drift(bound, mask & ~_at_rows(lost, mask.shape[-2]), 0)

    def _add_drift(self, pattern: int, terms: list[Array], suspected: list[np.ndarray]) -> bool:
        """Takes in how far the suspected entries move when the case is solved again. Were any of them set aside?"""
        rerun = self.reruns.solved_again(pattern)
        if rerun is None:
            return self._set_aside(suspected, "the claim takes another course at another accuracy")
        lost, doubts = lost_from(self.first, rerun, self.count), []
        for entries, bound, size, mask in zip(self.entries, rerun.bounds, terms, suspected):
            was_broken, drift = entries.broken, entries.take_in_drift(bound, mask, math.inf)
            # On a lost orbit only what does not move at all can hold. A failure agrees by chance, as on a vertex.
            doubt = (drift == math.inf) | (
                _at_rows(lost, drift.shape[-2]) & (entries.broken | (drift > RESOLVED**2 * size))
            )
            if pattern == 0:
                doubt |= was_broken & (~entries.broken | rerun.unmet(self.count) | ~np.asarray(bound.where, bool))
            doubts.append(doubt & mask)
        return self._set_aside(doubts, _UNSTABLE if pattern else "two precisions disagree")

    def _set_aside(self, doubts: list[np.ndarray], trouble: str) -> bool:
        found = False
        for entries, doubt in zip(self.entries, doubts):
            found |= bool((doubt & entries.asserted & ~entries.unknown).any())
            entries.unknown = entries.unknown | (doubt & entries.asserted)
        self.troubles += [trouble] * found
        return found

    def judgement(self) -> Judgement:
        count = self.count
        failed, unknown, seen, faint, blind, shaky = np.zeros((6, count), bool)
        by_label, by_time = dict[str, np.ndarray](), []
        for index, entries in enumerate(self.entries):
            entries.forget()
            broken = entries.broken
            failed |= in_any_entry(broken, count)
            unknown |= in_any_entry(entries.unknown, count)
            faint |= in_any_entry(entries.faint, count)
            if self.reruns.rounds_to_floats:  # visibly broken, and excused only by errors that no digits remove
                faint |= in_any_entry(entries.asserted & (entries.room < -(RESOLVED**2) * entries.size), count)
            blind |= in_any_entry(entries.blind, count)
            shaky |= in_any_entry(np.asarray(entries.shaky), count)
            seen |= in_any_entry(entries.later & ~entries.blind, count)
            # Most bounds are equalities at time 0, which says nothing of how tight they are.
            margins = entries.margins()
            by_time.append(margins.min(axis=tuple(range(margins.ndim - 2)), initial=np.inf))
            margins = np.where(entries.later | broken, margins, np.inf)
            least = margins.min(axis=tuple(range(margins.ndim - 1)), initial=np.inf)
            label = entries.bound.label or f"bound {index + 1}"
            by_label[label] = np.minimum(by_label.get(label, np.full(count, np.inf)), least)
        found = constants(self.first, self.noisy, self.reruns.exaggeration, count) if self.first.ratios else None
        if found:
            seen, unknown = seen | (found.values > -np.inf), unknown | found.unknown
        unmet, unfinished = self.first.unmet(count), self.first.unfinished(count)
        unknown |= faint & self.reruns.rounds_to_floats  # more digits have added nothing
        outcomes = np.full(count, UNMET)  # each of these overrules those before it
        outcomes[blind], outcomes[seen], outcomes[unmet] = UNDECIDED, HELD, UNMET
        outcomes[unfinished | (unknown & ~unmet)], outcomes[failed & ~unmet] = UNDECIDED, FAILED
        unseen = blind & ~(seen | failed | unknown | unmet | unfinished)
        causes = self.first.why_unknown() if UNDECIDED in outcomes else []
        least = functools.reduce(np.minimum, by_label.values(), np.full(count, np.inf))
        return Judgement(
            outcomes,
            np.where(outcomes <= FAILED, np.where(least < np.inf, least, 1), np.nan),
            by_label,
            np.where(shaky, SUSPECT, np.where(blind, BLIND, faint * FAINT)) * ~unmet,
            unseen,
            by_time,
            found,
            self.first,
            self.entries,
            self.reruns.digits,
            self.imprecise
            or bool(blind.any())
            or (bool(unknown.any()) and any(_is_not_a_number(e) for e in self.entries)),
            self.reruns.rounds_to_floats,
            [_ROUNDED] * self.reruns.rounds_to_floats + causes + self.troubles + [_BLIND] * bool(unseen.any()),
        )


def _is_not_a_number(entries: Entries) -> bool:
    """As 0/0 is, where more digits might resolve a difference."""
    return bool((entries.asserted & ((entries.room != entries.room) | (entries.error == math.inf))).any())


def lost_from(first: Evaluation, rerun: Evaluation, count: int) -> list[np.ndarray]:
    """For each solution, the (time, case) from which on the two runs no longer follow one orbit."""
    masks = []
    for own, other in zip(first.answers, rerun.answers):
        for a, b in zip(paths(own), paths(other)):
            if a.shape == b.shape:
                apart = np.asarray(distance(a, b, 0) > RESOLVED * (1 + np.abs(a)))
                anywhere = np.logical_or.reduce(apart.reshape(-1, *apart.shape[-2:]))
                masks.append(np.logical_or.accumulate(of_own_cases(anywhere, count)))
    return masks


def _at_rows(lost: list[np.ndarray], rows: int) -> Array:
    """A bound with fewer rows than an orbit is taken to be about its last ones."""
    found = np.zeros((1, 1), bool)
    for mask in lost:
        found = found | (mask[-rows:] if len(mask) >= rows else mask[-1:])
    return found
