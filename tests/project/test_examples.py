"""Each example claim gets the verdict that its statement announces."""

from pathlib import Path

from tests.commands import claims_of, gdcheck

FILES = sorted((Path(__file__).parents[2] / "examples/claims").glob("*.py"))


def test_example_claims(tmp_path):
    gdcheck("run", *FILES, "--cases", 300, "--seed", 1, "-j", 1, "--out", tmp_path)
    claims = claims_of(tmp_path)
    assert len(claims) >= len(FILES) > 0
    for name, claim in claims.items():
        is_true = claim["statement"].startswith("True:") or name.endswith("[order=1]")
        assert claim["status"] == ("held" if is_true else "violated"), name
