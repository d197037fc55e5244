"""What to try on one entry of a bound: forms, and then signs to split on. Nothing here is trusted."""

from collections.abc import Iterator

from gdcheck.certificates.branch import Branch
from gdcheck.certificates.facts import Form
from gdcheck.certificates.numbers import Number
from gdcheck.certificates.printing import Printer
from gdcheck.certificates.ring import Polynomial, is_rounding
from gdcheck.certificates.runs import IN_THIS_CASE, Entry, Run
from gdcheck.certificates.search import BRIEF, FULL
from gdcheck.certificates.signs import ASSUMED
from gdcheck.wording import failing_part

EARLIER = "an earlier bound"


def form_of(run: Run, i: int, room: Polynomial) -> Form | None:
    """Why the room of entry i is not negative, or is 0. The entries before it are proved."""
    branch, entry = run.branch, run.entries[i]
    if entry.relation == "=":
        branch.functions.solve_maxima(room)
        return branch.search.zero(room)
    facts, effort = branch.facts, FULL if branch.functions.first_kink([room]) is None else BRIEF
    if form := facts.evident(room):
        return form
    earlier = (each for each in run.entries[:i] if each.bound < entry.bound)
    proved = [each for each in earlier if not each.may_be_undefined and branch.truth(each.where) is True]
    for each in (each for each in proved[run.learnt :] if each.relation != "="):
        facts.add_inequality(each.room().top, False, EARLIER)
    run.learnt = max(run.learnt, len(proved))
    identities = [each for each in proved if each.relation == "="]
    for entries, search in (([*proved, entry], False), (identities, True)):
        if _learn_signs(branch, entries, search) and (form := facts.evident(room)):
            return form
    if form := branch.search.nonnegative(room, effort=effort):
        return form
    return branch.search.nonnegative(room, effort=BRIEF) if _learn_signs(branch, [entry], True) else None


def _learn_signs(branch: Branch, entries: list[Entry], search: bool) -> bool:
    """This is how a claim supplies a form: as one side of an identity that comes first. Is anything new?"""
    known = len(branch.facts.inequalities)
    for entry in entries:
        for side, other in ((entry.right, entry.left), (entry.left, entry.right)):
            if not (side.origin and (signed := branch.written.of(side, search))):
                continue
            if not branch.facts.evident(signed[1].value):
                branch.facts.add(signed[1])
            if entry.relation == "=":
                if not branch.facts.evident(signed[0] * other.top):
                    branch.used.append(signed[1])
                    branch.facts.add_inequality(signed[0] * other.top, False, EARLIER)
                break
    return len(branch.facts.inequalities) > known


def splits(branch: Branch, room: Number, asserted: bool | Number) -> Iterator[Polynomial | None]:
    """The polynomials whose signs may help, the likeliest first."""
    kink = branch.functions.first_kink
    waiting = [asserted, *map(branch.truth, branch.pending)]
    for number in (asserted, room, *waiting[1:]):
        if number is room and not room.trouble:
            yield branch.functions.subtracted_maximum(room.top)
            yield kink([room.top, branch.denominator(room.below)])
        elif isinstance(number, Number) and number.pivot is not None:
            yield from (kink([number.pivot]), number.pivot)
    yield kink(form.value for form in branch.facts.inequalities if form.source in (ASSUMED, IN_THIS_CASE))
    yield kink((p for p, source in branch.facts.stated if source == ASSUMED), reduced=False)


def remainder(run: Run, entry: Entry, room: Number) -> str:
    """What is left when all has been tried, in words."""
    branch = run.branch
    place = failing_part({"label": entry.label and f'"{entry.label}"', "bound": entry.bound, "entry": entry.place})
    if room.trouble:
        return f"in {place}, {room.trouble}"
    rest = branch.facts.homogeneous(branch.canonical(room)[0])
    sides = {"=": "left - right", ">=": "left - right", "<=": "right - left"}[entry.relation]
    found = f"{sides} is {'a positive multiple of ' * bool(room.below)}{branch.words(rest)}"
    if any(map(is_rounding, rest.coeffs()[:200])):
        found += " (a float such as 0.1 or 1 / 3 is rounded: write x / 10 or x / 3)"
    case = " and ".join(
        f"{Printer(branch.facts).brief(p)} {'>' if positive else '<='} 0" for p, positive in run.signs[-3:]
    )
    want = "is not 0" if entry.relation == "=" else "was not found to be a sum of products of hypotheses and squares"
    return f"in {place}, {f'where {case}, ' * bool(case)}{found}, which {want}"
