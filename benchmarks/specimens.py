"""Does `gdcheck test` catch every wrong specimen and accuse no right one? Run it from the repository's root.

python benchmarks/specimens.py --time 20      # the real command, once per specimen and seed
python benchmarks/specimens.py --cases 4      # the contracts alone, in this process, with no shrinking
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

ACCEPTED = {"RIGHT": {"correct"}, "FRAGILE": {"unstable"}, "WRONG": {"wrong", "unstable"}}


def specimens() -> Iterator[tuple[ModuleType, str, str]]:
    for file in ("right", "wrong", "held_out"):
        module = importlib.import_module(f"tests.implementations.specimens.{file}")
        yield from ((module, label, name) for label in ACCEPTED for name in getattr(module, label, ()))


def by_command(module: ModuleType, name: str, seed: int, seconds: float) -> str:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--time", str(seconds), "--seed", str(seed), "--out", folder]
        subprocess.run(
            [sys.executable, "-m", "gdcheck", "test", f"{module.__file__}:{name}", *options], stdout=subprocess.DEVNULL
        )
        return json.loads(Path(folder, "report.json").read_text())["verdict"]


def in_process(module: ModuleType, name: str, seed: int, cases: int) -> str:
    direct = importlib.import_module("tests.implementations.in_process")
    finding = direct.finding_of(direct.bench_of(module, name), cases, seed)
    return finding.verdict if finding else "correct"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'held_out.*' or '*.WRONG.*'")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--time", type=float, default=20, help="seconds per run (default 20)")
    budget.add_argument("--cases", type=int, help="per contract, times its weight; the weights sum to about 19")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    given = parser.parse_args()
    totals: dict[str, Counter[str]] = {}
    surprises = 0
    for module, label, name in specimens():
        group = f"{module.__name__.rpartition('.')[2]}.{label}"
        if any(fnmatch.fnmatchcase(f"{group}.{name}", pattern) for pattern in given.patterns):
            verdicts = [
                in_process(module, name, seed, given.cases)
                if given.cases
                else by_command(module, name, seed, given.time)
                for seed in given.seeds
            ]
            unexpected = sum(verdict not in ACCEPTED[label] for verdict in verdicts)
            print(f"{group}.{name}: {' '.join(verdicts)}{'  <- unexpected' * bool(unexpected)}", flush=True)
            totals.setdefault(group, Counter()).update(verdicts)
            surprises += unexpected
    for group, counts in totals.items():
        print(f"{group}: {', '.join(f'{count} {verdict}' for verdict, count in counts.items())}")
    return int(bool(surprises) or not totals)


if __name__ == "__main__":
    sys.exit(main())
