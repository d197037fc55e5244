"""Simulators built from parts, as other people write them. Nothing here comes from gdcheck."""

import inspect
from string import ascii_lowercase

import numpy as np
from scipy.integrate import solve_ivp


def payoff_vectors(payoffs, x):
    axes = ascii_lowercase[: len(x)]
    return [
        np.einsum(",".join([axes, *axes.replace(own, "")]) + "->" + own, payoffs[k], *x[:k], *x[k + 1 :])
        for k, own in enumerate(axes)
    ]


def split(flat, like):
    ends = np.cumsum([len(x) for x in like]).tolist()
    return [flat[..., end - len(x) : end] for x, end in zip(like, ends)]


def normalise(x):
    return x / x.sum(axis=-1, keepdims=True)


def softmax(scores, used):
    scores = np.where(used, scores, -np.inf)
    return normalise(np.exp(scores - scores.max(axis=-1, keepdims=True)))


def adaptive(method="DOP853", rtol=1e-8, atol=1e-10):
    def integrate(field, start, times, stop=None):
        rows = np.tile(np.where(times[:, None] == 0, 1, np.nan), len(start)) * start
        if times[-1] > 0:
            solved = solve_ivp(field, (0, times[-1]), start, method, times, events=stop, rtol=rtol, atol=atol)
            if solved.status < 0:
                raise RuntimeError(solved.message)
            rows[: len(solved.t)] = solved.y.T
        return rows

    return integrate


def fixed_step(advance, step):
    def integrate(field, y, times, stop=None):
        rows = [y]
        for span in np.diff(times):
            steps = max(1, int(np.ceil(span / step)))
            for _ in range(steps):
                y = advance(lambda y: field(0, y), y, span / steps)
                if stop and not stop(0, y) > 0:
                    y = y * np.nan
                    break
            rows.append(y)
        return np.array(rows)

    return integrate


def euler(f, y, h):
    return y + h * f(y)


def rk4(f, y, h):
    a = f(y)
    b = f(y + h / 2 * a)
    c = f(y + h / 2 * b)
    return y + h / 6 * (a + 2 * b + 2 * c + f(y + h * c))


ACCURATE = adaptive()


def in_scores(integrate=ACCURATE, pay=payoff_vectors):
    """Higher order dynamics, with the logarithms of the shares and their derivatives as the state."""

    def simulate(payoffs, x0, times, *, order=1, rates=None, derivatives=None):
        rates = np.ones(len(x0)) if rates is None else rates
        used = [x > 0 for x in x0]
        start = [np.log(np.where(x > 0, x, 1)) for x in x0]
        size = sum(map(len, x0))
        for r in range(order - 1):
            start += [rate * d[r] for rate, d in zip(rates, derivatives)] if derivatives else [np.zeros(size)]

        def shares(state):
            return list(map(softmax, split(state, x0), used))

        def field(t, state):
            x = shares(state)
            return np.concatenate([state[size:], *(c * (u - p @ u) for c, u, p in zip(rates, pay(payoffs, x), x))])

        return shares(integrate(field, np.concatenate(start), times))

    return simulate


def replicator(x, u):
    return x * (u - x @ u)


def in_shares(integrate=ACCURATE, law=replicator):
    """First-order dynamics x' = law(x, u), kept on the simplex so that negative payoffs do not make it repel."""

    def simulate(payoffs, x0, times):
        def field(t, state):
            x = [normalise(abs(part)) for part in split(state, x0)]
            slopes = np.concatenate(list(map(law, x, payoff_vectors(payoffs, x))))
            return np.where(state < 0, -slopes, slopes)

        return [normalise(abs(part)) for part in split(integrate(field, np.concatenate(x0), times), x0)]

    return simulate


def inertial(integrate=ACCURATE, *, half=0.5, mean_power=None, bounce=False):
    """Inertial dynamics in the coordinates x^q / q, where q = 1 - power / 2."""

    def simulate(payoffs, x0, times, *, power=2.0, friction=0.0, velocity=None):
        q, used = 1 - power / 2, np.concatenate(x0) > 0
        start, size = np.concatenate(x0)[used], used.sum()
        spread = np.eye(len(used))[used]
        same_player = np.equal.outer(*[np.repeat(range(len(x0)), [len(x) for x in x0])[used]] * 2).astype(float)

        def shares(xi):
            return abs(q * xi) ** (1 / q) if q else np.exp(xi)

        def field(t, state):
            x, w = shares(state[:size]), state[size:]
            u = np.concatenate(payoff_vectors(payoffs, split(x / (same_player @ x) @ spread, x0)))[used]
            weight = x ** (mean_power or power)
            mean = same_player @ (weight * u) / (same_player @ weight)
            bend = half * power * (same_player @ (x ** (power - 1) * w**2)) / (same_player @ x**power)
            force = x ** (power / 2) * (u - mean - bend) - friction * w
            if half != 0.5:
                force += (half - 0.5) * power * w**2 * x**-q
            return np.concatenate([w, force * (np.sign(state[:size]) if bounce and q > 0 else 1)])

        def boundary(t, state):
            return state[:size].min()

        boundary.terminal = True
        w0 = np.concatenate(velocity)[used] * start ** (-power / 2) if velocity else np.zeros(size)
        state = np.concatenate([start**q / q if q else np.log(start), w0])
        rows = integrate(field, state, times, boundary if q > 0 and not bounce else None)
        return list(map(normalise, split(shares(rows[:, :size]) @ spread, x0)))

    return simulate


def variant(base, *, takes=None, when=None, after=None, **changes):
    """`base` with arguments replaced: `variant(f, rates=lambda c: 2 * c.rates)`. `after(shares, c)` edits the result.

    Both apply only to the cases where `when(c)` holds. `takes` lists the keywords to keep.
    """
    signature = inspect.signature(base)
    kept = [p for p in signature.parameters.values() if p.kind != p.KEYWORD_ONLY or takes is None or p.name in takes]
    signature = signature.replace(parameters=kept)

    def simulate(*args, **keywords):
        given = signature.bind(*args, **keywords).arguments
        case = type("Case", (), given)
        if when and not when(case):
            return base(**given)
        shares = base(**given | {name: change(case) for name, change in changes.items()})
        return after(shares, case) if after else shares

    simulate.__signature__ = signature
    return simulate


def as_field(law=replicator, pay=payoff_vectors):
    return lambda payoffs, x: list(map(law, x, pay(payoffs, x)))


def one_population(integrate=ACCURATE, speed=1):
    simulate = in_scores(integrate, lambda matrix, x: [speed * matrix @ x[0]])
    return lambda matrix, x0, times: simulate(matrix, [x0], times)[0]
