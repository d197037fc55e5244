"""A proof as the formulas that a report shows."""

from typing import Any

from gdcheck.certificates.branch import Branch
from gdcheck.certificates.numbers import Number
from gdcheck.certificates.printing import Printer
from gdcheck.certificates.prover import Proved, Prover, leaves
from gdcheck.certificates.wording import in_words

_LONGEST = 3_000  # characters of LaTeX
_MOST_SHOWN = 12


def shown(prover: Prover) -> dict[str, Any]:
    """For each bound, the first entry that says more than 0 = 0."""
    by_bound: dict[int, list[Proved]] = {}
    for leaf in leaves(prover.proof):
        by_bound.setdefault(leaf.entry.bound, []).append(leaf)
    bounds = [_formulas(next(filter(_is_telling, own), own[0])) | {"parts": len(own)} for own in by_bound.values()]
    return {"structure": in_words(prover.structure), "bounds": bounds[:_MOST_SHOWN]}


def _is_telling(leaf: Proved) -> bool:
    assert leaf.form
    return (
        len(leaf.run.branch.facts.reduced(leaf.entry.left.top if leaf.entry.relation == "=" else leaf.form.value)) > 0
    )


def _formulas(leaf: Proved) -> dict[str, Any]:
    run, entry, form = leaf
    assert form
    with run.branch.entered() as branch:
        printer = Printer(branch.facts, True, _names(branch))
        if entry.relation == "=":
            sides, value = r"\text{left} = \text{right}", _as_written(branch, printer, entry.right)
        else:
            sides = r"\text{left} - \text{right}" if entry.relation == ">=" else r"\text{right} - \text{left}"
            value = _why_not_negative(leaf, printer) + r" \geq 0"
        cores = [(branch.facts.homogeneous(p), positive) for p, positive in run.signs]
        where = [
            printer.factored(p) + (" > 0" if positive else r" \leq 0") for p, positive in cores if not p.is_constant()
        ]
    where += [f"{letter} = {text}" for letter, text in printer.definitions.values()]
    return {
        "label": entry.label or f"bound {entry.bound + 1}",
        "entry": [i + 1 for i in entry.place],
        "latex": f"{sides} = {value}" if len(value) <= _LONGEST else None,
        "where": [latex for latex in where if len(latex) <= _LONGEST][:_MOST_SHOWN],
    }


def _names(branch: Branch) -> dict[str, str]:
    names = {}
    for name, number in branch.differences().items():
        if not (number.trouble or number.below):
            names[str(branch.facts.homogeneous(number.top))] = name
            opposite = " - ".join(name.split(" - ")[::-1]) if " - " in name else f"-{name}"
            names[str(branch.facts.homogeneous(-number.top))] = opposite
    return names


def _why_not_negative(leaf: Proved, printer: Printer) -> str:
    """The form that the claim supplied, as it wrote it, or else the one that was found."""
    (run, entry, form), room = leaf, leaf.entry.room()
    branch, earlier = run.branch, (each for each in run.entries if each.bound < entry.bound and each.relation == "=")
    for identity in earlier:
        for side, other in ((identity.left, identity.right), (identity.right, identity.left)):
            if other.origin and not (side.trouble or other.trouble) and (side - room).constant() == 0:
                return _as_written(branch, printer, other)
    assert form
    above = printer.form(form)
    return printer.quotient(above, printer.factored(branch.denominator(room.below))) if room.below else above


def _as_written(branch: Branch, printer: Printer, number: Number, depth: int = 0, is_factor: bool = False) -> str:
    """Its outer sums and products, if they show its sign. The rest is multiplied out."""
    top, below = branch.canonical(number)
    if len(top) > 1 and number.origin and depth < 12 and branch.written.of(number):
        operation, a, b = number.origin
        if operation == "*" and a.top == b.top and a.below == b.below:
            return f"({_as_written(branch, printer, a, 12)})^{{2}}"
        parts = [_as_written(branch, printer, part, depth + 1, operation == "*") for part in (a, b)]
        if operation == "*":
            return r"\,".join(part for part in parts if part != "1") or "1"
        text = " + ".join(part for part in parts if part != "0").replace("+ -", "- ")
        return f"({text})" if is_factor else text
    text = printer.fraction(branch.facts.homogeneous(top), branch.denominator(below))
    return f"({text})" if is_factor and not below and (len(top) > 1 or text[0] == "-") else text
