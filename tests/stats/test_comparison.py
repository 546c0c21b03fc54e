import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from chesseval.errors import ChessevalError
from chesseval.stats.clustering import clustered_error
from chesseval.stats.comparison import Comparison, compare, compare_pairs
from chesseval.stats.variants import seed_spread, variant_means

pytestmark = pytest.mark.filterwarnings("error")
A, B, C = [2034, 1934, 2066], [2304, 2192, 2218, 2250], [1800, 1850]
Z = stats.norm.isf(0.025)


def results(metric="elo", **values):
    rows = [(name, *each) for name, seeds in values.items() for each in enumerate(seeds)]
    return pd.DataFrame(rows, columns=["variant", "seed", metric])


@pytest.mark.parametrize("alpha", [0.05, 0.1])
@pytest.mark.parametrize("first", ["b", "lone"])
def test_intervals_are_those_of_a_one_way_analysis_of_variance(first, alpha):
    table = results(a=A, b=B, c=C, lone=[2100]).assign(elo_se=15)
    design = pd.get_dummies(table["variant"], dtype=float)
    fit = sm.OLS(table["elo"], design).fit()
    oracle = fit.t_test(f"{first} - a").conf_int(alpha)[0]
    assert compare(table, first, "a", alpha=alpha).interval == pytest.approx(oracle)
    means = variant_means(table, alpha=alpha)[["elo_low", "elo_high"]]
    np.testing.assert_allclose(means, fit.conf_int(alpha))


def test_without_pooling_the_interval_is_welchs():
    oracle = stats.ttest_ind(B, A, equal_var=False).confidence_interval()
    assert compare(results(a=A, b=B, c=C), "b", "a", pooled=False).interval == pytest.approx(oracle)


def test_rows_may_be_differences_already():
    gains = [30, 55, 41]
    oracle = stats.ttest_1samp(gains, 0).confidence_interval()
    assert compare(results(a=gains), "a").interval == pytest.approx(oracle)


def test_no_interval_is_narrower_than_the_noise_of_measuring():
    table = results(a=[100, 100], b=[0, 0])
    assert compare(table.assign(elo_se=40), "a", "b").high == pytest.approx(100 + Z * 40)
    ends = table.assign(elo_low=table["elo"] - Z * 40, elo_high=table["elo"] + Z * 40)
    assert compare(ends, "a", "b").high == pytest.approx(100 + Z * 40)
    assert compare(table.assign(elo_error=40), "a").high == pytest.approx(100 + Z * 40)


def test_a_lone_seed_with_fewer_games_adds_its_extra_noise():
    table = results(a=A, lone=[2100]).assign(elo_se=[30, 30, 30, 50])
    from_pool = stats.t.isf(0.025, 2) * np.std(A, ddof=1)
    assert compare(table, "lone").high == pytest.approx(2100 + math.hypot(from_pool, Z * 40))


def test_a_control_has_only_the_noise_of_its_games():
    table = results(a=A, material=[1400]).assign(elo_se=30, kind=["network"] * 3 + ["control"])
    assert compare(table, "material").high == pytest.approx(1400 + Z * 30)


def test_one_seed_each_decides_nothing_unless_the_spread_is_given():
    table = results(a=[500], b=[0]).assign(elo_se=30)
    assert str(compare(table, "a", "b")) == (
        "seemingly 500 Elo better (no verdict: one seed cannot show how much seeds differ)"
    )
    assert str(compare(table, "b", "a")).startswith("seemingly 500 Elo worse")
    assert compare(table, "a", "b").verdict == "undecided"
    assert compare(table, "a", "b", seed_sd=40).high == pytest.approx(500 + Z * 50 * math.sqrt(2))


def test_what_failed_to_learn_is_neither_pooled_nor_tested():
    table = results(a=A, b=B, stuck=[400, 900, 700])
    table["learned"] = table["elo"] > 500
    assert compare(table, "b", "a") == compare(results(a=A, b=B), "b", "a")
    assert seed_spread(table) == seed_spread(results(a=A, b=B))
    assert compare(table, "stuck", "a", published=100).agreement == "not tested"
    oracle = stats.ttest_1samp([400, 900, 700], 0).confidence_interval()
    assert compare(table, "stuck").interval == pytest.approx(oracle)


