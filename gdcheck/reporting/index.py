"""A report's claims in sections: a user's own, then each numbered result of the two works, then the other families."""

from collections import defaultdict
from dataclasses import dataclass, field

from gdcheck.notation import work_of
from gdcheck.reporting.summary import Entry, family_of
from gdcheck_properties._results import RESULTS, Result

_FAMILIES = {
    "equivalence": "The forms of the higher order dynamics agree",
    "geometry": "The geometry behind the inertial equations",
    "standard_dynamics": "Known results on other dynamics",
    "open_questions": "Conjectures on what the works leave open",
    "open_steps": "The algebra behind our conjectures on open questions",
    "errata": "Statements that are expected to fail, most for want of a hypothesis",
}


@dataclass
class Section:
    anchor: str
    name: str
    title: str = ""
    result: Result | None = None
    claims: list[Entry] = field(default_factory=list)
    shared: list[Entry] = field(default_factory=list)  # steps of its proof that stand under an earlier result


def sections(claims: list[Entry]) -> dict[str, list[Section]]:
    """By heading. The first, which is empty, is for all that is not from the works."""
    found: dict[str, dict[str, Section]] = defaultdict(dict, {"": {}})
    for result in RESULTS:
        found[result.work][result.id] = Section(f"result-{result.id}", result.name, result.title, result)
    for claim in claims:
        family = family_of(claim) or "other"
        if results := _results_of(claim):
            section, *later = (found[result.work][result.id] for result in results)
            for other in later:
                other.shared.append(claim)
        else:
            ours = work_of(claim) or (family in _FAMILIES and claim.get("source"))
            section = Section(
                f"{'ours' if ours else 'family'}-{family}", family, _FAMILIES.get(family, "") if ours else ""
            )
            section = found["Beside the numbered results" if ours else ""].setdefault(family, section)
        section.claims.append(claim)
    filled = {
        heading: [each for each in group.values() if each.claims or each.shared] for heading, group in found.items()
    }
    return {heading: group for heading, group in filled.items() if group}


def place(claim: Entry) -> str:
    """Its source, without the title of a work that the page names already."""
    source = str(claim.get("source") or "")
    within = source.removeprefix(f"{work_of(claim)}, ")
    return within[:1].upper() + within[1:] if _results_of(claim) else source


def _results_of(claim: Entry) -> list[Result]:
    name, work = claim.get("sweep", claim["id"]), work_of(claim)
    listed = [result for result in RESULTS if result.work == work and name in result.steps + result.sampled]
    cited = [result for result in RESULTS if f"{claim.get('source')},".startswith(f"{work}, {result.name},")]
    return listed or (cited if claim.get("kind") == "theorem" else [])
