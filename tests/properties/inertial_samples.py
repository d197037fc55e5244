"""Seeded batches of a built-in claim, for the tests of the inertial generators."""

import numpy as np

from gdcheck import Solver
from gdcheck.claims.catalogue import built_in
from gdcheck.claims.judge import HELD, UNMET, judge
from gdcheck.generators.draw import RandomDraw


def batches(claim_id, number=10, size=32):
    [claim], rng = built_in(claim_id), np.random.default_rng(1)
    return [claim.generate(RandomDraw(rng, size)) for _ in range(number)]


def margins(claim_id, label, number=10):
    """Each case's least margin after time 0, in the bounds whose label holds these words; infinite if not asserted."""
    [claim], found = built_in(claim_id), []
    for case in batches(claim_id, number):
        judgement = judge(claim, case, Solver())
        assert np.isin(judgement.outcomes, (HELD, UNMET)).all()
        chosen = [least for name, least in judgement.bound_margins.items() if label in name]
        found += [np.min(chosen, axis=0)] if chosen else []
    return np.concatenate(found)
