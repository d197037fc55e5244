"""The sign of a number, from the way in which a claim wrote it: as sums and products of squares and of signed terms."""

from gdcheck.certificates.facts import Form
from gdcheck.certificates.numbers import Number
from gdcheck.certificates.signs import Signs

Signed = tuple[int, Form]  # 1 or -1, and the form of the numerator times that


class WrittenSigns:
    def __init__(self, signs: Signs) -> None:
        self.signs, self.facts = signs, signs.facts
        self._found: dict[int, tuple[Number, Signed | None, bool]] = {}

    def of(self, number: Number, search: bool = False) -> Signed | None:
        """With `search`, a term whose sign is not evident is worth a linear program."""
        _, signed, searched = self._found.get(id(number), (None, None, None))
        if not signed and searched in (None, False) and searched is not search:
            signed = self._from_operands(number, search) if number.origin else None
            if not signed and number.origin[:1] != ("+",):
                signed = self.signs.search.sign(number.top, False, evidently=not search or len(number.top) > 300)
            self._found[id(number)] = number, signed, search
        return signed

    def _from_operands(self, number: Number, search: bool) -> Signed | None:
        facts, positive, (operation, a, b) = self.facts, self.signs.positive, number.origin
        if operation == "*" and a.top == b.top:
            sign, form = 1, facts.square(a.top)
        elif operation == "*" and a.origin[:1] == ("*",) and a.origin[2].top == b.top:  # c * d * d is (c * d) * d
            return self._from_operands(Number.of(number.top, number.below, ("*", a.origin[1], a.origin[2] * b)), search)
        elif not ((p := self.of(a, search)) and (q := self.of(b, search))):
            return None
        elif operation == "*":
            sign, form = p[0] * q[0], facts.product([p[1], q[1]])
        elif p[0] == q[0] or a.top.is_zero() or b.top.is_zero():
            parts = facts.product([p[1], positive(b.below)]), facts.product([q[1], positive(a.below)])
            sign, form = q[0] if a.top.is_zero() else p[0], facts.total(parts)
        else:
            return None
        below = a.below + b.below
        form = facts.product([form, positive(number.below)]) if number.below else form
        return sign, facts.lemma(sign * number.top, form, times=positive(below) if below else None)
