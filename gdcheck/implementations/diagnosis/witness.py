"""A finding in words and as files: JSON that the report draws, the game, and a script."""

import inspect
import json
import os
import pprint
import re
import shutil
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import numpy as np

from gdcheck.campaign import counterexample
from gdcheck.counterexamples.failure import finite_or_null
from gdcheck.dynamics.names import spelling
from gdcheck.games.game import Game
from gdcheck.implementations.calling import functions
from gdcheck.implementations.calling.protocol import Target, encode
from gdcheck.implementations.checks.session import Comparison, Session, arguments, reference, request
from gdcheck.implementations.checks.truth import at_times, by_player, right_answer, tables
from gdcheck.implementations.diagnosis.findings import Finding
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import case_to_json
from gdcheck.storage import without_folders

_PACKAGE = "gdcheck.implementations."


def files(finding: Finding, claim: dict[str, str], session: Session, game: Game | None, out: Path) -> dict[str, str]:
    """The text of each file, by its ending."""
    seen, case, target, settings = finding.seen, finding.seen.case, session.target, session.settings
    fine = np.linspace(0, case.times.max(), 161)
    fine = np.unique(fine.round()) if case.discrete else fine
    labels = game and game.shape == case.sizes and {n: getattr(game, n) for n in ("title", "players", "actions")}
    outcome = {name: getattr(seen.outcome, name) for name in ("status", "message", "warnings", "output")}
    stored = {
        "format": counterexample.FORMAT,
        "claim": claim,
        "case": case_to_json(case),
        "labels": labels or None,
        "digits": None,
        "failure": _failure(seen, target),
        "orbit": _orbit(fine, right_answer(at_times(case, fine)).round(7), case) if target.takes_times else None,
        "verdict": finding.verdict,
        "diagnosis": finding.diagnosis,
        "target": {
            "name": without_folders(target.name),
            "form": target.form,
            "keywords": target.keywords,
            "command": bool(target.command),
            "dynamics": dynamics_name(target),
        },
        "tolerance": settings.tolerance,
        "earlier": [case_to_json(call) for call in finding.earlier],
        "outcome": outcome,
        "observed": _orbit(case.times[:, 0], seen.observed, case) if target.takes_times else None,
        "answer": None if seen.observed is None else finite_or_null(seen.observed.T),
        "right": finite_or_null(seen.right.T),
        "allowance": rounded_up(seen.allowance.T),
    }
    between_players = case.replace(payoffs=np.array(arguments(target, case)["payoffs"])[..., None, None])
    return counterexample.files(stored, between_players) | {".py": script(finding, session, out)}


def dynamics_name(target: Target) -> str | None:
    return None if target.dynamics is None else spelling(reference(target))


def rounded_up(allowance: np.ndarray) -> list[Any]:
    return np.vectorize(lambda value: float(f"{1.05 * min(value, 1e300):.2g}"))(allowance).tolist()


def _orbit(times: np.ndarray, values: np.ndarray | None, case: Case) -> dict[str, Any] | None:
    if values is None:
        return None
    return {"times": times.tolist(), "shares": [finite_or_null(x.T) for x in by_player(case, values)]}


def _where(seen: Comparison, target: Target) -> tuple[int, int, str]:
    """The entry to show, its row and its name: of those beyond their allowance, the one with the largest error."""
    entry, row = np.unravel_index(np.argmax(np.where(seen.ratios > 1, seen.errors, -1)), seen.errors.shape)
    k, a = [(k, a) for k, m in enumerate(seen.case.sizes) for a in range(m)][entry]
    whose = "the" if target.one_population else f"player {k + 1}'s"
    what = {"orbit": "share", "field": "growth", "step": "next share"}[target.form.rpartition("-")[2]]
    return int(entry), int(row), f"{whose} {what} of action {a + 1}"


def in_words(seen: Comparison, target: Target) -> str:
    if seen.observed is None or seen.ratio <= 1:
        return f"{seen.outcome.status}: {seen.outcome.message}"
    entry, row, label = _where(seen, target)
    when = f" at t = {seen.case.times[row, 0]:.6g}" if target.takes_times or seen.case.times.any() else ""
    found, right, allowed = (values[entry, row] for values in (seen.observed, seen.right, seen.allowance))
    digits = int(np.clip(np.nan_to_num(2 + np.log10(abs(right) / seen.errors[entry, row] + 1)), 7, 17))
    return f"{label}{when} is {found:.{digits}g} and should be {right:.{digits}g}, within {allowed:.1g}"


def game_in_words(case: Case) -> str:
    """Small games are shown in full."""

    def short(array: np.ndarray, digits: int = 6) -> str:
        return "".join(
            np.array2string(array[..., 0, 0], separator=",", formatter={"all": f"{{:.{digits}g}}".format}).split()
        )

    payoffs, order = tables(case), f", order {case.order}" * (case.order > 1)
    if payoffs.size > 24:
        return f"a {'x'.join(map(str, payoffs.shape[1:-2]))} game{order}"
    shown = " and ".join(short(table, 12) for table in payoffs)
    return f"payoffs {shown}, from {' and '.join(map(short, case.x0))}{order}"


