"""Integrated gradients: how much of a value each input plane accounts for."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chesseval.networks.backend import tf


def integrated_gradients(
    value_of: Callable[[Any], Any], inputs: NDArray[np.float32], steps: int
) -> NDArray[np.float32]:
    """[n, planes], along the straight path from an input of zeros, by the midpoint rule.

    With enough steps, a row adds up to the position's value less that of the zeros.
    """
    along = ((np.arange(steps, dtype=np.float32) + 0.5) / steps).reshape(-1, 1, 1, 1)

    def attribute(position: Any) -> Any:
        path = along * position
        with tf.GradientTape() as tape:
            tape.watch(path)
            values = value_of(path)
        return tf.reduce_sum(position * tf.reduce_mean(tape.gradient(values, path), 0), [0, 1])

    traced = tf.function(attribute, autograph=False).get_concrete_function(tf.constant(inputs[0]))
    return np.stack([traced(tf.constant(position)).numpy() for position in inputs])
