"""Cases with their right answers, and a measure of how far an implementation is from them."""

import numpy as np

from gdcheck.implementations import reference

PENNIES = ([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]], [[0.9, 0.1], [0.5, 0.5]], [0, 0.5, 1])
THREE_PLAYERS = (np.arange(24).reshape(3, 2, 2, 2) % 5, [[0.5, 0.5]] * 3, [0, 0.1])


def cases(target):
    """A few cases that between them reach every feature of the target: (payoffs, x0, times, keywords)."""
    rng = np.random.default_rng(0)
    for shape, order, power, scale, least in [
        ((3, 3), 2, 2.0, 1, None),
        ((2, 3), 1, 3.0, 1, None),
        ((2, 3, 2), 3, 1.0, 2, None),
        ((3, 3), 1, 2.5, 12, 0.0),
        ((3, 3), 1, 2.0, 12, 1e-6),
    ]:
        payoffs = scale * rng.normal(size=(len(shape), *shape))
        x0 = [rng.dirichlet(np.full(m, 4)) for m in shape]
        if least is not None:
            payoffs[0, 0] += 2 * scale
            x0[0] = np.array([least, 0.5, 0.5 - least])
        if target.one_population:
            if shape != (3, 3):
                continue
            payoffs[1], x0[1] = payoffs[0].T, x0[0]
        pushes = [rng.normal(size=m) for m in shape]
        keywords = {
            "order": order,
            "rates": rng.uniform(0.5, 2, len(shape)),
            "derivatives": [rng.normal(size=(order - 1, m)) for m in shape],
            "power": power,
            "friction": 0.5,
            "velocity": [x * (push - x @ push) for x, push in zip(x0, pushes)],
        }
        is_inertial = "power" in target.keywords
        times = np.array([0, 0.25, 1, 1.5, 4 if power == 1 and is_inertial else 2])
        yield payoffs, x0, times, {name: keywords[name] for name in target.keywords}


def error(target, values, payoffs, x0, times, keywords):
    simulate = reference.inertial if "power" in target.keywords else reference.higher_order
    if not target.takes_times:
        h = 1e-6
        right = [(4 * x[1] - x[2] - 3 * x[0]) / (2 * h) for x in simulate(payoffs, x0, [0, h, 2 * h], **keywords)]
    else:
        right = simulate(payoffs, x0, times, **keywords)
    return abs(np.nan_to_num(np.hstack(values), nan=9) - np.nan_to_num(np.hstack(right), nan=9)).max()


def worst_error(runner):
    errors = []
    for payoffs, x0, times, keywords in cases(runner.target):
        outcome = runner(payoffs, x0, times, **keywords)
        if outcome.status != "declined":
            assert outcome.status == "ok", outcome
            errors.append(error(runner.target, outcome.values, payoffs, x0, times, keywords))
    return max(errors)
