"""Nodes of a graph as Python statements over mpmath. Names are the only text that is taken from a claim."""

import builtins
import keyword
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from gdcheck.counterexamples.graph import Node
from gdcheck.counterexamples.operations import OPERATIONS, SOLVES
from gdcheck.counterexamples.recording import RecordedClaim

SUM, PRODUCT, SIGN, POWER, ATOM = range(5)
_LEVELS = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "**": POWER}
_KEYWORDS: dict[str, tuple[str | None, ...]] = {
    "orbit": ("payoff", None, "until", "integrands", "players"),
    "ode": ("field", "start", "until"),
}
_PER_PLAYER = re.compile(r"(x0|derivatives|velocity)\.(\d+)")
_WIDEST = 60  # a longer part of an expression gets a line of its own


class Text(NamedTuple):
    code: str
    level: int = ATOM

    def at_least(self, level: int) -> str:
        return self.code if self.level >= level else f"({self.code})"


def literal(value: Any) -> str:
    """A number that is a float64, or nested lists of them, exactly."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    number = float(value)
    return (
        str(int(number))
        if number.is_integer() and abs(number) < 2**53
        else re.sub("inf|nan", r"mp.\g<0>", repr(number))
    )


def _call(function: str, options: list[str]) -> Text:
    return Text(f"{function}(\n" + "".join(f"    {option},\n" for option in options) + ")")


class Source:
    """`inputs` and `lines` are the statements that give every root its `text`."""

    def __init__(self, recording: RecordedClaim, roots: list[int], reserved: Iterable[str]) -> None:
        self.graph, self.nodes, self._names = recording.graph, recording.graph.nodes, recording.names
        self._taken = {*reserved, *keyword.kwlist, *vars(builtins)}
        self.inputs: dict[str, str] = {}  # variable: value
        self.lines: list[str] = []
        self.text: dict[int, Text] = {}
        self._variables: dict[str, str] = {}
        self._states: dict[tuple[int, int], str] = {}
        self._rows: dict[int, set[int]] = {}  # of each solve: the times that are read

        self.used = self._reached(roots)
        self.ops = {self.nodes[index].op for index in self.used}
        self._uses = Counter([*roots, *(operand for index in self.used for operand in self._operands(index))])
        self._namesakes = Counter(self._names[index][0] for index in self.used if self._is_named(index))
        self._taken |= {self.nodes[index].data[0] for index in self.used if self.nodes[index].op == "argument"}
        for index in self.used:
            if self.nodes[index].op == "case":
                self.text[index] = Text(self._entry(*self.nodes[index].data))
        for index in self.used:
            if index not in self.text and not self.graph.is_open(index):
                self._write(index, self.lines)

    def _reached(self, roots: list[int]) -> list[int]:
        """Downwards, so that all the times at which a solution is read are known before its own turn."""
        found = set(roots)
        for index in range(max(roots), -1, -1):
            if index in found:
                op, operands, data = self.nodes[index]
                if op == "output":
                    last = len(self._times(operands[0])) - 1
                    self._rows.setdefault(operands[0], set()).add(data[-1] if len(data) > 1 else last)
                found.update(self._operands(index))
        return sorted(found)

    def _times(self, solve: int) -> tuple[int, ...]:
        return self.nodes[self.nodes[solve].operands[2]].operands

    def _operands(self, index: int) -> list[int]:
        op, operands, _ = self.nodes[index]
        if op not in SOLVES:
            return [*operands]
        times = [self._times(index)[row] for row in sorted(self._rows[index], reverse=True)]
        return [*operands[:2], times[0], *operands[3:], *times[1:]]

    def _fresh(self, wanted: str) -> str:
        base = re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_")
        name = base = base if base[:1].isalpha() else f"a{base}"
        copies = 1
        while name in self._taken:
            copies += 1
            name = f"{base}{copies}"
        self._taken.add(name)
        return name

    def _entry(self, name: str, *index: int) -> str:
        """Part of an array of the case, whose value is put among the inputs."""
        per_player = _PER_PLAYER.fullmatch(name)
        group = per_player[1] if per_player else name
        if group not in self._variables:
            short = re.sub(r"^(facts|dynamics|payoffs)\.", "", group)
            self._variables[group] = variable = self._fresh(short)
            members = [key for key in self.graph.arrays if key.startswith(f"{group}.")] if per_player else [name]
            values = ", ".join(self._numbers(group, key) for key in members)
            if per_player and members != [f"{group}.{k}" for k in range(len(members))]:  # some players have none
                values = ", ".join(f"{key.rpartition('.')[2]}: {self._numbers(group, key)}" for key in members)
                self.inputs[variable] = f"{{{values}}}"
            else:
                self.inputs[variable] = f"[{values}]" if per_player else values
        place = index[: self._array(name).ndim]
        subscripts = [per_player[2]] if per_player else []
        subscripts += [", ".join(map(str, place))] if place else []
        return self._variables[group] + "".join(f"[{subscript}]" for subscript in subscripts)

    def _numbers(self, group: str, key: str) -> str:
        values = literal(self._array(key).tolist())
        if group == "velocity":
            return f"tangent({values}, {int(self._array(key.replace(group, 'x0')).argmax())})"
        return f"{'on_simplex' if group == 'x0' else 'numbers'}({values})"

    def _array(self, name: str) -> Any:
        array = self.graph.arrays[name][..., 0]
        return array[..., 0] if array.shape[-1] == 1 and name != "times" else array

    def _whole(self, index: int) -> tuple[str, tuple[int, ...]] | None:
        """The array and index, if the node is a block of an array of the case."""
        op, operands, data = self.nodes[index]
        if op == "case":
            return data[0], data[1 : 1 + self._array(data[0]).ndim]
        parts = [self._whole(operand) for operand in operands] if op == "list" else []
        if not parts or not parts[0] or not parts[0][1]:
            return None
        name, prefix = parts[0][0], parts[0][1][:-1]
        complete = [(name, (*prefix, i)) for i in range(self._array(name).shape[len(prefix)])]
        return (name, prefix) if parts == complete else None

    def _is_all_of(self, first: int, length: int) -> bool:
        """Whether a vector with this first entry, a softmax or an argument, is no longer than that."""
        op, operands, data = self.nodes[first]
        if op == "entry":
            return len(self.nodes[self.nodes[operands[0]].operands[0]].operands) == length
        return op == "argument" and Node(op, (), (*data[:-1], length)) not in self.nodes

    def _is_named(self, index: int) -> bool:
        op = self.nodes[index].op
        return index in self._names and op not in ("case", "number", "output", "accuracy")

    def _write(self, index: int, lines: list[str]) -> None:
        op = self.nodes[index].op
        text = self.text[index] = self._expression(index)
        simple = (re.fullmatch(r"-?[\w.\[\], ]+", text.code) and op != "list") or op == "function"
        if op in SOLVES:
            name = "solution" if op == "ode" else "orbit"
        elif op in ("player", "softmax"):
            name = "player" if op == "player" else "choice"
        elif self._is_named(index) and not simple:
            name, place = self._names[index]
            name = "_".join(map(str, [name, *place])) if self._namesakes[name] > 1 else name
        elif not simple and (len(text.code) > _WIDEST or (self._uses[index] > 1 and len(text.code) > 16)):
            name = "part"
        else:
            return
        self.text[index] = Text(self._fresh(name))
        lines.append(f"{self.text[index].code} = {text.code}")

    def _expression(self, index: int) -> Text:
        op, operands, data = self.nodes[index]
        if op == "function":
            return self._function(self._role(index), operands[0])
        parts = [self.text[operand] for operand in self._operands(index)]
        codes = [part.code for part in parts]
        if op == "number":
            return Text(literal(data[0]), SIGN if float(data[0]) < 0 else ATOM)
        if op == "argument":
            return Text(data[0] + "".join(f"[{i}]" for i in data[1:]))
        if op == "output":
            return self._output(operands[0], *data)
        if op in SOLVES:
            options = [f"{name}={code}" for name, code in zip(_KEYWORDS[op], codes) if name and code != "None"]
            return _call("follow" if op == "orbit" else op, options)
        if op == "player":
            method, arrays, names, *_ = data
            start = f"start=dict(zip({arrays.split()!a}, {codes[0]}))"
            own = f"quantities=({names.split()!a}, {codes[3]})"
            return _call("Player", [start, f"shares={codes[1]}", f"{method}={codes[2]}", own])
        if op == "list":
            if whole := self._whole(index):
                return Text(self._entry(whole[0], *whole[1]))
            group = codes[0].removesuffix("[0]") if codes else ""
            complete = group in ("x0", "derivatives", "velocity") and f"{group}.{len(codes)}" not in self.graph.arrays
            complete |= bool(codes) and self._is_all_of(operands[0], len(operands))
            return Text(
                group if complete and codes == [f"{group}[{k}]" for k in range(len(codes))] else f"[{', '.join(codes)}]"
            )
        if op == "negative":
            return Text(f"-{parts[0].at_least(POWER)}", SIGN)
        if op == "power":
            op, parts = "**", [parts[0], Text(literal(data[0]))]
        if op in _LEVELS:
            if all(self.nodes[operand].op == "number" for operand in operands):  # or Python would round it
                parts[0] = Text(f"mp.mpf({codes[0]})")
            level = _LEVELS[op]
            return Text(f"{parts[0].at_least(level + (op == '**'))} {op} {parts[1].at_least(level + 1)}", level)
        template = "ACCURACY" if op == "accuracy" else OPERATIONS[op].script
        return Text(template.format(*codes, *data, all=", ".join(codes)))

    def _output(self, solve: int, name: str, *index: int) -> Text:
        solution = self.text[solve].code
        if not index:
            return Text(f"{solution}.{name}")
        *entry, row = index
        if (solve, row) not in self._states:
            self._states[solve, row] = self._fresh("state" if len(self._rows[solve]) == 1 else f"state_{row}")
            self.lines.append(f"{self._states[solve, row]} = {solution}.at({self.text[self._times(solve)[row]].code})")
        return Text(f"{self._states[solve, row]}.{name}" + "".join(f"[{i}]" for i in entry))

    def _role(self, index: int) -> str:
        """What to call a function, from the node that uses it."""
        op, operands, data = next(self.nodes[user] for user in self.used if index in self.nodes[user].operands)
        if op == "player":
            return ("", "shares", data[0], "quantities")[operands.index(index)]
        return {"gradient": "payoff", "ode": "field"}.get(op, "integrands")

    def _function(self, role: str, body: int) -> Text:
        inside, lines = self.graph.needed([body], self.graph.is_open), list[str]()
        outside = set(self._taken)  # its names are its own, so the next function may use them again
        for index in inside[:-1]:
            self._write(index, lines)
        lines.append(f"return {(self._expression(body) if inside else self.text[body]).code}")
        arguments = sorted({self.nodes[index].data[0] for index in inside if self.nodes[index].op == "argument"})
        self._taken = outside
        name = self._fresh(role)
        self.lines += ["", f"def {name}({', '.join([*arguments, '**_'])}):", *(f"    {line}" for line in lines), ""]
        return Text(name)
