"""An error in a user's claim, as one line that says where it is and what to do."""

import re
import traceback
from pathlib import Path

from gdcheck.errors import cause_of
from gdcheck.storage import without_folders

_GENERATOR = "pass the generator itself, such as generators.higher_order, and give it options with functools.partial"
_ADVICE = {
    "truth value of an array": "arrays hold many times and cases: use where=..., gdcheck.maths.where or maths.maximum",
    "converted to Python scalars": "arrays hold many times and cases: use numpy.exp, not math.exp, and so on",
    "ufunc '.*' not supported|loop of ufunc does not support": "use NumPy's elementary functions and gdcheck.maths",
    "^AssertionError": "a claim does not assert: return at_most(...), at_least(...) or equal(...)",
    "unsupported operand.*'(list|tuple)'": "there is one array per player: take one, as in orbit.x[k]",
    "'Trajectory' object has no attribute": "an orbit has x, log_x, scores, w, integrals, escape_time and exists",
    r"(conjecture|theorem|refuted)\(\) takes 0": "write @conjecture(given=generators.higher_order)",
    "argument: 'draw'|takes 0 positional arguments but 1|a function of a Draw": _GENERATOR,
    "takes 1 positional argument but 2": "a claim is a function of (case, solve)",
}


def with_advice(message: str) -> str:
    advice = [text for pattern, text in _ADVICE.items() if re.search(pattern, message)]
    return f"{message.partition('. Use a.any()')[0].rstrip(': .')}; {advice[0]}" if advice else message


def line_in(path: str, line: object) -> str:
    """Without the folder, since reports are passed on."""
    is_cell = re.search(r"ipykernel_\d+|<ipython-input", path)
    return f"line {line} of its cell" if is_cell else f"{Path(path).name}, line {line}"


def describe_error(error: BaseException, path: str, line: int | None = None) -> str:
    """One line, with the last place in the user's file that the error passed through, or else the given line."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    place = line_in(path, line) if (line := lines[-1] if lines else line) else Path(path).name
    return without_folders(f"{place}: {with_advice(cause_of(error))}")
