"""How a counterexample fails, in words and numbers."""

import os
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from gdcheck.reporting.numerals import number, telling_digits
from gdcheck.wording import failing_part

_WORDS = {"<=": "be at most", ">=": "be at least", "=": "equal"}


@dataclass
class Sides:
    sentence: str
    heading: str
    shared: str  # the leading digits that the two sides have in common
    tails: dict[str, str]  # the name of a side: its other digits


def side_names(failure: dict[str, Any]) -> tuple[str, str]:
    """A failure with an allowance compares an implementation with the truth. Time is logarithmic for a limit."""
    if failure.get("relation") == "=" and (failure.get("series") or {}).get("log_time"):
        return "value", "limit"
    return ("implementation's value", "true value") if "allowance" in failure else ("left side", "right side")


def sides(stored: dict[str, Any]) -> Sides | None:
    """None for a failure without numbers, such as a crash."""
    failure, digits = stored.get("failure") or {}, stored.get("digits")
    if any(failure.get(name) is None for name in ("left", "right", "relation")):
        return None
    values, names = [str(failure["left"]), str(failure["right"])], side_names(failure)
    left, right = (number(value, telling_digits(map(float, values), 4)) for value in values)
    when = "The" if failure.get("time") is None else f"At t = {number(failure['time'])} the"
    sentence = f"{when} {names[0]} is {left} and should {_WORDS[failure['relation']]} the {names[1]}, {right}."
    if stored.get("doubt"):  # a limit asserts nothing at any one time
        sentence = f"{stored['doubt']['summary']} {when} {names[0]} is {left}, and the {names[1]} is {right}."
    elif all(Decimal(value).is_finite() for value in values):
        gap = Decimal(values[0]) - Decimal(values[1])
        allowed = f", and {number(failure['allowance'], 2)} is allowed" if "allowance" in failure else ""
        sentence += f" It is too {'large' if gap > 0 else 'small'} by {number(abs(gap), 3)}{allowed}."
    same_size = Decimal(values[0]).adjusted() == Decimal(values[1]).adjusted()
    shared = os.path.commonprefix(values) if same_size else ""  # noqa: RUF071
    heading = f"The values, computed with {digits} digits" if digits else "The values"
    return Sides(sentence, heading, shared, {name: value.removeprefix(shared) for name, value in zip(names, values)})


def finding(stored: dict[str, Any]) -> str:
    """The failure, in a line."""
    told, part = sides(stored), failing_part(stored.get("failure") or {})
    return f"{told.sentence.rstrip('.')} ({part})." if told and part else told.sentence if told else part
