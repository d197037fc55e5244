"""The tasks of `gdcheck prove`: a claim is sampled, and then certified or its counterexample proved."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gdcheck.campaign.claim_task import ClaimTask
from gdcheck.campaign.shard import Shard, ShardResult
from gdcheck.certificates.attempt import SECONDS, Attempt, attempt
from gdcheck.certificates.solver import SOLVES_AN_ORBIT
from gdcheck.claims.confirm import DIGITS
from gdcheck.counterexamples.replay import replay
from gdcheck.storage import FORMAT, file_stem, without_folders, write_atomically


@dataclass(frozen=True)
class ProofTask(ClaimTask):
    folder: Path = Path()
    seconds: float = SECONDS
    only_sampled: bool = False

    @property
    def file(self) -> str:
        return f"certificates/{file_stem(self.id)}.json"

    def search(self, shard: Shard, result: ShardResult) -> None:
        super().search(shard, result)
        claim = self.user_claims.watched(self.id) if self.user_claims else self.claim()
        if result.counterexample:
            replayed = replay(json.loads(result.counterexample[".json"]), DIGITS, rigorous=True, own=[claim])
            result.notes["proved"] = replayed.fails is True
        elif shard.index == 0 and not self.only_sampled:
            solves_orbits = (result.tally.entry()["coverage"] or {}).get("horizon")
            found = Attempt(SOLVES_AN_ORBIT) if solves_orbits else attempt(claim, self.seconds)
            if found.reason is None:
                stored = {"format": FORMAT, "claim": self.describe(), "certificates": found.proofs}
                write_atomically(self.folder / self.file, json.dumps(stored, separators=(",", ":")) + "\n")
                result.notes["certificate"] = found.summary() | {"file": self.file}
            else:
                result.notes["not_certified"] = without_folders(found.reason)

    def conclude(self, entry: dict[str, Any]) -> dict[str, Any]:
        """Its entry in the report. A certificate counts only if a drawn case meets the hypotheses, and none fails."""
        certificate, why_not = entry.pop("certificate", None), entry.pop("not_certified", None)
        if certificate and entry["status"] == "held":
            return entry | {"status": "certified", "reason": None, "certificate": certificate}
        (self.folder / self.file).unlink(missing_ok=True)
        if "proved" in entry:
            words = "interval arithmetic proves" if entry["proved"] else "intervals do not settle"
            return entry | {"reason": "; ".join(filter(None, [f"{words} the counterexample", entry["reason"]]))}
        if entry["status"] == "held" and why_not:
            return entry | {
                "status": "inconclusive",
                "reason": f"no drawn case fails, but it is not certified: {why_not}",
            }
        if entry["status"] == "inconclusive" and not entry["cases"] and entry["unmet"]:
            doubt = why_not or "its hypotheses may contradict each other"
            return entry | {"reason": f"{entry['reason']}, and it is not certified: {doubt}"}
        return entry
