"""A polynomial as a sum of monomials times known ones. A linear program proposes the weights, and Facts checks them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from gdcheck.certificates.facts import Facts, Form
from gdcheck.certificates.ring import Monomial, Polynomial, Terms, TooLarge, terms_of

ROUNDS = 3
MOST_ENTRIES = 150_000  # of the program's matrix


class Premise(NamedTuple):
    """A polynomial that is not negative or, without a form, is 0."""

    form: Form | None
    value: Polynomial
    homogeneous: Polynomial
    terms: Terms


class Column(NamedTuple):
    premise: Premise | None  # None is a term of the right sign
    monomial: Monomial
    sign: int
    strict: bool

    def entries(self) -> Iterator[tuple[Monomial, fmpq]]:
        for monomial, coefficient in (self.premise.terms if self.premise else {(): fmpq(1)}).items():
            yield tuple(sorted(monomial + self.monomial)), coefficient * self.sign


def combination(
    facts: Facts, goal: Polynomial, premises: Sequence[Premise], strict: bool, exactly: bool = False
) -> Form | None:
    """Of a homogeneous goal. With `exactly`, it is made of equalities alone."""
    target, columns, seen, size = terms_of(goal), list[Column](), set[tuple[int, Monomial]](), 0
    by_variable = defaultdict(list)
    for i, premise in enumerate(premises):
        for monomial in premise.terms:
            by_variable[monomial[0] if monomial else None].append((i, monomial))
    rows, fresh = dict.fromkeys(target), [*target]
    for turn in range(ROUNDS):
        # Only a multiple that shares a term with what is already there can help to cancel it.
        count, reached = len(columns), fresh
        for monomial in reached:
            facts.ring.spend()
            for i, divisor in (pair for variable in (None, *set(monomial)) for pair in by_variable[variable]):
                if (multiplier := _quotient(monomial, divisor)) is None or (i, multiplier) in seen:
                    continue
                seen.add((i, multiplier))
                form, (sign, nonzero) = premises[i].form, facts.monomial_sign(multiplier)
                if sign or not form:
                    columns.append(Column(premises[i], multiplier, sign or 1, bool(form and form.strict and nonzero)))
                    size += len(premises[i].terms)
            if size > MOST_ENTRIES:
                if turn == 0 and len(target) > 500:
                    raise TooLarge("its linear program is too large")
                return None
        touched = dict.fromkeys(m for column in columns[count:] for m, _ in column.entries())
        alone = (facts.monomial_sign(m)[0] * c for m, c in target.items() if turn == 0 and m not in touched)
        if not touched or any(exactly or signed <= 0 for signed in alone):
            return None
        fresh = [monomial for monomial in touched if monomial not in rows]
        rows |= dict.fromkeys(fresh)
        signs = [] if exactly else [(monomial, *facts.monomial_sign(monomial)) for monomial in rows]
        every = columns + [Column(None, monomial, sign, nonzero) for monomial, sign, nonzero in signs if sign]
        for weights in _weights(target, every, [*rows], strict):
            if (form := _checked(facts, goal, weights, exactly)) and form.strict >= strict:
                return form
    return None


def _quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for variable in divisor:
        if variable not in rest:
            return None
        rest.remove(variable)
    return tuple(rest)


def _weights(
    target: Terms, columns: list[Column], rows: list[Monomial], strict: bool
) -> Iterator[list[tuple[Column, fmpq]]]:
    """Guesses. The goal has a weight too, so that a strict goal can ask for weight 1 on the strict columns."""
    from scipy import optimize, sparse

    place = {monomial: i for i, monomial in enumerate(rows)}
    entries = [(place[m], j, c) for j, column in enumerate(columns) for m, c in column.entries()]
    entries += [(place[m], len(columns), -c) for m, c in target.items()]
    counted = [j for j, column in enumerate(columns) if column.strict] if strict else [len(columns)]
    entries += [(len(rows), j, fmpq(1)) for j in counted]
    at_row, at_column, values = zip(*entries)
    matrix = sparse.csc_array(([*map(float, values)], (at_row, at_column)), (len(rows) + 1, len(columns) + 1))
    free = [bool(column.premise and not column.premise.form) for column in columns] + [False]
    sides = np.eye(1, len(rows) + 1, len(rows))[0]
    bounds = [(None if is_free else 0, None) for is_free in free]
    found = optimize.linprog(~np.array(free), A_eq=matrix, b_eq=sides, bounds=bounds, options={"time_limit": 5})
    if found.status != 0 or not found.x[-1] > 1e-12:
        return
    used = {j: i for i, j in enumerate(np.flatnonzero(np.abs(found.x[:-1]) > 1e-11 * found.x[-1]).tolist())}
    plain = [Fraction(found.x[j] / found.x[-1]).limit_denominator(10_000) for j in used]
    yield [(columns[j], fmpq(weight.numerator, weight.denominator)) for j, weight in zip(used, plain)]

    if len(rows) * len(used) <= 200_000:  # the same columns, solved for exactly
        system = fmpq_mat(len(rows), len(used) + 1)
        for i, j, c in entries:
            if i < len(rows) and (j in used or j == len(columns)):
                system[i, used.get(j, len(used))] = c
        echelon, rank = system.rref()
        pivots = [(next(i for i, c in enumerate(row) if c), -row[-1]) for row in echelon.tolist()[:rank]]
        yield [(columns[[*used][i]], weight) for i, weight in pivots if i < len(used)]


def _checked(facts: Facts, goal: Polynomial, weights: list[tuple[Column, fmpq]], exactly: bool) -> Form | None:
    multipliers: dict[int, tuple[Premise, Polynomial]] = {}
    for (premise, monomial, sign, _), weight in weights:
        if premise:
            earlier = multipliers.get(id(premise), (premise, 0))[1]
            multipliers[id(premise)] = premise, earlier + facts.ring.monomial(monomial) * (weight * sign)
    forms, zeros = [], []
    for premise, multiplier in multipliers.values():
        if not premise.form:
            zeros.append((multiplier, premise.value))
        elif scale := facts.termwise(multiplier):
            forms.append(facts.product([scale, premise.form]))
        else:
            return None
    remainder = goal - sum(multiplier * premise.homogeneous for premise, multiplier in multipliers.values())
    if not (rest := facts.termwise(remainder)) or (exactly and not remainder.is_zero()):
        return None
    return facts.lemma(goal, facts.total([*forms, rest]), zeros)
