"""From what the user typed to descriptions of targets. The user's code runs in a child process only."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from gdcheck.errors import InputError
from gdcheck.implementations.keeper import CANNOT_RUN
from gdcheck.implementations.protocol import FORMS, HIGHER_ORDER, INERTIAL, KEYWORDS, Target
from gdcheck.implementations.runner import CALL_SECONDS, Outcome, Runner
from gdcheck.implementations.signatures import readings

_HERE = "gdcheck.implementations"
BUNDLED = {
    "scipy": [
        Target("scipy (higher order)", f"{_HERE}.reference:higher_order", keywords=HIGHER_ORDER),
        Target("scipy (inertial)", f"{_HERE}.reference:inertial", keywords=INERTIAL),
    ],
    "nashpy": [
        Target("nashpy (two players)", f"{_HERE}.adapters.nashpy:two_players", players=2),
        Target("nashpy (one population)", f"{_HERE}.adapters.nashpy:one_population", form="one-population-orbit"),
    ],
    "open_spiel": [
        Target(name, f"{_HERE}.adapters.open_spiel:{function}", form=form, arguments=("payoffs", "x0"))
        for name, function, form in [
            ("open_spiel (many populations)", "many_populations", "field"),
            ("open_spiel (one population)", "one_population", "one-population-field"),
        ]
    ],
    "egttools": [
        Target(
            "egttools",
            "egttools.analytical:replicator_equation",
            form="one-population-field",
            arguments=("x0", "payoffs"),
        )
    ],
}


def open_targets(
    spec: str | None = None,
    command: str | None = None,
    *,
    form: str | None = None,
    keywords: Sequence[str] | None = None,
    seconds: float | None = None,
) -> list[Target]:
    """The targets that a bundled name, FILE.py:NAME, MODULE:NAME or a command line stands for.

    `form` (one of FORMS) and `keywords` override what would be recognised. The first call, which may have to
    compile, gets twice `seconds`.
    """
    if (spec is None) == (command is None):
        raise InputError("give either a target or a command")
    _require_known(form, keywords or ())
    if spec in BUNDLED:
        if form or keywords is not None:
            raise InputError(f"the form and keywords of {spec} are fixed")
        if not find_spec(spec):
            raise InputError(f"{spec} is not installed: pip install 'gdcheck[{spec}]'")
        return list(BUNDLED[spec])
    opener = _open_command if spec is None else _open_function
    return [opener(spec or command or "", form, keywords, 2 * (seconds or CALL_SECONDS))]


def described(form: str | None, keywords: Sequence[str]) -> Target:
    """A kind of target, with no code behind it."""
    _require_known(form, keywords)
    return _checked(Target("the target", form=form or "orbit", keywords=tuple(keywords)))


def _require_known(form: object, keywords: Sequence[object]) -> None:
    if form is not None and form not in FORMS:
        raise InputError(f"unknown form {form!r}: choose from {', '.join(FORMS)}")
    if unknown := [name for name in keywords if name not in KEYWORDS]:
        raise InputError(f"unknown keyword {unknown[0]!r}: choose from {', '.join(KEYWORDS)}")


def _checked(target: Target) -> Target:
    if target.family == "inertial" and set(target.keywords) & set(HIGHER_ORDER):
        raise InputError(
            f"{target.name} has keywords of both families ({', '.join(target.keywords)}): say which to use"
        )
    if target.is_field and set(target.keywords) - {"rates"}:
        raise InputError(f"{target.name} is a vector field, which is first order: its only keyword can be rates")
    return target


def _trial(runner: Runner) -> Outcome:
    """An easy case that suits every form. With 2 players, 3 actions and 4 times, no two forms' answers look alike."""
    matrix = np.array([[1, 0.5, 0], [0, 1, 0.5], [0.25, 0, 1]])
    return runner([matrix, matrix.T], [[0.5, 0.25, 0.25]] * 2, np.arange(4) / 8)


def _open_function(spec: str, form: str | None, keywords: Sequence[str] | None, seconds: float) -> Target:
    where, _, name = spec.rpartition(":")
    if not where or not name:
        raise InputError(f"unknown target {spec!r}: use FILE.py:NAME, MODULE:NAME or one of {', '.join(BUNDLED)}")
    if where.endswith(".py"):
        path = Path(where).expanduser()
        if not path.is_file():
            raise InputError(f"{where}: no such file")
        where = str(path.resolve())
    with Runner(Target(spec, f"{where}:{name}", directory=str(Path.cwd())), seconds) as runner:
        parameters = runner.start()
        candidates = readings(runner.target, parameters, form, keywords)
        if len(candidates) == 1:
            return _checked(candidates[0])
        for runner.target in candidates:
            outcome = _trial(runner)
            if outcome.status in ("ok", "mutated"):
                return _checked(replace(runner.target, startup=outcome.seconds))
            if outcome.status == "hung":
                break
    if not form and parameters[0][1] == "VAR_POSITIONAL":
        raise InputError(f"{spec} has no signature and answers in no known form: state one of {', '.join(FORMS)}")
    return _checked(candidates[0])  # its failures are findings, not bad input


def _open_command(command: str, form: str | None, keywords: Sequence[str] | None, seconds: float) -> Target:
    try:
        argv = tuple(shlex.split(command))
    except ValueError as error:
        raise InputError(f"command {command!r}: {error}") from None
    if not argv:
        raise InputError("the command is empty")
    target = Target(command, "", argv, form or "orbit", tuple(keywords or ()), directory=str(Path.cwd()))
    with Runner(_checked(target), seconds) as runner:
        outcome = _trial(runner)
    if (outcome.status, outcome.message) == ("died", f"exit status {CANNOT_RUN}"):
        raise InputError(f"cannot run the command: {' '.join(outcome.output.split()) or command}")
    if keywords is None:
        keywords = outcome.reply.get("keywords", [])
        if not isinstance(keywords, list):
            raise InputError(f'{command}: "keywords" in its reply must be a list, not {keywords!r}')
        _require_known(None, keywords)
    startup = 0.0 if outcome.status == "hung" else outcome.seconds
    return _checked(replace(target, keywords=tuple(keywords), startup=startup))
