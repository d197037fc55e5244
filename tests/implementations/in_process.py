"""Specimens called in this process, which is quicker than a child each."""

import contextlib
import io
import json
import math
import signal
import tempfile
import warnings
import zlib
from unittest import mock

import numpy as np

from gdcheck.dynamics.names import named
from gdcheck.errors import NotApplicable
from gdcheck.games.game import Game
from gdcheck.generators.draw import RandomDraw, ReplayDraw
from gdcheck.implementations import targets
from gdcheck.implementations.calling.protocol import encode
from gdcheck.implementations.calling.serve import parameters, reply_to
from gdcheck.implementations.check import check as check_recording
from gdcheck.implementations.checks.contracts import ACCURACY, STABILITY, checks_of
from gdcheck.implementations.checks.measuring import measure
from gdcheck.implementations.checks.session import Declined, Session, Settings
from gdcheck.implementations.diagnosis.findings import Inquiry
from gdcheck.implementations.runner import Outcome, Runner
from gdcheck.implementations.verdict import FAULTS
from gdcheck.studies.orbit_csv import read_orbit
from gdcheck.studies.setup import Setup
from tests.studies.other_programs import saved


class _Hung(BaseException):
    pass


def _hang(*_):
    raise _Hung


def runner_of(function):
    class InProcess(Runner):
        def start(self):
            return parameters(function)

        def _ask(self, request, fresh):
            quiet = contextlib.redirect_stderr(io.StringIO()), contextlib.redirect_stdout(io.StringIO())
            signal.signal(signal.SIGVTALRM, _hang)
            signal.setitimer(signal.ITIMER_VIRTUAL, self.seconds)
            try:
                with warnings.catch_warnings(record=True) as warned, quiet[0], quiet[1]:
                    warnings.simplefilter("always")
                    reply = reply_to(function, self.target.reading, json.loads(encode(request)))
            except _Hung:
                return Outcome("hung", message="no reply")
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            return self._read(request, reply | {"warnings": [w.message for w in warned[:1]]})

    return InProcess


def opened(function, **options):
    with mock.patch.object(targets, "Runner", runner_of(function)):
        (target,) = targets.open_targets("specimen:function", **options)
    return target


def session_of(function, tolerance=1e-6, measured=32, **options):
    target = opened(function, **options)
    session = Session(Settings(target, tolerance), runner_of(function)(target))
    measure(session, cases=measured)
    return session


def findings(session, cases, seed=0, seconds=0, counts=None, only=""):
    """The first of each check, which gets `cases` times its weight. With `seconds` it is shrunk and diagnosed."""
    settings = session.settings
    for check in [each for each in checks_of(session.target) if each.id.startswith(only)]:
        rng, inquiry = np.random.default_rng([seed, zlib.crc32(check.id.encode())]), Inquiry(check, session)
        draws = [ReplayDraw(settings.roughest, 1)] if check.question == ACCURACY and settings.roughest else []
        draws += [RandomDraw(rng, 1) for _ in range(math.ceil(cases * check.weight))]
        for draw in draws if settings.met or check.question != STABILITY else ():
            with contextlib.suppress(Declined, NotApplicable):
                seen = check.examine(check.posed(check.generate(draw)), session)
                if counts is not None:
                    counts["undecided"] += not seen.decided
                if seen.failed and not inquiry.is_luck(seen):
                    found = inquiry.classify(seen)
                    if seconds or (found.verdict == "inexact" and check.question == ACCURACY):
                        found = inquiry.pursue(found, draw.choices if seconds else None, [], seconds or 60)
                        session.deadline = math.inf
                    found.check = check.id
                    yield found
                    break


def finding_of(session, cases, **options):
    """The gravest, or None."""
    found = []
    for each in findings(session, cases, **options):
        found.append(each)
        if each.verdict == "wrong":
            break
    return min(found, key=lambda each: FAULTS.index(each.verdict), default=None)


def recorded_verdict(function, dynamics, seed):
    """Of `check`, on one orbit in a random game with positive payoffs, printed to 6 or 10 digits."""
    rng, target = np.random.default_rng(seed), opened(function, dynamics=dynamics)
    m, times = rng.integers(3, 6), np.arange(65) / (1 if target.discrete else 8)
    payoffs, x0 = rng.uniform(0.5, 4, (2, m, m)).round(2), rng.dirichlet(np.full(m, 3), 2)
    if target.one_population:
        payoffs[1], x0[1] = payoffs[0].T, x0[0]
    game = Game(payoffs[0] if target.one_population else payoffs)
    shares = np.hstack(runner_of(function)(target, 60)(payoffs, x0, times).values[: len(game.shape)])
    with tempfile.TemporaryDirectory() as folder:
        recording = read_orbit(saved(f"{folder}/orbit.csv", times, shares, ["%.6g", "%.10g"][seed % 2]), game)
    return check_recording(Setup(game, named(dynamics or "replicator")), recording, 1e-6, None, lambda _: None).verdict
