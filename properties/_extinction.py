"""What the claims on strict and on weak dominance share."""

from collections.abc import Sequence

from gdcheck import Bounds, Case, Trajectory, at_least
from gdcheck.formulas.envelopes import Envelope
from gdcheck.maths import dot, entropy


def above_envelopes(case: Case, orbit: Trajectory, curves: Sequence[Envelope]) -> Bounds:
    """E(t) <= H(p) + (p - e_a) . log x_k(t), which is at most -log x_ka(t), for each eliminated action."""
    for e in curves:
        log_x, least, name = orbit.log_x[e.player], e(case.times), f"action {e.action + 1} of player {e.player + 1}"
        odds = dot(e.direction, log_x)
        yield at_least(odds, least - entropy(e.mixture), f"log-odds against {name}")
        yield at_least(-log_x[e.action], least, f"minus the log share of {name}")
