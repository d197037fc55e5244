"""The commands that work on one game, one orbit or one program, from start-up to exit."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.campaigns import NAMED, campaign
from benchmarks.timing import Usage, heading, row, run


def interfaces() -> None:
    heading("Other interfaces", "command", "seconds")

    def show(name: str, usage: Usage) -> None:
        row(name, f"{usage.wall:.2f}")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        show("`gdcheck --help`", min(run("--help") for _ in range(3)))
        show("a run of one case", campaign(NAMED[0], "--cases", 1))
        show("the same, with compilation", campaign(NAMED[0], "--cases", 1, NUMBA_CACHE_DIR=str(folder / "empty")))
        (folder / "mine.py").write_text(_FALSE_CONJECTURE)
        show("finding, shrinking and confirming a counterexample", campaign(folder / "mine.py", expect=(1,)))
        run("run", "--cases", 100, "--seed", 1, "--out", folder / "all")
        show("`gdcheck report` on the whole catalogue", run("report", folder / "all"))
        show("`pytest properties -n auto`", run("properties", "-n", "auto", module="pytest"))
        show("`gdcheck test scipy --cases 20`", campaign("scipy", "--cases", 20, command="test"))
        for sizes in ((50, 50), (2,) * 8):
            np.save(folder / "game.npy", _large_game(sizes))
            shape = "x".join(map(str, sizes))
            show(f"the six named claims, `--game` {shape}", campaign(*NAMED, "--game", folder / "game.npy"))
            show(
                f"every claim, 1,000 cases, `--game` {shape}", campaign("--cases", 1000, "--game", folder / "game.npy")
            )


def large_games() -> None:
    heading("Commands on large games", "command", "CPU seconds", "peak MB")

    def show(name: str, usage: Usage) -> None:
        row(name, f"{usage.cpu:.1f}", f"{usage.megabytes:.0f}")

    with tempfile.TemporaryDirectory() as name:
        hundred, largest, orbit = (Path(name) / file for file in ("100.npy", "700.npy", "orbit.csv"))
        np.save(hundred, _large_game((100, 100)))
        np.save(largest, _large_game((700, 700)))
        run("orbit", hundred, "-o", orbit)  # this also compiles the solver for large games
        show("`check`, 100x100, 201 rows", run("check", hundred, orbit))
        show("`orbit`, 700x700", run("orbit", largest, "-o", orbit))
        show("`game`, 700x700", run("game", largest))
        show("`run energy.balance --cases 20`, 700x700", campaign("energy.balance", "--cases", 20, "--game", largest))


def _large_game(sizes: tuple[int, ...]) -> np.ndarray:
    """With a strict equilibrium, a strictly dominated action and a weakly dominated one."""
    payoffs = np.random.default_rng(0).integers(-9, 10, (len(sizes), *sizes)).astype(float)
    payoffs.reshape(len(sizes), -1)[:, 0] = 10
    payoffs[0, 1] = payoffs[0, 0] - 1
    payoffs[1, :, 1] = np.minimum(payoffs[1, :, 0], 0)
    return payoffs


_FALSE_CONJECTURE = """
from gdcheck import at_least, conjecture, generators, maths

@conjecture(given=generators.strictly_dominated)
def odds_never_fall(case, solve):
    odds = maths.dot(case.p - case.q, solve(case).log_x[case.k])
    return at_least(odds, odds[:1])
"""
