from typing import Any

import click

from gdcheck.cli.campaigns import Options, campaign_options, conduct
from gdcheck.errors import InputError


@click.command("run")
@click.argument("selectors", nargs=-1, metavar="[SELECTOR]...")
@campaign_options
@click.option(
    "--call-time",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="When one call of your claim or generator counts as hung. Default: 30.",
)
def command(selectors: tuple[str, ...], call_time: float | None, **given: Any) -> int:
    """Check claims on random cases, 10,000 each by default.

    A SELECTOR is a claim's id (extinction.strict), a family (extinction), your own FILE.py of claims, or FILE.py:NAME
    for one of them. With none, the whole catalogue is checked.
    """
    options = Options(**given)
    game = options.load_game()

    from gdcheck.campaign.claim_task import DEFAULT_CASES, first_mistake, select
    from gdcheck.reporting.summary import exit_status

    tasks = select(selectors, game, call_time, options.seconds)
    campaign, report = conduct(tasks, options, game, default=(DEFAULT_CASES, None))
    if (mistake := first_mistake(tasks, campaign.progress)) and exit_status(report) != 1:
        raise InputError(mistake)
    return exit_status(report)
