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
    order = f", of order {parameters.pop('order')}" if "order" in parameters else ""
    name = f"your own {name}" if stored["kind"] == "own" else name
    return f"{name[:1].upper()}{name[1:]} dynamics{order}{_with(parameters, written, ', with ')}."


def game_words(stored: dict[str, Any], written: Format = _ten_digits) -> str:
    """Of a game that has no table."""
    if stored["kind"] == "congestion":
        routes, costs = (numerals(stored[name], written) for name in ("routes", "costs"))
        return f"Congestion game. The links of each route: {routes}. Each link's cost, by powers of its load: {costs}."
    what = "An action pays minus the derivative of" if stored["kind"] == "potential" else "The payoffs are"
    return f"Population game. {what} {numerals(stored['function'], written)}."


def _named(stored: dict[str, Any]) -> str:
    return str(stored.get("name") or _NAMES.get(stored["kind"]) or stored["kind"].replace("_", " "))


def _with(parameters: dict[str, Any], written: Format, joint: str) -> str:
    return joint * bool(parameters) + ", ".join(f"{name} = {numerals(v, written)}" for name, v in parameters.items())
