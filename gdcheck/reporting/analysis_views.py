"""An analysis of a game as text, as HTML and as JSON."""

import dataclasses
import html
import itertools
import json
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcheck.games.dominance import Domination
from gdcheck.games.game import Game
from gdcheck.games.wording import action_label, action_name, label, profile_name, rounded_up, shares_text, some, weight
from gdcheck.reporting.html_table import html_table
from gdcheck.studies.analysis import Analysis

ROWS = 12  # of a table, unless all are asked for


@dataclass(frozen=True)
class Section:
    heading: str
    note: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()

    def shown(self, most: float) -> tuple[list[Sequence[str]], str]:
        rows = [self.columns, *self.rows[: int(min(most, len(self.rows)))]] if self.rows else []
        return rows, f"... and {len(self.rows) - most:,} more" if len(self.rows) > most else ""


def sections(analysis: Analysis) -> list[Section]:
    game = analysis.game
    size = "x".join(map(str, game.shape)) + ", zero-sum" * analysis.zero_sum
    found = [
        Section(f"{label(game.title, 100) or 'Game'} ({size})"),
        _dominations(game, "Strictly dominated", analysis.strictly_dominated),
        _dominations(game, "Weakly dominated", analysis.weakly_dominated),
        _dominations(game, "Iteratively dominated", analysis.iterated),
    ]
    if analysis.after_weak:
        found.append(_dominations(game, "Dominated once the weakly dominated actions are gone", analysis.after_weak))
    found.append(_equilibria(analysis))
    if others := [[profile_name(game, profile)] for profile in analysis.other_pure_equilibria]:
        found.append(Section("Pure equilibria that are not strict", "", ["profile"], others))
    return [*found, _potential(analysis), *_predictions(analysis)]


def _dominations(game: Game, heading: str, found: list[Domination]) -> Section:
    def mixture(d: Domination) -> str:
        parts = [(weight(d.mixture[a]), action_label(game, d.player, a)) for a in np.flatnonzero(d.mixture).tolist()]
        return parts[0][1] if len(parts) == 1 else some([" ".join(part) for part in parts], 5, " + ")

    if not found:
        return Section(f"{heading}: none")
    rows = [[action_name(game, d.player, d.action), mixture(d), f"{d.gap:.4g}", str(d.round)] for d in found]
    width = 2 + found[0].strict + (found[0].round > 1)
    return Section(heading, "", ["action", "by", "least gap", "round"][:width], [row[:width] for row in rows])


def _equilibria(analysis: Analysis) -> Section:
    rows = [
        [
            profile_name(analysis.game, basin.profile),
            f"shares > {rounded_up(1 - basin.radius, basin.radius)}",
            ", ".join("-" if loss is None else f"{loss:.4g}" for loss in basin.losses),
        ]
        for basin in analysis.strict_equilibria
    ]
    if not rows:
        return Section("Strict equilibria: none")
    note = (
        "At every order, play converges to one if it starts at rest with each player's share of it as below (Theorem "
        "5.1 IV). Each player's deviations then fall like exp(-rate * loss * t^n/n!) (Proposition 5.3)."
    )
    return Section("Strict equilibria", note, ["profile", "certified basin", "least loss, by player"], rows)


def _potential(analysis: Analysis) -> Section:
    if (potential := analysis.potential) is None:
        return Section("Potential: none")
    order = np.argsort(-potential, axis=None, kind="stable")[:ROWS]
    profiles = [tuple(map(int, np.unravel_index(i, potential.shape))) for i in order]
    rows = [[profile_name(analysis.game, profile), f"{potential[profile]:.6g}"] for profile in profiles]
    note = (
        "Under inertial dynamics, kinetic energy less the potential never rises; with friction, play slows to a halt."
    )
    heading = "Potential" if potential.size <= ROWS else f"Potential: its {ROWS} highest of {potential.size:,} values"
    return Section(heading, note, ["profile", "potential"], rows)


def _predictions(analysis: Analysis) -> list[Section]:
    game, predictions = analysis.game, analysis.predictions
    uniform = all(np.ptp(x) == 0 for x in analysis.start)
    start = f"{'the uniform start' if uniform else shares_text(analysis.start)}, "
    heading = f"Predictions from {start}{'at rest' if analysis.at_rest else 'in motion'}"
    tables = [{(d.player, d.action): d for d in prediction.deadlines} for prediction in predictions]
    rows = []
    for action in sorted(set(itertools.chain(*tables))):
        cells = [rounded_up(table[action].time) if action in table else "-" for table in tables]
        theorems = dict.fromkeys(table[action].theorem for table in tables if action in table)
        rows.append(
            [action_name(game, *action), *(cell.replace("inf", "in time") for cell in cells), ", ".join(theorems)]
        )
    note = f"Each share is below {analysis.share:g} from this time on, at the latest."
    if any("-" in row[1:-1] for row in rows):
        note += " A dash: no theorem says that it dies out."
    if not rows:
        note = "No theorem says that any action dies out from this start."
    found = [Section(heading, note, ["action", *(p.dynamics for p in predictions), "by"], rows)]
    for limit, group in itertools.groupby(predictions, lambda prediction: prediction.limit):
        if limit is not None:
            names = ", ".join(prediction.dynamics for prediction in group)
            found.append(Section(f"Play converges to {profile_name(game, limit)} under {names}."))
    return found


def as_text(analysis: Analysis, most: float = ROWS) -> str:
    blocks = []
    for section in sections(analysis):
        rows, rest = section.shown(most)
        widths = [max(map(len, column)) for column in zip(*rows)]
        table = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        body = [*textwrap.wrap(section.note, 98), *table, *filter(None, [rest])]
        blocks.append("\n  ".join([section.heading, *body]))
    return "\n\n".join(blocks)


def as_html(analysis: Analysis) -> str:
    parts = [analysis.game._repr_html_()]
    for section in sections(analysis)[1:]:
        rows, rest = section.shown(ROWS)
        parts.append(f"<p><b>{html.escape(section.heading)}</b><br>{html.escape(section.note)}</p>")
        parts.append(html_table(rows) + rest)
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def as_json(analysis: Analysis) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, Game):
            return {"title": value.title, "shape": value.shape, "players": value.players, "actions": value.actions}
        if dataclasses.is_dataclass(value):
            return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, list | tuple):
            return [*map(plain, value)]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return json.dumps({"format": 1} | plain(analysis))
