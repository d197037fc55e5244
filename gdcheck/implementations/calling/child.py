"""A child process that exchanges lines with us, under time and memory limits."""

import os
import selectors
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path

CANNOT_RUN = 127  # the watchdog's exit status, as a shell's
OUTPUT_BYTES = 4096
CHUNK_BYTES = 2**20
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # a campaign has a child per core already


def _stop(process: subprocess.Popen, owner: int) -> None:
    if os.getpid() == owner:  # not a forked copy
        with process:
            process.terminate()


class Child:
    """A program run by watchdog.py, which ends it and its descendants when this object or this process goes."""

    def __init__(self, argv: Sequence[str], directory: str | None) -> None:
        self.owner = os.getpid()
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("watchdog.py"), str(self.owner), *argv],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=directory,
            env=ONE_THREAD | dict(os.environ),
            start_new_session=True,
        )
        self.stop = weakref.finalize(self, _stop, self._process, self.owner)
        pipes = self._process.stdin, self._process.stdout, self._process.stderr
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in pipes if pipe)
        for pipe in self._stdin, self._stdout, self._stderr:
            os.set_blocking(pipe, False)
        self._output = b""

    def exchange(
        self, request: bytes, seconds: float, longest: int = CHUNK_BYTES, last: bool = False
    ) -> Iterator[bytes]:
        """Send the request and yield lines of stdout until the program ends. Raises TimeoutError after `seconds`.

        After the `last` request, the program's input is closed.
        """
        deadline, unsent, line = time.monotonic() + seconds, memoryview(request), bytearray()
        with selectors.PollSelector() as selector:
            selector.register(self._stdout, selectors.EVENT_READ)
            selector.register(self._stderr, selectors.EVENT_READ)
            if request:
                self._collect(self._stdout)  # what came before the request is no reply to it
                selector.register(self._stdin, selectors.EVENT_WRITE)
            while (left := deadline - time.monotonic()) > 0:
                for key, _ in selector.select(min(left, 60)):
                    if key.fd == self._stderr:
                        self._collect(self._stderr)
                    elif key.fd == self._stdin:
                        try:
                            unsent = unsent[os.write(self._stdin, unsent) :]
                        except BrokenPipeError:
                            unsent = unsent[:0]
                        if not unsent:
                            selector.unregister(self._stdin)
                            if last and self._process.stdin:
                                self._process.stdin.close()
                    elif chunk := os.read(self._stdout, CHUNK_BYTES):
                        *ends, rest = chunk.split(b"\n")
                        for end in ends:
                            yield bytes(line) + end
                            line.clear()
                        line += rest
                        del line[:-longest]
                    else:
                        yield bytes(line)
                        return
        self.remember(bytes(line))
        raise TimeoutError

    def remember(self, printed: bytes) -> None:
        self._output = (self._output + printed)[-OUTPUT_BYTES:]

    def _collect(self, pipe: int) -> None:
        try:  # noqa: SIM105
            self.remember(os.read(pipe, CHUNK_BYTES))
        except BlockingIOError:
            pass

    def take_output(self) -> str:
        """The end of what was printed since this was last asked."""
        self._collect(self._stderr)
        output, self._output = self._output, b""
        return output.decode(errors="replace")

    def ending(self) -> str:
        """How the program ended, once its stdout has closed."""
        code = self._process.wait()
        return f"exit status {code}" if code >= 0 else f"signal {-code} ({signal.strsignal(-code)})"
