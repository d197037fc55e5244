"""One run of a claim on indeterminates: the entries of its bounds, or the sign that it stopped at."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gdcheck.certificates.branch import Branch
from gdcheck.certificates.facts import Contradiction
from gdcheck.certificates.free_case import Structure
from gdcheck.certificates.numbers import Condition, Number, Split
from gdcheck.certificates.ring import NotAlgebraic, Polynomial, Ring
from gdcheck.certificates.solver import AlgebraicSolver
from gdcheck.claims.bound import Assumption, Bound
from gdcheck.claims.claim import Claim
from gdcheck.claims.evaluation import each_statement
from gdcheck.errors import Undecided, cause_of
from gdcheck.maths import Array

IN_THIS_CASE = "this side of a split"
SplitSigns = tuple[tuple[Polynomial, bool], ...]  # polynomials, and whether each is positive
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

    @property
    def may_be_undefined(self) -> bool:
        return bool(self.left.trouble or self.right.trouble)


@dataclass
class Run:
    signs: SplitSigns
    branch: Branch
    entries: list[Entry] = field(default_factory=list)
    assumed: list[Array] = field(default_factory=list)
    stopped_at: Polynomial | None = None  # the claim's course depends on its sign
    is_impossible: bool = False
    learnt: int = 0  # how many proved entries have become its facts


def run_claim(
    claim: Claim, structure: Structure, ring: Ring, signs: SplitSigns, hypotheses: Sequence[Hypothesis]
) -> Run:
    run = Run(signs, Branch(ring))
    try:
        with run.branch.entered() as branch:
            case, arrays = structure.free_case()
            for p, positive in signs:
                branch.facts.add_inequality(p if positive else -p, positive, IN_THIS_CASE)
            for hypothesis in hypotheses:
                branch.assume(hypothesis(arrays))
            bounds = []
            for statement in each_statement(claim.check(case, AlgebraicSolver())):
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
        raise NotAlgebraic(f"it cannot be evaluated on indeterminates ({cause_of(error)[:200].rstrip('.')})") from error
    return run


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
