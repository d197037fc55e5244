"""Labels and numbers in a sentence."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import SupportsFloat

from gdcheck.games.game import Game

LONGEST_LABEL = 40


def label(text: str, longest: int = LONGEST_LABEL) -> str:
    """A user's text on one short line, with nothing in it that a terminal would obey."""
    text = "".join(c if c.isprintable() else " " for c in text[: longest + 1])
    return text if len(text) <= longest else text[: longest - 3] + "..."


def action_label(game: Game, k: int, a: int) -> str:
    """With its number, unless the label alone tells it from the others."""
    own = label(game.actions[k][a])
    if own == str(a + 1):
        return f"action {own}"
    return own if own == game.actions[k][a] and game.actions[k].count(own) == 1 else f"{own} (action {a + 1})"


def action_name(game: Game, k: int, a: int) -> str:
    whose = "" if game.one_population else f"{label(game.players[k])}'s "
    return whose + action_label(game, k, a)


def profile_name(game: Game, profile: Sequence[int]) -> str:
    if game.one_population and len(profile) == 1:
        return action_label(game, 0, profile[0])
    labels = (action_label(game.strategic_form, k, a).removeprefix("action ") for k, a in enumerate(profile))
    return f"({', '.join(labels)})"


def shares_text(x0: Sequence[Iterable[SupportsFloat]]) -> str:
    return some([some([weight(float(share)) for share in x], 6) for x in x0], 4, "; ")


def weight(value: float) -> str:
    simple = Fraction(value).limit_denominator(99)
    return str(simple) if math.isclose(simple, value, rel_tol=1e-12) else f"{value:.4g}"


def rounded_up(value: float, scale: float = math.inf) -> str:
    """To three digits, or to those of `scale` if it is smaller. Upwards, which keeps a guarantee true."""
    if not 0 < value < math.inf:
        return f"{value:g}"
    unit = 10.0 ** (math.floor(math.log10(min(value, scale) or value)) - 2)
    return f"{math.ceil(round(value / unit, 9)) * unit:,.12g}"


def some(items: Sequence[str], most: int, joint: str = ", ") -> str:
    return joint.join(items[:most]) + (f"{joint}... ({len(items)} in all)" if len(items) > most else "")
