"""One claim as a campaign sees it: small enough to send to a worker, which loads the claim itself."""

import hashlib
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gdcheck import limits
from gdcheck.campaign import counterexample
from gdcheck.campaign.shard import Shard, ShardResult, Task
from gdcheck.campaign.shard_search import ShardSearch
from gdcheck.claims import catalogue
from gdcheck.claims.claim import Claim
from gdcheck.errors import InputError
from gdcheck.games.game import Game


@dataclass(frozen=True)
class ClaimTask(Task):
    file: tuple[str, bytes] | None = None  # the path and text of a user's claims

    def claim(self) -> Claim:
        claims = catalogue.from_source(*self.file) if self.file else catalogue.built_in(self.id)
        return next(claim for claim in claims if claim.id == self.id)

    def describe(self) -> dict[str, Any]:
        return counterexample.describe(self.claim())

    def identity(self) -> str:
        source = self.file[1] if self.file else Path(inspect.getfile(self.claim().check)).read_bytes()
        return hashlib.sha256(source).hexdigest()

    def search(self, shard: Shard, result: ShardResult) -> None:
        ShardSearch(self.claim(), bool(self.file), shard, result).run()

    def explain(self, error: BaseException) -> str:
        return catalogue.describe_error(error, self.file[0] if self.file else self.id)


def select(selectors: Sequence[str], game: Game | None) -> list[ClaimTask]:
    """A selector is a claim's id, a family of the catalogue, or a user's FILE.py. None is the whole catalogue."""
    tasks: dict[str, ClaimTask] = {}
    for selector in selectors or catalogue.families():
        path, file = Path(selector), None
        if path.suffix.lower() == ".py":
            if not path.is_file():
                raise InputError(f"{selector}: there is no such file")
            limits.require_at_most(f"{selector}: bytes", path.stat().st_size, limits.FILE_BYTES)
            file = (str(path.resolve()), path.read_bytes())
        for claim in catalogue.from_source(*file) if file else catalogue.built_in(selector):
            if tasks.setdefault(claim.id, ClaimTask(claim.id, game, file)).file != file:
                raise InputError(f"two claims are both named {claim.id}; rename one of their files")
    return list(tasks.values())
