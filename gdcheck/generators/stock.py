"""Whole generators: a kind of game, completed to a case. Their other options are those of `complete`."""

from collections.abc import Sequence
from typing import Any

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.generators.cases import complete, higher_order_case, inertial_case
from gdcheck.generators.draw import Draw
from gdcheck.generators.dynamics import given_dynamics, is_per_player, players_of
from gdcheck.generators.games import potential_game, random_game, symmetric_game, zero_sum_game
from gdcheck.generators.options import Counts, counts, require_options
from gdcheck.generators.populations import congestion_game, population_game, stable_game
from gdcheck.orbits.case import Case


def read_options(draw: Draw, players: Counts, options: dict[str, Any], planted: Sequence[str] = ()) -> Counts:
    """Checks the options and draws `dynamics` if it is a function. Returns `players`, as narrowed by the others."""
    require_options(options, planted)
    options["dynamics"] = given_dynamics(draw, options.get("dynamics"))
    needs = {name: len(options[name]) for name in ("rates", "friction", "x0") if is_per_player(options.get(name))}
    for name, needed in ({"dynamics": players_of(options["dynamics"])} | needs).items():
        if needed and players is not None and set(counts("players", players, limits.PLAYERS)) != {needed}:
            raise InputError(f"{name}: has an entry for each of {needed} players, but players={players!r}")
        players = needed or players
    return players


def higher_order(draw: Draw, *, players: Counts = None, actions: Counts = None, **options: Any) -> Case:
    """Any game, under higher order dynamics unless `dynamics` is given."""
    return higher_order_case(draw, random_game(draw, read_options(draw, players, options), actions), **options)


def inertial(draw: Draw, *, players: Counts = None, actions: Counts = None, **options: Any) -> Case:
    """Any game, under inertial dynamics unless `dynamics` is given."""
    return inertial_case(draw, random_game(draw, read_options(draw, players, options), actions), **options)


def one_population(draw: Draw, *, players: Counts = None, actions: Counts = None, **options: Any) -> Case:
    """One population that plays itself. The user's game, if there is one, must be symmetric."""
    return complete(draw, population_game(draw, read_options(draw, players, options), actions), **options)


def zero_sum(draw: Draw, *, players: Counts = None, actions: Counts = None, **options: Any) -> Case:
    """A case in a `zero_sum_game`. The options are those of `complete`."""
    return complete(draw, zero_sum_game(draw, read_options(draw, players, options), actions), **options)


def symmetric(draw: Draw, *, players: Counts = None, actions: Counts = None, **options: Any) -> Case:
    """A case in a `symmetric_game`. The options are those of `complete`."""
    return complete(draw, symmetric_game(draw, read_options(draw, players, options), actions), **options)


def potential(draw: Draw, *, players: Counts = None, actions: Counts = None, **options: Any) -> Case:
    """The fact `potential` is V, which falls by what a player gains from a change of action."""
    game, v = potential_game(draw, read_options(draw, players, options, ["potential"]), actions)
    return complete(draw, game, potential=v, **options)


def stable(draw: Draw, *, players: Counts = None, actions: Counts = None, **options: Any) -> Case:
    """A case in a `stable_game`. The options are those of `complete`."""
    return complete(draw, stable_game(draw, read_options(draw, players, options), actions), **options)


def congestion(draw: Draw, *, players: Counts = None, actions: Counts = None, **options: Any) -> Case:
    """A case in a `congestion_game`. The options are those of `complete`."""
    return complete(draw, congestion_game(draw, read_options(draw, players, options), actions), **options)
