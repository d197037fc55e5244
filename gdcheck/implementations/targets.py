"""From what the user typed to descriptions of targets. The user's code runs in a child process only."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from gdcheck.dynamics.interface import Dynamics
from gdcheck.errors import InputError
from gdcheck.implementations.adapters import BUNDLED, package_of
from gdcheck.implementations.calling.child import CANNOT_RUN
from gdcheck.implementations.calling.protocol import FORMS, HIGHER_ORDER, INERTIAL, KEYWORDS, Parameter, Target
from gdcheck.implementations.calling.signatures import readings
from gdcheck.implementations.calling.trials import ADAPTER, SIZES, recognised, trial
from gdcheck.implementations.checks.requests import intended_dynamics
from gdcheck.implementations.checks.truth import remembers
from gdcheck.implementations.runner import CALL_SECONDS, Runner

FIRST_CALL = 12  # times the limit of a call, since it may have to compile


def open_targets(
    spec: str | None = None,
    command: str | None = None,
    *,
    form: str | None = None,
    keywords: Sequence[str] | None = None,
    dynamics: Dynamics | str | None = None,
    seconds: float | None = None,
) -> list[Target]:
    """The targets that a bundled name, FILE.py:NAME, MODULE:NAME or a command line stands for.

    `form` (one of FORMS) and `keywords` override what would be recognised, and `dynamics` is what they should solve.
    """
    if os.name != "posix":
        raise InputError("testing another implementation needs Linux, macOS or WSL")
    if (spec is None) == (command is None):
        raise InputError("give either a target or a command")
    target = replace(described(form, keywords or (), dynamics), name=spec or command or "", directory=str(Path.cwd()))
    if spec and spec in BUNDLED:
        if form or keywords is not None:
            raise InputError(f"the form and keywords of {spec} are fixed")
        return _bundled(spec, target)
    opener = _open_command if spec is None else _open_function
    return [_checked(opener(target, bool(form), keywords is None and dynamics is None, seconds or CALL_SECONDS))]


def described(form: str | None, keywords: Sequence[str], dynamics: Dynamics | str | None = None) -> Target:
    """A kind of target, with no code behind it."""
    if form is not None and form not in FORMS:
        raise InputError(f"unknown form {form!r}: choose from {', '.join(FORMS)}")
    target = Target("the target", form=form or "orbit", keywords=tuple(keywords), dynamics=dynamics)
    if intended_dynamics(target).discrete:
        return _checked(replace(target, form=target.form.replace("field", "step"), discrete=True))
    if target.form.endswith("step"):
        raise InputError(f"the form {form} is that of a map: say which with --dynamics, such as discrete-replicator")
    return _checked(target)


def _checked(target: Target) -> Target:
    name, keywords = target.name, target.keywords
    if unknown := [keyword for keyword in keywords if keyword not in KEYWORDS]:
        raise InputError(f"unknown keyword {unknown[0]!r}: choose from {', '.join(KEYWORDS)}")
    if keywords and target.dynamics is not None:
        raise InputError("--keywords vary the parameters of the dynamics, and --dynamics fixes them: give only one")
    if set(keywords) & set(INERTIAL) and set(keywords) & set(HIGHER_ORDER):
        raise InputError(
            f"{name} has keywords of higher order and of inertial dynamics ({', '.join(keywords)}): "
            "choose with --keywords"
        )
    if not target.takes_times and (set(keywords) - {"rates"} or intended_dynamics(target).order > 1):
        raise InputError(f"{name} is a vector field or a step, which is first order: its only keyword can be rates")
    if target.form.endswith("step") and target.source and remembers(intended_dynamics(target), "t" in target.roles):
        raise InputError(f"{name} takes one step from the shares, and these dynamics depend on more: test whole orbits")
    return target


def _with_constants(target: Target, names: Sequence[str]) -> Target:
    """It is passed those parameters of its dynamics that it names."""
    given = {} if target.dynamics is None else intended_dynamics(target).parameters
    values = {name: np.ravel(given.get(name, given.get(f"{name}_size", ""))).tolist() for name in names}
    return replace(
        target, constants=tuple((n, v[0]) for n, v in values.items() if len(v) == 1 and isinstance(v[0], int | float))
    )


def _bundled(spec: str, asked: Target) -> list[Target]:
    """With dynamics, the package's adapter for those."""
    if not find_spec(package := package_of(spec)):
        raise InputError(f"{package} is not installed: pip install 'gdcheck[{package}]'")
    names, found = [name for name in BUNDLED if package_of(name) == package], BUNDLED[spec]
    if asked.dynamics is not None:
        kind = type(intended_dynamics(asked))
        suited = [[each for each in BUNDLED[name] if type(intended_dynamics(each)) is kind] for name in (spec, *names)]
        found = [replace(each, dynamics=asked.dynamics, keywords=()) for each in next(filter(None, suited), [])]
        if not found:
            raise InputError(f"{package} has no such dynamics: choose from {', '.join(names)}, with no --dynamics")
    return [_with_constants(each, each.roles) for each in found]


