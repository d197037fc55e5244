"""A claim: a function of a batch of cases and a solver, with a generator and a statement."""

import functools
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType
from typing import Any, overload

import numpy as np

from gdcheck.claims import sweep
from gdcheck.claims.bound import Statement
from gdcheck.dynamics.payoffs import OnePopulation
from gdcheck.errors import InputError, NotApplicable
from gdcheck.generators.draw import Draw
from gdcheck.orbits.case import Case

Generator = Callable[[Draw], Case]
Check = Callable[[Case, Any], Statement | Iterable[Statement]]
SweptGenerator = Callable[..., Case]  # these two also take values of `over`, by name
SweptCheck = Callable[..., Statement | Iterable[Statement]]
Over = Mapping[str, Iterable[Any]]
Symbols = Mapping[str, str]
_NONE: Symbols = {}

MADE = "__gdcheck_claims__"  # in a module: every claim that running it has made, wherever the claim was then put


@dataclass(frozen=True, eq=False)
class Claim:
    """What `conjecture`, `theorem` and `refuted` make of a function of (case, solve)."""

    id: str
    kind: str  # theorem, conjecture, refuted or contract
    statement: str
    source: str  # its place in the papers
    given: Generator
    check: Check
    formula: str = ""  # LaTeX, without dollar signs
    corrected: str = ""  # of a refuted claim: the id of the claim that holds in its place
    over: Mapping[str, str] = field(default_factory=dict)  # its combination of values, as text
    symbols: Symbols = field(default_factory=dict)  # of the formula, in LaTeX, and what they mean
    # The lines of the loading module that made it, innermost first. The copies that `replace` makes share the list.
    lines: list[int] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        if module := _loading_module():
            module.setdefault(MADE, []).append(self)
            self.lines.extend(
                line for frame, line in traceback.walk_stack(sys._getframe()) if frame.f_globals is module
            )

    @property
    def function(self) -> Any:
        """What its author wrote, under any decorators and fixed arguments."""
        return _unwrapped(self.check)

    @functools.cached_property
    def _code(self) -> list[CodeType]:
        """Its own, and that of the functions of its file which it names. It tells something without being run."""
        namespace, waiting, found = getattr(self.function, "__globals__", {}), [self.function], list[CodeType]()
        while waiting:
            code = getattr(item := waiting.pop(), "__code__", item)
            if inspect.iscode(code) and code.co_filename == self.file and code not in found:
                found.append(code)
                waiting += [*code.co_consts, *filter(inspect.isfunction, map(namespace.get, code.co_names))]
        return found

    @functools.cached_property
    def states_limits(self) -> bool:
        return any(name in code.co_names for code in self._code for name in ("tends_to", "eventually", "repeatedly"))

    @functools.cached_property
    def takes_only_rates(self) -> bool:
        """As far as its text shows. Only the size of its batches depends on this."""
        if not any("rate" in code.co_names for code in self._code):
            return False
        try:
            text = "".join(map(inspect.getsource, self._code))
        except OSError:
            return False
        return "solve.rate(" in text and not re.search(r"\bsolve(\.ode)?\(", text)

    @property
    def file(self) -> str:
        return getattr(getattr(self.function, "__code__", None), "co_filename", "")

    @property
    def sweep_id(self) -> str:
        """The id that all the combinations of one `over` share."""
        return self.id.removesuffix(sweep.suffix(self.over))

    @property
    def name(self) -> str:
        """The id without the file."""
        return self.sweep_id.rpartition(".")[2] + sweep.suffix(self.over)

    def generate(self, draw: Draw) -> Case:
        case = self.given(draw)
        if not isinstance(case, Case):
            raise InputError(f"{self.id}: its generator must return a Case, not {type(case).__name__}")
        if draw.game and not _is_game(case.payoffs, draw.game.payoffs):
            raise NotApplicable("it is about games of its own making")
        return case


def _is_game(payoffs: Any, game: np.ndarray) -> bool:
    if isinstance(payoffs, OnePopulation):
        payoffs = np.stack([payoffs.matrix, np.swapaxes(payoffs.matrix, 0, 1)])
    return isinstance(payoffs, np.ndarray) and np.array_equal(payoffs, game[..., None, None])


