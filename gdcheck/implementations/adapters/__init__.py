"""Other packages in the forms that gdcheck calls. Payoffs pass through untouched, so that faults stay visible."""

from dataclasses import replace

from gdcheck.implementations.adapters.dynamics import FictitiousPlay, PolicyGradient, RegretUpdate
from gdcheck.implementations.calling.protocol import HIGHER_ORDER, INERTIAL, Target

_HERE = "gdcheck.implementations"


def package_of(name: str) -> str:
    return name.partition("-")[0]


def _adapter(name: str, function: str, form: str, *extra: str, **fields: object) -> Target:
    """`extra` are the keywords that it is passed."""
    arguments = ("payoffs", "x0", *["times"] * form.endswith("orbit"), *(f"{keyword}={keyword}" for keyword in extra))
    source = (
        f"{_HERE}.{'reference' if name.startswith('scipy') else 'adapters.' + package_of(name.split()[0])}:{function}"
    )
    return replace(Target(name, source, form=form, arguments=arguments), **fields)  # type: ignore[arg-type]


def _open_spiel(name: str, rule: str, *extra: str, **fields: object) -> list[Target]:
    return [
        _adapter(f"{name} (many populations)", f"many_{rule}", "field", *extra, **fields),
        _adapter(f"{name} (one population)", f"one_{rule}", "one-population-field", *extra, **fields),
    ]


BUNDLED = {
    "scipy": [
        _adapter("scipy (higher order)", "higher_order", "orbit", *HIGHER_ORDER, keywords=HIGHER_ORDER),
        _adapter("scipy (inertial)", "inertial", "orbit", *INERTIAL, keywords=INERTIAL),
    ],
    "nashpy": [
        _adapter("nashpy (two players)", "two_players", "orbit", players=2),
        _adapter("nashpy (one population)", "one_population", "one-population-orbit"),
    ],
    "nashpy-mutation": [
        _adapter("nashpy-mutation", "with_mutation", "one-population-orbit", "mutation", dynamics="replicator-mutator")
    ],
    "nashpy-fictitious-play": [
        _adapter("nashpy-fictitious-play", "fictitious_play", "step", players=2, dynamics=FictitiousPlay())
    ],
    "nashpy-regret": [_adapter("nashpy-regret", "regret_step", "step", "rate", players=2, dynamics=RegretUpdate())],
    "open_spiel": _open_spiel("open_spiel", "replicator"),
    "open_spiel-boltzmann-q": _open_spiel(
        "open_spiel-boltzmann-q", "boltzmann_q", "temperature", dynamics="boltzmann-q"
    ),
    "open_spiel-qpg": _open_spiel("open_spiel-qpg", "qpg", dynamics=PolicyGradient()),
    **{
        name: [_adapter(name, function, "one-population-field", **fields)]
        for name, function, fields in [
            ("egttools", "pairs", {}),
            ("egttools-groups", "groups", {}),
            ("egttools-compiled", "compiled_pairs", {}),
            ("egttools-compiled-groups", "compiled_groups", {}),
            ("egttools-compiled-grid", "compiled_grid", {"actions": 3}),
        ]
    },
}
