"""Ways of looking for a violation. Each reports its batches as it goes, and stops at the first violation."""

from collections.abc import Callable

import numpy as np

from gdcheck.claims.batches import BatchChecker, CheckedBatch
from gdcheck.generators.draw import RandomDraw

Report = Callable[[CheckedBatch], None]


def in_bulk(checker: BatchChecker, rng: np.random.Generator, cases: int, batch: int, report: Report) -> None:
    """Independent random cases. Those of one batch share their structure: sizes, order, kernel family."""
    for start in range(0, cases, batch):
        checked = checker.check(RandomDraw(rng, min(batch, cases - start), checker.game))
        report(checked)
        if checked.violation:
            return


def with_hypothesis(checker: BatchChecker, seed: int, examples: int, report: Report) -> None:
    """Hypothesis's edge cases, and its targeted search for the worst margin."""
    import hypothesis
    from hypothesis import strategies as st

    from gdcheck.generators.hypothesis_draw import HypothesisDraw

    class Stop(BaseException):
        """Passes through Hypothesis, which would otherwise run the case again and again to shrink it."""

    errors: list[Exception] = []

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
            checked = checker.check(HypothesisDraw(data.draw, checker.game))
        except Exception as error:
            errors.append(error)
            raise Stop from None
        report(checked)
        if checked.violation:
            raise Stop
        if np.isfinite(checked.objective[0]):
            hypothesis.target(-float(checked.objective[0]))

    try:
        search()
    except Stop:
        if errors:
            raise errors[0] from None
