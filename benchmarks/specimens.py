"""Do `gdcheck test` and `gdcheck check` catch every wrong specimen, and accuse no right one?

python benchmarks/specimens.py --time 20      # the real command, once per specimen and seed
python benchmarks/specimens.py --cases 4      # the checks alone, in this process, with no shrinking
python benchmarks/specimens.py --recordings   # `check`, on a recorded orbit per fresh specimen and seed
"""

import argparse
import fnmatch
import importlib
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

sys.path.insert(0, str(Path(__file__).parents[1]))

ACCEPTED = {"RIGHT": {"correct"}, "LOOSE": {"inexact"}, "FRAGILE": {"unstable", "inexact"}, "WRONG": {"wrong"}}


def specimens() -> Iterator[tuple[ModuleType, str, str]]:
    for file in ("right", "wrong", "held_out", "fresh"):
        module = importlib.import_module(f"tests.implementations.specimens.{file}")
        yield from ((module, label, name) for label in ACCEPTED for name in getattr(module, label, ()))


def verdict_of(module: ModuleType, name: str, seed: int, given: argparse.Namespace) -> str:
    direct, dynamics = (
        importlib.import_module("tests.implementations.in_process"),
        getattr(module, "SOLVES", {}).get(name),
    )
    if given.recordings:
        return direct.recorded_verdict(getattr(module, name), dynamics, seed)
    if given.cases:
        finding = direct.finding_of(direct.session_of(getattr(module, name), dynamics=dynamics), given.cases, seed=seed)
        return finding.verdict if finding else "correct"
    with tempfile.TemporaryDirectory() as folder:
        options = [
            "--time",
            str(given.time),
            "--seed",
            str(seed),
            "--out",
            folder,
            *(["--dynamics", dynamics] if dynamics else []),
        ]
        subprocess.run(
            [sys.executable, "-m", "gdcheck", "test", f"{module.__file__}:{name}", *options], capture_output=True
        )
        return json.loads(Path(folder, "report.json").read_text())["verdict"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'fresh.*' or '*.WRONG.*'")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--time", type=float, default=20, help="seconds per run (default 20)")
    budget.add_argument("--cases", type=int, help="per check, times its weight; the weights sum to about 18")
    budget.add_argument("--recordings", action="store_true")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    given = parser.parse_args()
    totals: dict[str, Counter[str]] = {}
    surprises = 0
    for module, label, name in specimens():
        group = f"{module.__name__.rpartition('.')[2]}.{label}"
        is_chosen = any(fnmatch.fnmatchcase(f"{group}.{name}", pattern) for pattern in given.patterns)
        if is_chosen and (not given.recordings or group.startswith("fresh")):
            verdicts = [verdict_of(module, name, seed, given) for seed in given.seeds]
            # One orbit need not show a solver's weakness.
            accepted = ACCEPTED[label] | ({"correct"} if given.recordings and label != "WRONG" else set())
            unexpected = sum(verdict not in accepted for verdict in verdicts)
            print(f"{group}.{name}: {' '.join(verdicts)}{'  <- unexpected' * bool(unexpected)}", flush=True)
            totals.setdefault(group, Counter()).update(verdicts)
            surprises += unexpected
    for group, counts in totals.items():
        print(f"{group}: {', '.join(f'{count} {verdict}' for verdict, count in counts.items())}")
    return int(bool(surprises) or not totals)


if __name__ == "__main__":
    sys.exit(main())
