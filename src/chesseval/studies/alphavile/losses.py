"""What a network is trained on, and what it is judged by."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import log_softmax

from chesseval.networks.backend import tf
from chesseval.studies.alphavile.examples import Examples

# Positions of one game share a result, so a heavier value loss is soon learned by heart.
_VALUE, _OUTCOME, _REMAINING = 0.01, 0.01, 0.002
_AT_ONCE = 128


def training_loss(outputs: dict[str, Any], played: Any, result: Any, remaining: Any) -> Any:
    policy = _cross_entropy(played, outputs["policy"])
    loss = (1 - _VALUE) * policy + _VALUE * _squared_error(result, outputs["value"])
    if "outcome" in outputs:
        loss += _OUTCOME * _cross_entropy(tf.cast(1 - result, tf.int32), outputs["outcome"])
        loss += _REMAINING * (_squared_error(remaining, outputs["remaining"]) - policy)
    return loss


def measure(
    predict: Callable[[Any], tuple[Any, Any]], examples: Examples, version: str
) -> dict[str, float]:
    """The same for either head. A move competes with all 4,864 logits, legal or not."""
    totals = np.zeros(3)
    for start in range(0, len(examples), _AT_ONCE):
        inputs, played, result, _ = examples.batch(slice(start, start + _AT_ONCE), version)
        logits, value = predict(inputs)
        surprise = -log_softmax(logits, axis=1)[np.arange(len(played)), played]
        totals += np.sum([logits.argmax(axis=1) == played, surprise, (value - result) ** 2], axis=1)
    accuracy, policy, value = (totals / len(examples)).tolist()
    return {
        "move_accuracy": accuracy,
        "policy_loss": policy,
        "value_loss": value,
        "combined_loss": (1 - _VALUE) * policy + _VALUE * value,
    }


def _cross_entropy(labels: Any, logits: Any) -> Any:
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))


def _squared_error(target: Any, predicted: Any) -> Any:
    return tf.reduce_mean(tf.square(target - predicted))
