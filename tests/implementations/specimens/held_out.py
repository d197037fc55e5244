"""A second batch, written after the allowance was tuned and with none of the first batch's parts.

These use the equations in shares, as the papers print them. FRAGILE ones have the right equations, and really fail.
"""

import numpy as np
from scipy.integrate import odeint, solve_ivp


def against(payoffs, x, k):
    table = payoffs[k]
    for j in reversed(range(len(x))):
        if j != k:
            table = np.tensordot(table, x[j], (j, 0))
    return table


def parts(flat, x0):
    return np.split(flat, np.cumsum([len(x) for x in x0])[:-1], axis=-1)


def ivp(method="RK45", rtol=1e-6, atol=1e-6):
    return lambda f, y, times, _: solve_ivp(f, (0, times[-1]), y, method, times, rtol=rtol, atol=atol).y.T


def lsoda(f, y, times, _):
    return odeint(f, y, times, tfirst=True, rtol=1e-6, atol=1e-9, mxstep=10**5)


def lsoda_with_500_steps(f, y, times, _):
    return odeint(f, y, times, tfirst=True)


def stepper(step=0.01, *, euler=False, count=np.ceil):
    def integrate(f, y, times, project):
        rows = [y]
        for span in np.diff(times):
            n = max(int(count(span / step)), 1)
            for h in [span / n] * n:
                k1 = f(0, y)
                if not euler:
                    k2 = f(0, y + h / 2 * k1)
                    k3 = f(0, y + h / 2 * k2)
                    k1 = (k1 + 2 * k2 + 2 * k3 + f(0, y + h * k3)) / 6
                y = project(y + h * k1)
            rows.append(y)
        return np.array(rows)

    return integrate


TIGHT = ivp("DOP853", 1e-9, 1e-12)


def first_order(integrate=TIGHT, *, plain=False, floor=None, cut=0.0, see=against, law=None, finish=None):
    """`plain` takes the mean payoff as x . u, which makes the simplex repel where it is negative."""

    def simulate(payoffs, x0, times):
        def f(t, y):
            x = parts(y, x0)
            u = [see(payoffs, x, k) for k in range(len(x))]
            if law:
                return np.concatenate([law(t, p, v - p @ v / p.sum()) for p, v in zip(x, u)])
            return np.concatenate([p * (v - p @ v / (1 if plain else p.sum())) for p, v in zip(x, u)])

        def project(y):
            y = y if floor is None else np.maximum(y, floor) * (y >= cut)
            return y if floor is None else np.concatenate([p / p.sum() for p in parts(y, x0)])

        shares = parts(integrate(f, np.concatenate(x0), times, project), x0)
        return [finish(x) for x in shares] if finish else shares

    return simulate


def reduced(payoffs, x0, times):
    """Each player's last share is 1 less the others."""
    heads = [x[:-1] for x in x0]

    def whole(y):
        return [np.concatenate([p, 1 - p.sum(-1, keepdims=True)], -1) for p in parts(y, heads)]

    def f(t, y):
        x = whole(y)
        u = [against(payoffs, x, k) for k in range(len(x))]
        return np.concatenate([(p * (v - p @ v))[:-1] for p, v in zip(x, u)])

    return whole(ivp(atol=1e-9)(f, np.concatenate(heads), times, None))


def scores(integrate=TIGHT, *, careful=True, least=0.0, bound=np.inf, gain=lambda order, rates: 1, see=against):
    """The state is y and its derivatives, with no mean payoff taken off."""

    def simulate(payoffs, x0, times, *, order, rates, derivatives):
        size, start = sum(map(len, x0)), [np.maximum(x, least) for x in x0]

        def shares(y):
            logits = [np.where(x > 0, rate * p, -np.inf) for rate, p, x in zip(rates, parts(y[..., :size], x0), start)]
            weights = [x * np.exp(s - careful * s.max(-1, keepdims=True)) for s, x in zip(logits, start)]
            return [w / w.sum(-1, keepdims=True) for w in weights]

        def f(t, y):
            u = [see(payoffs, shares(y), k) for k in range(len(x0))]
            if bound < np.inf:
                u = [np.clip(v - v.mean(), -bound, bound) for v in u]
            return np.concatenate([y[size:], gain(order, rates) * np.concatenate(u)])

        state = np.concatenate([np.zeros(size), np.hstack(derivatives).ravel()])
        return shares(integrate(f, state, times, lambda y: y))

    return simulate


def heavy_ball(integrate=TIGHT, *, drag=lambda eta, x: eta, bend=1.0):
    """The inertial dynamics in x and x'. Kernels that let an orbit escape are declined."""

    def simulate(payoffs, x0, times, *, power, friction, velocity):
        if power < 2:
            raise NotImplementedError("well-posed kernels only")
        size = sum(map(len, x0))

        def f(t, y):
            x, pulls = parts(y[:size], x0), []
            for k, (p, v) in enumerate(zip(x, parts(y[size:], x0))):
                weight = np.abs(p) ** power
                push = weight * against(payoffs, x, k) + bend * power / 2 * v**2 / np.where(p == 0, 1, p)
                pulls.append(push - weight * push.sum() / weight.sum() - drag(friction, p) * v)
            return np.concatenate([y[size:], *pulls])

        return parts(integrate(f, np.concatenate([*x0, *velocity]), times, lambda y: y)[:, :size], x0)

    return simulate


