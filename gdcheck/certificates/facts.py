"""What is known of the indeterminates, and the rules by which more follows.

A certificate trusts this file. Whatever a search proposes becomes a Form only through these exact checks.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from gdcheck.certificates.ring import (
    Monomial,
    Polynomial,
    Ring,
    each_term,
    key_of,
    leading_monomial,
    require_no_rounding,
    terms_of,
    variables_in,
)

INTERIOR = "the start is interior"


@dataclass(frozen=True, eq=False)
class Form:
    """Why `value` is not negative or, if `strict`, positive."""

    rule: str  # fact, terms, square, sum, product or lemma
    value: Polynomial
    strict: bool
    parts: tuple["Form", ...] = ()
    base: Polynomial | None = None  # of a square
    zeros: tuple[tuple[Polynomial, Polynomial], ...] = ()  # of a lemma: multipliers, and the equalities that they scale
    source: str = ""  # of a fact

    def rests_on(self, source: str) -> bool:
        return self.source == source or any(part.rests_on(source) for part in self.parts)


class Contradiction(BaseException):
    """No case has all the facts."""


class Facts:
    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.rules: dict[int, Polynomial] = {}  # the equalities that lead with a power of one variable, by it
        self.equalities: list[Polynomial] = []  # the others
        self.stated: list[tuple[Polynomial, str]] = []  # all of them as they came, with their sources
        self.inequalities: list[Form] = []
        self.simplices: list[Monomial] = []  # variables that sum to 1
        self.signs: dict[int, tuple[int, Form]] = {}  # of single variables
        self._monomial_signs: dict[Monomial, tuple[int, bool]] = {}
        self._homogeneous: dict[Hashable, Polynomial] = {}
        self._table: dict[Hashable, Form] = {}  # of the first so many inequalities, by their cores
        self._tabled = 0
        self._in_table: set[int] = set()  # the variables of those

    # Hypotheses.

    def add_equality(self, stated: Polynomial, source: str) -> None:
        if (p := self.reduced(stated)).is_zero():
            return
        self.stated.append((stated, source))
        require_no_rounding(p)
        if p.is_constant():
            raise Contradiction
        terms = terms_of(p := p / p.leading_coefficient())
        lead = next(iter(terms))
        if len(set(lead)) > 1 or lead[0] in self.rules:
            self.equalities.append(p)
            self.inequalities += [self.lemma(sign * p, self.total([]), [(self.ring.one * sign, p)]) for sign in (1, -1)]
            return
        self.rules = dict(sorted((self.rules | {lead[0]: p}).items()))
        self._table, self._tabled, self._homogeneous = {}, 0, {}
        if terms.pop((), 0) == -1 and len(terms) > 1 and all(len(m) == 1 and c == 1 for m, c in terms.items()):
            self.simplices.append(tuple(variable for (variable,) in terms))

    def add_inequality(self, p: Polynomial, strict: bool, source: str) -> None:
        self.add(Form("fact", p, strict, source=source))

    def add(self, form: Form) -> None:
        self.inequalities.append(form)
        if len(form.value) <= 2 and form.value.total_degree() == 1 and len(variables := variables_in(form.value)) == 1:
            slope, [variable] = form.value.leading_coefficient(), variables
            signed = self.ring[variable] * slope
            if (rest := self.termwise(signed - form.value)) and not self.monomial_sign((variable,))[1]:
                self.signs[variable] = (1 if slope > 0 else -1), self.total([form, rest]) if rest.strict else form
                self._monomial_signs = {}
                if variable in self._in_table:
                    self._table, self._tabled = {}, 0

    # Equal polynomials, given the rules.

    def reduced(self, p: Polynomial) -> Polynomial:
        """The one polynomial that stands for all that the rules make equal to p."""
        present = variables_in(p) if self.rules else set()
        for variable, rule in self.rules.items():
            if variable in present:
                if len(p) > 20 or p.total_degree() > 8:  # a remainder cannot be interrupted
                    self.ring.spend(
                        len(p) * math.comb(int(p.degrees()[variable]) + len(rule) - 2, max(len(rule) - 2, 0)) // 4
                    )
                p = p % rule
                present |= variables_in(rule)
        return p

    def homogeneous(self, p: Polynomial) -> Polynomial:
        """The same with one degree in each simplex, which treats all shares alike and shows their signs."""
        if (key := key_of(p)) not in self._homogeneous:
            p = self.reduced(p)
            present = variables_in(p)
            for simplex in filter(present.intersection, self.simplices):
                p = self._of_one_degree(p, simplex)[0]
            self._homogeneous[key] = p
        return self._homogeneous[key]

    def _of_one_degree(self, p: Polynomial, simplex: Monomial) -> tuple[Polynomial, int]:
        """And that degree, d. The lower terms are multiplied by the sum of the shares.

        With E Euler's operator, binomial(E, d) p is the terms of degree d.
        """
        ring, top, degree = self.ring, p, 0
        while len(higher := ring.total(ring[v] * top.derivative(v) for v in simplex) - degree * top):
            degree += 1
            top = higher / degree
        if top == p:
            return p, degree
        rest, lower = self._of_one_degree(p - top, simplex)
        return top + ring.product(rest, *[ring.total(ring[v] for v in simplex)] * (degree - lower)), degree

    # The rules of inference.

    def monomial_sign(self, monomial: Monomial) -> tuple[int, bool]:
        """1, -1, or 0 if it is not known, and whether the monomial cannot be 0."""
        if known := self._monomial_signs.get(monomial):
            return known
        sign, strict = 1, True
        for variable in set(monomial):
            own, form = self.signs.get(variable, (0, None))
            sign *= own if monomial.count(variable) % 2 else 1
            strict = strict and form is not None and form.strict
        return self._monomial_signs.setdefault(monomial, (sign, strict))

    def termwise(self, p: Polynomial) -> Form | None:
        """Each term has its sign from those of its variables."""
        if len(p) >= 20 and self.monomial_sign(leading_monomial(p))[0] * p.leading_coefficient() <= 0:
            return None  # as most are, without being taken apart
        strict = False
        for monomial, coefficient in each_term(p):
            sign, nonzero = self.monomial_sign(monomial)
            if sign * coefficient <= 0:
                return None
            strict |= nonzero
        return Form("terms", p, strict, tuple(self.signs[v][1] for v in sorted(variables_in(p) & self.signs.keys())))

    def square(self, base: Polynomial) -> Form:
        return Form("square", self.ring.product(base, base), False, base=base)

    def total(self, forms: Iterable[Form]) -> Form:
        parts = tuple(form for form in forms if not form.value.is_zero() or form.strict)
        return Form("sum", self.ring.total(f.value for f in parts), any(f.strict for f in parts), parts)

    def product(self, forms: Iterable[Form]) -> Form:
        parts = tuple(form for form in forms if not form.value.is_one())
        return Form("product", self.ring.product(*(f.value for f in parts)), all(f.strict for f in parts), parts)

    def lemma(
        self, p: Polynomial, form: Form, zeros: Sequence[tuple[Polynomial, Polynomial]] = (), times: Form | None = None
    ) -> Form:
        """p is as the form is, if p * times = form + multiples of equalities, and `times` is positive."""
        if times is None and not zeros and p == form.value:
            return form
        times = times or self.product([])
        rest = self.ring.product(p, times.value) - form.value - sum(self.ring.product(*pair) for pair in zeros)
        if not (times.strict and all(zero in self.equalities for _, zero in zeros) and self.reduced(rest).is_zero()):
            raise ArithmeticError("a step of the certificate does not follow")
        return Form("lemma", p, form.strict, (form, times), zeros=tuple(zeros))

    # What needs no search.

    def evident(self, p: Polynomial, strict: bool = False) -> Form | None:
        """p has only terms of the right sign, or is something known times a positive monomial."""
        self._fill_table()
        if (form := self.termwise(p)) and form.strict >= strict:
            return form
        if (form := self.termwise(self.homogeneous(p))) and form.strict >= strict:
            return self.lemma(p, form)
        scale, core = self.core(p)
        if not (known := self._table.get(key_of(core))) or known.strict < strict:
            return None
        own, times = self.termwise(scale), self.termwise(self.core(known.value)[0])
        assert own
        return self.lemma(p, self.product([own, known]), times=times)

    def core(self, p: Polynomial) -> tuple[Polynomial, Polynomial]:
        """A positive monomial, and what is left of p without it."""
        if (p := self.homogeneous(p)).is_zero():
            return self.ring.one, p
        [common] = terms_of(p.term_content())
        kept = tuple(v for v in common if self.monomial_sign((v,)) == (1, True))
        scale = self.ring.monomial(kept) * abs(p.leading_coefficient())
        return scale, p / scale

    def _fill_table(self) -> None:
        """Here opposite inequalities meet, as an equality or a contradiction."""
        while self._tabled < len(self.inequalities):
            form = self.inequalities[self._tabled]
            self._tabled += 1
            self.ring.spend()
            scale, core = self.core(form.value)
            self._in_table |= variables_in(scale) | variables_in(core)
            if (other := self.termwise(-core)) and (other.strict or form.strict):
                require_no_rounding(self.reduced(form.value))
                raise Contradiction
            known, opposite = self._table.get(key_of(core)), self._table.get(key_of(-core))
            if not known or form.strict:
                self._table[key_of(core)] = form
            if opposite and (opposite.strict or form.strict):
                raise Contradiction
            if opposite and not known and not (form.zeros and opposite.zeros):
                self.add_equality(core, "it is neither positive nor negative")
