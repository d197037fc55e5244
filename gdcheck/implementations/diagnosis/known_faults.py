"""Faults that programs are known to have, each as the answer that a program with it would give.

`test` and `check` share this list. Some faults have constants c to fit.
"""

import dataclasses
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from math import factorial

import numpy as np

from gdcheck.dynamics.interface import Dynamics
from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.dynamics.names import BUILT_IN, named, with_parameters
from gdcheck.implementations.checks.truth import (
    OURS,
    STEPS,
    at_times,
    normalised,
    right_answer,
    right_answers,
    tables,
    with_tables,
)
from gdcheck.maths import Array, Operand
from gdcheck.maths.trees import rebuilt
from gdcheck.orbits.case import Case
from gdcheck.orbits.solver import Solver
from gdcheck.studies.rationed import Rationed

FACTORS = np.geomspace(1 / 256, 256, 17)
SMALL = np.geomspace(1e-15, 0.1, 15)
BOUNDS = np.geomspace(1 / 4, 2**14, 17)
# Dynamics with a kink for each pair of actions could take minutes over a large game, and are given up.
_BRIEFLY = Solver(Rationed(OURS.accuracy, STEPS, work=5e7))
REPELS = (
    "A negative mean payoff makes the simplex repel, so that rounding errors grow. "
    "Write the mean as x @ u / x.sum(), or add a constant to the payoffs."
)

Change = Callable[..., Case]  # of a case and the constants
Edit = Callable[..., Array]  # of an array and the constants


@dataclass(frozen=True)
class Fault:
    words: str  # completes "It behaves as if", and may hold {c}
    change: Change = lambda case, *c: case
    grid: np.ndarray | None = None  # where to look for c
    after: Callable[..., np.ndarray] = lambda answer, case, *c: answer  # it may stack answers, to mean any between them
    constants: int = 1
    is_slip: bool = True  # in the right dynamics, as against other dynamics altogether

    @np.errstate(all="ignore")
    def answer(self, case: Case, c: tuple[float, ...], takes_times: bool) -> np.ndarray:
        return self.after(right_answers(self.change(case, *c), takes_times, _BRIEFLY)[..., 0], case, *c)


def known_faults(case: Case, takes: Collection[str], takes_times: bool, recorded: bool = False) -> Iterator[Fault]:
    """The plainest come first, since the first that fits is named. `takes`: the parameters that may be misused."""
    yield from _of_payoffs(len(case.x0) == 1)
    for name, faults in _of_parameters(case).items():
        yield from faults if name in takes else ()
    if takes_times:
        yield Fault("every row held the last shares, as when all rows are one array", after=_aliased)
        yield Fault(
            "every row held the same shares, as when all rows are one array", after=lambda x, _: x[:, :1] + 0 * x
        )
        yield Fault("each row held the shares of the row before", after=lambda x, _: np.hstack([x[:, :1], x[:, :-1]]))
        yield Fault("the output times were evenly spaced", _evenly_spaced)
        yield Fault("time were scaled by {c}", lambda case, c: case.replace(times=c * case.times), FACTORS)
        yield Fault("shares were raised to a floor of {c}, and renormalised", grid=SMALL, after=_floors)
        yield Fault("shares below {c} were set to 0", grid=SMALL, after=lambda x, case, c: _or_zero(x, x < 2 * c))
    else:
        yield Fault("time were scaled by {c}", grid=FACTORS, after=lambda field, case, c: c * field)
        yield Fault("shares were raised to a floor of {c}, and renormalised", _floored, SMALL)
        words = "it returned the shares after an Euler step of {c}; call that parameter dt"
        yield Fault(words, grid=FACTORS, after=lambda field, case, c: np.concatenate(case.x0)[..., 0] + c * field)
    yield from _other_dynamics(case, takes_times, recorded)
    yield _payoffs("the payoffs were multiplied by {c}", lambda u, c: c * u, FACTORS)
    yield _payoffs("{c} were added to the payoffs", lambda u, c: u + c, FACTORS)
    yield _payoffs("payoffs were clipped to lie between -{c} and {c}", lambda u, c: u.clip(-c, c), BOUNDS)
    if recorded and "rates" in takes and len(case.x0) > 1:
        words = "its rates were {c}: give --rates {c}"
        yield Fault(words, lambda case, *c: case.replace(rates=c), FACTORS, constants=len(case.x0))


def _payoffs(words: str, edit: Edit, grid: np.ndarray | None = None) -> Fault:
    return Fault(words, lambda case, *c: with_tables(case, edit(tables(case), *c)), grid)


