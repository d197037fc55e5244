import sys

import pytest

from gdcheck.campaign import user_claims


@pytest.fixture(autouse=True)
def _as_in_a_new_process(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python misses an edit that is made within the second
    yield
    user_claims.forget()
