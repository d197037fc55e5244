"""Certifying a claim for one structure: each entry of each bound, on every side of the signs that it depends on."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gdcheck.certificates import tactics
from gdcheck.certificates.facts import Contradiction, Form
from gdcheck.certificates.free_case import Structure
from gdcheck.certificates.numbers import Condition
from gdcheck.certificates.ring import NotAlgebraic, Polynomial, Ring, RingFull, TooLarge, up_to_scale, variables_in
from gdcheck.certificates.runs import Entry, Hypothesis, Run, SplitSigns, run_claim
from gdcheck.claims.claim import Claim

MOST_BRANCHES = 400


class CaseSplit(NamedTuple):
    """A split: `positive` is for where the polynomial is so, and `otherwise` for the rest."""

    polynomial: Polynomial
    positive: "Proof"
    otherwise: "Proof"


class Impossible(NamedTuple):
    """No case is here: by a form of the run before the split, or since it breaks a hypothesis outright."""

    run: Run
    form: Form | None = None


class Proved(NamedTuple):
    run: Run
    entry: Entry
    form: Form | None  # of the room's numerator; None where the bound is not asserted


Proof = CaseSplit | Impossible | Proved | list["Proof"]


def leaves(proof: Proof) -> Iterator[Proved]:
    """The entries that are asserted, in each case of a split."""
    if isinstance(proof, Proved):
        yield from [proof] if proof.form else []
    elif not isinstance(proof, Impossible):
        for part in proof[1:] if isinstance(proof, CaseSplit) else proof:
            yield from leaves(part)


class NotFound(Exception):
    """The claim may be true or false."""


def certify(claim: Claim, structure: Structure, deadline: float, hypotheses: Sequence[Hypothesis] = ()) -> "Prover":
    """Raises NotFound, NotAlgebraic or TooLarge unless the result has a `proof`. `deadline` is in processor time."""
    size = structure.size() // structure.sample.order
    size += min(size, 64) + 16  # room for the values of functions; each term of a polynomial costs a byte for each
    while True:
        prover = Prover(claim, structure, Ring(size, deadline), hypotheses)
        try:
            prover.prove()
            return prover
        except RingFull:
            size *= 2
        except RecursionError:
            raise TooLarge("its expressions are too deep") from None


class Prover:
    proof: Proof

    def __init__(self, claim: Claim, structure: Structure, ring: Ring, hypotheses: Sequence[Hypothesis]) -> None:
        self.claim, self.structure, self.ring, self.hypotheses = claim, structure, ring, hypotheses
        self.runs: dict[tuple[tuple[str, bool], ...], Run] = {}
        self.is_partly_undefined = False  # on a face that is not drawn, which is then neither covered nor at fault

    def prove(self) -> None:
        first = self._run(())
        if first.assumed and not first.is_impossible and any(entry.may_be_undefined for entry in first.entries):
            # A hypothesis holds for the whole claim, also for a division that is written above it.
            later = np.array([c for mask in first.assumed for c in np.asarray(mask).flat if _is_defined(c)], object)
            self.hypotheses = [lambda _: later, *self.hypotheses]
            self.runs.clear()
        self.proof = self._whole(())

    def needs_faces(self) -> bool:
        """Whether the claim tells a zero share from a small one, so that the interior does not stand for its faces."""
        if not isinstance(self.proof, Impossible):
            return any(run.branch.needs_faces for run in self.runs.values())
        broken = Condition.joined("all", (c for mask in self.proof.run.assumed[-1:] for c in mask.flat))
        read = {v for part in broken.comparisons() if not part.subject.trouble for v in variables_in(part.subject.top)}
        return any(self.ring.variables[v].name.startswith("x0.") for v in read)

    def _run(self, signs: SplitSigns) -> Run:
        if (key := tuple((str(p), positive) for p, positive in signs)) in self.runs:
            return self.runs[key]
        if len(self.runs) == MOST_BRANCHES:
            raise TooLarge("it splits into too many cases")
        self.ring.spend()
        self.runs[key] = run_claim(self.claim, self.structure, self.ring, signs, self.hypotheses)
        return self.runs[key]

    def _whole(self, signs: SplitSigns) -> Proof:
        run = self._run(signs)
        if run.is_impossible:
            return Impossible(run)
        if run.stopped_at is not None:
            return self._split(run, run.stopped_at, self._whole)
        return [self._entry(signs, i, len(run.entries)) for i in range(len(run.entries))]

    def _split(self, run: Run, p: Polynomial, prove: Callable[[SplitSigns], Proof]) -> Proof:
        if _was_split(run, p):
            raise NotFound(f"the sign of {run.branch.words(p)} is not settled by splitting on it")
        sides = []
        for positive in (True, False):
            try:
                with run.branch.entered() as branch:
                    excluded = branch.search.quickly(-p if positive else p, not positive)
            except Contradiction:
                return Impossible(run)
            sides.append(Impossible(run, excluded) if excluded else prove((*run.signs, (p, positive))))
        return CaseSplit(p, *sides)

    def _entry(self, signs: SplitSigns, i: int, count: int) -> Proof:
        """Entry i. All before it are proved, for these signs or for fewer."""
        run = self._run(signs)
        if run.is_impossible:
            return Impossible(run)
        if run.stopped_at is not None:
            return self._split(run, run.stopped_at, lambda more: self._entry(more, i, count))
        if len(run.entries) != count:
            raise NotAlgebraic("it does not say the same each time that it is run")
        try:
            with run.branch.entered() as branch:
                entry = run.entries[i]
                if (asserted := branch.truth(entry.where)) is False:
                    return Proved(run, entry, None)
                if not (room := entry.room()).trouble and (form := tactics.form_of(run, i, room.top)):
                    return Proved(run, entry, form)
                splits = tactics.splits(branch, room, asserted)
                p = next((p for p in splits if p is not None and not _was_split(run, p)), None)
                if p is None and room.trouble and self.structure.is_extra:
                    self.is_partly_undefined = True
                    return Proved(run, entry, None)
                if p is None:
                    raise NotFound(tactics.remainder(run, entry, room))
        except Contradiction:
            return Impossible(run)
        return self._split(run, p, lambda more: self._entry(more, i, count))


def _was_split(run: Run, p: Polynomial) -> bool:
    return any(up_to_scale(p) == up_to_scale(earlier) for earlier, _ in run.signs)


def _is_defined(condition: object) -> bool:
    """Denominators belong to one run, so only a comparison without any can be taken to another."""
    parts = [*condition.comparisons()] if isinstance(condition, Condition) else []
    return bool(parts) and not any(part.subject.trouble or part.subject.below for part in parts)
