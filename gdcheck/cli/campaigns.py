"""What `run` and `test` share: their options, and a campaign that is saved and printed."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gdcheck.cli.motion import named_game
from gdcheck.terminal import echo

if TYPE_CHECKING:
    from gdcheck.campaign.runner import Campaign
    from gdcheck.campaign.shard import Task
    from gdcheck.campaign.workers import Workers
    from gdcheck.games.game import Game


class Finite(click.FloatRange):
    """click takes inf and nan for numbers in a range."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail(f"{value} is not a finite number.", param, ctx)


SECONDS = Finite(0, min_open=True)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Workers. Default: every core."
)
out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="reports/latest",
    metavar="DIR",
    show_default=True,
    help="Where results go.",
)
_OPTIONS = (
    click.option("--cases", type=click.IntRange(1), metavar="N", help="Cases per claim."),
    click.option("--time", "seconds", type=SECONDS, metavar="SECONDS", help="Time in all."),
    click.option("--seed", type=click.IntRange(0), metavar="N", help="Default: a new one, which is printed."),
    jobs_option,
    out_option,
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
    resume: bool | None  # None for a command that has no such option
    scheduler: str | None

    def __post_init__(self) -> None:
        if self.cases and self.seconds:
            raise click.UsageError("give --cases or --time, not both")

    def load_game(self) -> "Game | None":
        """A claim about one population finds its matrix in the strategic form, and the others find two players."""
        game = None if self.game is None else named_game(self.game)
        if game and game.one_population:
            echo(f"gdcheck: {self.game} is one population; what needs two players gets the game [A, A.T]", err=True)
        return game and game.strategic_form


def conduct(
    tasks: "Sequence[Task]",
    options: Options,
    game: "Game | None",
    default: tuple[int | None, float | None],
    conclude: Callable[[dict[str, Any]], dict[str, Any]] = lambda report: report,
) -> "tuple[Campaign, dict[str, Any]]":
    """Run, save and print. `default` is the budget (cases, seconds); `conclude` may add to the report."""
    from gdcheck.campaign import workers
    from gdcheck.campaign.plan import Plan
    from gdcheck.campaign.resuming import find_saved_run
    from gdcheck.campaign.runner import Campaign
    from gdcheck.campaign.store import Store
    from gdcheck.reporting.numerals import counted
    from gdcheck.reporting.progress_bar import progress_bar
    from gdcheck.reporting.terminal import plain_console, show
    from gdcheck.reporting.views import write_views

    store, jobs = Store(options.out), options.jobs or workers.every_core()
    plan = Plan.of(tasks, game, options.seed, (options.cases, options.seconds), default)
    if options.resume and not options.out.exists():
        find_saved_run(plan, store)  # refused before the folder is made
    with store.held():
        saved = find_saved_run(plan, store) if options.resume else None
        plan = saved.plan if saved else plan
        amount = (
            f"up to {max(map(plan.cases_of, tasks)):,} cases{' each' * (len(tasks) > 1)}"
            if plan.cases
            else f"{plan.seconds:g} s"
        )
        place = options.scheduler or counted(jobs, "worker")
        echo(f"gdcheck: {counted(len(tasks), 'claim')}, {amount}, seed {plan.seed}, on {place}")
        if saved:
            state = "had already finished" if saved.store.is_finished() else f"goes on after {saved.seconds:,.0f} s"
            echo(f"The run that was saved in {saved.store.folder} {state}.")
        with _cluster(options.scheduler) if options.scheduler else workers.local(jobs) as pool:
            campaign = Campaign(plan, store, saved)
            if kept := campaign.set_aside:
                unfinished = (
                    "" if kept.is_finished() else " It is unfinished: its command with --resume goes on with it."
                )
                echo(f"The earlier run is kept in {kept.folder}.{unfinished}")
            with progress_bar() as bar:
                campaign.run(pool, bar)
        report = conclude(campaign.report())
        store.save_report(report)
        write_views(report, options.out)
    show(report, options.out, plain_console())
    hint = "" if campaign.complete or options.resume is None else "; add --resume to the same command to go on"
    echo(f"Report: {options.out / 'report.html'}{hint}")
    return campaign, report


def _cluster(address: str) -> "AbstractContextManager[Workers]":
    from gdcheck.campaign.cluster import cluster

    return cluster(address)
