"""exp, log, roots, maxima and masks of indeterminates. Each new value is one more, with what is known about it."""

import itertools
from collections.abc import Hashable, Iterable, Sequence

from flint import fmpq

from gdcheck.certificates.facts import Form
from gdcheck.certificates.numbers import Condition, Number
from gdcheck.certificates.ring import Monomial, Polynomial, Variable, terms_of, variables_in
from gdcheck.certificates.signs import Signs
from gdcheck.certificates.written_signs import WrittenSigns

TANGENT, LARGEST = "exp is convex", "a maximum is at least each of its arguments"
ONE_OF_THEM = "a maximum is one of its arguments"
_MOST_POINTS = 16  # of the graph of exp, between each two of which there is a tangent


class Functions:
    """A function's facts are added only in a branch in which its argument is known to be in its domain."""

    def __init__(self, signs: Signs, written: WrittenSigns) -> None:
        self.signs, self.written, self.ring, self.facts = signs, written, signs.ring, signs.facts
        self._made: set[int] = set()
        self._maxima: dict[int, list[Number]] = {}
        self._kinks: dict[int, Polynomial] = {}  # of a maximum or a mask: the polynomial whose sign it waits for
        self._logarithms: dict[str, Number] = {}  # of positive polynomials
        # By denominator: a numerator's leading monomial, the numerator, and the exp of the quotient.
        self._exponents: dict[str, list[tuple[Monomial, Polynomial, Polynomial]]] = {}
        self._points: list[tuple[Number, Number]] = []  # (exp z, z)
        self._axioms: dict[Hashable, Form] = {}

    def variable(self, name: str, arguments: Sequence[Number], *index: int) -> tuple[int, bool]:
        """Its number in the ring, and whether it is new to this branch."""
        parts = (self.signs.canonical(argument) for argument in arguments)
        fractions = tuple((top, self.signs.denominator(below)) for top, below in parts)
        number = self.ring.number_of(Variable(name, index, fractions))
        is_new = number not in self._made
        self._made.add(number)
        return number, is_new

    def exp(self, z: Number) -> Number:
        """A product of powers of earlier exponentials, and of a new one for what those leave of the exponent."""
        top, below = self.signs.canonical(z)
        denominator = self.facts.reduced(self.signs.denominator(below))
        whole, rest = divmod(top, denominator)
        result = self._exp(whole, Number(1)) * self._exp(rest, Number.of(self.ring.one, below))
        self._points.append((result, z))
        return result

    def _exp(self, top: Polynomial, unit: Number) -> Number:
        result, earlier = Number(1), self._exponents.setdefault(str(self.signs.denominator(unit.below)), [])
        terms = terms_of(top)
        for lead, exponent, value in earlier:
            if not (power := terms.get(lead, 0) / exponent.leading_coefficient()):
                continue
            if power.q == 1 and value.is_constant() and abs(power) < 5_000:
                result *= Number.of(self.ring.one * value.leading_coefficient() ** int(power))
            elif power.q <= 4 and abs(power.p) <= 16:
                result *= (Number.of(value) if power.q == 1 else self._root(value, int(power.q), True)) ** int(power.p)
            else:
                continue
            terms = terms_of(top := top - exponent * power)
        if top.is_zero():
            return result
        sign = 1 if top.leading_coefficient() > 0 else -1
        number, _ = self.variable("exp", [argument := Number.of(sign * top) * unit])
        self.facts.add_inequality(self.ring[number], True, "exp is positive")
        earlier.append((next(iter(terms)), sign * top, self.ring[number]))
        self._logarithms[str(self.ring[number])] = argument
        self._points.append((Number.of(self.ring[number]), argument))
        return result * Number.of(self.ring[number]) ** sign

    def log(self, a: Number) -> Number:
        found = self.signs.positive_factors(a.top, "it takes the logarithm of")
        if isinstance(found, Number):
            return found
        scale, powers = found
        if scale < 0:
            return Number.undefined("it takes the logarithm of a negative number")
        powers.subtract(a.below)
        factors = [(self.signs.positives[i].value, power) for i, power in powers.items()]
        for whole, sign in ((scale.p, 1), (scale.q, -1)):
            primes = whole.factor() if whole < 2**64 else [(whole, 1)]
            factors += [(self.ring.one * prime, sign * int(power)) for prime, power in primes]
        result = sum((self._log(factor) * power for factor, power in factors), Number(0))
        self._points.append((a, result))
        return result

    def _log(self, positive: Polynomial) -> Number:
        if (key := str(positive)) not in self._logarithms:
            number, _ = self.variable("log", [Number.of(positive)])
            self._logarithms[key] = Number.of(self.ring[number])
            self._exponents.setdefault("1", []).insert(0, ((number,), self.ring[number], positive))
            for sign in (1, -1):
                if side := self.facts.evident(sign * (positive - 1)):
                    self.signs.used.append(side)
                    self.facts.add_inequality(sign * self.ring[number], side.strict, "log increases")
        return self._logarithms[key]

    def root(self, a: Number, degree: int) -> Number:
        if self.facts.reduced(a.top).is_zero():
            return Number(0)
        if self.facts.evident(a.top, True):
            return self.exp(self.log(a) / degree)
        sign, form = self.written.of(a) or (0, None)
        if not (form := form if sign > 0 else self.signs.search.nonnegative(a.top)):
            return Number.undefined(f"it takes a root of {self.signs.words(a.top)}, which may be negative", -a.top)
        self.signs.used.append(form)
        top = self.ring.product(a.top, *[self.signs.denominator(a.below)] * (degree - 1))
        return self._root(top, degree, form.strict) * Number.of(self.ring.one, a.below)

    def _root(self, p: Polynomial, degree: int, is_positive: bool) -> Number:
        number, is_new = self.variable("root", [Number.of(p)], degree)
        if is_new:
            self.facts.add_equality(self.ring[number] ** degree - p, "the definition of a root")
            self.facts.add_inequality(self.ring[number], is_positive, "a root is not negative")
            if is_positive:
                self._logarithms[str(self.ring[number])] = self.log(Number.of(p)) / degree
        return Number.of(self.ring[number])

    def sin(self, z: Number) -> Number:
        return self._circle(z)[0]

    def cos(self, z: Number) -> Number:
        return self._circle(z)[1]

    def _circle(self, z: Number) -> tuple[Number, Number]:
        if z.constant() == 0:
            return Number(0), Number(1)
        sine, cosine = (self.ring[self.variable(name, [z])[0]] for name in ("sin", "cos"))
        self.facts.add_equality(sine**2 + cosine**2 - 1, "sin and cos lie on the circle")
        for p in (1 - sine, 1 + sine, 1 - cosine, 1 + cosine):
            self.facts.add_inequality(p, False, "sin and cos lie on the circle")
        return Number.of(sine), Number.of(cosine)

    def absolute(self, a: Number) -> Number:
        return self.larger(a, -a)

    def larger(self, a: Number, b: Number) -> Number:
        self.ring.spend()
        first, second = sorted(map(self._arguments, (a, b)), key=lambda numbers: len(numbers[0].top))
        second = [entry for entry in second if not self._is_topped(entry, first)]
        kept = [entry for entry in first if not self._is_topped(entry, second)] + second
        if len(kept) == 1:
            return kept[0]
        number, is_new = self.variable("max", sorted(kept, key=lambda entry: str(entry.top)))
        if is_new:
            self._maxima[number], self._kinks[number] = kept, (kept[1] - kept[0]).top
            if any(self.signs.is_evident(p.top) for p in (*kept, kept[0] + kept[1])):
                self.facts.add_inequality(self.ring[number], False, LARGEST)
        return Number.of(self.ring[number])

    def _is_topped(self, entry: Number, others: list[Number]) -> bool:
        return any(self.signs.is_evident((other - entry).top) for other in others)

    def _arguments(self, a: Number) -> list[Number]:
        if len(a.top) == 1 and not a.below:
            for number in variables_in(a.top) & self._maxima.keys():
                if a.top == self.ring[number]:
                    return self._maxima[number]
        return [a]

    def indicator(self, condition: Condition) -> Number:
        """1 where it holds, and else 0."""
        if isinstance(truth := self.signs.truth(condition), bool):
            return Number(truth)
        comparisons = [*condition.comparisons()]
        if trouble := next((each.subject.trouble for each in comparisons if each.subject.trouble), None):
            return Number.undefined(trouble, truth.pivot)
        number, is_new = self.variable(f"[{_outline(condition)}]", [each.subject for each in comparisons])
        if is_new:
            self._kinks[number] = truth.top
            self.facts.add_equality(self.ring[number] ** 2 - self.ring[number], "a mask is 0 or 1")
            for p in (self.ring[number], 1 - self.ring[number]):
                self.facts.add_inequality(p, False, "a mask is 0 or 1")
        return Number.of(self.ring[number])

    def first_kink(self, polynomials: Iterable[Polynomial], reduced: bool = True) -> Polynomial | None:
        """Of the maxima and masks that these depend on, the earliest, which waits for no other."""
        variables = set().union(*(variables_in(self.facts.reduced(p) if reduced else p) for p in polynomials))
        kinks = self.within(variables) & self._kinks.keys()
        return self._kinks[max(kinks)] if kinks else None

    def subtracted_maximum(self, p: Polynomial) -> Polynomial | None:
        """The kink of the latest maximum that only lowers p, and so must be bounded by each argument in turn."""
        p = self.facts.reduced(p)
        lowering = (v for v in sorted(variables_in(p) & self._maxima.keys()) if self.facts.evident(-p.derivative(v)))
        return next((self._kinks[v] for v in lowering), None)

    def solve_maxima(self, p: Polynomial) -> None:
        """A maximum of two is a root of a quadratic, which spares an identity the split."""
        for number in variables_in(self.facts.reduced(p)) & self._maxima.keys():
            top, entries = Number.of(self.ring[number]), self._maxima[number]
            if len(entries) == 2 and not (entries[0].below or entries[1].below):
                self.facts.add_equality(((top - entries[0]) * (top - entries[1])).top, ONE_OF_THEM)

    def within(self, variables: set[int]) -> set[int]:
        """With those in their arguments, at any depth."""
        found, waiting = set(), list(variables)
        while waiting:
            if (number := waiting.pop()) not in found:
                found.add(number)
                waiting += [v for pair in self.ring.variables[number].arguments for p in pair for v in variables_in(p)]
        return found

    def axioms(self, variables: set[int]) -> list[Form]:
        """The inequalities about functions that may bear on a polynomial in these variables."""
        stated = set().union(*(variables_in(form.value) for form in self.facts.inequalities if form.source != LARGEST))
        found = []
        for number in sorted(self.within(variables | stated) & self._maxima.keys()):
            top, entries = Number.of(self.ring[number]), self._maxima[number]
            found += [self._axiom((number, i), top - entry, LARGEST) for i, entry in enumerate(entries)]
            for i, (a, b) in enumerate([entries, entries[::-1]] if len(entries) == 2 else []):
                found.append(self._axiom((number, -1 - i), (top - a) * (b - a), ONE_OF_THEM))
        functions = {v for v in self._made if self.ring.variables[v].name in ("exp", "log")}
        if not functions & variables:
            return found
        points = {"1": (-1, Number(1), Number(0))}
        for i, (value, z) in enumerate(self._points):
            in_value = variables_in(value.top) | variables_in(self.signs.denominator(value.below))
            in_z = variables_in(self.facts.reduced(z.top))
            if (in_value | in_z) & functions & variables and (in_value | in_z - functions) & self._made <= variables:
                points.setdefault(f"{self.facts.reduced(value.top)} {sorted(value.below.items())}", (i, value, z))
        for (i, f, y), (j, g, z) in itertools.permutations([*points.values()][:_MOST_POINTS], 2):
            found.append(
                self._axioms.get(("tangent", i, j)) or self._axiom(("tangent", i, j), f - g - g * (y - z), TANGENT)
            )
            if i < j:
                found.append(self._axiom(("increases", i, j), (f - g) * (y - z), "exp increases"))
        return found

    def _axiom(self, key: Hashable, number: Number, source: str) -> Form:
        return self._axioms.setdefault(key, Form("fact", number.top, False, source=source))

    def root_differences(self) -> list[Polynomial]:
        roots = [self.ring[v] for v in sorted(self._made) if self.ring.variables[v].name == "root"]
        return [a - b for a, b in itertools.combinations([*roots[:8], self.ring.one], 2)]

    def metric(self, x: Number, derivative: int) -> Number:
        """Of a free kernel, at a positive share: g = theta'' is positive and decreases."""
        if not (self.signs.is_evident(x.top, True) and self.signs.is_evident((1 - x).top)):
            return Number.undefined("the kernel is read outside (0, 1]")
        number, is_new = self.variable("g" + "'" * derivative, [x])
        if is_new and derivative < 2:
            self.facts.add_inequality(self.ring[number] * fmpq(1 - 2 * derivative), True, "the axioms of a kernel")
        return Number.of(self.ring[number])


def _outline(condition: Condition) -> str:
    if condition.relation in ("all", "any"):
        return "(" + (" and " if condition.relation == "all" else " or ").join(map(_outline, condition.subject)) + ")"
    return f"{{}} {condition.relation} 0"
