"""Showing that a claim can fail: under wrong dynamics, or with a wrong constant in its own statement."""

import inspect
import sys
from pathlib import Path

import numpy as np

from gdcheck import Solver
from gdcheck.claims.catalogue import built_in
from gdcheck.claims.judge import judge
from gdcheck.claims.judgement import FAILED
from gdcheck.claims.loading import from_source
from gdcheck.claims.long_run import follow
from gdcheck.claims.trends import UNCLEAR
from gdcheck.generators.draw import RandomDraw
from gdcheck.solvers.arithmetic import Float64
from tests.mutants.wrong_dynamics import WRONG, WrongSolver


def fails(claim, solver, batches=30):
    """By far more than rounding error could explain."""
    rng = np.random.default_rng(0)
    if claim.states_limits:
        cases = (claim.generate(RandomDraw(rng, 16, sceptical=False)) for _ in range(batches))
        return any(np.any(follow(claim, case, solver)[0] > UNCLEAR) for case in cases)
    for _ in range(batches):
        judgement = judge(claim, claim.generate(RandomDraw(rng, 32)), solver)
        if np.any((judgement.outcomes == FAILED) & (judgement.margins < -1e-5)):
            return True
    return False


def catches(claim_id, fault):
    """`fault` is the name of a wrong dynamics, or a pair (old, new) to substitute in the claim's file."""
    [claim] = built_in(claim_id)
    if isinstance(fault, str):
        return fails(claim, WrongSolver(Float64(steps=2000), WRONG[fault]))
    path = Path(inspect.getfile(claim.check))
    old, new = fault
    assert old in path.read_text(), f"{old!r} is no longer in {path.name}"
    search_path = list(sys.path)
    changed = from_source(str(path), path.read_text().replace(old, new).encode())
    sys.path[:] = search_path
    return fails(next(other for other in changed if other.id == claim_id), Solver())
