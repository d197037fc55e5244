"""A proof as plain data, which other programs can check."""

from typing import Any

from gdcheck.certificates.facts import Form
from gdcheck.certificates.numbers import Number
from gdcheck.certificates.prover import CaseSplit, Impossible, Proof, Prover
from gdcheck.certificates.runs import Run
from gdcheck.certificates.wording import in_words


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
        if isinstance(proof, CaseSplit):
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
        with run.branch.entered():
            numbers = {"left": entry.left, "right": entry.right, "room": entry.room()}
        return stored | {"relation": entry.relation} | {name: fraction(run, n) for name, n in numbers.items()}

    proof = node(prover.proof)
    variables = {
        f"v{number}": {"name": name, "index": index, "arguments": [[*map(str, pair)] for pair in arguments]}
        for number, (name, index, arguments) in prover.ring.variables.items()
    }
    return {
        "structure": in_words(prover.structure),
        "variables": variables,
        "branches": [*branches.values()],
        "proof": proof,
    }
