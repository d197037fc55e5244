"""The exceptions that gdcheck raises on purpose."""


class InputError(ValueError):
    """Bad input. The message is one line that names the argument or file, and the cause."""


class SolverError(ArithmeticError):
    """An orbit could not be followed to its last time."""


class NotApplicable(Exception):
    """A claim says nothing about this game or implementation. The message is the reason."""


class Undecided(ArithmeticError):
    """Interval arithmetic could not settle a comparison or enclose an orbit."""
