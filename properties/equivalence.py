"""Section 3 and Lemma 5.2 of *Higher Order Game Dynamics*: the forms of the dynamics all have the same orbits.

`forces` is rate * u_k(x), up to a term common to all actions.
"""

from collections.abc import Sequence
from functools import partial, reduce
from math import comb, factorial

import numpy as np

from gdcheck import Bounds, Case, Solver, assume, at_most, equal, theorem
from gdcheck.formulas import payoff_range
from gdcheck.generators import higher_order
from gdcheck.maths import Array, determinant, dot, logsumexp, maximum, root, softmax, spread, stack, taylor
from gdcheck.maths.dual import derivative
from gdcheck_properties import _equivalence as cases
from gdcheck_properties._equivalence import Jet, follow, forces, initial_shares, log_derivative, share_jet, short_run

PAPER = "Higher Order Game Dynamics"


def same_shares(shares: Sequence[Array], expected: Sequence[Array], name: str) -> Bounds:
    return (equal(x, y, f"shares of player {k + 1} {name}") for k, (x, y) in enumerate(zip(shares, expected)))


@theorem(
    given=partial(short_run, orders=(1, 2, 3, 4, 5), near_faces=True),
    source=f"{PAPER}, (3.16) to (3.20)",
    formula=r"s_{ka}^{(j)} - s_{k0}^{(j)} = \left[ \sum \frac{j!}{m_1! \cdots m_j!} \frac{(-1)^{m-1} (m-1)!}{x_{kb}^m}"
    r" \prod_r \left( \frac{x_{kb}^{(r)}}{r!} \right)^{m_r} \right]_{b=0}^{b=a}",
)
def faa_di_bruno(case: Case, solve: Solver) -> Bounds:
    """Faa di Bruno's formula recovers the derivatives of the score differences from those of the shares. So the two
    describe the same state, and shares at rest mean that there is no bias."""
    for k in case.players:
        scores = [s * case.times[-1:] ** r for r, s in enumerate([*case.jet(k)[1:], forces(case, k, case.x0)], 1)]
        jet = share_jet(case.x0[k], scores)
        for j, s in enumerate(scores, 1):
            found = log_derivative(jet, j)
            yield equal(found - found[0], s - s[0], f"derivative {j} of player {k + 1}'s log-odds")


@theorem(
    given=short_run,
    source=f"{PAPER}, (LD_n) and (RD_n)",
    formula=r"x_{ka}^{(n)} = \lambda_k x_{ka} (u_{ka} - u_k) - x_{ka} \left(R_{ka} - \sum_b x_{kb} R_{kb}\right)",
)
def replicator(case: Case, solve: Solver) -> Bounds:
    """Scores that integrate the payoffs n times give the orbits of the n-th order replicator equation, whose correction
    R does not depend on the game."""

    def highest(jets: list[Jet]) -> Jet:
        x = [jet[0] for jet in jets]
        drives = [forces(case, k, x) - log_derivative(jets[k], case.order) for k in case.players]
        return [x[k] * (drive - dot(x[k], drive)) for k, drive in enumerate(drives)]

    yield from same_shares(follow(solve, highest, initial_shares(case), case.times), solve(case).x, "by (RD_n)")


@theorem(
    given=partial(short_run, orders=(1, 2)),
    source=f"{PAPER}, Remark 1 of Section 3.2, (RD_1) and (RD_2)",
    formula=r"\ddot x_{ka} = \lambda_k x_{ka} (u_{ka} - u_k)"
    r" + x_{ka} \left(\frac{\dot x_{ka}^2}{x_{ka}^2} - \sum_b \frac{\dot x_{kb}^2}{x_{kb}}\right)",
)
def low_orders(case: Case, solve: Solver) -> Bounds:
    """At order 1 the dynamics are the replicator equation of Taylor and Jonker. At order 2 it gains one term, which is
    quadratic in the velocities."""

    def highest(jets: list[Jet]) -> Jet:
        shares, tops = [jet[0] for jet in jets], []
        for k, (x, *velocity) in enumerate(jets):
            u = forces(case, k, shares)
            tops.append(x * (u - dot(x, u)) + sum(v**2 / x - x * dot(v, v / x) for v in velocity))
        return tops

    shares = follow(solve, highest, initial_shares(case), case.times)
    yield from same_shares(shares, solve(case).x, f"by (RD_{case.order})")


def dyadic_gains(case: Case, x: Sequence[Array]) -> list[Array]:
    """rate * (u_k1 - u_k0), from each player's share of action 1."""
    profile = [stack([1 - share, share]) for share in x]
    return [forces(case, k, profile)[1] for k in case.players]


