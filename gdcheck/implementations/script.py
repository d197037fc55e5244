"""A script that shows a finding with SciPy and the implementation alone. Users' text enters it only through repr."""

import json
import pprint
from importlib.resources import files
from pathlib import Path

from gdcheck.implementations.bench import Bench, request
from gdcheck.implementations.findings import Finding
from gdcheck.implementations.protocol import Target, encode
from gdcheck.implementations.serve import import_root

_PACKAGE = "gdcheck.implementations."

_START = '''"""Shows a failure of an implementation of game dynamics. Exits with status 1 while it lasts."""

{imports}import numpy as np
from scipy.integrate import solve_ivp

CALL = {call}
EARLIER_CALLS = {earlier}
ALLOWANCE = {allowance}


def arrays(call):
    given = {{name: np.array(v, float) if name in ("payoffs", "times", "rates") else v for name, v in call.items()}}
    for name in given.keys() & {{"x0", "derivatives", "velocity"}}:
        rows = [-1] if name == "derivatives" else []
        given[name] = {convert}
    return given


def same(a, b):
    return len(a) == len(b) and all(map(same, a, b)) if isinstance(a, list) else np.array_equal(a, b)

'''

_EACH = '[np.array(v, float).reshape(*rows, len(x)) for v, x in zip(call[name], call["x0"])]'
_ONE = 'np.array(call[name], float).reshape(*rows, len(call["x0"]))'

_FUNCTION = """
def implementation(call):
    given = arrays(call)
    answer = function({arguments})
    assert all(same(value, given[name]) for name, value in arrays(call).items()), "it changed its arguments"
    return answer

"""

_COMMAND = """
def implementations(calls):
    lines = "".join(json.dumps(call) + "\\n" for call in calls)
    ran = subprocess.run({command}, input=lines, stdout=subprocess.PIPE, text=True, cwd={directory}, timeout={seconds})
    reply = json.loads([line for line in ran.stdout.splitlines() if line.startswith(("{{", "[["))][-1])
    return reply if isinstance(reply, list) else reply.get("shares") or reply["field"]

"""

_GAME = """
given = arrays(CALL)
x0 = {x0}
start, cuts = np.concatenate(x0), np.cumsum([len(x) for x in x0])[:-1]
size, owner = len(start), np.repeat(range(len(x0)), [len(x) for x in x0])


def total(v):  # over each player's actions
    return np.bincount(owner, v)[owner]


def pay(x):
{pay}

"""
_PAY = """    x, axes = np.split(x, cuts), list(range(len(x0)))
    others = [[part for j in axes if j != k for part in (x[j], [j])] for k in axes]
    return np.concatenate([np.einsum(given["payoffs"][k], axes, *others[k], [k]) for k in axes])"""

_FIELD = """
rate = np.ravel(given.get("rates", np.ones(len(x0))))[owner]
right = rate * start * (pay(start) - total(start * pay(start)))
"""

_HIGHER_ORDER = """
def shares(state):  # the state holds rate * (y - y(0)) and its derivatives
    scores = np.where(start > 0, state[:size], -np.inf)
    weights = start * np.exp(scores - np.maximum.reduceat(scores, [0, *cuts])[owner])
    return weights / total(weights)


def slope(t, state):
    x = shares(state)
    return np.concatenate([state[size:], rate * (pay(x) - total(x * pay(x)))])


rate = np.ravel(given.get("rates", np.ones(len(x0))))[owner]
state = np.zeros((given.get("order", 1), size))
if "derivatives" in given:
    state[1:] = rate * {derivatives}
times = given["times"]
solved = solve_ivp(slope, (0, times[-1]), state.ravel(), "DOP853", times, rtol=1e-12, atol=1e-12)
right = np.array([shares(state) for state in solved.y.T])
"""

