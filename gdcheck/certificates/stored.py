"""A proof as plain data, which other programs can check, and as the formulas that a report shows."""

from collections.abc import Iterator
from typing import Any

from gdcheck.certificates.branch import Branch
from gdcheck.certificates.facts import Form
from gdcheck.certificates.numbers import Number
from gdcheck.certificates.printing import Printer
from gdcheck.certificates.prover import Cases, Impossible, Proof, Prover, Run, Shown, inside

_LONGEST = 3_000  # characters of LaTeX
_MOST_SHOWN = 12


def leaves(proof: Proof) -> Iterator[Shown]:
    """The entries that are asserted, in each case of a split."""
    if isinstance(proof, Shown):
        yield from [proof] if proof.form else []
    elif not isinstance(proof, Impossible):
        for part in proof[1:] if isinstance(proof, Cases) else proof:
            yield from leaves(part)


def to_json(prover: Prover) -> dict[str, Any]:
    """The format is described in docs/certificates.md."""
    branches: dict[int, dict[str, Any]] = {}
    steps: dict[int, int] = {}
    texts: dict[tuple[int, str], int] = {}

    def branch(run: Run) -> int:
        if id(run) not in branches:
            stored: dict[str, Any] = {"signs": [[str(p), positive] for p, positive in run.signs], "steps": []}
            branches[id(run)] = stored
            stored["equalities"] = [[str(p), source] for p, source in run.branch.facts.stated]
            stored["uses"] = sorted({step(run, form) for form in run.branch.used + run.branch.positives})
        return [*branches].index(id(run))

    def step(run: Run, form: Form) -> int:
        if id(form) not in steps:
            own: dict[str, Any] = {"parts": [step(run, part) for part in form.parts], "source": form.source}
            own |= {"base": form.base is not None and str(form.base), "zeros": [[*map(str, z)] for z in form.zeros]}
            value = {} if form.rule in ("square", "sum", "product") else {"value": str(form.value)}
            stored = {"rule": form.rule, "strict": form.strict} | value | {k: v for k, v in own.items() if v}
            listed = branches[id(run)]["steps"]
            steps[id(form)] = texts.setdefault((id(run), str(stored)), len(listed))
            listed += [stored] * (steps[id(form)] == len(listed))
        return steps[id(form)]

    def fraction(run: Run, number: Number) -> list[str]:
        return [str(number.top), str(run.branch.denominator(number.below))]

    def node(proof: Proof) -> dict[str, Any]:
        if isinstance(proof, list):
            return {"all": [*map(node, proof)]}
        if isinstance(proof, Cases):
            return {
                "split": str(proof.polynomial),
                "positive": node(proof.positive),
                "otherwise": node(proof.otherwise),
            }
        run = proof.run
        stored: dict[str, Any] = {"branch": branch(run), "step": proof.form and step(run, proof.form)}
        if isinstance(proof, Impossible):
            return stored | {"impossible": True}
        entry = proof.entry
        stored |= {"bound": entry.bound, "entry": entry.place}
        if not proof.form:
            return stored
        with inside(run):
            numbers = {"left": entry.left, "right": entry.right, "room": entry.room()}
        return stored | {"relation": entry.relation} | {name: fraction(run, n) for name, n in numbers.items()}

    proof = node(prover.proof)
    variables = {
        f"v{number}": {"name": name, "index": index, "arguments": [[*map(str, pair)] for pair in arguments]}
        for number, (name, index, arguments) in prover.ring.variables.items()
    }
    return {
        "structure": prover.structure.words(),
        "variables": variables,
        "branches": [*branches.values()],
        "proof": proof,
    }


def shown(prover: Prover) -> dict[str, Any]:
    """For each bound, the first entry that says more than 0 = 0."""
    by_bound: dict[int, list[Shown]] = {}
    for leaf in leaves(prover.proof):
        by_bound.setdefault(leaf.entry.bound, []).append(leaf)
    bounds = [_formulas(next(filter(_is_telling, own), own[0])) | {"parts": len(own)} for own in by_bound.values()]
    return {"structure": prover.structure.words(), "bounds": bounds[:_MOST_SHOWN]}


def _is_telling(leaf: Shown) -> bool:
    assert leaf.form
    return (
        len(leaf.run.branch.facts.reduced(leaf.entry.left.top if leaf.entry.relation == "=" else leaf.form.value)) > 0
    )


def _formulas(leaf: Shown) -> dict[str, Any]:
    run, entry, form = leaf
    assert form
    with inside(run) as branch:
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


def _why_not_negative(leaf: Shown, printer: Printer) -> str:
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
