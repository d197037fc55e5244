"""From the text of the options in `gdcheck.cli.motion` to the setups that they describe."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.names import Rules, as_dynamics, named, named_kernel, parameter_names, spelling, with_parameters
from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import plain
from gdcheck.studies import typed_numbers
from gdcheck.studies.setup import Setup, holds_users_code, pace

Options = Mapping[str, tuple[str, ...]]  # a text for each time that the option was given
# Without --dynamics, these options choose the dynamics.
HIGHER_ORDER, INERTIAL = ("order", "rates", "derivatives"), ("kernel", "power", "friction", "velocity")
LARGEST_PULL = 1e100  # so that its products with shares, times and itself stay finite


def read_setups(game: Game, options: Options, orders: Sequence[int] = (1,), stored: Case | None = None) -> list[Setup]:
    """One for each order, of which `orders` are the default. The options replace the parts of a `stored` case."""
    if stored and holds_users_code(stored) and not options["dynamics"] and (given := [*filter(options.get, options)]):
        raise InputError(
            f"--{given[0]}: this counterexample holds a user's code as arithmetic for its own start, which cannot be "
            "changed; name the dynamics with --dynamics"
        )
    with _in_terms_of_options():
        x0 = typed_numbers.per_player("--start", options["start"], game.shape) if options["start"] else None
        each = _all_dynamics(options, len(game.shape), orders, stored.dynamics if stored else None)
        motions = _initial_motions(options, game.shape, each)
        setups = [Setup(game, dynamics, x0, **motion) for dynamics, motion in zip(each, motions)]
        if stored:
            return [_changing(stored, setup, any(options.values())) for setup in setups]
        for case in (setup.case for setup in setups):
            if not 1 / LARGEST_PULL < pace(case) ** case.order < LARGEST_PULL:
                raise InputError(f"payoff differences times rates must lie between 1e-100 and {LARGEST_PULL:g}")
    return setups


def _changing(stored: Case, asked: Setup, has_options: bool) -> Setup:
    x0 = plain(stored.x0) if asked.x0 is None else asked.x0
    if has_options:
        fresh = replace(asked, dynamics=plain(asked.dynamics), x0=x0).case
        given = {name: getattr(fresh, name) for name in ("derivatives", "velocity") if getattr(asked, name)}
        stored = stored.replace(dynamics=fresh.dynamics, x0=fresh.x0, **given)
    return replace(asked, x0=x0, stored=stored)


@contextmanager
def _in_terms_of_options() -> Iterator[None]:
    """Errors about the arguments of `solve` name the options instead, and count players from 1."""
    try:
        yield
    except InputError as error:
        found = re.match(r"(x0|p|s|dynamics|" + "|".join(HIGHER_ORDER + INERTIAL) + r")\b(?:\[(\d+)\])?", str(error))
        if not found:
            raise
        option = {"x0": "start", "p": "power", "s": "kernel"}.get(found[1], found[1])
        whose = f" of player {int(found[2]) + 1}" if found[2] else ""
        raise InputError(f"--{option}{whose}{str(error)[found.end() :]}") from None


def _named_dynamics(texts: Sequence[str], players: int, exact: bool) -> Rules:
    """From --dynamics, given once for all or once per player."""
    if len(texts) not in (1, players):
        raise InputError(f"--dynamics: give it once, or once for each of {players} players, not {len(texts)} times")
    rules = [named(text, exact) for text in texts]
    return as_dynamics(rules if len(set(texts)) > 1 else rules[0])


def _all_dynamics(options: Options, players: int, orders: Sequence[int], stored: Rules | None) -> list[Rules]:
    """One for each order. `orders` are the default, and `stored` is a counterexample's own dynamics."""
    exact, changes = stored is None, _parameters(options, players)
    higher, inertial = ([name for name in names if options[name]] for names in (HIGHER_ORDER, INERTIAL))
    if options["dynamics"]:
        dynamics, orders = _named_dynamics(options["dynamics"], players, exact), ()
    elif stored is not None:
        dynamics, orders = stored, ()
    elif higher and inertial:
        raise InputError(
            f"--{higher[0]} is for higher order dynamics and --{inertial[0]} for inertial; choose one, or name "
            "dynamics that have both, as in --dynamics regularised"
        )
    else:
        dynamics, orders = named("inertial" if inertial else "higher-order"), () if inertial else orders
    each = [changes | {"order": order} for order in typed_numbers.orders(options["order"]) or orders] or [changes]
    for name in each[0]:
        if any(re.search(rf"[:,]\s*{name}\s*=", text) for text in options["dynamics"]):
            raise InputError(f"--{name}: --dynamics gives the {name} too; give it once")
    return [_with_options(dynamics, own) for own in each]


