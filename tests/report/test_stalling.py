import numpy as np
import pandas as pd

from chesseval.report.conclusion import describe_without_stalled
from chesseval.report.stalling import describe_stalled, stalled_variants


def networks(**recalls):
    rows = [(name, recall) for name, seeds in recalls.items() for recall in seeds]
    return pd.DataFrame(rows, columns=["variant", "normalized_accuracy"])


def test_a_variant_has_stalled_only_if_every_seed_has():
    table = networks(flat=[1 / 3, 0.34], unlucky=[1 / 3, 0.42], weak=[0.35, 0.35], worse=[0.3])
    assert stalled_variants(table) == ["flat", "worse"]
    assert "`flat` and `worse` learnt next to nothing" in describe_stalled(table)


def test_nothing_is_said_of_networks_that_learn_or_of_none():
    assert describe_stalled(networks(weak=[0.35])) == ""
    assert describe_stalled(networks()) == ""


def test_accuracy_is_also_correlated_without_the_stalled():
    accuracies, ratings = [0.61, 0.60, 0.59, 0.58, 0.57], [1350, 1200, 1250, 1000, 900]
    table = networks(**{name: [0.42] for name in "abcde"}, flat=[1 / 3]).assign(
        validation_accuracy=[*accuracies, 0.47], elo=[*ratings, 1100]
    )
    r = np.corrcoef(accuracies, ratings)[0, 1]
    text = describe_without_stalled(table)
    assert f"Without `flat`, accuracy and Elo correlate with r = {r:.2f} (" in text
    assert describe_without_stalled(table[:5]) == ""
