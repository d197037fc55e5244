"""Gambit's .nfg format, in its payoff and outcome forms. In both, the first player's action varies fastest."""

import math
import re
from collections.abc import Callable
from itertools import islice

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.game import Game, require_game_shape, written_game
from gdcheck.games.numerals import payoff
from gdcheck.games.reading import excerpt

# Possessive quantifiers keep every match linear in the text, however it is damaged.
STRING = r'"(?:[^"\\]++|\\.)*+"'
WORD = r"[^\s,]+"
OUTCOME = re.compile(rf'[\s,]*+\{{\s*+{STRING}([^{{}}"]*+)\}}', re.DOTALL)


def parse_nfg(text: str) -> Game:
    cursor = _Cursor(text)
    try:
        title, players, actions, shape = _header(cursor)
        profiles = math.prod(shape)
        if cursor.accept(r"\{"):
            table = _outcome_form(cursor, len(players), profiles)
        else:
            table = np.array(cursor.rest(_checked, len(players) * profiles, "payoffs"), object)
    except InputError as error:
        raise InputError(f"line {cursor.line()}: {error}") from None
    return written_game(table.ravel().reshape((len(players), *shape), order="F"), title, players, actions)


def nfg_text(game: Game) -> str:
    """The game's strategic form, as a list of payoffs. `parse_nfg` gives back the same labels and the same bits."""
    game = game.strategic_form

    def group(labels: object) -> str:
        if isinstance(labels, tuple):
            return "{ " + " ".join(map(group, labels)) + " }"
        return '"' + re.sub(r'["\\]', r"\\\g<0>", str(labels)) + '"'

    profiles = game.payoffs.T.reshape(-1, len(game.players)).tolist()
    rows = "".join(" ".join(repr(u).removesuffix(".0") for u in profile) + "\n" for profile in profiles)
    return f"NFG 1 R {group(game.title)} {group(game.players)}\n{group(game.actions)}\n\n{rows}"


def _header(cursor: "_Cursor") -> tuple[str, list[str], list[list[str]], list[int]]:
    cursor.expect(r"(?i:NFG)\b", "NFG")
    cursor.expect(r"1\b", "version 1 of the format")
    cursor.expect(r"[RDrd]\b", "R or D")
    title = _unquoted(cursor.expect(STRING, "the title in quotes"))
    players = cursor.labels("players", limits.PLAYERS)
    cursor.expect(r"\{", "{ and the players' actions")
    actions, shape = [], [1] * len(players)
    for k in range(len(players)):
        size = cursor.accept(r"[0-9]{1,30}\b")
        room = limits.PAYOFF_ENTRIES // (len(players) * math.prod(shape))
        actions.append([] if size else cursor.labels(f"actions of player {k + 1}", room))
        shape[k] = int(size) if size else len(actions[k])
        require_game_shape((len(players), *shape))
    cursor.expect(r"\}", f"}} after the actions of {len(players)} players")
    cursor.accept(STRING)  # a comment
    return title, players, actions, shape


def _outcome_form(cursor: "_Cursor", players: int, profiles: int) -> np.ndarray:
    limits.require_at_most("payoff entries", players * cursor.text.count("{", cursor.at), limits.PAYOFF_ENTRIES)
    values = ["0"] * players  # outcome 0 pays nothing
    while outcome := OUTCOME.match(cursor.text, cursor.at):
        cursor.at = outcome.end()
        words = outcome[1].replace(",", " ").split(maxsplit=players)
        if len(words) != players:
            raise InputError(f"an outcome needs one payoff for each of {players} players, not {excerpt(outcome[1])}")
        values += map(_checked, words)
    cursor.expect(r"\}", 'an outcome such as { "name" 1, 2 }, or the } after the last')
    outcomes = np.array(values, object).reshape(-1, players)

    def outcome_number(word: str) -> int:
        if word.isdecimal() and len(word) < 30 and (number := int(word)) < len(outcomes):
            return number
        raise InputError(f"{excerpt(word)} is not an outcome number from 0 to {len(outcomes) - 1}")

    return outcomes[cursor.rest(outcome_number, profiles, "outcome numbers")]


def _checked(word: str) -> str:
    payoff(word)
    return word


def _unquoted(string: str) -> str:
    # Any other backslash is itself, as in "$\alpha$".
    return re.sub(r'\\(["\\])', r"\1", string[1:-1]) if "\\" in string else string[1:-1]


class _Cursor:
    """A place in the text. Commas count as white space."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def line(self) -> int:
        return self.text.count("\n", 0, self.at) + 1

    def accept(self, pattern: str) -> str:
        match = re.compile(rf"[\s,]*+({pattern})", re.DOTALL).match(self.text, self.at)
        if not match:
            return ""
        self.at = match.end()
        return match[1]

    def expect(self, pattern: str, what: str) -> str:
        if token := self.accept(pattern):
            return token
        found = self.accept(r"[^\n]{1,40}")
        raise InputError(f"expected {what}, found {excerpt(found) if found else 'the end of the file'}")

    def labels(self, what: str, most: int) -> list[str]:
        self.expect(r"\{", f"{{ and the {what}")
        strings = self.accept(rf"(?:[\s,]*+{STRING}){{1,{most}}}+") or self.expect(STRING, f"the {what} in quotes")
        if self.accept(STRING):
            raise InputError(f"{what}: over the limit of {most:,}")
        self.expect(r"\}", f"a label in quotes, or the }} after the {what}")
        return [_unquoted(string) for string in re.findall(STRING, strings, re.DOTALL)]

    def rest(self, convert: Callable[[str], object], count: int, what: str) -> list:
        """Exactly `count` words, up to the end of the text."""
        words = self.text[self.at :].replace(",", " ").split(maxsplit=count)
        values: list[object] = []
        try:
            values += map(convert, words[:count])
            if len(words) != count:
                found = f"only {len(words):,}" if len(words) < count else f"more: {excerpt(words[-1][:40].strip())}"
                raise InputError(f"the header promises {count:,} {what}, but the file has {found}")
        except InputError:
            for word in islice(re.compile(WORD).finditer(self.text, self.at), len(values) + 1):
                self.at = word.end()
            raise
        return values
