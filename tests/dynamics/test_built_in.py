"""Each built-in dynamics against its equation in shares, written out again and integrated by SciPy."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq
from scipy.special import softmax

import gdcheck
from gdcheck.dynamics.names import BUILT_IN, named, spelling

RNG = np.random.default_rng(3)
GAME = RNG.uniform(0.5, 3, (2, 3, 2))
X0 = [np.array([0.5, 0.2, 0.3]), np.array([0.4, 0.6])]


def payoffs(x):
    return GAME[0] @ x[1], x[0] @ GAME[1]


def smith(x, u):
    rates = np.maximum(u[None, :] - u[:, None], 0)  # from the row to the column
    return x @ rates - x * rates.sum(axis=1)


FIELDS = {
    "replicator": lambda x, u: x * (u - x @ u),
    "logit:noise=0.3": lambda x, u: softmax(u / 0.3) - x,
    "bnn": lambda x, u: np.maximum(u - x @ u, 0) - x * np.maximum(u - x @ u, 0).sum(),
    "smith": smith,
    "maynard-smith": lambda x, u: x * (u - x @ u) / (x @ u),
    "imitative-logit:noise=2": lambda x, u: softmax(np.log(x) + u / 2) - x,
    "replicator-mutator:mutation=0.2": lambda x, u: (0.8 * np.eye(len(x)) + 0.2 / len(x)).T @ (x * u) - x * (x @ u),
    "boltzmann-q:temperature=0.5": lambda x, u: x * (u - x @ u) / 0.5 - x * (np.log(x) - x @ np.log(x)),
    "regularised": lambda x, u: x * (u - x @ u),
    "regularised:kernel=log-barrier": lambda x, u: x**2 * (u - x**2 @ u / (x @ x)),
}
MAPS = {
    "discrete-replicator": lambda x, u, before: x * u / (x @ u),
    "multiplicative-weights:step=0.4,optimism=1": lambda x, u, before: softmax(np.log(x) + 0.4 * (2 * u - before)),
    "discrete-scheme:rates=2,step=0.25": lambda x, u, before: softmax(np.log(x) + u / 2),
}


def integrated(field, start, times):
    return solve_ivp(field, (0, times[-1]), start, "DOP853", times, rtol=1e-13, atol=1e-14, max_step=0.05).y.T


@pytest.mark.parametrize("name", FIELDS)
def test_flows(name):
    def field(_, z):
        x = np.split(z, [3])
        return np.concatenate([*map(FIELDS[name], x, payoffs(x))])

    start, times = np.concatenate(X0), [0, 0.5, 4]
    assert np.concatenate(gdcheck.vector_field(GAME, X0, name)) == pytest.approx(field(0, start), abs=1e-14)
    expected = integrated(field, start, times)
    for digits in (None, 18):
        shares = np.hstack(gdcheck.solve(GAME, X0, times, name, digits=digits).shares).astype(float)
        assert shares == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("name", MAPS)
def test_maps(name):
    rows, before = [X0], payoffs(X0)
    for _ in range(12):
        u = payoffs(rows[-1])
        rows.append([*map(MAPS[name], rows[-1], u, before)])
        before = u
    expected = np.array([np.concatenate(row) for row in rows])
    assert np.concatenate(gdcheck.vector_field(GAME, X0, name)) == pytest.approx(expected[1], abs=1e-14)
    for digits in (None, 18):
        shares = np.hstack(gdcheck.solve(GAME, X0, [0, 1, 12], name, digits=digits).shares).astype(float)
        assert shares == pytest.approx(expected[[0, 1, 12]], abs=1e-13)


@pytest.mark.parametrize(
    ("kernel", "slope", "inverse"),
    [
        ("entropic", np.log, np.exp),
        ("power:2", lambda x: -1 / x, lambda y: -1 / y),
        ("euclidean", lambda x: x, lambda y: np.maximum(y, 0)),
    ],
)
def test_regularised_learning_follows_its_choice_map(kernel, slope, inverse):
    def choice(y):
        top = y.max() - slope(1.0)
        return inverse(y - brentq(lambda level: inverse(y - level).sum() - 1, top - 1e-9, top + 9, xtol=1e-15))

    def field(_, z):
        y, v = np.split(z, 2)
        return np.concatenate([v, np.concatenate(payoffs([*map(choice, np.split(y, [3]))])) - 0.5 * v - 0.125 * y])

    y = integrated(field, np.concatenate([slope(np.concatenate(X0)), np.zeros(5)]), [0, 5])[-1]
    orbit = gdcheck.solve(GAME, X0, [5], f"regularised:kernel={kernel},order=2,friction=0.5,discount=0.125")
    assert np.hstack(orbit.shares)[0] == pytest.approx(np.concatenate([choice(y[:3]), choice(y[3:5])]), abs=1e-9)


@pytest.mark.parametrize(
    ("name", "u", "x", "expected"),
    [
        ("projection", [3, 0, 0], [0.2, 0.3, 0.5], [2, -1, -1]),
        ("projection", [3, 1, 0], [0.5, 0.5, 0], [1, -1, 0]),
        ("projection", [0, 4, 1], [1, 0, 0], [-2, 2, 0]),
        ("projection", [0, 4, 5], [1, 0, 0], [-3, 1, 2]),
        ("best-response", [0, 2, 1], [0.2, 0.3, 0.5], [-0.2, 0.7, -0.5]),
        ("best-response", [2, 2, 1], [0, 0, 1], [0.5, 0.5, -1]),
        ("replicator", [0, 2, 9], [0.5, 0.5, 0], [-0.5, 0.5, 0]),
    ],
)
def test_fields_at_ties_and_on_faces(name, u, x, expected):
    assert gdcheck.vector_field([u], [x], name)[0] == pytest.approx(expected)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_batch_with_faces_is_its_orbits_alone(name):
    starts = [np.array([[0.5, 0.2, 0.3], [0, 0.5, 0.5], [1, 0, 0]]), np.array([[0.4, 0.6]] * 3)]
    game = GAME + np.array([0, 4, 8])[:, None] + np.array([4, 0])  # nobody's best reply changes
    together = gdcheck.solve(game, starts, [0, 1, 2], name).shares[0]
    for b in range(3):
        assert (gdcheck.solve(game, [x[b] for x in starts], [0, 1, 2], name).shares[0] == together[b]).all()
    assert together.sum(axis=-1) == pytest.approx(1) and together[:, 0] == pytest.approx(starts[0])
    leaves = name in ("logit", "bnn", "smith", "replicator-mutator", "projection", "best-response")
    assert (together[2, -1, 2] > 0) == leaves


@pytest.mark.parametrize("text", ["smith", "logit:noise=0.25", "inertial:kernel=log:0.5,friction=2", "replicator"])
def test_a_name_is_spelt_as_it_is_read(text):
    assert spelling(named(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smyth", "did you mean smith"),
        ("logit:nois=1", "did you mean noise"),
        ("logit:noise=0,5", "decimal point"),
        ("logit:noise=1,noise=2", "once"),
        ("logit:noise=-1", "positive"),
        ("logit:noise=1e999999999", "finite"),
        ("smith:rate=2", "has none"),
        ("regularised:friction=1", "0 at order 1"),
        ("regularised:kernel=burgh", "did you mean burg"),
        ("inertial:kernel=euclidean", "expected a PowerKernel"),
        ("missing.py:Mine", "no file"),
    ],
)
def test_a_name_that_is_refused(text, message):
    with pytest.raises(gdcheck.InputError, match=message):
        named(text)


def test_negative_fitness_is_refused():
    with pytest.raises(gdcheck.InputError, match="needs positive"):
        gdcheck.solve([[1, -1]], [[0.5, 0.5]], [1], "maynard-smith")


def test_a_projection_on_many_actions_stays_accurate():
    """Among 24 actions each one enters and leaves the support many times, and no switch may come late."""
    column = np.arange(24) % 8 - 3.5
    table = np.outer(column, [1, -1])
    x0 = [np.full(24, 1 / 24), [0.75, 0.25]]
    dynamics = gdcheck.Regularised(gdcheck.EuclideanKernel())
    orbit = gdcheck.solve([table, -table], x0, np.linspace(0, 4, 9), dynamics)

    def project(y):
        level = brentq(lambda level: np.maximum(y - level, 0).sum() - 1, y.min() - 1, y.max(), xtol=1e-15)
        return np.maximum(y - level, 0)

    def field(t, y):
        return np.concatenate([table @ project(y[24:]), -project(y[:24]) @ table])

    scores = solve_ivp(field, (0, 4), np.concatenate(x0), "DOP853", orbit.times, rtol=1e-13, atol=1e-13).y
    assert np.abs(orbit.shares[0] - [project(y[:24]) for y in scores.T]).max() < 1e-8


def test_an_inertial_orbit_near_a_vertex_stays_on_the_simplex():
    table = np.array([[3.1, -0.7, 0.2], [-1.3, 0.9, -0.4], [2.3, 0.1, 1.7]])
    x0, dynamics = [[2e-6, 1 - 5e-6, 3e-6]] * 2, gdcheck.Inertial(gdcheck.PowerKernel(3.875))
    quick, precise = (gdcheck.solve([table, table.T], x0, [0, 1e7], dynamics, digits=d) for d in (None, 30))
    assert np.abs(quick.log_shares[0] - precise.log_shares[0].astype(float)).max() < 1e-11
