"""What names such as y2, p1_Hawk or Defect.1 say about whose share a column holds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, zip_longest

from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.games.naming import ranks_of, words_of
from gdcheck.games.reading import excerpt

Slot = tuple[int, int]  # a player and an action
Words = tuple[str, ...]
LONGEST_NAME = 12  # words


def slots(sizes: Sequence[int]) -> list[Slot]:
    return [(k, a) for k, m in enumerate(sizes) for a in range(m)]


def readings(names: Sequence[str], game: Game) -> list[list[Slot]]:
    """Each way to take the names for all the shares, or for all but one of each player's.

    There may be several: in x1, y1, x2, y2 either the letter or the number can be the player.
    """
    words = [words_of(name)[:LONGEST_NAME] for name in names]
    sizes = [m - (len(names) < sum(game.shape)) for m in game.shape]
    plain = [k for k, _ in slots(sizes)]
    labelled = [_mentions(words, labels) for labels in game.actions]
    has_label = [any(a is not None for a in actions) for actions in zip(*labelled)]
    groupings = [players for players in _groupings(words, labelled, game, plain) if sorted(players) == plain]
    found: list[list[Slot]] = []
    misplaced: list[str] = []
    for players in groupings or [plain]:
        reading = dict.fromkeys(range(len(names)), (0, 0))
        for k, labels in enumerate(game.actions):
            own = [column for column, player in enumerate(players) if player == k]
            actions = _actions([words[column] for column in own], [labelled[k][column] for column in own], labels)
            reading |= {column: (k, a) for column, a in zip(own, actions)}
        wrong = [names[c] for c, (k, a) in reading.items() if has_label[c] and labelled[k][c] != a]
        found += [] if wrong else [[*reading.values()]]
        misplaced += wrong
    if not found:
        raise InputError(f"{excerpt(misplaced[0])} is out of place, and other shares are not named")
    if sizes != [*game.shape] and not any(has_label):
        _require_last_left_out(names, words, found[0], game)
    return found


def _require_last_left_out(names: Sequence[str], words: list[Words], reading: list[Slot], game: Game) -> None:
    """In x1, x2, x3 the numbers count columns, but x2, y2 may be each player's second action."""
    numbers = [name[-1] if name else "" for name in words]
    if len(set(numbers)) < len(numbers) or len(numbers) == 1:
        for name, number, (k, _) in zip(names, numbers, reading):
            if number == str(game.shape[k]) and numbers.count(number) == game.shape.count(game.shape[k]):
                raise InputError(f"{excerpt(name)} may be a last share; name the columns by the actions' labels")


def _mentions(names: list[Words], labels: Sequence[str]) -> list[int | None]:
    """The longest label in each name. A number is no label, since another program may count from 0."""
    keys = [*map(words_of, labels)]
    times = Counter(keys)
    place = {key: i for i, key in enumerate(keys) if times[key] == 1 and not all(map(str.isdecimal, key))}

    def longest(name: Words) -> int | None:
        spans = (name[i : i + n] for n in range(len(name), 0, -1) for i in range(len(name) - n, -1, -1))
        return next((place[span] for span in spans if span in place), None)

    return [*map(longest, names)]


def _groupings(
    names: list[Words], labelled: list[list[int | None]], game: Game, plain: list[int]
) -> Iterator[list[int]]:
    """Each column's player, by each thing that could tell."""
    yield [-1 if k is None else k for k in _mentions(names, game.players)]
    owners = [[k for k, a in enumerate(actions) if a is not None] for actions in zip(*labelled)]
    yield [own[0] if len(own) == 1 else -1 for own in owners]
    for words in _varying(names):
        ranks = _ranks(words)
        yield ranks if len(set(ranks)) < len(ranks) else [plain[rank] for rank in ranks]
    turns: defaultdict[Words, Iterator[int]] = defaultdict(count)  # a name's second use is the second player's
    yield [next(turns[name]) for name in names]


def _actions(names: list[Words], labelled: list[int | None], labels: Sequence[str]) -> list[int]:
    """Of one player's columns: by label, by its first letters, by number, or as they stand."""
    if None not in labelled and len(set(labelled)) == len(names):
        return [a for a in labelled if a is not None]
    for words in _varying(names):
        if len(set(words)) == len(names):
            if len(names) == len(labels) and all(map(str.isalpha, words)):
                meant = [[a for a, label in enumerate(labels) if label.casefold().startswith(word)] for word in words]
                if sorted(meant) == [[a] for a in range(len(labels))]:
                    return [a for [a] in meant]
            return _ranks(words)
    return [*range(len(names))]


def _varying(names: list[Words]) -> list[Words]:
    """The words at each place at which the names differ, counted from the front and from the back."""
    places = [*zip_longest(*names, fillvalue=""), *zip(*(name[::-1] for name in names))]
    return [words for words in dict.fromkeys(places) if len(set(words)) > 1]


def _ranks(words: Words) -> list[int]:
    """As the words count, or else as they first appear."""
    first = {word: rank for rank, word in enumerate(dict.fromkeys(words))}
    return ranks_of(words) or [first[word] for word in words]