@theorem(
    given=partial(cases.two_actions, orders=(1, 2)),
    source=f"{PAPER}, (3.4), (3.5), (3.8) and (3.11)",
    formula=r"\ddot x_k = \lambda_k x_k (1 - x_k) \Delta u_k + \frac{1 - 2 x_k}{x_k (1 - x_k)} \dot x_k^2",
)
def dyadic(case: Case, solve: Solver) -> Bounds:
    """With two actions each, one share per player obeys x' = x (1 - x) du at order 1, and this equation at order 2."""

    def highest(jets: list[Jet]) -> Jet:
        gains = dyadic_gains(case, [jet[0] for jet in jets])
        return [
            x * (1 - x) * gain + sum((1 - 2 * x) / (x * (1 - x)) * v**2 for v in velocity)
            for (x, *velocity), gain in zip(jets, gains)
        ]

    shares = follow(solve, highest, [[x[1] for x in jet] for jet in initial_shares(case)], case.times)
    yield from same_shares(shares, [x[1] for x in solve(case).x], "by the dyadic equation")


@theorem(
    given=cases.thrown_outwards,
    source=f"{PAPER}, the opening of Section 3",
    formula=r"\ddot x = \lambda x (1 - x) \Delta u \ \Rightarrow \ x(T) \leq x(0) + \dot x(0) T + \lambda R T^2/4 < 0",
)
def naive_escape(case: Case, solve: Solver) -> Bounds:
    """Merely putting x'' for x' in the replicator equation does not keep play in the simplex: a share that starts out
    falling fast enough turns negative."""

    def highest(jets: list[Jet]) -> Jet:
        return [x * (1 - x) * gain for (x, _), gain in zip(jets, dyadic_gains(case, [jet[0] for jet in jets]))]

    t, start = case.times, [[x[1], -case.speed * (k == 0)] for k, x in enumerate(case.x0)]
    most = case.x0[0][1] - case.speed * t + case.rates[0] * payoff_range(case.payoffs, 0) * t**2 / 4
    yield assume(most < 0)
    yield at_most(follow(solve, highest, start, t)[0], most, "player 1's share")


@theorem(
    given=cases.first_instants,
    source=f"{PAPER}, Remark 1 of Section 3.1, (3.12)",
    formula=r"\dot x(0) = \dot Z(0) \frac{e^{Z(0)}}{1 + e^{Z(0)}} \frac{1}{1 + e^{Z(0)}} = x(0) (1 - x(0)) \dot Z(0)",
)
def initial_velocity(case: Case, solve: Solver) -> Bounds:
    """With two actions and at order 2, a share starts to move at x (1 - x) times the velocity of its score Z. The
    difference quotient of the orbit agrees to within Taylor's remainder."""
    t, unit, orbit = case.times, case.times[-1:], solve(case)
    for k, (_, x) in enumerate(case.x0):
        z, dz = (s[1] - s[0] for s in case.jet(k))
        velocity = dz * np.exp(z) / (1 + np.exp(z)) / (1 + np.exp(z))
        yield equal(velocity * unit, x * (1 - x) * dz * unit, f"player {k + 1}'s velocity from the scores")
        pull = case.rates[k] * payoff_range(case.payoffs, k)
        bend = pull / 4 + (abs(dz) + pull * t) ** 2 / 10  # |x''|, by (3.11): x (1 - x) |1 - 2x| < 1/10
        error = abs((orbit.x[k][1] - x) / t - velocity)
        yield at_most(error * unit, bend * t / 2 * unit, f"error of player {k + 1}'s velocity")


@theorem(
    given=cases.even_handed,
    source=f"{PAPER}, Remark 1 of Section 3.1 and Remark 4 of Section 3.2",
    formula=r"y_{ka}^{(r)}(0) = y_{kb}^{(r)}(0) \ \Rightarrow \ x_k^{(r)}(0) = 0 \quad (0 < r < n)",
)
def rest(case: Case, solve: Solver) -> Bounds:
    """Players whose initial score derivatives favour no action start at rest, and follow the orbit from rest."""
    for k, jet in enumerate(initial_shares(case)):
        yield from (assume(s == s[0]) for s in case.jet(k)[1:])
        motion = stack([x * case.times[-1:] ** r for r, x in enumerate(jet[1:], 1)])
        yield equal(motion, 0, f"derivatives of player {k + 1}'s shares")
    yield from same_shares(solve(case).x, solve(case.replace(derivatives=None)).x, "with an even bias")


