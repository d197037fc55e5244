"""The exceptions that gdcheck raises on purpose."""

import contextlib
from collections.abc import Iterator


class InputError(ValueError):
    """Bad input. The message is one line that names the argument or file, and the cause."""


class SolverError(ArithmeticError):
    """An orbit could not be followed to its last time."""


class NotApplicable(Exception):
    """A claim says nothing about this game or implementation. The message is the reason."""


class Undecided(ArithmeticError):
    """Interval arithmetic could not settle a comparison or enclose an orbit."""


# What JSON of the wrong shape raises in code that takes it apart.
DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)


def cause_of(error: BaseException) -> str:
    """In one line. Only an InputError reads well without the name of its class."""
    return " ".join((str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}").split())


@contextlib.contextmanager
def if_damaged(name: object, *also: type[Exception]) -> Iterator[None]:
    """Around code that takes a stored file apart: what a wrong shape raises becomes an InputError with this name."""
    try:
        yield
    except InputError:
        raise
    except DAMAGE + also as error:
        raise InputError(f"{name}: damaged ({cause_of(error)})") from None
