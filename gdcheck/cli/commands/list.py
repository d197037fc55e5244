import json
import textwrap

import click

from gdcheck.terminal import echo


@click.command("list")
@click.argument("selectors", nargs=-1, metavar="[SELECTOR]...")
@click.option("--json", "form", flag_value="json", help="As a JSON list.")
@click.option("--markdown", "form", flag_value="markdown", help="As the manual's catalogue page.")
def command(selectors: tuple[str, ...], form: str | None) -> int:
    """Show the claims: id, kind, statement and place in the papers."""
    from gdcheck.campaign.claim_task import select
    from gdcheck.reporting.catalogue_page import catalogue_page

    claims = [task.describe() for task in select(selectors, None)]
    if form:
        echo(json.dumps(claims, indent=1) if form == "json" else catalogue_page(claims))
        return 0
    for claim in claims:
        echo(f"{claim['id']}  [{claim['kind']}]  {claim['source']}")
        corrected = claim["corrected"] and f" Corrected: {claim['corrected']}."
        echo(textwrap.indent(textwrap.fill(claim["statement"] + corrected, 96), "    "))
    return 0