@theorem(
    given=cases.no_stakes,
    source=f"{PAPER}, Remark 2 of Section 3.1",
    formula=r"x_k(t) = G_k\left(\sum_{r<n} y_k^{(r)}(0) \frac{t^r}{r!}\right)",
)
def coasting(case: Case, solve: Solver) -> Bounds:
    """Where payoffs give no reason to move, a bias still drives play: the scores follow their initial polynomial. At
    order 2 the action with the greatest initial velocity takes over, whatever the initial shares."""
    for k, log_x in enumerate(solve(case).log_x):
        yield assume(payoff_range(case.payoffs, k) == 0)
        scores = taylor(case.jet(k), case.times)
        yield equal(log_x, scores - logsumexp(scores), f"log shares of player {k + 1}")


@theorem(
    given=partial(higher_order, reach=16),
    source=f"{PAPER}, (3.13) and Remark 4 of Section 3.2, (3.21)",
    formula=r"y_{ka}(t) = \sum_{r<n} y_{ka}^{(r)}(0) \frac{t^r}{r!}"
    r" + \int_0^t \frac{(t-s)^{n-1}}{(n-1)!} u_{ka}(x(s)) ds",
)
def integral_form(case: Case, solve: Solver) -> Bounds:
    """A score is its initial polynomial plus the past payoffs, weighted by their age to the power n - 1."""
    n, t = case.order, case.times[-1:]
    orbit = solve(
        case.replace(times=t), lambda now: [(t - now.t) ** (n - 1) * forces(case, k, now.x) for k in case.players]
    )
    for k, (log_x, weighted) in enumerate(zip(orbit.log_x, orbit.integrals)):
        scores = taylor(case.jet(k), t) + weighted / factorial(n - 1)
        yield equal(log_x, scores - logsumexp(scores), f"log shares of player {k + 1}")


@theorem(
    given=short_run,
    source=f"{PAPER}, Section 3.3, (3.22) to (3.27)",
    formula=r"\dot x_{ka} = \sum_b x_{kb} \rho_{ba} - x_{ka} \sum_b \rho_{ab}, \quad \rho_{ab} = x_{kb} U_{kb},"
    r" \quad U_k^{(n-1)} = \lambda_k u_k",
)
def imitation(case: Case, solve: Solver) -> Bounds:
    """A population that imitates long-term success U, the payoffs integrated n - 1 times, follows the n-th order
    dynamics. An initial offset of U is the players' bias."""

    def field(*state: Array) -> list[Array]:
        slopes, n = [], case.order
        for k, x in enumerate(state[::n]):
            success, *rest = *state[k * n + 1 : (k + 1) * n], forces(case, k, state[::n])
            switching = stack([x * success] * len(x))  # [from][to]
            slopes += [dot(x, switching) - x * switching.sum(axis=1), *rest]
        return slopes

    start = [value for k in case.players for value in (case.x0[k], *case.jet(k)[1:])]
    yield from same_shares(solve.ode(field, start, case.times)[:: case.order], solve(case).x, "by imitation")


def gibbs(z: Array) -> Array:
    """(GM*), on relative scores that include z_0 = 0."""
    return np.exp(z) / (1 + np.exp(z[1:]).sum(axis=0)) if len(z) > 1 else np.exp(z)


@theorem(
    given=short_run,
    source=f"{PAPER}, (5.1), (GM*) and (ZD_n)",
    formula=r"z_{ka}^{(n)} = \lambda_k (u_{ka} - u_{k0}), \quad x_{ka} = \frac{e^{z_{ka}}}{1 + \sum_{b>0} e^{z_{kb}}},"
    r" \quad z_{ka} = \lambda_k (y_{ka} - y_{k0})",
)
def reduced_gibbs(case: Case, solve: Solver) -> Bounds:
    """The relative scores z = rate * (y - y_0) obey a closed system, and the reduced Gibbs map gives the shares."""

    def highest(jets: list[Jet]) -> Jet:
        x = [gibbs(jet[0]) for jet in jets]
        return [forces(case, k, x) for k in case.players]

    z = follow(solve, highest, [[s - s[0] for s in case.jet(k)] for k in case.players], case.times)
    yield from same_shares([*map(gibbs, z)], solve(case).x, "by the reduced Gibbs map")


def gibbs_along(z: Array, axis: Array, h: Array) -> Array:
    return gibbs(h * axis + z)


@theorem(
    given=partial(short_run, orders=[1]),
    source=f"{PAPER}, Lemma 5.2",
    formula=r"G^*(z) = x \ \mathrm{for} \ z_a = \log \frac{x_a}{x_0},"
    r" \quad \det \frac{\partial x}{\partial z} = \prod_a x_a",
)
def gibbs_diffeomorphism(case: Case, solve: Solver) -> Bounds:
    """The reduced Gibbs map is a diffeomorphism onto the interior of the simplex: the log-odds against the first action
    invert it, and its Jacobian determinant is the product of all shares."""
    for k, x in enumerate(case.x0):
        z = np.log(x / x[0])
        yield equal(gibbs(z), x, f"player {k + 1}'s shares from their log-odds")
        if axes := list(np.eye(len(x), dtype=int)[1:, :, None, None]):
            columns = [derivative(partial(gibbs_along, z, axis))(0 * z) for axis in axes]
            found = determinant(stack([column[1:] / x[1:] for column in columns]))
            yield equal(found / x[0], 1, f"player {k + 1}'s Jacobian determinant over the product of shares")


