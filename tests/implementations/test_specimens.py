"""The specimens are what their labels say. They are called in this process, which is quicker than a child each."""

import pytest

from gdcheck.implementations.protocol import Target
from gdcheck.implementations.runner import make_request
from gdcheck.implementations.serve import call, parameters
from gdcheck.implementations.signatures import readings
from tests.implementations.cases import cases, error
from tests.implementations.specimens import right, wrong


def errors(module, name):
    function = getattr(module, name)
    candidates = readings(Target(name), parameters(function), None, None)
    target = next(t for t in candidates if t.one_population == name.startswith("one_population"))
    for payoffs, x0, times, keywords in cases(target):
        reply = call(function, target, make_request(target, payoffs, x0, times, **keywords))
        if "declined" not in reply:
            values = [reply["shares"]] * 2 if target.one_population else reply["shares"]
            assert not reply["mutated"]
            yield error(target, values, payoffs, x0, times, keywords)


@pytest.mark.parametrize("name", right.RIGHT)
def test_right_ones_agree_with_the_reference(name, capfdbinary):
    assert max(errors(right, name)) < 5e-4


@pytest.mark.parametrize("name", wrong.WRONG)
def test_wrong_ones_do_not(name):
    """They integrate at rtol 1e-8, so an error of this size is the mistake's."""
    assert any(found > 1e-5 for found in errors(wrong, name))
