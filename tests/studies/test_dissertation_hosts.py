"""Whether a search changes the players' order, on ratings whose answers are worked out by hand."""

import math

import pandas as pd
import pytest

from chesseval import Study
from chesseval.studies.dissertation import hosts

ERROR, Z = 10, 1.959964
RATINGS = {"a": (1500, 1500), "b": (1400, 1600), "c": (1490, 1510)}


@pytest.fixture(scope="module")
def study():
    return Study("quick")


def rated(ratings):
    rows = [
        {"variant": name, "seed": 1, "host": host, "elo": elo, "elo_se": ERROR}
        | {"elo_low": elo - Z * ERROR, "elo_high": elo + Z * ERROR}
        for name, both in ratings.items()
        for host, elo in zip(("study", "selective"), both, strict=True)
    ]
    return pd.DataFrame(rows)


def test_a_gain_has_the_error_of_both_ratings(study):
    gains = hosts.gains(study, rated(RATINGS))
    assert gains["variant"].tolist() == ["a", "c", "b"]
    assert gains["difference"].tolist() == [0, 20, 200]
    margin = Z * math.hypot(ERROR, ERROR)
    assert gains["difference_low"].tolist() == pytest.approx([-margin, 20 - margin, 200 - margin])


def test_a_swap_is_a_reversal_only_if_it_is_clear_in_both_searches(study):
    gaps = hosts.gaps(study, rated(RATINGS | {"d": (1000, 1000)})).query("first < second")
    names = gaps["first"] + gaps["second"]
    assert set(names[gaps["swaps"]]) == {"ab", "ac", "bc"}
    assert set(names[gaps["reversed"]]) == {"ab", "bc"}


def test_gains_are_unequal_by_their_spread_and_not_by_their_size(study):
    def p(*gains):
        ratings = {str(n): (1000 + n, 1000 + n + gain) for n, gain in enumerate(gains)}
        return hosts.p_of_equal_gains(hosts.gains(study, rated(ratings)))

    assert p(300, 300, 301) > 0.99
    assert p(280, 300, 320) == pytest.approx(math.exp(-2))  # Q is 4, on two degrees of freedom.
