"""How far a campaign has come, on a terminal or in a notebook. It is gone when the campaign ends."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from gdcheck.reporting.terminal import plain_console

Show = Callable[[float, int], None]  # the fraction that is done, and the cases so far
_EVERY = 0.2  # seconds


@contextlib.contextmanager
def progress_bar() -> Iterator[Show]:
    in_notebook = hasattr(getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)(), "kernel")
    if not (in_notebook or sys.stderr.isatty()):
        yield lambda fraction, cases: None
        return
    with _in_notebook() if in_notebook else _on_terminal() as show:
        shown = 0.0

        def now_and_then(fraction: float, cases: int) -> None:
            nonlocal shown
            if time.monotonic() > shown + _EVERY:
                shown = time.monotonic()
                show(fraction, cases)

        yield now_and_then


@contextlib.contextmanager
def _on_terminal() -> Iterator[Show]:
    from rich import progress

    with progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        "{task.description}",
        progress.TimeRemainingColumn(),
        console=plain_console(stderr=True),
        transient=True,
        auto_refresh=False,  # no thread and no redirection, since workers are forked while the bar is up
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda fraction, cases: bar.update(task, completed=fraction, description=f"{cases:,} cases", refresh=True)


@contextlib.contextmanager
def _in_notebook() -> Iterator[Show]:
    display = sys.modules["IPython"].display
    handle = display.display({"text/plain": ""}, raw=True, display_id=True)

    def show(fraction: float, cases: int) -> None:
        handle.update({"text/html": f'<progress value="{fraction:.3f}"></progress> {cases:,} cases'}, raw=True)

    try:
        yield show
    finally:
        handle.update({"text/plain": ""}, raw=True)
