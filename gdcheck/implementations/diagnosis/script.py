"""The script that shows a finding, and needs only NumPy and the implementation."""

import inspect
import json
import os
import pprint
import re
import shutil
from importlib.resources import files as package_files
from pathlib import Path

from gdcheck.counterexamples.failure import finite_or_null
from gdcheck.implementations.calling import functions
from gdcheck.implementations.calling.protocol import Target, encode
from gdcheck.implementations.checks.comparison import rounded_up
from gdcheck.implementations.checks.requests import request
from gdcheck.implementations.checks.session import Session
from gdcheck.implementations.diagnosis.findings import Finding

_PACKAGE = "gdcheck.implementations."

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
    """Users' text enters it only through repr."""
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
