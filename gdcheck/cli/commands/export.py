from pathlib import Path

import click

from gdcheck import limits
from gdcheck.cli.commands.test import shape_options
from gdcheck.cli.waiting import patiently
from gdcheck.errors import InputError
from gdcheck.terminal import echo


@click.command("export")
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@shape_options
@click.option("--cases", type=click.IntRange(1, 100_000), default=36, show_default=True, metavar="N", help="How many.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, metavar="N", help="Of the random cases.")
@click.option(
    "--digits",
    type=click.IntRange(17, limits.DIGITS),
    default=25,
    show_default=True,
    metavar="N",
    help="Of each exact answer.",
)
def command(
    file: Path,
    dynamics: str | None,
    form: str | None,
    keywords: list[str] | None,
    tolerance: float,
    cases: int,
    seed: int,
    digits: int,
) -> int:
    """Write reference cases with high-precision answers to a JSON file.

    They are for the tests of a simulator in any language. Each has a game, a start, the right answer and the error that
    is allowed. They are orbits of the replicator dynamics, unless --dynamics, --form and --keywords say otherwise.
    """
    from gdcheck.implementations.export import export
    from gdcheck.implementations.targets import described
    from gdcheck.storage import read_stored, write_atomically

    if file.exists():
        try:
            read_stored(file, "export", "cases")
        except InputError:
            raise InputError(
                f"{file} exists and is not an export that this gdcheck wrote; choose another name"
            ) from None
    target = described(form, keywords or (), dynamics)
    write_atomically(file, patiently(lambda stage: export(target, cases, seed, digits, tolerance, stage)))
    echo(f"Wrote {cases:,} case{'s' * (cases > 1)} to {file}")
    return 0
