"""Nash equilibria in mixed strategies. For two players or one population they are found in exact arithmetic."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from gdcheck.games.dominance import Domination
from gdcheck.games.equilibria import pure_equilibria
from gdcheck.games.game import Game
from gdcheck.games.polytopes import Vertex, vertices
from gdcheck.games.restricted import face_of, payoff_vectors, restricted_equilibria
from gdcheck.games.ties import as_fractions

ALL_UP_TO = 1_500_000  # tableau entries computed, which is about a second
ENUMERATED_UP_TO, WALKED_UP_TO = 13, 40  # actions a side
MOST = 1_000
Profile = tuple[tuple[Fraction, ...], ...]


@dataclass(frozen=True, eq=False)
class Equilibria:
    """Where equilibria form a continuum, `points` has its corners, and those of one continuum share a component."""

    points: list[Profile]
    components: list[int]
    missing: str = ""  # why the list may be incomplete
    segments: list[tuple[int, int]] = field(default_factory=list)  # pairs of points with only equilibria between

    def in_floats(self) -> list[list[np.ndarray]]:
        return [[np.array([share.numerator / share.denominator for share in x]) for x in own] for own in self.points]


def nash_equilibria(game: Game, eliminated: Sequence[Domination] = ()) -> Equilibria:
    """Of one population, the symmetric ones. `eliminated` are strictly dominated, and only make the search quicker."""
    gone = {(d.player, d.action) for d in eliminated}
    left = [[a for a in range(m) if (k, a) not in gone] for k, m in enumerate(game.shape)]
    choosers = [k for k, own in enumerate(left) if len(own) > 1]
    core = Game(face_of(game, left)) if gone else game
    if len(choosers) > 2:
        found = _several_players(core)
    elif core.payoffs.size > 2 * WALKED_UP_TO**2:
        found = _pure(core, "the game is too large to search for mixed ones")
    elif core.one_population:
        found = _symmetric(as_fractions(core.payoffs), core)
    elif not choosers:
        found = _pure(core, "")
    else:
        found = _of_two_choosers(core, choosers)
    return replace(found, points=[tuple(map(_extended, x, left, game.shape)) for x in found.points]) if gone else found


def _extended(shares: Sequence[Fraction], actions: list[int], size: int) -> tuple[Fraction, ...]:
    of_action, zero = dict(zip(actions, shares)), Fraction(0)
    return tuple(of_action.get(a, zero) for a in range(size))


def _pure(game: Game, missing: str) -> Equilibria:
    profiles = pure_equilibria(game)
    if game.one_population:
        profiles = [(a,) for a, b in profiles if a == b]
    if len(profiles) > MOST:
        missing = f"only {MOST:,} of {len(profiles):,} pure ones are listed"
    zero, one = (Fraction(0),), (Fraction(1),)
    points = [tuple(zero * a + one + zero * (m - a - 1) for a, m in zip(own, game.shape)) for own in profiles[:MOST]]
    return Equilibria(points, [*range(len(points))], missing)


def _several_players(game: Game) -> Equilibria:
    """Three players' equilibria can be irrational, so these are found in float64."""
    pure = _pure(game, "with more than two players, mixed ones come from a numerical search")
    rounding = 1e-11 * np.ptp(game.payoffs)
    mixed = [
        tuple(tuple(map(Fraction, own)) for own in x)
        for x in restricted_equilibria(game)
        if min(own.max() for own in x) < 1
        and all(u.max() - u[own > 0].min() <= rounding for u, own in zip(payoff_vectors(game, x), x))
    ]
    return Equilibria(pure.points + mixed, [*range(len(pure.points) + len(mixed))], pure.missing)


def _symmetric(matrix: np.ndarray, game: Game) -> Equilibria:
    m = len(matrix)
    if found := _all_vertices(matrix):
        return _in_components({(v.shares,): zeros for zeros, v in found.items() if len({z % m for z in zeros}) == m}, m)
    return _with_walks(game, ((z.shares,) for [z] in _walks([Vertex.origin(matrix)], m)))


