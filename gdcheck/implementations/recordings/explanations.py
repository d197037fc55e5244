"""What else a recording fits, when it does not fit the dynamics that it was said to follow."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdcheck import limits
from gdcheck.dynamics.higher_order import HigherOrder
from gdcheck.dynamics.inertial import Inertial
from gdcheck.dynamics.kernels import PowerKernel
from gdcheck.games.game import Game
from gdcheck.implementations.allowance import OURS
from gdcheck.implementations.recordings.fitting import gauss_newton
from gdcheck.implementations.recordings.tracking import track
from gdcheck.implementations.recordings.uncertainty import Tolerance
from gdcheck.studies.orbit_csv import Recording
from gdcheck.studies.setup import Setup, listed, pace

ORDERS = range(1, 7)


def explain(setup: Setup, recording: Recording, tolerance: Tolerance, wrong_row: int) -> str | None:
    """The first guess under which no row is wrong, and rows are still decided from the wrong one on."""

    def fits(other: Setup, rows: Recording = recording, within: Tolerance = tolerance, moving: bool = False) -> bool:
        if other.case().order * sum(other.game.shape) > limits.TRACKED_VALUES:
            return False
        tracker = track(other, rows, within, moving)
        return not tracker.miss and bool(np.isfinite(tracker.allowances[wrong_row:]).any())

    if wrong_row and fits(setup, recording.rows(np.arange(len(recording.times)) != wrong_row)):
        return f"Without line {recording.lines[wrong_row]}, the recording fits."
    for words, other in _mistakes(setup, recording):
        if fits(other):
            return f"The recording fits {words}."
    if setup.case().order > 1 and fits(setup, moving=True):
        option = "--velocity" if isinstance(setup.dynamics, Inertial) else "--derivatives"
        return f"The recording fits if it starts with another motion: see {option}."
    if tolerance.relative < 1e-3 and fits(setup, within=Tolerance(1e-3, max(tolerance.absolute, 1e-6))):
        return "The recording fits with --tolerance 1e-3, the default of MATLAB's ode45 and of SciPy's solve_ivp."
    return None


def _mistakes(setup: Setup, recording: Recording) -> Iterator[tuple[str, Setup]]:
    game, rates = setup.game, getattr(setup.dynamics, "rates", 1)
    others: list[HigherOrder | Inertial] = [HigherOrder(n, rates) for n in ORDERS]
    others += [Inertial(PowerKernel(p), getattr(setup.dynamics, "friction", 0)) for p in (2, 1)]
    for dynamics in others:
        if (other := Setup(game, dynamics, setup.x0)).name != setup.name:
            yield other.name, other
    if len(game.shape) == 2 and len(set(game.shape)) == 1:
        a, b = game.payoffs
        for words, tables in {
            "both players' tables transposed": [a.T, b.T],
            "player 2's table transposed": [a, b.T],
            "player 1's table transposed": [a.T, b],
            "the players swapped": [b.T, a.T],
        }.items():
            yield f"the game with {words}", replace(setup, game=Game(np.array(tables)))
    yield "the game with its payoffs negated", replace(setup, game=Game(-game.payoffs))
    if isinstance(setup.dynamics, HigherOrder) and (fitted := _fitted_rates(setup, recording)) is not None:
        dynamics = HigherOrder(setup.dynamics.order, tuple(fitted))
        yield f"order {dynamics.order} at rates {listed(fitted)}", replace(setup, dynamics=dynamics)


def _fitted_rates(setup: Setup, recording: Recording) -> np.ndarray | None:
    """From the early rows, before errors have grown."""
    case = setup.case()
    t = recording.times - recording.times[0]
    rows = np.unique(np.linspace(0, max(t.searchsorted(3 / pace(case)) - 1, 1), 30).astype(int).clip(0, len(t) - 1))
    case = case.replace(x0=tuple(np.maximum(x[0], 0)[:, None, None] for x in recording.shares), times=t[rows, None])
    shares, given = np.hstack(recording.shares)[rows].T[..., None], np.ravel(case.rates)

    def misfit(logs: np.ndarray) -> np.ndarray:
        rates = tuple(given[:, None, None] * np.exp(logs.clip(-7, 7))[:, None])
        orbit = OURS(case.replace(dynamics=HigherOrder(case.order, rates)), shares_only=True)
        return (np.concatenate(orbit.x) - shares).reshape(-1, logs.shape[1])

    fit = gauss_newton(misfit, 0.0 * given, 1.0 + 0 * given)
    return None if fit is None else given * np.exp(fit[0].clip(-7, 7))
