"""Specimens called in this process, which is quicker than a child each."""

import contextlib
import io
import json
import math
import signal
import warnings
import zlib
from unittest import mock

import numpy as np

from gdcheck.errors import NotApplicable
from gdcheck.generators.draw import RandomDraw, ReplayDraw
from gdcheck.implementations import targets
from gdcheck.implementations.calling.protocol import encode
from gdcheck.implementations.calling.serve import parameters, reply_to
from gdcheck.implementations.checks.contracts import ACCURACY, STABILITY, checks_of, measure
from gdcheck.implementations.checks.session import Declined, Session, Settings
from gdcheck.implementations.diagnosis.findings import Inquiry
from gdcheck.implementations.runner import Outcome, Runner
from gdcheck.implementations.verdict import FAULTS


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
    for check in (check for check in checks_of(session.target) if check.id.startswith(only)):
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