def _of_two_choosers(game: Game, choosers: list[int]) -> Equilibria:
    """Any other player has one action, and so has the second if only one can choose."""
    tables = as_fractions(game.payoffs[(choosers * 2)[:2]]).reshape(2, game.shape[choosers[0]], -1)
    _, m, n = tables.shape

    def profile(*pair: tuple[Fraction, ...]) -> Profile:
        return tuple(dict(zip(choosers, pair)).get(k, (Fraction(1),)) for k in range(len(game.shape)))

    # Label i < m is player 1's action i, and label m + j is player 2's action j: each must be unused or best.
    if not ((xs := _all_vertices(tables[1].T)) and (ys := _all_vertices(tables[0]))):
        walks = _walks([Vertex.origin(tables[1].T), Vertex.origin(tables[0])], m)
        return _with_walks(game, (profile(x.shares, y.shares) for x, y in walks))
    partners = [(y, {(variable + m) % (m + n) for variable in zeros}) for zeros, y in ys.items()]
    having = [{i for i, (_, labels) in enumerate(partners) if label in labels} for label in range(m + n)]
    points = {}
    for zeros, x in xs.items():
        needed = sorted((having[label] for label in range(m + n) if label not in zeros), key=len)
        for y, labels in map(partners.__getitem__, set.intersection(*needed)):
            points[profile(x.shares, y.shares)] = zeros | {label + m + n for label in labels}
    return _in_components(points, m + n)


def _all_vertices(payoffs: np.ndarray) -> dict[frozenset[int], Vertex]:
    """Of the best-reply polytope, by their zeros. None at all if there are too many."""
    most = ALL_UP_TO // payoffs.size
    found = [*itertools.islice(vertices(payoffs), most if min(payoffs.shape) <= ENUMERATED_UP_TO else 0)]
    return {vertex.zeros: vertex for vertex in found if not vertex.is_origin} if len(found) < most else {}


def _walks(origins: list[Vertex], m: int) -> Iterator[list[Vertex]]:
    """The ends of Lemke and Howson's paths, from one label after another while the budget lasts."""
    size = len(origins[0].free) + len(origins[0].basic)
    budget = ALL_UP_TO // 4 // origins[0].table.size
    for dropped in range(m):
        ends, side, entering = [*origins], 0, dropped
        while (budget := budget - 1) > 0:
            column = ends[side].free.index(entering)
            row = ends[side].blocking_row(column)
            leaving, ends[side] = ends[side].basic[row], ends[side].pivot(row, column)
            # The same label's other variable: in the other polytope, or for one population in this one.
            entering = (leaving + len(ends[side].basic)) % size
            if (leaving % m if len(ends) == 1 else entering if side else leaving) == dropped:
                yield ends
                break
            side = (side + 1) % len(ends)


def _with_walks(game: Game, walked: Iterator[Profile]) -> Equilibria:
    pure = _pure(game, "the game is too large to find every mixed one")
    points = [*dict.fromkeys([*pure.points, *walked])]
    return Equilibria(points, [*range(len(points))], pure.missing)


def _simplest_first(point: Profile) -> tuple[int, list[float]]:
    shares = [-float(share) for x in point for share in x]
    return len(shares) - shares.count(0), shares


def _in_components(points: dict[Profile, frozenset[int]], labels: int) -> Equilibria:
    """Two equilibria are joined by a segment of equilibria if the zeros that they share still cover every label."""
    ordered = sorted(points, key=_simplest_first)
    shown = ordered[:MOST]
    masks, every = [sum(1 << variable for variable in points[point]) for point in shown], (1 << labels) - 1
    components = [*range(len(shown))]
    pairs = itertools.combinations(range(len(shown)), 2)
    segments = [(i, j) for i, j in pairs if ((both := masks[i] & masks[j]) | both >> labels) & every == every]
    for i, j in segments:
        if components[i] != components[j]:
            first, second = sorted([components[i], components[j]])
            components = [first if own == second else own for own in components]
    number = {own: i for i, own in enumerate(dict.fromkeys(components))}
    missing = f"only {MOST:,} of {len(ordered):,} are listed" if len(ordered) > MOST else ""
    return Equilibria(shown, [number[own] for own in components], missing, segments)
