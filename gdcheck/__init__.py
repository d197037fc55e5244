"""Property-based verification of higher order and inertial game dynamics."""

import importlib
from typing import Any

# Names are imported on first use, so that `gdcheck --help` does not wait for NumPy and numba.
_HOMES = {
    "errors": ("InputError", "NotApplicable", "SolverError"),
    "games.game": ("Game",),
    "games.files": ("load_game", "read_game"),
    "dynamics.higher_order": ("HigherOrder",),
    "dynamics.inertial": ("Inertial",),
    "dynamics.kernels": ("Kernel", "LogKernel", "PowerKernel"),
    "dynamics.payoffs": (
        "OnePopulation",
        "Potential",
        "Response",
        "expectation",
        "opponents",
        "own_axis_first",
        "payoff_vector",
    ),
    "orbits.case": ("Case",),
    "orbits.orbit": ("Orbit",),
    "orbits.solve": ("solve",),
    "orbits.solver": ("Solver",),
    "orbits.trajectory": ("Trajectory",),
    "generators.draw": ("Draw",),
    "claims.bound": ("Bound", "Bounds", "assume", "at_least", "at_most", "equal"),
    "claims.claim": ("Claim", "conjecture", "refuted", "theorem"),
    "implementations.pytest_checks": ("pytest_checks",),
    "reporting.notebook": ("analyse", "read_report"),
}
_MODULES = ("formulas", "generators", "maths", "strategies")
__all__ = [*(name for names in _HOMES.values() for name in names), *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"gdcheck.{name}")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"gdcheck.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'gdcheck' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
