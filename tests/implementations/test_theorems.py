import numpy as np
import pytest

from gdcheck.generators.draw import RandomDraw
from gdcheck.implementations.subject import check_named
from gdcheck.implementations.targets import BUNDLED
from gdcheck.implementations.theorems import suitable
from tests.implementations.in_process import bench_of
from tests.implementations.specimens import right, wrong


def test_only_theorems_that_need_no_more_than_the_target_has_are_chosen():
    first_order, inertial = ({t.id for t in suitable(target)} for target in (BUNDLED["nashpy"][0], BUNDLED["scipy"][1]))
    assert "extinction.strict" in first_order - inertial
    assert "embedding.no_escape" in inertial - first_order
    assert not {"energy.balance", "weak_dominance.rate"} & (first_order | inertial)


@pytest.mark.parametrize(("module", "name"), [(right, "scores_rk45"), (wrong, "rate_one_percent_high")])
def test_a_tight_theorem_fails_only_for_a_wrong_target(module, name):
    bench, rng = bench_of(module, name), np.random.default_rng(0)
    theorem = check_named("extinction.strict", bench.target)
    trials = [theorem.examine(theorem.generate(RandomDraw(rng, 1)), bench) for _ in range(30)]
    assert sum(map(bool, trials)) > 20
    assert any(trial and trial.failed for trial in trials) == (module is wrong)
