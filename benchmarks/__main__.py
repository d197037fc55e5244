"""`python -m benchmarks [TABLE ...]` prints the tables of docs/performance.md."""

import click

from benchmarks import campaigns, commands, dynamics, orbits

TABLES = {
    "heyoka": orbits.short_orbits,
    "long": orbits.long_orbits,
    "large": orbits.large_games,
    "peers": dynamics.beside_compiled_peers,
    "dynamics": dynamics.beside_scipy,
    "scipy": orbits.beside_scipy,
    "mpmath": orbits.beside_mpmath,
    "plain": campaigns.beside_plain_suite,
    "workers": campaigns.two_workers,
    "growth": campaigns.growth,
    "commands": commands.large_games,
    "interfaces": commands.interfaces,
}


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
def main(tables: tuple[str, ...]) -> None:
    for name in tables or TABLES:
        TABLES[name]()


main()
