"""A saved counterexample as something to solve again."""

import json
from pathlib import Path

import numpy as np

from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.errors import InputError
from gdcheck.games.files import with_stored_labels
from gdcheck.games.game import Game
from gdcheck.games.reading import contents
from gdcheck.orbits.case import Case
from gdcheck.storage import read_stored


def read_counterexample(name: str) -> tuple[Game, Case] | None:
    """The game, and the first orbit that the claim solved. None if this is any other kind of file, or no file."""
    if not (path := Path(name).expanduser()).is_file():
        return None
    with contents(path) as data:
        if b'"case"' not in data or not _holds_case(data):
            return None
    from gdcheck.counterexamples.replay import stored_orbit

    stored = read_stored(path, "counterexample", "case")
    try:
        case = stored_orbit(stored)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    table = case.payoffs.matrix if isinstance(case.payoffs, OnePopulation) else case.payoffs
    blank = np.ones((len(case.sizes), *case.sizes))  # where the payoffs are a function, a game only supplies labels
    return with_stored_labels(Game(table[..., 0, 0] if isinstance(table, np.ndarray) else blank), stored), case


def _holds_case(data: bytes) -> bool:
    try:
        document = json.loads(data)
        return "payoffs" not in document and "x0" in document["case"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
