"""An analysis of a game as text, as HTML and as JSON."""

from __future__ import annotations

import dataclasses
import html
import itertools
import json
import math
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gdcheck.games.dominance import Domination
from gdcheck.games.game import Game
from gdcheck.games.wording import action_label, action_name, label, profile_name, rounded_up, shares_text, some, weight
from gdcheck.reporting.html_table import html_table

if TYPE_CHECKING:
    from gdcheck.studies.analysis import Analysis, Deadline

ROWS, SIDE = 12, 8  # of a table and of the payoffs, unless all are asked for
WIDTH = 118
_ESS = {True: "evolutionarily stable", False: "not evolutionarily stable", None: "too many ties to test for an ESS"}
_STABILITY = {
    "stable from rest": "Stable from rest: an unused action that starts rare and at rest dies out.",
    "neutral": "Neutral: the linearisation does not decide, as at a centre or in a continuum.",
    "kink": "Kink: the field is not smooth there, and has no linearisation.",
    "depends on time": "Depends on time: the field does, so its eigenvalues would not decide.",
    "-": "A dash: no rest point of those dynamics.",
}


@dataclass(frozen=True)
class Section:
    heading: str
    note: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()

    def shown(self, most: int) -> tuple[list[Sequence[str]], str]:
        rows = [self.columns, *self.rows[:most]] if self.rows else []
        return rows, f"... and {len(self.rows) - most:,} more" if len(self.rows) > most else ""


def sections(analysis: Analysis) -> list[Section]:
    game = analysis.game
    found = [
        _dominations(game, "Strictly dominated", analysis.strictly_dominated),
        _dominations(game, "Weakly dominated", analysis.weakly_dominated),
        _dominations(game, "Iteratively dominated", analysis.iterated),
    ]
    if analysis.after_weak:
        found.append(_dominations(game, "Dominated once the weakly dominated actions are gone", analysis.after_weak))
    found += [_nash(analysis), _strict_equilibria(analysis), _potential(analysis)]
    return [*found, _rest_points(analysis), *_predictions(analysis)]


def _payoffs(analysis: Analysis, most: int) -> list[Section]:
    """The table as it was read, or as much of it as fits the page."""
    game = analysis.game

    def cut(side: int) -> list[tuple[str, list[list[str]]]]:
        return [(label(title, 98), [[*map(label, row)] for row in rows]) for title, rows in game.tables(side)]

    def fits(side: int) -> bool:
        return all(len(line) <= WIDTH for _, rows in cut(side) for line in _aligned(rows))

    side = most if most > ROWS else next((side for side in range(SIDE, 1, -1) if fits(side)), 1)
    tables = cut(side)[: most if most > ROWS else 2]
    in_part = max(game.shape[:2]) > side or len(tables) < math.prod(game.shape[2:])
    size = game.size + ", zero-sum" * analysis.zero_sum + ", shown in part" * in_part
    note = game.doubt and f"Note: {game.doubt}."
    found = [Section(caption, "", head, rows) for caption, (head, *rows) in tables]
    title = Section(f"{label(game.title, 100) or 'Game'} ({size})", note)
    return [title, *found] if found[0].heading else [Section(title.heading, note, found[0].columns, found[0].rows)]


def _mixture(game: Game, k: int, shares: np.ndarray) -> str:
    parts = [(weight(shares[a]), action_label(game, k, a)) for a in np.flatnonzero(shares)[:6].tolist()]
    more = f" + ... ({np.count_nonzero(shares)} in all)" * (len(parts) > 5)
    return parts[0][1] if len(parts) == 1 else " + ".join(" ".join(part) for part in parts[:5]) + more


def _profile(game: Game, shares: Sequence[np.ndarray]) -> str:
    """With few actions, all the shares; and else those in use."""
    if all(np.count_nonzero(x) == 1 for x in shares):
        return profile_name(game, [int(x.argmax()) for x in shares])
    if max(game.shape) > 6:
        return "; ".join(_mixture(game, k, x) for k, x in enumerate(shares))
    return "; ".join(f"({', '.join(map(weight, x))})" for x in shares)


def _nash(analysis: Analysis) -> Section:
    game, count = analysis.game, Counter(analysis.nash_components)
    sets = {own: number for number, own in enumerate((own for own in count if count[own] > 1), start=1)}
    strict, rows = {basin.profile for basin in analysis.strict_equilibria}, []
    for i, (x, component) in enumerate(zip(analysis.nash, analysis.nash_components)):
        is_pure, profile = all(own.max() == 1 for own in x), tuple(int(own.argmax()) for own in x)
        kinds = ["mixed" if not is_pure else "strict" if profile in strict else "pure"]
        kinds += [f"a corner of continuum {sets[component]}"] if component in sets else []
        kinds += [_ESS[analysis.evolutionarily_stable[i]]] if analysis.evolutionarily_stable else []
        rows.append([_profile(game, x), ", ".join(kinds)])
    heading = "Nash equilibria" + " of the population" * game.one_population + ": none found" * (not rows)
    note = f"This list may be incomplete: {analysis.nash_missing}." if analysis.nash_missing else "These are all."
    if sets:
        note += " A continuum is a connected set of equilibria, and is given by its corners."
    return Section(heading, note, ["shares", "kind"], rows)


