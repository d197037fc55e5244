"""Running the real command, as a user does."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "gdcheck"]


def gdcheck(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def claims_of(folder):
    return {claim["id"]: claim for claim in json.loads((folder / "report.json").read_text())["claims"]}
