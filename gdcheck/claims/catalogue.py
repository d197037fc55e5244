"""The claims that ship with gdcheck."""

import difflib
import functools
import importlib
import pkgutil

from gdcheck.claims.claim import Claim
from gdcheck.claims.collection import claims_in
from gdcheck.errors import InputError

PACKAGE = "gdcheck_properties"


@functools.cache
def families() -> list[str]:
    modules = pkgutil.iter_modules(importlib.import_module(PACKAGE).__path__)
    return [module.name for module in modules if not module.name.startswith("_")]


def family(name: str) -> list[Claim]:
    return claims_in(importlib.import_module(f"{PACKAGE}.{name}"))


def catalogue() -> list[Claim]:
    return [claim for name in families() for claim in family(name)]


def built_in(selector: str) -> list[Claim]:
    """The claims of one family, or the one with this id."""
    name = selector.partition(".")[0]
    claims = family(name) if name in families() else []
    found = [claim for claim in claims if selector in (name, claim.id, claim.sweep_id)]
    if not found:
        near = difflib.get_close_matches(selector, [*families(), *(claim.id for claim in catalogue())], 1)
        hint = f"did you mean {near[0]}?" if near else "`gdcheck list` shows them"
        raise InputError(f"there is no claim or family named {selector!r}; {hint}")
    return found


@functools.cache
def with_id(claim_id: str) -> Claim:
    return next(claim for claim in built_in(claim_id) if claim.id == claim_id)
