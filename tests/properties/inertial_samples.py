"""Seeded batches of a built-in claim, for the tests of the inertial generators."""

import numpy as np

from gdcheck import Solver
from gdcheck.claims.catalogue import built_in
from gdcheck.claims.judge import HELD, asserted_margins, judge
from gdcheck.generators.draw import RandomDraw


def batches(claim_id, number=10, size=32):
    [claim], rng = built_in(claim_id), np.random.default_rng(1)
    return [claim.generate(RandomDraw(rng, size)) for _ in range(number)]


def margins(claim_id, label, number=10):
    """Each case's least margin after time 0, in the bounds whose label holds these words; infinite if not asserted."""
    [claim], found = built_in(claim_id), []
    for case in batches(claim_id, number):
        judgement = judge(claim, case, Solver())
        assert (judgement.outcomes == HELD).all()
        chosen = [asserted_margins(bound) for bound in judgement.evaluation.bounds if label in bound.label]
        later = [m[..., 1:, :] if m.shape[-2] == len(case.times) else m for m in chosen]
        found += [np.concatenate([m.reshape(-1, case.count) for m in later]).min(axis=0)] if later else []
    return np.concatenate(found)
