"""Splitting a batch into groups that can share one program, and joining their orbits again."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gdcheck.maths import Array
from gdcheck.orbits.case import Case
from gdcheck.orbits.trajectory import Trajectory


class Regime(NamedTuple):
    supports: tuple[tuple[bool, ...], ...]  # the actions in play
    charts: tuple[int, ...]  # each player's coordinates


def split(case: Case) -> list[tuple[Regime, np.ndarray | None]]:
    """Each regime, with the cases that are in it; None is all."""
    marks = [x != 0 for x in case.x0]
    on_faces = [np.count_nonzero(z) < z.size and rule.keeps_faces(len(z)) for z, rule in zip(marks, case.rules)]
    charts = [np.asarray(rule.chart(), int).ravel() for rule in case.rules]
    if not any(on_faces) and all(len(chart) == 1 or chart.min() == chart.max() for chart in charts):
        return [(Regime(tuple((True,) * len(mark) for mark in marks), tuple(int(chart[0]) for chart in charts)), None)]
    marks = [mark | (not on_face) for mark, on_face in zip(marks, on_faces)]
    columns = np.broadcast_arrays(*(row for mark in marks for row in mark[:, 0]), *charts)
    table = np.stack(columns, axis=1).astype(np.uint8)
    _, firsts, group = np.unique(table.view(f"V{table.shape[1]}").ravel(), return_index=True, return_inverse=True)
    regimes: list[tuple[Regime, np.ndarray | None]] = []
    for i, first in enumerate(firsts):
        *supports, own_charts = np.split(table[first], np.cumsum(case.sizes))
        regime = Regime(tuple(tuple(map(bool, support)) for support in supports), tuple(own_charts.tolist()))
        regimes.append((regime, np.flatnonzero(group == i) if len(firsts) > 1 else None))
    return regimes


def joined(pieces: Sequence[Any], groups: Sequence[Any]) -> Any:
    """One batch from arrays, or lists or dicts of them, that each hold the cases of one group."""
    if isinstance(pieces[0], np.ndarray):
        whole = [np.broadcast_to(piece, (*piece.shape[:-1], len(cases))) for piece, cases in zip(pieces, groups)]
        return np.concatenate(whole, axis=-1)[..., np.argsort(np.concatenate(groups))]
    if isinstance(pieces[0], dict):
        return {name: joined([piece[name] for piece in pieces], groups) for name in pieces[0]}
    return None if pieces[0] is None else [joined(parts, groups) for parts in zip(*pieces)]


def join(times: Array, parts: list[Trajectory], groups: Sequence[Any]) -> Trajectory:
    names = list(Trajectory.__dataclass_fields__)[1:]
    return Trajectory(times, *(joined([getattr(part, name) for part in parts], groups) for name in names))
