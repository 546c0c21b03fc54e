"""Records of format version 1 kept intervals, from which the games' part is recovered."""

import math

import pandas as pd
import pytest

from chesseval.study.former_records import error_from_games


def test_the_seeds_part_is_taken_out_of_an_interval():
    # Seeds of 2 and 4 have a standard error of 1. Student's t is 12.706 for 1 df, 4.303 for 2.
    margin = math.hypot(12.706, 4.303 * 5)
    assert error_from_games(margin, 3, pd.Series([2, 4])) == pytest.approx(5, abs=0.01)
    assert error_from_games(4.303 * 5, 3, pd.Series([2])) == pytest.approx(5, abs=0.01)
