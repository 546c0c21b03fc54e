import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chesseval.stats.bounds import is_bound, open_ends
from chesseval.stats.correlation import correlations
from chesseval.stats.elo import elo_from_counts
from chesseval.stats.variants import compare_variants, seed_spread, variant_means

LOST, WON = (100, 0, 0), (0, 0, 100)
# Wilson's upper end for 0 of 100 is odds of 1.96² to 100.
CEILING = 400 * math.log10(1.959964**2 / 100)
EVEN = [(40, 10, 50), (55, 10, 35), (45, 10, 45)]


def networks(**variants):
    """From each seed's losses, draws and wins against one opponent, rounded as records are."""
    rows = [(name, *elo_from_counts(each)) for name, seeds in variants.items() for each in seeds]
    table = pd.DataFrame(rows, columns=["variant", "elo", "elo_low", "elo_high"])
    return table.assign(elo_se=(table["elo_high"] - table["elo_low"]) / 3.92).round(3)


def compared(first, second):
    return compare_variants(networks(a=first, b=second), [("a", "b")]).iloc[0]


def test_only_a_clean_sweep_opens_an_end():
    table = open_ends(networks(a=[LOST, WON, (999, 1, 0), (1, 0, 0)]))
    assert np.isinf(table["elo_low"]).tolist() == [True, False, False, True]
    assert np.isinf(table["elo_high"]).tolist() == [False, True, False, False]


def test_the_mean_of_swept_seeds_is_their_bound():
    lost, won, both = variant_means(networks(a=[LOST] * 3, b=[WON] * 3, c=[LOST, WON])).itertuples()
    assert (lost.elo_low, lost.elo_high) == (-math.inf, pytest.approx(CEILING, abs=0.01))
    assert (won.elo_low, won.elo_high) == (pytest.approx(-CEILING, abs=0.01), math.inf)
    assert (both.elo_low, both.elo_high) == (-math.inf, math.inf)


def test_a_wide_interval_over_two_seeds_is_no_bound():
    means = variant_means(networks(a=[(90, 0, 10), (10, 0, 90)]))
    assert means.loc[0, "elo_high"] > 1000
    assert not is_bound(means).any()


def test_a_bound_proves_a_difference_on_its_own_side():
    first = [LOST, (98, 0, 2), (95, 0, 5)]
    values = [CEILING, *networks(a=first)["elo"][1:]]
    oracle = stats.ttest_ind(values, networks(b=EVEN)["elo"], equal_var=False)
    test, mirrored = compared(first, EVEN), compared(EVEN, first)
    assert test["p"] == mirrored["p"] == pytest.approx(oracle.pvalue, rel=1e-3)
    assert test["difference_low"] == -mirrored["difference_high"] == -math.inf
    assert test["difference_high"] == pytest.approx(oracle.confidence_interval().high, abs=0.1)
    assert test[["effect_size", "t", "p_dissertation"]].isna().all()


def test_a_bound_proves_nothing_on_its_open_side():
    assert compared([(4, 0, 0)] * 3, [(990, 0, 10)] * 3)["p"] == 1


def test_two_bounds_on_one_side_are_not_tested():
    test = compared([LOST] * 3, [(4, 0, 0)] * 3)
    assert test[["p", "p_bh", "effect_size"]].isna().all()
    assert "clean sweeps" in test["note"]


def test_bounds_enter_no_correlation_and_no_spread():
    rated = {f"v{wins}": [(100 - wins, 0, wins), (90 - wins, 0, wins)] for wins in (9, 20, 50, 60)}
    some, every = networks(**rated), networks(**rated, swept=[LOST, (4, 0, 0)])
    ours, theirs = (
        correlations(table.assign(accuracy=table.index**2), ["accuracy"]) for table in (every, some)
    )
    pd.testing.assert_frame_equal(ours, theirs.assign(bounds=2))
    assert seed_spread(every.drop(columns="elo_se")) == seed_spread(some.drop(columns="elo_se"))
