"""Right equations, solved as real code solves them. Each key of RIGHT is a target: right.py:KEY."""

import os

import numpy as np

from . import builders as b


def usual(method):
    return b.adaptive(method, rtol=1e-6, atol=1e-9)


RK4 = b.fixed_step(b.rk4, 0.01)


def bimatrix(payoffs, x0, times):
    if len(x0) != 2:
        raise NotImplementedError("two players only")
    return tuple(b.in_scores(usual("RK45"), lambda u, x: (u[0] @ x[1], x[0] @ u[1]))(payoffs, x0, times))


def up_to_second_order(payoffs, x0, times, order=1, rates=None, verbose=False):
    if order > 2:
        raise NotImplementedError
    return [x.tolist() for x in b.in_scores()(payoffs, x0, times, order=order, rates=rates)]


def chatter(shares, case):
    print('{"shares": []}', case.payoffs)
    os.write(1, b"\xff done")
    return shares


_SPECIMENS = {
    "scores_rk45": b.in_scores(usual("RK45")),
    "scores_lsoda": b.in_scores(usual("LSODA")),
    "scores_dop853": b.in_scores(usual("DOP853")),
    "scores_rk4": b.in_scores(RK4),
    "shares_rk45": b.in_shares(usual("RK45")),
    "shares_lsoda": b.in_shares(usual("LSODA")),
    "shares_dop853": b.in_shares(usual("DOP853")),
    "shares_rk4": b.in_shares(RK4),
    "bimatrix": bimatrix,
    "up_to_second_order": up_to_second_order,
    "order_only": b.variant(b.in_scores(usual("RK45")), takes=["order"]),
    "rates_only": b.variant(b.in_scores(usual("LSODA")), takes=["rates"]),
    "no_rates": b.variant(b.in_scores(usual("DOP853")), takes=["order", "derivatives"]),
    "prints": b.variant(b.in_scores(), after=chatter),
    "float32_output": b.variant(b.in_scores(), after=lambda shares, c: [x.astype(np.float32) for x in shares]),
    "inertial_rk45": b.inertial(usual("RK45")),
    "inertial_dop853": b.inertial(),
    "inertial_rk4": b.inertial(RK4),
    "inertial_from_rest": b.variant(b.inertial(usual("LSODA")), takes=["power", "friction"]),
    "field": b.as_field(),
    "one_population_orbit": b.one_population(usual("RK45")),
    "one_population_field": lambda x, matrix: b.replicator(x, matrix @ x),
}
globals().update(_SPECIMENS)
RIGHT = dict.fromkeys(_SPECIMENS, "none")
