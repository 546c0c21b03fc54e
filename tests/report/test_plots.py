import numpy as np
import pandas as pd
import pytest

from chesseval.errors import ChessevalError
from chesseval.report import plots
from chesseval.report.pages.formats import readable
from chesseval.stats.comparison import compare_pairs
from chesseval.stats.variants import variant_means

RESULTS = pd.DataFrame(
    {
        "variant": ["a", "a", "b", "b", "c"],
        "seed": [1, 2, 1, 2, 1],
        "depth": [1, 1, 3, 3, 9],
        "elo": [1000, 1100, 1300, 1320, 1500],
        "accuracy": [0.5, 0.51, 0.6, 0.62, 0.7],
        "published_elo": [2000, 2000, 2400, 2400, None],
    }
)


def marked(axes, marker, side):
    lines = [line for line in axes.lines if line.get_marker() == marker]
    values = np.concatenate([np.asarray(line.get_data()[side], float) for line in lines])
    return sorted(values[np.isfinite(values)])


@pytest.mark.parametrize("side", [0, 1])
def test_every_seed_the_source_and_whole_intervals_are_in_view(side):
    (axes,) = (plots.along(RESULTS, "depth") if side else plots.side_by_side(RESULTS)).axes
    assert marked(axes, "o", side) == list(RESULTS["elo"])
    assert marked(axes, "D", side) == [2000, 2400]
    start, end = axes.get_ylim() if side else axes.get_xlim()
    assert start < variant_means(RESULTS)["elo_low"].min() and end > 2400


@pytest.mark.parametrize(("depths", "scale"), [([1, 4, 16], "log"), ([1, 4, 7], "linear")])
def test_evenly_spaced_settings_keep_a_linear_axis(depths, scale):
    (axes,) = plots.along(RESULTS.iloc[::2].assign(depth=depths), "depth").axes
    assert axes.get_xscale() == scale


def test_chosen_variants_keep_the_intervals_of_the_whole_table():
    (axes,) = plots.side_by_side(RESULTS, variants=["c", "absent"]).axes
    [bar] = [segment for bars in axes.collections for segment in bars.get_segments()]
    assert list(bar[:, 0]) == list(variant_means(RESULTS).loc[2, ["elo_low", "elo_high"]])


def test_variants_measured_at_several_settings_get_a_line_each():
    twice = pd.concat([RESULTS.assign(nodes=10), RESULTS.assign(nodes=99, elo=RESULTS["elo"] + 1)])
    (axes,) = plots.along(twice, "nodes").axes
    assert marked(axes, "s", 1) == [1050, 1051, 1310, 1311, 1500, 1501]


def test_a_forest_and_its_table_write_each_metric_in_its_units():
    pairs = [("b", "a"), ("absent", "a")]
    table = pd.concat(compare_pairs(RESULTS, pairs, metric=name) for name in ("elo", "accuracy"))
    elo, accuracy = plots.forest(table, RESULTS).axes
    assert (marked(elo, "o", 0), marked(elo, "D", 0)) == ([250, 270], [400])
    assert marked(accuracy, "s", 0) == pytest.approx([0.105])
    assert [cell.split()[0] for cell in readable(table)["difference"][::2]] == ["+260", "+10.50%"]


def test_learning_curves_pair_each_measure_with_its_training_value():
    curves = RESULTS[["variant", "seed"]].merge(pd.DataFrame({"seen": [1, 2]}), how="cross")
    curves = curves.assign(training_loss=0.4, tuning_loss=0.5, tuning_accuracy=0.6, seconds=9)
    loss, accuracy = plots.learning_curves(curves, x="seen").axes
    assert {(line.get_linestyle(), line.get_ydata()[0]) for line in loss.lines} == {
        ("-", 0.5),
        (":", 0.4),
    }
    assert len(accuracy.lines) == 5


def test_a_run_without_these_variants_gives_empty_figures():
    none = RESULTS[:0]
    for figure in (
        plots.side_by_side(none),
        plots.along(none, "depth"),
        plots.against_elo(none, "accuracy"),
        plots.learning_curves(none, x="depth"),
        plots.forest(compare_pairs(none, [("a", "b")]), none),
        plots.forest(compare_pairs(none, [])),
    ):
        bars = [bar for a in figure.axes for each in a.collections for bar in each.get_segments()]
        assert not any(np.isfinite(bar).any() for bar in bars)


def test_a_missing_column_is_named():
    with pytest.raises(ChessevalError, match="'width'"):
        plots.along(RESULTS, "width")


def test_a_forest_has_a_tick_on_the_side_of_a_small_gain():
    table = compare_pairs(RESULTS, [("a", "c"), ("b", "a")])
    table = table.assign(difference=[-900, 50], difference_low=[-990, 0], difference_high=[0, 90])
    (axes,) = plots.forest(table.drop(columns="published_difference")).axes
    assert any(0 < tick <= axes.get_xlim()[1] for tick in axes.get_xticks())


@pytest.mark.parametrize(
    ("seeds", "mean"), [([1], "mean"), ([1, 2], "mean, with its 95% interval")]
)
def test_the_key_names_an_interval_only_where_one_is_drawn(seeds, mean):
    rows = RESULTS[RESULTS["seed"].isin(seeds)]
    forest = plots.forest(compare_pairs(rows, [("a", "b")]))
    for figure in plots.side_by_side(rows), plots.along(rows, "depth"), forest:
        assert mean in [text.get_text() for text in figure.legends[0].get_texts()]
