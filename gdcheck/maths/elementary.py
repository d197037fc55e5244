"""The one table of NumPy's functions of one number that every arithmetic has."""

ELEMENTARY = (
    *("exp", "expm1", "log", "log1p", "log2", "log10", "sqrt", "cbrt"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh"),
)