def _open_function(target: Target, has_form: bool, find_keywords: bool, seconds: float) -> Target:
    spec, (where, _, name) = target.name, target.name.rpartition(":")
    if not where or not name:
        raise InputError(f"unknown target {spec!r}: use FILE.py:NAME, MODULE:NAME or one of {', '.join(BUNDLED)}")
    if where.endswith(".py") and not Path(where := str(Path(where).expanduser())).is_file():
        raise InputError(f"{where}: no such file")
    with Runner(replace(target, source=f"{where}:{name}"), FIRST_CALL * seconds) as runner:
        parameters = runner.start()
        target = replace(runner.target, imported=tuple(runner.imported))
        target, outcome = recognised(runner, _readings(target, parameters, has_form, find_keywords), has_form)
        runner.seconds, refusals = seconds, ("raised", "declined", "malformed")
        sizes = [m for m in SIZES if outcome.values and trial(runner, target, m).status not in refusals]
    return replace(target, actions=sizes[0]) if len(sizes) == 1 else target


def _readings(target: Target, parameters: list[Parameter], has_form: bool, find_keywords: bool) -> list[Target]:
    is_open = any(p.kind == "VAR_KEYWORD" for p in parameters)
    names = [p.name for p in parameters if p.kind in ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")]
    if find_keywords:
        note = "only the keywords that it names are tested, not those behind **" * is_open
        target = replace(target, keywords=tuple(name for name in KEYWORDS if name in names), note=note)
    elif names and not is_open and (absent := [name for name in target.keywords if name not in names]):
        raise InputError(f"{target.name} has no parameter {absent[0]}")
    target = _with_constants(target, names)
    if found := [each for each in readings(target, parameters) if each.form == target.form or not has_form]:
        return found
    known = "(payoffs, x0, times), (A, B, x0, y0, times), (payoffs, x), (A, x0, steps, dt) or a class with step()"
    why = f"which is not {f'the form {target.form}' if has_form else known}. Any further parameter needs a default."
    if not has_form and readings(replace(target, discrete=True), parameters):
        why = "and has no time step dt. If it is a map, name it, as in --dynamics discrete-replicator."
    raise InputError(f"{target.name} takes ({', '.join(p.name for p in parameters)}), {why}\n{ADAPTER}")


def _open_command(target: Target, has_form: bool, find_keywords: bool, seconds: float) -> Target:
    try:
        target = replace(target, command=tuple(shlex.split(target.name)))
    except ValueError as error:
        raise InputError(f"command {target.name!r}: {error}") from None
    if not target.command:
        raise InputError("the command is empty")
    with Runner(target, FIRST_CALL * seconds) as runner:
        runner.once = True  # so that a program that is slow to start is told from one that waits for more input
        outcome = trial(runner, target)
        if (outcome.status, outcome.message) == ("died", f"exit status {CANNOT_RUN}"):
            raise InputError(f"cannot run the command: {' '.join(outcome.output.split()) or target.name}")
        if outcome.status == "hung":
            raise InputError(f"{target.name}: {outcome.message}; a reply is one line of JSON on the standard output")
        if not isinstance(keywords := outcome.reply.get("keywords", []) if find_keywords else [*target.keywords], list):
            raise InputError(f'{target.name}: "keywords" in its reply must be a list, not {keywords!r}')
        forms = [form for form in FORMS if not form.endswith("field" if target.discrete else "step")]
        each = [replace(target, form=form, keywords=tuple(keywords)) for form in ([target.form] if has_form else forms)]
        target, outcome = recognised(runner, [_checked(each[0]), *each[1:]], has_form)
        runner.once, runner.seconds = False, seconds
        if outcome.values and (again := trial(runner, target, outcome.values[0].shape[-1])).status == "hung":
            raise InputError(
                f"{target.name}: {again.message}, although it replies once its input is closed. It must read one line "
                'at a time, and flush each reply. In Octave, read with input("", "s"): fgetl(stdin) waits for more.'
            )
    return target
