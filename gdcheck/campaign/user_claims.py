"""A user's claims on their way to the workers, which time each call and note what it reads."""

import contextlib
import dataclasses
import functools
import hashlib
import importlib
import inspect
import io
import os
import pickle
import secrets
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gdcheck import limits
from gdcheck.campaign import worker
from gdcheck.campaign.dependencies import Dependencies
from gdcheck.claims.claim import Claim
from gdcheck.claims.evaluation import each_statement
from gdcheck.claims.loading import from_source
from gdcheck.errors import InputError
from gdcheck.generators.draw import Draw
from gdcheck.orbits.case import Case

# By key, in this process. A forked worker inherits them, and any other loads the claims when it first needs them.
_claims: dict[str, dict[str, Claim]] = {}
_dependencies: dict[str, Dependencies] = {}


@dataclass(frozen=True)
class UserClaims:
    load: Callable[[], list[Claim]]
    path: str | None = None  # None for a claim that was handed over as an object
    digest: str = ""  # of the file, and of which files loading it reads
    key: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def claims(self) -> dict[str, Claim]:
        if self.key not in _claims:
            with self._call():
                _claims[self.key] = {claim.id: claim for claim in self.load()}
        return _claims[self.key]

    @property
    def dependencies(self) -> Dependencies:
        return _dependencies.setdefault(self.key, Dependencies(Path(self.path or "").parent, self.path))

    def watched(self, claim_id: str) -> Claim:
        claim = self.claims[claim_id]
        return dataclasses.replace(claim, given=self._watching(claim.given), check=self._watching(claim.check))

    def _watching(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def each_of(bounds: Iterator[Any], many_digits: bool) -> Iterator[Any]:
            with self._call(many_digits):
                yield from each_statement(bounds)

        @functools.wraps(function)
        def watched(first: Case | Draw, *others: Any) -> Any:
            many_digits = isinstance(first, Case) and np.asarray(first.x0[0]).dtype == object
            with self._call(many_digits):
                answer = function(first, *others)
            return each_of(answer, many_digits) if inspect.isgenerator(answer) else answer

        return watched

    @contextlib.contextmanager
    def _call(self, many_digits: bool = False) -> Iterator[None]:
        with self.dependencies.recording() if self.path else contextlib.nullcontext(), worker.timed_call(many_digits):
            yield


def from_file(path: Path, seconds: float = worker.CALL_SECONDS) -> UserClaims:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    limits.require_at_most(f"{path}: bytes", path.stat().st_size, limits.FILE_BYTES)
    text = path.read_bytes()
    own = require_loading_ends(path, text, seconds)
    _ = own.claims
    # A file that the saved run never read cannot be compared with it, but one that has appeared nearby shows here.
    nearby = sorted(
        name for name in own.dependencies.digests if name.startswith(("file", "neighbour")) and ".." not in name
    )
    return dataclasses.replace(own, digest=hashlib.sha256(text + ascii(nearby).encode()).hexdigest())


def require_loading_ends(path: Path, text: bytes, seconds: float) -> UserClaims:
    """Tries the file in a worker, in case loading it hangs or crashes."""
    own = UserClaims(functools.partial(from_source, str(path.resolve()), text), str(path.resolve()))
    try:
        worker.call_apart(seconds, _load_quietly, own, doing=f"loading {path.name}")
    except worker.Hung as hang:
        raise InputError(f"{path.name}: loading it hangs: {hang}; if it is only slow, raise --call-time") from None
    except worker.Died as death:
        raise InputError(f"{path.name}: loading it ends the process: {death}") from None
    return own


def _load_quietly(own: UserClaims) -> None:
    """What it prints or raises is shown once, by the real load."""
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.stdout = sys.stderr = io.StringIO()
    with contextlib.suppress(BaseException):
        _ = own.claims


def forget() -> None:
    """In a notebook, a file may be run again after the modules that it imports have been edited."""
    for dependencies in _dependencies.values():
        for name in dependencies.modules:
            sys.modules.pop(name, None)
    _dependencies.clear()
    _claims.clear()
    importlib.invalidate_caches()


def from_memory(claim: Claim) -> UserClaims:
    """Only where workers are not forked does it have to be pickled."""
    pickled = b""
    if worker.START_METHOD != "fork":
        import cloudpickle

        try:
            pickled = cloudpickle.dumps([claim])
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"{claim.id} cannot be sent to a worker: {error}") from None
    own = UserClaims(functools.partial(pickle.loads, pickled), digest=secrets.token_hex(8))
    _claims[own.key] = {claim.id: claim}
    return own
