from pathlib import Path

import click

from gdcheck.cli.campaigns import SECONDS, Options, conduct, jobs_option, out_option
from gdcheck.errors import InputError

CASES, SURVEY_CASES = 2_500, 48


@click.command("prove")
@click.argument("selectors", nargs=-1, metavar="[SELECTOR]...")
@click.option(
    "--time",
    "seconds",
    type=SECONDS,
    default=10,
    show_default=True,
    metavar="SECONDS",
    help="Processor time for certifying one claim. More covers larger sizes.",
)
@click.option("--cases", type=click.IntRange(1), metavar="N", help="Cases per claim, to look for a counterexample in.")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Of those cases. Default: a new one.")
@jobs_option
@out_option
def command(
    selectors: tuple[str, ...], seconds: float, cases: int | None, seed: int | None, jobs: int | None, out: Path
) -> int:
    """Certify claims for all games of the sizes that their generators draw.

    A claim is certified by exact algebra, or has a counterexample, or is undecided. A SELECTOR is as for `run`. With
    none, the papers' results are surveyed: their steps are certified, and their claims about orbits are sampled.
    """
    from gdcheck.campaign.claim_task import first_mistake, select
    from gdcheck.campaign.proof_task import ProofTask
    from gdcheck.claims import catalogue
    from gdcheck.reporting.summary import exit_status
    from gdcheck_properties._results import RESULTS

    steps = {name for result in RESULTS for name in result.steps} | {c.id for c in catalogue.family("open_steps")}
    sampled = set() if selectors else {name for result in RESULTS for name in result.sampled}
    tasks = [
        ProofTask(**vars(task), folder=out.resolve(), seconds=seconds, only_sampled=task.id in sampled)
        for task in select(selectors, None)
        if selectors or task.id in steps | sampled
    ]
    campaign, report = conduct(
        tasks,
        Options(cases, None, seed, jobs, out, game=None, resume=None, scheduler=None),
        None,
        default=(CASES if selectors else SURVEY_CASES, None),
        conclude=lambda report: report | {"claims": [*map(ProofTask.conclude, tasks, report["claims"])]},
    )
    if (mistake := first_mistake(tasks, campaign.progress)) and exit_status(report) != 1:
        raise InputError(mistake)
    return exit_status(report)
