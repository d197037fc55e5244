"""Splitting a batch into groups that can share one program, and joining their orbits again."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gdcheck.maths import Array
from gdcheck.orbits.case import Case
from gdcheck.orbits.trajectory import Trajectory


class Regime(NamedTuple):
    supports: tuple[tuple[bool, ...], ...]  # the actions in play
    charts: tuple[int, ...]  # each kernel's coordinate; empty for higher order dynamics


def split(case: Case) -> list[tuple[Regime, Any]]:
    """Each regime, with the cases that are in it."""
    marks = [x != 0 for x in case.x0]
    charts = [np.asarray(kernel.chart(), int).ravel() for kernel in case.kernels] if case.is_inertial else []
    if all(mark.all() for mark in marks) and all(len(chart) == 1 or chart.min() == chart.max() for chart in charts):
        return [(Regime(tuple((True,) * len(mark) for mark in marks), tuple(int(chart[0]) for chart in charts)), None)]
    columns = np.broadcast_arrays(*(row for mark in marks for row in mark[:, 0]), *charts)
    table = np.stack(columns, axis=1).astype(np.uint8)
    _, firsts, group = np.unique(table.view(f"V{table.shape[1]}").ravel(), return_index=True, return_inverse=True)
    regimes = []
    for i, first in enumerate(firsts):
        *supports, own_charts = np.split(table[first], np.cumsum(case.sizes))
        regime = Regime(tuple(tuple(map(bool, support)) for support in supports), tuple(own_charts.tolist()))
        regimes.append((regime, np.flatnonzero(group == i)))
    return regimes


def join(times: Array, parts: list[Trajectory], order: np.ndarray) -> Trajectory:
    def joined(pieces: Sequence[Any]) -> Any:
        if isinstance(pieces[0], np.ndarray):
            return np.concatenate(pieces, axis=-1)[..., order]
        return None if pieces[0] is None else [joined(group) for group in zip(*pieces)]

    names = list(Trajectory.__dataclass_fields__)[1:]
    return Trajectory(times, *(joined([getattr(part, name) for part in parts]) for name in names))
