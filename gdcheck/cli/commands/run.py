from typing import Any

import click

from gdcheck.cli.campaigns import Options, campaign_options, conduct
from gdcheck.errors import InputError


@click.command("run")
@click.argument("selectors", nargs=-1, metavar="[SELECTOR]...")
@campaign_options
def command(selectors: tuple[str, ...], **given: Any) -> int:
    """Check claims on random cases, 10,000 each by default.

    A SELECTOR is a claim's id (extinction.strict), a family (extinction), or your own FILE.py of claims. With none, the
    whole catalogue is checked.
    """
    options = Options(**given)
    game = options.load_game()

    from gdcheck.campaign.claim_task import select
    from gdcheck.reporting.summary import exit_status

    tasks = select(selectors, game)
    campaign, report = conduct(tasks, options, game, default=(10_000, None))
    mistakes = [error for task in tasks if task.file and (error := campaign.progress[task.id].error)]
    if mistakes and exit_status(report) != 1:
        raise InputError(mistakes[0])
    return exit_status(report)
