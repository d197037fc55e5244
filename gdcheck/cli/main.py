"""The `gdcheck` command. Each module of `commands` is one subcommand, and imports the heavy libraries when it runs."""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys

import click

from gdcheck.cli import commands
from gdcheck.errors import InputError, SolverError
from gdcheck.terminal import echo, outlasting_its_reader

BAD_INPUT, UNDECIDED, INTERRUPTED = 2, 3, 130


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gdcheck")
def group() -> None:
    """Check theorems about game dynamics, and the programs that simulate them."""


for _module in pkgutil.iter_modules(commands.__path__):
    group.add_command(importlib.import_module(f"{commands.__name__}.{_module.name}").command)


def main(arguments: list[str] | None = None) -> None:
    """Run a subcommand, whose return value is the exit status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are tiny, and the workers already fill the cores
    atexit.register(gc.freeze)  # collecting numba's objects on the way out would take a tenth of a short run
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is getattr(sys, f"__{name}__"):
            setattr(sys, name, outlasting_its_reader(stream) if stream else io.StringIO())
    try:
        sys.exit(group.main(arguments, prog_name="gdcheck", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(BAD_INPUT)
    except click.ClickException as error:
        _stop(error.format_message(), BAD_INPUT)
    except (InputError, OSError) as error:
        _stop(str(error), BAD_INPUT)
    except SolverError as error:
        _stop(str(error), UNDECIDED)
    except click.Abort:
        _stop("interrupted", INTERRUPTED)


def _stop(message: str, status: int) -> None:
    echo(f"gdcheck: {' '.join(message.split())}", err=True)
    sys.exit(status)
