"""What `gdcheck.solve` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcheck.errors import InputError
from gdcheck.games.game import Game

SHOWN_ROWS, SHOWN_COLUMNS = 10, 16


@dataclass(frozen=True, eq=False, repr=False)
class Orbit:
    """What `solve` returns: `shares[k]` and `log_shares[k]` have a row for each of `times`."""

    times: np.ndarray
    shares: list[np.ndarray]  # per player, (len(times), m_k), or (B, len(times), m_k) for a batch
    log_shares: list[np.ndarray]  # accurate where a share underflows
    escape_time: Any  # when the orbit reaches the boundary, after which its rows are NaN; infinite if it does not

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of actions of each player."""
        return tuple(x.shape[-1] for x in self.shares)

    def __repr__(self) -> str:
        return f"<Orbit: {self._summary()}>"

    def _summary(self) -> str:
        escapes = np.asarray(self.escape_time, float)
        span = f"from {float(self.times.min()):g} to {float(self.times.max()):g}"
        words = f"{'x'.join(map(str, self.shape))} actions, {self.times.shape[-1]:,} times {span}"
        if self.shares[0].ndim == 3:
            escaped = np.isfinite(escapes).sum()
            return f"a batch of {len(self.shares[0]):,}, {words}" + f", {escaped:,} escaping" * bool(escaped)
        return words + f", escapes at t = {escapes:.6g}" * bool(np.isfinite(escapes))

    def _repr_html_(self) -> str:
        """Evenly spread rows, of the first orbit of a batch."""
        count, batched = self.times.shape[-1], self.shares[0].ndim == 3
        rows = np.unique(np.linspace(0, count - 1, SHOWN_ROWS + 1).round().astype(int))
        table = np.column_stack(
            [np.atleast_2d(self.times)[0, rows], *((x[0] if batched else x)[rows] for x in self.shares)]
        )
        names = ["t", *(f"x{k}[{a + 1}]" for k, m in enumerate(self.shape, start=1) for a in range(m))]
        head = "".join(f"<th>{name}</th>" for name in names[: SHOWN_COLUMNS + 1])
        body = "".join(
            f"<tr>{''.join(f'<td>{float(value):.6g}</td>' for value in row[: SHOWN_COLUMNS + 1])}</tr>" for row in table
        )
        cut = ", shown in part" * (batched or count > len(rows) or len(names) > SHOWN_COLUMNS + 1)
        return f"<div><p><b>Orbit</b> ({self._summary()}{cut})</p><table><tr>{head}</tr>{body}</table></div>"

    def plot(self, game: Game | None = None, *, log: bool = False, axes: Any = None) -> Any:
        """Draw the shares over time, on one Matplotlib axes per player, and return those. `game` supplies labels."""
        from gdcheck.orbits.plotting import draw_shares, legend

        if game is not None and getattr(game, "shape", None) != self.shape:
            raise InputError(f"game: expected a Game with {'x'.join(map(str, self.shape))} actions, for its labels")
        if axes is None:
            from matplotlib import pyplot

            size = (7, 0.6 + 2 * len(self.shape))
            _, axes = pyplot.subplots(len(self.shape), sharex=True, figsize=size, layout="constrained")
        if len(axes := np.ravel(axes)) != len(self.shape):
            raise InputError(f"axes: expected one for each of {len(self.shape)} players, not {len(axes)}")
        for k, panel in enumerate(axes):
            legend(panel, draw_shares(panel, self.times, self.log_shares[k], log), game, k)
        axes[-1].set_xlabel("time")
        return axes
