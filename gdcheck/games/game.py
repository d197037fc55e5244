"""A finite game in strategic form, and the ways to make one from Python objects."""

import functools
import html
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.numerals import exact_payoff, rounded_payoffs

SHOWN_ACTIONS = 12  # per side of a displayed table
SHOWN_TABLES = 8


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """`payoffs[k, a_1, ..., a_N]` is player k's payoff. Labels that are missing or empty become numbers, from 1.

    A single square matrix is one population that plays itself, in which action a pays `(payoffs @ x)[a]`.
    """

    payoffs: np.ndarray
    title: str = ""
    players: Sequence[str] = ()
    actions: Sequence[Sequence[str]] = ()
    # Neither survives `dataclasses.replace`, which may change the payoffs.
    written: str = field(default="", init=False)  # the payoffs before rounding, in C order, between commas
    doubt: str = field(default="", init=False)  # how its file was read, if there was another way

    def __post_init__(self) -> None:
        if isinstance(self.payoffs, np.ndarray):
            limits.require_at_most("payoff entries", self.payoffs.size, limits.PAYOFF_ENTRIES)
        payoffs = payoff_array(self.payoffs)
        require_game_shape(payoffs.shape)
        if not isinstance(self.payoffs, np.ndarray) or self.payoffs.dtype == object:
            vars(self).update(written=_fractions_among(self.payoffs))
        payoffs = payoffs.copy()
        payoffs.flags.writeable = False
        count = payoffs.ndim - 1
        if len(self.actions) not in (0, count):
            raise InputError(f"actions: {len(self.actions)} lists of labels for {count} players")
        actions = tuple(
            _labels(f"actions of player {k + 1}", self.actions[k] if len(self.actions) else (), size, "")
            for k, size in enumerate(payoffs.shape[1:])
        )
        vars(self).update(payoffs=payoffs, actions=actions)
        unnamed = ["Population"] if self.one_population else ()
        vars(self).update(players=_labels("players", self.players if len(self.players) else unnamed, count, "Player "))

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of actions of each player."""
        return self.payoffs.shape[1:]

    @property
    def size(self) -> str:
        """In words, such as 3x2."""
        return f"one population, {self.shape[0]} actions" if self.one_population else "x".join(map(str, self.shape))

    @property
    def one_population(self) -> bool:
        return self.payoffs.ndim == 2 and len(self.payoffs) > 1

    @functools.cached_property
    def strategic_form(self) -> "Game":
        """The game itself or, for one population, the symmetric game [A, A.T] between two of its members.

        An orbit of the population is an orbit of that game on which both players have the same shares.
        """
        if not self.one_population:
            return self
        return Game(np.stack([self.payoffs, self.payoffs.T]), self.title, actions=(*self.actions,) * 2)

    @functools.cached_property
    def exact_payoffs(self) -> np.ndarray:
        """As fractions. In a file 0.1 is 1/10, while a float that was given in Python is its binary value."""
        entries = map(exact_payoff, self.written.split(",")) if self.written else map(Fraction, self.payoffs.flat)
        return np.fromiter(entries, object).reshape(self.payoffs.shape)

    def noting(self, *, written: str | None = None, doubt: str | None = None) -> "Game":
        """This game, with what its reader knows."""
        game = Game(self.payoffs, self.title, self.players, self.actions)
        vars(game).update(written=written or self.written, doubt=doubt or self.doubt)
        return game

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.payoffs.flags.writeable = False  # an unpickled array is writeable

    def __repr__(self) -> str:
        return f"<Game {f'{self.title!r}, ' if self.title else ''}{self.size}>"

    def tables(self, most: int = SHOWN_ACTIONS) -> list[tuple[str, list[list[str]]]]:
        """The payoffs as a textbook prints them, with captions, for up to `most` actions a side.

        Player 1 picks the row, player 2 the column, and the others the table.
        """
        others = itertools.product(*map(range, self.shape[2:]))
        return [self._table(profile, most) for profile in itertools.islice(others, most)]

    def _table(self, others: tuple[int, ...], most: int) -> tuple[str, list[list[str]]]:
        if self.one_population:
            block, head = self.payoffs[None], ["pays \\ against", *self.actions[0][:most]]
        else:
            block = np.atleast_3d(self.payoffs.T[others[::-1]].T)
            head = [" \\ ".join(self.players[:2]), *(self.actions[1][:most] if len(self.shape) > 1 else ["payoff"])]
        rows = [
            [label, *(", ".join(f"{u:.10g}" for u in cell) for cell in block[:, a, :most].T)]
            for a, label in enumerate(self.actions[0][:most])
        ]
        caption = ", ".join(f"{self.players[k]}: {self.actions[k][a]}" for k, a in enumerate(others, start=2))
        return caption, [head, *rows]

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            rest = "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells[1:])
            return f"<tr><th>{html.escape(cells[0])}</th>{rest}</tr>"

        tables = "".join(
            f"<table><caption>{html.escape(caption)}</caption>{row('th', head)}"
            f"{''.join(row('td', cells) for cells in rows)}</table>"
            for caption, (head, *rows) in self.tables()[:SHOWN_TABLES]
        )
        cut = max(self.shape[:2]) > SHOWN_ACTIONS or math.prod(self.shape[2:]) > SHOWN_TABLES
        size = self.size.replace("x", " &times; ") + (", shown in part" if cut else "")
        return f"<div><p><b>{html.escape(self.title or 'Game')}</b> ({size})</p>{tables}</div>"


GameLike = Game | ArrayLike  # or a game of nashpy or OpenSpiel


def as_game(
    source: GameLike, title: str = "", players: Sequence[str] = (), actions: Sequence[Sequence[str]] = ()
) -> Game:
    """A Game from anything that `payoff_array` takes. A Game keeps the labels that are not given here."""
    if not isinstance(source, Game):
        return Game(cast(np.ndarray, source), title, players, actions)
    if not (title or players or actions):
        return source
    game = Game(source.payoffs, title or source.title, players or source.players, actions or source.actions)
    return game.noting(written=source.written)


def written_game(
    cells: np.ndarray, title: str = "", players: Sequence[str] = (), actions: Sequence[Sequence[str]] = ()
) -> Game:
    """A Game from payoffs as a file spells them, such as 0.1 or 1/3."""
    require_game_shape(cells.shape)
    words = cells.ravel().tolist()
    game = Game(rounded_payoffs(words).reshape(cells.shape), title, players, actions)
    return game.noting(written=",".join(words))


def require_unmasked(name: str, value: object) -> None:
    """NumPy's conversions drop a mask, and read what lies under it."""
    parts = value[: limits.PLAYERS] if isinstance(value, list | tuple) else [value]
    if any(np.ma.is_masked(part) for part in parts if isinstance(part, np.ndarray) and type(part) is not np.ndarray):
        raise InputError(f"{name}: has masked entries; fill them in")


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
    require_unmasked("payoffs", source)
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
    """Refuse a shape that is neither (players, m_1, ..., m_N) nor (m, m), or is past the limits."""
    if len(shape) == 2 and shape[0] == shape[1] > 1:
        shape = (2, *shape)  # as its strategic form
    if len(shape) < 2 or shape[0] != len(shape) - 1:
        needs = "N players need (N, m_1, ..., m_N), and one population a square matrix"
        raise InputError(f"payoffs: the shape is {tuple(shape)}, but {needs}")
    limits.require_at_most("players", shape[0], limits.PLAYERS)
    if min(shape) < 1:
        raise InputError(f"payoffs: the shape is {tuple(shape)}, but every player needs an action")
    limits.require_at_most("payoff entries", math.prod(shape), limits.PAYOFF_ENTRIES)


def _fractions_among(source: Any) -> str:
    """The payoffs as `Game.written`, if some are fractions that float64 may have rounded."""
    entries = np.asarray(source, object).ravel()
    if not any(type(entry) is Fraction for entry in entries):
        return ""
    return ",".join(str(entry if type(entry) in (int, Fraction) else Fraction(float(entry))) for entry in entries)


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
