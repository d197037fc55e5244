"""Polynomials with exact rational coefficients, in indeterminates that are added as they are needed."""

import functools
import math
import re
import time
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

Polynomial = fmpq_mpoly
Monomial = tuple[int, ...]  # its variables in order, each as often as its exponent
Terms = dict[Monomial, fmpq]

MOST_BYTES = 400 * 2**20  # of all the products that are made for one structure
MOST_TEXT = 2 * 2**30  # bytes, for one structure
MOST_TERMS = 30_000  # of a polynomial that is taken apart
EXACTLY = "write 3 * x == 1 for x == 1 / 3, or use a Fraction"
_VARIABLE = re.compile(r"v(\d+)")


class TooLarge(BaseException):
    """The structure is given up. Like the two others here, it passes through a claim's own handlers."""


class RingFull(BaseException):
    """Start again with a larger ring."""


class NotAlgebraic(BaseException):
    """The claim does something that indeterminates cannot follow."""


class Text:
    """python-flint never frees the buffer in which it writes a polynomial, so those are counted."""

    bytes = 0  # of addresses, in this process; about a third of them take up memory

    @classmethod
    def of(cls, p: Polynomial) -> str:
        cls.bytes += 8 * (len(p) + 1) * p.context().nvars()
        return str(p)


class Variable(NamedTuple):
    name: str  # of an entry of the case, or of a function
    place: tuple[int, ...] = ()
    arguments: tuple[tuple[Polynomial, Polynomial], ...] = ()  # of a function: numerators and denominators


class Ring:
    """A later variable has a lower number, and so leads in the lexicographic order."""

    def __init__(self, size: int, deadline: float) -> None:
        self.context = fmpq_mpoly_ctx.get(("v", size), "lex")
        self.size, self.deadline, self.bytes = size, deadline, 0
        self._most_text: float = Text.bytes + MOST_TEXT
        self.variables: dict[int, Variable] = {}
        self._numbers: dict[Hashable, int] = {}
        self.zero, self.one = self.context.constant(0), self.context.constant(1)

    def number_of(self, variable: Variable) -> int:
        key = (variable.name, variable.place, *(str(part) for argument in variable.arguments for part in argument))
        if key not in self._numbers:
            if len(self._numbers) == self.size:
                raise RingFull
            self._numbers[key] = self.size - 1 - len(self._numbers)
            self.variables[self._numbers[key]] = variable
        return self._numbers[key]

    def __getitem__(self, number: int) -> Polynomial:
        return self.context.gen(number)

    def spend(self, terms: int = 0) -> None:
        self.bytes += terms * (self.size + 16)
        if self.bytes > MOST_BYTES or Text.bytes > self._most_text:
            raise TooLarge("its polynomials are too large")
        if time.process_time() > self.deadline:
            raise TooLarge("it ran out of time")

    def lift_limits(self) -> None:
        """Once a proof is found, so that it can be written down."""
        self.deadline = self._most_text = math.inf
        self.bytes = 0

    def product(self, *factors: Polynomial) -> Polynomial:
        result = factors[0] if factors else self.one
        for factor in factors[1:]:
            if (terms := len(result) * len(factor)) > 100:
                self.spend(terms)
            result = result * factor
        return result

    def total(self, terms: Iterable[Polynomial]) -> Polynomial:
        return sum(terms, self.zero)

    def monomial(self, variables: Monomial) -> Polynomial:
        return self.product(*map(self.__getitem__, variables))


def variables_in(p: Polynomial) -> set[int]:
    if len(p) < 20:
        return {*map(int, _VARIABLE.findall(Text.of(p)))}
    return {number for number, degree in enumerate(p.degrees()) if degree}


def each_term(p: Polynomial) -> Iterator[tuple[Monomial, fmpq]]:
    """Through the text, which is sparse. The exponent vectors have an entry for every variable of the ring."""
    if len(p) > MOST_TERMS:
        raise TooLarge("its polynomials are too large")
    return zip(map(_monomial, re.findall(r"(?:^-?| [-+] )(?:[\d/]+\*?)?(\S*)", Text.of(p))), p.coeffs())


def leading_monomial(p: Polynomial) -> Monomial:
    return tuple(number for number, power in enumerate(p.monomial(0)) if power for _ in range(int(power)))


def terms_of(p: Polynomial) -> Terms:
    return dict(each_term(p))


@functools.lru_cache(2**15)
def _monomial(text: str) -> Monomial:
    return tuple(int(number) for number, power in re.findall(r"v(\d+)\^?(\d*)", text) for _ in range(int(power or 1)))


def is_rounding(coefficient: fmpq) -> bool:
    """Whether it looks like what is left where rounded floats were meant to cancel."""
    return coefficient.q % 2**50 == 0 and abs(coefficient) < fmpq(1, 10**12)


def require_no_rounding(p: Polynomial) -> None:
    """Three shares of 1 / 3 do not sum to 1, and yet drawn cases have them. So they must not pass for impossible."""
    if len(p) == 1 and is_rounding(p.leading_coefficient()):
        raise NotAlgebraic(f"a comparison is settled only by the rounding of a float; {EXACTLY}")


@dataclass(frozen=True)
class _Long:
    coefficients: tuple[fmpq, ...]  # the first few
    polynomial: Polynomial = field(hash=False)


def key_of(p: Polynomial) -> Hashable:
    """For a dict, without the text of a long one."""
    return Text.of(p) if len(p) < 20 else _Long(tuple(map(p.coefficient, range(20))), p)


def up_to_scale(p: Polynomial) -> str:
    """The same for all positive multiples."""
    return str(p / abs(p.leading_coefficient())) if len(p) else "0"


def factors_of(p: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """Factoring cannot be interrupted, so a large polynomial loses only its common monomial."""
    names = tuple(f"v{number}" for number in sorted(variables_in(p)))
    if len(p) > 1 and (len(p) > 3_000 or len(p) * len(names) > 100_000 or p.total_degree() > 40):
        common = p.term_content()
        return fmpq(1), [*factors_of(common)[1], (p / common, 1)]
    # The cost grows steeply with the number of the ring's variables, whether or not they occur.
    scale, factors = p.project_to_context(fmpq_mpoly_ctx.get(names or ("v0",), "lex")).factor()
    return scale, [(factor.project_to_context(p.context()), power) for factor, power in factors]
