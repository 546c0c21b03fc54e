import math

import numpy as np
import pytest

from chesseval.data.positions import DRAW, LOSS, WIN
from chesseval.networks.metrics import classifier_metrics
from chesseval.stats.clustering import clustered_error


def test_every_metric_against_a_case_worked_by_hand():
    cases = [  # win, draw, loss; what happened; then the plain and the use-case prediction
        ([0.7, 0.1, 0.2], WIN),  # win, win
        ([0.3, 0.5, 0.2], WIN),  # draw, win
        ([0.2, 0.1, 0.7], WIN),  # loss, loss
        ([0.41, 0.19, 0.4], DRAW),  # win, draw
        ([0.1, 0.1, 0.8], LOSS),  # loss, loss
        ([0.6, 0.1, 0.3], LOSS),  # win, win
    ]
    probabilities, outcomes = map(np.array, zip(*cases, strict=True))
    assert classifier_metrics(probabilities, outcomes, draw_window=0.02) == pytest.approx(
        {
            "validation_accuracy": 2 / 6,
            "win_accuracy": 1 / 3,
            "draw_accuracy": 0,
            "loss_accuracy": 1 / 2,
            "normalized_accuracy": (1 / 3 + 0 + 1 / 2) / 3,
            "use_case_accuracy": 4 / 6,
            "leading_accuracy": 2 / 3,
            "losing_accuracy": 1 / 2,
            "normalized_use_case_accuracy": (2 / 3 + 1 + 1 / 2) / 3,
            "validation_log_loss": -math.log(0.7 * 0.3 * 0.2 * 0.19 * 0.8 * 0.3) / 6,
        }
    )


def test_a_class_that_never_occurs_has_no_recall_and_a_sure_miss_is_finite():
    metrics = classifier_metrics(np.eye(3)[[WIN, WIN]], np.array([WIN, LOSS]), draw_window=0)
    assert (metrics["draw_accuracy"], metrics["normalized_accuracy"]) == (None, 0.5)
    assert math.isfinite(metrics["validation_log_loss"])


def test_copies_within_a_game_add_no_precision():
    correct = np.arange(100) < 60
    binomial = math.sqrt(0.6 * 0.4 / 100)
    error = clustered_error(correct.repeat(30), np.arange(100).repeat(30), ddof=0)
    assert error == pytest.approx(binomial)
