"""The script that shows a counterexample without gdcheck."""

import functools
import symtable
import textwrap
from pathlib import Path
from typing import Any

import jinja2
import mpmath

from gdcheck import templating
from gdcheck.claims.claim import Claim
from gdcheck.counterexamples.recording import RecordedClaim
from gdcheck.counterexamples.scalars import Guard
from gdcheck.counterexamples.script_source import Source

# The errors of SciPy's integrator and of mpmath's slower one, against the terms that make up the sides.
_ROUGH, _FINE = 1e-9, 1e-22
_MANY_NUMBERS = 500  # with more, SciPy would wait for minutes on payoffs in mpmath's numbers
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


@functools.cache
def _template() -> jinja2.Template:
    templates = Path(__file__).with_name("templates")
    environment = templating.environment(templates, undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    environment.filters["quoted"] = _quoted
    return environment.get_template("script.py.jinja")


def _quoted(text: str) -> str:
    """The only way in which users' text enters a script: as an ASCII string literal."""
    lines = textwrap.wrap(text, 100, drop_whitespace=False, replace_whitespace=False, expand_tabs=False)
    return ascii(text) if len(lines) < 2 else "(\n" + "".join(f"    {line!a}\n" for line in lines) + ")"


def script(claim: Claim, recording: RecordedClaim, failure: dict[str, Any], digits: int) -> str:
    bound = recording.bounds[failure["bound"]]
    left, right = recording.sides(failure)
    guards = _shown_guards(recording, [left, right], failure["bound"] in recording.conditional)
    roots = [left, right, *(node for guard in guards for node in (guard.left, guard.right))]
    with mpmath.workdps(digits):
        breach = abs(mpmath.mpf(failure["left"]) - mpmath.mpf(failure["right"]))
    error, terms = mpmath.mpf(failure["error"]), mpmath.mpf(failure["terms"])
    clear = breach > 100 * _ROUGH * terms
    nodes = {index: recording.graph.nodes[index] for index in recording.graph.needed(roots)}
    methods = {
        node.data[0] if node.op == "player" else "field" for node in nodes.values() if node.op in ("player", "ode")
    }
    # mpmath's integrator is a Taylor method, which a kink or a pole in time would mislead.
    is_smooth = not any(
        node.op in ("max", "min", "abs", "heaviside") or node.data == ("t",)
        for index, node in nodes.items()
        if recording.graph.is_open(index)
    )
    precise = is_smooth and not (
        clear or bound.error or any(len(path) == 1 for path in recording.graph.read_of_solutions(roots))
    )
    render = functools.partial(
        _template().render,
        maps="step" in methods,
        flows="field" in methods,
        claim=claim,
        label=str(bound.label),
        relation=bound.relation,
        time=failure["time"],
        precise=precise,
        jumps=any(node.op == "heaviside" for node in nodes.values()),
        float_payoffs=not precise and sum(node.op == "case" for node in nodes.values()) > _MANY_NUMBERS,
        error=mpmath.nstr(max(error, min(terms * (_ROUGH if clear else _FINE), breach / 2)), 2),
        digits=digits,
    )
    ops = {node.op for node in recording.graph.nodes}
    frame = render(ops=ops, inputs={}, lines=[], conditions=["True"], left=0, right=0)
    source = Source(recording, roots, _globals(frame))
    conditions = [
        f"{source.text[a].code} {relation if outcome else _OPPOSITE[relation]} {source.text[b].code}"
        for a, relation, b, outcome in guards
    ]
    return render(
        ops=source.ops,
        inputs=source.inputs,
        lines=source.lines,
        conditions=conditions,
        left=source.text[left].code,
        right=source.text[right].code,
    )


def _globals(code: str) -> set[str]:
    return set(symtable.symtable(code, "script", "exec").get_identifiers())


def _shown_guards(recording: RecordedClaim, sides: list[int], conditional: bool) -> list[Guard]:
    """The hypotheses, and the comparisons that chose a branch or a `where`, less those that say nothing."""
    graph = recording.graph
    reads_a_state = any(len(path) > 1 for path in graph.read_of_solutions(sides))

    def is_shown(guard: Guard) -> bool:
        read = graph.read_of_solutions([guard.left, guard.right])
        a, b = (graph.values[node].item() for node in (guard.left, guard.right))
        if ("status",) in read or ("end",) in read or mpmath.isnan(a) or mpmath.isnan(b):
            return False
        if not read:
            return conditional or guard in recording.hypotheses
        if guard.relation == "<" and graph.nodes[guard.right].data == ("escape_time",):
            return not reads_a_state  # a state that can be read exists
        return not abs(a - b) <= 1e-9 * min(abs(a), abs(b))  # in a tie, another integrator may take either branch

    return [*filter(is_shown, dict.fromkeys(recording.guards))]
