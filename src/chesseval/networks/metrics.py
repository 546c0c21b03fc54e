"""The dissertation's accuracies, and log loss. Classes are ordered win, draw, loss."""

import numpy as np
from numpy.typing import NDArray

from chesseval.data.positions import DRAW, LOSS, WIN, Outcomes
from chesseval.networks.log_loss import log_loss


def classifier_metrics(
    probabilities: NDArray[np.floating], outcomes: Outcomes, *, draw_window: float
) -> dict[str, float | None]:
    """Scores probabilities [positions, 3] against what happened.

    The "use case" predicts as an engine would, from P(win) - P(loss): a draw within
    ±`draw_window`, else its sign. The recall of a class that never occurs is None.
    """
    lead = probabilities[:, WIN] - probabilities[:, LOSS]
    return {
        **accuracies(probabilities.argmax(axis=1), by_sign(lead, draw_window), outcomes),
        "validation_log_loss": log_loss(probabilities, outcomes),
    }


def accuracies(
    predicted: NDArray[np.integer], in_use: NDArray[np.integer], outcomes: Outcomes
) -> dict[str, float | None]:
    recalls, recalls_in_use = _recalls(predicted, outcomes), _recalls(in_use, outcomes)
    return {
        "validation_accuracy": float(np.mean(predicted == outcomes)),
        "normalized_accuracy": float(np.mean(list(recalls.values()))),
        "use_case_accuracy": float(np.mean(in_use == outcomes)),
        "normalized_use_case_accuracy": float(np.mean(list(recalls_in_use.values()))),
        "win_accuracy": recalls.get(WIN),
        "draw_accuracy": recalls.get(DRAW),
        "loss_accuracy": recalls.get(LOSS),
        "leading_accuracy": recalls_in_use.get(WIN),
        "losing_accuracy": recalls_in_use.get(LOSS),
    }


def by_sign(lead: NDArray[np.number], window: float) -> NDArray[np.integer]:
    return np.where((np.abs(lead) < window) | (lead == 0), DRAW, np.where(lead > 0, WIN, LOSS))


def _recalls(predicted: NDArray[np.integer], outcomes: Outcomes) -> dict[int, float]:
    return {
        int(outcome): float(np.mean(predicted[outcomes == outcome] == outcome))
        for outcome in np.unique(outcomes)
    }
