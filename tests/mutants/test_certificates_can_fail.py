"""Every wrong dynamics loses a certificate, by leaving a remainder and not by being hard to follow."""

import dataclasses
import functools
import math
from types import SimpleNamespace

import pytest

from gdcheck.certificates.prover import NotFound, certify
from gdcheck.certificates.structures import Structures
from gdcheck.claims.catalogue import built_in
from tests.mutants.wrong_dynamics import WRONG, wrong_rate

__gdcheck_test__ = False


@functools.cache
def certified():
    """A structure of each of three steps, all certified under the right dynamics."""
    found = []
    for name, sizes, order in (
        ("learning_steps.scores", (2, 2, 2), 3),
        ("inertial_steps.equation_of_motion", (2,), 2),
        ("learning_steps.payoff_monotonic", (2, 2), 1),
    ):
        [claim] = built_in(name)
        structure = next(s for s in Structures(claim) if (s.sample.sizes, s.sample.order) == (sizes, order))
        assert certify(claim, structure, math.inf).proof
        found.append((claim, structure))
    return found


def loses(claim, structure, mistake):
    def check(case, solve):
        return claim.check(case, SimpleNamespace(rate=functools.partial(wrong_rate, solve.rate, mistake)))

    try:
        certify(dataclasses.replace(claim, check=check), structure, math.inf)
    except NotFound as remainder:
        return "which is not 0" in str(remainder)
    return False


@pytest.mark.parametrize("wrong", WRONG)
def test_wrong_dynamics_lose_a_certificate(wrong):
    changed = [(c, s) for c, s in certified() if WRONG[wrong](s.sample) is not s.sample]
    assert any(loses(claim, structure, WRONG[wrong]) for claim, structure in changed)
