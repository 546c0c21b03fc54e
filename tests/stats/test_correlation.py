import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chesseval.errors import ChessevalError
from chesseval.stats.correlation import correlations, is_a_finding

pytestmark = pytest.mark.filterwarnings("error")


def results(variants, noise=0.5):
    """The metric and the true strength correlate at 0.8."""
    rng = np.random.default_rng(0)
    metric, strength = rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], variants).T
    elo = strength + rng.normal(0, noise, variants)
    return pd.DataFrame({"variant": range(variants), "metric": metric, "elo": elo, "elo_se": noise})


def correlate(table):
    return correlations(table, ["metric"]).iloc[0]


def test_independent_networks_get_the_textbook_interval_and_the_noise_is_taken_out():
    table = results(1000, noise=1)
    row, oracle = correlate(table), stats.pearsonr(table["metric"], table["elo"])
    assert row.r == pytest.approx(oracle.statistic)
    assert (row.r_low, row.r_high) == pytest.approx(oracle.confidence_interval(), abs=0.005)
    assert row.reliability == pytest.approx(0.5, abs=0.05)
    assert row.r_high < row.r_corrected_low < 0.8 < row.r_corrected_high


def test_copies_of_a_seed_add_no_certainty():
    once, thrice = correlate(results(20)), correlate(pd.concat([results(20)] * 3))
    assert (thrice.networks, thrice.variants) == (60, 20)
    assert (thrice.r_low, thrice.r_high) == pytest.approx((once.r_low, once.r_high))


def test_networks_without_the_metric_are_left_out():
    table = results(20)
    table.loc[18:, "metric"] = [math.nan, math.inf]
    pd.testing.assert_series_equal(correlate(table), correlate(table[:18]))


@pytest.mark.parametrize(
    ("table", "first_missing", "note"),
    [
        (results(0), "r", "three networks"),
        (results(9).assign(metric=0.1), "r", "three networks"),
        (results(9).assign(variant=[1, 2, 3] * 3), "r_low", "too few variants"),
        (results(9).assign(metric=[1] + [0] * 8), "r_low", "too few variants"),
        (results(9).drop(columns="elo_se"), "r_corrected", "unknown"),
        (results(9).assign(elo_se=9), "r_corrected", "their noise"),
    ],
)
def test_what_cannot_be_told_is_missing_with_a_reason(table, first_missing, note):
    row = correlate(table)
    assert row[["r", "r_low", "r_corrected"]].isna().idxmax() == first_missing
    assert row[first_missing:"r_corrected_high"].isna().all()
    assert note in row.note


def test_a_missing_metric_is_named():
    with pytest.raises(ChessevalError, match="'accuracy'"):
        correlations(results(9), ["accuracy"])


def test_a_finding_needs_variants_games_and_ratings_that_differ_by_more_than_noise():
    assert is_a_finding(correlate(results(8, noise=0.1)), games=20)
    assert not is_a_finding(correlate(results(7, noise=0.1)), games=20)
    assert not is_a_finding(correlate(results(8, noise=0.1)), games=19)
    assert not is_a_finding(correlate(results(8).assign(elo_se=9)), games=20)
