"""The tables and verdicts of the dissertation's pages."""

import json
import math
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chesseval import Page, Study
from chesseval.report import plots
from chesseval.report.games import scores
from chesseval.report.pages.formats import readable
from chesseval.report.pages.marks import key_to_bounds
from chesseval.stats.bounds import open_ends
from chesseval.studies.dissertation import claims, exports, pairing, printed, tables
from chesseval.study.workspace import TEMPLATE

PAPER, LAPTOP = Study("paper", root=TEMPLATE), Study("laptop", root=TEMPLATE)
CORRELATES, PREDICTS = (
    "Accuracy correlates strongly with Elo",
    "Use-case accuracy predicts Elo best",
)
SWEPT = {"wins": 0, "draws": 0, "losses": 100, "elo": 858.0, "elo_se": 347.0}
SWEPT |= {"elo_low": -142.0, "elo_high": 1353.0}
RATED = {"wins": 40, "draws": 10, "losses": 50, "elo": 1765.0, "elo_se": 35.0}
RATED |= {"elo_low": 1700.0, "elo_high": 1830.0}


def changed(folder, old, new, **options):
    text = (TEMPLATE / "params.yaml").read_text()
    assert old in text
    (folder / "params.yaml").write_text(text.replace(old, new))
    return Study("paper", root=folder, **options)


def its_own_seeds(study, **columns):
    """The dissertation's networks, as if this run had trained them."""
    seeds = printed.seeds().query("nodes == @printed.NODES").assign(nodes=study.scale.nodes)
    lacking = {
        name: seeds["validation_accuracy"] for name in printed.ACCURACIES if name not in seeds
    }
    facts = {"kind": "network", "train_games": 429_000, "elo_se": 18.0, "learned": True}
    return tables.with_published(study, seeds.assign(**lacking | facts | columns))


def verdicts(study, results):
    return claims.judge_claims(study, results).set_index("claim")["agreement"]


@pytest.fixture
def swept():
    rest = dict.fromkeys([*printed.ACCURACIES, "validation_log_loss"], 0.5)
    rest |= {"validation_accuracy_error": 0.01, "kind": "network", "train_games": 429_000}
    rows = [
        {"variant": name, "seed": seed, "nodes": printed.NODES} | rest | rating
        for name, rating in {"baseline": RATED, "tcec": SWEPT, "transfer": SWEPT}.items()
        for seed in (1, 2, 3)
    ]
    return tables.with_published(PAPER, open_ends(pd.DataFrame(rows)))


def test_params_define_every_variant_as_the_dissertation_does():
    assert tables.unchanged(PAPER) == set(printed.summary()["variant"])
    assert {*printed.claims()["first"], *printed.claims()["second"]} < tables.unchanged(PAPER)


def test_a_published_rating_goes_with_the_same_share_of_the_nodes():
    rows = pd.DataFrame({"variant": "dense_64", "nodes": [1000, 100, 500]})
    table = tables.with_published(LAPTOP, rows)
    np.testing.assert_array_equal(table["published_elo"], [2232, 1945, np.nan])
    assert table["published_validation_accuracy"].tolist() == pytest.approx([0.603] * 3, abs=1e-4)


def test_a_changed_variant_loses_its_published_values_and_its_tests(tmp_path):
    study = changed(tmp_path, "{body: dense, width: 64,", "{body: dense, width: 16,")
    results = its_own_seeds(study)
    assert set(results.loc[results["published_elo"].isna(), "variant"]) == {"dense_64"}
    tests = claims.judge_tests(study, results)
    assert tests.query("agreement == 'not tested'")["first"].tolist() == ["dense_64"] * 2


def test_its_own_seeds_reproduce_what_a_pooled_t_test_finds_and_contradict_nothing():
    results = its_own_seeds(PAPER)
    by_variant = results.groupby("variant")["elo"]
    margin = stats.t.ppf(0.975, 2 * 32) * math.sqrt(by_variant.var().mean() * 2 / 3)
    tests = claims.judge_tests(PAPER, results)
    gaps = tests["first"].map(by_variant.mean()) - tests["second"].map(by_variant.mean())
    np.testing.assert_allclose(tests["difference_high"], gaps + margin)
    expected = np.where(gaps.abs() > margin, "reproduced", "undecided")
    assert (len(tests), tests["agreement"].tolist()) == (38, expected.tolist())


