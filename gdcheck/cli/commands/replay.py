from pathlib import Path

import click

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.terminal import echo

_STATUS = {True: 1, False: 0, None: 3}
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("replay")
@click.argument("file", type=_FILE, metavar="FILE.json")
@click.option("--digits", type=click.IntRange(15, limits.DIGITS), default=50, metavar="N", help="Default: 50.")
@click.option("--prove", is_flag=True, help="Decide by interval arithmetic; exit 1 only if the failure is proved.")
@click.option("--claims", type=_FILE, metavar="FILE.py", help="Take the claim from your file, which is run.")
@click.option("--target", metavar="SPEC", help="For a file from `gdcheck test`: the implementation to run.")
@click.option("--command", "program", metavar="CMD", help="The same, for a program that speaks JSON lines.")
def command(file: Path, digits: int, prove: bool, claims: Path | None, target: str | None, program: str | None) -> int:
    """Run one stored case again. Nothing in FILE.json is run as code.

    Exit status: 1 if it still fails, 0 if it does not, 3 if that is undecided or the hypotheses are not met.
    """
    if target and program:
        raise click.UsageError("give --target or --command, not both")

    from gdcheck.campaign.user_claims import from_file
    from gdcheck.counterexamples.replay import replay
    from gdcheck.storage import read_stored

    for path in filter(None, (file, claims)):
        limits.require_at_most(f"{path}: bytes", path.stat().st_size, limits.FILE_BYTES)
    stored = read_stored(file, "counterexample", "case")
    if "target" in stored:
        if claims:
            raise click.UsageError(f"{file} is from `gdcheck test`, and takes --target or --command, not --claims")
        return _replay_target(stored, target, program, prove)
    if target or program:
        raise click.UsageError(f"{file} is not from `gdcheck test`, so it takes no --target or --command")
    own = list(from_file(claims).claims.values()) if claims else None
    try:
        replayed = replay(stored, digits, prove, own)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    echo("\n".join(replayed.lines))
    return _STATUS[replayed.fails]


def _replay_target(stored: dict, target: str | None, program: str | None, prove: bool) -> int:
    from gdcheck.implementations.replay import replay

    fails, text = replay(stored, target, program)
    echo(text)
    if prove:
        echo("Interval arithmetic: undecided. It cannot be applied to another program.")
    return _STATUS[None if prove else fails]
