from gdcheck.claims.catalogue import catalogue
from gdcheck_properties._results import RESULTS


def test_the_nineteen_results_name_claims_that_exist():
    assert len({result.id for result in RESULTS}) == 19
    assert {name for result in RESULTS for name in result.steps + result.sampled} <= {c.id for c in catalogue()}