def _rest_points(analysis: Analysis) -> Section:
    predictions = analysis.predictions
    if any(prediction.rest_points is None for prediction in predictions):
        return Section("Rest points: not searched for in a game this large")
    cells: dict[str, list[str]] = {}
    for column, prediction in enumerate(predictions):
        for point in prediction.rest_points or ():
            row = cells.setdefault(_profile(analysis.game, point.shares), ["-"] * len(predictions))
            row[column] = point.stability
            if len(predictions) == 1:
                row[1:] = [some([_eigenvalue(value) for value in point.eigenvalues if value.imag >= 0], 4)]
    seen = {cell for row in cells.values() for cell in row}
    note = "From a numerical search, so the list may be incomplete. "
    note += " ".join(meaning for verdict, meaning in _STABILITY.items() if verdict in seen)
    columns = ["shares", *(p.dynamics for p in predictions), *["eigenvalues"] * (len(predictions) == 1)]
    heading = "Rest points and their linear stability" if cells else "Rest points: none found"
    return Section(heading, note, columns, [[name, *row] for name, row in cells.items()])


def _eigenvalue(value: complex) -> str:
    return f"{value.real + 0:.4g}" + f" +/- {value.imag:.4g}i" * bool(value.imag)


def _dominations(game: Game, heading: str, found: list[Domination]) -> Section:
    if not found:
        return Section(f"{heading}: none")
    rows = [
        [action_name(game, d.player, d.action), _mixture(game, d.player, d.mixture), f"{d.gap:.4g}", str(d.round)]
        for d in found
    ]
    width = 2 + found[0].strict + (found[0].round > 1)
    return Section(heading, "", ["action", "by", "least gap", "round"][:width], [row[:width] for row in rows])


def _strict_equilibria(analysis: Analysis) -> Section:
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
        "Under higher order dynamics of any order n, play converges to one if it starts at rest with each player's "
        "share of it as below (Theorem 5.1 IV). Each player's deviations then fall like exp(-rate * loss * t^n/n!) "
        "(Proposition 5.3)."
    )
    return Section("Strict equilibria", note, ["profile", "guaranteed basin", "least loss, by player"], rows)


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
        cells = [_times(table[action]) if action in table else "-" for table in tables]
        theorems = dict.fromkeys(table[action].theorem for table in tables if action in table)
        rows.append([action_name(game, *action), *cells, ", ".join(theorems)])
    note = f"Each share is below {analysis.share:g} from this time on, at the latest."
    note += " In brackets: when it was observed to fall below that, on a solved orbit."
    if any("-" in row[1:-1] for row in rows):
        note += " A dash: no theorem says that it dies out."
    if any(cell.startswith("at last") for row in rows for cell in row[1:-1]):
        note += ' "At last": the guaranteed time is too large to compute.'
    if not rows:
        note = "No theorem says that any action dies out from this start."
    found = [Section(heading, note, ["action", *(p.dynamics for p in predictions), "by"], rows)]
    for limit, group in itertools.groupby(predictions, lambda prediction: prediction.limit):
        if limit is not None:
            names = ", ".join(prediction.dynamics for prediction in group)
            found.append(Section(f"Play converges to {profile_name(game, limit)} under {names}."))
    return found


def _times(deadline: Deadline) -> str:
    observed = "" if deadline.observed is None else f" ({float(f'{deadline.observed:.3g}'):,.12g})"
    return rounded_up(deadline.time).replace("inf", "at last") + observed


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def as_text(analysis: Analysis, most: int = ROWS) -> str:
    blocks = []
    for section in [*_payoffs(analysis, most), *sections(analysis)]:
        rows, rest = section.shown(most)
        body = [*textwrap.wrap(section.note, 98), *_aligned(rows), *filter(None, [rest])]
        blocks.append("\n  ".join([section.heading, *body]))
    return "\n\n".join(blocks)


def as_html(analysis: Analysis) -> str:
    parts = [analysis.game._repr_html_(), html.escape(analysis.game.doubt)]
    for section in sections(analysis):
        rows, rest = section.shown(ROWS)
        parts.append(f"<p><b>{html.escape(section.heading)}</b><br>{html.escape(section.note)}</p>")
        parts.append(html_table(rows) + rest)
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def as_json(analysis: Analysis) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, Game):
            names = ("title", "shape", "players", "actions", "one_population", "doubt", "payoffs")
            return {name: plain(getattr(value, name)) for name in names}
        if isinstance(value, complex):
            return [value.real, value.imag]
        if dataclasses.is_dataclass(value):
            return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, list | tuple):
            return [*map(plain, value)]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return json.dumps({"format": 1} | plain(analysis))