def frozen_opponents(payoffs, x0, times):
    return first_order(see=lambda payoffs, x, k: against(payoffs, x0, k))(payoffs, x0, times)


def cached_by_shape(payoffs, x0, times, games={}):  # noqa: B006
    return first_order()(games.setdefault(payoffs.shape, payoffs.copy()), x0, times)


def normalised_payoffs(payoffs, x0, times):
    return first_order()(payoffs / max(np.abs(payoffs).max() / 100, 1), x0, times)


def rounded_times(payoffs, x0, times):
    return first_order(stepper())(payoffs, x0, times.round(2))


def stops_at_twenty(payoffs, x0, times):
    return first_order(lsoda)(payoffs, x0, np.minimum(times, 20))


def last_opponents_swapped(payoffs, x, k):
    swap = k == 0 and len(x) > 2 and len(x[-1]) == len(x[-2])
    return against(payoffs, [*x[:-2], x[-1], x[-2]] if swap else x, k)


def unit_sum(x):
    return x / x.sum(-1, keepdims=True)


RIGHT = {
    "shares_default_atol": first_order(ivp()),
    "shares_small_atol": first_order(ivp(atol=1e-12)),
    "shares_odeint": first_order(lsoda),
    "shares_bdf": first_order(ivp("BDF")),
    "shares_clipped_at_zero": first_order(ivp("LSODA"), finish=lambda x: unit_sum(x.clip(0))),
    "shares_eight_decimals": first_order(finish=lambda x: x.round(8)),
    "plain_rk4_renormalised": first_order(stepper(), plain=True, floor=0.0),
    "rk4_rounded_step_count": first_order(stepper(count=np.round)),
    "reduced": reduced,
    "raw_scores_default_atol": scores(ivp()),
    "raw_scores_odeint": scores(lsoda),
    "raw_scores_rk4": scores(stepper()),
    "raw_scores_floor_1e_300": scores(ivp(atol=1e-9), least=1e-300),
    "ball_default_atol": heavy_ball(ivp()),
    "ball_small_atol": heavy_ball(ivp("DOP853", atol=1e-12)),
    "ball_rk4": heavy_ball(stepper()),
}
FRAGILE = {
    "plain_rk45": first_order(ivp(), plain=True),
    "plain_small_atol": first_order(ivp(atol=1e-12), plain=True),
    "plain_output_renormalised": first_order(ivp(atol=1e-9), plain=True, finish=unit_sum),
    "plain_rk4": first_order(stepper(), plain=True),
    "softmax_overflows": scores(careful=False),
    "loose_tolerance": first_order(ivp(rtol=1e-2, atol=1e-3)),
    "runs_out_of_steps": scores(lsoda_with_500_steps),
    "euler": first_order(stepper(euler=True)),
}
WRONG = {
    "half_a_percent_fast": scores(gain=lambda order, rates: 1.005),
    "order_four_one_percent": scores(ivp(), gain=lambda order, rates: 1.01 if order == 4 else 1),
    "four_players_one_percent": scores(ivp(), gain=lambda order, rates: 1.01 if len(rates) == 4 else 1),
    "three_players_at_order_three": scores(gain=lambda order, rates: 1.02 if order == len(rates) == 3 else 1),
    "last_opponents_swapped_round": scores(see=last_opponents_swapped),
    "advantages_clipped": scores(bound=50),
    "logarithm_floored": scores(least=1e-12),
    "state_floored": first_order(stepper(), floor=1e-10),
    "extinction_threshold": first_order(stepper(), floor=0.0, cut=1e-9),
    "slight_mutation": first_order(law=lambda t, x, a: x * a + 1e-6 * (1 / len(x) - x)),
    "saturating": first_order(law=lambda t, x, a: x * 20 * np.tanh(a / 20)),
    "slows_with_time": first_order(law=lambda t, x, a: x * a / (1 + t / 100)),
    "wrong_near_a_vertex": first_order(law=lambda t, x, a: x * a * (0.5 if x.max() > 0.99 else 1)),
    "wrong_with_five_actions": first_order(law=lambda t, x, a: x * a * (1.02 if len(x) > 4 else 1)),
    "frozen_opponents": frozen_opponents,
    "cached_by_shape": cached_by_shape,
    "normalised_payoffs": normalised_payoffs,
    "rounded_times": rounded_times,
    "stops_at_twenty": stops_at_twenty,
    "friction_two_percent_high": heavy_ball(drag=lambda eta, x: 1.02 * eta),
    "friction_squared": heavy_ball(drag=lambda eta, x: eta**2),
    "curvature_five_percent_low": heavy_ball(bend=0.95),
}
globals().update(RIGHT | FRAGILE | WRONG)