_INERTIAL = """
def slope(t, state):  # the state holds log(x / x(0)) and its derivative
    x, r = start * np.exp(state[:size]), state[size:]
    weight = np.divide(x**p, x, out=0 * x, where=x > 0)
    mean = total(x**p * pay(x) + p / 2 * x * r**2) / total(x**p)
    return np.concatenate([r, weight * (pay(x) - mean) + (p / 2 - 1) * r**2 - given.get("friction", 0) * r])


def escape(t, state):
    return state[:size].min() + 30 if p < 2 else 1


escape.terminal, p, times = True, given.get("power", 2), given["times"]
state = np.append(0 * start, np.hstack(given.get("velocity", 0 * start)) / np.where(start > 0, start, 1))
solved = solve_ivp(slope, (0, times[-1]), state, "DOP853", times, events=escape, rtol=1e-12, atol=1e-12)
right = np.full((len(times), size), np.nan)
right[: len(solved.t)] = start * np.exp(solved.y[:size].T)
"""

_END = """print("right:", right, sep="\\n", flush=True)
{ask}
observed = {observed}
print("the implementation:", observed, sep="\\n")
assert observed.shape == right.shape, "its answer has the wrong shape"
ended = np.isnan(right) & np.isnan(observed).any(axis=-1, keepdims=True)
agrees = np.all(ended | (abs(observed - right) <= np.reshape(ALLOWANCE, right.shape)))
print("It agrees." if agrees else "It is outside the allowance.")
raise SystemExit(0 if agrees else 1)
"""


def script(finding: Finding, bench: Bench) -> str:
    target, worst, many = bench.target, finding.trial.worst, not bench.target.one_population
    call, *earlier = (json.loads(encode(request(target, case))) for case in (worst.case, *finding.earlier))
    allowance = [[float(f"{1.05 * value:.2g}") for value in row] for row in worst.allowance.T]
    values = {"call": call, "earlier": earlier, "allowance": allowance}
    shown = {name: pprint.pformat(value, width=110, compact=True, sort_dicts=False) for name, value in values.items()}
    seconds = round(10 + bench.call_seconds + 10 * bench.pace * worst.case.times.max() + 3 * target.startup)
    if target.command:
        imports, ask = (
            "import json\nimport subprocess\n\n",
            "answer = implementations([*EARLIER_CALLS, CALL])",
        )
        calling = _COMMAND.format(command=repr([*target.command]), directory=repr(target.directory), seconds=seconds)
    else:
        imports, loading = _loading(target)
        passed = [f"given[{name!r}]" if name in call else "0.0" for name in target.arguments]
        passed += [f"{name}=given[{name!r}]" for name in target.keywords]
        calling = loading + _FUNCTION.format(arguments=", ".join(passed))
        ask = f"faulthandler.enable()\nfaulthandler.dump_traceback_later({seconds}, exit=True)  # if it hangs\n"
        ask += "answer = [implementation(call) for call in [*EARLIER_CALLS, CALL]][-1]"
    derivatives = 'np.hstack(given["derivatives"])' if many else 'given["derivatives"]'
    equations = _INERTIAL if target.family == "inertial" else _HIGHER_ORDER.format(derivatives=derivatives)
    observed = (
        "np.concatenate([np.array(part, float) for part in answer], axis=-1)" if many else "np.array(answer, float)"
    )
    return "".join(
        [
            _START.format(imports=imports, convert=_EACH if many else _ONE, **shown),
            calling,
            _GAME.format(
                x0='given["x0"]' if many else '[given["x0"]]', pay=_PAY if many else '    return given["payoffs"] @ x'
            ),
            _FIELD if target.is_field else equations,
            _END.format(ask=ask, observed=observed),
        ]
    )


def _loading(target: Target) -> tuple[str, str]:
    """The imports and the lines that define `function`."""
    where, _, name = target.source.rpartition(":")
    if where.startswith(_PACKAGE):  # a bundled adapter is copied in
        path = files("gdcheck.implementations").joinpath(*f"{where.removeprefix(_PACKAGE)}".split(".")[:-1])
        source = path.joinpath(f"{where.rpartition('.')[2]}.py").read_text().partition('"""\n')[2]
        return "import faulthandler\n\n", f"{source}\n\nfunction = {name}\n\n"
    folders = [target.directory]
    if where.endswith(".py"):
        root, where = import_root(Path(where))
        folders = [str(root), str(Path(target.source).parent), *folders]
    lines = f"sys.path[:0] = {list(dict.fromkeys(folders))!r}\n"
    lines += f"function = operator.attrgetter({name!r})(importlib.import_module({where!r}))\n\n"
    return "import faulthandler\nimport importlib\nimport operator\nimport sys\n\n", f"\n{lines}"
