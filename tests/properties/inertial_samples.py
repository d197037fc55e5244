"""Seeded batches of a built-in claim, for the tests of the inertial generators."""

import numpy as np

from gdcheck.claims.batches import BatchChecker
from gdcheck.claims.catalogue import built_in
from gdcheck.claims.effort import check_within_budget
from gdcheck.claims.judgement import FAILED, SKIPPED, UNDECIDED
from gdcheck.generators.draw import RandomDraw


def batches(claim_id, number=10, size=32):
    [claim], rng = built_in(claim_id), np.random.default_rng(1)
    return [claim.generate(RandomDraw(rng, size)) for _ in range(number)]


def margins(claim_id, label, number=10):
    """Each case's least margin after time 0, in the bounds whose label holds these words; infinite if not asserted."""
    [claim], rng, found = built_in(claim_id), np.random.default_rng(1), []
    for _ in range(number):
        for batch in check_within_budget(BatchChecker(claim), RandomDraw(rng, 32), between=False):
            assert not np.isin(batch.outcomes, (FAILED, UNDECIDED)).any()
            chosen = [least for name, least in batch.bound_margins.items() if label in name]
            found += [np.min(chosen, axis=0)[batch.outcomes != SKIPPED]] if chosen else []
    return np.concatenate(found)
