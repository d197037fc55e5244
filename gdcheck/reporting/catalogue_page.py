"""docs/catalogue.md, from the claims themselves."""

import itertools
from collections import Counter
from typing import Any

from gdcheck.notation import symbols_of


def catalogue_page(claims: list[dict[str, Any]]) -> str:
    kinds = ", ".join(f"{count} of kind `{kind}`" for kind, count in Counter(c["kind"] for c in claims).most_common())
    lines = [
        "# The catalogue",
        "",
        f"{len(claims)} claims: {kinds}. [The mathematics](mathematics.md) says how they are derived.",
        "Most results of the two works are checked by several claims. A claim of kind `refuted` is expected to fail,",
        "and its formula is what fails: mostly a result without one of its hypotheses, or a conjecture of ours.",
        "`make docs` writes this page from `properties/`, with `gdcheck list --markdown`.",
    ]
    for family, members in itertools.groupby(claims, lambda claim: claim["id"].partition(".")[0]):
        lines += ["", f"## {family}"]
        for claim in members:
            corrected = claim["corrected"] and f" Corrected: `{claim['corrected']}`."
            lines += [
                "",
                f"**`{claim['id']}`** ({claim['kind']}; {claim['source']})",
                "",
                claim["statement"] + corrected,
            ]
            lines += ["", "```math", claim["formula"], "```"] if claim["formula"] else []
            if symbols := symbols_of(claim):
                lines += ["", "; ".join(f"${symbol}$: {meaning}" for symbol, meaning in symbols.items()) + "."]
    return "\n".join(lines)
