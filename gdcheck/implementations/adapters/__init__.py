"""Other packages in the forms that gdcheck calls. Payoffs pass through untouched, so that faults stay visible."""

from itertools import groupby
from typing import Any

from gdcheck.implementations.adapters.dynamics import FictitiousPlay, PolicyGradient, RegretUpdate
from gdcheck.implementations.calling.protocol import HIGHER_ORDER, INERTIAL, Target


def package_of(name: str) -> str:
    return name.partition("-")[0]


def _adapter(name: str, function: str, form: str, *passed: str, **fields: Any) -> Target:
    module = "reference" if name.startswith("scipy") else f"adapters.{package_of(name.split()[0])}"
    arguments = ("payoffs", "x0", *["times"] * form.endswith("orbit"), *(f"{keyword}={keyword}" for keyword in passed))
    return Target(name, f"gdcheck.implementations.{module}:{function}", form=form, arguments=arguments, **fields)


def _open_spiel(ending: str, rule: str, *passed: str, **fields: Any) -> list[Target]:
    return [
        _adapter(f"open_spiel{ending} (many populations)", f"many_{rule}", "field", *passed, **fields),
        _adapter(f"open_spiel{ending} (one population)", f"one_{rule}", "one-population-field", *passed, **fields),
    ]


_TARGETS = [
    _adapter("scipy (higher order)", "higher_order", "orbit", *HIGHER_ORDER, keywords=HIGHER_ORDER),
    _adapter("scipy (inertial)", "inertial", "orbit", *INERTIAL, keywords=INERTIAL),
    _adapter("nashpy (two players)", "two_players", "orbit", players=2),
    _adapter("nashpy (one population)", "one_population", "one-population-orbit"),
    _adapter("nashpy-mutation", "with_mutation", "one-population-orbit", "mutation", dynamics="replicator-mutator"),
    _adapter("nashpy-fictitious-play", "fictitious_play", "step", players=2, dynamics=FictitiousPlay()),
    _adapter("nashpy-regret", "regret_step", "step", "rate", players=2, dynamics=RegretUpdate()),
    *_open_spiel("", "replicator"),
    *_open_spiel("-boltzmann-q", "boltzmann_q", "temperature", dynamics="boltzmann-q"),
    *_open_spiel("-qpg", "qpg", dynamics=PolicyGradient()),
    _adapter("egttools", "pairs", "one-population-field"),
    _adapter("egttools-groups", "groups", "one-population-field"),
    _adapter("egttools-compiled", "compiled_pairs", "one-population-field"),
    _adapter("egttools-compiled-groups", "compiled_groups", "one-population-field"),
    _adapter("egttools-compiled-grid", "compiled_grid", "one-population-field", actions=3),
]
BUNDLED = {name: [*targets] for name, targets in groupby(_TARGETS, lambda target: target.name.split()[0])}
