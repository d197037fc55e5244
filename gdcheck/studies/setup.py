"""One game under one dynamics from one start, as the options of a command describe it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import LogKernel, PowerKernel
from gdcheck.errors import InputError
from gdcheck.games.game import Game
from gdcheck.games.reading import excerpt
from gdcheck.generators.starts import strongest_pull
from gdcheck.orbits.arguments import Arguments
from gdcheck.orbits.case import Case
from gdcheck.studies import typed

KERNELS = {"log-barrier": 2, "burg": 2, "shahshahani": 1, "gibbs": 1}
LARGEST_PULL = 1e100  # so that its products with shares, times and itself stay finite


@dataclass(frozen=True, eq=False)
class Setup:
    """The arguments of `gdcheck.solve`, but for the times. With no `x0` the start is uniform."""

    game: Game
    dynamics: HigherOrder | Inertial
    x0: Any = None
    derivatives: Any = None
    velocity: Any = None

    @property
    def start(self) -> Any:
        return [[Fraction(1, m)] * m for m in self.game.shape] if self.x0 is None else self.x0

    def case(self) -> Case:
        case = Arguments(exact=False).case(self.game, self.start, [0], self.dynamics, self.derivatives, self.velocity)
        if case.count > 1:
            raise InputError("start: expected one vector of shares per player, not a batch")
        return case.replace(x0=tuple(x / x.sum() for x in case.x0))

    def between_players(self) -> "Setup":
        """One population as two players who move alike, to whom the theorems apply."""
        if not self.game.one_population:
            return self
        twice = [None if own is None else [*own, *own] for own in (self.x0, self.derivatives, self.velocity)]
        return Setup(self.game.strategic_form, self.dynamics, *twice)

    @property
    def name(self) -> str:
        if isinstance(self.dynamics, HigherOrder):
            rates = "" if np.all(np.equal(self.dynamics.rates, 1)) else f" at rates {listed(self.dynamics.rates)}"
            return f"order {self.dynamics.order}{rates}"
        kernel = self.dynamics.kernel
        kind = f"power {listed(kernel.p)}" if isinstance(kernel, PowerKernel) else f"log kernel {listed(kernel.s)}"
        return f"inertial dynamics ({kind}, friction {listed(self.dynamics.friction)})"


def listed(values: Any) -> str:
    return ", ".join(f"{float(value):.4g}" for value in np.ravel(values))


def pace(case: Case) -> float:
    """One over the time in which the payoffs can move a score by about 1."""
    with np.errstate(over="ignore"):
        return strongest_pull(case.payoffs, None if case.is_inertial else case.rates).item() ** (1 / case.order)


def restricted(case: Case, supports: Sequence[np.ndarray]) -> Case:
    """The case in the game that has only these actions."""

    def kept(vectors: Any) -> Any:
        return vectors and tuple(vector[..., used, :, :] for vector, used in zip(vectors, supports))

    payoffs = np.asarray(case.payoffs)[np.ix_(np.array(case.players), *supports)]
    return case.replace(
        payoffs=payoffs, x0=kept(case.x0), derivatives=kept(case.derivatives), velocity=kept(case.velocity)
    )


def read_setups(game: Game, options: dict[str, Any], default_orders: Sequence[int] = (1,)) -> list[Setup]:
    """From the text of the options in `gdcheck.cli.motion`. Errors name those options, and count players from 1."""
    try:
        x0 = typed.per_player("--start", options["start"], game.shape) if options["start"] else None
        inertial = [name for name in ("kernel", "power", "friction", "velocity") if options[name] not in (None, ())]
        higher = [name for name in ("order", "rates", "derivatives") if options[name] not in (None, ())]
        if inertial and higher:
            raise InputError(f"--{higher[0]} is for higher order dynamics and --{inertial[0]} for inertial; choose one")
        setups = [_inertial(game, options)] if inertial else _higher_order(game, options, default_orders)
        setups = [replace(setup, x0=x0) for setup in setups]
        for case in map(Setup.case, setups):
            if not 1 / LARGEST_PULL < pace(case) ** case.order < LARGEST_PULL:
                raise InputError(f"payoff differences times rates must lie between 1e-100 and {LARGEST_PULL:g}")
    except InputError as error:
        names = {"x0": "start", "p": "power", "s": "kernel"}
        named = re.match(r"(\w+)(?:\[(\d+)\])?:", message := str(error))
        if named:
            whose = f" of player {int(named[2]) + 1}" if named[2] else ""
            message = f"--{names.get(named[1], named[1])}{whose}:{message[named.end() :]}"
        raise InputError(message) from None
    return setups


def _one_or_each(option: str, text: str | None, default: int, players: int) -> Any:
    values = [default] if text is None else typed.numbers(option, text)
    if len(values) not in (1, players):
        raise InputError(f"{option}: expected one number, or one for each of {players} players, not {len(values)}")
    return values[0] if len(values) == 1 else tuple(values)


def _higher_order(game: Game, options: dict[str, Any], default_orders: Sequence[int]) -> list[Setup]:
    orders = typed.orders(options["order"]) or default_orders
    rates = _one_or_each("--rates", options["rates"], 1, len(game.shape))
    setups = [Setup(game, HigherOrder(order, rates)) for order in orders]
    if not options["derivatives"]:
        return setups
    if max(orders) == 1:
        raise InputError("--derivatives: order 1 has none; give --order too")
    lists = typed.per_player("--derivatives", options["derivatives"], game.shape, max(orders) - 1)
    jets = [np.array(own + [Fraction(0)] * m * max(orders)).reshape(-1, m) for own, m in zip(lists, game.shape)]
    return [replace(setup, derivatives=[jet[: n - 1] for jet in jets]) for setup, n in zip(setups, orders)]


def _inertial(game: Game, options: dict[str, Any]) -> Setup:
    family, _, parameter = (options["kernel"] or "power").lower().replace("_", "-").partition(":")
    kernel: PowerKernel | LogKernel
    if options["power"] is not None and (family != "power" or parameter):
        raise InputError("--kernel and --power both name the kernel; give one of them")
    if family in KERNELS and not parameter:
        kernel = PowerKernel(KERNELS[family])
    elif family == "power":
        kernel = PowerKernel(typed.number("--power", parameter or options["power"] or "2"))
    elif family == "log" and parameter:
        kernel = LogKernel(typed.number("--kernel", parameter))
    else:
        raise InputError(f"--kernel: expected {', '.join(KERNELS)}, power:P or log:S, not {excerpt(options['kernel'])}")
    velocity = typed.per_player("--velocity", options["velocity"], game.shape) if options["velocity"] else None
    friction = _one_or_each("--friction", options["friction"], 0, len(game.shape))
    return Setup(game, Inertial(kernel, friction), velocity=velocity)
