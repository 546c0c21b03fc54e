"""Use-case accuracies that some networks lack enter no mean, correlation or verdict."""

import numpy as np
import pandas as pd
import pytest

from chesseval.report.summary import main_results, summarise
from chesseval.report.verdicts import NOT_RUN, judge_claims
from chesseval.report.withdrawn import describe_withdrawn
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE

STUDY = Study("laptop", root=TEMPLATE, published=True)


@pytest.fixture
def table():
    """Every network has a use-case accuracy, which is its accuracy."""
    table = pd.read_csv(STUDY.reports / "results.csv")
    return table.assign(use_case_accuracy=table.validation_accuracy)


def use_case_verdict(table):
    claims = judge_claims(STUDY, main_results(STUDY, table)).set_index("claim")
    return claims.verdict["Use-case accuracy predicts Elo best"]


def test_whole_records_are_tested(table):
    assert use_case_verdict(table) != NOT_RUN
    assert describe_withdrawn(table, "So what?") == ""


def test_one_blank_seed_leaves_its_variant_without_a_mean_and_the_claim_untested(table):
    table.loc[(table.variant == "dense_64") & (table.seed == 2), "use_case_accuracy"] = np.nan
    summary = summarise(STUDY, table)
    assert set(summary.variant[summary.use_case_accuracy.isna()]) == {"dense_64"}
    assert use_case_verdict(table) == NOT_RUN
    assert "of 1 network are withdrawn" in describe_withdrawn(table)
