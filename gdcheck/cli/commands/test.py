import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gdcheck.cli.campaigns import Options, campaign_options, conduct

DEFAULT_SECONDS = 6.0


class Finite(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail(f"{value} is not a finite number.", param, ctx)


def shape_options(command: Callable[..., int]) -> Callable[..., int]:
    """The options that say what a target takes and promises."""

    def split(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
        return None if text is None else text.replace(",", " ").split()

    forms = "orbit, field, one-population-orbit or one-population-field."
    keywords = "Some of order,rates,derivatives or of power,friction,velocity."
    promise = "The rtol and atol that the target promises."
    tolerance = {"type": Finite(1e-12, 1e-2), "default": 1e-6, "show_default": True, "metavar": "TOL"}
    command = click.option("--tolerance", help=promise, **tolerance)(command)  # type: ignore[arg-type]
    command = click.option("--keywords", callback=split, metavar="NAMES", help=keywords)(command)
    return click.option("--form", metavar="FORM", help=forms)(command)


@click.command("test")
@click.argument("target", required=False)
@click.option("--command", "program", metavar='"PROGRAM ARGS"', help="Test a program that speaks JSON lines.")
@shape_options
@click.option(
    "--call-time",
    type=Finite(0, min_open=True),
    metavar="SECONDS",
    help="When a call counts as hung. Default: 5, or more if its earlier calls were slow.",
)
@click.option("--known-failures", type=Path, metavar="FILE", help="Checks that may fail, one per line.")
@campaign_options
def command(
    target: str | None,
    program: str | None,
    form: str | None,
    keywords: list[str] | None,
    tolerance: float,
    call_time: float | None,
    known_failures: Path | None,
    **given: Any,
) -> int:
    """Test another implementation, for 6 seconds by default, and say what is wrong with it.

    TARGET is FILE.py:NAME, MODULE:NAME, or one of nashpy, open_spiel, egttools and scipy. Its form and keywords are
    recognised unless you state them.
    """
    options = Options(**given)
    game = options.load_game()

    from gdcheck.implementations.records import KnownFailures, with_records
    from gdcheck.implementations.runner import CALL_SECONDS
    from gdcheck.implementations.setups import Setup
    from gdcheck.implementations.subject import subjects_for
    from gdcheck.implementations.targets import open_targets
    from gdcheck.implementations.verdict import conclude
    from gdcheck.reporting.summary import exit_status

    known, seconds = KnownFailures.read(known_failures), call_time or CALL_SECONDS
    targets = open_targets(target, program, form=form, keywords=keywords, seconds=call_time)
    for each in targets:
        takes = f"takes {', '.join(each.keywords)}" if each.keywords else "first order"
        click.echo(f"gdcheck: {each.name}: {each.form}, {takes}{'; ' * bool(each.note)}{each.note}")
    setups = [Setup(each, tolerance, seconds) for each in targets]
    subjects, warnings = with_records(subjects_for(setups, game), options.out, known)

    def concluded(report: dict[str, Any]) -> dict[str, Any]:
        return conclude(report, target or program or "", subjects, known, warnings)

    return exit_status(conduct([*subjects], options, game, (None, DEFAULT_SECONDS), concluded)[1])
