"""The numbered results of the two works, and the claims that belong to each. Plain data."""

from typing import NamedTuple

LEARNING, INERTIAL = "Higher Order Game Dynamics", "Inertial Game Dynamics"


class Result(NamedTuple):
    id: str
    work: str
    name: str  # as the work cites it
    title: str
    steps: tuple[str, ...]  # the claims about derivatives, which `gdcheck prove` certifies for all games
    sampled: tuple[str, ...]  # the claims about whole orbits, which can only be sampled
    on_paper: str  # what leads from the steps to the result


def _ids(family: str, names: str) -> tuple[str, ...]:
    return tuple(f"{family}.{name}" for name in names.split())


_CLASSES = ("aggregate", "convex", "concave", "payoff")

RESULTS = (
    Result(
        "theorem-4.1", LEARNING, "Theorem 4.1", "Iteratively dominated strategies die out like exp(-t^n)",
        _ids("learning_steps", "scores strict_dominance later_round"),
        _ids("extinction", "strict divergence speed_limit iterated iterated_rate")
        + _ids("limits", "dominated iterated"),
        "Integrating n times, and the induction over the rounds of elimination.",
    ),
    Result(
        "corollary-4.2", LEARNING, "Corollary 4.2", "Dominance-solvable games are solved",
        _ids("learning_steps", "later_round"),
        _ids("extinction", "dominance_solvable")
        + _ids("limits", "iterated"),
        "The induction over the rounds, until one action is left to each player.",
    ),
    Result(
        "theorem-4.3", LEARNING, "Theorem 4.3", "From rest, weakly dominated strategies die out like exp(-t^(n-1))",
        _ids("learning_steps", "weak_dominance"),
        _ids("weak_dominance", "rate divergence momentum any_opponent_play biased_opponents small_bias large_bias")
        + _ids("weak_dominance", "survival_first_order one_order_slower survival_iterated dekel_fudenberg")
        + _ids("weak_dominance", "equilibria_repel")
        + _ids("limits", "weak_dominance"),
        "The (n-1)-th derivative turns positive and never falls; integrating n - 1 times.",
    ),
    Result(
        "proposition-4.4", LEARNING, "Proposition 4.4", "Persistent evidence makes weak dominance act as strict",
        _ids("learning_steps", "persistent_evidence"),
        _ids("weak_dominance", "persistent_evidence"),
        "Integrating n times.",
    ),
    Result(
        "theorem-5.1", LEARNING, "Theorem 5.1", "The folk theorem at order n",
        _ids("learning_steps", "rest_points better_reply near_a_vertex"),
        _ids("folk", "stationarity motion exit_time staying_without_stability strict_basin converse")
        + _ids("folk", "not_stable_in_shares")
        + _ids("limits", "strict_equilibrium_attracts"),
        "Uniqueness of solutions, for I. Integrating n times up to the first exit from a neighbourhood, for II to IV.",
    ),
    Result(
        "lemma-5.2", LEARNING, "Lemma 5.2", "The reduced Gibbs map is a diffeomorphism",
        _ids("learning_steps", "gibbs_map"),
        _ids("equivalence", "gibbs_diffeomorphism reduced_gibbs"),
        "The inverse function theorem.",
    ),
    Result(
        "proposition-5.3", LEARNING, "Proposition 5.3", "Strict equilibria attract at the rate exp(-t^n)",
        _ids("learning_steps", "near_a_vertex"),
        _ids("folk", "two_sided_rate"),
        "The orbit stays in the neighbourhood, by Theorem 5.1 IV; integrating n times.",
    ),
    Result(
        "proposition-5.4", LEARNING, "Proposition 5.4", "The flow preserves volume",
        _ids("learning_steps", "no_divergence"),
        _ids("volume", "scores shares"),
        "Liouville's theorem, and carrying the volume over to the shares by Lemma 5.2.",
    ),
    Result(
        "theorem-5.5", LEARNING, "Theorem 5.5", "Only vertices can attract",
        _ids("learning_steps", "no_divergence gibbs_map"),
        _ids("volume", "no_attractor counting instability"),
        "A flow that preserves volume cannot shrink an open set to a point.",
    ),
    Result(
        "proposition-6.1", LEARNING, "Proposition 6.1", "Monotonic dynamics eliminate dominated strategies",
        _ids("learning_steps", "aggregate_monotonic convex_monotonic payoff_monotonic"),
        tuple(f"monotonic.{kind}{weak}_extinction" for weak in ("", "_weak") for kind in _CLASSES)
        + _ids("monotonic", "iterated classes exact_rate")
        + _ids("limits", "monotonic"),
        "Other responses than the one of each class; integrating as in Theorems 4.1 and 4.3.",
    ),
    Result(
        "proposition-6.2", LEARNING, "Proposition 6.2", "The folk theorem for payoff-monotonic dynamics",
        _ids("learning_steps", "payoff_monotonic"),
        tuple(f"monotonic.{kind}_folk" for kind in _CLASSES),
        "Other payoff-monotonic responses; the rest of the proof of Theorem 5.1.",
    ),
    Result(
        "proposition-6.3", LEARNING, "Proposition 6.3", "From order 2, every imitative dynamics preserves volume",
        _ids("learning_steps", "no_divergence_of_imitation"),
        _ids("volume", "imitative imitative_shares imitative_no_attractor first_order one_population maynard_smith")
        + _ids("volume", "maynard_smith_pennies"),
        "Other observables; Liouville's theorem, and the proof of Theorem 5.5.",
    ),
    Result(
        "appendix", LEARNING, "Appendix A, Proposition", "Strict equilibria are asymptotically stable in the scores",
        _ids("learning_steps", "near_a_vertex"),
        _ids("folk", "stable_in_scores"),
        "Integrating once for each derivative, in the topology of the extended real numbers.",
    ),
    Result(
        "alvarez", INERTIAL, "Theorem (Alvarez)", "The heavy ball finds a minimiser of a convex potential",
        _ids("inertial_steps", "heavy_ball"),
        _ids("energy", "heavy_ball flat_ball_exits")
        + _ids("limits", "heavy_ball"),
        "Convex potentials that are not quadratic; integrating, and Opial's lemma.",
    ),
    Result(
        "slowing-down", INERTIAL, "Proposition (damping)", "With friction, orbits slow down",
        _ids("inertial_steps", "dissipation bounded_speed"),
        _ids("energy", "balance dissipation slowing_down")
        + _ids("limits", "slowing_down"),
        "Potential games that are not of common interest, which differ by terms that no player feels. The squared"
        " speed has a finite integral and a bounded slope, so it tends to 0.",
    ),
    Result(
        "local-minimiser", INERTIAL, "Theorem (minimisers)", "A strict local minimiser attracts slow orbits",
        _ids("inertial_steps", "trapped_by_energy"),
        _ids("energy", "local_minimiser")
        + _ids("limits", "local_minimiser"),
        "Potentials that are not quadratic; the invariance principle.",
    ),
    Result(
        "inertial-folk", INERTIAL, "Theorem (folk)", "The inertial folk theorem",
        _ids("inertial_steps", "equation_of_motion pull_to_the_boundary"),
        _ids("inertial_folk", "stationarity motion exit_time strict_basin")
        + _ids("limits", "inertial_strict_equilibrium"),
        "Uniqueness of solutions, for I. Integrating twice up to the first exit from a neighbourhood, for II to IV.",
    ),
    Result(
        "nash-embedding", INERTIAL, "Proposition (Nash embedding)", "The simplex embeds isometrically by phi",
        _ids("inertial_steps", "isometry"),
        _ids("embedding", "isometry surfaces equation"),
        "phi increases, so the map is one to one.",
    ),
    Result(
        "well-posedness", INERTIAL, "Theorem (well-posedness)", "No orbit escapes if and only if the surface is closed",
        _ids("inertial_steps", "bounded_speed pull_to_the_boundary"),
        _ids("embedding", "speed_limit no_escape escape escape_time borderline"),
        "A closed surface is complete, so a bounded speed cannot leave it; integrating twice, for the converse.",
    ),
)  # fmt: skip
