"""Ways of drawing a batch in which to look for a violation."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from gdcheck.claims.claim import Claim
from gdcheck.claims.effort import affordable, fitting
from gdcheck.games.game import Game
from gdcheck.generators.draw import Draw, RandomDraw, ReplayDraw

Attempt = Callable[[Draw], float | None]  # checks a batch, and gives its least margin, or None to end the search


def in_bulk(claim: Claim, probes: Sequence[RandomDraw], cases: int, merge: bool = False) -> Iterator[Draw]:
    """Independent cases, in a batch with the structure of each probe. The costlier a structure, the fewer it gets.

    With `merge`, probes of one structure share a batch. That saves time, and the closer looks that each batch gets.
    """
    samples = [claim.generate(probe) for probe in probes]
    shares = np.cumsum([0, *(affordable(sample, math.ceil(cases / len(probes))) for sample in samples)])
    counts = np.diff(np.ceil(shares / shares[-1] * cases))
    if merge:  # the first of each structure gets the cases of all
        structures = [probe.choices.structure for probe in probes]
        counts = np.bincount([*map(structures.index, structures)], counts, len(probes))
    for probe, sample, count in zip(probes, samples, counts):
        # A huge game that is drawn alone must not get all the cases: the next structure will be cheaper.
        most = fitting(sample, cases) if probe.game else affordable(sample, 8 * cases)
        if count:
            yield ReplayDraw(probe.choices, min(int(count), most), probe.game, probe.rng)


def with_hypothesis(claim: Claim, game: Game | None, seed: int, examples: int, count: int, attempt: Attempt) -> None:
    """Each example is a batch with a pattern of coincidences, and Hypothesis steers towards the least margin."""
    import hypothesis
    from hypothesis import strategies as st

    from gdcheck.generators.hypothesis_draw import PatternProbe

    class Stop(BaseException):
        """Passes through Hypothesis, which would otherwise run the batch again and again to shrink it."""

    errors: list[BaseException] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(st.data())
    def search(data: st.DataObject) -> None:
        try:
            probe = PatternProbe(data.draw, game)
            margin = attempt(probe.batch(affordable(claim.generate(probe), count)))
        except hypothesis.errors.StopTest:
            raise
        except BaseException as error:
            errors.append(error)
            raise Stop from None
        if margin is None:
            raise Stop
        if math.isfinite(margin):
            hypothesis.target(-margin)

    try:
        search()
    except Stop:
        if errors:
            raise errors[0] from None
