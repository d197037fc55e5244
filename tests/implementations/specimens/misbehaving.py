"""Right with two players, and badly behaved with three. MISBEHAVING gives the status that such a call gets."""

import ctypes
import os
import sys

import numpy as np

from .builders import fixed_step, in_scores, rk4, variant


def _with_three_players(misbehave):
    return variant(in_scores(fixed_step(rk4, 0.01)), takes=[], when=lambda c: len(c.x0) == 3, after=misbehave)


def _overwrite_start(shares, case):
    case.x0[0][:] = shares[0][-1]
    return shares


def _flood(shares, case):
    while True:
        os.write(1, b"x" * 65536)


_SPECIMENS = {
    "raises": ("raised", lambda shares, c: shares[3]),
    "hangs": ("hung", lambda shares, c: sum(range(10**18))),  # in C, where Python handles no signals
    "floods": ("hung", _flood),
    "segfaults": ("died", lambda shares, c: ctypes.string_at(0)),
    "exits": ("died", lambda shares, c: sys.exit(0)),
    "mutates": ("mutated", _overwrite_start),
    "wrong_shape": ("malformed", lambda shares, c: [x[1:] for x in shares]),
    "loses_a_player": ("malformed", lambda shares, c: shares[:2]),
    "returns_none": ("malformed", lambda shares, c: None),
    "returns_complex": ("malformed", lambda shares, c: [x + np.complex128(1j) for x in shares]),
}
globals().update({name: _with_three_players(misbehave) for name, (_, misbehave) in _SPECIMENS.items()})
MISBEHAVING = {name: status for name, (status, _) in _SPECIMENS.items()}
