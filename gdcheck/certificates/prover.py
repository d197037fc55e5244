"""Certifying a claim for one structure: each entry of each bound, on every side of the signs that it depends on."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gdcheck.certificates.branch import ASSUMED, Branch
from gdcheck.certificates.facts import Contradiction, Form
from gdcheck.certificates.free_case import Structure
from gdcheck.certificates.numbers import BRANCH, Condition, Number, Split
from gdcheck.certificates.printing import Printer
from gdcheck.certificates.ring import (
    NotAlgebraic,
    Polynomial,
    Ring,
    RingFull,
    TooLarge,
    is_rounding,
    up_to_scale,
    variables_in,
)
from gdcheck.certificates.search import BRIEF, FULL
from gdcheck.certificates.solver import AlgebraicSolver
from gdcheck.claims.bound import Assumption, Bound
from gdcheck.claims.claim import Claim
from gdcheck.claims.evaluation import each_statement
from gdcheck.errors import Undecided
from gdcheck.maths import Array

MOST_BRANCHES = 400
IN_THIS_CASE, EARLIER = "this side of a split", "an earlier bound"
Signs = tuple[tuple[Polynomial, bool], ...]  # polynomials, and whether each is positive
Hypothesis = Callable[[dict[str, Array]], Array]  # a mask, from the free case's arrays


class Entry(NamedTuple):
    """One inequality or identity between two numbers."""

    bound: int
    place: tuple[int, ...]
    label: str
    left: Number
    relation: str
    right: Number
    where: Condition

    def room(self) -> Number:
        return self.right - self.left if self.relation == "<=" else self.left - self.right


@dataclass
class Run:
    signs: Signs
    branch: Branch
    entries: list[Entry] = field(default_factory=list)
    assumed: list[Array] = field(default_factory=list)
    stopped_at: Polynomial = None  # the claim's course depends on its sign
    is_impossible: bool = False
    learnt: int = 0  # how many proved entries have become its facts


class Cases(NamedTuple):
    """A split: `positive` is for where the polynomial is so, and `otherwise` for the rest."""

    polynomial: Polynomial
    positive: "Proof"
    otherwise: "Proof"


class Impossible(NamedTuple):
    """No case is here: by a form of the run before the split, or since it breaks a hypothesis outright."""

    run: Run
    form: Form | None = None


class Shown(NamedTuple):
    run: Run
    entry: Entry
    form: Form | None  # of the room's numerator; None where the bound is not asserted


Proof = Cases | Impossible | Shown | list["Proof"]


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


@contextlib.contextmanager
def inside(run: Run) -> Iterator[Branch]:
    token = BRANCH.set(run.branch)
    try:
        with np.errstate(all="ignore"):
            yield run.branch
    finally:
        BRANCH.reset(token)


class Prover:
    proof: Proof

    def __init__(self, claim: Claim, structure: Structure, ring: Ring, hypotheses: Sequence[Hypothesis]) -> None:
        self.claim, self.structure, self.ring, self.hypotheses = claim, structure, ring, hypotheses
        self.runs: dict[tuple[tuple[str, bool], ...], Run] = {}
        self.is_partly_undefined = False  # on a face that is not drawn, which is then neither covered nor at fault
        self._assumed: list[Array] = []  # what the claim is known to assume later on

    def prove(self) -> None:
        first = self._run(())
        if first.assumed and not first.is_impossible and any(map(_is_unsettled, first.entries)):
            # A hypothesis holds for the whole claim, also for a division that is written above it.
            self._assumed = [c for mask in first.assumed for c in np.asarray(mask).flat if _is_defined(c)]
            self.runs.clear()
        self.proof = self._whole(())

    def needs_faces(self) -> bool:
        """Whether the claim tells a zero share from a small one, so that the interior does not stand for its faces."""
        if not isinstance(self.proof, Impossible):
            return any(run.branch.needs_faces for run in self.runs.values())
        broken = Condition.joined("all", (c for mask in self.proof.run.assumed[-1:] for c in mask.flat))
        read = {v for part in broken.comparisons() if not part.subject.trouble for v in variables_in(part.subject.top)}
        return any(self.ring.variables[v].name.startswith("x0.") for v in read)

    def _run(self, signs: Signs) -> Run:
        if (key := tuple((str(p), positive) for p, positive in signs)) in self.runs:
            return self.runs[key]
        if len(self.runs) == MOST_BRANCHES:
            raise TooLarge("it splits into too many cases")
        self.ring.spend()
        run = self.runs[key] = Run(signs, Branch(self.ring))
        try:
            with inside(run) as branch:
                case, arrays = self.structure.free_case()
                for p, positive in signs:
                    branch.facts.add_inequality(p if positive else -p, positive, IN_THIS_CASE)
                branch.assume(np.array(self._assumed, object))
                for hypothesis in self.hypotheses:
                    branch.assume(hypothesis(arrays))
                bounds = []
                for statement in each_statement(self.claim.check(case, AlgebraicSolver())):
                    if isinstance(statement, Assumption):
                        run.assumed.append(_of_one_case(np.array(statement.condition)))
                        branch.assume(run.assumed[-1])
                    elif isinstance(statement, Bound):
                        bounds.append(statement)
                    else:
                        raise NotAlgebraic("a limit or a best constant cannot be certified; state a bound")
                run.entries = [entry for i, bound in enumerate(bounds) for entry in _entries(i, bound)]
        except Split as split:
            run.stopped_at = split.polynomial
        except Contradiction:
            run.is_impossible = True
        except Undecided as error:
            raise NotAlgebraic(str(error)) from None
        except RecursionError:
            raise
        except Exception as error:  # a claim is anybody's code, and may use tools that only floats have
            cause = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
            raise NotAlgebraic(f"it cannot be evaluated on indeterminates ({cause[:200]})") from error
        return run

    def _whole(self, signs: Signs) -> Proof:
        run = self._run(signs)
        if run.is_impossible:
            return Impossible(run)
        if run.stopped_at is not None:
            return self._split(run, run.stopped_at, self._whole)
        return [self._entry(signs, i, len(run.entries)) for i in range(len(run.entries))]

    def _split(self, run: Run, p: Polynomial, prove: Callable[[Signs], Proof]) -> Proof:
        if _was_split(run, p):
            raise NotFound(f"the sign of {run.branch.words(p)} is not settled by splitting on it")
        sides = []
        for positive in (True, False):
            try:
                with inside(run) as branch:
                    excluded = branch.search.quickly(-p if positive else p, not positive)
            except Contradiction:
                return Impossible(run)
            sides.append(Impossible(run, excluded) if excluded else prove((*run.signs, (p, positive))))
        return Cases(p, *sides)

    def _entry(self, signs: Signs, i: int, count: int) -> Proof:
        """Entry i. All before it are proved, for these signs or for fewer."""
        run = self._run(signs)
        if run.is_impossible:
            return Impossible(run)
        if run.stopped_at is not None:
            return self._split(run, run.stopped_at, lambda more: self._entry(more, i, count))
        if len(run.entries) != count:
            raise NotAlgebraic("it does not say the same each time that it is run")
        try:
            with inside(run) as branch:
                entry = run.entries[i]
                if (asserted := branch.truth(entry.where)) is False:
                    return Shown(run, entry, None)
                if not (room := entry.room()).trouble and (form := _form(run, i, room.top)):
                    return Shown(run, entry, form)
                p = next((p for p in _splits(branch, room, asserted) if p is not None and not _was_split(run, p)), None)
                if p is None and room.trouble and self.structure.is_extra:
                    self.is_partly_undefined = True
                    return Shown(run, entry, None)
                if p is None:
                    raise NotFound(_remainder(run, entry, room))
        except Contradiction:
            return Impossible(run)
        return self._split(run, p, lambda more: self._entry(more, i, count))


def _form(run: Run, i: int, room: Polynomial) -> Form | None:
    branch, entry = run.branch, run.entries[i]
    if entry.relation == "=":
        branch.functions.solve_maxima(room)
        return branch.search.zero(room)
    facts, effort = branch.facts, FULL if branch.functions.first_kink([room]) is None else BRIEF
    if form := facts.evident(room):
        return form
    earlier = (each for each in run.entries[:i] if each.bound < entry.bound)
    proved = [each for each in earlier if not _is_unsettled(each) and branch.truth(each.where) is True]
    for each in (each for each in proved[run.learnt :] if each.relation != "="):
        facts.add_inequality(each.room().top, False, EARLIER)
    run.learnt = max(run.learnt, len(proved))
    identities = [each for each in proved if each.relation == "="]
    for entries, search in (([*proved, entry], False), (identities, True)):
        if _learn_signs(branch, entries, search) and (form := facts.evident(room)):
            return form
    if form := branch.search.nonnegative(room, effort=effort):
        return form
    return branch.search.nonnegative(room, effort=BRIEF) if _learn_signs(branch, [entry], True) else None


def _learn_signs(branch: Branch, entries: list[Entry], search: bool) -> bool:
    """This is how a claim supplies a form: as one side of an identity that comes first. Is anything new?"""
    known = len(branch.facts.inequalities)
    for entry in entries:
        for side, other in ((entry.right, entry.left), (entry.left, entry.right)):
            if not (side.origin and (signed := branch.written.of(side, search))):
                continue
            if not branch.facts.evident(signed[1].value):
                branch.facts.add(signed[1])
            if entry.relation == "=":
                if not branch.facts.evident(signed[0] * other.top):
                    branch.used.append(signed[1])
                    branch.facts.add_inequality(signed[0] * other.top, False, EARLIER)
                break
    return len(branch.facts.inequalities) > known


def _splits(branch: Branch, room: Number, asserted: bool | Number) -> Iterator[Polynomial]:
    """The polynomials whose signs may help, the likeliest first."""
    kink = branch.functions.first_kink
    waiting = [asserted, *map(branch.truth, branch.pending)]
    for number in (asserted, room, *waiting[1:]):
        if number is room and not room.trouble:
            yield branch.functions.subtracted_maximum(room.top)
            yield kink([room.top, branch.denominator(room.below)])
        elif isinstance(number, Number) and number.top is not None:
            yield from (kink([number.top]), number.top)
    yield kink(form.value for form in branch.facts.inequalities if form.source in (ASSUMED, IN_THIS_CASE))
    yield kink((p for p, source in branch.facts.stated if source == ASSUMED), reduced=False)


def _was_split(run: Run, p: Polynomial) -> bool:
    return any(up_to_scale(p) == up_to_scale(earlier) for earlier, _ in run.signs)


def _remainder(run: Run, entry: Entry, room: Number) -> str:
    branch = run.branch
    name = f'"{entry.label}"' if entry.label else f"bound {entry.bound + 1}"
    place = f"{name}, entry {[*entry.place]}" if entry.place else name
    if room.trouble:
        return f"in {place}, {room.trouble}"
    rest = branch.facts.homogeneous(branch.canonical(room)[0])
    sides = {"=": "left - right", ">=": "left - right", "<=": "right - left"}[entry.relation]
    found = f"{sides} is {'a positive multiple of ' * bool(room.below)}{branch.words(rest)}"
    if any(map(is_rounding, rest.coeffs()[:200])):
        found += " (a float such as 0.1 or 1 / 3 is rounded: write x / 10 or x / 3)"
    case = " and ".join(
        f"{Printer(branch.facts).brief(p)} {'>' if positive else '<='} 0" for p, positive in run.signs[-3:]
    )
    want = "is not 0" if entry.relation == "=" else "was not found to be a sum of products of hypotheses and squares"
    return f"in {place}, {f'where {case}, ' * bool(case)}{found}, which {want}"


def _of_one_case(array: np.ndarray) -> np.ndarray:
    if array.shape[-1:] not in ((), (1,)):
        raise NotAlgebraic("it uses drawn numbers that are not in the case, or an array that is not one case's")
    return array


def _entries(number: int, bound: Bound) -> Iterator[Entry]:
    """A tolerance is left out: what is certified is the exact bound."""
    parts = (np.asarray(getattr(part, "exact", part)) for part in (bound.left, bound.right, bound.where))
    left, right, where = np.broadcast_arrays(*parts)
    for index in np.ndindex(_of_one_case(left).shape):
        place = index[:-2] if left.shape[-2:-1] == (1,) else index[:-1]
        sides = Number(left[index]), bound.relation, Number(right[index])
        yield Entry(number, place, bound.label, *sides, Condition.of(where[index]))


def _is_unsettled(entry: Entry) -> bool:
    return bool(entry.left.trouble or entry.right.trouble)


def _is_defined(condition: object) -> bool:
    """Denominators belong to one run, so only a comparison without any can be taken to another."""
    parts = [*condition.comparisons()] if isinstance(condition, Condition) else []
    return bool(parts) and not any(part.subject.trouble or part.subject.below for part in parts)
