import json

import numpy as np
import pytest

from goldens import as_text, differences
from goldens.recording import as_json, digest


def test_rounding_is_no_difference():
    assert not differences({"a": [1206.13, 0.0]}, {"a": [1206.131, 1e-6]})


@pytest.mark.parametrize(
    ("expected", "found", "line"),
    [
        ({"a": [1, 0.5]}, {"a": [1, 0.501]}, "result.a[1]: expected 0.5, found 0.501"),
        (1_000_000, 1_000_001, "result: expected 1000000, found 1000001"),
        (1, 1.0, "result: expected 1, found 1.0"),
        (0.5, "NaN", "result: expected 0.5, found 'NaN'"),
        ([1], [1, 2], "result: expected 1 items, found 2"),
        ({"a": None}, {}, "result.a: is missing"),
        ({}, {"a": None}, "result.a: is new"),
    ],
)
def test_a_difference_names_its_place(expected, found, line):
    assert differences(expected, found) == [line]


def test_a_record_is_read_back_as_it_was():
    record = as_json({"a": np.float32([1, 1e-7, np.nan]), "b": [(1, -2.5e-9), "[\n1]"]})
    assert record == {"a": [1.0, 1e-7, "NaN"], "b": [[1, -2.5e-9], "[\n1]"]}
    assert not differences(record, json.loads(as_text(record)))


def test_a_digest_follows_values_and_not_their_type():
    assert digest(np.int8([0, 2])) == digest(np.float32([-0.0, 2])) != digest(np.int8([2, 0]))
