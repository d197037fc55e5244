"""Report folders for the tests: the stored one of format 1, and edited copies of it."""

import contextlib
import json
import shutil
from pathlib import Path

FORMAT_1 = Path(__file__).with_name("format1")
VIOLATED = "counterexamples/mine.odds_never_fall.json"
MINIMAL = {
    "format": 1,
    "seed": 7,
    "seconds": 21.4,
    "claims": [
        {
            "id": "extinction.strict",
            "kind": "theorem",
            "status": "held",
            "cases": 10000,
            "inconclusive": 0,
            "seconds": 0.9,
            "worst_margin": -3e-14,
            "counterexample": None,
        }
    ],
}


def stored_copy(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "saved")


def with_claims(folder, *claims, **top):
    """The minimal report, with these changes to its one claim."""
    folder.mkdir(exist_ok=True)
    report = MINIMAL | {"claims": [MINIMAL["claims"][0] | claim for claim in claims]} | top
    (folder / "report.json").write_text(json.dumps(report))
    return folder


@contextlib.contextmanager
def edited(path):
    stored = json.loads(path.read_text())
    yield stored
    path.write_text(json.dumps(stored))