@pytest.mark.parametrize(
    ("study", "games", "words"),
    [
        (PAPER, 429_000, ["reproduced", "contradicted"]),
        (PAPER, 50_000, ["agrees", "differs"]),  # a corpus with too few games
        (LAPTOP, 429_000, ["agrees", "differs"]),  # only some positions of each
    ],
)
def test_only_its_scale_of_training_reproduces_or_contradicts(study, games, words):
    results = its_own_seeds(study, train_games=games)
    results.loc[results["variant"] == "dense_768", "elo"] += 350
    judged = claims.judge_claims(study, results, chapter=4)
    assert judged["agreement"].tolist() == [*words, words[0]]
    assert set(judged["direction"]) == {"same"}


def test_one_network_that_failed_to_learn_leaves_its_claim_untested():
    results = its_own_seeds(PAPER)
    results.loc[(results["variant"] == "sigmoid") & (results["seed"] == "B"), "learned"] = False
    judged = verdicts(PAPER, results)
    assert judged.index[judged == "not tested"].tolist() == [
        "Human games teach more than engine games",  # It prints no such seeds in its appendix.
        "Going on to engine games does harm",
        "Sigmoids play better than ReLUs",
    ]


def test_a_correlation_is_set_against_its_own_unless_the_ratings_are_noise():
    results = its_own_seeds(PAPER)
    assert verdicts(PAPER, results)[CORRELATES] == "reproduced"
    assert verdicts(PAPER, results.assign(elo=-results["elo"]))[CORRELATES] == "contradicted"
    noise = results.assign(elo=[1000, 1010, 1020] * 32, elo_se=200)
    assert verdicts(PAPER, noise)[[CORRELATES, PREDICTS]].tolist() == ["undecided"] * 2


@pytest.mark.parametrize(("count", "tested"), [(7, False), (8, True)])
def test_a_few_variants_test_no_claim_about_correlations(count, tested):
    results = its_own_seeds(PAPER)
    few = results[results["variant"].isin(results["variant"].unique()[:count])]
    assert (verdicts(PAPER, few)[[CORRELATES, PREDICTS]] != "not tested").tolist() == [tested] * 2


def test_use_case_accuracy_must_trail_clearly_to_be_contradicted():
    results = its_own_seeds(PAPER)
    assert verdicts(PAPER, results)[PREDICTS] == "undecided"
    reversed_ = results.assign(use_case_accuracy=1 - results["validation_accuracy"])
    assert verdicts(PAPER, reversed_)[PREDICTS] == "contradicted"


def test_one_withdrawn_seed_leaves_its_variant_without_a_mean_and_the_claim_untested():
    results = its_own_seeds(PAPER)
    assert tables.withdrawn(results) == 0
    blank = (results["variant"] == "dense_64") & (results["seed"] == "B")
    results.loc[blank, "use_case_accuracy"] = np.nan
    ours = tables.accuracies(PAPER, results).query("source == 'this run'")
    assert ours.index[ours["use_case_accuracy"].isna()].tolist() == ["dense_64"]
    assert (tables.withdrawn(results), verdicts(PAPER, results)[PREDICTS]) == (1, "not tested")


@pytest.mark.parametrize("seeds", [1, 3])
def test_means_give_the_bound_and_the_score(swept, seeds):
    shown = readable(tables.means(PAPER, swept[swept["seed"] <= seeds]))
    assert shown.loc[1, ["wins", "draws", "losses"]].tolist() == ["0", "0", str(100 * seeds)]
    margin = 1.96 * 35 / seeds**0.5
    rated = f"1765 ({1765 - margin:.0f} to {1765 + margin:.0f})"
    assert shown["Elo"].tolist() == [rated, *["at most 1353 (a bound)"] * 2]


def test_a_bound_shows_a_direction_and_refutes_only_on_its_known_side(swept):
    judged = claims.judge_claims(PAPER, swept, chapter=2)
    floor = 1765 - 1353 - 1.96 * 35 / 3**0.5
    assert readable(judged)["difference"].tolist() == [f"at least +{floor:.0f} (a bound)"] * 2
    assert set(judged["direction"]) == {"same"}
    assert judged["published_difference"].tolist() == [876, 515]
    assert set(judged["agreement"]) == {"reproduced"}


def test_a_swept_match_is_a_bound():
    games = pd.DataFrame({"white": "a", "player": "a", "rung": "b", "score": [1.0] * 30})
    shown = readable(scores(games.assign(pair=None, fault=None)))
    # Wilson's lower end for 30 of 30 is odds of 30 to 1.96².
    assert shown["difference"][0] == "at least +357 (a bound)"


