"""Checks stored certificates again, with SymPy and mpmath. It shares no code with gdcheck.certificates."""

import functools
import math

import mpmath
from sympy import QQ
from sympy.polys.rings import ring


class Checker:
    """`check` redoes the algebra. `check_against` shows that it is the algebra of the claim."""

    def __init__(self, certificate):
        self.certificate = certificate
        self.names = sorted(certificate["variables"], key=lambda name: int(name[1:]))
        self.ring, self.place = ring(self.names, QQ, "lex")[0], {name: i for i, name in enumerate(self.names)}
        self.read, self.branch = functools.cache(self._read), functools.cache(self._branch)

    def _read(self, text):
        terms = {}
        for term in text.replace(" - ", " + -").split(" + "):
            exponents, coefficient = [0] * len(self.names), QQ(-1 if term[0] == "-" else 1)
            for factor in term.lstrip("-").split("*"):
                if factor[0] == "v":
                    name, _, power = factor.partition("^")
                    exponents[self.place[name]] += int(power or 1)
                else:
                    coefficient *= QQ(*map(int, factor.split("/")))
            terms[tuple(exponents)] = coefficient
        return self.ring.from_dict(terms)

    def _branch(self, number):
        """The rewriting rules, and the value and strictness of each step."""
        stored, rules, others, steps = self.certificate["branches"][number], {}, [], []
        for text, _ in stored["equalities"]:
            p = self.reduced(self.read(text), rules).monic()
            lead = [i for i, power in enumerate(p.LM) if power]
            if len(lead) == 1 and lead[0] not in rules:
                rules[lead[0]] = p
            else:
                others.append(p)
        sides = [(self.read(p) if positive else -self.read(p), positive) for p, positive in stored["signs"]]
        for step in stored["steps"]:
            parts = [steps[i] for i in step.get("parts", ())]
            values, stricts = [value for value, _ in parts], [strict for _, strict in parts]
            value = self.read(step["value"]) if "value" in step else None
            if step["rule"] == "fact":
                strict = step["strict"]
                assert step["source"] != "this side of a split" or (value, strict) in sides
            elif step["rule"] == "square":
                value, strict = self.read(step["base"]) ** 2, False
            elif step["rule"] == "sum":
                value, strict = sum(values, self.ring.zero), any(stricts)
            elif step["rule"] == "product":
                value, strict = math.prod(values, start=self.ring.one), all(stricts)
            elif step["rule"] == "terms":
                strict = self._terms(value, parts)
            else:
                zeros = [[*map(self.read, pair)] for pair in step.get("zeros", ())]
                assert step["rule"] == "lemma" and stricts[1] and all(zero in others for _, zero in zeros)
                assert not self.reduced(value * values[1] - values[0] - sum(a * b for a, b in zeros), rules)
                strict = stricts[0]
            assert strict >= step["strict"]
            steps.append((value, strict))
        return rules, steps

    @staticmethod
    def reduced(p, rules):
        for variable in sorted(rules):
            if p.degree(variable) > 0:
                p = p.rem(rules[variable])
        return p

    @staticmethod
    def _terms(p, parts):
        signs = {}
        for value, strict in parts:
            [(exponents, slope)] = value.terms()
            assert sum(exponents) == 1
            signs[exponents.index(1)] = (1 if slope > 0 else -1), strict
        found = False
        for exponents, coefficient in p.terms():
            factors = [(*signs.get(i, (0, False)), power) for i, power in enumerate(exponents) if power]
            assert coefficient * math.prod(sign if power % 2 else 1 for sign, _, power in factors) > 0
            found |= all(strict for _, strict, _ in factors)
        return found

    def leaves(self, node=None, path=()):
        node = self.certificate["proof"] if node is None else node
        if "all" in node:
            for part in node["all"]:
                yield from self.leaves(part, path)
        elif "split" in node:
            yield from self.leaves(node["positive"], (*path, [node["split"], True]))
            yield from self.leaves(node["otherwise"], (*path, [node["split"], False]))
        else:
            yield node, [*path]

    def check(self):
        """Returns how many entries were shown."""
        shown = 0
        for leaf, path in self.leaves():
            _, steps = self.branch(leaf["branch"])
            signs = self.certificate["branches"][leaf["branch"]]["signs"]
            assert signs == path[: len(signs)]
            if leaf["step"] is None:
                continue
            value, strict = steps[leaf["step"]]
            if leaf.get("impossible"):
                p, positive = path[-1]
                assert value == (-self.read(p) if positive else self.read(p)) and (positive or strict)
                continue
            (a, b), (c, d), (top, bottom) = ([*map(self.read, leaf[name])] for name in ("left", "right", "room"))
            difference = (c * b - a * d) if leaf["relation"] == "<=" else (a * d - c * b)
            assert value == top and difference * bottom == top * b * d
            if leaf["relation"] == "=":  # a lemma that makes it equal to the empty sum
                step = self.certificate["branches"][leaf["branch"]]["steps"][leaf["step"]]
                assert not top or (step["rule"] == "lemma" and not steps[step["parts"][0]][0])
            shown += 1
        return shown

    def check_against(self, arrays, bounds):
        """At one case that meets the hypotheses: every fact is true, and the sides are those that the claim computed.

        `arrays` are its mpmath numbers by path. Returns how many entries were compared.
        """
        variables, tolerance = self.certificate["variables"], mpmath.mpf(10) ** -30

        @functools.cache
        def variable(name):
            kind, index, arguments = variables[name].values()
            if not arguments:
                return mpmath.mpmathify(arrays[kind][tuple(index)].item())
            z = [value(top) / value(bottom) for top, bottom in arguments]
            if kind[0] == "[":
                return int(eval(kind[1:-1].format(*(repr(float(entry)) for entry in z))))
            return max(z) if kind == "max" else getattr(mpmath, kind)(*z, *index)

        @functools.cache
        def terms(text):
            return [
                math.prod((variable(self.names[i]) ** n for i, n in enumerate(powers) if n), start=mpmath.mpf(1))
                * int(c.numerator)
                / int(c.denominator)
                for powers, c in self.read(text).terms()
            ]

        def value(text):
            total = mpmath.fsum(terms(text))
            return total * (abs(total) > tolerance * mpmath.fsum(map(abs, terms(text))))

        compared, seen = 0, set()
        for leaf, path in self.leaves():
            if not all((value(p) > 0) == positive for p, positive in path):
                continue
            assert not leaf.get("impossible")
            branch, bound = self.certificate["branches"][leaf["branch"]], bounds[leaf["bound"]]
            if leaf["branch"] not in seen:
                seen.add(leaf["branch"])
                assert all(value(p) == 0 for p, _ in branch["equalities"])
                assert all(value(step["value"]) >= 0 for step in branch["steps"] if step["rule"] == "fact")
            left, right, where = (side[tuple(leaf["entry"])].item() for side in bound)
            assert where == (leaf["step"] is not None)
            for name, side in (("left", left), ("right", right)) * bool(where):
                top, bottom = map(value, leaf[name])
                assert bottom > 0 and abs(top / bottom - side) <= 1e-25 * (1 + abs(side))
            compared += 1
        assert compared == sum(left.size for left, _, _ in bounds)
        return compared
