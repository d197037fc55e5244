from pathlib import Path
from typing import TYPE_CHECKING

import click

from gdcheck import limits
from gdcheck.cli.waiting import Stage, patiently
from gdcheck.errors import InputError
from gdcheck.terminal import echo

if TYPE_CHECKING:
    from gdcheck.counterexamples.replay import Replayed

_STATUS = {True: 1, False: 0, None: 3}
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("replay")
@click.argument("file", type=_FILE, metavar="FILE.json")
@click.option("--digits", type=click.IntRange(15, limits.DIGITS), default=50, metavar="N", help="Default: 50.")
@click.option("--prove", is_flag=True, help="Decide by interval arithmetic; exit 1 only if the failure is proved.")
@click.option("--claims", type=_FILE, metavar="FILE.py", help="Take the claim from your file, which is run.")
@click.option("--target", metavar="SPEC", help="For a file from `gdcheck test`: the implementation to run.")
@click.option("--command", "program", metavar="CMD", help="The same, for a program that speaks JSON lines.")
@click.option("--latex", metavar="FILE.tex", help="Write the counterexample as a fragment for \\input.")
@click.option("--figure", metavar="FILE", help="Draw it, as .pdf, .svg or .png.")
@click.option("--overwrite", is_flag=True, help="Let --latex and --figure replace files that exist.")
def command(
    file: Path,
    digits: int,
    prove: bool,
    claims: Path | None,
    target: str | None,
    program: str | None,
    latex: str | None,
    figure: str | None,
    overwrite: bool,
) -> int:
    """Run one stored case again, and write it up for a paper. Nothing in FILE.json is run as code.

    Exit status: 1 if it still fails, 0 if it does not, 3 if that is undecided or the hypotheses are not met.
    """
    if target and program:
        raise click.UsageError("give --target or --command, not both")

    from gdcheck.cli.paper import PaperFiles
    from gdcheck.storage import read_stored

    paper = PaperFiles.named(latex, figure, overwrite)
    for path in filter(None, (file, claims)):
        limits.require_at_most(f"{path}: bytes", path.stat().st_size, limits.FILE_BYTES)
    stored = read_stored(file, "counterexample", "case")
    if "target" in stored:
        if claims:
            raise click.UsageError(f"{file} is from `gdcheck test`, and takes --target or --command, not --claims")
        fails = _replay_target(stored, target, program, prove)
        paper.write(file, stored, fails, "These are the values that the test recorded.")
        return _STATUS[None if prove else fails]
    if target or program:
        raise click.UsageError(f"{file} is not from `gdcheck test`, so it takes no --target or --command")

    from gdcheck.campaign.user_claims import from_file
    from gdcheck.counterexamples.replay import replay

    own = list(from_file(claims).claims.values()) if claims else None

    def work(stage: Stage) -> "Replayed":
        stage("proving" if prove else f"running the case again with {digits} digits")
        return replay(stored, digits, prove, own)

    try:
        replayed = patiently(work)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    echo("\n".join(replayed.lines))
    if paper.wanted:
        paper.write(file, *_as_found(stored, replayed, prove))
    return _STATUS[replayed.fails]


def _as_found(stored: dict, replayed: "Replayed", prove: bool) -> tuple[dict, bool | None, str]:
    """The file with the replay's own evidence, whether the case fails, and how sure that is."""
    from gdcheck.campaign.counterexample import describe
    from gdcheck.counterexamples.solved import drawn

    fresh = replayed.found | ({"claim": describe(replayed.claim)} if replayed.claim else {})
    if "doubt" in stored:
        return stored | fresh, replayed.fails, "A finite run casts doubt on a limit, and cannot refute it."
    if not replayed.found:
        return stored, replayed.fails, "These are the stored values: running the case again did not decide it."
    fresh["orbit"] = drawn(replayed.solved[0]) if replayed.solved else None
    how = "proved by interval arithmetic" if prove and replayed.fails else f"confirmed with {fresh['digits']} digits"
    return stored | fresh, replayed.fails, f"The failure was {how}."


def _replay_target(stored: dict, target: str | None, program: str | None, prove: bool) -> bool | None:
    from gdcheck.implementations.replay import replay

    fails, text = replay(stored, target, program)
    echo(text)
    if prove:
        echo("Interval arithmetic: undecided. It cannot be applied to another program.")
    return fails
