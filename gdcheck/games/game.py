"""A finite game in strategic form, and the ways to make one from Python objects."""

import html
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError

SHOWN_ACTIONS = 12  # per side of a displayed table
SHOWN_TABLES = 8


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """`payoffs[k, a_1, ..., a_N]` is player k's payoff. Labels that are missing or empty become numbers, from 1."""

    payoffs: np.ndarray
    title: str = ""
    players: Sequence[str] = ()
    actions: Sequence[Sequence[str]] = ()

    def __post_init__(self) -> None:
        if isinstance(self.payoffs, np.ndarray):
            limits.require_at_most("payoff entries", self.payoffs.size, limits.PAYOFF_ENTRIES)
        payoffs = payoff_array(self.payoffs)
        require_game_shape(payoffs.shape)
        payoffs = payoffs.copy()
        payoffs.flags.writeable = False
        count = len(payoffs)
        if len(self.actions) not in (0, count):
            raise InputError(f"actions: {len(self.actions)} lists of labels for {count} players")
        actions = tuple(
            _labels(f"actions of player {k + 1}", self.actions[k] if len(self.actions) else (), size, "")
            for k, size in enumerate(payoffs.shape[1:])
        )
        players = _labels("players", self.players, count, "Player ")
        vars(self).update(payoffs=payoffs, players=players, actions=actions)

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of actions of each player."""
        return self.payoffs.shape[1:]

    def __reduce__(self) -> tuple[type, tuple]:
        # Through the constructor, because an unpickled array is writeable.
        return Game, (self.payoffs, self.title, self.players, self.actions)

    def __repr__(self) -> str:
        return f"<Game {f'{self.title!r}, ' if self.title else ''}{'x'.join(map(str, self.shape))}>"

    def _repr_html_(self) -> str:
        """Player 1 picks the row, player 2 the column, and the others the table."""
        others = itertools.islice(itertools.product(*map(range, self.shape[2:])), SHOWN_TABLES)
        tables = "".join(map(self._html_table, others))
        cut = max(self.shape[:2]) > SHOWN_ACTIONS or math.prod(self.shape[2:]) > SHOWN_TABLES
        size = " &times; ".join(map(str, self.shape)) + (", shown in part" if cut else "")
        return f"<div><p><b>{html.escape(self.title or 'Game')}</b> ({size})</p>{tables}</div>"

    def _html_table(self, others: tuple[int, ...]) -> str:
        def row(tag: str, label: str, cells: Sequence[str]) -> str:
            rest = "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells[:SHOWN_ACTIONS])
            return f"<tr><th>{html.escape(label)}</th>{rest}</tr>"

        block = np.atleast_3d(self.payoffs.T[others[::-1]].T)
        caption = ", ".join(f"{self.players[k]}: {self.actions[k][a]}" for k, a in enumerate(others, start=2))
        head = row("th", " \\ ".join(self.players[:2]), self.actions[1] if len(self.shape) > 1 else ["payoff"])
        body = "".join(
            row("td", label, [", ".join(f"{u:.10g}" for u in cell) for cell in block[:, a, :SHOWN_ACTIONS].T])
            for a, label in enumerate(self.actions[0][:SHOWN_ACTIONS])
        )
        return f"<table><caption>{html.escape(caption)}</caption>{head}{body}</table>"


def as_game(source: Any, title: str = "", players: Sequence[str] = (), actions: Sequence[Sequence[str]] = ()) -> Game:
    """A Game from anything that `payoff_array` takes. A Game keeps the labels that are not given here."""
    if not isinstance(source, Game):
        return Game(source, title, players, actions)
    if not (title or players or actions):
        return source
    return Game(source.payoffs, title or source.title, players or source.players, actions or source.actions)


def payoff_array(source: Any) -> np.ndarray:
    """Finite float64 payoffs from a Game, arrays or lists, a nashpy game, or an OpenSpiel matrix or tensor game.

    A float64 array is not copied, and the shape is not checked: there may be a batch axis.
    """
    if isinstance(source, Game):
        return source.payoffs
    if hasattr(source, "payoff_matrices"):
        source = source.payoff_matrices
    elif hasattr(source, "player_utilities"):
        source = [source.player_utilities(k) for k in range(source.num_players())]
    try:
        array = np.asarray(source)
    except ValueError:
        raise InputError(f"payoffs: {_why_ragged(source)}") from None
    if array.dtype != np.float64:
        array = _as_floats(array)
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"payoffs: the entry at {index} is {array[tuple(index)]}, not a finite number")
    return array


def require_game_shape(shape: Sequence[int]) -> None:
    """Refuse a shape that is not (players, m_1, ..., m_N), or is past the limits."""
    if len(shape) < 2 or shape[0] != len(shape) - 1:
        hint = "; for a symmetric game give [A, A.T]" if len(shape) == 2 and shape[0] == shape[1] else ""
        raise InputError(f"payoffs: the shape is {tuple(shape)}, but N players need (N, m_1, ..., m_N){hint}")
    limits.require_at_most("players", shape[0], limits.PLAYERS)
    if min(shape) < 1:
        raise InputError(f"payoffs: the shape is {tuple(shape)}, but every player needs an action")
    limits.require_at_most("payoff entries", math.prod(shape), limits.PAYOFF_ENTRIES)


def _as_floats(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "biufO":
        found = {"c": "complex numbers", "U": "text", "S": "text"}.get(array.dtype.kind, array.dtype.name)
        raise InputError(f"payoffs: expected real numbers, found {found}")
    if array.dtype.kind == "O":
        for entry in array.flat:
            if not hasattr(entry, "__float__") or isinstance(entry, np.complexfloating | np.ndarray):
                raise InputError(f"payoffs: expected real numbers, found a value of type {type(entry).__name__}")
    try:
        with np.errstate(over="ignore"):
            return array.astype(np.float64)
    except (OverflowError, TypeError, ValueError) as error:
        raise InputError(f"payoffs: expected real numbers that fit in float64 ({error})") from None


def _why_ragged(source: Any) -> str:
    try:
        first, *rest = (np.shape(table) for table in itertools.islice(source, limits.PLAYERS))
        k, shape = next((k, shape) for k, shape in enumerate(rest, start=2) if shape != first)
    except (ValueError, StopIteration):
        return "the nested lists are not rectangular, or are too deep"
    hint = "; transpose it, since every table is indexed [player 1][player 2]" if shape == first[::-1] else ""
    return f"player 1's table has shape {first} but player {k}'s has shape {shape}{hint}"


def _labels(what: str, given: Sequence[str], count: int, prefix: str) -> tuple[str, ...]:
    if isinstance(given, str) or len(given) not in (0, count):
        raise InputError(f"{what}: expected a list of {count} labels")
    labels = given if len(given) else [""] * count
    return tuple([str(label) or f"{prefix}{i}" for i, label in enumerate(labels, start=1)])
