"""Claims as a campaign's tasks, and choosing them by selectors."""

import difflib
import re
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gdcheck.campaign import counterexample
from gdcheck.campaign.dependencies import MISSING, is_library
from gdcheck.campaign.progress import Progress
from gdcheck.campaign.shard import Shard, ShardResult, Task
from gdcheck.campaign.shard_search import ShardSearch
from gdcheck.campaign.user_claims import UserClaims, from_file, from_memory
from gdcheck.campaign.worker import CALL_SECONDS
from gdcheck.claims import catalogue
from gdcheck.claims.advice import describe_error
from gdcheck.claims.claim import Claim
from gdcheck.errors import InputError
from gdcheck.games.game import Game

DEFAULT_CASES = 10_000
_FILE_AND_NAME = re.compile(r"(.*?\.py)(?:::?(.+))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class ClaimTask(Task):
    user_claims: UserClaims | None = None  # those that it is one of; None for the catalogue

    def claim(self) -> Claim:
        return self.user_claims.claims[self.id] if self.user_claims else catalogue.with_id(self.id)

    def describe(self) -> dict[str, Any]:
        claim = self.claim()
        return counterexample.describe(claim) | ({"sweep": claim.sweep_id, "over": claim.over} if claim.over else {})

    def default_cases(self, usual: int) -> int:
        """A limit follows each case for some fifty times longer."""
        return usual // (10 if self.user_claims else 40) if self.claim().states_limits else usual

    def growth(self) -> int:
        """Only a few cases of a batch are followed to a limit, however many it has."""
        return 1 if self.claim().states_limits else 32 if self.claim().takes_only_rates else 4

    def identity(self) -> str:
        return self.user_claims.digest if self.user_claims else "catalogue"

    def current_digest(self, dependency: str) -> str:
        return self.user_claims.dependencies.current(dependency) if self.user_claims else MISSING

    def expected_digest(self, dependency: str) -> str:
        loaded = self.user_claims.dependencies.digests if self.user_claims else {}
        return loaded.get(dependency) or self.current_digest(dependency)

    def search(self, shard: Shard, result: ShardResult) -> None:
        if not self.user_claims:
            ShardSearch(self.claim(), False, shard, result).run()
            return
        try:
            ShardSearch(self.user_claims.watched(self.id), True, shard, result).run()
        finally:
            result.dependencies = self.user_claims.dependencies.digests

    def explain(self, error: BaseException) -> str:
        if not self.user_claims:
            return super().explain(error)
        files = [
            frame.filename for frame in traceback.extract_tb(error.__traceback__) if not is_library(frame.filename)
        ]
        path = self.user_claims.path or (files[-1] if files else self.id)
        # A generator's option, as given to functools.partial, leaves no trace but the claim that it is for.
        code = getattr(self.claim().function, "__code__", None)
        return describe_error(error, path, code.co_firstlineno if code and code.co_filename == path else None)


def select(
    selectors: Sequence[str | Claim], game: Game | None, call_seconds: float | None = None, seconds: float | None = None
) -> list[ClaimTask]:
    """A selector is a claim, an id or family of the catalogue, FILE.py or FILE.py:NAME. None is the whole catalogue.

    The catalogue is trusted not to hang. Under a budget of `seconds`, no user's claim may spend it all on one call.
    """
    if call_seconds is not None and not call_seconds > 0:
        raise InputError(f"the time for one call must be a positive number of seconds, not {call_seconds}")
    per_call = call_seconds or (min(CALL_SECONDS, max(seconds / 2, 2)) if seconds else CALL_SECONDS)
    tasks: dict[str, ClaimTask] = {}
    files: dict[Path, UserClaims] = {}

    def add(claims: Iterable[Claim], owner: UserClaims | None, limit: float | None) -> None:
        for claim in claims:
            if tasks.setdefault(claim.id, ClaimTask(claim.id, game, limit, owner)).claim() is not claim:
                raise InputError(f"two claims are both named {claim.id}; rename one of them, or its file")

    for selector in selectors or catalogue.families():
        if isinstance(selector, Claim):
            add([selector], from_memory(selector), per_call)
        elif parts := _FILE_AND_NAME.fullmatch(selector):
            path = Path(parts[1])
            owner = files.get(path.resolve()) or from_file(path, call_seconds or max(per_call, 10))
            files[path.resolve()] = owner
            add(_named(list(owner.claims.values()), parts[2], path), owner, per_call)
        else:
            add(catalogue.built_in(selector), None, None)
    return list(tasks.values())


def first_mistake(tasks: Sequence[ClaimTask], progress: dict[str, Progress]) -> str | None:
    """An error that a user's own claim raised."""
    return next((progress[task.id].error for task in tasks if task.user_claims and progress[task.id].error), None)


def _named(claims: list[Claim], name: str | None, path: Path) -> list[Claim]:
    spellings = {claim: (claim.name, claim.name.partition("[")[0], claim.id, claim.sweep_id) for claim in claims}
    if found := [claim for claim in claims if name is None or name in spellings[claim]]:
        return found
    near = difflib.get_close_matches(name or "", [each for claim in claims for each in spellings[claim][:2]], 1)
    hint = f"did you mean {near[0]}?" if near else f"`gdcheck list {path}` shows them"
    raise InputError(f"{path} has no claim named {name!r}; {hint}")
