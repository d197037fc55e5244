"""Polynomials and forms for a reader: in the claim's own names as text, and in the papers' as LaTeX."""

import re

from flint import fmpq

from gdcheck.certificates.facts import Facts, Form
from gdcheck.certificates.ring import Monomial, Polynomial, factors_of, terms_of

_MOST_TERMS = 16  # of one sum; the others are counted
_LETTERS = {"x0": "x", "payoffs": "A", "matrix": "A", "rates": r"\lambda", "friction": r"\eta", "velocity": r"\dot x"}
_GREEK = {"eps": "epsilon"} | {name: name for name in ("alpha", "beta", "gamma", "delta", "eta", "mu", "sigma", "tau")}


def path_in_claim(path: str) -> str:
    """`facts.q.0` is `case.q[0]`."""
    return "case." + re.sub(r"\.(\d+)", r"[\1]", re.sub(r"^facts\.", "", path))


class Printer:
    """In LaTeX a polynomial in `names` is called so, and a long function gets a letter, which `definitions` explain."""

    def __init__(self, facts: Facts, latex: bool = False, names: dict[str, str] | None = None) -> None:
        self.facts, self.ring, self.latex, self.names = facts, facts.ring, latex, names or {}
        self.definitions: dict[int, tuple[str, str]] = {}
        self.times = r"\," if latex else " "

    def variable(self, number: int) -> str:
        if number not in self.definitions:
            text, (name, _, arguments) = self._spelt_out(number), self.ring.variables[number]
            if not (self.latex and arguments and len(text) > 20):
                return text
            letter = {"max": "M", "exp": "E", "log": "L", "root": "R"}.get(name, "H" if name[0] == "[" else "F")
            self.definitions[number] = f"{letter}_{{{len(self.definitions) + 1}}}", text
        return self.definitions[number][0]

    def _spelt_out(self, number: int) -> str:
        name, index, arguments = self.ring.variables[number]
        inner = [self.fraction(min(top, self.facts.homogeneous(top), key=len), bottom) for top, bottom in arguments]
        if name.startswith("["):
            text = name.format(*inner)
            return (
                re.sub(" (and|or) ", r"\\text{ \1 }", text.replace(">=", r"\geq")).replace("==", "=")
                if self.latex
                else text
            )
        if name == "root":
            return (
                rf"\sqrt{f'[{index[0]}]' * (index[0] > 2)}{{{inner[0]}}}"
                if self.latex
                else f"({inner[0]})^(1/{index[0]})"
            )
        if arguments:
            return "\\" * (self.latex and name[0] != "g") + f"{name}({', '.join(inner)})"
        if not self.latex:
            return path_in_claim(name).removeprefix("case.") + str([*index]) * bool(index)
        *_, word = (part for part in name.split(".") if not part.isdigit())
        places = [int(part) + 1 for part in name.split(".") if part.isdigit()] + [i + 1 for i in index]
        if word == "derivatives":
            return f"y^{{({places[1]})}}_{{{places[0]},{places[2]}}}"
        plain = re.sub("[^A-Za-z0-9]", "", word)
        letter = _LETTERS.get(word) or (
            f"\\{_GREEK[word]}" if word in _GREEK else plain if len(plain) == 1 else rf"\mathrm{{{plain}}}"
        )
        return letter + (f"_{{{','.join(map(str, places))}}}" if places else " ")

    def _power(self, base: str, exponent: int) -> str:
        return (
            base
            if exponent == 1
            else f"{base if base[-1] == ')' else f'{{{base}}}'}^{{{exponent}}}"
            if self.latex
            else f"{base}^{exponent}"
        )

    def _number(self, value: fmpq) -> str:
        if value.q > 10**6 or len(str(value)) > 60:  # a float's binary fraction
            return rf"\text{{{float(value)!r}}}" if self.latex else repr(float(value))
        return rf"\tfrac{{{value.p}}}{{{value.q}}}" if self.latex and value.q > 1 else str(value)

    def _term(self, monomial: Monomial, coefficient: fmpq) -> str:
        factors = [self._power(self.variable(v), monomial.count(v)) for v in sorted(set(monomial), reverse=True)]
        size = [self._number(abs(coefficient))] * (abs(coefficient) != 1 or not factors)
        return "-" * (coefficient < 0) + self.times.join(size + factors)

    def _sum(self, parts: list[str], count: int) -> str:
        more = rf"\cdots \text{{ ({count:,} terms)}}" if self.latex else f"... ({count:,} terms)"
        return " + ".join(parts + [more] * (count > len(parts))).replace("+ -", "- ") or "0"

    def expanded(self, p: Polynomial) -> str:
        if len(p) > 1 and str(p) in self.names:
            return self.names[str(p)]
        terms = sorted(terms_of(p).items(), key=lambda term: term[0][::-1], reverse=True)
        return self._sum([self._term(*term) for term in terms[:_MOST_TERMS]], len(terms))

    def _factor(self, p: Polynomial) -> str:
        return self.expanded(p) if len(p) == 1 and p.leading_coefficient() > 0 else f"({self.expanded(p)})"

    def factored(self, p: Polynomial) -> str:
        scale, factors = factors_of(p)
        if sum(power for _, power in factors) < 2 or len(p) == 1 or scale.q % 2**30 == 0:
            return self.expanded(p)
        parts = [
            self._power(self._factor(f), int(power)) for f, power in sorted(factors, key=lambda pair: len(pair[0]))
        ]
        return "-" * (scale < 0) + self.times.join([self._number(abs(scale))] * (abs(scale) != 1) + parts)

    def fraction(self, top: Polynomial, bottom: Polynomial) -> str:
        return self.factored(top) if bottom.is_one() else self.quotient(self.factored(top), self.factored(bottom))

    def quotient(self, above: str, below: str) -> str:
        """A line cannot break inside a fraction, so a long one is written with a stroke."""
        if self.latex and max(len(above), len(below)) <= 80:
            return rf"\frac{{{above}}}{{{below}}}"
        return f"({above}) / ({below})"

    def brief(self, p: Polynomial) -> str:
        text = self.factored(p)
        return text if len(text) <= 300 else f"{text[:280].rpartition(' ')[0]} ... ({len(p):,} terms)"

    def form(self, form: Form, is_factor: bool = False) -> str:
        """Each factor that is not a square is positive by a hypothesis, or by the signs of its terms."""
        if form.base is not None:
            return self._power(self._factor(form.base), 2)
        if form.rule == "lemma":
            inner, times = form.parts
            if times.value.is_one():
                return self.form(inner, is_factor)
            return self.quotient(self.form(inner), self.form(times))
        if form.rule in ("sum", "product") and len(form.parts) == 1:
            return self.form(form.parts[0], is_factor)
        if form.rule == "product":
            parts = sorted(_flattened(form), key=lambda part: (len(part.value), part.value.total_degree()))
            return self.times.join(self.form(part, True) for part in parts) or "1"
        if form.rule == "sum":
            text = self._sum([*map(self.form, form.parts[:_MOST_TERMS])], len(form.parts))
            return f"({text})" if is_factor else text
        return self._factor(form.value) if is_factor or form.rule == "fact" else self.expanded(form.value)


def _flattened(form: Form) -> list[Form]:
    if form.rule == "product" or (form.rule == "sum" and len(form.parts) == 1):
        return [factor for part in form.parts for factor in _flattened(part)]
    return _flattened(form.parts[0]) if form.rule == "lemma" and form.parts[1].value.is_one() else [form]