def _failure(seen: Comparison, target: Target) -> dict[str, Any]:
    if seen.observed is None or not seen.ratio > 1 or seen.error == np.inf:
        return {"label": in_words(seen, target), "margin": -1.0}
    (entry, row, label), times = _where(seen, target), seen.case.times[:, 0].tolist()
    left, right = seen.observed[entry], seen.right[entry]
    return {
        "label": f"{label}, against its right value",
        "entry": [],
        "row": row,
        "relation": "=",
        "time": times[row] if target.takes_times else None,
        "left": repr(float(left[row])),
        "right": repr(float(right[row])),
        "allowance": float(seen.allowance[entry, row]),
        "margin": -1.0,
        "series": {"times": times, "left": finite_or_null(left), "right": finite_or_null(right), "margins": None},
    }


_SCRIPT = '''"""Shows a failure of an implementation of game dynamics. Exits with status 1 while it lasts."""

import faulthandler
import json
import os
import pathlib
import subprocess

import numpy as np

CALLS = {calls}  # the last one fails
RIGHT = np.array({right}, float)
ALLOWANCE = np.array({allowance})

{home}
{calling}

print("right:", RIGHT, sep="\\n", flush=True)
observed = np.hstack([np.array(part, float, ndmin=2) for part in answer_to(CALLS)])
print("the implementation:", observed, sep="\\n")
assert observed.shape == RIGHT.shape, "its answer has the wrong shape"
ended = np.isnan(RIGHT) & np.isnan(observed).any(axis=-1, keepdims=True)
agrees = np.all(ended | (abs(observed - RIGHT) <= ALLOWANCE))
print("It agrees." if agrees else "It is outside the allowance.")
raise SystemExit(0 if agrees else 1)
'''

_FUNCTION = """

def answer_to(calls):
    faulthandler.enable()
    faulthandler.dump_traceback_later({seconds}, exit=True)  # if it hangs
    sys.path.insert(0, ".")
    function = {function}
    for request in calls:
        call = Call(function, {reading}, request)
        answer = call.answer()
    assert not call.mutated, "it changed its arguments"
    return answer
"""

_COMMAND = """
def answer_to(calls):
    lines = "".join(json.dumps(call) + "\\n" for call in calls)
    ran = subprocess.run({command}, input=lines, stdout=subprocess.PIPE, text=True, timeout={seconds})
    reply = json.loads([line for line in ran.stdout.splitlines() if line.startswith(("{{", "["))][-1])
    answer = reply if isinstance(reply, list) else reply.get("shares") or reply["field"]
    return {answer}
"""


def _relative(word: str, target: Target) -> str:
    """A script may be passed on, so it names no folder of this machine. A program is then looked up on the PATH."""
    if not Path(word).is_absolute():
        return word
    if shutil.which(Path(word).name) == word:
        return Path(word).name
    return f"./{os.path.relpath(word, target.directory)}"


def script(finding: Finding, session: Session, out: Path) -> str:
    """It needs NumPy and the implementation alone. Users' text enters it only through repr."""
    target, seen = session.target, finding.seen
    calls = [json.loads(encode(request(target, case))) for case in (*finding.earlier, seen.case)]
    values = {"calls": calls, "right": finite_or_null(seen.right.T), "allowance": rounded_up(seen.allowance.T)}
    shown = {name: pprint.pformat(value, width=110, compact=True, sort_dicts=False) for name, value in values.items()}
    seconds = round(10 + session.settings.call_seconds + 10 * session.cost * seen.case.times.max() + 3 * target.startup)
    home = "# Run this in the folder in which the test ran."
    if target.directory and (out := out.resolve()).is_relative_to(target.directory):
        home = f"os.chdir(pathlib.Path(__file__).resolve().parents[{len(out.relative_to(target.directory).parts) + 1}])"
    if target.command:
        answer = "[answer]" if target.one_population else "answer"
        calling = _COMMAND.format(
            command=repr([_relative(word, target) for word in target.command]), seconds=seconds, answer=answer
        )
    else:
        where, _, name = target.source.rpartition(":")
        sources, function = [inspect.getsource(functions)], f"load({_relative(where, target) + ':' + name!r})"
        if where.startswith(_PACKAGE):  # a bundled adapter is copied in
            path = package_files(_PACKAGE[:-1]).joinpath(f"{where.removeprefix(_PACKAGE).replace('.', '/')}.py")
            sources, function = [*sources, path.read_text(encoding="utf-8")], name
        calling = "\n\n".join(re.sub(r'^""".*?"""\n', "", source, count=1, flags=re.DOTALL) for source in sources)
        calling += _FUNCTION.format(seconds=seconds, function=function, reading=repr(target.reading))
    return _SCRIPT.format(home=home, calling=calling, **shown)
