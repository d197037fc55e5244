"""Known mistakes, each as the answer that a program with it would give. Some have a constant c to fit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import factorial
from typing import Any

import numpy as np

from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.dynamics.payoffs import payoff_vector
from gdcheck.implementations.allowance import right_answer, stacked
from gdcheck.implementations.problems import with_payoffs
from gdcheck.implementations.protocol import Target
from gdcheck.maths import Array, dot
from gdcheck.orbits.case import Case

FACTORS = np.geomspace(1 / 16, 16, 17)
SMALL = np.geomspace(1e-15, 1, 16)
BOUNDS = np.geomspace(1 / 4, 2**14, 17)


@dataclass(frozen=True)
class Mistake:
    words: str  # completes "behaves as if", and may hold {c}
    change: Callable[[Case, float], Case] = lambda case, c: case
    grid: np.ndarray | None = None  # where to look for c
    after: Callable[[np.ndarray, Case, float], np.ndarray] = lambda answer, case, c: answer

    def answer(self, case: Case, c: float, field: bool) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.after(right_answer(self.change(case, c), field), case, c)


def mistakes(target: Target) -> Iterator[Mistake]:
    """The plainest come first, since the first that fits is named."""
    yield from _of_inertia(target) if target.family == "inertial" else _of_learning(target)
    yield from _of_payoffs(target)
    if target.is_field:
        yield Mistake("time were scaled by {c}", grid=FACTORS, after=lambda answer, case, c: c * answer)
    else:
        yield Mistake("the output times were evenly spaced", lambda case, c: case.replace(times=_even(case.times)))
        yield Mistake(
            "each row held the shares of the row before", after=lambda x, *_: np.hstack([x[:, :1], x[:, :-1]])
        )
        yield Mistake("time were scaled by {c}", lambda case, c: case.replace(times=c * case.times), FACTORS)
    yield from _with_constants(target)
    yield _payoffs("the payoffs were multiplied by {c}", lambda u, c: c * u, FACTORS)
    yield _payoffs("payoffs were clipped to lie between -{c} and {c}", lambda u, c: u.clip(-c, c), BOUNDS)
    yield Mistake("the initial shares had a floor of {c}", _floored, SMALL)
    yield Mistake("the shares that it returns had a floor of {c}", grid=SMALL, after=_floor_on_output)
    if target.family != "inertial":
        yield _response("there were uniform mutation at rate {c}", lambda u, x, c: u + c / len(x) / x, SMALL[:-1])


def _payoffs(words: str, change: Callable[[Array, float], Array], grid: np.ndarray | None = None) -> Mistake:
    return Mistake(words, lambda case, c: with_payoffs(case, lambda u: change(u, c)), grid)


def _of_payoffs(target: Target) -> Iterator[Mistake]:
    def transposed(u: Array, players: list[int]) -> Array:
        u = u.copy()
        if u.ndim == 5 and u.shape[1] == u.shape[2]:  # elsewhere it could not go unnoticed
            u[players] = u[players].swapaxes(1, 2)
        return u

    if target.one_population:
        yield _payoffs("the matrix were transposed", lambda u, c: transposed(u, [0]))
    else:
        yield _payoffs("player 2's matrix were transposed", lambda u, c: transposed(u, [1]))
        yield _payoffs("player 1's matrix were transposed", lambda u, c: transposed(u, [0]))
        yield _payoffs("both matrices were transposed", lambda u, c: transposed(u, [0, 1]))
        yield _payoffs("the players' payoffs were swapped", lambda u, c: u[::-1])
        yield _payoffs("every player had player 1's payoffs", lambda u, c: u[[0] * len(u)])
        yield _payoffs("player 2's payoffs were minus player 1's", lambda u, c: np.stack([u[0], -u[0], *u[2:]]))
        yield _payoffs("player 2's matrix were stored transposed, and then reshaped", _reshaped)
        yield _payoffs("player 3 always mixed uniformly", lambda u, c: u.mean(3, keepdims=True) + _own_part(u))
    yield _payoffs("the payoffs had the opposite sign", lambda u, c: -u)
    yield _payoffs("payoffs lost their sign", lambda u, c: np.abs(u))
    yield _payoffs("negative payoffs were 0", lambda u, c: np.maximum(u, 0))
    yield _payoffs("payoffs were truncated to integers", lambda u, c: np.trunc(u))
    yield _payoffs("payoffs were rounded to integers", lambda u, c: np.rint(u))
    yield _payoffs("payoffs were rounded to float16", lambda u, c: u.astype(np.float16).astype(float))


def _reshaped(u: Array, c: float) -> Array:
    return np.stack([u[0], u[1].swapaxes(0, 1).reshape(u[1].shape), *u[2:]])


def _own_part(u: Array) -> Array:
    """What player 3's own payoffs lose when they are averaged over that player's actions."""
    return (u - u.mean(3, keepdims=True)) * (np.arange(len(u)) == 2).reshape(-1, *[1] * (u.ndim - 1))


def _rates(words: str, change: Callable[[Array, float], Array], grid: np.ndarray | None = None) -> Mistake:
    def changed(case: Case, c: float) -> Case:
        return case.replace(dynamics=HigherOrder(case.order, change(np.array(case.rates), c)))

    return Mistake(words, changed, grid)


def _derivatives(words: str, change: Callable[[Array, Array, float], Array], grid: np.ndarray | None = None) -> Mistake:
    def changed(case: Case, c: float) -> Case:
        parts = case.derivatives and tuple(change(d, rate, c) for d, rate in zip(case.derivatives, case.rates))
        return case.replace(derivatives=parts)

    return Mistake(words, changed, grid)


def _order(words: str, change: Callable[[int], int]) -> Mistake:
    def changed(case: Case, c: float) -> Case:
        n, given = max(change(case.order), 1), case.derivatives or [0 * x[None] for x in case.x0]
        parts = tuple(np.concatenate([d, *[0 * d[:1]] * n])[: n - 1] for d in given) if n > 1 else None
        return case.replace(dynamics=HigherOrder(n, case.dynamics.rates), derivatives=parts)

    return Mistake(words, changed)


def _response(words: str, response: Callable[[Array, Array, float], Array], grid: np.ndarray | None = None) -> Mistake:
    def changed(case: Case, c: float) -> Case:
        return _floored(case, 1e-14).replace(dynamics=replace(case.dynamics, response=lambda u, x: response(u, x, c)))

    return Mistake(words, changed, grid)


def _of_learning(target: Target) -> Iterator[Mistake]:
    def factorials(d: Array) -> Array:
        return np.cumprod(np.arange(1.0, len(d) + 1))[:, None, None, None]

    if "rates" in target.keywords:
        yield _rates("the rates were ignored", lambda rates, c: rates**0)
        yield _rates("the rates were applied twice", lambda rates, c: rates**2)
        yield _rates("the rates were temperatures, 1/rate", lambda rates, c: 1 / rates)
        yield _rates("every player had player 1's rate", lambda rates, c: rates[[0] * len(rates)])
        yield _rates("each player had the previous player's rate", lambda rates, c: np.roll(rates, 1, axis=0))
        yield _rates("the rates were in reverse order", lambda rates, c: rates[::-1])
    if "derivatives" in target.keywords:
        yield _derivatives("the initial derivatives were ignored", lambda d, rate, c: 0 * d)
        yield _derivatives("the initial derivatives had the opposite sign", lambda d, rate, c: -d)
        yield _derivatives("the initial derivatives were not multiplied by the rate", lambda d, rate, c: d / rate)
        yield _derivatives("the initial derivatives were in reverse order", lambda d, rate, c: d[::-1])
        yield _derivatives("only the first initial derivative were used", lambda d, rate, c: d * (factorials(d) == 1))
        yield _derivatives(
            "the r-th initial derivative were multiplied by the factorial of r", lambda d, rate, c: d * factorials(d)
        )
        yield _derivatives(
            "the r-th initial derivative were divided by the factorial of r", lambda d, rate, c: d / factorials(d)
        )
    if "order" in target.keywords:
        yield _order("the order were always 1", lambda n: 1)
        yield _order("the order were one too high", lambda n: n + 1)
        yield _order("the order were one too low", lambda n: n - 1)
        yield _order("the order were at most 2", lambda n: min(n, 2))
        yield _order("the order were at most 3", lambda n: min(n, 3))
        words = "the payoffs were multiplied by the factorial of the order"
        yield Mistake(words, lambda case, c: with_payoffs(case, lambda u: u * factorial(case.order)))
    if target.is_field:
        yield Mistake("the mean payoff were not weighted by the shares", after=_plain_mean)
    yield _response("the growth rates were divided by the mean payoff", lambda u, x, c: u / dot(x, u))


def _inertial(words: str, grid: np.ndarray | None = None, **changes: Callable[[Any, float], Any]) -> Mistake:
    def changed(case: Case, c: float) -> Case:
        given = {"power": case.kernels[0].p, "friction": case.frictions[0], "velocity": case.velocity}
        given |= {name: change(given[name], c) for name, change in changes.items()}
        dynamics = Inertial(PowerKernel(given["power"]))
        vars(dynamics)["friction"] = given["friction"]  # it may be negative
        return case.replace(dynamics=dynamics, velocity=given["velocity"])

    return Mistake(words, changed, grid)


def _of_inertia(target: Target) -> Iterator[Mistake]:
    if "friction" in target.keywords:
        yield _inertial("friction were ignored", friction=lambda eta, c: 0 * eta)
        yield _inertial("friction had the opposite sign", friction=lambda eta, c: -eta)
        yield _inertial("friction were squared", friction=lambda eta, c: eta**2)
    if "velocity" in target.keywords:
        yield _inertial("the initial velocity were ignored", velocity=lambda v, c: None)
        yield _inertial("the initial velocity had the opposite sign", velocity=lambda v, c: tuple(-part for part in v))
    if "power" in target.keywords:
        yield _inertial("the power were always 2", power=lambda p, c: 0 * p + 2)
        yield _inertial("the power were always 1", power=lambda p, c: 0 * p + 1)
        yield _inertial("the power were one too high", power=lambda p, c: p + 1)


def _with_constants(target: Target) -> Iterator[Mistake]:
    if "rates" in target.keywords:
        yield _rates("the rates were multiplied by {c}", lambda rates, c: c * rates, FACTORS)
    if "derivatives" in target.keywords:
        yield _derivatives("the initial derivatives were multiplied by {c}", lambda d, rate, c: c * d, FACTORS)
    if "friction" in target.keywords:
        yield _inertial("friction were multiplied by {c}", FACTORS, friction=lambda eta, c: c * eta)
    if "velocity" in target.keywords:
        words = "the initial velocity were multiplied by {c}"
        yield _inertial(words, FACTORS, velocity=lambda v, c: tuple(c * part for part in v))


def _even(times: Array) -> Array:
    return np.linspace(0, times[-1], len(times))


def _floored(case: Case, c: float) -> Case:
    return case.replace(x0=tuple(np.maximum(x, c) / np.maximum(x, c).sum(axis=0) for x in case.x0))


def _floor_on_output(answer: np.ndarray, case: Case, c: float) -> np.ndarray:
    parts = np.split(np.maximum(answer, c), np.cumsum(case.sizes)[:-1])
    return np.concatenate([x / x.sum(axis=0) for x in parts])


def _plain_mean(_: np.ndarray, case: Case, c: float) -> np.ndarray:
    payoffs = [payoff_vector(case.payoffs, k, case.x0) for k in case.players]
    return stacked([rate * x * (u - u.mean(axis=0)) for rate, x, u in zip(case.rates, case.x0, payoffs)])
