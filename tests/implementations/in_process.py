"""Specimens called in this process, which is quicker than a child each."""

import contextlib
import io
import json
import math
import warnings
import zlib

import numpy as np

from gdcheck.generators.draw import RandomDraw
from gdcheck.implementations.bench import Bench
from gdcheck.implementations.causes import is_fluke
from gdcheck.implementations.contracts import contracts
from gdcheck.implementations.findings import Inquiry, classify
from gdcheck.implementations.protocol import Target, encode
from gdcheck.implementations.runner import Runner
from gdcheck.implementations.serve import call, parameters
from gdcheck.implementations.signatures import readings


class InProcess(Runner):
    def __init__(self, function, name=""):
        candidates = readings(Target(name), parameters(function), None, None)
        super().__init__(next(t for t in candidates if t.one_population == name.startswith("one_population")))
        self.function = function

    def _ask(self, request, fresh):
        with warnings.catch_warnings(record=True) as warned, contextlib.redirect_stderr(io.StringIO()):
            warnings.simplefilter("always")
            reply = call(self.function, self.target, json.loads(encode(request)))
        return self._read(request, reply | {"warnings": [w.message for w in warned[:1]]})


def bench_of(module, name, **options):
    return Bench(InProcess(getattr(module, name), name), **options)


def first_failure(bench, cases, seed=0):
    """(check, trial, choices), or None. Each contract gets `cases` times its weight."""
    for check in contracts(bench.target):
        rng = np.random.default_rng([seed, zlib.crc32(check.id.encode())])
        for _ in range(math.ceil(cases * check.weight)):
            draw = RandomDraw(rng, 1)
            trial = check.examine(check.generate(draw), bench)
            if trial and trial.failed and not is_fluke(trial.worst, bench):
                return check, trial, draw.choices
    return None


def finding_of(bench, cases, seed=0, seconds=0):
    """With `seconds`, it is shrunk and diagnosed too."""
    if not (found := first_failure(bench, cases, seed)):
        return None
    check, trial, choices = found
    first = classify(trial, bench)
    return Inquiry(check, bench, None, seconds).pursue(first, choices, []) if seconds else first
