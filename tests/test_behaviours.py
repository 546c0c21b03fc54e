"""Cached results are keyed by these versions, so each must still be what the code does."""

import pytest
from goldens import GOLDENS, Bench, UnavailableError, differences
from goldens.renewing import MovedError, recorded, renew

from chesseval.runs.behaviours import declared_behaviours
from chesseval.runs.fingerprint import code_fingerprint

DECLARED = declared_behaviours()


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("goldens"))


def test_the_file_vouches_for_this_source_and_every_behaviour_has_a_golden():
    stale = [
        name
        for name, each in DECLARED.items()
        if each["source"] != code_fingerprint(*each["modules"])
        or each["version"] != recorded(name)["version"]
    ]
    assert not stale, "run `make goldens`"
    assert DECLARED.keys() == GOLDENS.keys()


@pytest.mark.parametrize("name", GOLDENS)
def test_the_golden_has_not_moved(name, bench):
    try:
        found = GOLDENS[name](bench)
    except UnavailableError as reason:
        pytest.skip(str(reason))
    assert differences(recorded(name)["result"], found) == []


def test_a_golden_may_move_only_with_a_new_version():
    record, behaviour = {"version": 1, "result": [1.0, "e4"]}, dict(DECLARED["search"], version=1)
    assert renew(behaviour, record, [1.000001, "e4"]) is record
    with pytest.raises(MovedError, match="expected 'e4', found 'd4'"):
        renew(behaviour, record, [1.0, "d4"])
    assert renew(behaviour | {"version": 2}, record, ["d4"]) == {"version": 2, "result": ["d4"]}
