"""The parts of a stored case in words, for the terminal and the page alike."""

from collections.abc import Callable
from typing import Any

_SHOWN_ENTRIES = 12
_NAMES = {"bnn": "BNN", "maynard_smith": "Maynard Smith", "boltzmann_q": "Boltzmann Q-learning"}
Format = Callable[[float], str]


def _ten_digits(number: float) -> str:
    return f"{number + 0:.10g}"


def numerals(value: Any, written: Format = _ten_digits) -> str:
    """A stored number, array, kernel or function."""
    if isinstance(value, list):
        shown = [numerals(entry, written) for entry in value[:_SHOWN_ENTRIES]]
        return f"({', '.join(shown + [f'... {len(value)} in all'] * (len(value) > len(shown)))})"
    if isinstance(value, dict) and "kind" in value:
        return _named(value) + _with(parameters_of(value), written, " with ")
    if isinstance(value, dict):
        return numerals(value["array"] if "array" in value else value["series"], written)
    return written(value) if isinstance(value, float) else str(value)


def parameters_of(stored: dict[str, Any]) -> dict[str, Any]:
    parameters = stored.get("parameters", {name: value for name, value in stored.items() if name != "kind"})
    return {name: value for name, value in parameters.items() if value is not None}


def dynamics_words(stored: Any, written: Format = _ten_digits) -> str:
    if isinstance(stored, list):
        return " ".join(f"Player {k}: {dynamics_words(rule, written)}" for k, rule in enumerate(stored, 1))
    parameters, name = parameters_of(stored), _named(stored)
    order = parameters.pop("order", 1)
    if stored["kind"] == "higher_order":
        name = "generalised replicator" if "response" in parameters else "replicator"
    name = f"The dynamics {name}" if stored["kind"] == "own" else f"{name[:1].upper()}{name[1:]} dynamics"
    return f"{name}{f' of order {order}' * (order != 1)}{_with(parameters, written, ', with ')}."


def game_words(stored: dict[str, Any], written: Format = _ten_digits) -> str:
    """Of a game that has no table."""
    if stored["kind"] == "congestion":
        routes, costs = (numerals(stored[name], written) for name in ("routes", "costs"))
        return f"Congestion game. The links of each route: {routes}. Each link's cost, by powers of its load: {costs}."
    what = "An action pays minus the derivative of" if stored["kind"] == "potential" else "The payoffs are"
    return f"Population game. {what} {numerals(stored['function'], written)}."


def fact_words(facts: dict[str, Any], written: Format = _ten_digits) -> dict[str, str]:
    """What a generator attached to its case. Code counts players and actions from 0, and readers from 1."""
    return {name: _index_words(name, facts, written) or numerals(value, written) for name, value in facts.items()}


def _index_words(name: str, facts: dict[str, Any], written: Format) -> str | None:
    """An index is known by its name. A single letter could be anything, so it needs its usual company."""
    value, kind = facts[name], name.rpartition("_")[2]
    match name, value:
        case _, bool():
            return None
        case _, int() if kind in ("player", "action"):
            return f"{kind} {value + 1}"
        case "k" | "j", int() if facts.keys() & {"p", "q", "a", "b", "action", "worst"}:
            return f"player {value + 1}"
        case "a" | "b" | "worst", int() if facts.keys() & {"k", "player"}:
            return f"action {value + 1}"
        case "equilibrium" | "telling", [int(), *_]:
            return f"actions {numerals([a + 1 for a in value])}"
        case "supports", [[int(), *_], *_]:
            return f"actions {numerals([[a + 1 for a in support] for support in value])}"
        case "fading", [int(k), int(a), int(b)]:
            return f"player {k + 1}'s action {a + 1}, which action {b + 1} dominates"
        case "eliminations", [[int(), int(), int(), _], *_]:
            rounds = [f"round {r}" if r else "the weak round" for r, *_ in value]
            steps = [f"player {k + 1}'s action {a + 1} falls to {numerals(p, written)}" for _, k, a, p in value]
            return "; ".join(f"in {when} {step}" for when, step in zip(rounds, steps))
    return None


def failing_part(failure: dict[str, Any]) -> str:
    """Which bound of a claim, and which of its entries. The stored numbers count from 0."""
    bound = failure.get("label") or (f"bound {failure['bound'] + 1}" if "bound" in failure else "")
    entry = [index + 1 for index in failure.get("entry") or ()]
    return f"{bound}, entry {numerals(entry if entry[1:] else entry[0])}" if entry else str(bound)


def _named(stored: dict[str, Any]) -> str:
    return str(stored.get("name") or _NAMES.get(stored["kind"]) or stored["kind"].replace("_", " "))


def _with(parameters: dict[str, Any], written: Format, joint: str) -> str:
    return joint * bool(parameters) + ", ".join(f"{name} = {numerals(v, written)}" for name, v in parameters.items())
