"""One claim as a campaign sees it: small enough to send to a worker, which loads the claim itself."""

import hashlib
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from gdcheck import limits
from gdcheck.campaign import counterexample
from gdcheck.campaign.shard import Shard, ShardResult
from gdcheck.campaign.shard_search import ShardSearch
from gdcheck.claims import catalogue
from gdcheck.claims.claim import Claim
from gdcheck.errors import InputError
from gdcheck.games.game import Game


@dataclass(frozen=True)
class Subject:
    id: str
    game: Game | None = None
    file: tuple[str, bytes] | None = None  # the path and text of a user's claims

    SHARD_CASES: ClassVar[int] = 2_500

    def claim(self) -> Claim:
        claims = catalogue.from_source(*self.file) if self.file else catalogue.built_in(self.id)
        return next(claim for claim in claims if claim.id == self.id)

    def describe(self) -> dict[str, Any]:
        return counterexample.describe(self.claim())

    def identity(self) -> str:
        """Changes if what is checked does, so that --resume never mixes two campaigns."""
        source = self.file[1] if self.file else Path(inspect.getfile(self.claim().check)).read_bytes()
        return hashlib.sha256(source).hexdigest()

    def merge_notes(self, earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
        """Notes are JSON, and end up in the claim's entry of the report."""
        return earlier | later

    def search(self, shard: Shard, result: ShardResult) -> None:
        ShardSearch(shard, result).run()


def select(selectors: Sequence[str], game: Game | None) -> list[Subject]:
    """A selector is a claim's id, a family of the catalogue, or a user's FILE.py. None is the whole catalogue."""
    subjects: dict[str, Subject] = {}
    for selector in selectors or catalogue.families():
        path, file = Path(selector), None
        if path.suffix.lower() == ".py":
            if not path.is_file():
                raise InputError(f"{selector}: there is no such file")
            limits.require_at_most(f"{selector}: bytes", path.stat().st_size, limits.FILE_BYTES)
            file = (str(path.resolve()), path.read_bytes())
        for claim in catalogue.from_source(*file) if file else catalogue.built_in(selector):
            if subjects.setdefault(claim.id, Subject(claim.id, game, file)).file != file:
                raise InputError(f"two claims are both named {claim.id}; rename one of their files")
    return list(subjects.values())
