"""Looking for the reason why a polynomial is not negative. Nothing here is trusted."""

import itertools
from collections.abc import Callable, Iterable, Iterator

from flint import fmpq

from gdcheck.certificates.facts import Facts, Form
from gdcheck.certificates.linear import Premise, combination
from gdcheck.certificates.ring import Polynomial, factors_of, terms_of, variables_in

# An effort is how many more squares may be completed. Only the full one tries squares in the linear program too.
BRIEF, FULL = 0, 24
_FEW = 20  # hypotheses, whose products are then tried too


class Search:
    """`axioms(variables)` are the facts about the functions among these; `squares()` may be worth squaring."""

    def __init__(
        self, facts: Facts, axioms: Callable[[set[int]], list[Form]], squares: Callable[[], Iterable[Polynomial]]
    ) -> None:
        self.facts, self.axioms, self.squares = facts, axioms, squares
        self._prepared: dict[tuple[int, int], tuple[Form | None, Premise]] = {}  # it keeps the form's id in use

    def zero(self, p: Polynomial) -> Form | None:
        """A lemma that p is a sum of multiples of the equalities."""
        facts, nothing = self.facts, self.facts.total([])
        if (rest := facts.reduced(p)).is_zero():
            return facts.lemma(p, nothing)
        zeros = []
        for equality in facts.equalities:
            if len(divisor := facts.reduced(equality)):
                multiplier, rest = divmod(rest, divisor)
                zeros.append((multiplier, equality))
        if facts.reduced(rest).is_zero():
            return facts.lemma(p, nothing, zeros)
        goal, premises = facts.homogeneous(p), [self._premise(None, equality) for equality in facts.equalities]
        for raised in self._raised(goal, premises):
            if form := combination(facts, raised, premises, False, exactly=True):
                return facts.lemma(p, nothing, form.zeros)
        return None

    def sign(self, p: Polynomial, strict: bool, evidently: bool = False) -> tuple[int, Form] | None:
        """1 or -1, and the form of p times that. Squares are not looked for."""
        for find in [self.facts.evident] if evidently else [self.facts.evident, self.quickly]:
            for sign in (1, -1):
                if form := find(sign * p, strict):
                    return sign, form
        return None

    def quickly(self, p: Polynomial, strict: bool) -> Form | None:
        form = self.facts.evident(p, strict) or self._linear(self.facts.homogeneous(p), strict, thorough=False)
        return form and self.facts.lemma(p, form)

    def nonnegative(self, p: Polynomial, strict: bool = False, effort: int = FULL) -> Form | None:
        if form := self.facts.evident(p, strict):
            return form
        goal = self.facts.homogeneous(p)
        form = (
            self._factored(goal, strict, effort)
            or self._linear(goal, strict, thorough=effort == FULL)
            or self._completed(goal, strict, effort)
        )
        return form and self.facts.lemma(p, form)

    def _factored(self, goal: Polynomial, strict: bool, effort: int) -> Form | None:
        facts, (scale, factors) = self.facts, factors_of(goal)
        if sum(power for _, power in factors) < 2:
            return None
        forms, rest = [], facts.ring.one * scale
        for factor, power in sorted(factors, key=lambda pair: len(pair[0])):
            if power > 1 and not strict:
                forms.append(facts.square(factor ** (power // 2)))
                power %= 2
            is_last = rest.is_constant() and len(factor) == max(len(other) for other, _ in factors) > 1
            if power and not (is_last and power == 1) and (signed := self.sign(factor, strict)):
                forms, rest = [*forms, *[signed[1]] * power], rest * signed[0] ** power
            else:
                rest *= factor**power
        form = self.nonnegative(rest, strict, effort) if forms else None
        return form and facts.product([*forms, form])

    def _completed(self, goal: Polynomial, strict: bool, effort: int) -> Form | None:
        """4a (a v^2 + b v + c) = (2 a v + b)^2 + (4 a c - b^2)."""
        facts, degrees = self.facts, goal.degrees()
        if effort == BRIEF or len(goal) > 3_000:
            return None
        for v in sorted((v for v in variables_in(goal) if degrees[v] == 2), key=lambda v: (v in facts.signs, v)):
            slope = goal.derivative(v)
            scale, factors = factors_of(2 * slope.derivative(v))
            if facts.evident(-slope.derivative(v)) or not (times := self._positive(scale, factors)):
                continue
            rest = self.nonnegative(
                facts.ring.product(times.value, goal) - facts.square(slope).value, strict, effort - 1
            )
            return rest and facts.lemma(goal, facts.total([facts.square(slope), rest]), times=times)
        return None

    def _positive(self, scale: fmpq, factors: list[tuple[Polynomial, int]]) -> Form | None:
        p = self.facts.ring.product(self.facts.ring.one * scale, *(factor**power for factor, power in factors))
        return self.facts.evident(p, True) or self._factored(p, True, BRIEF)

    def _linear(self, goal: Polynomial, strict: bool, thorough: bool) -> Form | None:
        facts, variables = self.facts, variables_in(goal)
        if not variables:
            return None
        forms = [
            form
            for form in facts.inequalities
            if (len(form.value) > 1 or form.value.total_degree() > 1) and not form.zeros
        ]
        forms += self.axioms(variables)
        # A substitution may have removed a variable whose sign is known.
        removed = [form for v, (_, form) in facts.signs.items() if v in facts.rules]
        premises = [self._premise(form, form.value) for form in forms]
        premises += [self._premise(None, p) for p in facts.equalities]
        premises += [self._premise(form, form.value) for form in removed]
        premises = [p for p in premises if len(p.terms) > 1 or not p.form or not facts.termwise(p.homogeneous)]
        for more in self._products(forms, variables) if thorough else [[]]:
            each = premises + [self._premise(form, form.value) for form in more]
            for raised in self._raised(goal, each):
                if form := combination(facts, raised, each, strict):
                    return form
        return None

    def _products(self, forms: list[Form], variables: set[int]) -> Iterator[list[Form]]:
        """What to try beside the hypotheses: nothing, their products in pairs, squares, and products of three."""
        facts = self.facts
        near = [form for form in forms if variables_in(form.value) & variables and len(form.value) < 50]
        yield []
        if 0 < len(near) <= _FEW:
            yield [*map(facts.product, itertools.combinations_with_replacement(near, 2))]
        bases = [base for base in map(facts.homogeneous, self.squares()) if 1 < len(base) <= 200]
        if squares := [facts.square(base) for base in bases if variables_in(base) <= variables]:
            yield squares
        if 0 < len(near) <= _FEW // 4:
            yield [facts.product(some) for n in (2, 3) for some in itertools.combinations_with_replacement(near, n)]

    def _raised(self, goal: Polynomial, premises: list[Premise]) -> Iterable[Polynomial]:
        """The goal, and then the same with as high a degree in each simplex as what is known about it has (Polya)."""
        yield goal
        shares = {v for simplex in self.facts.simplices for v in simplex}
        own = variables_in(goal) - shares or shares
        leads = [next(iter(premise.terms)) for premise in premises if any(own.intersection(m) for m in premise.terms)]
        ring, lead, raised = self.facts.ring, next(iter(terms_of(goal)), ()), goal
        for simplex in self.facts.simplices:
            missing = max((sum(map(m.count, simplex)) for m in leads), default=0) - sum(map(lead.count, simplex))
            raised = ring.product(raised, *[ring.total(ring[v] for v in simplex)] * min(missing, 2))
        if len(goal) < len(raised) <= 5_000:
            yield raised

    def _premise(self, form: Form | None, value: Polynomial) -> Premise:
        """An inequality loses its positive monomial, which the goal may lack."""
        facts, key = self.facts, (id(form or value), len(self.facts.rules))
        if key not in self._prepared:
            scale, core = facts.core(value) if form else (facts.ring.one, facts.homogeneous(value))
            plain = form if not form or scale.is_one() else facts.lemma(core, form, times=facts.termwise(scale))
            self._prepared[key] = form, Premise(plain, value, core, terms_of(core))
        return self._prepared[key][1]
