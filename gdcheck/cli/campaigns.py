"""What `run` and `test` share: their options, and a campaign with a progress bar that Ctrl-C stops cleanly."""

import contextlib
import math
import signal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gdcheck.cli.motion import named_game

if TYPE_CHECKING:
    from gdcheck.campaign.runner import Campaign
    from gdcheck.campaign.shard import Task
    from gdcheck.games.game import Game

_OPTIONS = (
    click.option("--cases", type=click.IntRange(1), metavar="N", help="Cases per claim."),
    click.option("--time", "seconds", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="Time in all."),
    click.option("--seed", type=click.IntRange(0), metavar="N", help="Default: a new one, which is printed."),
    click.option("-j", "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Workers. Default: every core."),
    click.option(
        "--out",
        type=click.Path(path_type=Path),
        default="reports/latest",
        metavar="DIR",
        show_default=True,
        help="Where results go.",
    ),
    click.option("--game", metavar="FILE", help="Use this game file, or built-in game, instead of random games."),
    click.option("--resume", is_flag=True, help="Continue the run that is saved in --out."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
)


def campaign_options(command: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass
class Options:
    cases: int | None
    seconds: float | None
    seed: int | None
    jobs: int | None
    out: Path
    game: str | None
    resume: bool
    scheduler: str | None

    def __post_init__(self) -> None:
        if self.cases and self.seconds:
            raise click.UsageError("give --cases or --time, not both")
        if self.seconds and not math.isfinite(self.seconds):
            raise click.UsageError(f"--time must be a finite number of seconds, not {self.seconds}")

    def load_game(self) -> "Game | None":
        """A claim about one population finds its matrix in the strategic form, and the others find two players."""
        return None if self.game is None else named_game(self.game).strategic_form


def conduct(
    tasks: "Sequence[Task]",
    options: Options,
    game: "Game | None",
    default: tuple[int | None, float | None],
    conclude: Callable[[dict[str, Any]], dict[str, Any]] = lambda report: report,
) -> "tuple[Campaign, dict[str, Any]]":
    """Run, save and print. `default` is the budget (cases, seconds); `conclude` may add to the report."""
    from gdcheck.campaign import workers
    from gdcheck.campaign.plan import Plan, new_seed
    from gdcheck.campaign.runner import Campaign
    from gdcheck.campaign.store import Store
    from gdcheck.reporting.terminal import plain_console, show
    from gdcheck.reporting.views import write_views

    store, console, jobs = Store(options.out), plain_console(), options.jobs or workers.every_core()
    with store.held():
        saved = (options.resume and store.saved_plan()) or {"seed": new_seed(), "cases": default[0], "time": default[1]}
        cases, seconds = options.cases, options.seconds
        if not (cases or seconds):
            cases, seconds = saved["cases"], saved["time"]
        plan = Plan(tasks, saved["seed"] if options.seed is None else options.seed, cases, seconds, game)
        amount = f"{plan.cases:,} cases each" if plan.cases else f"{plan.seconds:g} s"
        place = options.scheduler or f"{jobs} worker{'s' * (jobs > 1)}"
        console.print(f"gdcheck: {len(tasks)} claim{'s' * (len(tasks) > 1)}, {amount}, seed {plan.seed}, on {place}")
        with workers.cluster(options.scheduler) if options.scheduler else workers.local(jobs) as pool:
            campaign = Campaign(plan, store, options.resume)
            with _interruption() as interrupted, _progress_bar(campaign) as tick:
                campaign.run(pool, interrupted, tick)
        report = conclude(campaign.report())
        store.save_report(report)
        show(report, options.out, console)
        write_views(report, options.out)
    hint = "" if campaign.complete else "; add --resume to the same command to go on"
    console.print(f"Report: {options.out / 'report.html'}{hint}")
    return campaign, report


@contextlib.contextmanager
def _interruption() -> Iterator[Callable[[], bool]]:
    """Signals are noted and not raised, so that they never land in the middle of taking in a shard."""
    received: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM)
    previous = [signal.signal(number, lambda number, _: received.append(number)) for number in stops]
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in zip(stops, previous):
            signal.signal(number, handler)


@contextlib.contextmanager
def _progress_bar(campaign: "Campaign") -> Iterator[Callable[[], None]]:
    from rich import progress

    from gdcheck.reporting.terminal import plain_console

    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        "{task.description}",
    )
    console = plain_console(stderr=True)
    # No refresh thread and no redirection: workers are forked while the bar is up.
    quiet = {"auto_refresh": False, "redirect_stdout": False, "redirect_stderr": False, "transient": True}
    with progress.Progress(*columns, console=console, disable=not console.is_terminal, **quiet) as bar:  # type: ignore[arg-type]
        task = bar.add_task("", total=1)

        def tick() -> None:
            cases = sum(claim.tally.cases for claim in campaign.progress.values())
            bar.update(task, completed=campaign.fraction_done, description=f"{cases:,} cases", refresh=True)

        yield tick
