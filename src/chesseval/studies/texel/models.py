"""The two models in Keras, and their loss. Each maps a row of inputs to a logit for White."""

from typing import Any

import numpy as np

from chesseval.networks.backend import keras
from chesseval.networks.layers import CReLU
from chesseval.studies.texel.layout import FEATURES, PHASE, WIDTH
from chesseval.studies.texel.weights import Weights

# Mobilities and totals run into the tens, and must not saturate the sigmoid from the start.
_FIRST_SPREAD = 0.01


def build_model(units: int | None, l1: float) -> Any:
    """The CReLU network with k = `units`, or the tapered model for None. Neither has a bias."""

    def dense(size: int, initializer: Any) -> Any:
        penalty = keras.regularizers.L1(l1) if l1 else None
        return keras.layers.Dense(
            size, use_bias=False, kernel_initializer=initializer, kernel_regularizer=penalty
        )

    row, small = keras.Input((WIDTH,)), keras.initializers.RandomNormal(0, _FIRST_SPREAD)
    if units is None:
        ends, phase = dense(2, small)(row[:, :FEATURES]), row[:, PHASE : PHASE + 1]
        return keras.Model(row, (1 - phase) * ends[:, :1] + phase * ends[:, 1:])
    hidden = CReLU()(dense(units, small)(row[:, :PHASE]))
    return keras.Model(row, dense(1, "glorot_uniform")(hidden))


def texel_error(logits: Any, results: Any) -> Any:
    """The mean squared gap between the results, [n], and the sigmoids of the logits, [n, 1]."""
    return keras.ops.mean(keras.ops.square(results - keras.ops.sigmoid(logits[:, 0])))


def weights_of(model: Any) -> Weights:
    kernel, *output = model.get_weights()
    return Weights(kernel, np.array(output, np.float32).ravel())
