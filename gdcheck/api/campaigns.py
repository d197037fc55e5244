"""Campaigns from Python: `gdcheck.run` and `gdcheck.sample`."""

import math
import numbers
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import hypothesis  # noqa: F401 (once per session, and not in every worker of every run)
import numpy as np

from gdcheck import limits
from gdcheck.campaign import user_claims, workers
from gdcheck.campaign.claim_task import DEFAULT_CASES, first_mistake, select
from gdcheck.campaign.plan import Plan
from gdcheck.campaign.runner import Campaign
from gdcheck.campaign.store import Store
from gdcheck.claims.claim import Claim, Generator
from gdcheck.errors import InputError
from gdcheck.games.files import given_game
from gdcheck.games.game import Game
from gdcheck.generators.draw import RandomDraw
from gdcheck.orbits.case import Case
from gdcheck.orbits.plain import plain
from gdcheck.reporting.progress_bar import progress_bar
from gdcheck.reporting.shown_report import ShownReport
from gdcheck.reporting.views import write_views

MOST_SAMPLES = 100_000

Selection = Claim | str | os.PathLike[str] | Iterable["Selection"]
Count = TypeVar("Count", int, int | None)


def run(
    claims: Selection,
    cases: int | None = None,
    seed: int | None = None,
    *,
    time: float | None = None,
    jobs: int | None = None,
    game: Game | str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    call_time: float | None = None,
) -> ShownReport:
    """Check claims on random cases, on every core, as `gdcheck run` does. Ctrl-C gives the report so far.

    claims: a claim, what `over=` returns, one of the command's selectors, or a list of these.
    cases: per claim; 10,000 unless `time`, in seconds, is given instead.
    seed: the default is a new one, which the report holds.
    out: a folder for the report's files. Without it they last as long as the report does, in `report.folder`.

    An error in a claim is raised as an InputError once the others have run. Its `report` has their results.
    """
    cases, seed, jobs = _whole("cases", cases, 1), _whole("seed", seed, 0), _whole("jobs", jobs, 1)
    if time is not None and (cases or not (isinstance(time, numbers.Real) and 0 < time < math.inf)):
        raise InputError(f"time: expected a positive number of seconds in place of cases, not {time!r}")
    if not (selectors := list(_flattened(claims))):
        raise InputError("claims: there are none, so nothing would be checked")
    chosen = _strategic_form(game)
    try:
        tasks = select(selectors, chosen, call_time, time)
        scratch = tempfile.TemporaryDirectory(prefix="gdcheck-") if out is None else None
        store = Store(Path(scratch.name if scratch else out or "").expanduser().absolute())
        with store.held():
            with workers.local(jobs or workers.every_core()) as pool, progress_bar() as bar:
                campaign = Campaign(Plan.of(tasks, chosen, seed, (cases, time), (DEFAULT_CASES, None)), store)
                campaign.run(pool, bar)
            store.save_report(campaign.report())
            report = ShownReport.read(store.folder, scratch)
            write_views(report, store.folder)
    finally:
        user_claims.forget()
    if (mistake := first_mistake(tasks, campaign.progress)) and report.exit_status != 1:
        error = InputError(mistake)
        vars(error)["report"] = report
        raise error
    return report


def sample(
    generator: Generator | Claim, count: int = 5, seed: int | None = None, *, game: Game | str | None = None
) -> list[Case]:
    """Cases of a generator, or of a claim's, with arrays of the shapes that `gdcheck.solve` takes."""
    limits.require_at_most("count", _whole("count", count, 0), MOST_SAMPLES)
    if not (isinstance(generator, Claim) or callable(generator)):
        raise InputError(f"generator: expected a function of a Draw, or one claim, not a {type(generator).__name__}")
    generate = generator.generate if isinstance(generator, Claim) else generator
    rng, chosen = np.random.default_rng(_whole("seed", seed, 0)), _strategic_form(game)
    key = int(rng.integers(2**32))
    return [plain(generate(RandomDraw(rng, 1, chosen, (key, turn)))) for turn in range(count)]


def _whole(name: str, value: Count, least: int) -> Count:
    """1e4 will do for 10,000."""
    if value is None:
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value % 1 or value < least:
        raise InputError(f"{name}: expected a whole number of at least {least}, not {value!r}")
    return int(value)


def _strategic_form(game: Game | str | os.PathLike[str] | None) -> Game | None:
    return None if game is None else given_game(game).strategic_form


def _flattened(claims: object) -> Iterator[Claim | str]:
    if isinstance(claims, Claim):
        yield claims
    elif isinstance(claims, str | os.PathLike):
        yield os.fspath(claims)
    elif isinstance(claims, Iterable) and not isinstance(claims, dict | bytes):
        for each in claims:
            yield from _flattened(each)
    else:
        advice = "; decorate it with @gdcheck.conjecture(given=...)" * callable(claims)
        raise InputError(f"claims: expected claims or selectors, not a {type(claims).__name__}{advice}")
