import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from chesseval.errors import ChessevalError
from chesseval.stats.comparison import compare
from chesseval.stats.families import errors_across_families
from chesseval.stats.trends import crossing, mean_difference

pytestmark = pytest.mark.filterwarnings("error")
GAMES = {"b": 400, "a": 100, "c": 1600}


def results(means, noise=20, seed=0):
    table = pd.DataFrame([(v, s, elo) for v, elo in means.items() for s in (1, 2, 3)])
    table.columns = ["variant", "seed", "elo"]
    return table.assign(elo=np.random.default_rng(seed).normal(table.elo, noise))


def test_a_mean_of_differences_is_a_contrast_of_a_linear_model():
    table = results({"a": 0, "b": 50, "c": 120, "d": 90, "e": 0})
    found = mean_difference(table, [("b", "a"), ("c", "b"), ("d", "a")], "more")
    oracle = smf.ols("elo ~ 0 + variant", table).fit().t_test(np.array([-2, 0, 1, 1, 0]) / 3)
    assert found.value == pytest.approx(oracle.effect.item())
    assert found.interval == pytest.approx(oracle.conf_int().ravel().tolist())


def test_the_mean_of_one_difference_is_that_comparison():
    table = results({"a": 0, "b": 50}).assign(elo_se=40)
    assert mean_difference(table, [("b", "a")], "b").interval == compare(table, "b", "a").interval


def test_no_mean_is_taken_of_what_was_not_measured():
    table = results({"a": 0, "b": 50})
    swept = table.assign(elo_low=table.elo - 9, elo_high=[*table.elo[:5] + 9, math.inf])
    for rows, pairs in ((table, []), (table, [("b", "z")]), (swept, [("b", "a")])):
        assert mean_difference(rows, pairs, "more").verdict == "not tested"
    assert mean_difference(table[table.seed == 1], [("b", "a")], "more").verdict == "undecided"


@pytest.mark.parametrize(("target", "games"), [(50, 200), (200, 800), (-50, 0), (350, math.inf)])
def test_a_crossing_lies_on_a_line_over_the_logarithm(target, games):
    table = results({"a": 0, "b": 100, "c": 300, "target": target}, noise=1e-6)
    assert crossing(table, GAMES, "target") == pytest.approx([games] * 3)


def test_the_interval_of_a_crossing_covers_it():
    tables = (results({"a": 0, "b": 150, "c": 300, "t": 75}, seed=seed) for seed in range(100))
    found = [crossing(table, GAMES, "t") for table in tables]
    assert 90 <= sum(each.low <= 200 <= each.high for each in found) < 100


def test_a_family_is_missed_by_the_line_through_the_others():
    table = results({n: 100 * n + 300 * (n > 7) for n in range(12)})
    table = table.assign(family=table.variant // 4, measure=table.variant / 7, constant=0.3)
    found = errors_across_families(table, ["measure", "constant"]).set_index(["metric", "family"])
    for family, own in table.groupby("family"):
        for metric, line in (("measure", "elo ~ measure"), ("constant", "elo ~ 1")):
            misses = own.elo - smf.ols(line, table.drop(own.index)).fit().predict(own)
            row = found.loc[metric, family]
            assert row.elo_difference == pytest.approx(misses.mean())
            assert row.elo_error == pytest.approx((misses**2).mean() ** 0.5)
    shifted = found.loc["measure", 2]
    assert 250 < shifted.elo_difference_low < 300 < shifted.elo_difference_high < 380
    lopsided = errors_across_families(table.assign(family=table.variant < 3), ["measure"])
    assert lopsided.family.tolist() == [True]
    with pytest.raises(ChessevalError, match="two families"):
        errors_across_families(table.assign(family=1), ["measure"])
