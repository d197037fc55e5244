"""Finding out how a target wants to be called, by trying each reading on easy games."""

from dataclasses import replace

import numpy as np

from gdcheck.errors import InputError
from gdcheck.implementations.calling.protocol import Target
from gdcheck.implementations.calling.signatures import in_words
from gdcheck.implementations.runner import Outcome, Runner

SIZES = (3, 2, 4)
ADAPTER = """An adapter like this one always fits:

    def adapter(payoffs, x0, times):  # payoffs[k][a1][a2] and x0[k] are player k's
        xs, ys = ...                  # call your code here
        return [xs, ys]               # for each player, a row of shares for each time

For one population, take (matrix, x0, times) and return one array. For a field or a step, leave out the times."""


def trial(runner: Runner, target: Target, actions: int = 3) -> Outcome:
    """With 2 players and 5 times, no two forms' answers look alike."""
    matrix, x = (4 + np.arange(actions**2).reshape(actions, -1) ** 2 % 7) / 8, np.arange(2.0, actions + 2)
    other, y = (matrix.T, x) if target.one_population else (matrix[::-1] ** 2, x[::-1] ** 2)
    runner.target = target
    return runner([matrix, other], [x / x.sum(), y / y.sum()], np.arange(5) / (1 if target.discrete else 16))


def recognised(runner: Runner, readings: list[Target], is_stated: bool) -> tuple[Target, Outcome]:
    """The first whose answer lies on the simplex or along it; or else the first that answers, or declines."""
    tried: list[tuple[Target, Outcome]] = []
    for actions in SIZES:
        for target in readings if not any(seen.values or seen.status == "hung" for _, seen in tried) else ():
            tried.append((target, outcome := trial(runner, target, actions)))
            if _is_sane(target, outcome) or outcome.status == "hung":
                break

    def rank(target: Target, outcome: Outcome) -> tuple[bool, ...]:
        declines = outcome.status == "declined" and outcome.seconds > 0  # itself, and not we for it
        return _is_sane(target, outcome), bool(outcome.values), "is transposed" in outcome.message, declines

    target, outcome = max(tried, key=lambda pair: rank(*pair))
    if "is transposed" in outcome.message:
        raise InputError(f"{target.name} ({in_words(target)}) {outcome.message}")
    if not (is_stated or any(rank(target, outcome))):
        tries = {in_words(target): outcome for target, outcome in reversed(tried) if outcome.seconds}
        lines = [f"  {words}: {outcome.status}: {outcome.message}" for words, outcome in reversed(tries.items())]
        advice = f"It printed: {outcome.output.strip()[-300:] or 'nothing'}" if target.command else ADAPTER
        raise InputError("\n".join([f"{target.name} answers in no form that was tried (see --form):", *lines, advice]))
    return replace(target, startup=max(seen.seconds * (seen.status != "hung") for _, seen in tried)), outcome


def _is_sane(target: Target, outcome: Outcome) -> bool:
    sums = np.array([part.sum(axis=-1) for part in outcome.values or [np.full(1, np.nan)]])
    return np.allclose(sums, 1, atol=0.02) or (not target.takes_times and np.allclose(sums, 0, atol=1e-3))