@theorem(
    given=cases.on_a_face,
    source=f"{PAPER}, Remark 3 of Section 3.2",
    formula=r"x_{ka}(0) = 0 \ \Rightarrow \ x_{ka}(t) = 0, \quad x(t) = \lim_{\epsilon \to 0} x^\epsilon(t)",
)
def faces(case: Case, solve: Solver) -> Bounds:
    """An action that is absent stays absent, and the others follow the dynamics of the restricted game. That orbit is
    the limit of interior ones, as the absent actions' scores go to minus infinity."""
    x, kept = solve(case).x, [list(support) for support in case.supports]
    for k in case.players:
        yield assume(np.delete(case.x0[k], kept[k], axis=0) == 0)
        yield equal(np.delete(x[k], kept[k], axis=0), 0, f"absent shares of player {k + 1}")
    restricted = case.replace(
        payoffs=case.payoffs[np.ix_(case.players, *kept)],
        x0=tuple(start[own] for start, own in zip(case.x0, kept)),
        derivatives=case.derivatives and tuple(jet[:, own] for jet, own in zip(case.derivatives, kept)),
    )
    in_play = [x[k][kept[k]] for k in case.players]
    yield from same_shares(solve(restricted).x, in_play, "in the restricted game")
    inside = solve(case.replace(x0=tuple(s + 2.0**-200 for s in case.x0))).x
    yield from same_shares([inside[k][kept[k]] for k in case.players], in_play, "from just inside")


def aggregate(case: Case, h: Array, steps: int) -> tuple[list[list[Array]], list[list[Array]]]:
    """The scheme (3.14): everybody's scores, and the forces on them, at times 0, h, 2h, ..."""
    jets, scores, felt = [case.jet(k) for k in case.players], [], []
    for _ in range(steps + 1):
        scores.append([jet[0] for jet in jets])
        x = [*map(softmax, scores[-1])]
        felt.append([forces(case, k, x) for k in case.players])
        jets = [[s + h * slope for s, slope in zip(jet, [*jet[1:], u])] for jet, u in zip(jets, felt[-1])]
    return scores, felt


@theorem(
    given=partial(short_run, near_faces=True),
    source=f"{PAPER}, (3.6), (3.7), (3.14) and (3.15)",
    formula=r"\Delta_h^{(n)} y_{ka}(t) = h^n u_{ka}(x(t))",
)
def discrete_scheme(case: Case, solve: Solver) -> Bounds:
    """If payoffs are aggregated n times in steps of h, the scores' n-th difference is h^n times the payoff."""
    n, h = case.order, case.times[-1:]
    scores, felt = aggregate(case, h, n + 1)
    for k in case.players:
        for j in (0, 1):
            difference = sum((-1) ** (n - i) * comb(n, i) * scores[j + i][k] for i in range(n + 1))
            label = f"difference of player {k + 1}'s scores from step {j}"
            yield equal(difference, h**n * felt[j][k], label)


@theorem(
    given=short_run,
    source=f"{PAPER}, from (3.14) to (LD_n), and footnote 2",
    formula=r"\mathrm{osc}(s_k^h(t) - s_k(t)) \leq \frac{h}{2} \omega t e^{\omega t} |\dot S(0)|,"
    r" \quad \omega^n = \frac{N-1}{2} \max_k \lambda_k R_k,"
    r" \quad |S| = \max_{k,r} \frac{\mathrm{osc}\, s_k^{(r)}}{\omega^r}",
)
def discrete_limit(case: Case, solve: Solver) -> Bounds:
    """The discrete scheme converges to the continuous dynamics: its error is at most proportional to the step h."""
    t, steps = case.times[-1:], 12
    pull = reduce(maximum, (case.rates[k] * payoff_range(case.payoffs, k) for k in case.players))
    pace = maximum(root(pull * (len(case.sizes) - 1) / 2, case.order), 1 / (64 * t))  # any larger pace is valid too
    scores, felt = aggregate(case, t / steps, steps)
    slopes = [spread(s) / pace**r for k in case.players for r, s in enumerate([*case.jet(k)[1:], felt[0][k]])]
    most = t / steps / 2 * pace * t * np.exp(pace * t) * reduce(maximum, slopes)
    for k, log_x in enumerate(solve(case.replace(times=t)).log_x):
        yield at_most(spread(scores[-1][k] - log_x), most, f"error of player {k + 1}'s discrete scores")
