"""Reading the options of generators. Each takes effect or is refused; None always means that it was left out."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral, Real

import numpy as np

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.orbits.case import require_fact_name

Counts = int | Iterable[int] | None  # one, or those to draw from
Who = bool | Sequence[int] | None  # everybody, nobody, or these players

OPTIONS = (
    *("players", "actions", "dynamics", "orders", "rates", "kernels", "friction", "frictionless", "pace"),
    *("x0", "biased", "moving", "near_faces", "times", "reach"),
)
# Words that would be read as an option, though they resemble none.
_MEANT = {
    **dict.fromkeys(
        ("horizon", "duration", "t_max", "tmax", "max_time", "t_end", "until", "outputs"), "reach or times"
    ),
    **dict.fromkeys(("n_players", "num_players", "populations"), "players"),
    **dict.fromkeys(("n_actions", "num_actions", "strategies", "size"), "actions"),
    **dict.fromkeys(("max_order", "min_order"), "orders"),
    **dict.fromkeys(("at_rest", "rest", "bias"), "biased"),
    **dict.fromkeys(("start", "starts", "shares"), "x0"),
    **dict.fromkeys(("seed", "cases", "game"), "the option of `gdcheck run`"),
}


def listed(name: str, value: object) -> tuple[object, ...]:
    """The values to draw from, of which a lone one needs no list."""
    if isinstance(value, tuple) and value:
        return value
    if isinstance(value, Set):
        return listed(name, sorted(value, key=repr))
    lone = isinstance(value, str | Mapping) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0
    if not lone and not hasattr(value, "__len__"):
        raise InputError(f"{name}: give a list, since an iterator is used up by the first batch")
    if not (values := (value,) if lone else tuple(value)):  # type: ignore[arg-type]
        raise InputError(f"{name}: there is nothing to draw from")
    return values


def counts(name: str, value: Counts, most: int) -> tuple[int, ...]:
    values = listed(name, value)
    if not all(isinstance(n, (int, Integral)) and not isinstance(n, bool) and int(n) >= 1 for n in values):
        raise InputError(f"{name}: list the whole numbers to draw from, such as {name}=[2, 3], not {value!r}")
    found = tuple(int(n) for n in values)  # type: ignore[call-overload]
    limits.require_at_most(name, max(found), most)
    return found


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name}: expected True or False, not {value!r}")
    return bool(value)


def positive(name: str, value: object, count: int) -> None:
    """A number, or an array with one for each case."""
    if isinstance(value, np.ndarray):
        good = value.shape in ((), (1, 1), (1, count)) and bool(np.all((value > 0) & (value < math.inf)))
    else:
        good = isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < math.inf
    if not good:
        raise InputError(f"{name}: expected a positive number, or a drawn one, not {value!r}")


def in_motion(biased: Who, moving: Who, players: int) -> list[int] | None:
    """The players who need not start at rest. The two options are one, in the words of the two papers."""
    named = [_players(name, who, players) for name, who in (("biased", biased), ("moving", moving)) if who is not None]
    if len(named) == 2 and named[0] != named[1]:
        raise InputError("biased and moving both say who need not start at rest, and disagree; give one of them")
    return named[0] if named else None


def _players(name: str, who: object, players: int) -> list[int]:
    if isinstance(who, bool | np.bool_):
        return list(range(players if who else 0))
    is_list = isinstance(who, list | tuple | range | Set | np.ndarray)
    if not is_list or not all(isinstance(k, Integral) and not isinstance(k, bool) for k in who):  # type: ignore[attr-defined]
        raise InputError(f"{name}: expected True, False or a list of players, such as [0], not {who!r}")
    chosen = sorted({int(k) for k in who})  # type: ignore[attr-defined]
    if absent := [k for k in chosen if not 0 <= k < players]:
        raise InputError(f"{name}: a game of {players} has no player {absent[0]}; players are counted from 0")
    return chosen


def require_facts(facts: Iterable[str]) -> None:
    for name in facts:
        if f"{name}s" in OPTIONS:
            raise InputError(
                f"`{name}`: did you mean `{name}s`? A fact needs a name that is unlike those of the options"
            )
        if name in ("response", "derivatives", "velocity"):
            raise InputError(f"`{name}`: is no option; set it on the finished case, with case.replace({name}=...)")
        require_fact_name(name, also=(*OPTIONS, "mixed_p", "mixed_q"))


def require_options(options: Mapping[str, object], planted: Sequence[str] = ()) -> None:
    """Of a whole generator, to which a stray switch or list is an option gone wrong far more often than a fact."""
    for name, value in options.items():
        if name in planted:
            raise InputError(f"{name}: this generator plants it, so it cannot be given")
        if name not in OPTIONS:
            require_facts([name])
            if name in _MEANT or isinstance(value, bool | list | range):
                advice = f"write {_MEANT[name]}" if name in _MEANT else "docs/generators.md lists them"
                raise InputError(
                    f"{name}: is no option of this generator; {advice}, or attach a fact with case.replace"
                )
