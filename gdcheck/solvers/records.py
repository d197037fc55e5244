"""A Program's records while it is being traced: as bytes, which are quick to join."""

import bisect
import struct
import sys
from collections.abc import Iterable

import numpy as np

from gdcheck.solvers import program as ops

_HEAD = struct.Struct("3i")
_ENTRY_BY_ENTRY = frozenset((ops.LINEAR, ops.PRODUCT, ops.QUOTIENT, ops.EXP, ops.LOG, ops.LOGISTIC))


def record_of(kind: int, entries: np.ndarray) -> bytes:
    table = entries.reshape(width := len(entries), -1)
    return _HEAD.pack(kind, entries.size // width, width) + table.tobytes("F")


def kind_of(record: bytes) -> int:
    return int.from_bytes(record[:4], sys.byteorder)


def body_of(record: bytes) -> bytes:
    return record[_HEAD.size :]


def scheduled(instructions: Iterable[tuple[int, int, bytes]]) -> list[bytes]:
    """Level by level, with the like records of a level joined: the processor overlaps them, and decodes fewer.

    An instruction is its own bit, the bits of all that it depends on, and its record.
    """
    levels, groups = list[int](), dict[tuple[int, int, int, int], list[bytes]]()
    for bit, needs, record in instructions:
        level = bisect.bisect(levels, False, key=lambda bits: not bits & needs)
        levels[level : level + 1] = [bit | (levels[level] if level < len(levels) else 0)]
        kind, _, width = _HEAD.unpack_from(record)
        groups.setdefault((level, kind, width, 0 if kind in _ENTRY_BY_ENTRY else bit), []).append(body_of(record))
    bodies = ((kind, width, b"".join(parts)) for (_, kind, width, _), parts in sorted(groups.items()))
    return [_HEAD.pack(kind, len(body) // (4 * width), width) + body for kind, width, body in bodies]
