"""Whole commands, from start-up to the last report."""

import tempfile
from functools import partial

from benchmarks import plain_suite
from benchmarks.timing import Usage, cpu_seconds, heading, row, run

NAMED = list(plain_suite.TESTS)


def campaign(*arguments: object, expect: tuple[int, ...] = (0,), command: str = "run", **environment: str) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        return run(command, *arguments, "--seed", 1, "--out", folder, expect=expect, **environment)


def beside_plain_suite() -> None:
    columns = ("plain suite", "100,000 cases", "ratio", "10,000 cases", "ratio")
    heading("CPU microseconds per case; gdcheck's include start-up and reports", "claim", *columns)
    plain_suite.check(NAMED[0], 10)
    for claim in NAMED:
        theirs = cpu_seconds(partial(plain_suite.check, claim, 200), 1)[0] / 200 * 1e6
        ours = [campaign(claim, "--cases", cases, "-j", 1).cpu / cases * 1e6 for cases in (100_000, 10_000)]
        row(claim, f"{theirs:,.0f}", *(f"{value:,.0f}" for each in ours for value in (each, theirs / each)))


def two_workers() -> None:
    heading("The default campaign, in seconds on the clock", "-j 1", "-j 2", "ratio")
    one, two = (campaign("-j", jobs).wall for jobs in (1, 2))
    row(f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}")


def growth() -> None:
    heading(
        "The six named claims at 1, 10 and 100 times the default", "cases each", "CPU seconds", "peak MB of a process"
    )
    for cases in (10_000, 100_000, 1_000_000):
        usage = campaign(*NAMED, "--cases", cases)
        row(f"{cases:,}", f"{usage.cpu:.1f}", f"{usage.megabytes:.0f}")
