import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.meta_analysis import effectsize_smd

from chesseval.errors import ChessevalError
from chesseval.stats.variants import compare_variants, seed_spread, variant_means

pytestmark = pytest.mark.filterwarnings("error")
A, B = [2034, 1934, 2066], [2304, 2192, 2218, 2250]


def results(noise=None, **ratings):
    rows = [(name, seed, elo) for name, elos in ratings.items() for seed, elo in enumerate(elos)]
    table = pd.DataFrame(rows, columns=["variant", "seed", "elo"])
    return table if noise is None else table.assign(elo_se=noise)


def compare(table):
    return compare_variants(table, [("a", "b")]).iloc[0]


@pytest.mark.parametrize("noise", [None, 15])
def test_the_test_is_welchs(noise):
    row, oracle = compare(results(noise, a=A, b=B)), stats.ttest_ind(A, B, equal_var=False)
    assert (row.t, row.df, row.p) == pytest.approx((oracle.statistic, oracle.df, oracle.pvalue))
    assert (row.difference_low, row.difference_high) == pytest.approx(oracle.confidence_interval())
    assert row.p_dissertation == pytest.approx(2 * stats.t.sf(abs(oracle.statistic), 2))
    assert row.note == ""


def test_the_effect_size_is_hedges_g_with_the_noncentral_t_interval():
    row, t = compare(results(a=A, b=B)), stats.ttest_ind(A, B).statistic
    g, _ = effectsize_smd(np.mean(A), np.std(A, ddof=1), 3, np.mean(B), np.std(B, ddof=1), 4)
    assert row.effect_size == pytest.approx(g, rel=0.005)
    ends = np.array([row.effect_size_low, row.effect_size_high]) / math.sqrt(1 / 3 + 1 / 4)
    assert stats.nct.cdf(t, 5, ends) == pytest.approx([0.975, 0.025], abs=1e-5)


def test_a_huge_effect_has_a_finite_interval():
    row = compare(results(a=[1000, 1000.001], b=[0, 0.001]))
    assert 0 < row.effect_size_low < row.effect_size < row.effect_size_high < math.inf


def test_corrections_are_for_the_tests_that_could_be_made():
    table = results(a=A, b=B, c=[2100, 2150, 2120], d=[2000])
    tests = compare_variants(table, [("a", "b"), ("a", "c"), ("a", "d"), ("a", "e")])
    small, large = tests["p"][:2]
    assert tests["p_holm"][:2].tolist() == pytest.approx([2 * small, large])
    assert tests["p_bh"][:2].tolist() == pytest.approx(
        stats.false_discovery_control([small, large])
    )
    assert tests[["p", "p_holm", "p_bh"]][2:].isna().all(axis=None)
    assert tests["note"][3] == "no results for e"
    assert compare_variants(table, []).columns.equals(tests.columns)


@pytest.mark.parametrize("second", [[1900], B])
def test_one_seed_gives_a_difference_and_a_reason(second):
    table = results(30, a=[2000], b=second)
    row, mean = compare(table), variant_means(table[:2]).iloc[0]
    assert row.difference == pytest.approx(2000 - np.mean(second))
    assert row["difference_low":"p_bh"].isna().all()
    assert mean.elo == 2000 and math.isnan(mean.elo_low)
    assert "one seed" in row.note and "one seed" in mean.note


@pytest.mark.parametrize("jitter", [0, 0.01])
def test_seeds_that_happen_to_agree_are_no_surer_than_their_games(jitter):
    table = results(100, a=[1600, 1600 + jitter], b=[1500, 1500 + jitter])
    row, mean = compare(table), variant_means(table).iloc[0]
    assert row.p == pytest.approx(2 * stats.norm.sf(1))
    assert (row.difference_low, row.difference_high) == pytest.approx((-96, 296), abs=0.01)
    assert row.effect_size_low < 0
    assert mean.elo_high - mean.elo == pytest.approx(196 / math.sqrt(2), abs=0.01)
    assert "game noise" in row.note and "game noise" in mean.note


def test_identical_seeds_of_unknown_noise_prove_nothing():
    row = compare(results(a=[0.1] * 3, b=[0.7] * 3))
    assert math.isnan(row.p) and "identical" in row.note


def test_a_mean_has_students_interval_for_any_metric():
    row = variant_means(results(a=A).rename(columns={"elo": "accuracy"}), "accuracy").iloc[0]
    ends = stats.ttest_1samp(A, 0).confidence_interval()
    assert (row.seeds, row.accuracy_low, row.accuracy_high) == pytest.approx((3, *ends))


def test_the_spread_of_seeds_is_what_games_do_not_explain():
    ratings = {"a": [-50, 0, 50], "b": [950, 1000, 1050], "c": [7]}
    assert seed_spread(results(**ratings)) == pytest.approx(50)
    assert seed_spread(results(30, **ratings)) == pytest.approx(40)
    assert seed_spread(results(60, **ratings)) == 0
    assert math.isnan(seed_spread(results(c=[7])))


def test_a_network_rated_twice_is_not_two_seeds():
    with pytest.raises(ChessevalError, match="one node limit"):
        variant_means(pd.concat([results(a=A)] * 2))


def test_a_missing_metric_is_named():
    with pytest.raises(ChessevalError, match="'accuracy'"):
        variant_means(results(a=A), "accuracy")