def _with_options(dynamics: Rules, changes: Mapping[str, object]) -> Rules:
    def changed(rule: Dynamics, k: int | None) -> Dynamics:
        for name, value in changes.items():
            if name not in (known := parameter_names(rule)):
                has = f"has only {', '.join(known)}" if known else "has no parameters"
                raise InputError(f"--{name}: does not apply to {spelling(rule)}, which {has}")
            if isinstance(value, tuple) and k is None and name not in rule.per_player():
                raise InputError(f"--{name}: give one for all, or give --dynamics once per player")
        own = {name: v[k] if isinstance(v, tuple) and k is not None else v for name, v in changes.items()}
        return with_parameters(rule, own)

    return (
        tuple(map(changed, dynamics, range(len(dynamics)))) if isinstance(dynamics, tuple) else changed(dynamics, None)
    )


def _parameters(options: Options, players: int) -> dict[str, object]:
    kernels = [text.lower().replace("gibbs", "shahshahani") for text in options["kernel"]]
    if options["power"]:
        if set(kernels) - {"power"}:
            raise InputError("--kernel and --power both name the kernel; give one of them")
        kernels = [f"power:{p}" for p in typed_numbers.numbers("--power", " ".join(options["power"]))] or ["power:?"]
    found = {"kernel": [named_kernel("power:2" if text == "power" else text, exact=True) for text in kernels]}
    found |= {name: typed_numbers.numbers(f"--{name}", " ".join(options[name])) for name in ("rates", "friction")}  # type: ignore[misc]
    for name, values in found.items():
        if (values or options[name]) and len(values) not in (1, players):
            raise InputError(f"--{name}: expected one for all, or one for each of {players} players, not {len(values)}")
    return {name: values[0] if len(values) == 1 else tuple(values) for name, values in found.items() if values}


def _initial_motions(options: Options, shape: Sequence[int], each: Sequence[Rules]) -> list[dict[str, Any]]:
    """The derivatives and velocity under each dynamics. Of several orders, each takes as many as it has."""
    everybodys = [rules if isinstance(rules, tuple) else (rules,) * len(shape) for rules in each]
    motions: list[dict[str, Any]] = [{} for _ in each]
    for name in filter(options.get, ("derivatives", "velocity")):
        taken = [[rule.order - 1 if rule.motion == name else 0 for rule in rules] for rules in everybodys]
        if not (most := np.max(taken, axis=0)).any():
            rule = everybodys[0][0]
            cause = "order 1 has none; give --order too" if rule.motion == name else f"{spelling(rule)} takes none"
            raise InputError(f"--{name}: {cause}")
        lists = typed_numbers.per_player(f"--{name}", options[name], shape, int(most.max()))
        for k, (own, m) in enumerate(zip(lists, shape)):
            if any(own[most[k] * m :]):
                raise InputError(f"--{name}: player {k + 1}'s dynamics takes {most[k] * m} numbers; make the rest 0")
        jets = [np.array(own + [Fraction(0)] * m * most.max()).reshape(-1, m) for own, m in zip(lists, shape)]
        for motion, counts in zip(motions, taken):
            motion[name] = [(jet[0] if name == "velocity" else jet[:n]) if n else None for jet, n in zip(jets, counts)]
    return motions