def _of_payoffs(one_population: bool) -> Iterator[Fault]:
    def transposed(u: Array, players: list[int]) -> Array:
        u = u.copy()
        if u.ndim == 5 and u.shape[1] == u.shape[2]:  # elsewhere it could not go unnoticed
            u[players] = u[players].swapaxes(1, 2)
        return u

    def reshaped(u: Array) -> Array:
        return np.stack([u[0], u[1].swapaxes(0, 1).reshape(u[1].shape), *u[2:]])

    def third_uniform(u: Array) -> Array:
        return np.stack([own if k == 2 else own.mean(2, keepdims=True) + 0 * own for k, own in enumerate(u)])

    if one_population:
        yield _payoffs("the matrix were transposed", lambda u: transposed(u, [0]))
    else:
        yield _payoffs("player 2's matrix were transposed", lambda u: transposed(u, [1]))
        yield _payoffs("player 1's matrix were transposed", lambda u: transposed(u, [0]))
        yield _payoffs("both matrices were transposed", lambda u: transposed(u, [0, 1]))
        yield _payoffs("the players' payoffs were swapped", lambda u: u[::-1])
        yield _payoffs("the players were swapped", lambda u: transposed(u[::-1], [0, 1]))
        yield _payoffs("every player had player 1's payoffs", lambda u: u[[0] * len(u)])
        yield _payoffs("player 2's payoffs were minus player 1's", lambda u: np.stack([u[0], -u[0], *u[2:]]))
        yield _payoffs("player 2's matrix were stored transposed, and then reshaped", reshaped)
        yield _payoffs("player 3 always mixed uniformly", third_uniform)
    yield _payoffs("the payoffs had the opposite sign", np.negative)
    yield _payoffs("payoffs lost their sign", np.abs)
    yield _payoffs("negative payoffs were 0", lambda u: np.maximum(u, 0))
    yield _payoffs("payoffs were truncated to integers", np.trunc)
    yield _payoffs("payoffs were rounded to integers", np.rint)
    yield _payoffs("payoffs were rounded to float16", lambda u: u.astype(np.float16).astype(float))


def _of_parameters(case: Case) -> dict[str, list[Fault]]:
    def rates(words: str, edit: Edit, grid: np.ndarray | None = None) -> Fault:
        def change(case: Case, *c: float) -> Case:
            return case.replace(rates=edit(np.reshape(case.rates, (-1, 1, 1)).astype(float), *c))

        return Fault(words, change, grid)

    def motion(name: str, words: str, edit: Edit, grid: np.ndarray | None = None) -> Fault:
        def change(case: Case, *c: float) -> Case:
            parts = getattr(case, name)
            return case.replace(**{name: parts and tuple(edit(p, rule, *c) for p, rule in zip(parts, case.rules))})

        return Fault(f"the initial {name} {words}", change, grid)

    def order(words: str, edit: Callable[[int], int]) -> Fault:
        return Fault(f"the order were {words}", lambda case: case.replace(order=max(edit(case.order), 1)))

    def friction(words: str, edit: Edit, grid: np.ndarray | None = None) -> Fault:
        def change(case: Case, *c: float) -> Case:  # unchecked, since it may be negative
            return rebuilt(case, dynamics=rebuilt(case.dynamics, friction=edit(np.asarray(case.friction), *c)))

        return Fault(f"friction {words}", change, grid)

    def power(words: str, edit: Edit) -> Fault:
        return Fault(f"the power were {words}", lambda case: case.replace(kernel=PowerKernel(edit(case.kernel.p))))

    def factorials(jet: Array) -> Array:
        return np.cumprod(np.arange(1.0, len(jet) + 1))[:, None, None, None]

    def of_any_motion(name: str) -> list[Fault]:
        return [
            motion(name, "were ignored", lambda part, _: 0 * part),
            motion(name, "had the opposite sign", lambda part, _: -part),
            motion(name, "were multiplied by {c}", lambda part, _, c: c * part, FACTORS),
        ]

    derivatives = partial(motion, "derivatives")
    words = "the payoffs were multiplied by the factorial of the order"
    return {
        "order": [
            order("always 1", lambda n: 1),
            order("one too high", lambda n: n + 1),
            order("one too low", lambda n: n - 1),
            order("at most 2", lambda n: min(n, 2)),
            order("at most 3", lambda n: min(n, 3)),
            Fault(words, lambda case: with_tables(case, tables(case) * factorial(case.order))),
        ],
        "rates": [
            rates("the rates were ignored", lambda rates: rates**0),
            rates("the rates were applied twice", lambda rates: rates**2),
            rates("the rates were temperatures, 1/rate", lambda rates: 1 / rates),
            rates("every player had player 1's rate", lambda rates: rates[[0] * len(rates)]),
            rates("each player had the previous player's rate", lambda rates: np.roll(rates, 1, axis=0)),
            rates("the rates were in reverse order", lambda rates: rates[::-1]),
            rates("the rates were multiplied by {c}", lambda rates, c: c * rates, FACTORS),
        ],
        "derivatives": [
            derivatives("were not multiplied by the rate", lambda jet, rule: jet / rule.rates),
            derivatives("were in reverse order", lambda jet, _: jet[::-1]),
            derivatives("after the first were ignored", lambda jet, _: jet * (factorials(jet) == 1)),
            derivatives("were multiplied by the factorials of their orders", lambda jet, _: jet * factorials(jet)),
            derivatives("were divided by the factorials of their orders", lambda jet, _: jet / factorials(jet)),
            *of_any_motion("derivatives"),
        ],
        "velocity": of_any_motion("velocity"),
        "friction": [
            friction("were ignored", lambda eta: 0.0 * eta),
            friction("had the opposite sign", lambda eta: -1.0 * eta),
            friction("were squared", lambda eta: eta**2.0),
            friction("were multiplied by {c}", lambda eta, c: c * eta, FACTORS),
        ],
        "power": [
            power("always 2", lambda p: 0 * p + 2),
            power("always 1", lambda p: 0 * p + 1),
            power("one too high", lambda p: p + 1),
        ],
    }


