"""What the checks of one target share: its settings, and in each worker one child process."""

import contextlib
import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from gdcheck.implementations.allowance import TOLERANCE
from gdcheck.implementations.bench import Bench
from gdcheck.implementations.protocol import Target
from gdcheck.implementations.runner import CALL_SECONDS, Runner

IDLE_SECONDS = 15  # a cluster's worker outlives the campaign, and its child should not

_lock = threading.Lock()
_kept: dict[str, tuple[Bench, dict[str, str], threading.Timer]] = {}


@dataclass
class Setup:
    """`found` grows in the campaign's own process and travels with each shard, so workers learn of others' findings."""

    target: Target
    tolerance: float = TOLERANCE
    call_seconds: float = CALL_SECONDS
    end_early: bool = True  # once the target is known to be wrong
    found: dict[str, str] = field(default_factory=dict)  # verdict: the check that gave it first
    key: str = field(default_factory=secrets.token_hex)

    @contextlib.contextmanager
    def bench(self) -> Iterator[Bench]:
        """This process's bench for the target, which lasts from shard to shard."""
        with _lock:
            kept = _kept.pop(self.key, None)
        if kept:
            bench, found_here, timer = kept
            timer.cancel()
            self.found = found_here | self.found
        else:
            bench = Bench(Runner(self.target), self.tolerance, self.call_seconds)
        try:
            yield bench
        finally:
            timer = threading.Timer(IDLE_SECONDS, _release, [self.key])
            timer.daemon, _kept[self.key] = True, (bench, self.found, timer)
            timer.start()


def _release(key: str) -> None:
    with _lock:
        kept = _kept.pop(key, None)
    if kept:
        kept[0].runner.close()
