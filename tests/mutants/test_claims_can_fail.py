"""No claim is a check that cannot fail, and no wrong dynamics gets past the catalogue."""

import importlib
from pathlib import Path

import pytest

from gdcheck.claims.catalogue import catalogue
from tests.mutants.catching import catches
from tests.mutants.wrong_dynamics import WRONG

FAULTS = {
    claim: faults
    for path in sorted(Path(__file__).parent.glob("faults_*.py"))
    for claim, faults in importlib.import_module(f"tests.mutants.{path.stem}").FAULTS.items()
}


def test_every_theorem_lists_a_fault():
    assert {claim.id for claim in catalogue() if claim.kind == "theorem"} == {
        c for c, faults in FAULTS.items() if faults
    }


@pytest.mark.parametrize("claim", FAULTS)
def test_claim_catches_its_faults(claim):
    assert [fault for fault in FAULTS[claim] if not catches(claim, fault)] == []


@pytest.mark.parametrize("wrong", WRONG)
def test_wrong_dynamics_are_caught(wrong):
    likeliest_first = sorted(FAULTS, key=lambda claim: wrong not in FAULTS[claim])
    assert any(catches(claim, wrong) for claim in likeliest_first)


@pytest.mark.parametrize(
    "claim",
    [
        "extinction.strict",
        "weak_dominance.rate",
        "folk.strict_basin",
        "volume.scores",
        "energy.balance",
        "embedding.no_escape",
    ],
)
def test_the_named_claims_fail_on_wrong_dynamics(claim):
    assert any(isinstance(fault, str) for fault in FAULTS[claim])