@dataclass(frozen=True, eq=False)
class _UniformMutation(Dynamics):
    rate: float

    def field(self, t: Array, u: Array, x: Array) -> Array:
        return x * (u - x @ u) + self.rate * (1 / len(x) - x)


class _UnweightedMean(Dynamics):
    def field(self, t: Array, u: Array, x: Array) -> Array:
        return x * (u - u.mean())


def _other_dynamics(case: Case, takes_times: bool, recorded: bool) -> Iterator[Fault]:
    def under(dynamics: Dynamics, case: Case) -> Case:
        if dynamics.discrete and (case.times % 1).any():  # a step for each row
            case = at_times(case, range(len(case.times)))
        return case.replace(dynamics=dynamics)

    def spelt(text: str, grid: np.ndarray | None = None, words: str = "") -> Fault:
        words = words or f"its dynamics were {text.partition(':')[0]}: give --dynamics {text}"
        return Fault(words, lambda case, *c: under(named(text.format(c=c and float(c[0]))), case), grid, is_slip=False)

    def shifted(name: str, words: str, edit: Edit) -> Fault:
        def change(case: Case, c: float) -> Case:
            return under(named(name), with_tables(case, edit(tables(case)) + c))

        words = f"its dynamics were {name}, with {words}: drop that, and give --dynamics {name}"
        return Fault(words, change, FACTORS, is_slip=False)

    rates = case.dynamics.parameters.get("rates", 1) if isinstance(case.dynamics, Dynamics) else 1
    for n in range(1, 7) if recorded else ():
        ordered = with_parameters(named("higher-order"), {"order": n, "rates": rates})
        words = f"its order were {n}: give --order {n}"
        if not isinstance(case.dynamics, type(ordered)):
            words = f"its dynamics were the replicator's, of order {n}: give --dynamics higher-order:order={n}"
        yield Fault(words, partial(under, ordered))
    for p in (2, 1, 3) if takes_times else ():
        text, words = f"inertial:kernel=power:{p}", f"its dynamics were inertial, with power {p}: give --power {p}"
        yield spelt(text, None, words * recorded)
        yield spelt(text + ",friction={c}", FACTORS, (words + " --friction {c}") * recorded)
    for name, kind in BUILT_IN.items():
        if name not in ("higher-order", "inertial", "regularised", "discrete-scheme"):
            fitted = next((f.name for f in dataclasses.fields(kind) if f.type == Operand), None)  # type: ignore[arg-type]
            grid = SMALL if fitted == "mutation" else FACTORS
            yield spelt(f"{name}:{fitted.removesuffix('_size')}={{c}}", grid) if fitted else spelt(name)
            if kind.needs_positive_payoffs and not fitted and not isinstance(case.dynamics, kind):
                yield shifted(name, "negative payoffs shifted up to 0, and {c} added", lambda u: u - min(u.min(), 0))
                yield shifted(name, "the least payoff shifted to {c}", lambda u: u - u.min())
    yield from (spelt(f"regularised:kernel={kernel}") for kernel in ("euclidean", "log-barrier"))
    yield from (spelt(f"higher-order:order={n}") for n in (2, 3) if takes_times and not recorded)
    yield Fault("there were uniform mutation at rate {c}", lambda case, c: under(_UniformMutation(c), case), SMALL)
    yield Fault("the mean payoff were not weighted by the shares", partial(under, _UnweightedMean()))


def _evenly_spaced(case: Case) -> Case:
    return at_times(case, np.linspace(0, case.times.max(), len(case.times)))


def _aliased(x: np.ndarray, case: Case) -> np.ndarray:
    """The first row may be a copy."""
    last = x[:, -1:] + 0 * x
    return np.stack([last, np.hstack([x[:, :1], last[:, 1:]])])


def _floored(case: Case, c: float) -> Case:
    return case.replace(x0=normalised(case, np.maximum(np.concatenate(case.x0), c)))


def _floors(x: np.ndarray, case: Case, c: float) -> np.ndarray:
    """On the start, on every step, or on the rows alone."""
    lifted = right_answer(_floored(case, c))
    floors = [np.concatenate(normalised(case, np.maximum(each, c))) for each in (x, lifted)]
    return np.stack([np.hstack([x[:, :1], lifted[:, 1:]]), *floors])


def _or_zero(x: np.ndarray, where: np.ndarray) -> np.ndarray:
    return np.stack([x, np.where(where, 0, x)])