def _unwrapped(function: Any) -> Any:
    function = inspect.unwrap(function)
    return _unwrapped(function.func) if isinstance(function, functools.partial) else function


def _loading_module() -> dict[str, Any]:
    """The names of the module whose top level is running; none in a script or a notebook, which nobody collects."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    names = next((frame.f_globals for frame in frames if frame.f_code.co_name == "<module>"), {})
    return names if "__file__" in names and names.get("__name__") != "__main__" else {}


def declare(
    kind: str,
    given: SweptGenerator,
    source: str,
    formula: str,
    corrected: str = "",
    over: Over | None = None,
    symbols: Symbols = _NONE,
) -> Callable[[SweptCheck], Any]:
    """The id is `file.function`, and the statement is the docstring."""
    if not callable(given):
        raise InputError(f"given: expected a generator, which is a function of a Draw, not {given!r}")
    for name, text in (("source", source), ("formula", formula), ("corrected", corrected)):
        if not isinstance(text, str):
            raise InputError(f"{name}: expected a string, not {text!r}")
    if not isinstance(symbols, Mapping) or not all(isinstance(text, str) for pair in symbols.items() for text in pair):
        raise InputError(
            f"symbols: expected a dict from LaTeX to words, such as {{'V': 'the energy'}}, not {symbols!r}"
        )
    combinations = None if over is None else sweep.combinations(over)

    def decorate(check: SweptCheck) -> Claim | tuple[Claim, ...]:
        if not inspect.isfunction(function := _unwrapped(check)):
            raise InputError(f"@{kind} goes once on a function of (case, solve), not on a {type(function).__name__}")
        file = _loading_module().get("__file__") or function.__globals__.get("__file__") or "notebook"
        named = check if hasattr(check, "__name__") else function
        name, statement = f"{Path(file).stem}.{named.__name__}", " ".join((named.__doc__ or "").split())
        make = functools.partial(
            Claim,
            kind=kind,
            statement=statement,
            source=source,
            formula=formula,
            corrected=corrected,
            symbols=dict(symbols),
        )
        if combinations is None:
            return make(name, given=given, check=check)
        return tuple(
            make(name + sweep.suffix(labels), over=labels, **sweep.bind(values, given, check))
            for labels, values in combinations
        )

    return decorate


@overload
def theorem(
    *, given: Generator, source: str, formula: str = "", symbols: Symbols = _NONE
) -> Callable[[Check], Claim]: ...
@overload
def theorem(
    *, given: SweptGenerator, source: str, formula: str = "", symbols: Symbols = _NONE, over: Over
) -> Callable[[SweptCheck], tuple[Claim, ...]]: ...
def theorem(
    *, given: SweptGenerator, source: str, formula: str = "", symbols: Symbols = _NONE, over: Over | None = None
) -> Any:
    """A statement that has a proof, in `source`. It is checked like a conjecture."""
    return declare("theorem", given, source, formula, over=over, symbols=symbols)


@overload
def conjecture(
    *, given: Generator, source: str = "", formula: str = "", symbols: Symbols = _NONE
) -> Callable[[Check], Claim]: ...
@overload
def conjecture(
    *, given: SweptGenerator, source: str = "", formula: str = "", symbols: Symbols = _NONE, over: Over
) -> Callable[[SweptCheck], tuple[Claim, ...]]: ...
def conjecture(
    *, given: SweptGenerator, source: str = "", formula: str = "", symbols: Symbols = _NONE, over: Over | None = None
) -> Any:
    """Makes a function of (case, solve) a claim about the cases of the generator `given`.

    formula: the claim in LaTeX, for reports.
    symbols: what the symbols of the formula mean, as {LaTeX: words}. `standard_symbols` gives the catalogue's.
    over: lists of values by name. There is one claim per combination, and each value goes to the generator, the
    function or both, whichever has a parameter of that name.
    """
    return declare("conjecture", given, source, formula, over=over, symbols=symbols)


def refuted(
    *, witness: Case | Generator, source: str, formula: str = "", symbols: Symbols = _NONE, corrected: str = ""
) -> Callable[[Check], Claim]:
    """A statement that is expected to fail: on one stored case, or on some case of a generator."""
    return declare(
        "refuted", witness if callable(witness) else lambda _: witness, source, formula, corrected, symbols=symbols
    )
