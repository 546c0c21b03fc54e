import math

import pandas as pd
import pytest

from chesseval.report import printed
from chesseval.report.calibration import read_controls
from chesseval.report.sentences import read_tests
from chesseval.report.summary import as_printed, run_tests
from chesseval.report.verdicts import judge_claims, judge_tests, verdict
from chesseval.study.params import Analysis
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE

STUDY = Study("paper", root=TEMPLATE)


@pytest.mark.parametrize(
    ("difference", "margin", "p", "claimed", "expected"),
    [
        (120, 60, 0.01, 1, "reproduced"),
        (-120, 60, 0.01, 1, "contradicted"),
        (120, 60, 0.01, 0, "contradicted"),
        (5, 30, 0.8, 0, "reproduced"),
        (5, 30, 0.8, -1, "contradicted"),
        (5, 300, 0.8, 0, "undecided"),
        (120, math.nan, math.nan, 1, "undecided"),
        (math.nan, math.nan, math.nan, 1, "not run"),
    ],
)
def test_the_rule(difference, margin, p, claimed, expected):
    ends = {"difference_low": difference - margin, "difference_high": difference + margin}
    assert verdict({"difference": difference, "p_bh": p, **ends}, claimed, Analysis()) == expected


def test_params_define_every_variant_as_it_is_printed():
    assert set(printed.summary().variant) == as_printed(STUDY)


def test_the_dissertations_own_seeds_reproduce_five_tests_and_contradict_none():
    verdicts = judge_tests(STUDY, printed.seeds()).verdict.value_counts()
    assert verdicts.to_dict() == {"undecided": 33, "reproduced": 5}


def seeds_of(elo):
    return pd.DataFrame(
        {"variant": variant, "elo": value, "validation_accuracy": 0.5 + value % 7 / 100}
        for variant, values in elo.items()
        for value in values
    )


def sentence(elo):
    return read_tests(run_tests(STUDY, seeds_of(elo), [("a", "b")]), alpha=0.1)


def test_a_sentence_names_the_stronger_variant_whichever_it_is():
    weak, strong = [1500, 1510, 1490], [1800, 1812, 1788]
    assert "`a` plays better than `b` by 300" in sentence({"a": strong, "b": weak})
    assert "`b` plays better than `a` by 300" in sentence({"a": weak, "b": strong})


def test_a_variant_that_beats_several_is_named_once():
    elo = {"a": [1800, 1801, 1799], "b": [1500, 1501, 1499], "c": [1700, 1701, 1699]}
    text = read_tests(run_tests(STUDY, seeds_of(elo), [("b", "a"), ("a", "c")]), alpha=0.1)
    assert "`a` plays better than `b` by 300 (298 to 302) Elo and than `c` by 100 (98" in text


@pytest.mark.parametrize(
    ("accuracy", "elo", "expected"),
    [
        (0.63, 1200, "is 3.00 points ahead. As a player it is 200 Elo behind."),
        (0.59, 1450, "behind, but the intervals overlap. As a player it is 50 Elo ahead, but"),
    ],
)
def test_the_baseline_is_set_against_material_as_classifier_and_player(accuracy, elo, expected):
    summary = pd.DataFrame(
        {"validation_accuracy": [accuracy, 0.6], "elo": [elo, 1400]}, ["baseline", "material"]
    )
    for metric, margin in (("validation_accuracy", 0.01), ("elo", 60)):
        summary[f"{metric}_low"] = summary[metric] - margin
        summary[f"{metric}_high"] = summary[metric] + margin
    assert expected in read_controls(summary)


def test_a_sentence_admits_a_sample_that_is_too_small():
    assert "too small to tell" in sentence({"a": [1500, 1900], "b": [1600, 1750]})
    assert "one seed" in sentence({"a": [1500], "b": [2500]})


def test_our_level_does_not_change_what_the_dissertation_found():
    strict = Study("paper", root=TEMPLATE)
    strict.params = strict.params.model_copy(update={"analysis": Analysis(alpha=0.05)})
    elo = {"baseline": [2000, 2001, 2002], "sigmoid": [2100, 2101, 2102]}
    tests = judge_tests(strict, seeds_of(elo))  # It prints p = 0.093 for this pair.
    assert tests.query("first == 'sigmoid'").verdict.item() == "reproduced"


def test_ratings_that_are_only_noise_refute_no_correlation():
    seeds = printed.seeds().assign(elo=[1000, 1010, 1020] * 34, elo_se=200)
    seeds = seeds.assign(**{name: 0.5 for name in printed.ACCURACIES if name not in seeds})
    assert judge_claims(STUDY, seeds).query("section == '6'").verdict.tolist() == ["undecided"] * 2
