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
    heading("Commands on one game, with normal payoffs unless it is named", "command", "CPU seconds", "peak MB")

    def show(name: str, *arguments: object, expect: int = 0) -> None:
        usage = run(*arguments, expect=(expect,))
        row(name, f"{usage.cpu:.1f}", f"{usage.megabytes:.0f}")

    with tempfile.TemporaryDirectory() as name:
        folder, rng = Path(name), np.random.default_rng(0)
        orbit = folder / "orbit.csv"

        def saved(payoffs: np.ndarray) -> Path:
            np.save(path := folder / f"{payoffs.shape}.npy", payoffs)
            return path

        small, medium, large = (saved(rng.normal(size=(2, m, m))) for m in (10, 100, 700))
        for game in small, medium:  # so that the solver is compiled
            run("orbit", game, "-o", orbit)
        show("`check`, 100x100, 201 rows", "check", medium, orbit)
        show("the same with wrong rates, which it names", "check", medium, orbit, "--rates", 1.3, expect=1)
        run("orbit", medium, "--order", 2, "-o", orbit)
        show("the same at order 2", "check", medium, orbit, "--order", 2)
        for rows in 5_000, 50_000:
            show(f"`orbit`, 10x10, {rows:,} rows", "orbit", small, "--points", rows, "-o", orbit)
            show("`check` of that", "check", small, orbit)
        show("`orbit`, 10x10", "orbit", small, "-o", orbit)
        show("the same under `projection`", "orbit", small, "--dynamics", "projection", "-o", orbit)
        show("the same, drawn", "orbit", small, "--plot", folder / "orbit.png")
        show("`orbit`, 700x700", "orbit", large, "-o", orbit)
        show("`game`, 10x10", "game", small)
        show("`game`, 700x700", "game", large)
        show("`game`, 700x700 with dominated actions", "game", saved(_large_game((700, 700))))
        output = np.linspace(0, 1, 700)
        profit = output[:, None] * (1 - output[:, None] - output)
        show("`game`, 700x700 Cournot, dominance-solvable", "game", saved(np.array([profit, profit.T])))
        show("`game`, 8 players of 2 actions", "game", saved(rng.normal(size=(8, *[2] * 8))))
        show("`export`", "export", folder / "cases.json")
        show("`figures`", "figures", "--out", folder)
        claim = ("energy.balance", "--cases", 20, "--game", saved(_large_game((700, 700))))
        show("`run energy.balance --cases 20`, 700x700", "run", *claim, "--seed", 1, "--out", folder / "run")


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
