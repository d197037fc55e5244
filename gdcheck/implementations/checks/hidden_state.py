"""Finding what a row does not show of the state: the motion, and the scores of actions that are out of play."""

from collections.abc import Callable

import numpy as np

from gdcheck.dynamics.interface import Dynamics
from gdcheck.implementations.checks.truth import OURS, at_times, by_player, normalised, right_answers
from gdcheck.orbits.case import Case, Resumed

DEPTH = 1e6  # of a score that is out of play for good
NUDGE = 1e-6  # for differences


def in_states(case: Case, states: np.ndarray, x: np.ndarray | None = None) -> Case:
    """A resumed case, from each column of `states`. They are moved as far as its x0 is from x."""
    assert case.resumed
    shares = case.x0 if x is None else normalised(case, x[:, None, None])
    resumed = Resumed(case.resumed.time, states.reshape(len(states), 1, -1), shares)
    return case.replace(derivatives=None, velocity=None, resumed=resumed)


def _states(case: Case) -> list[np.ndarray]:
    """Each player's, at the start, as (values, cases)."""
    return [own[:, 0] for own in OURS(at_times(case, [0])).state]


def _layout(case: Case) -> tuple[np.ndarray, np.ndarray]:
    """For each value of the state: which of its player's state arrays it is in, and the action that it belongs to."""
    layers, actions = [], []
    numbers = by_player(case, np.arange(sum(case.sizes)))
    for state, x, rule, own in zip(_states(case), case.x0, case.rules, numbers):
        in_play = own[x[:, 0, 0] > 0] if rule.keeps_faces(len(own)) else own
        layers.append(np.arange(len(state)) // len(in_play))
        actions.append(np.resize(in_play, len(state)))
    return np.concatenate(layers), np.concatenate(actions)


def _scores(case: Case, actions: np.ndarray) -> np.ndarray:
    """Where the state holds the scores of these actions."""
    layer, action = _layout(case)
    return np.flatnonzero((layer == 0) & actions[action])


def sunk(case: Case, actions: np.ndarray) -> Case:
    """With these actions out of play for good."""
    if not actions.any():
        return case
    state = np.concatenate(_states(case))[:, 0]
    state[_scores(case, actions)] = -DEPTH
    return in_states(case, state)


def hides_scores(case: Case) -> np.ndarray:
    """For each action, whether its score can go on falling while its share stays at 0."""
    hides = np.zeros(sum(case.sizes), bool)
    for rule, own in zip(case.rules, by_player(case, np.arange(len(hides)))):
        if type(rule).shares is not Dynamics.shares and not rule.keeps_faces(len(own)):
            shares = right_answers(at_times(sunk(case, np.arange(len(hides)) == own[0]), [0]))
            hides[own] = abs(shares[own[0]].item()) < 1e-12
    return hides


def carried(
    pinned: Case, out: np.ndarray, x: np.ndarray, state: np.ndarray, axes: np.ndarray
) -> tuple[Case, np.ndarray]:
    """The start at a row's shares, with the actions that are `out` as far from play as in a state whose shares are x.

    Also the part of that state's `axes` of error that the row does not correct.
    """
    at, (_, action) = _scores(pinned, out), _layout(pinned)
    player = np.repeat(np.arange(len(pinned.sizes)), pinned.sizes)[action]
    brink = np.concatenate(_states(pinned.replace(x0=normalised(pinned, x[:, None, None]))))
    peers = (player[:, None] == player) & (x[action] > 0)
    offsets = np.c_[state[:, None] - brink, axes]
    common = peers @ offsets / peers.sum(axis=1, keepdims=True)
    depths = np.zeros_like(offsets)
    depths[at] = (offsets - common)[at]
    return in_states(pinned, np.concatenate(_states(pinned))[:, 0] + common[:, 0] + depths[:, 0]), depths[:, 1:]


def _solved(
    misfits: Callable[[np.ndarray], np.ndarray], guess: np.ndarray, scale: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """By Gauss and Newton: the unknowns, how they vary with the data, and the directions that the data leave open."""
    for _ in range(12):
        misfit = misfits(guess[:, None] + np.c_[0 * guess, np.diag(NUDGE * scale)])
        if not np.isfinite(misfit).all():
            break
        slopes = (misfit[:, 1:] - misfit[:, :1]) / NUDGE
        inverse = np.linalg.pinv(slopes, 1e-6)
        guess = guess - scale * (step := inverse @ misfit[:, 0])
        if np.abs(step).max() < 1e-7:
            return guess, scale[:, None] * inverse, scale[:, None] * (np.eye(len(guess)) - inverse @ slopes)
    return None


def fitted_motion(case: Case, used: np.ndarray, x: np.ndarray, noise: np.ndarray) -> tuple[Case, np.ndarray] | None:
    """The start whose orbit has the shares x at the case's times, and axes of the error that `noise` leaves in it.

    None if there is no such start, or if starts that meet x alike go on differently.
    """
    rest, (layer, action) = np.concatenate(_states(case)), _layout(case)
    # A velocity is tangent to the simplex, so most states are on no orbit. Such players are started as at time 0.
    is_ball = [
        r.motion == "velocity" and len(s) == 2 * (own > 0).sum()
        for r, s, own in zip(case.rules, _states(case), case.x0)
    ]
    of_ball, x0 = np.repeat(is_ball, case.sizes)[action], np.concatenate(case.x0)

    def states(unknowns: np.ndarray) -> np.ndarray:
        moved = rest + unknowns * ~of_ball[:, None]
        if not of_ball.any():
            return moved
        growth = np.zeros((2, len(x0), 1, unknowns.shape[1]))  # of log x, and its rate
        growth[layer[of_ball], action[of_ball], 0] = unknowns[of_ball]
        shares = normalised(case, x0 * np.exp(growth[0]))
        rates = zip(shares, by_player(case, growth[1]), is_ball)
        velocity = tuple(own * (rate - (own * rate).sum(axis=0)) if ball else None for own, rate, ball in rates)
        return np.concatenate(_states(in_states(case, moved).replace(x0=shares, velocity=velocity)))

    def misfits(unknowns: np.ndarray) -> np.ndarray:
        return np.log(right_answers(in_states(case, states(unknowns)))[used] / x[..., None]).reshape(x.size, -1)

    scale = case.times.max() ** -layer
    if not (solved := _solved(misfits, np.zeros(len(rest)), scale)):
        return None
    unknowns, inverse, left_open = solved
    others = states(unknowns[:, None] + np.c_[0 * unknowns, left_open / 100])
    times = case.times.max() * np.array([0.3, 0.8, 1.3])
    later = right_answers(at_times(in_states(case, others), np.ceil(times) if case.discrete else times))
    if (100 * np.abs(later - later[..., :1]) > 4 * noise.max() + 1e-6).any():
        return None
    near = states(unknowns[:, None] + np.c_[0 * unknowns, np.diag(NUDGE * scale)])
    slopes = (near[:, 1:] - near[:, :1]) / (NUDGE * scale) if of_ball.any() else np.eye(len(rest))
    return in_states(case, near[:, 0]), slopes @ inverse * (noise / x).ravel()


def fitted_return(
    case: Case, actions: np.ndarray, x: np.ndarray, noise: np.ndarray, least: np.ndarray
) -> tuple[Case, np.ndarray] | None:
    """The start from which these actions, now out of play, have the shares x at the case's time; and axes of its error.

    If they cannot get so far, they start on the brink of play, with the `least` shares that a row shows.
    """
    state, at, (layer, action) = np.concatenate(_states(case)), _scores(case, actions), _layout(case)
    player = np.repeat(np.arange(len(case.sizes)), case.sizes)[action]

    def start(scores: np.ndarray) -> Case:
        states = np.repeat(state, scores.shape[1], axis=1)
        states[at] = scores
        return in_states(case, states)

    def solved(times: np.ndarray, shares: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, ...] | None:
        def misfits(scores: np.ndarray) -> np.ndarray:
            return right_answers(at_times(start(scores), times))[actions, 0] - shares[:, None]

        found = _solved(misfits, guess, np.ones(len(at)))
        return found if found and np.abs(found[2]).max() < 1e-3 else None

    leading = np.array([state[(layer == 0) & (player == k)].max() for k in player[at]])
    back, brink = solved(case.times[:, 0], x, leading), solved(np.zeros(1), least, leading)
    if not (back and brink):
        return None
    axes = np.zeros((len(state), len(at)))
    axes[at] = back[1] * noise
    return start(np.minimum(back[0], brink[0])[:, None]), axes


def may_visit(case: Case, actions: np.ndarray, x: np.ndarray, times: np.ndarray) -> bool:
    """Whether one of these actions could come into play between two of the rows x, and be gone by the second."""
    between = np.outer(np.linspace(0, 1, 17), np.diff(times))
    starts = normalised(case, np.maximum(x[:, None, :-1], 1e-300 * (x > 0).max(axis=1)[:, None, None]))
    on_brink = case.replace(x0=starts, times=between, resumed=Resumed(times[None, :-1]))
    shares = right_answers(on_brink)[actions]
    return bool((shares[:, 1:].max(axis=1) > shares[:, -1] + 1e-12).any())
