"""The signs of quotients of polynomials under some hypotheses: which comparisons are settled, and what may divide."""

from collections import Counter

import numpy as np
from flint import fmpq

from gdcheck.certificates.facts import INTERIOR, Contradiction, Form
from gdcheck.certificates.numbers import Condition, Number
from gdcheck.certificates.printing import Printer
from gdcheck.certificates.ring import Polynomial, factors_of, require_no_rounding, up_to_scale
from gdcheck.certificates.search import FULL, Search
from gdcheck.maths import Array

ASSUMED = "assumed"


class Signs:
    def __init__(self, search: Search) -> None:
        self.search, self.facts, self.ring = search, search.facts, search.facts.ring
        self.positives: list[Form] = []  # what denominators are made of
        self.used: list[Form] = []  # the signs that settled a comparison, or showed that a value is defined
        self.pending: list[Condition] = []  # hypotheses with alternatives, or with a side that may not be defined
        self.reads_supports = False  # the solver is asking which shares are 0
        self.needs_faces = False  # any other comparison was settled by the start being interior
        self._divisors: dict[str, tuple[fmpq, Counter[int]]] = {}

    def words(self, p: Polynomial) -> str:
        return Printer(self.facts).brief(self.facts.homogeneous(p))

    # Hypotheses and comparisons.

    def assume(self, mask: Array, source: str = ASSUMED) -> None:
        self.pending += Condition.joined("all", np.asarray(mask).flat).subject
        settled = True
        while settled:
            waiting, self.pending = self.pending, []
            settled = any([self._take_in(condition, source) for condition in waiting])  # noqa: C419 (all are taken in)
        self.facts.evident(self.ring.one)  # which meets a plain contradiction

    def _take_in(self, condition: Condition, source: str) -> bool:
        if condition.relation == "all":
            self.pending += condition.subject
        elif condition.relation == "any":
            open_parts = [part for part in condition.subject if self.truth(part) is not False]
            if not open_parts:
                raise Contradiction
            self.pending.append(open_parts[0] if len(open_parts) == 1 else condition)
            return len(open_parts) == 1
        elif condition.subject.trouble:
            self.pending.append(condition)
            return False
        elif condition.relation == "==":
            self.facts.add_equality(condition.subject.top, source)
        else:
            self.facts.add_inequality(condition.subject.top, condition.relation == ">", source)
        return True

    def truth(self, condition: Condition) -> bool | Number:
        """If that is not evident: a number whose sign would help, or one that may not be defined."""
        relation, subject = condition.relation, condition.subject
        if relation in ("all", "any"):
            truths = [*map(self.truth, subject)]
            if any(truth is (relation == "any") for truth in truths):
                return relation == "any"
            return next((truth for truth in truths if isinstance(truth, Number)), relation == "all")
        if subject.trouble:
            return subject
        if relation == "==":
            return self.truth(Condition("all", (Condition(">=", subject), Condition(">=", -subject))))
        require_no_rounding(self.facts.reduced(subject.top))
        positive = subject if relation == ">" else -subject
        if self.is_evident(positive.top, True):
            self.needs_faces |= not self.reads_supports and self.used[-1].rests_on(INTERIOR)
            return relation == ">"
        return relation != ">" if self.is_evident(-positive.top) else positive

    def is_evident(self, p: Polynomial, strict: bool = False) -> bool:
        if form := self.facts.evident(p, strict):
            self.used.append(form)
        return form is not None

    # Denominators.

    def denominator(self, below: Counter[int]) -> Polynomial:
        return self.ring.product(*(self.positives[i].value for i in sorted(below.elements())))

    def positive(self, below: Counter[int]) -> Form:
        return self.facts.product(self.positives[i] for i in sorted(below.elements()))

    def cancelled(self, top: Polynomial, below: Counter[int], reduced: bool = False) -> tuple[Polynomial, Counter[int]]:
        left = Counter[int]()
        for i, power in below.items():
            factor = self.facts.reduced(self.positives[i].value) if reduced else self.positives[i].value
            while power and len(factor) and (division := divmod(top, factor))[1].is_zero():
                top, power = division[0], power - 1
            if power:
                left[i] = power
        return top, left

    def canonical(self, number: Number) -> tuple[Polynomial, Counter[int]]:
        return self.cancelled(self.facts.reduced(number.top), number.below, reduced=True)

    def compact(self, number: Number) -> Number:
        """A long one is worth reducing. A short one reads better as it is."""
        if number.trouble or len(number.top) < 100 or len((shorter := self.canonical(number))[0]) >= len(number.top):
            return number
        return Number.of(*shorter)

    def inverse(self, number: Number) -> Number:
        found = self.positive_factors(number.top, "it divides by")
        return found if isinstance(found, Number) else Number.of(self.denominator(number.below) / found[0], found[1])

    def positive_factors(self, p: Polynomial, action: str) -> tuple[fmpq, Counter[int]] | Number:
        """p as a constant times positive polynomials, or an undefined number if its sign is not known."""
        if (p := self.facts.homogeneous(p)).is_constant():
            return (p.leading_coefficient(), Counter()) if len(p) else Number.undefined(f"{action} 0")
        if (key := str(p)) not in self._divisors:
            scale, factors = factors_of(p)
            signs = [(self._strict_sign(factor), power) for factor, power in factors]
            if not all(signed for signed, _ in signs):
                scale, signs = fmpq(1), [(self._strict_sign(p) if len(factors) > 1 else None, 1)]
            powers = Counter[int]()
            for signed, power in signs:
                if not signed:
                    unknown = next(factor for factor, _ in factors if not self._strict_sign(factor))
                    side = -unknown if self.facts.evident(-unknown) else unknown
                    return Number.undefined(f"{action} {self.words(unknown)}, whose sign is not known", side)
                known = [up_to_scale(form.value) for form in self.positives] + [up_to_scale(signed[1].value)]
                if (i := known.index(known[-1])) == len(self.positives):
                    self.positives.append(signed[1])
                ratio = signed[1].value.leading_coefficient() / self.positives[i].value.leading_coefficient()
                scale, powers[i] = scale * (signed[0] * ratio) ** power, powers[i] + power
            self._divisors[key] = scale, powers
        return self._divisors[key][0], self._divisors[key][1].copy()

    def _strict_sign(self, p: Polynomial) -> tuple[int, Form] | None:
        if signed := self.search.sign(p, True):
            return signed
        return next(
            ((sign, form) for sign in (1, -1) if (form := self.search.nonnegative(sign * p, True, FULL - 1))), None
        )
