import numpy as np
import pytest
from scipy import stats

from chesseval.studies.dissertation import audit, audit_figures, printed

pytestmark = pytest.mark.filterwarnings("error")


def test_its_elo_is_wins_over_losses():
    ratings = audit.elo_formulas().set_index("printed_elo")
    assert np.abs(ratings.index - ratings["wins_over_losses_elo"]).max() < 1
    assert round(ratings.loc[2034, "usual_elo"]) == 2026


def test_a_variants_rating_pools_the_games_of_its_seeds():
    table = audit.pooling()
    misses = table[["mean", "pooled"]].sub(table["printed"], axis=0).abs().max()
    assert len(table) == 34
    assert misses["pooled"] < 2 < 8 < misses["mean"]


def test_its_p_values_have_two_degrees_of_freedom():
    assert audit.degrees_of_freedom().query("largest_error < 0.005")["df"].tolist() == [2]


def test_what_survives_a_correction():
    assert audit.survivors()["rejected"].tolist() == [10, 10, 5, 1, 8]
    tests = audit.retests()
    holm = tests.loc[tests["standard"] == "Holm", ["first", "second"]]
    assert holm.to_numpy().tolist() == [["dense_64", "dense_768"]]
    assert ((tests["p"] < 0.1) == (tests["printed_p"] < 0.1)).all()


def test_the_power_of_its_test_is_as_simulated():
    spread = audit.spread()["seen"]
    assert round(spread) == 51
    a, b = np.random.default_rng(0).normal(0, spread, (2, 3, 40_000))
    gains = [0, 100, audit.detectable_gain()]
    p_values = [2 * stats.t.sf(abs(stats.ttest_ind(a + gain, b).statistic), 2) for gain in gains]
    simulated = np.mean(np.array(p_values) < 0.1, axis=1)
    np.testing.assert_allclose(audit.chances(gains)["chance"], simulated, atol=0.006)
    assert simulated[[0, 2]] == pytest.approx([audit.true_level(), 0.8], abs=0.006)


def test_its_correlation_is_that_of_96_networks():
    row = audit.recomputed_correlations().set_index("metric").loc["validation_accuracy"]
    assert row[["printed", "r", "r_all"]].round(2).tolist() == [0.73, 0.73, 0.58]


def test_slips_in_t():
    slips = audit.t_slips().set_index("printed_t")["t_from_seeds"].round(2)
    assert slips.to_dict() == {-0.4707: -0.09, 20.88: 11.45}


def test_slips_in_the_tables():
    means = audit.mean_slips()
    assert means.query("variant == 'dense_input'")["metric"].tolist() == ["draw_accuracy"] * 2
    assert means.query("table == '3.13'")["metric"].tolist() == ["loss_accuracy"] * 3
    assert "validation_accuracy" not in set(means["metric"])
    assert audit.normalized_slips()["table"].tolist() == ["2.4"]
    assert audit.seed_slips()["elo"].tolist() == [2318]


def test_counted_parameters_are_those_of_the_variants():
    counts = audit.parameter_counts().set_index("what")
    variants = printed.variants().set_index("variant")["parameters"]
    shared_names = counts.index.intersection(variants.index)
    assert len(shared_names) == 6
    assert counts["from_layers"][shared_names].to_dict() == variants[shared_names].to_dict()
    assert counts["agrees"].filter(like="channels").tolist() == [False, True]
    assert counts["agrees"].filter(like="manual").tolist() == [False, True, True]


@pytest.mark.parametrize(("name", "points"), [("retests", 38), ("accuracy_against_elo", 102)])
def test_a_figure_shows_every_estimate_with_an_interval(name, points):
    [axes] = getattr(audit_figures, name)().axes
    assert sum(len(bars.get_segments()) for bars in axes.collections) == points
