"""Ways of looking for a violation. Each reports its batches as it goes, and stops at the first violation."""

from collections.abc import Callable

import numpy as np

from gdcheck.claims.examiner import Examined, Examiner
from gdcheck.generators.draw import RandomDraw

Report = Callable[[Examined], None]


def in_bulk(examiner: Examiner, rng: np.random.Generator, cases: int, batch: int, report: Report) -> None:
    """Independent random cases. Those of one batch share their structure: sizes, order, kernel family."""
    for start in range(0, cases, batch):
        examined = examiner.examine(RandomDraw(rng, min(batch, cases - start), examiner.game))
        report(examined)
        if examined.violation:
            return


def with_hypothesis(examiner: Examiner, seed: int, examples: int, report: Report) -> None:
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
            examined = examiner.examine(HypothesisDraw(data.draw, examiner.game))
        except Exception as error:
            errors.append(error)
            raise Stop from None
        report(examined)
        if examined.violation:
            raise Stop
        if np.isfinite(examined.margins[0]):
            hypothesis.target(-float(examined.margins[0]))

    try:
        search()
    except Stop:
        if errors:
            raise errors[0] from None
