"""A network that lost every game, on the pages of the published records."""

import shutil

import numpy as np
import pandas as pd
import pytest
from chesseval.report.companions.beyond_figures import curves_of_elo, road
from chesseval.report.companions.beyond_findings import gap_between, read_gap

from chesseval.report import plots
from chesseval.report.calibration import read_controls
from chesseval.report.chapter import HEADLINE, describe_best
from chesseval.report.games import scores
from chesseval.report.pages.formats import readable
from chesseval.report.pages.marks import key_to_bounds
from chesseval.report.sentences import describe_bounds, read_tests
from chesseval.report.summary import main_results, run_tests, summarise
from chesseval.report.verdicts import REPRODUCED, UNDECIDED, verdict
from chesseval.study.columns import METRICS
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE

SWEPT = {"wins": 0, "draws": 0, "losses": 100, "elo": 858.0, "elo_se": 347.0}
SWEPT |= {"elo_low": -142.0, "elo_high": 1353.0}
RATED = {"wins": 40, "draws": 10, "losses": 50, "elo": 1765.0, "elo_se": 35.0}
RATED |= {"elo_low": 1700.0, "elo_high": 1830.0}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    shutil.copyfile(TEMPLATE / "params.yaml", root / "params.yaml")
    return Study("laptop", root=root)


@pytest.fixture(scope="module")
def table(study):
    """Three seeds each, as results.csv has them."""
    rest = dict.fromkeys(METRICS, 0.5) | {"validation_accuracy_error": 0.01, "kind": "network"}
    rest |= {"nodes": study.scale.nodes, "parameters": 1, "train_positions": 1}
    return pd.DataFrame(
        {"variant": name, "seed": seed} | rest | rating | {"validation_accuracy": 0.5 + seed / 99}
        for name, rating in {"baseline": RATED, "tcec": SWEPT, "material": SWEPT}.items()
        for seed in (1, 2, 3)
    )


@pytest.mark.parametrize("seeds", [1, 3])
def test_tables_and_sentences_give_the_bound_and_the_score(study, table, seeds):
    summary = summarise(study, table[table["seed"] <= seeds])
    shown = readable(summary[HEADLINE]).iloc[1]
    assert shown[["wins", "draws", "losses"]].tolist() == ["0", "0", str(100 * seeds)]
    assert shown["Elo"] == "at most 1353 (a bound)"
    assert "is rated at most 1353 (a bound)" in describe_best(summary[1:2])
    assert "Elo ahead (a bound)" in read_controls(summary.set_index("variant"))
    assert "`tcec` (+0 =0 −300) and `material`" in describe_bounds(table)
    assert describe_bounds(table[:3]) == ""


def test_a_bound_is_tested_on_one_side_and_two_bounds_not_at_all(study, table):
    pairs = [("baseline", "tcec"), ("tcec", "material")]
    tests = run_tests(study, main_results(study, table), pairs)
    floor = round(1765 - 1353 - 1.96 * 35 / 3**0.5)
    text = read_tests(tests, 0.05)
    assert f"`baseline` plays better than `tcec` by at least {floor} (a bound) Elo" in text
    assert "leave 1 difference in Elo without a test" in text
    verdicts = [verdict(test, 1, study.params.analysis) for test in tests.to_dict("records")]
    assert verdicts == [REPRODUCED, UNDECIDED]
    gap = gap_between(table, "variant", "tcec", "baseline")
    assert f"at most −{floor} (a bound) Elo, so **b is the stronger**" in read_gap(gap, "a", "b")


def test_a_swept_match_is_a_bound():
    games = pd.DataFrame({"white": "a", "player": "a", "rung": "b", "score": [1.0] * 30})
    # Wilson's lower end for 30 of 30 is odds of 30 to 1.96².
    assert readable(scores(games.assign(pair=None)))["difference"][0] == "at least +357 (a bound)"


def test_figures_mark_the_bound_and_not_the_stand_in(table):
    drawn = {
        0: [plots.side_by_side(table), road(table)],
        1: [curves_of_elo(table.assign(epoch=1), "epoch", "Epoch")],
    }
    for along, some in drawn.items():
        for figure in some:
            lines = [line for axes in figure.axes for line in axes.lines]
            bounds = [line.get_data()[along] for line in lines if line.get_marker() == "<v"[along]]
            assert set(np.concatenate(bounds)) == {1353}
            assert not any(858 in np.asarray(line.get_data()[along]) for line in lines)
            assert "triangle is a bound" in key_to_bounds(figure)
    assert key_to_bounds(plots.side_by_side(table[:3])) == ""