def test_a_bound_stays_out_of_the_pool_and_decides_on_one_side():
    swept = results(swept=[858, 858]).assign(elo_low=-142, elo_high=1353)
    table = pd.concat([results(a=A, b=B), swept])
    assert compare(table, "b", "a") == compare(results(a=A, b=B), "b", "a")
    pooled = (2 * np.var(A, ddof=1) + 3 * np.var(B, ddof=1)) / 5
    least = np.mean(A) - 1353 - stats.t.isf(0.025, 5) * math.sqrt(pooled * (1 / 2 + 1 / 3))
    assert str(compare(table, "swept", "a")) == f"at least {least:.0f} Elo worse (a bound)"
    assert compare(table, "swept", "a", published=-2000).agreement == "agrees"


@pytest.mark.parametrize("table", [results(a=A), results(), pd.DataFrame()])
def test_an_absent_variant_is_not_tested(table):
    found = compare(table, "x", "y", published=100)
    assert found.verdict == found.agreement == "not tested"
    assert "no results for x or y" in str(found)


@pytest.mark.parametrize(
    ("low", "high", "published", "verdict", "agreement"),
    [
        (40, 200, 150, "better", "agrees"),
        (40, 200, 540, "better", "differs"),
        (-60, 200, 540, "undecided", "differs"),
        (-60, 200, 150, "undecided", "undecided"),
        (-200, -40, "worse", "worse", "agrees"),
        (-200, -40, "better", "worse", "differs"),
        (-20, 30, "better", "negligible", "differs"),
        (-60, 200, "better", "undecided", "undecided"),
        (-20, 30, 0, "negligible", "agrees"),
        (40, 200, 0, "better", "differs"),
        (-60, 200, 0, "undecided", "undecided"),
        (math.nan, math.nan, 150, "undecided", "undecided"),
        (40, 200, None, "better", None),
    ],
)
def test_the_rule(low, high, published, verdict, agreement):
    given = {"low": low, "high": high, "published": published, "negligible": 50}
    found = Comparison("a", "b", "elo", **given)
    assert (found.verdict, found.agreement) == (verdict, agreement)
    at_scale = {"agrees": "reproduced", "differs": "contradicted"}.get(agreement, agreement)
    assert Comparison("a", "b", "elo", **given, at_source_scale=True).agreement == at_scale


@pytest.mark.parametrize(
    ("metric", "gap", "text"),
    [
        ("elo", -100, "100 Elo worse (95% interval 80 to 120)"),
        ("accuracy", 0.01, "1.00 points better (95% interval 0.80 to 1.20)"),
        ("loss_accuracy", 0.01, "1.00 points better (95% interval 0.80 to 1.20)"),
        ("log_loss", -0.02, "0.0200 better in log loss (95% interval 0.0161 to 0.0239)"),
    ],
)
def test_the_words_follow_the_metric(metric, gap, text):
    table = results(metric, a=[gap]).assign(**{f"{metric}_se": abs(gap) / 10})
    assert str(compare(table, "a", metric=metric, seed_sd=0)) == text


def test_a_table_holds_numbers_and_finds_the_sources_effect():
    table = results(a=A, b=B, c=C)
    table["published_elo"] = table["variant"].map({"a": 1000, "b": 1200})
    rows = compare_pairs(table, {("b", "a"): None, ("c", "a"): "worse", ("d", "a"): 5})
    assert rows["agreement"].tolist() == ["agrees", "agrees", "not tested"]
    np.testing.assert_array_equal(rows["published_difference"], [200, np.nan, 5])
    assert rows["difference_low"][0] == compare(table, "b", "a").low


@pytest.mark.parametrize(
    "bad", [{"metric": "x"}, {"alpha": 5}, {"published": "up"}, {"seed_sd": -1}, {"negligible": -1}]
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ChessevalError, match=f"{next(iter(bad))}|'x'"):
        compare(results(a=A, b=B), "a", "b", **bad)


def test_the_clustered_error_is_the_sandwich_estimate():
    rng = np.random.default_rng(0)
    games = rng.integers(30, size=400)
    values = rng.normal(size=30)[games] + rng.normal(size=400)
    oracle = sm.OLS(values, np.ones(400)).fit(cov_type="cluster", cov_kwds={"groups": games})
    assert clustered_error(values, games * 10**12) == pytest.approx(oracle.bse[0])
    assert math.isnan(clustered_error([True, False], [7, 7]))
