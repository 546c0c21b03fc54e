import pandas as pd
import pytest

from chesseval import Study
from chesseval.studies.dissertation.finding import finding
from chesseval.studies.dissertation.learning import describe_learning, shares_of_the_way
from chesseval.study.workspace import TEMPLATE

NETWORKS = pd.DataFrame(
    [
        *[("majority", 0.45), ("material", 0.65), ("mine", 0.7)],
        *[("baseline", 0.58), ("baseline", 0.62), ("sigmoid", 0.45), ("dense_64", 0.58)],
    ],
    columns=["variant", "validation_accuracy"],
)


def test_the_dissertations_variants_are_placed_by_their_means_between_the_controls():
    shares = shares_of_the_way(NETWORKS).to_dict()
    assert shares == pytest.approx({"baseline": 0.75, "sigmoid": 0, "dense_64": 0.65})
    assert describe_learning(NETWORKS).startswith("Of 3 variants of the dissertation, 1 got")


@pytest.mark.parametrize("control", ["majority", "material"])
def test_without_a_control_nothing_is_said(control):
    assert describe_learning(NETWORKS[NETWORKS["variant"] != control]) == ""


def test_a_runs_finding_gives_r_with_and_without_what_failed_to_learn():
    study = Study(records="reports/published/laptop", root=TEMPLATE)
    results = pd.read_csv(study.run / "results.csv").query("kind == 'network' and nodes == 1000")
    results = results[~results["variant"].str.match("tcec|transfer")]
    everyone, without, learning = finding(study)
    for sentence, rows in (everyone, results), (without, results.query("variant != 'sigmoid'")):
        assert f"r = {rows['validation_accuracy'].corr(rows['elo']):.2f} (" in sentence
    assert without.startswith("Without the networks of sigmoid that")
    assert learning.startswith("Of 34 variants")
