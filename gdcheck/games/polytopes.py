"""Best-reply polytopes {z >= 0, M z <= 1}, walked in whole numbers so that ties are exact.

See von Stengel, "Computing equilibria for two-person games" (2002), and Avis, Rosenberg, Savani and von Stengel,
"Enumeration of Nash equilibria for two-player games" (2010).
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from gmpy2 import mpz


@dataclass(frozen=True, eq=False)
class Vertex:
    """A tableau. With n columns in M, variable j < n is z_j, and variable n + i is the slack of row i."""

    table: np.ndarray  # the basic variables' values, then a column for each free variable; all times `scale`
    basic: tuple[int, ...]
    free: tuple[int, ...]
    scale: int

    @classmethod
    def origin(cls, payoffs: np.ndarray) -> "Vertex":
        """For fractions `payoffs[reply, action]`, shifted to be positive, which changes no best reply."""
        table = []
        for row in payoffs - payoffs.min() + 1:
            unit = math.lcm(*(entry.denominator for entry in row))
            table.append([mpz(unit), *(mpz(int(entry * unit)) for entry in row)])
        rows, columns = payoffs.shape
        return cls(np.array(table, object), tuple(range(columns, columns + rows)), tuple(range(columns)), 1)

    @property
    def zeros(self) -> frozenset[int]:
        """The actions that are not used, and the replies that are best."""
        tight = (variable for variable, value in zip(self.basic, self.table[:, 0]) if not value)
        return frozenset([*self.free, *tight])

    @functools.cached_property
    def shares(self) -> tuple[Fraction, ...]:
        values = dict(zip(self.basic, self.table[:, 0]))
        total = sum(z := [int(values.get(j, 0)) for j in range(len(self.free))])
        return tuple(Fraction(entry, total) for entry in z)

    @property
    def is_origin(self) -> bool:
        return min(self.basic) >= len(self.free)

    def blocking_row(self, column: int) -> int:
        """Of the variable that first falls to 0 as `free[column]` grows. The lexicographic rule breaks ties."""
        slope = self.table[:, 1 + column].tolist()
        rows = [i for i, entry in enumerate(slope) if entry > 0]
        for values in self._values_and_perturbations():
            least = rows[:1]
            for i in rows[1:]:
                if (excess := values[i] * slope[least[0]] - values[least[0]] * slope[i]) <= 0:
                    least = [i] if excess else [*least, i]
            if len(rows := least) == 1:
                break
        return rows[0]

    def _values_and_perturbations(self) -> Iterator[list[int]]:
        yield self.table[:, 0].tolist()
        for slack in range(len(self.free), len(self.free) + len(self.basic)):
            if slack in self.free:
                yield self.table[:, 1 + self.free.index(slack)].tolist()
            else:
                yield [self.scale * (variable == slack) for variable in self.basic]

    def pivot(self, row: int, column: int) -> "Vertex":
        along, across = self.table[row], self.table[:, 1 + column]
        table = (self.table * along[1 + column] - np.outer(across, along)) // self.scale
        table[row], table[:, 1 + column] = along, -across
        table[row, 1 + column] = self.scale
        basic, free = [*self.basic], [*self.free]
        basic[row], free[column] = free[column], basic[row]
        return Vertex(table, tuple(basic), tuple(free), along[1 + column])


def vertices(payoffs: np.ndarray) -> Iterator[Vertex]:
    """All but the origin. One at which there are ties may come several times."""
    waiting = [Vertex.origin(payoffs)]
    seen = {frozenset(waiting[0].free)}
    while waiting:
        vertex = waiting.pop()
        free = frozenset(vertex.free)
        for column, entering in enumerate(vertex.free):
            row = vertex.blocking_row(column)
            if (neighbour := free ^ {entering, vertex.basic[row]}) not in seen:
                seen.add(neighbour)
                waiting.append(vertex.pivot(row, column))
                yield waiting[-1]
