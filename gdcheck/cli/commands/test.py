from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gdcheck.cli.campaigns import SECONDS, Finite, Options, campaign_options, conduct
from gdcheck.cli.waiting import Stage, patiently
from gdcheck.terminal import echo

DEFAULT_SECONDS = 6.0


def shape_options(command: Callable[..., int]) -> Callable[..., int]:
    """The options that say what a target solves, takes and promises."""

    def split(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
        return None if text is None else text.replace(",", " ").split()

    def once(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> str | None:
        if len(texts) > 1:
            raise click.BadParameter("a target has one dynamics for all players")
        return next(iter(texts), None)

    forms = "What it returns: orbit, field (x') or step (of a map). For one population: one-population-orbit, etc."
    keywords = "Its parameters, to be varied: some of order,rates,derivatives or of power,friction,velocity."
    dynamics = "What it should solve, such as smith, logit:noise=0.1 or FILE.py:NAME.  [default: replicator]"
    promise = "The rtol and atol of its solver."
    tolerance = {"type": Finite(1e-12, 1e-2), "default": 1e-6, "show_default": True, "metavar": "TOL"}
    command = click.option("--tolerance", help=promise, **tolerance)(command)  # type: ignore[arg-type]
    command = click.option("--keywords", callback=split, metavar="NAMES", help=keywords)(command)
    command = click.option("--form", metavar="FORM", help=forms)(command)
    return click.option("--dynamics", multiple=True, callback=once, metavar="NAME[:P=V,...]", help=dynamics)(command)


@click.command("test")
@click.argument("target", required=False)
@click.option("--command", "program", metavar='"PROGRAM ARGS"', help="Test a program that speaks JSON lines.")
@shape_options
@click.option(
    "--call-time",
    type=SECONDS,
    metavar="SECONDS",
    help="When a call counts as hung. Default: 5, or more if earlier calls were slow; the first gets 12 times that.",
)
@click.option("--known-failures", type=Path, metavar="FILE", help="Checks that may fail, one per line.")
@campaign_options
def command(
    target: str | None,
    program: str | None,
    dynamics: str | None,
    form: str | None,
    keywords: list[str] | None,
    tolerance: float,
    call_time: float | None,
    known_failures: Path | None,
    **given: Any,
) -> int:
    """Test another implementation, for 6 seconds by default, and say what is wrong with it.

    TARGET is a Python function or class, as FILE.py:NAME or MODULE:NAME, or one of nashpy, open_spiel, egttools and
    scipy. It is run on random games, and compared with the right answers. How to call it is found out by trying,
    unless --form and --keywords say.

    Exit status: 0 if it is correct; 1 if it is wrong, crashed, unstable or inexact; 3 if that could not be decided.
    """
    options = Options(**given)
    game = options.load_game()

    from gdcheck.implementations.calling.signatures import in_words
    from gdcheck.implementations.checks.measuring import measure
    from gdcheck.implementations.checks.session import Session, Settings
    from gdcheck.implementations.known_failures import KnownFailures
    from gdcheck.implementations.runner import CALL_SECONDS, Runner
    from gdcheck.implementations.targets import open_targets
    from gdcheck.implementations.task import tasks_for
    from gdcheck.implementations.verdict import conclude
    from gdcheck.reporting.summary import exit_status

    known = KnownFailures.read(known_failures)

    def prepare(stage: Stage) -> list[Settings]:
        targets = open_targets(target, program, form=form, keywords=keywords, dynamics=dynamics, seconds=call_time)
        everyone = [Settings(each, tolerance, call_time or CALL_SECONDS) for each in targets]
        for each, settings in zip(targets, everyone):
            only = f"{each.actions} actions only" * bool(each.actions)
            echo("; ".join(filter(None, [f"gdcheck: {each.name}: {in_words(each)}", only, each.note])))
            stage("measuring its errors on easy problems")
            with Runner(each) as runner:
                measure(Session(settings, runner), game)
        return everyone

    everyone = patiently(prepare, "waiting for the target's first answer")
    tasks, warnings = tasks_for(everyone, game, options.out, known)

    def concluded(report: dict[str, Any]) -> dict[str, Any]:
        return conclude(report, target or program or "", tasks, known, warnings)

    # Each worker starts the target anew, and looking into a loose one's errors should not cost the others their turn.
    seconds = DEFAULT_SECONDS + sum(int(1.5 * each.target.startup) + 4 * bool(each.roughest) for each in everyone)
    return exit_status(conduct(tasks, options, game, (None, seconds), concluded)[1])