def test_a_figure_marks_the_bound_and_not_the_stand_in(swept):
    figure = plots.side_by_side(swept)
    lines = figure.axes[0].lines
    assert {x for line in lines if line.get_marker() == "<" for x in line.get_xdata()} == {1353}
    assert not any(858 in np.asarray(line.get_xdata()) for line in lines)
    assert "triangle is a bound" in key_to_bounds(figure)
    assert key_to_bounds(plots.side_by_side(swept[:3])) == ""


def test_dvc_gets_intervals_and_no_infinity(swept, tmp_path):
    page = Page(changed(tmp_path, "", "", name="chapter2"), scale=False)
    exports.write_metrics(page, tables.means(page.study, swept))
    metrics = json.loads((tmp_path / "reports/paper/chapter2.json").read_text())
    accuracy = {"accuracy": 0.5, "accuracy_low": 0.4804, "accuracy_high": 0.5196}
    assert metrics["baseline"] == accuracy | {"elo": 1765, "elo_low": 1725, "elo_high": 1805}
    bound = {"elo": 858, "elo_high": 1353, "elo_bound": "at most 1353 (a bound)"}
    assert metrics["tcec"] == accuracy | bound

    exports.write_plot_data(page, pd.DataFrame(columns=["seconds"]), swept)
    assert set(pd.read_csv(page.folder / "players.csv")["variant"]) == {"baseline"}


def test_ones_own_metric_is_compared_without_a_guess_at_its_better_side(swept, tmp_path):
    shutil.copytree(TEMPLATE / "custom", tmp_path / "custom")
    study = changed(tmp_path, "metrics: {}", "metrics: {brier: custom.metrics:brier_score}")
    results = swept.assign(brier=np.repeat([0.5, 0.7, 0.3], 3) + swept["seed"] / 100)
    gaps = tables.classifier_gaps(study, results, tables.against_baseline(results["variant"]))
    assert gaps.query("metric == 'brier'")["verdict"].tolist() == ["higher", "lower"]


def test_a_late_change_counts_from_the_middle_epoch_and_not_the_best():
    runs = {"noisy": [0.9, 0.7, 0.8, 0.7, 0.81], "two": [0.9, 0.8], "one": [0.9]}
    runs["one_output"] = [np.nan, np.nan]
    curves = pd.DataFrame(
        {"variant": name, "seed": 1, "epoch": epoch, "validation_log_loss": loss}
        for name, losses in runs.items()
        for epoch, loss in enumerate(losses, 1)
    )
    changes = tables.late_changes(curves[::-1]).set_index("variant")["validation_log_loss"]
    np.testing.assert_allclose(changes[list(runs)], [0.01, -0.1, np.nan, np.nan])


def test_single_seeds_are_not_reported_as_finding_no_difference():
    seeds = its_own_seeds(PAPER)
    alone = claims.in_words(PAPER, claims.judge_claims(PAPER, seeds.drop_duplicates("variant"), 3))
    assert "one seed of each gives no verdict" in alone and "It finds" not in alone
    assert "tests 4 of" in claims.in_words(PAPER, claims.judge_claims(PAPER, seeds, 3))


def test_a_contradiction_that_fewer_nodes_may_explain_is_marked():
    judged = pd.DataFrame(
        {"claim": ["Near", "Far"], "difference_low": [400, 300], "difference_high": [440, 430]}
    ).assign(metric="elo", published_difference=532, direction="same", agreement="contradicted")
    assert claims.in_words(Study("full", root=TEMPLATE), judged).endswith("lifted for “Near”.")
    assert "lifted" not in claims.in_words(PAPER, judged)


def test_paired_games_replace_the_error_of_both_variants_and_keep_that_of_the_seeds():
    def margin(judged):
        row = judged.set_index("claim").loc["Dropout costs accuracy"]
        return row["difference_high"] - row["difference"]

    of_seeds = margin(claims.judge_claims(PAPER, its_own_seeds(PAPER)))
    results = its_own_seeds(PAPER, validation_accuracy_error=0.05)
    errors = pd.DataFrame(
        [("baseline", "manual_1x8x8", 0.03), ("no_dropout", "baseline", 0.002)],
        columns=["first", "second", "error"],
    )
    paired = pairing.judge_paired(PAPER, results, errors)
    assert len(paired) == 2
    assert margin(paired) == pytest.approx(math.hypot(of_seeds, 1.959964 * 0.002))
